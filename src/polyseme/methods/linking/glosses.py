"""An inventory's definitions as numbers."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from polyseme.errors import InputError
from polyseme.kernels.tables import Indices
from polyseme.lexicon.inventory import Inventory
from polyseme.support.ragged import owners
from polyseme.text.corpus.encoding import EncodedCorpus
from polyseme.text.words import split_phrases


class Glosses(NamedTuple):
    """Synset s has tokens[offsets[s] : offsets[s + 1]]. Token t is the corpus's word words[t], or that is -1."""

    tokens: Indices
    offsets: Indices
    words: Indices

    def counts(self, vocabulary_size: int) -> sparse.csr_array:
        """How often each gloss has each word of the corpus."""
        words = self.words[self.tokens]
        rows = owners(self.offsets)[words >= 0]
        shape = len(self.offsets) - 1, vocabulary_size
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, words[words >= 0])), shape)


def encode_glosses(texts: list[str], corpus: EncodedCorpus) -> Glosses:
    vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
    split = split_phrases(texts, pretokenized=False)
    index: dict[str, int] = {}
    tokens = np.array(
        [index.setdefault(tokenizer.normalise(text), len(index)) for text in split.texts()], np.int64
    )
    words = vocabulary.find(
        spelling if spelling in vocabulary.index else spelling.lower() for spelling in index
    )
    return Glosses(tokens, split.offsets, words)


def definitions(inventory: Inventory, corpus: EncodedCorpus) -> Glosses:
    """Without the examples, which benchmarks such as WiC draw their sentences from."""
    glosses = encode_glosses([synset.definition for synset in inventory.synsets], corpus)
    if not np.any(glosses.words >= 0):
        raise InputError(
            f"no word of {inventory.name}'s glosses occurs often enough in the corpus; "
            "check its columns and that both are in one language, or lower --min-count"
        )
    return glosses
