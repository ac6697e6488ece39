"""The tokenizer's compiled scanner: finds the words of a text, and the sentence and passage boundaries."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.support.jit import SHORT_IN_CHARACTERS, helper, inlined, tagging_kernel
from polyseme.text import characters as kinds
from polyseme.text import closed_classes as known
from polyseme.text.characters import Classes, Points, Splitting
from polyseme.text.marks import AFTER_BREAK, AFTER_HYPHEN, NEW_PASSAGE, NEW_SENTENCE

# The state between two words, from the weakest boundary to the strongest.
_NOTHING, _HYPHEN, _SPACE, _SIGN, _AFTER_PERIOD, _AFTER_PERIOD_AND_SPACE = range(6)
_NEW_SENTENCE, _NEW_PASSAGE = 6, 7

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_S, _WWW = ord("s"), int.from_bytes(b"www")
_APOSTROPHES, _VOWELS_AND_H = tuple(map(ord, "'’")), tuple(b"aeiouh")
_AROUND_ADDRESSES, _IN_DOMAINS = tuple(map(ord, '"<>—–')), tuple(b".-")
_IN_DOTTED_NAMES, _AFTER_DOTTED_NAMES = tuple(b".-+"), tuple(b"@/")


class Spans(NamedTuple):
    """Each token's offsets in code points, and the `marks` flags of the boundary before it.

    Its hash is that of its spelling, or 0 if it is no word, such as a web address, and so has no sense.
    """

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    bounds: NDArray[np.uint32]
    hashes: NDArray[np.uint64]

    def select(self, tokens: slice | NDArray[np.bool_]) -> Spans:
        return Spans(self.starts[tokens], self.ends[tokens], self.bounds[tokens], self.hashes[tokens])


def scan(points: Points, splitting: Splitting) -> Spans:
    capacity = len(points) // 2 + 1
    starts, ends = np.empty(capacity, np.int64), np.empty(capacity, np.int64)
    spans = Spans(starts, ends, np.empty(capacity, np.uint32), np.empty(capacity, np.uint64))
    spans = spans.select(slice(_scan(points, kinds.character_classes(splitting), spans)))
    _mark_token_pairs(points, spans, False)
    return spans


def spans_of_tokens(documents: Sequence[Sequence[str]], points: Points, pretokenized: bool) -> Spans:
    """The spans of ready-made tokens, which lie end to end in `points`. Each document is one sentence."""
    lengths = np.fromiter(map(len, itertools.chain.from_iterable(documents)), np.int64)
    ends = np.cumsum(lengths)
    bounds = np.zeros(len(lengths) + 1, np.uint32)
    bounds[[0, *itertools.accumulate(map(len, documents))]] = NEW_PASSAGE
    spans = Spans(ends - lengths, ends, bounds[:-1], np.empty(len(ends), np.uint64))
    hash_tokens(points, spans, np.arange(len(ends)))
    _mark_token_pairs(points, spans, not pretokenized)
    return spans


@tagging_kernel(SHORT_IN_CHARACTERS)
def _scan(points: Points, classes: Classes, spans: Spans) -> int:
    found = at = 0
    gap = _NEW_PASSAGE
    while at < len(points):
        kind = classes[points[np.uint64(at)]]  # An unsigned index spares the check for counting from the end.
        if kind <= kinds.DIGIT:
            end, spans.hashes[found] = _word_end(points, classes, at)
        else:
            end = _enclitic_end(points, classes, at) if kind == kinds.APOSTROPHE and gap <= _SPACE else 0
            spans.hashes[found] = _hash(points, at, end)
        if not end:
            gap = _widen_gap(gap, kind)
            at += 1
            continue
        spans.starts[found], spans.ends[found], spans.bounds[found] = at, end, _bounds(gap, kind)
        start, at, gap = at, end, _NOTHING
        if at < len(points) and kinds.PERIOD <= classes[points[at]] <= kinds.ADDRESS_SIGN:
            end = _address_end(points, classes, start, at)
            if end:
                found = _first_of_address(points, spans, found)
                at, spans.ends[found], spans.hashes[found] = end, end, 0
            elif classes[points[at]] == kinds.PERIOD:
                if _is_initial(points, classes, start, at):
                    at += 1
                elif _is_abbreviation(points, start, at):
                    at, gap = at + 1, _SIGN
        found += 1
    return found


@tagging_kernel(SHORT_IN_CHARACTERS)
def _mark_token_pairs(points: Points, spans: Spans, has_periods: bool) -> None:
    """The "ca" of "ca n't" is no word. If `has_periods`, a break follows the token "St.", as in text."""
    for token in range(1, len(spans.starts)):
        start, end = spans.starts[token - 1], spans.ends[token - 1]
        after = spans.starts[token]
        if spans.ends[token] - after == 3 and _is_apostrophe(points[after + 1]):
            is_not = _packed(points, after, after + 1) == ord("n")
            if is_not and _is_in(_packed(points, start, end), known.BEFORE_NOT):
                spans.hashes[token - 1] = 0
            continue
        ends_in_period = has_periods and end > start and points[end - 1] == ord(".")
        if ends_in_period and _is_abbreviation(points, start, end - 1):
            spans.bounds[token] |= AFTER_BREAK


@inlined
def _word_end(points: Points, classes: Classes, start: int) -> tuple[int, np.uint64]:
    """The end of the word at `start`, and its hash, computed in the same pass."""
    at, mixed = start, np.uint64(0)
    while True:
        while at < len(points) and classes[points[np.uint64(at)]] <= kinds.MARK:
            mixed = _mix(mixed, points[np.uint64(at)])
            at += 1
        if at + 1 >= len(points):
            return at, mixed
        kind = classes[points[np.uint64(at)]]
        if kind > kinds.PERIOD or not _joins(classes[points[at - 1]], kind, classes[points[at + 1]]):
            return at, mixed
        cut = _clitic_cut(points, classes, start, at) if kind == kinds.APOSTROPHE else 0
        if cut:
            return cut, _hash(points, start, cut)
        mixed = _mix(mixed, points[at])
        at += 1


@tagging_kernel(SHORT_IN_CHARACTERS)
def hash_tokens(points: Points, spans: Spans, tokens: NDArray[np.int64]) -> None:
    for token in tokens:
        spans.hashes[token] = _hash(points, spans.starts[token], spans.ends[token])


@inlined
def _hash(points: Points, start: int, end: int) -> np.uint64:
    """Skips line-end hyphens, so that a dehyphenated word hashes like the unbroken one."""
    mixed = np.uint64(0)
    for at in range(start, end):
        if points[at] != kinds.LINE_END_HYPHEN:
            mixed = _mix(mixed, points[at])
    return mixed


@inlined
def _mix(mixed: np.uint64, point: np.uint32) -> np.uint64:
    return (mixed + np.uint64(point)) * _MULTIPLIER


@inlined
def _joins(before: int, kind: int, after: int) -> bool:
    """Whether a sign between two characters leaves the word whole: don't, new_york, 3.14, 1,000."""
    if kind == kinds.APOSTROPHE:
        return after <= kinds.LOWERCASE
    if kind == kinds.JOINER:
        return after <= kinds.MARK
    return kinds.COMMA <= kind <= kinds.PERIOD and before == kinds.DIGIT and after == kinds.DIGIT


@helper
def _clitic_cut(points: Points, classes: Classes, start: int, apostrophe: int) -> int:
    """Where "bank's" or "l'avocat" parts in two, or 0 if the word stays whole."""
    host, after = _packed(points, start, apostrophe), apostrophe + 1
    letter = _packed(points, after, after + 1)
    is_last_letter = after + 1 == len(points) or classes[points[after + 1]] > kinds.MARK
    if letter == _S and is_last_letter and _is_apostrophe(points[apostrophe]):
        return 0 if _is_in(host, known.CONTRACTING) else apostrophe
    # French has n'y and s'y, and English d'you. Letters beyond ASCII are taken for accented vowels.
    is_vowel = not letter or letter in _VOWELS_AND_H or (letter == ord("y") and is_last_letter)
    return after if is_vowel and _is_in(host, known.ELIDED) else 0


@helper
def _enclitic_end(points: Points, classes: Classes, apostrophe: int) -> int:
    """The end of 's or 'll, or 0. Before a hyphen or a second apostrophe, this one opens a quotation."""
    end = apostrophe + 1
    while end < len(points) and end < apostrophe + 4 and classes[points[end]] <= kinds.MARK:
        end += 1
    is_quoted = (
        points[apostrophe - 1] == ord(" ")
        and end < len(points)
        and classes[points[end]] in (kinds.APOSTROPHE, kinds.HYPHEN)
    )
    return end if not is_quoted and _is_in(_packed(points, apostrophe + 1, end), known.ENCLITICS) else 0


@helper
def _address_end(points: Points, classes: Classes, start: int, sign: int) -> int:
    """The end of the web or mail address that goes on from the word at `start`, or 0."""
    if sign + 2 >= len(points):
        return 0
    goes_on = classes[points[sign + 1]] <= kinds.DIGIT
    if points[sign] == ord("@"):
        return _domain_end(points, classes, sign + 1) if goes_on else 0
    if points[sign] == ord(":"):
        is_address = points[sign + 1] == ord("/") and points[sign + 2] == ord("/")
    elif points[sign] == ord("."):
        is_address = goes_on and _packed(points, start, sign) == _WWW
    else:  # A path after a top-level domain, as in bit.ly/x.
        is_address = goes_on and 2 <= sign - start <= 3 and start > 1 and points[start - 1] == ord(".")
        is_address = is_address and classes[points[start]] == kinds.LOWERCASE
        is_address = is_address and classes[points[start - 2]] <= kinds.DIGIT
    end = at = sign if is_address else 0
    while is_address and at < len(points) and not kinds.SPACE <= classes[points[at]] <= kinds.PASSAGE_END:
        if points[at] in _AROUND_ADDRESSES:
            break
        at += 1
        if classes[points[at - 1]] <= kinds.MARK or points[at - 1] == ord("/"):
            end = at  # Punctuation at the end is the sentence's.
    return end


@inlined
def _domain_end(points: Points, classes: Classes, at: int) -> int:
    end, has_period = 0, False
    while at < len(points) and (classes[points[at]] <= kinds.MARK or points[at] in _IN_DOMAINS):
        has_period |= points[at] == ord(".")
        at += 1
        if has_period and classes[points[at - 1]] <= kinds.LOWERCASE:
            end = at
    return end


@inlined
def _first_of_address(points: Points, spans: Spans, token: int) -> int:
    """The address's first token. Its start may already have been scanned as words, as in mary.ann+work@."""
    if points[spans.ends[token]] in _AFTER_DOTTED_NAMES:
        while (
            token
            and spans.starts[token] == spans.ends[token - 1] + 1
            and points[spans.ends[token - 1]] in _IN_DOTTED_NAMES
        ):
            token -= 1
    return token


@inlined
def _is_initial(points: Points, classes: Classes, start: int, end: int) -> bool:
    """One letter, with any combining accents, as in "É. Zola": its period ends no sentence."""
    at = start + 1
    while at < end and classes[points[at]] == kinds.MARK:
        at += 1
    return bool(at == end and classes[points[start]] != kinds.DIGIT)


@helper
def _is_abbreviation(points: Points, start: int, period: int) -> bool:
    word = _packed(points, start, period)
    if _is_in(word, known.ABBREVIATIONS) or (points[start] < ord("a") and _is_in(word, known.TITLES)):
        return True
    is_before_digit = period + 2 < len(points) and ord("0") <= points[period + 2] <= ord("9")
    return bool(is_before_digit and _is_in(word, known.BEFORE_NUMBERS))


@helper
def _packed(points: Points, start: int, end: int) -> int:
    """A short word of ASCII letters, in lower case, as `closed_classes` packs it. Any other gives 0."""
    word = 0
    for at in range(start, end if end - start < 8 else start):
        letter = np.int64(points[at]) | 0x20
        if not ord("a") <= letter <= ord("z"):
            return 0
        word = word << 8 | int(letter)
    return word


@inlined
def _is_in(word: int, words: NDArray[np.int64]) -> bool:
    at = 0
    while at < len(words) and words[at] != word:
        at += 1
    return at < len(words)


@inlined
def _is_apostrophe(point: np.uint32) -> bool:
    return point in _APOSTROPHES


@inlined
def _widen_gap(gap: int, kind: int) -> int:
    """The state after one more character of class `kind` between two words."""
    if gap == _AFTER_PERIOD and kind in (kinds.SPACE, kinds.HYPHEN):
        return _AFTER_PERIOD_AND_SPACE
    if kind == kinds.SPACE:
        # Unwrapping leaves "well- known". A hyphen with a space before it is a dash.
        return gap if gap == _HYPHEN else max(gap, _SPACE)
    if kind == kinds.HYPHEN and gap == _NOTHING:
        return _HYPHEN
    if kind == kinds.PERIOD:
        return max(gap, _AFTER_PERIOD)
    if kind == kinds.FULL_STOP or kind == kinds.LINE_BREAK:
        return max(gap, _NEW_SENTENCE)
    return _NEW_PASSAGE if kind == kinds.PASSAGE_END else max(gap, _SIGN)


@inlined
def _bounds(gap: int, first_kind: int) -> int:
    if gap == _NEW_PASSAGE:
        return NEW_PASSAGE
    if gap == _NEW_SENTENCE or (gap == _AFTER_PERIOD_AND_SPACE and first_kind != kinds.LOWERCASE):
        return NEW_SENTENCE
    return AFTER_BREAK if gap >= _SIGN else AFTER_HYPHEN if gap == _HYPHEN else 0
