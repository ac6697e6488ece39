"""What tagging gives back."""

import msgspec

from polyseme.kernels.tables import Floats

UNKNOWN_WORD = "not in the vocabulary"
NOT_IN_TEXT = "not a word of the text"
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

    def _without_vector(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__struct_fields__ if name != "vector"}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tag) and self._without_vector() == other._without_vector()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return f"Tag({', '.join(f'{name}={value!r}' for name, value in self._without_vector().items())})"
