"""Converts the arrays of an Analysis into Tag objects."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from polyseme.kernels.tables import Floats, Indices
from polyseme.model.notebook import Table
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.analysis import Analysis
from polyseme.model.tagging.lexemes import glossed_lexeme, senseless_lexeme
from polyseme.model.tagging.tags import REASONS, TOO_UNSURE, UNKNOWN_WORD, Grammar, Tag
from polyseme.support.ragged import distinct, runs

_SPELLINGS_REMEMBERED = 1 << 16


class Tagger:
    def __init__(self, senses: SenseTable) -> None:
        self._senses = senses
        self._sizes = np.append(np.diff(senses.matcher.offsets), 0)  # The last is for unknown words.
        self._ids, self._is_named = np.empty(len(senses), object), np.zeros(len(senses), bool)
        self._vector = functools.cache(senses.vectors.__getitem__)
        self._lexeme = functools.cache(functools.partial(glossed_lexeme, senses))
        self._senseless = functools.lru_cache(_SPELLINGS_REMEMBERED)(
            functools.partial(senseless_lexeme, senses)
        )

    def tags(self, analysis: Analysis) -> Iterator[list[Tag]]:
        """The list of tags of each document in turn."""
        tags = self._all_tags(analysis)
        return (Table(tags[first:last]) for first, last in itertools.pairwise(analysis.tags.cuts.tolist()))

    def _all_tags(self, analysis: Analysis) -> list[Tag]:
        """Builds the tags from columns, twice as fast as a loop, then fixes up those with no sense."""
        tags, matcher, sizes = analysis.tags, self._senses.matcher, self._sizes[analysis.entries]
        candidates = matcher.senses[runs(matcher.offsets[analysis.entries], sizes)]
        probabilities = np.ones(len(candidates), np.float32)
        probabilities[np.repeat(sizes > 1, sizes)] = analysis.sense_probabilities
        pairs = zip(self._ids_of(candidates), probabilities.tolist(), strict=True)
        distributions = map(dict, map(itertools.islice, itertools.repeat(pairs), sizes.tolist()))
        made = list(
            map(
                Tag,
                tags.starts.tolist(),
                tags.ends.tolist(),
                tags.texts(),
                self._ids[tags.senses].tolist(),
                tags.probabilities.tolist(),
                distributions,
                itertools.repeat(None),
                map(self._vector, tags.senses.tolist()),
                *(
                    [map(self._lexeme, tags.senses.tolist())]
                    if self._senses.is_tied and not tags.grammar
                    else []
                ),
            )
        )
        for tag in map(made.__getitem__, np.flatnonzero(tags.senses < 0).tolist()):
            tag.sense = tag.probability = tag.vector = None
            tag.reason = TOO_UNSURE if tag.probabilities else UNKNOWN_WORD
        if tags.grammar and analysis.vectors is not None:
            self._add_grammar(made, tags.grammar, analysis.vectors)
        return made

    def _add_grammar(self, tags: list[Tag], grammar: Grammar, vectors: Floats) -> None:
        for tag, vector, word_class, reason, row in zip(
            tags, vectors, *(column.tolist() for column in grammar), strict=True
        ):
            tag.context_vector, tag.reason = vector, REASONS[reason]
            tag.lexeme = (
                self._senseless(tag.text, word_class, row) if reason else self._lexeme(row, word_class)
            )

    def _ids_of(self, rows: Indices) -> list[str]:
        """An id is made when it is first needed, since making them all would slow the first call."""
        if len(new := rows[~self._is_named[rows]]):
            new = distinct(new)
            self._ids[new] = list(map(self._senses.id_of, new.tolist()))
            self._is_named[new] = True
        return list(self._ids[rows].tolist())
