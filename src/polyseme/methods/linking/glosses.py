"""An inventory's definitions as token ids."""

from typing import NamedTuple

import numpy as np
lazy from scipy import sparse

from polyseme.errors import InputError
from polyseme.kernels.tables import Indices
from polyseme.lexicon.inventory import Inventory
from polyseme.support.ragged import owners
from polyseme.text.corpus.encoding import EncodedCorpus
from polyseme.text.words import split_phrases


class Glosses(NamedTuple):
    """Synset s's gloss is tokens[offsets[s] : offsets[s + 1]], as ids in the glosses' own vocabulary.

    words[id] is that word's id in the corpus, or -1.
    """

    tokens: Indices
    offsets: Indices
    words: Indices

    def counts(self, vocabulary_size: int) -> sparse.csr_array:
        """The bag of words of each gloss, over the corpus's vocabulary."""
        words = self.words[self.tokens]
        rows = owners(self.offsets)[words >= 0]
        shape = len(self.offsets) - 1, vocabulary_size
        return sparse.csr_array((np.ones(len(rows), np.float32), (rows, words[words >= 0])), shape)


def encode_glosses(texts: list[str], corpus: EncodedCorpus) -> Glosses:
    vocabulary, tokenizer = corpus.vocabulary, corpus.tokenizer
    split = split_phrases(texts, pretokenized=False)
    index: dict[str, int] = {}
    tokens = [index.setdefault(tokenizer.normalise(text), len(index)) for text in split.texts()]
    words = vocabulary.find(text if text in vocabulary.index else text.lower() for text in index)
    return Glosses(np.array(tokens, np.int64), split.offsets, words)


def definitions(inventory: Inventory, corpus: EncodedCorpus) -> Glosses:
    """Without the examples, which benchmarks such as WiC draw their sentences from."""
    glosses = encode_glosses([synset.definition for synset in inventory.synsets], corpus)
    if not np.any(glosses.words >= 0):
        raise InputError(
            f"no word of {inventory.name}'s glosses occurs often enough in the corpus; "
            "check its columns and that both are in one language, or lower --min-count"
        )
    return glosses
