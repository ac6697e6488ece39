"""Turns the sense slots that training filled into a model's senses: counted, pruned and ordered."""

import dataclasses
import threading

import numpy as np

from polyseme.kernels.tables import Floats, Indices
from polyseme.methods.recipe import Learned
from polyseme.model.selector import Selector, ambiguous_places, keyed_rows
from polyseme.model.senses import SenseTable
from polyseme.training.loop import Trainer


@dataclasses.dataclass
class Slots:
    """Senses under construction. The tables are replaced one at a time, to keep memory low."""

    offsets: Indices
    inputs: Floats
    outputs: Floats
    selector: Selector

    def _count(self, trainer: Trainer) -> Indices:
        """How often the selector picks each slot in the corpus."""
        sizes = np.diff(self.offsets)
        counts = np.repeat(trainer.corpus.vocabulary.counts * (sizes == 1), sizes)
        lock = threading.Lock()

        def count_chunk(number: int) -> None:
            tokens = trainer.chunks[number]
            chosen = self.selector.select(tokens, ambiguous_places(tokens, self.offsets), self.offsets).senses
            with lock:
                np.add.at(counts, chosen, 1)

        trainer.run_jobs("counting senses", count_chunk, len(trainer.chunks))
        return counts

    def settle(self, trainer: Trainer, vector_size: int) -> Learned:
        """Keeps the senses that the corpus uses, by falling count. A word's vector is their weighted mean."""
        vocabulary, counts = trainer.corpus.vocabulary, self._count(trainer)
        order = np.lexsort((-counts, self._words()))
        order = order[counts[order] > 0]
        self._keep(order, vector_size)
        counts, firsts, sizes = counts[order], self.offsets[:-1], np.diff(self.offsets)
        shares = (counts / vocabulary.counts[self._words()]).astype(np.float32)[:, None]
        word_vectors = self.inputs[firsts]
        word_vectors *= shares[firsts]
        for rank in range(1, sizes.max()):
            rows = firsts[sizes > rank] + rank
            word_vectors[sizes > rank] += shares[rows] * self.inputs[rows]
        senses = SenseTable(vocabulary, self.offsets, counts, self.inputs, self.outputs)
        return Learned(word_vectors, senses, self.selector)

    def _words(self) -> Indices:
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))

    def _keep(self, rows: Indices, width: int) -> None:
        """Keeps at least one row of every word."""
        self.offsets = np.searchsorted(self._words()[rows], np.arange(len(self.offsets)))
        self.inputs = self.inputs[rows, :width]
        self.outputs = self.outputs[rows, :width]
        keyed, selector = rows[: keyed_rows(self.offsets)], self.selector
        self.selector = dataclasses.replace(
            selector, keys=selector.keys[keyed], biases=selector.biases[keyed]
        )
