import difflib
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import forking
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme

TWICE = (
    "money1 money2 money3 bank money4 money5 money6 the the the the river1 river2 river3 Bank river4 river5"
)


@pytest.fixture
def small(model_of):
    return model_of({"bank": [[1, 0], [0, 1]], "loan": [[2, 0.2]], "shore": [[0.1, 1]], "c#": [[-1, 0]]})


def test_keys_are_words_or_senses_in_any_case(small):
    assert small["BANK#2"].tolist() == [0, 1] and small["Bank"].tolist() == [0.5, 0.5]
    assert "c#" in small and "c##1" in small
    assert not any(key in small for key in ("bank#3", "bank#0", "", 5))
    assert small.similarity("bank#1", "c#") == -1
    assert [(sense.id, sense.share) for sense in small.senses("bank")] == [("bank#1", 0.5), ("bank#2", 0.5)]


def test_neighbours(small):
    assert [key for key, _ in small.most_similar("bank#2", topn=99)] == ["shore#1", "loan#1", "c##1"]
    assert small.most_similar("loan", topn=1) == [("bank", pytest.approx(2.2 / 4.04**0.5 / 2**0.5))]
    assert small.most_similar(positive=["bank"], negative=["loan"], topn=1)[0][0] == "shore"
    with pytest.raises(polyseme.OptionError, match="no output vectors"):
        small.most_similar("bank#1", by="collocation")


@pytest.mark.parametrize(("key", "suggestion"), [("bnak", "'bank'"), ("bank#7", "'bank#1' or 'bank#2'")])
def test_unknown_keys_suggest_near_ones(small, key, suggestion):
    with pytest.raises(KeyError, match=suggestion) as caught:
        small[key]
    assert isinstance(caught.value, polyseme.PolysemeError)


def test_a_result_cannot_change_the_model(small):
    with pytest.raises(ValueError, match="read-only"):
        small["bank#1"][0] = 5


def test_a_repeated_word_is_tagged_by_its_own_context(model):
    first, second = (tag for tag in model.tag(TWICE) if tag.text.lower() == "bank")
    assert (first.sense, second.sense) == ("bank#1", "bank#2")
    assert first != second and (first != model.disambiguate(TWICE, span=(first.start, first.end))) is False
    assert np.array_equal(second.vector, model["bank#2"])
    assert second.probability == max(second.probabilities.values())
    assert sum(second.probabilities.values()) == pytest.approx(1)
    assert model.disambiguate(TWICE, span=(second.start, second.end)) == second
    with pytest.raises(polyseme.OptionError, match=rf"span=\({second.start}, {second.end}\)"):
        model.disambiguate(TWICE, word="bank")


def test_unknown_words_get_a_reason(model):
    unknown, known = model.tag("qwzx bank")
    assert (unknown.sense, unknown.reason, known.reason) == (None, "not in the vocabulary", None)
    assert model.tag("") == model.tag("?! ...") == model.tag([]) == []
    assert model.disambiguate("", word="bank").reason == "not a word of the text"
    assert model.disambiguate("a bank", span=(1, 99)).sense is None


def test_token_lists_are_indexed_by_token(model):
    assert model.disambiguate(["river1", "Bank"], span=(1, 2)).sense == "bank#2"


@given(
    st.lists(
        st.lists(st.sampled_from(["bank", "river1", "money1", "e\u0301", "😀", "\n", ". A", "qwzx"])).map(
            " ".join
        )
    )
)
def test_offsets_index_the_original_and_batches_change_nothing(model, texts):
    tagged = list(model.tag_many(texts))
    assert tagged == [model.tag(text) for text in texts]
    assert all(
        text[tag.start : tag.end] == tag.text
        for text, tags in zip(texts, tagged, strict=True)
        for tag in tags
    )


def test_a_long_document_is_tagged_alike_alone_and_in_a_batch(model, lines):
    text = " ".join(lines[:200])
    assert list(model.tag_many([lines[0], text]))[1] == model.tag(text)


def test_one_loaded_model_serves_threads(model_file):
    with ThreadPoolExecutor(4) as pool:
        forking.require_same_tags(pool, polyseme.load(model_file))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's mappings")
def test_spawned_processes_read_the_vectors_from_the_files_own_pages(model_file):
    assert len(pickle.dumps(polyseme.load(model_file))) < 500
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        forking.require_same_tags(pool, polyseme.load(model_file))
        forking.require_shared_vectors(pool, model_file)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's mappings")
def test_so_do_forked_ones_even_in_mid_lookup_and_with_no_warning(model_file):
    result = subprocess.run(
        [sys.executable, "-Wd", forking.__file__, model_file], capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, "")


def test_a_sense_with_no_direction_has_no_neighbours(model_of):
    model = model_of({"bank": [[1, 0], [0, 0]], "loan": [[1, 1]]})
    assert (
        model.most_similar("bank#2")
        == model.telling_neighbours("bank#2")
        == []
        != model.telling_neighbours("bank#1")
    )


def test_a_missed_key_costs_no_search_until_its_message_is_read(model, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyError) as missed:
        patch.delattr(difflib, "get_close_matches")
        model["bankk"]
    assert missed.value.args == ("bankk",) and "did you mean 'bank'" in str(missed.value)
    assert str(pickle.loads(pickle.dumps(missed.value))) == str(missed.value)


def test_an_unsaved_model_pickles_whole(model):
    assert pickle.loads(pickle.dumps(model)).tag(TWICE) == model.tag(TWICE)
