"""Words as people write them, with a new model and with a stored one."""

from pathlib import Path

import pandas as pd
import planted
import pytest

import polyseme
from polyseme import InputError

CHINESE = "我今天早上去银行取了一些钱。"


@pytest.fixture(params=["new", "stored"])
def either(request, induced):
    return (
        induced
        if request.param == "new"
        else polyseme.load(Path(__file__).parents[2] / "fixtures/format-1/plain.polyseme")
    )


@pytest.fixture(scope="module")
def dictionary(lines, tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "d.tsv"
    path.write_text(
        "".join(
            f"{lemma}\t{lemma}.1\triver1\n" for lemma in ("St. Louis", "ca", "s", "t", "otter's den", "amp")
        )
    )
    return polyseme.train(lines[:500], inventory=path, vector_size=8, epochs=1, warm_epochs=1)


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("the bank's loan", "bank"),
        ("ＢＡＮＫ", "ＢＡＮＫ"),
        ("&quot;b&#97;nk&quot;", "b&#97;nk"),
        ("\x1b[32mbank\x1b[0m", "bank"),
        ("a ba-\nnk", "ba-\nnk"),
    ],
)
def test_a_use_is_found_at_its_own_offsets(either, text, written):
    (tag,) = (tag for tag in either.tag(text) if (tag.sense or "").startswith("bank#"))
    assert text[tag.start : tag.end] == tag.text == written and either.disambiguate(text, "bank") == tag


def test_a_token_or_key_with_a_clitic_is_its_host(induced):
    assert (
        induced.senses("Bank's") == induced.senses("bank") and induced.tag(["l'otter"])[0].sense == "otter#1"
    )
    assert [tag.sense for tag in induced.tag("L'otter")] == [None, "otter#1"]


def test_two_known_words_around_a_line_end_stay_two(induced):
    assert [tag.text for tag in induced.tag("otter-\nbank")] == ["otter", "bank"]


@pytest.mark.parametrize("text", ["in St. Louis", ["in", "St.", "Louis"]])
def test_a_phrase_with_an_abbreviation(dictionary, text):
    assert dictionary.tag(text)[-1].sense == "St. Louis.1"


def test_a_phrase_with_a_possessive(dictionary):
    assert [tag.sense for tag in dictionary.tag("otter’s den")] == ["otter's den.1"]


@pytest.mark.parametrize(
    "text", ["ca n't", ["ca", "n't"], "he 's", "R&amp;D", "https://ca.org/s", "ca@amp.org"]
)
def test_fragments_get_no_dictionary_sense(dictionary, text):
    assert {tag.sense for tag in dictionary.tag(text)} == {None} and dictionary.tag("ca")[0].sense == "ca.1"


def test_addresses_are_not_learned(lines):
    model = polyseme.train(
        [f"{line} https://t.co/x a@b.org" for line in lines[:200]], "skipgram", vector_size=2, epochs=1
    )
    assert not {"https", "co", "org"} & set(model) and not any("." in word for word in model)


@pytest.mark.parametrize("dtype", [object, "string"])
def test_a_missing_cell_is_an_empty_document(induced, dtype):
    assert list(map(len, induced.tag_many(pd.Series(["bank", None], dtype=dtype)))) == [1, 0]


def test_unsegmented_text_is_refused_by_tagging_and_when_it_is_half_of_a_corpus(induced):
    mixed = [text for line in planted.corpus(300) for text in (line, CHINESE)]
    for call in (
        lambda: induced.tag(CHINESE),
        lambda: induced.disambiguate(CHINESE, "银行"),
        lambda: polyseme.train(mixed),
    ):
        with pytest.raises(InputError, match="segment it first"):
            call()
    assert len(induced.tag("bank (中华人民共和国) there")) == 3
