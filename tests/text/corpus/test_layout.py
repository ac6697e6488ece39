import numpy as np
import planted
import prose
import pytest
from hypothesis import given
from hypothesis import strategies as st

import polyseme
from polyseme.text.corpus import passages
from polyseme.text.corpus.encoding import encode
from polyseme.text.corpus.passages import Origin
from polyseme.text.corpus.plain_text import lay_out
from polyseme.text.corpus.reading import Corpus
from polyseme.text.tokenizer import Tokenizer

PARAGRAPHS = prose.paragraphs()


def read(*pieces):
    return [passage for block in lay_out(pieces, Origin("a.txt", "", "line", True)) for passage in block]


def shape(text):
    """How many passages, and how many documents."""
    found = read(text)
    return sum(bool(passage.text) for passage in found), sum(passage.opens_document for passage in found)


def fingerprint(source):
    return encode(Corpus(source), Tokenizer(), 1).fingerprint


@pytest.mark.parametrize(
    "text",
    [
        "\n\n".join(PARAGRAPHS),
        *(prose.wrapped(PARAGRAPHS, width) for width in (40, 60, 80, 120)),
        prose.wrapped(PARAGRAPHS).replace("\n", " \r\n"),
        prose.wrapped(PARAGRAPHS, between="\n", initial_indent="    "),
        prose.wrapped(PARAGRAPHS, initial_indent="  ", subsequent_indent="  "),
        prose.hyphenated(prose.wrapped(PARAGRAPHS)),
        prose.hyphenated(prose.wrapped(PARAGRAPHS)).replace("-\n", "\u00ad\n  "),
    ],
    ids=lambda text: len(text),
)
def test_a_wrapped_book_is_the_same_as_its_paragraphs(tmp_path, text):
    (tmp_path / "book.txt").write_text(text, "utf-8", newline="")
    assert fingerprint(tmp_path / "book.txt") == fingerprint(PARAGRAPHS)
    assert sum(passage.opens_document for block in Corpus(tmp_path).blocks() for passage in block) == 1


def test_wrapping_inside_a_record_is_undone_too():
    assert fingerprint([prose.hyphenated(prose.wrapped([text])) for text in PARAGRAPHS]) == fingerprint(
        PARAGRAPHS
    )


def test_text_without_punctuation_shows_its_wrapping_by_the_fit():
    texts = [text.lower().replace(".", "") for text in PARAGRAPHS]
    assert shape(prose.wrapped(texts)) == (len(texts), 1)


def test_short_lines_end_paragraphs_where_no_blank_line_does():
    count, documents = shape(prose.wrapped(PARAGRAPHS, between="\n"))
    assert 0.8 * len(PARAGRAPHS) < count <= len(PARAGRAPHS) and documents == 1


def test_a_compound_that_meets_the_margin_keeps_its_hyphen():
    texts = [text.replace(" the ", " well-known ") + " It is known well." for text in PARAGRAPHS]
    wrapped = [prose.wrapped([text]) for text in texts]
    assert "well-\nknown" in "".join(wrapped) and fingerprint(wrapped) == fingerprint(texts)


def test_a_word_is_mended_though_it_occurs_once():
    model = polyseme.train(["The govern-\nment met."], "skipgram", min_count=1, vector_size=2, epochs=1)
    assert sorted(model) == ["government", "met", "the"]


@pytest.mark.parametrize(
    "lines",
    [
        *(planted.corpus(count, length=length) for count in (2, 5, 300) for length in (3, 8, 14)),
        [f"{line.capitalize()}." for line in planted.corpus(300)],
        [
            f"Order {number} was sent. It should be with you by the end of the week"
            for number in range(100, 400)
        ],
        ["lol ok. See you at the bank later then", "are we still on for the river walk", "Yes!"],
    ],
    ids=lambda lines: f"{len(lines)} {lines[0][:20]}",
)
def test_messages_stay_apart_and_each_is_a_document(lines):
    assert shape("\n".join(lines)) == (len(lines), len(lines))


def test_blank_lines_between_runs_of_paragraphs_part_articles():
    articles = ["\n".join(PARAGRAPHS[start : start + 4]) for start in range(0, 60, 4)]
    assert shape("\n\n".join(articles)) == (60, 15)


@given(st.lists(st.integers(0, 30_000), max_size=6), st.sampled_from([5, 70, 100_000]))
def test_passages_hold_every_line_however_the_text_arrives(offsets, width):
    text = prose.wrapped(PARAGRAPHS, width) + " ".join(PARAGRAPHS[:20]) + "\nend\n"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(passages, "LONGEST_PASSAGE", 2000)
        patch.setattr(passages, "MARGIN", 100)
        found = read(*("".join(piece) for piece in np.split(np.array(list(text)), sorted(offsets))))
        assert found == read(text)
    done = ""
    for passage in found:
        assert passage.place == done.count("\n") + 1 and len(passage.text) < 3000
        done += passage.text + "\n" * (not (passage.part and passage.part.after))
    assert done == text
