"""The shipped model, on plain sentences. None of them is among those that the benchmark counts."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import polyseme
from polyseme.encoders.stored import SHIPPED
from polyseme.errors import OptionError
from polyseme.lexicon import definitions

RIVER = "They camped on the grassy bank of the stream."


@pytest.fixture(scope="module")
def en():
    return polyseme.load("en")


def tag_of(en, text, word):
    return next(tag for tag in en.tag(text) if word in tag.text.split())


def test_a_tag_has_its_lemma_class_synset_and_supersense(en):
    tag = en.disambiguate("Both banks of the river were flooded.", word="bank")
    expected = "bank%1:17:01::", "bank", "NOUN", "09213565-n", "noun.object"
    assert (tag.sense, tag.lemma, tag.pos, tag.synset, tag.supersense) == expected
    assert sum(tag.probabilities.values()) == pytest.approx(1, abs=1e-4)
    assert tag.context_vector @ tag.vector > tag.context_vector @ en["bank.n.02"]
    assert json.loads(json.dumps(tag.to_dict()))["supersense"] == "noun.object"
    assert pickle.loads(pickle.dumps(tag)) == tag


def test_function_words_and_auxiliaries_get_no_sense(en):
    tags = en.tag("He was sleeping in a tent, and it will rain")
    assert [tag.text for tag in tags if tag.sense] == ["sleeping", "tent", "rain"]
    assert {tag.reason for tag in tags if not tag.sense} == {"a function word"}
    assert (tags[1].lemma, tags[1].pos, tags[0].pos) == ("be", "AUX", "PRON")


def test_a_name_gets_no_common_sense(en):
    tag = tag_of(en, "Yesterday we met Dr. Carpenter and her husband.", "Carpenter")
    assert (tag.sense, tag.pos, tag.lemma, tag.reason) == (None, "PROPN", "Carpenter", "a name")
    assert tag_of(en, "We hired a carpenter to mend the door.", "carpenter").supersense == "noun.person"
    assert tag_of(en, "Trains run from Paris to the coast.", "Paris").supersense == "noun.location"


def test_a_phrase_competes_with_its_words(en):
    assert tag_of(en, "The election took place on a Sunday.", "took").lemma == "take place"
    assert tag_of(en, "Most people live in the city.", "city").text == "city"
    assert tag_of(en, "She paid with a credit card.", "card").text == "credit card"


def test_a_verb_finds_its_particle(en):
    tags = en.tag("They threw the old papers away and shut the factory down.")
    assert "shut down" in [tag.lemma for tag in tags]
    assert (tags[-1].sense, tags[-1].reason) == (None, "the particle of a phrasal verb")


def test_a_given_lemma_and_part_of_speech_are_obeyed(en):
    assert en.disambiguate(RIVER, word="bank", pos="v").pos == "VERB"
    assert en.disambiguate("I saw it", word="saw", lemma="saw", pos="VERB").sense == "saw%2:35:00::"
    tags = en.tag_parsed(["I", "saw", "it", "."], ["PRON", "NOUN", "", "PUNCT"], ["I", "saw", "", "."])
    assert [tag.pos for tag in tags] == ["PRON", "NOUN", "PRON", "PUNCT"]


def test_tags_never_depend_on_the_batch_or_the_form_of_the_call(en):
    texts = [RIVER, "", "...", "Turn", "it off", "New", "York took place " * 300, "http://example.com 字"]
    assert list(en.tag_many(texts)) == list(map(en.tag, texts))
    tokens = [*RIVER[:-1].split(), "."]
    assert [tag.sense for tag in en.tag(tokens)] == [*(tag.sense for tag in en.tag(RIVER)), None]


def test_an_unsure_tag_says_so(en):
    unsure = [tag for tag in en.tag("They drew light lines.", min_probability=0.999) if tag.probabilities]
    assert {(tag.sense, tag.reason) for tag in unsure} == {(None, "under the least probability")}


def test_nltks_names_are_terms(en):
    assert en.similarity("bank.n.01", "bank%1:17:01::") == pytest.approx(1)
    assert "take_place.v.01" in en
    assert "bank.n.11" not in en


def test_neighbours_are_senses_that_have_been_seen(en):
    table = en.sense_table
    assert all(table.counts[table.find(sense)] > 1 for sense, _ in en.most_similar("plant.n.02", topn=30))


def test_a_gloss_comes_from_wordnet_or_else_is_made_of_synonyms(en, monkeypatch, tmp_path):
    monkeypatch.setattr(definitions, "is_wordnet_at_hand", lambda: False)
    monkeypatch.setattr(definitions, "_fetch", lambda: False)
    tag = en.disambiguate(RIVER, word="bank")
    assert tag.gloss == "bank (a kind of slope)"
    assert not any(en.sense_table.labels.glosses)
    monkeypatch.setattr(definitions, "_fetch", lambda: True)
    monkeypatch.setattr(definitions, "default_wordnet", lambda: tmp_path)
    monkeypatch.setattr(definitions, "_definitions", lambda path: {tag.sense: "a river's side"})
    assert tag.gloss == "a river's side"
    # Listing senses never fetches anything.
    assert "bank (a kind of slope)" in [sense.gloss for sense in en.senses("bank")]


def test_a_saved_copy_is_whole_and_a_file_named_en_wins(en, tmp_path, monkeypatch):
    (tmp_path / "edits").write_text("merge bank%1:17:01:: bank%1:17:00::\ndrop bank%1:21:00::\n")
    curated = polyseme.curate(en, tmp_path / "edits")
    before, after = (model.disambiguate(RIVER, word="bank").probabilities for model in (en, curated))
    assert after["bank%1:17:01::"] == pytest.approx(
        before["bank%1:17:01::"] + before["bank%1:17:00::"], abs=0.01
    )
    assert "bank.n.01" not in curated
    monkeypatch.chdir(tmp_path)
    curated.save("en")
    monkeypatch.setattr("polyseme.encoders.stored.SHIPPED", tmp_path / "nowhere")
    loaded = polyseme.load("en")
    assert "bank%1:21:00::" not in loaded.sense_ids
    assert loaded.tag(RIVER) == curated.tag(RIVER)
    np.testing.assert_allclose(loaded.word_vectors, en.word_vectors, atol=1e-6)


def test_another_encoder_needs_the_sense_space():
    with pytest.raises(OptionError, match="not in the sense space"):
        polyseme.load("tests/fixtures/format-1/plain.polyseme", encoder="fast")


def test_it_is_small_and_needs_no_pytorch():
    assert sum((SHIPPED / name).stat().st_size for name in ("en.polyseme", "fast.encoder")) <= 40e6
    code = "import polyseme, sys; polyseme.load('en').tag('a bank'); print({'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
