"""How finely `induced` looks at contexts, for a corpus of a given size.

In a small corpus, the weaker directions of a word's vector only record which words it happened to meet. They
make all the contexts of any one word look alike, and would hide its senses.
"""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.tables import FLOATS_PER_LINE
from polyseme.methods.features import MOST_DIRECTIONS
from polyseme.text.corpus import Corpus

# The fewest and the most, how many suit a million tokens, and the power of the size that they grow by.
_TOPIC_DIRECTIONS = 32, MOST_DIRECTIONS, 68, 0.3
_DIRECTIONS_COMPARED = 12, 160, 17, 0.5
# In a smaller corpus, few words occur a hundred times, and the commonest are its subjects as well as grammar.
_SMALL_CORPUS = 5_000_000
_SPLIT_COUNTS, _COMMONEST_SELECTIVITIES = (50, 100), (0.35, 0.6)


class Resolution(NamedTuple):
    topic_directions: int
    directions_compared: int
    split_count: int
    commonest_selectivity: float


def resolution(corpus: Corpus) -> Resolution:
    tokens = len(corpus.tokens)
    is_large = tokens >= _SMALL_CORPUS
    topic, compared = (
        np.clip(usual * (tokens / 1e6) ** power, fewest, most)
        for fewest, most, usual, power in (_TOPIC_DIRECTIONS, _DIRECTIONS_COMPARED)
    )
    return Resolution(
        FLOATS_PER_LINE * round(topic / FLOATS_PER_LINE),
        round(compared),
        _SPLIT_COUNTS[is_large],
        _COMMONEST_SELECTIVITIES[is_large],
    )
