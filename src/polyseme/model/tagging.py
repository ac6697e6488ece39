"""Turns analyses into a Tag for each word or phrase."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from polyseme.kernels.tables import Floats
from polyseme.model.analysis import Analysis
from polyseme.model.notebook import Table
from polyseme.model.senses import SenseTable
from polyseme.model.tags import TOO_UNSURE, UNKNOWN_WORD, Tag

_ENTRIES_REMEMBERED = 1 << 17


class Candidates(NamedTuple):
    rows: Sequence[int]
    ids: Sequence[str]
    vectors: Sequence[Floats]


class Tagger:
    def __init__(self, senses: SenseTable) -> None:
        self._senses = senses
        self.candidates = functools.lru_cache(_ENTRIES_REMEMBERED)(self._find_candidates)

    def tags(self, analysis: Analysis) -> Iterator[list[Tag]]:
        """Those of each document in turn."""
        tags = list(self._each_tag(analysis))
        return (Table(tags[first:last]) for first, last in itertools.pairwise(analysis.tags.cuts.tolist()))

    def _each_tag(self, analysis: Analysis) -> Iterator[Tag]:
        tags, shares = analysis.tags, iter(analysis.shares.tolist())
        candidates = map(self.candidates, analysis.entries.tolist())
        columns = tags.starts.tolist(), tags.ends.tolist(), tags.texts(), tags.senses.tolist(), candidates
        for start, end, text, sense, (rows, ids, vectors) in zip(*columns, strict=True):
            if len(ids) == 1:
                yield Tag(start, end, text, ids[0], 1.0, {ids[0]: 1.0}, None, vectors[0])
                continue
            # Each word takes its own shares, and leaves the rest in the iterator.
            chances = dict(zip(ids, shares))  # noqa: B905
            if sense < 0:
                yield Tag(start, end, text, None, None, chances, TOO_UNSURE if ids else UNKNOWN_WORD)
            else:
                rank = rows.index(sense)
                yield Tag(start, end, text, ids[rank], chances[ids[rank]], chances, None, vectors[rank])

    def _find_candidates(self, entry: int) -> Candidates:
        table = self._senses
        rows = table.matcher.candidates(entry).tolist() if entry >= 0 else []
        return Candidates(rows, list(map(table.id_of, rows)), [table.vectors[row] for row in rows])
