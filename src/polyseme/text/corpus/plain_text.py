"""Infers a plain text file's layout: which lines make a paragraph, and which paragraphs a document."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from polyseme.support.parallel import PAUSE
from polyseme.text.characters import code_points
from polyseme.text.corpus import passages
from polyseme.text.corpus.passages import Block, Origin, Part, Passage, cut_point
from polyseme.text.wrapping import find_lines, find_wraps

# In characters. Messages are shorter than the longest paragraphs of any book.
_LONGEST_MESSAGE = 600
# Runs of lines between blank ones are documents if they are this long on average. Stanzas are shorter.
_SHORTEST_ARTICLE = 250
# On a quiet pipe, an unfinished paragraph is waited for once the text has shown this many wrapped lines.
_WRAPS_TO_WAIT = 8


def lay_out(pieces: Iterable[str | PAUSE], origin: Origin) -> Iterator[Block]:
    """The passages of a text that comes in pieces. Every line is in one, blank lines too."""
    layout = _Layout(origin)
    for piece in pieces:
        if piece is PAUSE:
            yield from layout.take_arrived()
            yield []
        else:
            yield from layout.add(piece)
    yield from layout.take_rest()


class _Layout:
    """Judges a window of text at a time. Windows depend on the text alone, and not on how it arrived."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._text, self._line = "", 1
        self._follows_blank = False
        # Within a line that is too long to hold: how much of it is done, and the end of that.
        self._offset, self._before = 0, ""

    def add(self, piece: str) -> Iterator[Block]:
        self._text += piece
        # Some text is left over, so that the last window is large enough to judge.
        while len(self._text) > passages.LONGEST_PASSAGE + 8 * passages.MARGIN:
            yield self._take(passages.LONGEST_PASSAGE, wraps_to_wait=0)

    def take_arrived(self) -> Iterator[Block]:
        if "\n" in self._text and self._offset:
            yield self._take(len(self._text), _WRAPS_TO_WAIT)
        if "\n" in self._text and (block := self._take(len(self._text), _WRAPS_TO_WAIT)):
            yield block

    def take_rest(self) -> Iterator[Block]:
        self._text += "\n" * (self._text[-1:] not in ("", "\n"))
        while self._text:
            yield self._take(len(self._text), None)

    def _take(self, limit: int, wraps_to_wait: int | None) -> Block:
        """The whole lines within `limit`, less the last passage if it may go on."""
        if self._offset or "\n" not in self._text[:limit]:
            return self._take_part(limit)
        window = self._text[: self._text.rindex("\n", 0, limit) + 1]
        points = code_points(window)
        lines = find_lines(points)
        wraps = find_wraps(points, lines, np.array([0, len(lines.ends)]))
        lasts = np.flatnonzero(~wraps)
        firsts = np.append(0, lasts[:-1] + 1)
        starts, ends = lines.starts[firsts], lines.ends[lasts]
        is_blank = lines.lasts[firsts] == starts
        opens = self._document_starts(ends - starts, is_blank, bool(wraps.any()))
        count = len(lasts)
        if wraps_to_wait is not None and not is_blank[-1] and wraps.sum() >= wraps_to_wait:
            count -= count > 1 or wraps_to_wait > 0
        if not count:
            return []
        spans = zip(starts[:count].tolist(), ends.tolist(), strict=False)
        texts = [window[start:end] for start, end in spans]
        positions = (firsts + self._line).tolist()
        self._text, self._line = self._text[ends[count - 1] + 1 :], self._line + int(lasts[count - 1]) + 1
        self._follows_blank = bool(is_blank[count - 1])
        origins = itertools.repeat(self._origin)
        return list(map(Passage, texts, positions, opens.tolist(), origins, strict=False))

    def _take_part(self, limit: int) -> Block:
        text, newline = self._text, self._text.find("\n", 0, limit)
        end = cut_point(text) if newline < 0 else newline
        after = text[end : end + passages.MARGIN].partition("\n")[0]
        part = Part(self._offset, self._before, after)
        opens_document = self._line == 1 and not self._offset
        passage = Passage(text[:end], self._line, opens_document, self._origin, part=part)
        self._text, self._line = text[end + (not after) :], self._line + (not after)
        self._offset = self._offset + end if after else 0
        self._before = passage.text[-passages.MARGIN :] if after else ""
        self._follows_blank = False
        return [passage]

    def _document_starts(
        self, lengths: NDArray[np.int64], is_blank: NDArray[np.bool_], is_wrapped: bool
    ) -> NDArray[np.bool_]:
        """The file is one document, unless it has articles between blank lines or a message on each line."""
        follows_blank = np.append(self._follows_blank, is_blank[:-1]) & ~is_blank
        gaps, filled = np.count_nonzero(follows_blank[np.argmin(is_blank) + 1 :]), np.count_nonzero(~is_blank)
        if gaps and filled >= 2 * (gaps + 1) and lengths.sum() >= _SHORTEST_ARTICLE * (gaps + 1):
            opens = follows_blank
        else:
            opens = ~is_blank & (not gaps and not is_wrapped and lengths.max() <= _LONGEST_MESSAGE)
        opens[0] |= self._line == 1
        return np.asarray(opens)
