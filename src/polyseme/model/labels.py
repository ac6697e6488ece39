"""Sense metadata stored in a model: the inventory's ids, lemmas and glosses, and curation's renamings."""

import functools

import msgspec
import numpy as np

from polyseme.kernels.tables import Indices, read_only


class Labels(msgspec.Struct, frozen=True, omit_defaults=True, dict=True):
    """`ids` and `lemmas` describe the model's last senses, those that are tied to the inventory.

    `synset_of_sense` covers all senses, with -1 for none. An untied sense has the one that initialised it.
    `merged` gives, for the id of each sense that was merged away, the id of the one that took it in.
    A model with `hypernyms`, a synset or -1 for each synset, has empty glosses, and reads them from WordNet.
    """

    inventory: str
    ids: list[str]
    lemmas: list[str]
    synset_of_sense: list[int]
    synsets: list[str]
    parts_of_speech: list[str]
    glosses: list[str]
    merged: dict[str, str] = {}
    hypernyms: list[int] = []
    has_every_sense: bool = True

    @functools.cached_property
    def synset_numbers(self) -> Indices:
        """`synset_of_sense` as an array."""
        return read_only(np.fromiter(self.synset_of_sense, np.int64, len(self.synset_of_sense)))

    def keeping(self, rows: list[int], merged: dict[str, str]) -> Labels:
        """The labels of the senses in `rows`, in that order."""
        first = len(self.synset_of_sense) - len(self.ids)
        tied = [row - first for row in rows if row >= first]
        return msgspec.structs.replace(
            self,
            ids=[self.ids[number] for number in tied],
            lemmas=[self.lemmas[number] for number in tied],
            synset_of_sense=[self.synset_of_sense[row] for row in rows],
            merged=merged,
            has_every_sense=self.has_every_sense and len(tied) == len(self.ids),
        )


class Portrait(msgspec.Struct, frozen=True):
    """What tells an induced sense from its siblings: words that could take its place, and words beside it."""

    substitutes: list[str] = []
    collocates: list[str] = []


class Naming(msgspec.Struct, frozen=True):
    """Ids, glosses and portraits that senses were given, by row. `former` maps old ids to rows."""

    ids: dict[int, str] = {}
    glosses: dict[int, str] = {}
    former: dict[str, int] = {}
    portraits: dict[int, Portrait] = {}
