"""Matches a vector file to a corpus's vocabulary, for --init-vectors."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from polyseme.errors import InputError
from polyseme.kernels.tables import Floats, Indices
from polyseme.model.storage.vector_files import Vectors
from polyseme.text.corpus.encoding import EncodedCorpus


class StartVectors(NamedTuple):
    words: Indices
    vectors: Floats


def match_vectors(blocks: Iterable[Vectors], corpus: EncodedCorpus) -> StartVectors:
    """A word takes the vector of its exact spelling, or else of the first term that normalises to it."""
    found: dict[int, Floats] = {}
    for term, vector in (row for block in blocks for row in zip(*block, strict=True)):
        spelling = corpus.tokenizer.normalise(term)
        word = corpus.vocabulary.index.get(spelling)
        if word is not None and (term == spelling or word not in found):
            found[word] = vector.copy()
    if not found:
        raise InputError("no word of the corpus is in --init-vectors; give vectors for the same language")
    return StartVectors(np.array(list(found)), np.stack(list(found.values())))
