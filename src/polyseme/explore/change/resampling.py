"""A permutation test of the dependence between sense and group, and bootstrap intervals for sense shares."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from polyseme.kernels.cpu.sampling import Random, below
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import helper, inlined, kernel
from polyseme.support.ragged import offsets_of

type Doubles = NDArray[np.float64]

ROUNDS = 200  # Permutations or resamples per word. A fitted gamma tail gives p-values below 1 / ROUNDS.
_MIN_BOOTSTRAP_DOCUMENTS = 20  # With fewer in a group, Wilson's interval is used as well.
_Z = 1.96  # The normal quantile of a 95% interval.


class Cells(NamedTuple):
    """Sparse counts: `documents[i]` has `counts[i]` uses of `senses[i]`. Documents are sorted by `groups`."""

    documents: Indices
    senses: Indices
    counts: Indices
    groups: Indices

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.groups[-1]) + 1, int(self.senses.max()) + 1


class Dependence(NamedTuple):
    """The observed mutual information in bits, its mean under permutation, and the p-value."""

    observed: float
    control: float
    p: float


def dependence(cells: Cells, seed: int) -> Dependence:
    """Tests by permuting groups among documents. The statistic is a weighted Jensen-Shannon divergence."""
    if cells.shape[1] == 1:
        return Dependence(0.0, 0.0, 1.0)
    bits = np.empty(ROUNDS + 1)
    # Each document has one vote, or a few that repeat the word would drown the evidence of the rest.
    votes = cells.counts / np.bincount(cells.documents, cells.counts)[cells.documents]
    _permuted_information(cells, votes, cells.groups.copy(), generator(seed), np.empty(cells.shape), bits)
    observed, mean, variance = bits[0], bits[1:].mean(), bits[1:].var()
    empirical_p = float(np.mean(bits >= observed - 1e-12))
    # If no permutation reaches the observed value, use a gamma distribution fitted by moments.
    is_in_tail = empirical_p * len(bits) < 1.5 and variance > 1e-24
    p = (
        min(special.gammaincc(mean**2 / variance, observed * mean / variance), empirical_p)
        if is_in_tail
        else empirical_p
    )
    return Dependence(float(observed), float(mean), max(float(p), least_p(np.bincount(cells.groups))))


def least_p(sizes: Indices) -> float:
    """No p-value can be under 1 / the number of distinct assignments of documents to groups of `sizes`."""
    log_assignments = special.gammaln(sizes.sum() + 1) - special.gammaln(sizes + 1).sum()
    # Swapping two groups of equal size leaves the statistic unchanged.
    log_symmetries = special.gammaln(np.bincount(sizes) + 1).sum()
    return float(np.exp(log_symmetries - log_assignments))


def share_intervals(cells: Cells, seed: int) -> tuple[Indices, Doubles, Doubles]:
    """Returns (groups, senses) arrays: the counts, and the two ends of a 95% interval for each share."""
    counts, tables = np.zeros(cells.shape, np.int64), np.zeros((ROUNDS, *cells.shape), np.float32)
    np.add.at(counts, (cells.groups[cells.documents], cells.senses), cells.counts)
    offsets = offsets_of(cells.groups, cells.shape[0])
    _bootstrap_tables(cells, offsets, generator(seed), np.empty(len(cells.groups), np.int64), tables)
    low, high = np.quantile(tables / tables.sum(axis=2, keepdims=True), (0.025, 0.975), axis=0)
    # The bootstrap is overconfident with few or unanimous documents, so widen to Wilson's score interval.
    shares, documents = counts / counts.sum(axis=1, keepdims=True), np.diff(offsets)[:, None]
    centre = (documents * shares + _Z**2 / 2) / (documents + _Z**2)
    half = _Z * np.sqrt(documents * shares * (1 - shares) + _Z**2 / 4) / (documents + _Z**2)
    half *= (documents < _MIN_BOOTSTRAP_DOCUMENTS) | (low == high)
    centre = np.where(half > 0, centre, shares)
    low, high = np.minimum(low, centre - half), np.maximum(high, centre + half)
    return counts, low.clip(0, shares), high.clip(shares, 1)


def generator(seed: int) -> Random:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@kernel
def _permuted_information(
    cells: Cells, votes: Doubles, groups: Indices, random: Random, table: Doubles, bits: Doubles
) -> None:
    """Fills `bits` with the observed mutual information, then that of each shuffle."""
    for turn in range(len(bits)):
        table.fill(0)
        for cell in range(len(cells.counts)):
            table[groups[cells.documents[cell]], cells.senses[cell]] += votes[cell]
        bits[turn] = _mutual_information(table)
        shuffle(groups, random)


@helper
def shuffle(groups: Indices, random: Random) -> None:
    """By Fisher and Yates."""
    for document in range(len(groups) - 1, 0, -1):
        other = below(random, document + 1)
        groups[document], groups[other] = groups[other], groups[document]


@helper
def _mutual_information(table: Doubles) -> float:
    total = bits = 0.0
    for group in range(table.shape[0]):
        uses = 0.0
        for count in table[group]:
            uses, bits = uses + count, bits + _x_log2_x(count)
        total, bits = total + uses, bits - _x_log2_x(uses)
    for sense in range(table.shape[1]):
        bits -= _x_log2_x(table[:, sense].sum())
    return max((bits + _x_log2_x(total)) / total, 0.0)


@inlined
def _x_log2_x(count: float) -> float:
    return float(count * np.log2(count)) if count > 0 else 0.0


@kernel
def _bootstrap_tables(cells: Cells, offsets: Indices, random: Random, draws: Indices, tables: Floats) -> None:
    """Fills each table with the counts of a bootstrap resample of documents, stratified by group."""
    for table in tables:
        draws.fill(0)
        for group in cells.groups:
            draws[offsets[group] + below(random, offsets[group + 1] - offsets[group])] += 1
        for cell in range(len(cells.counts)):
            document = cells.documents[cell]
            table[cells.groups[document], cells.senses[cell]] += draws[document] * cells.counts[cell]
