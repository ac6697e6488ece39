"""The table of all senses, and the mapping between its rows, which code uses, and ids, which users see."""

import bisect
import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from polyseme.kernels.tables import Floats, Indices
from polyseme.lexicon.morphology import stored_spelling
from polyseme.model.labels import Labels, Naming
from polyseme.model.matcher import Matcher
from polyseme.model.notebook import Table, as_html
from polyseme.model.vectors import Vectors
from polyseme.support.ragged import offsets_of, owners, ranks
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary
lazy from polyseme.lexicon.definitions import wordnet_definition

_SENSE_ID = re.compile(r"(.+)#([1-9][0-9]{0,8})", re.DOTALL)


@dataclass(frozen=True)
class Sense:
    """One sense of a word, such as "bank#2", with its (vector_size,) `vector`.

    `count` is its frequency in the training text, and `share` its fraction of the word's uses. `stability`
    is for induced senses, and `gloss`, `pos` and `synset` for an inventory's; otherwise they are None.

    >>> [(sense.id, round(sense.share, 1)) for sense in model.senses("bank")]
    [('bank#1', 0.7), ('bank#2', 0.3)]
    """

    id: str
    word: str
    count: int
    share: float
    vector: Floats = field(repr=False, compare=False)
    gloss: str | None = None
    stability: float | None = None
    pos: str | None = None
    synset: str | None = None

    columns: ClassVar = "id", "count", "share", "stability", "pos", "gloss"

    def _repr_html_(self) -> str:
        return as_html([self])


@dataclass(frozen=True, eq=False)
class SenseTable:
    """A ragged table: word w owns the rows offsets[w] : offsets[w + 1], most frequent sense first.

    The remaining rows are *tied* senses: an inventory's, in its order. `forms` maps inflected forms to them.
    """

    vocabulary: Vocabulary
    offsets: Indices
    counts: Indices
    vectors: Vectors
    output_vectors: Vectors | None = None
    labels: Labels | None = None
    forms: Matcher | None = None
    stabilities: Floats | None = None
    naming: Naming = field(default_factory=Naming)

    def __len__(self) -> int:
        return len(self.counts)

    @functools.cached_property
    def matcher(self) -> Matcher:
        return self.forms or Matcher.plain(self.vocabulary, self.offsets)

    @functools.cached_property
    def first_tied(self) -> int:
        return int(self.offsets[-1])

    @property
    def is_tied(self) -> bool:
        """Whether any of the senses are an inventory's."""
        return self.first_tied < len(self)

    def find_entries(self, spellings: Sequence[str], tokenizer: Tokenizer) -> Indices:
        """The entry of each spelling, or -1. A format 1 model may list a form such as "ads" under another."""
        matcher, entries = self.matcher, self.matcher.find_many(spellings, tokenizer)
        for at, spelling in enumerate(spellings if self.is_tied else ()):
            if spelling.isupper() or not spelling.isalpha():  # HMS is no plural.
                continue
            stored = stored_spelling(spelling.lower())
            if stored != spelling.lower() and not self._is_listed(entries[at]):
                entries[at] = entry if self._is_listed(entry := matcher.find_word(stored)) else entries[at]
        return entries

    def _is_listed(self, entry: int) -> bool:
        return entry >= 0 and bool(self.matcher.candidates(entry).max(initial=-1) >= self.first_tied)

    def word_of(self, row: int) -> str:
        """The word, or for an inventory's sense the lemma."""
        if self.labels and row >= self.first_tied:
            return self.labels.lemmas[row - self.first_tied]
        return self.vocabulary.words[self._owner(row)]

    def id_of(self, row: int) -> str:
        return self.naming.ids.get(row) or self.usual_id(row)

    def usual_id(self, row: int) -> str:
        """The id that a row has unless curation gave it another."""
        if self.labels and row >= self.first_tied:
            return self.labels.ids[row - self.first_tied]
        word = self._owner(row)
        return f"{self.vocabulary.words[word]}#{row - self.offsets[word] + 1}"

    def all_ids(self) -> list[str]:
        words, positions = owners(self.offsets), ranks(self.offsets)
        endings = np.array([f"#{rank + 1}" for rank in range(positions.max(initial=0) + 1)], object)
        own: list[str] = (np.array(self.vocabulary.words, object)[words] + endings[positions]).tolist()
        ids = own + (self.labels.ids if self.labels else [])
        for row, name in self.naming.ids.items():
            ids[row] = name
        return ids

    def pos_of(self, row: int) -> str | None:
        if self.labels and row >= self.first_tied:
            return self.labels.parts_of_speech[self.labels.synset_of_sense[row]] or None
        return None

    def find(self, sense_id: str) -> int | None:
        if sense_id in self._named_rows:
            return self._named_rows[sense_id]
        row = self._find_usual(sense_id)
        return None if row in self.naming.ids else row

    def _find_usual(self, sense_id: str) -> int | None:
        if sense_id in self._tied_rows:
            return self._tied_rows[sense_id]
        match = _SENSE_ID.fullmatch(sense_id)
        if not match or match[1] not in self.vocabulary.index:
            return None
        word, rank = self.vocabulary.index[match[1]], int(match[2])
        row = int(self.offsets[word]) + rank - 1
        return row if row < self.offsets[word + 1] else None

    def describe(self, rows: Indices) -> list[Sense]:
        """A Sense for each row, the most frequent first."""
        total = max(int(self.counts[rows].sum()), 1)
        commonest_first = rows[np.argsort(-self.counts[rows], stable=True)].tolist()
        return Table(self._describe(row, total) for row in commonest_first)

    def _describe(self, row: int, total: int) -> Sense:
        count, gloss, synset = int(self.counts[row]), None, None
        if self.labels and (number := self.labels.synset_of_sense[row]) >= 0:
            synset = self.labels.synsets[number]
            gloss = self.stored_gloss(row) if row >= self.first_tied else None
            if self.reads_wordnet(row):
                gloss = wordnet_definition(self.usual_id(row), may_fetch=False) or gloss
        gloss = self.naming.glosses.get(row, gloss)
        sense_id, word, pos = self.id_of(row), self.word_of(row), self.pos_of(row)
        stability = None if self.stabilities is None else float(self.stabilities[row])
        return Sense(sense_id, word, count, count / total, self.vectors[row], gloss, stability, pos, synset)

    def reads_wordnet(self, row: int) -> bool:
        """Whether the sense's gloss is left to WordNet."""
        return bool(self.labels and self.labels.hypernyms) and row not in self.naming.glosses

    def stored_gloss(self, row: int) -> str:
        """A tied sense's gloss or, where the model holds none, its synonyms and its hypernym."""
        assert self.labels
        synset = self.labels.synset_of_sense[row]
        if not self.reads_wordnet(row):
            return self.naming.glosses.get(row, self.labels.glosses[synset])
        synonyms, above = ", ".join(self._lemmas_of(synset)), self._lemmas_of(self.labels.hypernyms[synset])
        relation = "a way to" if self.pos_of(row) == "v" else "a kind of"
        return f"{synonyms} ({relation} {above[0]})" if above else synonyms

    def _lemmas_of(self, synset: int) -> list[str]:
        offsets, rows = self._rows_by_synset
        return list(map(self.word_of, rows[offsets[synset] : offsets[synset + 1]].tolist()))

    @functools.cached_property
    def _rows_by_synset(self) -> tuple[Indices, Indices]:
        """As a ragged array, the most frequent first."""
        assert self.labels
        synsets = self.labels.synset_numbers
        rows = np.lexsort((-self.counts, synsets))
        return offsets_of(synsets[rows], len(self.labels.synsets)), rows

    def _owner(self, row: int) -> int:
        return bisect.bisect_right(self.offsets.data, row) - 1

    @functools.cached_property
    def _named_rows(self) -> dict[str, int]:
        rows = self.naming.former | {name: row for row, name in self.naming.ids.items()}
        return {name.lower(): row for name, row in rows.items()} | rows

    @functools.cached_property
    def _tied_rows(self) -> dict[str, int]:
        if self.labels is None:
            return {}
        rows = dict(zip(self.labels.ids, range(self.first_tied, len(self)), strict=True))
        rows |= {lost: rows[kept] for lost, kept in self.labels.merged.items()}
        return rows
