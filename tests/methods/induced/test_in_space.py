"""Induction and adaptation with the fast encoder, on every fifth State of the Union address."""

import pickle
import re

import numpy as np
import pytest
from commands import run, run_json

import polyseme
from polyseme.cli.commands.demo import speeches_folder
from polyseme.encoders.space import SpaceEncoder
from polyseme.methods.shared import excerpts

QUICK = {"vector_size": 32, "warm_epochs": 2, "epochs": 1, "workers": 1}
SAY, NATION = (
    "It is proper to state that no answer has been received.",
    "The governor of the State signed the law.",
)


@pytest.fixture(scope="module")
def speeches():
    return [path.read_text("utf-8") for path in sorted(speeches_folder().iterdir())[::5]]


@pytest.fixture(scope="module")
def english(speeches, tmp_path_factory):
    path = tmp_path_factory.mktemp("english") / "model.polyseme"
    polyseme.train(iter(speeches), output=path, **QUICK)
    return polyseme.load(path)


def sense(model, text, word):
    return model.disambiguate(text, word).sense


def test_english_is_read_by_fast_and_other_text_is_not(english, induced):
    assert english.encoder.name == "fast" and english.provenance.has_estimated_counts
    assert not isinstance(induced.encoder, SpaceEncoder) and not induced.provenance.has_estimated_counts


def test_senses_follow_meaning(english):
    assert sense(english, SAY, "state") != sense(english, NATION, "state")
    money, welfare = (
        "They pay interest on the bonds at six per cent.",
        "It is not in the interest of the nation.",
    )
    assert sense(english, money, "interest") != sense(english, welfare, "interest")
    assert len(english.senses("congress")) == len(english.senses("legislation")) == 1


def test_inflections_share_their_lemmas_senses_and_keep_their_vectors(english):
    assert english.senses("stated") == english.senses("state") and english.headword("laws") == "law"
    assert sense(english, "He stated that the report was false.", "state") == sense(english, SAY, "state")
    assert 0.3 < english.similarity("laws", "law") < 0.999
    assert english.headword("building") == "building"


def test_phrases_are_entries_and_grammar_stays_whole(english):
    tags = english.tag("The United States signed it.")
    assert [(tag.text, tag.sense) for tag in tags[1:2]] == [("United States", "united_states#1")]
    assert english.senses("united states")[0].count > 500
    assert {len(english.senses(word)) for word in ("the", "that", "was", "two", "1", "would")} == {1}


def test_counts_agree_with_tagging(english, speeches):
    counts = np.bincount(np.concatenate([tags.senses for tags in english.tag_arrays(speeches)]) + 1)[1:]
    for word in "state", "interest", "order":
        found = [counts[english.sense_table.find(own.id)] for own in english.senses(word)]
        estimates = [own.count for own in english.senses(word)]
        assert estimates == sorted(estimates, reverse=True)
        assert np.abs(np.subtract(found, estimates)).sum() < 0.3 * sum(found)


def test_a_sense_has_a_label(english):
    name = sense(english, SAY, "state")
    assert {"say", "declare", "express", "announce"} & set(english.portrait(name).substitutes)
    assert english.portrait(name).collocates
    assert next(own.gloss for own in english.senses("state") if own.id == name)
    with pytest.raises(polyseme.OptionError, match="is a word"):
        english.portrait("state")


def test_it_can_be_curated_split_pickled_and_aligned(english, speeches, curated):
    said = sense(english, SAY, "state")
    edited = curated(english, f"name {said} say")
    assert sense(edited, SAY, "state") == "state#say" and edited.portrait("state#say") == english.portrait(
        said
    )
    again = polyseme.split(edited, speeches, "stated", senses=4)
    assert len(again.senses("state")) == 4 and again.senses("interest") == english.senses("interest")
    assert polyseme.align(edited, again).mapping["state#say"] == sense(again, SAY, "state")
    assert pickle.loads(pickle.dumps(again)).tag(SAY) == again.tag(SAY)


def test_tokens_of_pretokenized_text_are_read_as_prose(speeches):
    tokens = [re.findall(r"\w+|\S", line) for text in speeches[20:] for line in text.splitlines()]
    model = polyseme.train([*tokens, ["the", "United_States"]], pretokenized=True, **QUICK)
    say, nation = (text.replace(".", " .") for text in (SAY, NATION))
    assert sense(model, say, "state") == sense(model, say.split(), "state") != sense(model, nation, "state")


def test_a_small_sample_gives_the_time_and_scales_the_counts(speeches, english, monkeypatch):
    monkeypatch.setattr(excerpts, "_TOTAL_USES", 1000)
    stages = set()
    model = polyseme.train(speeches, progress=lambda stage, *_: stages.add(stage), **QUICK)
    assert any(re.fullmatch(r"sampling uses with fast, for about \d+ s", stage) for stage in stages)
    totals = [sum(own.count for own in one.senses("state")) for one in (model, english)]
    assert totals[0] == pytest.approx(totals[1], abs=5)


@pytest.mark.parametrize("text", [["a b"], ["The bank lent us money."] * 300, [["a", ",", "b c"]] * 200])
def test_a_corpus_with_nothing_to_split(text, tmp_path):
    polyseme.train(text, encoder="fast", min_count=1, split_count=1, output=tmp_path / "m", **QUICK)
    model = polyseme.load(tmp_path / "m")
    assert model.most_ambiguous() == [] and model.tag(text[0])[0].sense


def test_the_command_names_the_encoder_and_marks_estimates(speeches, tmp_path):
    (text := tmp_path / "a.txt").write_text("\n\n".join(speeches[:12]), "utf-8")
    options = "-o", tmp_path / "m", "--vector-size=16", "--epochs=1", "--warm-epochs=1"
    assert re.search("The fast encoder .* estimates", run("train", text, *options).stdout)
    assert re.search(r"state#1 +~\d", run("senses", tmp_path / "m", "state").stdout)
    assert run_json("train", text, *options, "--encoder", "corpus")["encoder"] == "corpus"
    for more, message in (["--encoder=slow"], "no encoder"), (["--encoder=fast", "--method=muse"], "leave"):
        assert message in run("train", text, *options, *more).stderr


def test_adapting_en_moves_its_priors_and_finds_a_planted_sense(speeches, tmp_path):
    planted = [re.sub(r"\bCongress\b", "onion", text) for text in speeches]
    polyseme.train(
        [*planted, *(f"Chop {n} carrots and an onion for the soup." for n in range(60))],
        base="en",
        output=tmp_path / "m",
    )
    model, en = polyseme.load(tmp_path / "m"), polyseme.load("en")
    new = model.provenance.config["new_senses"]
    assert "onion#1" in new and len(new) < 40
    assert sense(model, "I ask the onion to pass this law.", "onion").startswith("onion#")
    assert sense(model, "Fry the onion and garlic in butter for the soup.", "onion").startswith("onion%")
    law = "act%1:10:01::"
    assert (
        model.disambiguate("the act", "act").probabilities[law]
        > en.disambiguate("the act", "act").probabilities[law]
    )
    assert sum(own.count for own in model.senses("onion")) == pytest.approx(
        sum(text.count("onion") for text in planted), rel=0.25
    )
