"""The random choices of training: subsampling of frequent words, and negative sampling."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.support.jit import helper, inlined, kernel
from polyseme.text.marks import BOUNDS, STARTS_SENTENCE, WORD

# One element: the state of a generator that a single thread owns.
type Random = NDArray[np.uint64]


class Sampler(NamedTuple):
    keep: Floats  # Each word's chance to survive subsampling.
    noise_share: Floats  # Walker's alias method: a uniform draw keeps its row with this chance,
    noise_alias: NDArray[np.int32]  # and otherwise takes this one.


def new_sampler(frequencies: NDArray[np.float64], sample: float, senses: Indices | int = 1) -> Sampler:
    """word2vec's subsampling, and its unigram ** 0.75 noise distribution, split evenly over word senses."""
    ratio = sample / frequencies
    keep = np.minimum(np.sqrt(ratio) + ratio, 1) if sample else np.ones_like(ratio)
    noise = np.repeat(frequencies**0.75 / senses, senses)
    shares = noise * (len(noise) / noise.sum())
    aliases = np.arange(len(noise), dtype=np.int32)
    _build_aliases(shares, np.argsort(shares, kind="stable"), aliases)
    return Sampler(keep.astype(np.float32), shares.astype(np.float32), aliases)


def noise_probabilities(sampler: Sampler) -> NDArray[np.float64]:
    shares = np.minimum(sampler.noise_share, 1, dtype=float)
    return np.asarray((shares + np.bincount(sampler.noise_alias, 1 - shares, len(shares))) / len(shares))


@kernel
def _build_aliases(shares: NDArray[np.float64], order: Indices, aliases: NDArray[np.int32]) -> None:
    """Builds the alias table: tops up each share below 1 from the largest that is left."""
    low, high = 0, len(order) - 1
    while low < high:
        if shares[order[high]] < 1:
            taker = order[high]
            high -= 1
        else:
            taker = order[low]
            low += 1
        aliases[taker] = order[high]
        shares[order[high]] -= 1 - shares[taker]


@inlined
def _next_bits(random: Random) -> np.uint64:
    """The high 32 bits of Knuth's MMIX generator."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.uint64(random[0] >> np.uint64(32))


@inlined
def uniform(random: Random) -> np.float32:
    return np.float32(np.int32(_next_bits(random) >> np.uint64(8))) * np.float32(2.0**-24)


@inlined
def below(random: Random, limit: int) -> int:
    return int(np.int64((_next_bits(random) * np.uint64(limit)) >> np.uint64(32)))


@inlined
def noise_row(sampler: Sampler, random: Random) -> int:
    row = below(random, len(sampler.noise_share))
    alias = sampler.noise_alias[row]
    return row if uniform(random) < sampler.noise_share[row] else alias


@helper
def subsample(tokens: Tokens, sampler: Sampler, random: Random, kept: Tokens) -> int:
    """Copies the survivors to `kept` and counts them. A dropped token hands its bounds on to the next."""
    count = bounds = 0
    for token in tokens:
        kept[count] = token | bounds
        survives = uniform(random) < sampler.keep[token & WORD]
        bounds = 0 if survives else bounds | (token & BOUNDS)
        count += survives
    return count


@inlined
def window_around(tokens: Tokens, at: int, radius: int, bound: int = STARTS_SENTENCE) -> tuple[int, int]:
    """The start and end of the tokens within `radius` of `at`, and in its sentence or other `bound`."""
    start, end = at, at + 1
    while start > max(at - radius, 0) and not tokens[np.uint64(start)] & bound:
        start -= 1
    while end < min(at + radius + 1, len(tokens)) and not tokens[np.uint64(end)] & bound:
        end += 1
    return start, end
