import pickle

import numpy as np
import planted
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import polyseme
from polyseme.lexicon.inventory import Inventory, ListedSense, Synset
from polyseme.methods import train


def lemmas(model, text):
    return [(tag.text, tag.sense and tag.sense.split("%")[0]) for tag in model.tag(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Geese gutted qwzx", [("Geese", "goose"), ("gutted", "gut"), ("qwzx", None)]),
        ("the Hot  dog stands", [("the", "the#1"), ("Hot  dog stands", "hot_dog_stand")]),
        ("hot-dogs took place", [("hot-dogs", "hot_dog"), ("took place", "take_place")]),
        ("hot, dog", [("hot", None), ("dog", "dog")]),
        ("hot - dog", [("hot", None), ("dog", "dog")]),
        ("hot qwzx dog", [("hot", None), ("qwzx", None), ("dog", "dog")]),
        ("has been, has-been", [("has", None), ("been", None), ("has-been", "has-been")]),
        ("St. Louis hot_dog", [("St. Louis", "st._louis"), ("hot_dog", "hot_dog")]),
        (
            ["took", "place", "hot dog", ","],
            [("took place", "take_place"), ("hot dog", "hot_dog"), (",", None)],
        ),
        ("", []),
    ],
)
def test_forms_and_longest_phrases(linked, text, expected):
    assert lemmas(linked, text) == expected


@given(
    st.lists(
        st.lists(st.sampled_from(["hot", "dog", "stand", "bank", "river1", "qwzx", ",", "St.", "Louis"]))
    )
)
@example(documents=[["St.", "qwzx", "Louis"]])
def test_tags_cover_the_words_in_order_whatever_the_batch(linked, documents):
    texts = list(map(" ".join, documents))
    for text, tags in zip(texts, linked.tag_many(texts), strict=True):
        assert tags == linked.tag(text)
        assert [text[tag.start : tag.end] for tag in tags] == [tag.text for tag in tags]
        assert (
            " ".join(tag.text for tag in tags).replace(".", "").split()
            == text.translate({44: "", 46: ""}).split()
        )
        assert all(linked.disambiguate(text, span=(tag.start, tag.end)) == tag for tag in tags if tag.sense)


def test_a_form_has_the_senses_of_every_lemma_that_it_may_be(linked):
    assert {sense.word for sense in linked.senses("Banks")} == {"bank", "Banks"}
    assert set(linked.disambiguate("banked", "banked").probabilities) == {"bank%2:40:00::"}
    assert linked.senses("hot_dog") == linked.senses("Hot dogs") == linked.senses("hot_dog%1:13:00::")
    assert "hot" not in linked and "dog%1:99:00::" not in linked
    with pytest.raises(polyseme.UnknownKeyError, match="dog%1:05:00::"):
        linked["dog%1:99:00::"]


def test_the_target_can_be_named_by_phrase_word_or_lemma(linked):
    assert linked.disambiguate("it took place", "take").text == "took"
    assert linked.disambiguate("(St. Louis.)", span=(0, 12)).text == "St. Louis"
    assert linked.disambiguate("bank banks", "bank", span=np.array([5, 10])).text == "banks"
    with pytest.raises(polyseme.OptionError, match="two whole numbers"):
        linked.disambiguate("bank", span=(None, 4))
    text = "geese at the hot dog stand"
    for word, span, sense in [
        ("hot dog", (13, 20), "hot_dog"),
        ("dog", (17, 20), "dog"),
        ("goose", (0, 5), "goose"),
    ]:
        tag = linked.disambiguate(text, word)
        assert ((tag.start, tag.end), tag.sense.split("%")[0]) == (span, sense)


def test_pos_and_lemma_narrow_the_candidates(linked):
    def candidates(word, **narrowing):
        tag = linked.disambiguate(f"money1 {word}", word, **narrowing)
        assert sum(tag.probabilities.values()) == pytest.approx(1 if tag.sense else 0)
        return tag.reason or set(tag.probabilities)

    assert candidates("bank", pos="VERB") == {"bank%2:40:00::"}
    assert candidates("able", pos="a") == {"able%3:00:02::", "able%5:00:00:able:02"}
    assert len(candidates("banks", pos="n")) == 4 and len(candidates("banks", pos="n", lemma="bank")) == 3
    assert candidates("gooze", lemma="goose") == {"goose%1:05:00::"}
    assert candidates("bank", pos="r") == "no sense with this part of speech"
    assert candidates("the", pos="n") == {"the#1"}


def test_function_words_are_grammar_unless_asked(lines, wordnet):
    model = polyseme.train([*lines, *["at the"] * 9], inventory=wordnet, **planted.QUICK)
    assert model.tag("at money1")[0].sense == "at#1"
    assert model.disambiguate("at money1", "at", pos="n").sense == "at%1:27:00::"


def test_grammar_is_not_mistaken_for_forms_or_phrases(lines, tmp_path, monkeypatch):
    senses = {"he": 0, "James I": 0, "the music1": 0, "the sport1": 9000, "C++": 0, "C": 0}
    synsets = [Synset(lemma, "n", "money1") for lemma in senses]
    listed = [ListedSense(f"{lemma}%", lemma, at, count) for at, (lemma, count) in enumerate(senses.items())]
    inventory = Inventory("", synsets, listed, {}, is_english=True)
    monkeypatch.setattr(train, "read_inventory", lambda *_: inventory)
    model = polyseme.train(lines, inventory="", **planted.QUICK)
    assert [tag.sense for tag in model.tag("he's James is")] == [None, None, None]
    # Both phrases are common in the corpus, and the inventory's counts allow only the second to be.
    assert [tag.text for tag in model.tag("the music1 the sport1")] == ["the", "music1", "the sport1"]
    assert model.disambiguate("the music1", "the music1").sense == "the music1%"
    assert [tag.probabilities for tag in model.tag(["C", "c++"])] == [{"C%": 1}, {"C++%": 1}]


def test_an_id_that_is_also_a_word_hides_no_senses(lines, tmp_path):
    (tmp_path / "d.tsv").write_text("bank\totter\triver1\nbank\tloan\tmoney1\n")
    model = polyseme.train(lines, inventory=tmp_path / "d.tsv", **planted.QUICK)
    assert [sense.id for sense in model.senses("otter")] == ["otter#1"]


def test_kept_case_tells_names_from_words(lines, wordnet):
    model = polyseme.train(lines, inventory=wordnet, keep_case=True, **planted.QUICK)
    name, word = (model.tag(text)[0].probabilities["banks%1:18:00::"] for text in ("Banks", "banks"))
    assert name / (1 - name) == pytest.approx(100 * word / (1 - word), rel=0.05)
    assert lemmas(model, "Geese") == [("Geese", "goose")]


def test_a_linked_model_is_whole_without_its_inventory(linked, tmp_path):
    linked.save(tmp_path / "m")
    text = "geese took place on the river1 banks"
    for copy in (polyseme.load(tmp_path / "m"), pickle.loads(pickle.dumps(linked))):
        assert (copy.tag(text), copy.senses("banks")) == (linked.tag(text), linked.senses("banks"))
    linked.export(tmp_path / "v")
    assert "\nhot_dog%1:13:00:: " in (tmp_path / "v").read_text()
