"""The figures that a ranking of change gives, and what reports and plots read of it."""

from typing import NamedTuple, Protocol

from polyseme.explore.concordance.uses import Use


class WordChange(NamedTuple):
    """`change` is the bits that a use's group tells of its sense, less the `control` of shuffled groups."""

    word: str
    change: float
    control: float
    p: float
    flagged: bool
    uses: int
    documents: int


class Share(NamedTuple):
    """Of the word's uses in the group, with a 95% interval."""

    sense: str
    group: str
    uses: int
    share: float
    low: float
    high: float


class Findings(Protocol):
    """`ranking.Changes` documents these."""

    groups: list[str]
    positions: list[int] | None
    words: list[WordChange]
    left_out: int

    def shares(self, word: str) -> list[Share]: ...

    def earliest(self, word: str) -> list[tuple[str, Use]]: ...
