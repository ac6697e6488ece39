import re

import numpy as np
import planted
import pytest

import polyseme
from polyseme.cli.commands.demo import speeches_folder


def test_only_the_ambiguous_word_splits(induced):
    assert induced.provenance.method == "induced"
    assert [word for word in induced if len(induced.senses(word)) > 1] == ["bank"]
    assert planted.agreement(induced) > 0.99
    assert [round(sense.share, 1) for sense in induced.senses("bank")] == [0.7, 0.3]
    assert all(sense.stability > 0.95 for sense in induced.senses("bank"))
    assert [word for word, _ in induced.most_ambiguous()] == ["bank"]
    for sense, topic in (("bank#1", "money"), ("bank#2", "river")):
        assert sum(word.startswith(topic) for word, _ in induced.telling_neighbours(sense)) >= 8


@pytest.mark.parametrize(("length", "sample"), [(3, 1e-4), (6, 1e-4), (40, 1e-4)])
def test_lines_of_any_length(length, sample):
    model = polyseme.train(planted.corpus(length=length), sample=sample, workers=1)
    assert planted.agreement(model) > 0.95
    assert [word for word in model if len(model.senses(word)) > 1] == ["bank"]


@pytest.mark.parametrize(("most", "found"), [(7, 3), (2, 2), (1, 1)])
def test_the_number_of_senses_follows_the_text(lines, most, found):
    random = np.random.default_rng(3)
    extra = [
        planted.sentence(random, topic, "crane") for topic in random.choice(["farm", "space", "music"], 600)
    ]
    model = polyseme.train([*lines, *extra], max_senses=most, warm_epochs=3, **planted.QUICK)
    assert len(model.senses("crane")) == found


def test_probabilities_follow_the_evidence(induced, tmp_path):
    induced.save(tmp_path / "m")
    model = polyseme.load(tmp_path / "m")
    assert model.senses("bank") == induced.senses("bank")
    alone, clear = (model.disambiguate(text, "bank").probability for text in ("bank", "river1 river2 bank"))
    assert alone == pytest.approx(0.7, abs=0.15) and clear > 0.95


def test_merged_words_are_parted_in_a_small_corpus_of_real_text():
    pairs = ["navy_silver", "indians_energy", "mexico_education", "ships_children", "tariff_soldiers"]
    pairs += ["cuba_farmers", "banks_islands", "mail_weapons", "canal_taxes", "spain_jobs"]
    merged = {word: pair for pair in pairs for word in pair.split("_")}
    pattern = re.compile(rf"(?i)\b({'|'.join(merged)})\b")
    texts = [
        pattern.sub(lambda word: merged[word[0].lower()], path.read_text("utf-8"))
        for path in sorted(speeches_folder().iterdir())[::2]
    ]
    model = polyseme.train(texts, encoder="corpus", vector_size=100, epochs=1, workers=1)
    assert sum(len(model.senses(pair)) > 1 for pair in pairs) >= 6
    assert [len(model.senses(word)) for word in ("the", "of", "and", "was")] == [1] * 4


@pytest.mark.parametrize("text", [["a b"], ["a b"] * 300, ["a"] * 200 + ["b"] * 200])
def test_a_corpus_with_nothing_to_split(text):
    model = polyseme.train(text, min_count=1, split_count=1, vector_size=3, epochs=1, warm_epochs=1)
    assert len(model.sense_table) == 2 and model.most_ambiguous() == []
