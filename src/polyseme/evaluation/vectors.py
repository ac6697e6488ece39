"""Wraps a file of word or sense vectors as a model that can be scored, but cannot tag."""

import re

import numpy as np

from polyseme.errors import OptionError
from polyseme.kernels.tables import Floats
from polyseme.lexicon.sources import read_inventory
from polyseme.methods.linking.link import labels_for
from polyseme.model.provenance import Provenance
from polyseme.model.sense_model import SenseModel
from polyseme.model.senses import SenseTable
from polyseme.model.storage.model_file import ModelParts
from polyseme.model.storage.vector_files import read_vectors
from polyseme.support.files import PathLike
from polyseme.text.tokenizer import Tokenizer
from polyseme.text.vocabulary import Vocabulary

# bank#2, bank%1:14:00:: and bank.n.01
_SENSE_TERM = re.compile(r"(.+?)(?:#\d+|%\d:\d+:\d+:.*|\.[nvars]\.\d+)")


def model_of_vectors(path: PathLike, inventory: PathLike | None) -> SenseModel:
    """A word's vector is the first under any of its spellings, or else the mean of its senses.

    With an `inventory`, senses named by its sense keys get their synsets.
    """
    tokenizer = Tokenizer()
    plain: dict[str, Floats] = {}
    senses: dict[str, list[tuple[str, Floats]]] = {}
    spellings: dict[str, str] = {}
    for term, vector in (row for block in read_vectors(path) for row in zip(*block, strict=True)):
        match = _SENSE_TERM.fullmatch(term)
        word = tokenizer.normalise(match[1] if match else term)
        own = senses.setdefault(word, [])
        if not match:
            plain.setdefault(word, vector)
        elif spellings.setdefault(word, match[1]) == match[1]:
            own.append((term, vector))
    word_vectors = np.stack(
        [plain[word] if word in plain else np.mean([row for _, row in senses[word]], 0) for word in senses]
    )
    rows = [sense for word, own in senses.items() for sense in own or [(word, plain[word])]]
    vectors = np.stack([row for _, row in rows]) if any(senses.values()) else word_vectors
    offsets = np.cumulative_sum([len(own) or 1 for own in senses.values()], include_initial=True)
    labels = None
    if inventory is not None:
        dictionary = read_inventory(inventory)
        synsets = {sense.id: sense.synset for sense in dictionary.senses}
        if synsets.keys().isdisjoint(term for term, _ in rows):
            raise OptionError(
                f"no key of {path} is a sense of {dictionary.name}, such as {dictionary.senses[0].id}; "
                "leave out --inventory to score word vectors"
            )
        labels = labels_for(dictionary, np.array([synsets.get(term, -1) for term, _ in rows]), is_tied=False)
    vocabulary = Vocabulary(list(senses), np.diff(offsets))
    table = SenseTable(vocabulary, offsets, np.ones(len(rows), np.int64), vectors, labels=labels)
    provenance = Provenance("", {}, [], 0, "", [], "", "")
    return SenseModel(ModelParts(word_vectors, table, None, tokenizer, provenance))
