"""The one shape that every dictionary is read into."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import xxhash

# WordNet's letters, for the names that dictionaries, Universal Dependencies and the Penn Treebank use.
_PARTS_OF_SPEECH = {
    name: letter
    for letter, names in {
        "n": "noun propn nn nns nnp nnps",
        "v": "verb aux vb vbd vbg vbn vbp vbz",
        "a": "s j adj adjective jj jjr jjs",
        "r": "adv adverb rb rbr rbs",
    }.items()
    for name in names.split()
}


def part_of_speech(name: str) -> str:
    """n, v, a or r for any usual name of those four, such as "proper noun". Others go in lower case."""
    name = name.strip().removesuffix(".").lower()
    return _PARTS_OF_SPEECH.get(name.rpartition(" ")[2], name)


# There are hundreds of thousands of these, and the cycle collector would double the time to read them.
class Synset(msgspec.Struct, gc=False):
    """A meaning, which synonyms share. `pos` is empty where the dictionary gives none."""

    id: str
    pos: str
    definition: str
    examples: Sequence[str] = ()


class ListedSense(msgspec.Struct, gc=False):
    """`synset` is an index, and `count` how often a tagged corpus had this sense."""

    id: str
    lemma: str
    synset: int
    count: int = 0


class Relations(NamedTuple):
    """Links between synsets, as three columns. Kinds keep the dictionary's own names."""

    sources: Sequence[int] = ()
    targets: Sequence[int] = ()
    kinds: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Inventory:
    """A lemma's senses come in the dictionary's order. Phrases are spelled with spaces.

    `forms` has the inflections that the dictionary lists, by lemma in lower case and part of speech.
    """

    name: str
    synsets: list[Synset]
    senses: list[ListedSense]
    forms: Mapping[tuple[str, str], Sequence[str]]
    relations: Relations = field(default_factory=Relations)
    is_english: bool = False

    @functools.cached_property
    def fingerprint(self) -> str:
        content = self.synsets, self.senses, list(self.forms.items()), self.relations, self.is_english
        return xxhash.xxh3_64_hexdigest(msgspec.msgpack.encode(content))
