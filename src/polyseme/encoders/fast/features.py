"""What the network sees of a word: its spelling, its shape, its affixes and the punctuation beside it."""

import zlib

import numpy as np
from numpy.typing import NDArray

from polyseme.text.characters import LINE_END_HYPHEN, PASSAGE_SEPARATOR
from polyseme.text.tokenizer import Tokenizer
lazy from polyseme.text.words import Words

LOWER, CAPITALISED, UPPER, MIXED, INITIAL, YEAR, NUMBER, CODE, ADDRESS = range(9)
_SIGNS = (
    *(".\n…", ",", "?!", ":;", "\"'`“”‘’«»", "([{", ")]}", f"-‐‑{LINE_END_HYPHEN:c}", "–—"),
    *("$£€¥", "%", "/", "&", "#*+<=>@|~"),
)
_HYPHEN, _DASH, _PASSAGE_END = 8, 9, len(_SIGNS) + 1
# Quotes, opening brackets, hyphens, currency signs and the like belong to the word after them.
_IS_OPENING = np.isin(np.arange(16), (5, 6, _HYPHEN, 10, 14))
_SIGN_OF_POINT = np.zeros(PASSAGE_SEPARATOR + 2, np.uint8)
for number, signs in enumerate((*_SIGNS, chr(PASSAGE_SEPARATOR)), 1):
    _SIGN_OF_POINT[list(map(ord, signs))] = number

# Features other than the word share one table. These are the first rows of each kind.
SHAPES, SIGNS_BEFORE, SIGNS_AFTER, AFFIXES = range(0, 64, 16)
_AFFIX_BUCKETS = 4096
FEATURE_ROWS = AFFIXES + _AFFIX_BUCKETS

_ZEROS = str.maketrans("123456789", "0" * 9)
_normalise = Tokenizer().normalise


def plain_word(spelling: str) -> str:
    """As the network's vocabulary has it: in lower case, with every digit a zero."""
    return _normalise(spelling).translate(_ZEROS)


def spelling_features(spelling: str) -> tuple[int, int, int]:
    """The rows of its shape, its beginning and its ending. The affixes stand in for an unknown word."""
    word = plain_word(spelling)
    beginning, ending = (
        AFFIXES + zlib.crc32(affix.encode(errors="replace")) % _AFFIX_BUCKETS
        for affix in (f"<{word[:4]}", f"{word[-3:]}>")
    )
    return SHAPES + _shape(spelling, word), beginning, ending


def _shape(spelling: str, word: str) -> int:
    if "0" in word:
        return YEAR if word == "0000" else CODE if word.islower() else NUMBER
    if spelling.isupper():
        return UPPER if len(spelling) > 1 else INITIAL
    return CAPITALISED if spelling[:1].isupper() else LOWER if spelling == spelling.lower() else MIXED


def sign_features(words: Words) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The rows of the signs before and after each word. Spaces are skipped, so tokenized text reads alike."""
    kinds = _SIGN_OF_POINT.take(words.points, mode="clip")
    positions = np.concatenate([[-1], kinds.nonzero()[0], [len(kinds)]])
    kinds = np.append(kinds, 0)[positions].astype(np.int64)
    kinds[kinds == _PASSAGE_END] = 0
    starts, ends = words.spans.starts, words.spans.ends
    gap_starts, gap_ends = np.append(0, ends)[:-1], np.append(starts, len(words.points))[1:]
    last, first = positions.searchsorted(starts) - 1, positions.searchsorted(ends)
    before, after = (
        kinds[last] * (positions[last] >= gap_starts),
        kinds[first] * (positions[first] < gap_ends),
    )
    # A hyphen is a dash unless it is all that lies between two words.
    before[(before == _HYPHEN) & ((starts - gap_starts > 1) | (gap_starts == 0))] = _DASH
    after[(after == _HYPHEN) & (gap_ends - ends > 1)] = _DASH
    return SIGNS_BEFORE + before * _IS_OPENING[before], SIGNS_AFTER + after
