"""The result types of `measure_change`, apart from it so that reports and plots can import them."""

from typing import NamedTuple, Protocol

from polyseme.explore.concordance.uses import Use


class WordChange(NamedTuple):
    """`change` is the mutual information of sense and group in bits, minus `control`, its permutation mean.

    `p` is the permutation test's. A `flagged` word is significant after Benjamini-Hochberg correction.
    """

    word: str
    change: float
    control: float
    p: float
    flagged: bool
    uses: int
    documents: int


class Share(NamedTuple):
    """A sense's share of its word's uses in one group, with a 95% confidence interval."""

    sense: str
    group: str
    uses: int
    share: float
    low: float
    high: float


class Findings(Protocol):
    """What reports and plots read of `ranking.Changes`, which documents it."""

    groups: list[str]
    positions: list[int] | None
    words: list[WordChange]
    left_out: int

    def shares(self, word: str) -> list[Share]: ...
    def earliest(self, word: str) -> list[tuple[str, Use]]: ...
