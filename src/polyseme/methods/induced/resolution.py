"""How finely `induced` looks at contexts, for a corpus of a given size.

In a small corpus, the weaker directions of a word's vector only record which words it happened to meet. They
make all the contexts of any one word look alike, and would hide its senses.
"""

from math import inf
from typing import NamedTuple

from polyseme.kernels.tables import FLOATS_PER_LINE
from polyseme.methods.induced import settings
from polyseme.text.corpus.encoding import EncodedCorpus


class Resolution(NamedTuple):
    """A word that occurs more than `ordinary_count` times splits more easily."""

    topic_directions: int
    directions_compared: int
    ordinary_count: float
    split_count: int
    first_cosine: float


def resolution(corpus: EncodedCorpus) -> Resolution:
    tokens = len(corpus.tokens)
    lines = round(_power_law(tokens, *settings.TOPIC_DIRECTIONS) / FLOATS_PER_LINE)
    return Resolution(
        topic_directions=FLOATS_PER_LINE * lines,
        directions_compared=round(_power_law(tokens, *settings.DIRECTIONS_COMPARED)),
        ordinary_count=_power_law(tokens, *settings.ORDINARY_COUNT),
        split_count=50 if tokens < settings.SMALL_CORPUS else 100,
        first_cosine=_power_law(tokens, *settings.FIRST_COSINE),
    )


def _power_law(tokens: int, at_a_million: float, power: float, low: float = 0, high: float = inf) -> float:
    return min(max(at_a_million * float((tokens / 1e6) ** power), low), high)
