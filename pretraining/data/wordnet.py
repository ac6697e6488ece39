"""WordNet as arrays: its senses by lemma, its graph, its glosses, and the forms that its lemmas take."""

import functools
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from polyseme.kernels.tables import Indices
from polyseme.lexicon.sources import read_inventory
from polyseme.lexicon.universal import WORDNET_CLASSES
from polyseme.methods.linking.entries import enter_spellings, with_candidates
from polyseme.methods.linking.forms import inflected_senses
from polyseme.methods.linking.tag_counts import tag_counts
from polyseme.model.matcher import Matcher
from polyseme.support.ragged import offsets_of
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary
from pretraining.data.examples import Example, Label

_HYPERNYM, _HYPONYM, _OTHER_RELATION = range(3)
_RELATIONS = {"@": _HYPERNYM, "@i": _HYPERNYM, "~": _HYPONYM, "~i": _HYPONYM}


class WordNet:
    """A group is the senses of one lemma and part of speech. They lie together, in WordNet's order."""

    def __init__(self, path: Path) -> None:
        self.inventory = read_inventory(path)
        self.senses, self.synsets = self.inventory.senses, self.inventory.synsets
        self.sense_of_key = {sense.id: number for number, sense in enumerate(self.senses)}
        self.synset_of_sense = np.array([sense.synset for sense in self.senses])
        self.synset_classes = np.array([WORDNET_CLASSES.index(synset.pos) for synset in self.synsets])
        groups: dict[tuple[str, str], int] = {}
        names = ((sense.lemma.lower(), self.synsets[sense.synset].pos) for sense in self.senses)
        self.group_of_sense = np.array([groups.setdefault(name, len(groups)) for name in names])
        self.group_offsets = offsets_of(self.group_of_sense, len(groups))
        self.group_sizes = np.diff(self.group_offsets)[self.group_of_sense]

    @functools.cached_property
    def members(self) -> list[list[int]]:
        members: list[list[int]] = [[] for _ in self.synsets]
        for number, sense in enumerate(self.senses):
            members[sense.synset].append(number)
        return members

    @functools.cached_property
    def hypernyms(self) -> dict[int, int]:
        """The first of each synset's."""
        links = reversed(list(zip(*self.inventory.relations, strict=True)))
        return {source: target for source, target, kind in links if _RELATIONS.get(kind) == _HYPERNYM}

    def matcher(self, vocabulary: Vocabulary) -> tuple[Matcher, np.ndarray]:
        """Leads from every form to its senses. With it, each candidate's prior weight."""
        inflected = inflected_senses(self.inventory, tag_counts(self.inventory), keep_case=False)
        matcher, entries = enter_spellings(inflected.spellings, vocabulary, Tokenizer())
        weights = inflected.by_entry(entries, len(matcher.heads))
        weights.sort_indices()
        return with_candidates(matcher, weights), weights.data

    def arrays(self) -> dict[str, Indices]:
        sources, targets, kinds = self.inventory.relations
        links = np.unique(
            [sources, [_RELATIONS.get(kind, _OTHER_RELATION) for kind in kinds], targets], axis=1
        )
        # A sense key names its synset's lexicographer file.
        files = [int(self.senses[members[0]].id.rpartition("%")[2][2:4]) for members in self.members]
        return {
            "synset_of_sense": self.synset_of_sense,
            "group_offsets": self.group_offsets,
            "synset_classes": self.synset_classes,
            "supersenses": np.array(files),
            "links": links,
        }

    def definitions(self) -> Iterator[Example]:
        """ "lemma: definition" for each synset, with its most ambiguous lemma. Examples are never read."""
        for synset, members in zip(self.synsets, self.members, strict=True):
            sense = max(members, key=self.group_sizes.__getitem__)
            lemma = self.senses[sense].lemma
            yield Example(f"{lemma}: {synset.definition}", [Label(0, len(lemma), [sense])])

    def defined_ambiguous_senses(self) -> Indices:
        """Of each synset that has an ambiguous lemma, the sense that `definitions` shows."""
        senses = np.array([example.senses[0].values[0] for example in self.definitions()])
        return senses[self.group_sizes[senses] > 1]

    def lemmas_and_definitions(self, numbers: Indices) -> tuple[list[str], list[str]]:
        senses = [self.senses[number] for number in numbers]
        return [sense.lemma for sense in senses], [self.synsets[sense.synset].definition for sense in senses]

    def synonyms(self) -> Iterator[Example]:
        return (Example(", ".join(self.senses[sense].lemma for sense in members)) for members in self.members)
