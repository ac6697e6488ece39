"""Tokenizes a batch of passages, and keeps each word's offsets in the original text."""

import html
import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.support.files import too_long
from polyseme.support.limits import LONGEST_RECORD
from polyseme.support.ragged import owners, ranks
from polyseme.text.characters import (
    LINE_END_HYPHEN,
    PASSAGE_SEPARATOR,
    TOKEN_SEPARATOR,
    Points,
    Splitting,
    code_points,
    from_code_points,
)
from polyseme.text.scanner import Spans, hash_tokens, scan, spans_of_tokens
from polyseme.text.tokenizer import Document
from polyseme.text.wrapping import find_lines, find_wraps, unwrap

type _Numbers = NDArray[np.int64]

# Scraped text is often escaped twice.
_ENTITY = re.compile(r"&(?:amp;)*(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,30});")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_SOFT_HYPHEN = 0xAD
_NONE = np.empty(0, np.int64)


class Words(NamedTuple):
    """The words of a batch, as spans of `points`. Passage p has those from offsets[p] to offsets[p + 1].

    `points` is the text unwrapped and with its entities decoded. `starts` and `ends` slice each word's own
    passage as it was given: its characters, or its tokens. The words in `after_line_end` follow a hyphen at
    a line's end, so each may be the rest of the word before.
    """

    points: Points
    spans: Spans
    offsets: _Numbers
    starts: _Numbers
    ends: _Numbers
    after_line_end: _Numbers = _NONE
    are_tokens: bool = False
    are_ready_made: bool = False  # As tokens are, and the words of pretokenized text.

    def texts(self) -> list[str]:
        text = from_code_points(self.points)
        positions = zip(self.spans.starts.tolist(), self.spans.ends.tolist(), strict=True)
        return [text[start:end] for start, end in positions]

    def spelling(self, first: int, last: int) -> str:
        """The text from the start of one word to the end of another, or of the same."""
        return from_code_points(self.points[self.spans.starts[first] : self.spans.ends[last]])

    def plain_text(self) -> str:
        """`points` as a string that, when it is tokenized again, has the same words in the same places."""
        points = self.points.copy()
        points[points == ord(TOKEN_SEPARATOR)] = ord(" ")
        hyphens = np.flatnonzero(points == LINE_END_HYPHEN)
        is_in_word = self.spans.starts.searchsorted(hyphens) > self.spans.ends.searchsorted(hyphens, "right")
        points[hyphens] = np.where(is_in_word, _SOFT_HYPHEN, ord("-"))
        return from_code_points(points)

    def after_clitic_cuts(self) -> list[int]:
        """The words that touch the word before, as in "bank's" and "l'avocat"."""
        touches = self.spans.starts[1:] == self.spans.ends[:-1]
        return [] if self.are_tokens else list((np.flatnonzero(touches) + 1).tolist())

    def joined(self, seconds: Sequence[int]) -> Words:
        """Merges each word whose index is in `seconds` with the word before it."""
        if not len(seconds):
            return self
        is_first = np.ones(len(self.starts), bool)
        is_first[seconds] = False
        is_last = np.roll(is_first, -1)
        spans = self.spans.select(is_first)._replace(ends=self.spans.ends[is_last])
        hash_tokens(self.points, spans, np.flatnonzero(~is_last[is_first]))
        offsets = np.cumulative_sum(is_first, include_initial=True)[self.offsets]
        return Words(
            self.points,
            spans,
            offsets,
            self.starts[is_first],
            self.ends[is_last],
            are_ready_made=self.are_ready_made,
        )

    def trimmed(self, words: _Numbers, starts: _Numbers, ends: _Numbers) -> Words:
        """Cuts each of `words` down to its part between those characters of its passage."""
        heads, tails = (starts - self.starts[words]).clip(0), (self.ends[words] - ends).clip(0)
        spans = Spans(*map(np.copy, self.spans))  # type: ignore[arg-type]
        spans.ends[words] = np.maximum(spans.ends[words] - tails, spans.starts[words] + 1)
        spans.starts[words] = np.minimum(spans.starts[words] + heads, spans.ends[words] - 1)
        hash_tokens(self.points, spans, words[heads + tails > 0])
        return self._replace(spans=spans)

    def mended(self, is_known: Callable[[str], bool]) -> Words:
        """Dehyphenates each line-broken word, unless it is unknown and both its halves are known."""
        return self.joined(
            [
                second
                for second in self.after_line_end.tolist()
                if is_known(self.spelling(second - 1, second))
                or not all(is_known(self.spelling(half, half)) for half in (second - 1, second))
            ]
        )


def split_words(batch: Sequence[Document], pretokenized: bool) -> Words:
    """The passages are all strings, or all lists of tokens."""
    if max(map(len, batch), default=0) > LONGEST_RECORD:
        raise too_long("a text")
    if batch and not isinstance(batch[0], str):
        points, offsets = code_points("".join(itertools.chain(*batch))), np.cumsum([0, *map(len, batch)])
        starts = ranks(offsets)
        spans = spans_of_tokens(batch, points, pretokenized)
        return Words(points, spans, offsets, starts, starts + 1, are_tokens=True, are_ready_made=True)
    return split_texts(list(map(str, batch)), "spaces" if pretokenized else "running")


def split_phrases(phrases: Sequence[str], pretokenized: bool) -> Words:
    """As in dictionaries, an underscore stands for a space."""
    return split_words([phrase.replace("_", " ") for phrase in phrases], pretokenized)


def split_texts(texts: Sequence[str], splitting: Splitting, are_wrapped: Sequence[bool] = ()) -> Words:
    """A text with several lines is checked for wrapping, unless `are_wrapped` already says that it is."""
    text = "\n".join([*texts, ""])
    points, is_kept = code_points(text), None
    origins = np.zeros(len(texts) + 1, np.int64)
    (np.fromiter(map(len, texts), np.int64, len(texts)) + 1).cumsum(out=origins[1:])
    if splitting == "running":
        if np.count_nonzero(points == ord("\n")) > len(texts):
            is_kept = _unwrap(points, origins, are_wrapped)
        # A search of the whole text would hold the GIL for as long as scanning takes.
        entities = filter(
            None, (_ENTITY.match(text, at) for at in np.flatnonzero(points == ord("&")).tolist())
        )
        if escapes := [*entities, *_COLOUR.finditer(text if "\x1b" in text else "")]:
            is_kept = _decode(escapes, points, np.ones(len(points), bool) if is_kept is None else is_kept)
    points[origins[1:] - 1] = PASSAGE_SEPARATOR
    if is_kept is None or is_kept.all():
        spans, after_line_end = scan(points, splitting), _NONE
        starts, ends = spans.starts, spans.ends
    else:
        points, given = points[is_kept], np.flatnonzero(is_kept)
        spans = scan(points, splitting)
        starts, ends = given[spans.starts], given[spans.ends]
        is_hyphenated = points[spans.ends[:-1]] == LINE_END_HYPHEN
        after_line_end = np.flatnonzero(is_hyphenated & (spans.starts[1:] == spans.ends[:-1] + 1)) + 1
    offsets = starts.searchsorted(origins)
    if len(texts) > 1:
        shifts = np.repeat(origins[:-1], np.diff(offsets))
        starts, ends = starts - shifts, ends - shifts
    return Words(points, spans, offsets, starts, ends, after_line_end, are_ready_made=splitting != "running")


def _unwrap(points: Points, origins: _Numbers, are_wrapped: Sequence[bool]) -> NDArray[np.bool_]:
    lines = find_lines(points)
    offsets = lines.starts.searchsorted(origins)
    is_inner = np.ones(len(lines.ends), bool)
    is_inner[offsets[1:] - 1] = False
    wraps = np.array(are_wrapped)[owners(offsets)] if are_wrapped else np.zeros_like(is_inner)
    if not wraps.all():
        wraps |= find_wraps(points, lines, offsets)
    return unwrap(points, lines, wraps, is_inner)


def _decode(entities: list[re.Match[str]], points: Points, is_kept: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Puts each entity's character in the place of its ampersand, and spaces for colour codes."""
    for entity in entities:
        if entity.re is _COLOUR:
            points[entity.start() : entity.end()] = ord(" ")
        elif len(character := html.unescape(f"&{entity[1]};")) == 1:
            points[entity.start()] = ord(character)
            is_kept[entity.start() + 1 : entity.end()] = False
    return is_kept
