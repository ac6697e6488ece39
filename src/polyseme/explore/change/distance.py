"""How far a word's uses move between groups of documents, and a permutation test of that."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.explore.change.resampling import generator, least_p, shuffle
from polyseme.kernels.cpu.rows import add_row, clear_row, dot
from polyseme.kernels.cpu.sampling import Random
from polyseme.kernels.tables import Floats, Indices, new_table, padded
from polyseme.support.jit import kernel

# A word gets the longer test only if it is near the top of the shorter one.
_ROUNDS, _MORE_ROUNDS, _CLEARLY_CHANCE = 100, 1500, 5
_TAIL = 60  # The highest permutations, to which an exponential tail is fitted.
_HALF_WEIGHT_DOCUMENTS = 20  # The distance of a word in so few documents is half noise.


class Documents(NamedTuple):
    """A vector for each document that has a word, and its group. On a timeline, groups are in order."""

    vectors: Floats
    groups: Indices
    is_timeline: bool

    def far_side(self, pivot: int) -> NDArray[np.bool_]:
        """Whether each document is from the period `pivot` on, or else has that label."""
        return np.asarray(self.groups >= pivot if self.is_timeline else self.groups == pivot)


class Shift(NamedTuple):
    """The documents differ most between the two sides of `pivot`: by `observed`, and `control` by chance.

    That is the mean cosine distance between the sides less the mean within them, times the sides' balance.
    """

    pivot: int
    observed: float
    control: float
    documents: int

    @property
    def distance(self) -> float:
        return (self.observed - self.control) * self.documents / (self.documents + _HALF_WEIGHT_DOCUMENTS)


def largest_shift(documents: Documents, seed: int) -> Shift:
    pivot, shifts = _shifts(documents, _ROUNDS, seed)
    return Shift(pivot, float(shifts[0]), float(shifts[1:].mean()), len(documents.groups))


def p_value(documents: Documents, drift: float, seed: int) -> float:
    """The chance of so large a shift, if the word had moved by `drift` and no more."""
    for rounds in _ROUNDS, _MORE_ROUNDS:
        pivot, shifts = _shifts(documents, rounds, seed)
        observed, null = shifts[0] - drift, np.sort(shifts[1:])
        reached = np.count_nonzero(null >= observed * (1 - 1e-4))
        if reached >= _CLEARLY_CHANCE:
            break
    p = float(reached + 1) / (rounds + 1)
    if not reached and (scale := float(np.sum(null[-_TAIL:] - null[-_TAIL - 1]))) > 1e-6:
        # The Lomax distribution is an exponential one whose rate is only estimated.
        p = min(p, _TAIL / rounds * (1 + float(observed - null[-_TAIL - 1]) / scale) ** -_TAIL)
    return max(p, least_p(np.bincount(documents.far_side(pivot))))


def _shifts(documents: Documents, rounds: int, seed: int) -> tuple[int, Floats]:
    """The best pivot, and the largest shift: as observed, and then after each permutation."""
    present, groups, sizes = np.unique(documents.groups, return_inverse=True, return_counts=True)
    centred, shifts = padded(documents.vectors - documents.vectors.mean(0)), np.zeros(rounds + 1, np.float32)
    sums = new_table(len(present), centred.shape[1])
    is_ordered = documents.is_timeline or len(present) == 2  # Two labels would tie as pivots.
    pivot = _permuted_shifts(centred, groups, sizes, is_ordered, generator(seed), sums, shifts)
    return int(present[pivot]), shifts


@kernel
def _permuted_shifts(
    centred: Floats,
    groups: Indices,
    sizes: Indices,
    is_timeline: bool,
    random: Random,
    sums: Floats,
    shifts: Floats,
) -> int:
    pivot = last = len(sizes) - 1
    for turn in range(len(shifts)):
        for group in range(len(sizes)):
            clear_row(sums[group])
        for document in range(len(groups)):
            add_row(sums[groups[document]], 1, centred[document])
        far = 0
        for group in range(last, -1, -1):
            far = far * is_timeline + sizes[group]
            if is_timeline and group < last:
                add_row(sums[group], 1, sums[group + 1])
            # For unit vectors, the distance between sides less that within is half their means' squared gap.
            if far < len(groups):
                shift = 2 * dot(sums[group], sums[group]) / (far * (len(groups) - far))
                if shift > shifts[turn]:
                    shifts[turn], pivot = shift, pivot if turn else group
        shuffle(groups, random)
    return pivot
