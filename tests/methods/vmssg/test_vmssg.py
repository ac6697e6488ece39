import functools
import importlib.util

import numpy as np
import planted
import pytest
import tiny_wordnet

import polyseme
from polyseme.lexicon.sources import read_inventory
from polyseme.methods.linking.link import link_inventory
from polyseme.methods.vmssg import composers
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer

RIVER, MONEY, UNSEEN = "bank%1:17:01::", "bank%1:14:00::", "bank%1:06:00::"
QUICK = planted.QUICK | {"warm_epochs": 3}
train = functools.partial(polyseme.train, method="cnn-vmssg")


def accuracy(model):
    random = np.random.default_rng(5)
    return np.mean(
        [
            model.disambiguate(planted.sentence(random, topic, "bank"), "bank", pos="n").sense == sense
            for topic, sense in [("river", RIVER), ("money", MONEY)] * 50
        ]
    )


def test_senses_keep_their_keys_glosses_and_meanings(vmssg):
    assert vmssg.provenance.method == "cnn-vmssg"
    assert [stage.name for stage in vmssg.provenance.stages] == ["skipgram", "gloss cnn", "vmssg"]
    assert accuracy(vmssg) == 1
    money, river, *rest = vmssg.senses("bank")
    assert (money.id, money.gloss, money.pos, money.synset) == (
        MONEY,
        tiny_wordnet.about("money"),
        "n",
        "00001100-n",
    )
    assert (river.id, round(river.share, 1), [sense.count for sense in rest]) == (RIVER, 0.3, [0, 0])
    for sense, topic in ((MONEY, "money"), (RIVER, "river")):
        assert sum(word.startswith(topic) for word, _ in vmssg.telling_neighbours(sense)) >= 8


def test_only_glosses_make_the_tie(lines, wordnet):
    def trained(composer, seed):
        return train(lines, inventory=wordnet, composer=composer, prior_weight=0, seed=seed, **QUICK)

    assert accuracy(trained("average", 1)) == 1
    assert np.mean([accuracy(trained("random", seed)) for seed in range(4)]) < 0.8


def test_inflections_and_phrases_train_their_lemmas_and_the_rest_keep_their_glosses(lines, wordnet):
    random = np.random.default_rng(1)
    extra = [planted.sentence(random, "music", form) for form in ["geese", "took place", "hot_dogs"] * 400]
    text = [*lines, *extra]
    model = train(text, inventory=wordnet, composer="average", alpha=0.05, **QUICK)
    for lemma in ("goose", "take place", "hot dog"):
        (sense,) = model.senses(lemma)
        assert sense.count == 400
        assert model.similarity(sense.id, "music1") > max(
            model.similarity(sense.id, far) for far in ("farm1", "sport1")
        )
    assert model.senses("dog")[0].count == 0
    assert model.most_similar("dog", topn=1)[0][0].startswith("farm")


def test_counts_are_what_tagging_the_corpus_gives(vmssg, lines):
    tags = [tag.sense for tags in vmssg.tag_many(lines) for tag in tags]
    for sense in [*vmssg.senses("bank"), *vmssg.senses("otter"), *vmssg.senses("the")]:
        assert sense.count == tags.count(sense.id)


def test_unseen_senses_are_discounted(lines, wordnet):
    def odds(weight):
        model = train(lines, inventory=wordnet, composer="average", unseen_weight=weight, **QUICK)
        probabilities = model.disambiguate("bank", "bank").probabilities
        return probabilities[UNSEEN] / probabilities[RIVER], probabilities[MONEY] / probabilities[RIVER]

    # With no context, the odds are those of the tag counts plus one over the rank.
    assert odds(1) == pytest.approx((1 / 3 / 4, 2.5 / 4), rel=1e-4)
    assert odds(0.1) == pytest.approx((0.1 / 3 / 4, 2.5 / 4), rel=1e-4)


def test_near_identical_senses_merge_and_keep_their_ids(lines, tmp_path):
    glosses = {"lender": ("money", 0), "slope": ("river", 0), "vault": ("money", 6)}
    (tmp_path / "d.tsv").write_text(
        "".join(f"bank\t{id}\t{tiny_wordnet.about(*on)}\n" for id, on in glosses.items())
    )
    options = {"inventory": tmp_path / "d.tsv", "composer": "average"} | QUICK
    apart = train(lines, **options)
    train(lines, merge_above=0.9, output=tmp_path / "m", **options)
    merged = polyseme.load(tmp_path / "m")
    assert len(apart.senses("bank")) == 3
    assert [(sense.id, round(sense.share, 1)) for sense in merged.senses("bank")] == [
        ("lender", 0.7),
        ("slope", 0.3),
    ]
    assert np.array_equal(merged["vault"], merged["lender"])
    assert merged.disambiguate("bank", "bank").probabilities["lender"] == pytest.approx(
        (1 + 1 / 3) / (1.5 + 1 / 3)
    )


def materials_for(text, dictionary, vectors, tmp_path):
    (tmp_path / "d.csv").write_text(dictionary)
    inventory, corpus = (
        read_inventory(tmp_path / "d.csv"),
        encode(Corpus([text]), Tokenizer(), 1),
    )
    table = np.array([vectors[word] for word in corpus.vocabulary.words], np.float32)
    return composers.Materials(inventory, link_inventory(inventory, corpus), table)


def test_the_average_is_equation_9(tmp_path):
    vectors = {"bank": [1, 0], "near": [1, 2], "close": [3, 0], "far": [-1, 5]}
    dictionary = "bank,1,bank near far close unknown near\nabsent,2,near far\nbank,3,far\n"
    materials = materials_for(" ".join(vectors), dictionary, vectors, tmp_path)
    assert composers.compose(None, "average", materials, 1).tolist() == [[2, 1], [0, 3.5], [0, 0]]


def test_features_are_mapped_into_word_space_by_lemmas_with_one_sense(tmp_path):
    random = np.random.default_rng(0)
    meanings, scramble = random.normal(size=(400, 6)), random.normal(size=(6, 40))
    vectors = {f"w{number}": meanings[number] for number in range(300)} | {"many": np.ones(6)}
    dictionary = "".join(f"{f'w{number}' if number < 300 else 'many'},{number},w1\n" for number in range(400))
    materials = materials_for(" ".join(vectors), dictionary, vectors, tmp_path)
    mapped = composers.into_word_space((meanings @ scramble + 9).astype(np.float32), materials)
    assert np.corrcoef(mapped[300:].ravel(), meanings[300:].ravel())[0, 1] > 0.97


@pytest.mark.parametrize("composer", ["cnn", "average", "random"])
def test_the_paper_preset_records_where_senses_started_and_claims_no_more(lines, wordnet, tmp_path, composer):
    train(lines, inventory=wordnet, preset="paper", composer=composer, workers=1, output=tmp_path / "m")
    model = polyseme.load(tmp_path / "m")
    senses = model.senses("bank")
    assert [(sense.id, sense.gloss) for sense in senses] == [(f"bank#{rank}", None) for rank in (1, 2, 3, 4)]
    assert {sense.synset for sense in senses} == {"00001000-n", "00001100-n", "00001200-n", "00002300-v"}
    assert [sense.synset for sense in model.senses("money1")] == [None]
    assert model.provenance.stages[0].name == "cbow" and MONEY not in model


def test_the_paper_preset_takes_given_vectors_for_stage_1(lines, wordnet, model, tmp_path):
    model.export(tmp_path / "v", keys="words")
    options = {"inventory": wordnet, "preset": "paper", "init_vectors": tmp_path / "v"}
    trained = train(lines, composer="average", alpha=1e-9, **options)
    assert [stage.name for stage in trained.provenance.stages] == ["vmssg"]
    scale = 2.5 / np.median(np.linalg.norm(model.word_vectors, axis=1))
    np.testing.assert_allclose(trained["bank"], scale * model["bank"], atol=0.02)
    with pytest.raises(polyseme.OptionError, match="300 features"):
        train(lines, **options)


def test_what_is_missing_is_said_before_the_text_is_read(wordnet, monkeypatch):
    text = iter(["peeked at"] * 3 + ["never read"])
    with pytest.raises(polyseme.OptionError, match="needs --inventory"):
        polyseme.train(text, "cnn-vmssg")
    with pytest.raises(polyseme.OptionError, match="no option --inventory"):
        polyseme.train(text, "muse", inventory=wordnet)
    with pytest.raises(polyseme.InputError, match="there is no"):
        polyseme.train(text, inventory=wordnet / "nowhere")
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(polyseme.MissingExtraError, match=r"\[torch\].*--composer average"):
        train(text, inventory=wordnet)
    assert "never read" in text
