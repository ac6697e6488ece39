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

UNKNOWN_WORD = "not in the vocabulary"
NOT_IN_TEXT = "not a word of the text"
TOO_UNSURE = "under the least probability"
OTHER_PART_OF_SPEECH = "no sense with this part of speech"


# Tags are made by the million, and tracking them for cycles would take longer than making them.
class Tag(msgspec.Struct, gc=False, eq=False):
    """The sense of one use. `start` and `end` slice the document: a string's characters, or a list's tokens.

    `probabilities` maps each candidate's id to its probability, and `vector` is the chosen sense's vector.
    If `sense` is None, `reason` says why.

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

    columns: ClassVar = "start", "end", "text", "sense", "probability", "reason"

    def _repr_html_(self) -> str:
        return as_html([self])

    def _without_vector(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__struct_fields__ if name != "vector"}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tag) and self._without_vector() == other._without_vector()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return f"Tag({', '.join(f'{name}={value!r}' for name, value in self._without_vector().items())})"


class TagArrays(NamedTuple):
    """The tags of a batch of documents, as (tags,) arrays. Document d has the tags cuts[d] : cuts[d + 1].

    `senses` index the model's `sense_ids` and `sense_vectors`, with -1 for none. `probabilities` are NaN for
    unknown words. `starts` and `ends` are as in a Tag.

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

    def texts(self) -> list[str]:
        """The word or phrase of each tag, as it was written."""
        owners = map(itertools.repeat, self.documents, np.diff(self.cuts).tolist(), strict=True)
        columns = itertools.chain.from_iterable(owners), self.starts.tolist(), self.ends.tolist()
        parts = [document[start:end] for document, start, end in zip(*columns, strict=True)]
        return parts if isinstance(self.documents[0], str) else list(map(text_of, parts))  # type: ignore[return-value]


def text_of(part: Document) -> str:
    return part if isinstance(part, str) else " ".join(part)
