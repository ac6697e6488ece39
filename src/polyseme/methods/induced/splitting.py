"""Finds a word's senses: its contexts are over-clustered, then merged unless they differ as words do."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.encoders.corpus.discriminants import discriminants
from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.corpus.features import frequency_weights
from polyseme.kernels.cpu.agglomeration import Limits, agglomerate
from polyseme.kernels.cpu.kmeans import fit_centroids, new_k_means, refine
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.tables import Floats, Indices, new_table, unit
from polyseme.methods.induced.resolution import resolution
from polyseme.text.corpus.encoding import EncodedCorpus

_USES_PER_CLUSTER, _MIN_CLUSTERS, _MAX_CLUSTERS = 50, 4, 16
_RESTARTS, _ROUNDS = 2, 8
# Clusters are found and compared by their topics and by the few words around each use.
_CLOSE_REACH, _CLOSE_DECAY, _CLOSE_HALF_WEIGHT_FREQUENCY = 10, 0.7, 1e-3
_WEAK_STRENGTH = 0.02
_MIN_USES = 15
# To split at all, a word needs two large clusters with about as little in common as two unrelated words.
# Frequent words have more senses, and more evidence, so the bar falls with each tenfold rise in count.
_FIRST_SPLIT_SHARE, _FIRST_SPLIT_COSINE, _COSINE_PER_DECADE = 0.11, 0.1, 0.3
# Once it is known to be ambiguous, smaller and closer clusters are senses too.
_SENSE_SHARE, _SENSE_COSINE = 0.05, 0.48
_MIN_STABILITY, _SETTLING_ROUNDS = 0.45, 3
# Grammar is found in every context. To split, a word's mean context must differ from the corpus's by this
# much, where an ordinary word has 1: any word, and a common one. The very commonest need more still.
_MIN_SELECTIVITY = 0.13, 0.27
_COMMON_FREQUENCY, _COMMON_MULTIPLE = 3e-4, 4  # The second is of the mean frequency.
_COMMONEST_SHARE, _MAX_COMMONEST, _SMALLEST_LANGUAGE = 0.15, 100, 1000
# A small corpus's subjects are among its commonest words too, but they keep to a few stretches of it.
_STRETCHES, _GRAMMARS_SPREAD = 200, 0.5
# Uses this close together stay in the same half, since one document repeats itself.
_SHORTEST_BLOCK, _LONGEST_BLOCK, _BLOCKS_WANTED = 100, 5_000, 20_000


class Split(NamedTuple):
    """A row for each sense."""

    centroids: Floats
    shares: Floats
    stabilities: Floats


class _Uses(NamedTuple):
    contexts: Floats
    close: Floats
    blocks: Indices

    def part(self, rows: Indices, blocks: Indices) -> _Uses:
        return _Uses(self.contexts[rows], self.close[rows], blocks[rows])


class _Clusters(NamedTuple):
    """As `agglomerate` takes them, with the sum of each one's contexts."""

    products: NDArray[np.float64]
    sizes: Indices
    sums: Floats

    def merged(self, limits: Limits) -> tuple[Floats, Floats]:
        """The centroids and shares that are left."""
        assignments = np.empty(len(self.sizes), np.int64)
        agglomerate(self.products.copy(), self.sizes.copy(), limits, assignments)
        members = (np.unique(assignments)[:, None] == assignments).astype(np.float32)
        return unit(members @ self.sums), (members @ self.sizes.sum(axis=1) / self.sizes.sum()).astype(
            np.float32
        )


class Splitter:
    def __init__(
        self,
        corpus: EncodedCorpus,
        encoder: CorpusEncoder,
        temperature: float,
        reference: Indices,
        max_senses: int,
    ) -> None:
        self._corpus = corpus
        self._encoder = encoder
        self._temperature = temperature
        self._resolution = resolution(corpus)
        self._max_senses = max_senses
        self._width = encoder.features.shape[1]
        self._block = min(max(len(corpus.tokens) // _BLOCKS_WANTED, _SHORTEST_BLOCK), _LONGEST_BLOCK)
        weights = frequency_weights(corpus.vocabulary.frequencies, _CLOSE_HALF_WEIGHT_FREQUENCY)
        features = unit(encoder.features[:-1]) * weights.astype(np.float32)[:, None]
        self._close = CorpusEncoder(ContextWindow(_CLOSE_REACH, _CLOSE_DECAY), features)
        uses = self._read(reference.ravel())
        views = np.hstack([uses.contexts[:, : self._width], uses.close])
        self._mean, axes, strengths = discriminants(
            views, len(reference), self._resolution.directions_compared
        )
        # Directions in which words hardly differ hold only noise.
        kept = np.minimum(strengths / _WEAK_STRENGTH, 1)
        self._axes = axes * np.sqrt(kept / max(kept @ strengths, 1e-9))

    def split(self, word: int, positions: Indices, seed: int) -> Split | None:
        uses = self._read(positions)
        clusters = self._over_cluster(uses, seed)
        first, second = clusters.sizes.sum(axis=0)
        min_selectivity, bar = self._demands(word, positions)
        if clusters.products.sum() < min_selectivity * first * second:
            return None
        if len(clusters.merged(_limits(len(positions), _FIRST_SPLIT_SHARE, bar, _MAX_CLUSTERS))[1]) == 1:
            return None
        centroids, shares = clusters.merged(
            _limits(len(positions), _SENSE_SHARE, _SENSE_COSINE, self._max_senses)
        )
        if len(shares) == 1:
            return None
        stabilities = self._stabilities(uses, centroids, shares, seed)
        is_stable = stabilities >= _MIN_STABILITY
        if np.count_nonzero(is_stable) < 2:
            return None
        return Split(*self._settled(uses, centroids[is_stable], shares[is_stable]), stabilities[is_stable])

    def _demands(self, word: int, positions: Indices) -> tuple[float, float]:
        """The selectivity that the word needs, and the cosine that its first split must be under."""
        counts, tokens = self._corpus.vocabulary.counts, len(self._corpus.tokens)
        is_commonest = word < min(_COMMONEST_SHARE * (len(counts) - _SMALLEST_LANGUAGE), _MAX_COMMONEST)
        is_commonest = is_commonest and _spread(positions, tokens) > _GRAMMARS_SPREAD
        is_common = counts[word] > max(_COMMON_FREQUENCY, _COMMON_MULTIPLE / len(counts)) * tokens
        selectivity = (
            self._resolution.commonest_selectivity if is_commonest else _MIN_SELECTIVITY[int(is_common)]
        )
        decades = np.log10(max(counts[word] / self._resolution.ordinary_count, 1))
        return selectivity, min(_FIRST_SPLIT_COSINE + _COSINE_PER_DECADE * decades, _SENSE_COSINE)

    def _settled(self, uses: _Uses, centroids: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """Expectation and maximisation, which also shares out the uses of senses that were dropped."""
        for _ in range(_SETTLING_ROUNDS):
            chances = np.exp(uses.contexts @ centroids.T / self._temperature) * shares
            chances /= chances.sum(axis=1, keepdims=True)
            centroids, shares = unit(chances.T @ uses.contexts), chances.mean(axis=0) + np.float32(1e-9)
        return centroids, shares

    def _read(self, positions: Indices) -> _Uses:
        close = self._close.encode_samples(self._corpus.tokens, positions, is_normalised=False)
        return _Uses(
            self._encoder.encode_samples(self._corpus.tokens, positions), close, positions // self._block
        )

    def _over_cluster(self, uses: _Uses, seed: int) -> _Clusters:
        both = unit(uses.contexts[:, : self._width] + unit(uses.close))
        count = min(max(len(uses.blocks) // _USES_PER_CLUSTER, _MIN_CLUSTERS), _MAX_CLUSTERS)
        state, centroids = new_k_means(seed, both, count), new_table(count, self._width)
        fit_centroids(state, centroids, _RESTARTS, _ROUNDS)
        refine(centroids, state, 1)
        groups = 2 * state.labels + uses.blocks % 2
        sizes = np.bincount(groups, minlength=2 * count)
        sums, close = new_table(2 * count, self._encoder.width), new_table(2 * count, self._width)
        add_by_group(uses.contexts, groups, sums)
        add_by_group(uses.close, groups, close)
        views = (np.hstack([sums[:, : self._width], close]) - sizes[:, None] * self._mean) @ self._axes
        products = views[::2] @ views[1::2].T
        return _Clusters((products + products.T) / 2, sizes.reshape(-1, 2), sums[::2] + sums[1::2])

    def _stabilities(self, uses: _Uses, centroids: Floats, shares: Floats, seed: int) -> Floats:
        """Each half of the uses is split afresh, and a sense scores its best overlap with what that finds."""
        members, overlaps = self._members(uses, centroids, shares), []
        for half in range(2):
            rows = np.flatnonzero(uses.blocks % 2 == half)
            clusters = self._over_cluster(uses.part(rows, uses.blocks // 2), seed ^ (1 + half))
            found = self._members(
                uses, *clusters.merged(Limits(_SENSE_SHARE * len(rows), np.inf, len(shares)))
            )
            shared = members.T @ found
            overlaps.append(
                (shared / np.maximum(members.sum(0)[:, None] + found.sum(0) - shared, 1)).max(axis=1)
            )
        return np.asarray(np.mean(overlaps, axis=0))

    def _members(self, uses: _Uses, centroids: Floats, shares: Floats) -> Floats:
        scores = uses.contexts @ centroids.T + self._temperature * np.log(shares)
        return np.asarray(np.eye(len(shares), dtype=np.float32)[scores.argmax(axis=1)])


def _spread(positions: Indices, tokens: int) -> float:
    """The share of the corpus's stretches that have the word. They are long enough for two uses each."""
    stretches = min(len(positions) // 2 + 1, _STRETCHES)
    return len(np.unique(positions * stretches // tokens)) / stretches


def _limits(uses: int, share: float, cosine: float, most: int) -> Limits:
    return Limits(float(max(share * uses, _MIN_USES)), float(cosine), most)
