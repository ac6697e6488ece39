"""Inventory, the common form of WordNet and every other dictionary: synsets, senses, forms and relations."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
import xxhash

# WordNet's letters, for the names that dictionaries, Universal Dependencies and the Penn Treebank use.
_PARTS_OF_SPEECH = {
    name: letter
    for letter, names in {
        "n": "n noun nouns propn nn nns nnp nnps nm nf nmf npl subst substantive",
        "v": "v verb verbs aux auxiliary vb vbd vbg vbn vbp vbz vt vi vtr vr",
        "a": "a s j adj adjective adjectives jj jjr jjs",
        "r": "r adv adverb adverbs rb rbr rbs",
    }.items()
    for name in names.split()
}
_OTHER_CLASSES = ("pronoun", "preposition", "conjunction", "interjection", "determiner", "article", "numeral")


@functools.lru_cache(maxsize=1024)
def part_of_speech(label: str) -> str:
    """n, v, a or r for any usual label of those four, such as "proper noun", "n. m." or "verb, transitive".

    The first class that a label names is taken. Other labels go in lower case.
    """
    label = label.strip().lower()
    words: list[str] = re.findall(r"[^\W\d_]+", label)
    for at, word in enumerate(words):
        # A lone letter is a class in "n m" and "tr. v.", but a word in "a long seat".
        is_word = len(word) == 1 and (at > 0 or word == "a") and len(label) > 4 and f"{word}." not in label
        if word in _PARTS_OF_SPEECH and not is_word:
            return _PARTS_OF_SPEECH[word]
        if word in _OTHER_CLASSES:
            return word
    return label.removesuffix(".")


def precedence(lemma: str, is_satellite: bool) -> int:
    """Sorts senses of equal rank, the likeliest first.

    Open English WordNet ranks "day" apart from "Day", and satellite adjectives apart from head adjectives.
    """
    return 2 * (not lemma.islower()) + is_satellite


# There are hundreds of thousands of these, and the cycle collector would double the time to read them.
class Synset(msgspec.Struct, gc=False):
    """A meaning, which synonyms share. `pos` is empty where the dictionary gives none.

    Training reads `definition`. Users see `english_gloss` instead, where the dictionary wrote no definition.
    """

    id: str
    pos: str
    definition: str
    examples: Sequence[str] = ()
    english_gloss: str = ""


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
