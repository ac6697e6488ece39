import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.text.characters import code_points
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, NEW_DOCUMENT, NEW_SENTENCE
from polyseme.text.scanner import Scanner
from polyseme.text.tokenizer import Tokenizer


def marked(text, pretokenized=False):
    """The tokens, with ¶ before a document and | before any other sentence."""
    signs = {NEW_DOCUMENT: "¶", NEW_SENTENCE: "|"}
    spans = Scanner(pretokenized).scan(code_points(text))
    return " ".join(
        signs.get(bounds, "") + text[start:end] for start, end, bounds in zip(*spans, strict=True)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("हिन्दी भाषा। नया", "¶हिन्दी भाषा |नया"),
        ("İstanbul, Donaudampfschifffahrt", "¶İstanbul Donaudampfschifffahrt"),
        ("e\u0301te\u0301 می\u200cخواهم", "¶e\u0301te\u0301 می\u200cخواهم"),
        ("don’t 'quote' don't dogs'", "¶don’t quote don't dogs"),
        ("3.14 and 1,000, well-known new_york _stressed_", "¶3.14 and 1,000 well known new_york stressed"),
        ("😀 𝐛ank❤️", "¶𝐛ank"),
        ('It ended. "Then" J. Smith left! why? etc. and', "¶It ended |Then J Smith left |why |etc and"),
        ("one\n\n two\u2028three", "¶one ¶two |three"),
        ("... !", ""),
        ("", ""),
    ],
)
def test_words_and_bounds(text, expected):
    assert marked(text) == expected


def test_pretokenized_text_splits_only_at_spaces_and_tabs():
    assert marked("c# a\u00a0b\tduck|NOUN .\nx", pretokenized=True) == "¶c# a\u00a0b duck|NOUN . ¶x"


@pytest.mark.parametrize(
    ("token", "spelling"),
    [
        ("Don’t", "don't"),
        ("E\u0301te\u0301", "été"),
        ("İstanbul", "istanbul"),
        ("Maße", "maße"),
        ("co\u00adop", "coop"),
    ],
)
def test_spelling(token, spelling):
    assert Tokenizer().normalise(token) == spelling


def test_case_can_be_kept():
    assert Tokenizer(keep_case=True).normalise("E\u0301te\u0301") == "Été"


@given(st.text("aÉéễ가ñ'.,1 \n"))
def test_decomposed_text_gives_the_same_words(text):
    assert unicodedata.normalize("NFC", marked(unicodedata.normalize("NFD", text))) == marked(text)


@given(st.text(), st.booleans())
def test_spans_are_ordered_and_inside_the_text(text, pretokenized):
    starts, ends, _ = Scanner(pretokenized).scan(code_points(text))
    assert all(starts < ends) and all(ends[:-1] < starts[1:]) and all(ends <= len(text))


def test_gaps_tell_spaces_from_hyphens_and_punctuation():
    bounds = Scanner(False).scan(code_points("a b-c, d - e -f (g  h")).bounds[1:].tolist()
    assert bounds == [0, AFTER_HYPHEN, AFTER_BREAK, AFTER_BREAK, AFTER_BREAK, AFTER_BREAK, 0]
