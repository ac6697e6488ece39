import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, NEW_PASSAGE, NEW_SENTENCE
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.words import split_words


def marked(text, pretokenized=False):
    """The tokens, with ¶ before a passage and | before any other sentence. A form feed parts passages."""
    signs = {NEW_PASSAGE: "¶", NEW_SENTENCE: "|"}
    words = split_words(text.split("\f"), pretokenized)
    return " ".join(
        signs.get(bounds, "") + (word if is_word else f"<{word}>")
        for word, bounds, is_word in zip(words.texts(), *words.spans[2:], strict=True)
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
        ("one\f\f two\u2028three\nfour", "¶one ¶two |three |four"),
        ("L'avocat dell’arte, qu'il n'y aujourd'hui", "¶L' avocat dell’ arte qu' il n' y aujourd'hui"),
        ("the bank's loan, BANK’S, it's o'clock, d'you", "¶the bank 's loan BANK ’S it's o'clock d'you"),
        ("we 're sure I 'm not 's' or 're-made'", "¶we 're sure I 'm not s or re made"),
        ("I ca n't , he WO N’T , we do n't ca", "¶I <ca> n't he <WO> N’T we do n't ca"),
        ("Mr. Banks, e.g. Paris vs. Rome, No. 5. No. Then", "¶Mr Banks e g Paris vs Rome No 5 |No |Then"),
        ("AT&amp;T caf&eacute; don&#39;t &amp;amp; &nope; R&D;", "¶AT T café don't nope R D"),
        (
            "see https://t.co/x?a=1. Or (www.b.org/c), bit.ly/9",
            "¶see <https://t.co/x?a=1> |Or <www.b.org/c> <bit.ly/9>",
        ),
        (
            "to a@b.org, mary.ann+x@mail.b-c.org. @me 5@3.50 and/or",
            "¶to <a@b.org> <mary.ann+x@mail.b-c.org> me 5 3.50 and or",
        ),
        ("... !", ""),
        ("", ""),
    ],
)
def test_words_and_bounds(text, expected):
    assert marked(text) == expected


def test_pretokenized_text_splits_only_at_spaces_and_tabs():
    assert marked("c# a\u00a0b\tduck|NOUN .\fx", pretokenized=True) == "¶c# a\u00a0b duck|NOUN . ¶x"


@pytest.mark.parametrize(
    ("token", "spelling"),
    [
        ("Don’t", "don't"),
        ("E\u0301te\u0301", "été"),
        ("İstanbul", "istanbul"),
        ("Maße", "maße"),
        ("ﬁnance", "finance"),
        ("Congreſs", "congress"),
        ("ＢＡＮＫ", "bank"),
        ("ทำ", "ทำ"),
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


@given(
    st.text() | st.lists(st.sampled_from([*"al'.@/:-\n s", "&amp;", "www", "//"])).map("".join), st.booleans()
)
def test_spans_are_ordered_and_inside_the_text(text, pretokenized):
    words = split_words([text], pretokenized)
    starts, ends = words.starts, words.ends
    assert all(starts < ends) and all(ends[:-1] <= starts[1:]) and all(ends <= len(text))


def test_gaps_tell_spaces_from_hyphens_and_punctuation():
    bounds = split_words(["a b-c, d - e -f (g  h"], False).spans.bounds[1:].tolist()
    assert bounds == [0, AFTER_HYPHEN, AFTER_BREAK, AFTER_BREAK, AFTER_BREAK, AFTER_BREAK, 0]
