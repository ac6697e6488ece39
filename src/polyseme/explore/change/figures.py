"""The result types of `measure_change`, apart from it so that reports and plots can import them."""

from typing import NamedTuple, Protocol

from polyseme.explore.concordance.uses import Use


class WordChange(NamedTuple):
    """`change` is the mutual information of sense and group in bits, minus `control`, its permutation mean.

    `p` is that permutation test's. `distance` is how far the uses move in the sense space, and `distance_p`
    the chance of that for a word that only drifts with its corpus; with the `corpus` encoder, both are None.
    A word is `flagged` if `distance_p`, or failing that `p`, passes Benjamini-Hochberg correction.
    """

    word: str
    change: float
    control: float
    p: float
    flagged: bool
    uses: int
    documents: int
    distance: float | None = None
    distance_p: float | None = None


class Share(NamedTuple):
    """A sense's share of its word's uses in one group, with a 95% confidence interval."""

    sense: str
    group: str
    uses: int
    share: float
    low: float
    high: float


class Turn(NamedTuple):
    """Where a word's uses differ most: two spans of periods, or else the other labels and then one label."""

    before: str
    after: str


class Move(NamedTuple):
    """A sense's share of its word's uses on the two sides of the word's `turn`. Each document has one vote.

    `label` is the sense's gloss or collocates, if it has any.
    """

    sense: str
    label: str | None
    before: float
    after: float
    turn: Turn


class Findings(Protocol):
    """What reports and plots read of `ranking.Changes`, which documents it."""

    groups: list[str]
    positions: list[int] | None
    documents: list[int]
    words: list[WordChange]
    left_out: int
    outside: int
    has_distances: bool

    @property
    def thin(self) -> list[str]: ...
    def shares(self, word: str) -> list[Share]: ...
    def earliest(self, word: str) -> list[tuple[str, Use]]: ...
    def labels(self, word: str) -> dict[str, str]: ...
    def turn(self, word: str) -> Turn | None: ...
    def moves(self, word: str) -> list[Move]: ...
    def contrast(self, word: str) -> list[tuple[str, Use]]: ...
