"""Turns analyses into a Tag for each word or phrase."""

import itertools
from collections.abc import Iterator

import numpy as np

from polyseme.kernels.tables import Indices
from polyseme.model.notebook import Table
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.analysis import Analysis
from polyseme.model.tagging.tags import TOO_UNSURE, UNKNOWN_WORD, Tag
from polyseme.support.ragged import runs


class Tagger:
    def __init__(self, senses: SenseTable) -> None:
        self._senses = senses
        self._sizes = np.append(np.diff(senses.matcher.offsets), 0)  # The last is for unknown words.
        self._ids, self._is_named = np.empty(len(senses), object), np.zeros(len(senses), bool)

    def tags(self, analysis: Analysis) -> Iterator[list[Tag]]:
        """Those of each document in turn."""
        tags = self._all_tags(analysis)
        return (Table(tags[first:last]) for first, last in itertools.pairwise(analysis.tags.cuts.tolist()))

    def _all_tags(self, analysis: Analysis) -> list[Tag]:
        """Made a column at a time, which is twice as fast as a loop. Those with no sense are then mended."""
        tags, matcher, sizes = analysis.tags, self._senses.matcher, self._sizes[analysis.entries]
        candidates = matcher.senses[runs(matcher.offsets[analysis.entries], sizes)]
        shares = np.ones(len(candidates), np.float32)
        shares[np.repeat(sizes > 1, sizes)] = analysis.shares
        pairs = zip(self._ids_of(candidates), shares.tolist(), strict=True)
        chances = map(dict, map(itertools.islice, itertools.repeat(pairs), sizes.tolist()))
        made = list(
            map(
                Tag,
                tags.starts.tolist(),
                tags.ends.tolist(),
                tags.texts(),
                self._ids[tags.senses].tolist(),
                tags.probabilities.tolist(),
                chances,
                itertools.repeat(None),
                map(self._senses.vectors.__getitem__, tags.senses.tolist()),
            )
        )
        for tag in map(made.__getitem__, np.flatnonzero(tags.senses < 0).tolist()):
            tag.sense = tag.probability = tag.vector = None
            tag.reason = TOO_UNSURE if tag.probabilities else UNKNOWN_WORD
        return made

    def _ids_of(self, rows: Indices) -> list[str]:
        """An id is made when it is first needed, since making them all would slow the first call."""
        if len(new := rows[~self._is_named[rows]]):
            new = np.unique(new)
            self._ids[new] = list(map(self._senses.id_of, new.tolist()))
            self._is_named[new] = True
        return list(self._ids[rows].tolist())
