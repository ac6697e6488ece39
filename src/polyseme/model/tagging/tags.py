"""What tagging gives back."""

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
    """`start` and `end` slice the document as it was given: characters of a string, or items of a list.

    Where there is no `sense`, `reason` says why.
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
    """The tags of a batch of documents, end to end. Document d has those from cuts[d] to cuts[d + 1].

    A sense is an index into the model's `sense_ids` and `sense_vectors`, or -1 for none.
    Its probability is NaN for an unknown word.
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
