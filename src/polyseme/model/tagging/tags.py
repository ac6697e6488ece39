"""The results of tagging: Tag for one word or phrase, and TagArrays for a batch."""

import itertools
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats, Indices
from polyseme.model.notebook import as_html
from polyseme.text.tokenizer import Document
lazy from polyseme.lexicon.definitions import wordnet_definition

UNKNOWN_WORD = "not in the vocabulary"
NOT_IN_TEXT = "not a word of the text"
TOO_UNSURE = "under the least probability"
OTHER_PART_OF_SPEECH = "no sense with this part of speech"
FUNCTION_WORD = "a function word"
NAME = "a name"
FAR_FROM_KEYS = "far from every sense"
PARTICLE = "the particle of a phrasal verb"
REASONS = None, UNKNOWN_WORD, TOO_UNSURE, OTHER_PART_OF_SPEECH, FUNCTION_WORD, NAME, FAR_FROM_KEYS, PARTICLE
_LEXEME_FIELDS = "lemma", "pos", "synset", "supersense"


class Lexeme(msgspec.Struct, frozen=True, gc=False):
    """What the tags of one sense share. With a `sense_key` to look up in WordNet, `gloss` is a stand-in."""

    lemma: str | None = None
    pos: str | None = None
    synset: str | None = None
    supersense: str | None = None
    gloss: str | None = None
    sense_key: str | None = None


# Tags are made by the million, and tracking them for cycles would take longer than making them.
class Tag(msgspec.Struct, gc=False, eq=False):
    """The sense of one use. `start` and `end` slice the document: a string's characters, or a list's tokens.

    `probabilities` maps each candidate's id to its probability, and `vector` is the chosen sense's vector.
    If `sense` is None, `reason` says why. An inventory's sense also has a `lemma`, a Universal `pos`, a
    `synset`, a `supersense` and a `gloss`. In the sense space, every tag has the first two, and a
    `context_vector` for this use.

    >>> model.tag("zebra")
    [Tag(start=0, end=5, text='zebra', sense=None, ..., reason='not in the vocabulary')]
    """

    start: int
    end: int
    text: str
    sense: str | None = None
    probability: float | None = None
    probabilities: dict[str, float] = msgspec.field(default_factory=dict)
    reason: str | None = None
    vector: Floats | None = None
    lexeme: Lexeme = Lexeme()
    context_vector: Floats | None = None

    columns: ClassVar = "start", "end", "text", "sense", "probability", "reason"

    @property
    def lemma(self) -> str | None:
        return self.lexeme.lemma

    @property
    def pos(self) -> str | None:
        return self.lexeme.pos

    @property
    def synset(self) -> str | None:
        return self.lexeme.synset

    @property
    def supersense(self) -> str | None:
        return self.lexeme.supersense

    @property
    def gloss(self) -> str | None:
        """For `en`, it is read from WordNet, which is fetched if need be, or else it lists synonyms."""
        key = self.lexeme.sense_key
        return (key and wordnet_definition(key, may_fetch=True)) or self.lexeme.gloss

    def to_dict(self) -> dict[str, object]:
        """All but the vectors and the gloss, as plain JSON values.

        >>> list(model.tag("bank")[0].to_dict())
        ['start', 'end', 'text', 'sense', 'probability', 'probabilities', 'reason', 'lemma', 'pos', ...]
        """
        return {name: getattr(self, name) for name in (*self.__struct_fields__[:7], *_LEXEME_FIELDS)}

    def _repr_html_(self) -> str:
        return as_html([self])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tag) and self.to_dict() == other.to_dict()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        shown = (
            (name, value) for name, value in self.to_dict().items() if value or name not in _LEXEME_FIELDS
        )
        return f"Tag({', '.join(f'{name}={value!r}' for name, value in shown)})"


class Grammar(NamedTuple):
    """For each tag: its index in WORD_CLASSES, its index in REASONS, and a sense of its lemma or -1."""

    classes: Indices
    reasons: Indices
    lemma_senses: Indices


class TagArrays(NamedTuple):
    """The tags of a batch of documents, as (tags,) arrays. Document d has the tags cuts[d] : cuts[d + 1].

    `senses` index the model's `sense_ids` and `sense_vectors`, with -1 for none. `probabilities` are NaN for
    unknown words. `starts` and `ends` are as in a Tag. Only a model in the sense space gives `grammar`.

    >>> tags = next(model.tag_arrays(["river bank", "loan"]))
    >>> tags.cuts.tolist(), [model.sense_ids[row] for row in tags.senses]
    ([0, 2, 3], ['river#1', 'bank#2', 'loan#1'])
    """

    documents: Sequence[Document]
    cuts: Indices
    starts: Indices
    ends: Indices
    senses: Indices
    probabilities: Floats
    opens_sentence: NDArray[np.bool_]
    grammar: Grammar | None = None

    def texts(self) -> list[str]:
        """The word or phrase of each tag, as it was written."""
        owners = map(itertools.repeat, self.documents, np.diff(self.cuts).tolist(), strict=True)
        columns = itertools.chain.from_iterable(owners), self.starts.tolist(), self.ends.tolist()
        parts = [document[start:end] for document, start, end in zip(*columns, strict=True)]
        return parts if isinstance(self.documents[0], str) else list(map(text_of, parts))  # type: ignore[return-value]


def text_of(part: Document) -> str:
    return part if isinstance(part, str) else " ".join(part)
