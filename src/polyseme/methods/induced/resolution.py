"""How finely `induced` looks at contexts, for a corpus of a given size.

In a small corpus, the weaker directions of a word's vector only record which words it happened to meet. They
make all the contexts of any one word look alike, and would hide its senses.
"""

from typing import NamedTuple

from polyseme.encoders.corpus.features import MAX_DIRECTIONS
from polyseme.kernels.tables import FLOATS_PER_LINE
from polyseme.text.corpus.encoding import EncodedCorpus


class _Growth(NamedTuple):
    at_a_million: float
    power: float
    least: float = 0
    most: float = float("inf")

    def at(self, tokens: int) -> float:
        return min(max(self.at_a_million * float((tokens / 1e6) ** self.power), self.least), self.most)


_TOPIC_DIRECTIONS = _Growth(68, 0.3, least=32, most=MAX_DIRECTIONS)
_DIRECTIONS_COMPARED = _Growth(17, 0.5, least=12, most=160)
_ORDINARY_COUNT = _Growth(160, 0.35)
# In a small corpus, few words occur a hundred times. In a tiny one, the commonest are its subjects too.
_SMALL_CORPUS, _TINY_CORPUS = 5_000_000, 250_000


class Resolution(NamedTuple):
    """A word that occurs more than `ordinary_count` times splits more easily."""

    topic_directions: int
    directions_compared: int
    ordinary_count: float
    split_count: int
    commonest_selectivity: float


def resolution(corpus: EncodedCorpus) -> Resolution:
    tokens = len(corpus.tokens)
    return Resolution(
        topic_directions=FLOATS_PER_LINE * round(_TOPIC_DIRECTIONS.at(tokens) / FLOATS_PER_LINE),
        directions_compared=round(_DIRECTIONS_COMPARED.at(tokens)),
        ordinary_count=_ORDINARY_COUNT.at(tokens),
        split_count=50 if tokens < _SMALL_CORPUS else 100,
        commonest_selectivity=0.35 if tokens < _TINY_CORPUS else 0.6,
    )
