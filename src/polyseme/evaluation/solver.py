"""Answers a : b :: c : d analogies over words or senses, dropping a question once any word beats d."""

import numpy as np

from polyseme.evaluation.bootstrap import Mask
from polyseme.kernels.cpu.analogy import Bars, Block, set_bars, strike_out
from polyseme.kernels.tables import Floats, Indices, lengths, new_table
from polyseme.model.sense_model import SenseModel
from polyseme.support import ragged

# As in gensim, only the commonest words are asked about or offered as answers.
_WORDS = 300_000
_BARS_AT_ONCE = 1 << 26  # Bounds memory: a bar is d's score for one choice of senses for a, b and c.
# Blocks of candidates start small, while most questions are still open, and widen as questions drop out.
_COSINES_AT_ONCE, _FIRST_BLOCK, _WIDEST_BLOCK = 1 << 24, 32, 1024


def find_words(model: SenseModel, words: list[str]) -> Indices:
    """The vocabulary index of each word, or -1 if it is unknown or too rare."""
    numbers = model.vocabulary.find(map(model.tokenizer.normalise, words))
    return np.where(numbers < _WORDS, numbers, -1)


class Solver:
    """Word w has the unit vectors from offsets[w] to offsets[w + 1]. A question is a row of four words."""

    def __init__(self, vectors: Floats, offsets: Indices) -> None:
        self._vectors = new_table(*vectors.shape)
        np.divide(vectors, lengths(vectors)[:, None], out=self._vectors[:, : vectors.shape[1]])
        self._offsets, self._sizes = offsets, np.diff(offsets)
        self._owners = ragged.owners(offsets)

    @classmethod
    def over_words(cls, model: SenseModel) -> Solver:
        vectors = model.word_vectors[:_WORDS]
        return cls(vectors, np.arange(len(vectors) + 1))

    @classmethod
    def over_senses(cls, model: SenseModel) -> Solver:
        """A sense answers with its lemma. A form that is no lemma, such as a plural, has its word vector."""
        table = model.sense_table
        owners = ragged.owners(table.offsets)
        owners = np.append(owners, find_words(model, table.labels.lemmas if table.labels else []))
        rows = np.flatnonzero((owners >= 0) & (owners < _WORDS))
        forms = np.setdiff1d(np.arange(min(len(model), _WORDS)), owners[rows])
        owners = np.append(owners[rows], forms)
        vectors = np.concatenate([table.vectors[rows], model.word_vectors[forms]])
        offsets = np.cumulative_sum(np.bincount(owners), include_initial=True)
        return cls(vectors[owners.argsort(stable=True)], offsets)

    def is_right(self, questions: Indices, excluded: Indices) -> Mask:
        """Whether each question's d outscores every other word, apart from its row of `excluded`."""
        is_unbeaten: Mask = (excluded != questions[:, 3:]).all(axis=1)
        ignored = np.hstack([excluded, questions[:, 3:]])
        batches = self._sizes[questions[:, :3]].prod(axis=1).cumsum() // _BARS_AT_ONCE
        for number in np.unique(batches):
            batch = slice(*batches.searchsorted([number, number + 1]))
            self._search(np.ascontiguousarray(questions[batch]), ignored[batch], is_unbeaten[batch])
        return is_unbeaten

    def is_nearest_to_c(self, questions: Indices, excluded: Indices) -> Mask:
        """The baseline that ignores a and b: whether d is the nearest neighbour of c."""
        return self.is_right(questions[:, [2, 2, 2, 3]], excluded)

    def _search(self, questions: Indices, ignored: Indices, is_unbeaten: Mask) -> None:
        sizes = self._sizes[questions]
        starts = np.cumulative_sum(sizes[:, :3].prod(axis=1), include_initial=True)
        bars, max_senses = Bars(starts, np.empty(starts[-1], np.float32)), sizes.sum(axis=1).max()
        set_bars(
            self._vectors, self._offsets, questions, bars, np.empty((max_senses, max_senses), np.float32)
        )
        bounds, done = np.empty((2, _WIDEST_BLOCK), np.float32), 0
        while done < len(self._vectors) and is_unbeaten.any():
            # Gathering the open questions' vectors is costly, so it waits until `done` grows by half.
            is_asked = np.zeros(len(self._sizes), bool)
            is_asked[questions[is_unbeaten, :3]] = True
            asked = self._vectors[is_asked[self._owners]]
            firsts = (self._sizes * is_asked).cumsum() - self._sizes
            width = int(np.clip(min(_COSINES_AT_ONCE // len(asked), done), _FIRST_BLOCK, _WIDEST_BLOCK))
            for start in range(done, min(done + done // 2 + 1, len(self._vectors)), width):
                done = start + width
                cosines = asked @ self._vectors[start:done].T
                block = Block(cosines, firsts, self._sizes, self._owners[start:done])
                strike_out(block, questions, ignored, bars, bounds, is_unbeaten)
