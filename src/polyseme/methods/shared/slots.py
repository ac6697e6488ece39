"""Turns the rows reserved for senses in training (slots) into a model's: counted, pruned and sorted."""

import dataclasses
import threading

import numpy as np

from polyseme.kernels.tables import Floats, Indices, lengths
from polyseme.methods.recipe import Learned
from polyseme.model.matcher import Matcher
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.selector import Selector, keyed_rows
from polyseme.support.ragged import offsets_of, owners
from polyseme.text.vocabulary import Vocabulary
from polyseme.training.loop import Trainer
from polyseme.training.passes import chunks_per_step, joined

_DRIFT_PER_LENGTH = 0.3  # A sense's topical drift, relative to the median word vector. Hand-set.
_MAX_SHRINKAGE = 0.75  # Keeps a word's senses distinct. Hand-set.


def frequent_words(vocabulary: Vocabulary, min_count: int) -> int:
    """How many words, from the top of the vocabulary, occur at least `min_count` times."""
    return int(np.count_nonzero(np.minimum.accumulate(vocabulary.counts) >= min_count))


def count_senses(trainer: Trainer, selector: Selector, matcher: Matcher) -> Indices:
    """How often tagging the corpus gives each sense."""
    counts = np.zeros(max(len(selector.keys), int(matcher.senses.max()) + 1), np.int64)
    choose, lock = trainer.backend.choosing(selector.among(matcher)), threading.Lock()
    size = chunks_per_step(trainer.chunks, trainer.backend.tokens_per_step, len(trainer.chunks))

    def count_step(number: int) -> None:
        senses = choose(matcher.match(joined(trainer.chunks[number * size :][:size]))[0])
        with lock:
            np.add.at(counts, senses, 1)

    trainer.run_jobs("counting senses", count_step, -(-len(trainer.chunks) // size))
    trainer.backend.release()
    trainer.ranks.add_up(counts)
    return counts


@dataclasses.dataclass
class Slots:
    """Senses under construction. The tables are replaced one at a time, to keep memory low."""

    offsets: Indices
    inputs: Floats
    outputs: Floats | None
    selector: Selector
    origins: Indices = dataclasses.field(init=False)  # Once settled, the slot that each sense was.

    def settle(self, trainer: Trainer, vector_size: int, keeps_unused: bool = False) -> Learned:
        """Keeps the senses that the corpus uses, by falling count. A word's vector is their weighted mean."""
        vocabulary = trainer.corpus.vocabulary
        counts = count_senses(trainer, self.selector, Matcher.plain(vocabulary, self.offsets))
        order = np.lexsort((-counts, owners(self.offsets)))
        self.origins = order = order[(counts[order] > 0) | keeps_unused]
        self._keep(order, vector_size)
        counts, firsts, sizes = counts[order], self.offsets[:-1], np.diff(self.offsets)
        shares = (counts / vocabulary.counts[owners(self.offsets)]).astype(np.float32)[:, None]
        word_vectors = self.inputs[firsts]
        word_vectors *= shares[firsts]
        for rank in range(1, sizes.max()):
            rows = firsts[sizes > rank] + rank
            word_vectors[sizes > rank] += shares[rows] * self.inputs[rows]
        senses = SenseTable(vocabulary, self.offsets, counts, self.inputs, self.outputs)
        return Learned(word_vectors, senses, self.selector)

    def _keep(self, rows: Indices, width: int) -> None:
        """Keeps at least one row of every word."""
        self.offsets = offsets_of(owners(self.offsets)[rows], len(self.offsets) - 1)
        self.inputs = self.inputs[rows, :width]
        self.outputs = None if self.outputs is None else self.outputs[rows, :width]
        keyed, old = rows[: keyed_rows(self.offsets)], self.selector
        self.selector = dataclasses.replace(old, keys=old.keys[keyed], biases=old.biases[keyed])


def centre_and_shrink(learned: Learned) -> None:
    """Mean-centres all vectors, and shrinks each sense towards its word's vector.

    Every sense drifts towards the topics that it was chosen in, which blurs similarity between words.
    James-Stein shrinkage removes most of a small difference and little of a large one.
    """
    words, senses = learned.word_vectors, np.asarray(learned.senses.vectors)
    mean = words.mean(axis=0)
    words -= mean
    senses -= mean
    sizes = np.diff(learned.senses.offsets)
    if sizes.max() == 1:
        return
    drift = _DRIFT_PER_LENGTH * np.median(lengths(words)[sizes > 1])
    for word in np.flatnonzero(sizes > 1):
        own = senses[learned.senses.offsets[word] :][: sizes[word]]
        deltas = own - words[word]
        own -= deltas * np.minimum((drift / lengths(deltas)) ** 2, _MAX_SHRINKAGE)[:, None]
