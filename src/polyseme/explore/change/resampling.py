"""How far a word's senses follow its documents' groups, and how much of that is chance."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from polyseme.kernels.cpu.sampling import Random, below
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import helper, inlined, kernel
from polyseme.support.ragged import offsets_of

type Doubles = NDArray[np.float64]

ROUNDS = 200
_MIN_TO_RESAMPLE = 20
_Z = 1.96


class Cells(NamedTuple):
    """One word's uses: documents[i] has counts[i] of senses[i]. `groups` has each document's, and rises."""

    documents: Indices
    senses: Indices
    counts: Indices
    groups: Indices

    @property
    def shape(self) -> tuple[int, int]:
        return int(self.groups[-1]) + 1, int(self.senses.max()) + 1


class Dependence(NamedTuple):
    """Bits of mutual information, with the real groups and on average with shuffled ones."""

    observed: float
    control: float
    p: float


def dependence(cells: Cells, seed: int) -> Dependence:
    bits = np.empty(ROUNDS + 1)
    # Each document has one vote, or a few that repeat the word would drown the evidence of the rest.
    votes = cells.counts / np.bincount(cells.documents, cells.counts)[cells.documents]
    _shuffle(cells, votes, cells.groups.copy(), _generator(seed), np.empty(cells.shape), bits)
    observed, mean, variance = bits[0], bits[1:].mean(), bits[1:].var()
    rank = float(np.mean(bits >= observed - 1e-12))
    # The shuffles cannot show a chance under 1 in 200, so a gamma curve is fitted to them for the far tail.
    is_beyond = rank * len(bits) < 1.5 and variance > 1e-24
    p = min(special.gammaincc(mean**2 / variance, observed * mean / variance), rank) if is_beyond else rank
    # Yet a few documents can be dealt into their groups in only so many ways.
    sizes = np.bincount(cells.groups)
    ways = special.gammaln(len(cells.groups) + 1) - special.gammaln(sizes + 1).sum()
    # Swapping two groups of one size gives the same figure.
    alike = special.gammaln(np.bincount(sizes) + 1).sum()
    return Dependence(float(observed), float(mean), float(max(p, np.exp(alike - ways))))


def share_intervals(cells: Cells, seed: int) -> tuple[Indices, Doubles, Doubles]:
    """The uses of each sense in each group, and the ends of a 95% interval for its share."""
    counts, tables = np.zeros(cells.shape, np.int64), np.zeros((ROUNDS, *cells.shape), np.float32)
    np.add.at(counts, (cells.groups[cells.documents], cells.senses), cells.counts)
    firsts = offsets_of(cells.groups, cells.shape[0])
    _resample(cells, firsts, _generator(seed), np.empty(len(cells.groups), np.int64), tables)
    low, high = np.quantile(tables / tables.sum(axis=2, keepdims=True), (0.025, 0.975), axis=0)
    # A few documents, or unanimous ones, resample to false certainty. Wilson's interval covers those.
    shares, documents = counts / counts.sum(axis=1, keepdims=True), np.diff(firsts)[:, None]
    centre = (documents * shares + _Z**2 / 2) / (documents + _Z**2)
    half = _Z * np.sqrt(documents * shares * (1 - shares) + _Z**2 / 4) / (documents + _Z**2)
    half *= (documents < _MIN_TO_RESAMPLE) | (low == high)
    centre = np.where(half > 0, centre, shares)
    return (
        counts,
        np.minimum(low, centre - half).clip(0, shares),
        np.maximum(high, centre + half).clip(shares, 1),
    )


def _generator(seed: int) -> Random:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@kernel
def _shuffle(
    cells: Cells, votes: Doubles, groups: Indices, random: Random, table: Doubles, bits: Doubles
) -> None:
    """The information with the real groups, then with each shuffle of them among the documents."""
    for turn in range(len(bits)):
        table.fill(0)
        for cell in range(len(cells.counts)):
            table[groups[cells.documents[cell]], cells.senses[cell]] += votes[cell]
        bits[turn] = _information(table)
        for document in range(len(groups) - 1, 0, -1):
            other = below(random, document + 1)
            groups[document], groups[other] = groups[other], groups[document]


@helper
def _information(table: Doubles) -> float:
    total = bits = 0.0
    for group in range(table.shape[0]):
        uses = 0.0
        for count in table[group]:
            uses, bits = uses + count, bits + _weighted_log(count)
        total, bits = total + uses, bits - _weighted_log(uses)
    for sense in range(table.shape[1]):
        bits -= _weighted_log(table[:, sense].sum())
    return max((bits + _weighted_log(total)) / total, 0.0)


@inlined
def _weighted_log(count: float) -> float:
    return float(count * np.log2(count)) if count > 0 else 0.0


@kernel
def _resample(cells: Cells, firsts: Indices, random: Random, draws: Indices, tables: Floats) -> None:
    """Each table counts a draw, with replacement, of as many documents as each group has."""
    for table in tables:
        draws.fill(0)
        for group in cells.groups:
            draws[firsts[group] + below(random, firsts[group + 1] - firsts[group])] += 1
        for cell in range(len(cells.counts)):
            document = cells.documents[cell]
            table[cells.groups[document], cells.senses[cell]] += draws[document] * cells.counts[cell]
