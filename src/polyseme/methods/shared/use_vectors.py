"""A sample of each word's uses, as an encoder of the sense space reads them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.clustering import Sample
from polyseme.encoders.space import TOPIC_WEIGHTS, SpaceEncoder
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, Quantised, unit
from polyseme.support.ragged import offsets_of
from polyseme.text.corpus.index import Index
from polyseme.text.words import split_words

_BACKGROUND_PASSAGES, _BACKGROUND_WORDS = 150, 40


def background(encoder: SpaceEncoder, corpus: Index) -> Floats:
    """The mean vector of the corpus's content words: its style and subject, as in a book about whaling."""
    passages = corpus.spread(_BACKGROUND_PASSAGES)
    openings = [" ".join(passage.text.split()[:_BACKGROUND_WORDS]) for passage in passages]
    vectors, classes = encoder.read(split_words(openings, False))
    weights = classes @ TOPIC_WEIGHTS
    return np.asarray(weights @ vectors / max(weights.sum(), 1))


class UseVectors:
    """The vectors of many words' uses, kept at a byte a dimension in the order that they were read."""

    def __init__(
        self, parts: Iterable[tuple[Indices, Indices, NDArray[Any]]], words: int, width: int = WIDTH
    ) -> None:
        """Each part has its uses' words, their sources and their vectors."""
        self._width, none = width, np.empty(0, np.int64)
        heads, sources, self._values = [none], [none], bytearray()
        for own_heads, own_sources, vectors in parts:
            heads.append(own_heads)
            sources.append(own_sources)
            self._values += Quantised.of(vectors).values.data
        self._sources, owners = np.concatenate(sources), np.concatenate(heads)
        self._order = owners.argsort(stable=True)
        self._offsets = offsets_of(owners[self._order], words)

    def uses(self, word: int) -> Indices:
        """The numbers of the word's uses among all that were read."""
        return self._order[self._offsets[word] : self._offsets[word + 1]]

    def sample(self, uses: Indices, common: Floats | None = None) -> Sample:
        values = np.frombuffer(self._values, np.int8).reshape(-1, self._width)
        return Sample.of(unit(values[uses].astype(np.float32)), self._sources[uses], common)
