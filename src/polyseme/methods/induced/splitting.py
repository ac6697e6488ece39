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
from polyseme.methods.induced import settings
from polyseme.methods.induced.resolution import resolution
from polyseme.text.corpus.encoding import EncodedCorpus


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
        shares = members @ self.sizes.sum(axis=1) / self.sizes.sum()
        return unit(members @ self.sums), shares.astype(np.float32)


class Splitter:
    def __init__(
        self, corpus: EncodedCorpus, encoder: CorpusEncoder, temperature: float, reference: Indices, cap: int
    ) -> None:
        """`reference` has sample positions of ordinary words. A word gets at most `cap` senses."""
        self._corpus, self._encoder, self._temperature = corpus, encoder, temperature
        self._resolution = resolution(corpus)
        self._max_senses = cap
        self._width = encoder.features.shape[1]
        block = len(corpus.tokens) // settings.BLOCKS_WANTED
        self._block = min(max(block, settings.SHORTEST_BLOCK), settings.LONGEST_BLOCK)
        weights = frequency_weights(corpus.vocabulary.frequencies, settings.CLOSE_HALF_WEIGHT_FREQUENCY)
        features = unit(encoder.features[:-1]) * weights.astype(np.float32)[:, None]
        self._close = CorpusEncoder(ContextWindow(settings.CLOSE_REACH, settings.CLOSE_DECAY), features)
        uses = self._read(reference.ravel())
        views = np.hstack([uses.contexts[:, : self._width], uses.close])
        directions = self._resolution.directions_compared
        self._mean, axes, strengths = discriminants(views, len(reference), directions)
        # Directions in which words hardly differ hold only noise.
        kept = np.minimum(strengths / settings.WEAK_STRENGTH, 1)
        self._axes = axes * np.sqrt(kept / max(kept @ strengths, 1e-9))

    def split(self, word: int, positions: Indices, seed: int) -> Split | None:
        uses = self._read(positions)
        clusters = self._over_cluster(uses, seed)
        first, second = clusters.sizes.sum(axis=0)
        min_selectivity, bar = self._demands(word, positions)
        if clusters.products.sum() < min_selectivity * first * second:
            return None
        first_split = _limits(len(positions), settings.FIRST_SPLIT_SHARE, bar, settings.MAX_CLUSTERS)
        if len(clusters.merged(first_split)[1]) == 1:
            return None
        limits = _limits(len(positions), settings.SENSE_SHARE, settings.SENSE_COSINE, self._max_senses)
        centroids, shares = clusters.merged(limits)
        if len(shares) == 1:
            return None
        stabilities = self._stabilities(uses, centroids, shares, seed)
        is_stable = stabilities >= settings.MIN_STABILITY
        if np.count_nonzero(is_stable) < 2:
            return None
        return Split(*self._settled(uses, centroids[is_stable], shares[is_stable]), stabilities[is_stable])

    def _demands(self, word: int, positions: Indices) -> tuple[float, float]:
        """The selectivity that the word needs, and the cosine that its first split must be under."""
        counts, tokens = self._corpus.vocabulary.counts, len(self._corpus.tokens)
        commonest = min(
            settings.COMMONEST_SHARE * (len(counts) - settings.SMALLEST_LANGUAGE), settings.MAX_COMMONEST
        )
        common = max(settings.COMMON_FREQUENCY, settings.COMMON_MULTIPLE / len(counts)) * tokens
        selectivity = settings.MIN_SELECTIVITY[int(counts[word] > common)]
        if word < commonest and _spread(positions, tokens) > settings.GRAMMARS_SPREAD:
            selectivity = self._resolution.commonest_selectivity
        decades = np.log10(max(counts[word] / self._resolution.ordinary_count, 1))
        bar = settings.FIRST_SPLIT_COSINE + settings.COSINE_PER_DECADE * decades
        return selectivity, min(bar, settings.SENSE_COSINE)

    def _settled(self, uses: _Uses, centroids: Floats, shares: Floats) -> tuple[Floats, Floats]:
        """Refines centroids and proportions by EM over all uses, including those of dropped senses."""
        for _ in range(settings.SETTLING_ROUNDS):
            chances = np.exp(uses.contexts @ centroids.T / self._temperature) * shares
            chances /= chances.sum(axis=1, keepdims=True)
            centroids, shares = unit(chances.T @ uses.contexts), chances.mean(axis=0) + np.float32(1e-9)
        return centroids, shares

    def _read(self, positions: Indices) -> _Uses:
        close = self._close.encode_samples(self._corpus.tokens, positions, is_normalised=False)
        contexts = self._encoder.encode_samples(self._corpus.tokens, positions)
        return _Uses(contexts, close, positions // self._block)

    def _over_cluster(self, uses: _Uses, seed: int) -> _Clusters:
        both = unit(uses.contexts[:, : self._width] + unit(uses.close))
        count = len(uses.blocks) // settings.USES_PER_CLUSTER
        count = min(max(count, settings.MIN_CLUSTERS), settings.MAX_CLUSTERS)
        state, centroids = new_k_means(seed, both, count), new_table(count, self._width)
        fit_centroids(state, centroids, settings.RESTARTS, settings.ROUNDS)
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
            limits = Limits(settings.SENSE_SHARE * len(rows), np.inf, len(shares))
            found = self._members(uses, *clusters.merged(limits))
            shared = members.T @ found
            jaccard = shared / np.maximum(members.sum(0)[:, None] + found.sum(0) - shared, 1)
            overlaps.append(jaccard.max(axis=1))
        return np.asarray(np.mean(overlaps, axis=0))

    def _members(self, uses: _Uses, centroids: Floats, shares: Floats) -> Floats:
        scores = uses.contexts @ centroids.T + self._temperature * np.log(shares)
        return np.asarray(np.eye(len(shares), dtype=np.float32)[scores.argmax(axis=1)])


def _spread(positions: Indices, tokens: int) -> float:
    """The share of the corpus's stretches that have the word. They are long enough for two uses each."""
    stretches = min(len(positions) // 2 + 1, settings.STRETCHES)
    return len(np.unique(positions * stretches // tokens)) / stretches


def _limits(uses: int, share: float, cosine: float, max_clusters: int) -> Limits:
    return Limits(float(max(share * uses, settings.MIN_USES)), float(cosine), max_clusters)
