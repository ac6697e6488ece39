"""Writes the text around the listed uses, once for all words, in small files that pages load as needed."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from polyseme.explore.concordance.uses import split_context
from polyseme.explore.reading import Reading
from polyseme.explore.site.folder import SiteFolder
from polyseme.explore.site.listing import Uses
from polyseme.kernels.tables import Indices
from polyseme.support.inert import inert, one_line
from polyseme.text.characters import TOKEN_SEPARATOR
from polyseme.text.corpus.passages import Passage

WIDER_CONTEXT = 600  # Characters on each side of a use: about a paragraph.
_MAX_SPAN = 4096  # A long passage is cut into excerpts, each with the uses of this many characters.
_FILE_SIZE = 1 << 15  # A page of lines may need a file for each, so they are small.


class Excerpts:
    """A file is a list of [text, sources]. `sources` has [offset, source] for each line of the text."""

    def __init__(self, reading: Reading, uses: Uses, site: SiteFolder) -> None:
        self._reading, self._uses = reading, uses
        self._starts, self._ends = uses["start"].copy(), uses["end"].copy()
        is_first = np.ones(len(uses), bool)
        is_first[1:] = (
            (np.diff(uses["passage"]) > 0)
            | (np.diff(self._starts // _MAX_SPAN) > 0)
            | (np.diff(self._starts) > 2 * WIDER_CONTEXT)
        )
        self._firsts = np.flatnonzero(is_first)
        self._files: list[str] = []
        self._offsets = [0]
        excerpts, size = [], 0
        for number, excerpt in enumerate(self._excerpts(), 1):
            excerpts.append(excerpt)
            size += len(excerpt[0]) + sum(len(source) for _, source in excerpt[1])
            if size >= _FILE_SIZE or number == len(self._firsts):
                self._files.append(site.write_data(excerpts))
                self._offsets.append(number)
                excerpts, size = [], 0
                reading.progress("writing lines", number, len(self._firsts))

    def places(self, numbers: Indices) -> dict[str, list[Any]]:
        """For those uses: the `files` that they need, then each one's file, excerpt, start and length."""
        excerpts, offsets = self._firsts.searchsorted(numbers, "right") - 1, np.array(self._offsets)
        files = offsets.searchsorted(excerpts, "right") - 1
        needed, own = np.unique(files, return_inverse=True)
        return {
            "files": [self._files[file] for file in needed.tolist()],
            "file": own.tolist(),
            "excerpt": (excerpts - offsets[files]).tolist(),
            "start": self._starts[numbers].tolist(),
            "length": (self._ends[numbers] - self._starts[numbers]).tolist(),
        }

    def _excerpts(self) -> Iterator[tuple[str, list[tuple[int, str]]]]:
        passages, number = enumerate(itertools.chain.from_iterable(self._reading.index.blocks())), -1
        for first, last in itertools.pairwise(np.append(self._firsts, len(self._uses))):
            wanted = int(self._uses["passage"][first])
            while number < wanted:
                number, passage = next(passages)
            yield self._excerpt(passage, self._starts[first:last], self._ends[first:last])

    def _excerpt(self, passage: Passage, starts: Indices, ends: Indices) -> tuple[str, list[tuple[int, str]]]:
        """Moves `starts` and `ends` in place, from the passage's offsets to the excerpt's."""
        first, last = int(starts[0]), int(ends[-1])
        left, middle, right = split_context(passage, first, last, WIDER_CONTEXT)
        spaced, shift = one_line(left + middle + right).replace(TOKEN_SEPARATOR, " "), len(left) - first
        breaks = re.finditer("\n", middle) if passage.origin.plain_text else ()
        lines = [first, *(first + found.end() for found in breaks)]
        text, offsets = inert(spaced), [line + shift for line in lines]
        starts += shift
        ends += shift
        if _length_in_browser(text) != len(spaced):
            moved = np.cumsum([0, *(_length_in_browser(inert(character)) for character in spaced)])
            starts[:], ends[:], offsets = moved[starts], moved[ends], moved[offsets].tolist()
        sources = (inert(self._reading.source(passage, line)) for line in lines)
        return text, list(zip(offsets, sources, strict=True))


def _length_in_browser(text: str) -> int:
    """JavaScript counts UTF-16 units."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le")) // 2
