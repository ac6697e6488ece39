"""The one rule of sense induction: over-cluster a word's uses, then merge the clusters of one sense."""

from typing import NamedTuple

import numpy as np

from polyseme.kernels.cpu.clusters.agglomeration import Clusters, Limits, agglomerate, leave_out_neighbours
from polyseme.kernels.cpu.clusters.kmeans import new_k_means, refine, spread_centroids
from polyseme.kernels.cpu.occurrences import add_by_group
from polyseme.kernels.tables import Floats, Indices, new_table, padded, take_rows, unit
from polyseme.support.ragged import renumbered

_FIRST_CLUSTERS, _ROUNDS, _SETTLING_ROUNDS = 12, 8, 2


class Rule(NamedTuple):
    """Two clusters are one sense if the cosine of their means reaches `same_cosine`, or less if one is rare.

    `typical_product` is the mean dot product of two uses of one sense. A sense needs `min_uses`. An encoder
    that takes topics for senses has a stricter `first_cosine`, by which a word must split, or stay whole.
    """

    same_cosine: float
    typical_product: float
    min_uses: float = 1
    min_senses: int = 1
    max_senses: int = _FIRST_CLUSTERS
    first_cosine: float | None = None

    def exactly(self, senses: int | None) -> Rule:
        return self if senses is None else self._replace(min_senses=senses, max_senses=senses)


class Sample(NamedTuple):
    """One word's uses. The unit `vectors` are clustered, and the clusters are compared by their `views`.

    `sources` numbers the documents or stretches of text that the uses come from, in rising order.
    """

    vectors: Floats
    views: Floats
    sources: Indices

    @classmethod
    def of(cls, vectors: Floats, sources: Indices | None = None, background: Floats | None = None) -> Sample:
        """Views leave out the `background`, which all words of a corpus share and which hides their senses.

        By default, every use has a source of its own.
        """
        table = padded(vectors)
        views = table if background is None else padded(unit(vectors - background))
        return cls(table, views, np.arange(len(vectors)) if sources is None else sources)

    def select(self, uses: Indices) -> Sample:
        return Sample(take_rows(self.vectors, uses), take_rows(self.views, uses), self.sources[uses])


def cluster_uses(sample: Sample, rule: Rule, seed: int = 0) -> Indices:
    """The sense of each use, numbered from 0 for the commonest. Copies of a use share a sense."""
    if not len(sample.sources):
        return np.empty(0, np.int64)
    clusters = _over_cluster(sample.vectors, max(_FIRST_CLUSTERS, 2 * rule.min_senses), seed)
    senses = _settled(sample.vectors, _merge(sample, clusters, rule)[clusters])
    _, firsts, sizes = np.unique(senses, return_index=True, return_counts=True)
    return np.lexsort((firsts, -sizes)).argsort()[senses]


def stabilities(sample: Sample, senses: Indices, rule: Rule, seed: int) -> Floats:
    """Each half of the sources is clustered afresh. A sense scores its best Jaccard overlap with that."""
    count = int(senses.max()) + 1
    halves, overlaps = np.unique(sample.sources, return_inverse=True)[1] % 2, np.zeros(count, np.float32)
    for half in range(2):
        if len(uses := np.flatnonzero(halves == half)):
            part = sample.select(uses)
            found = cluster_uses(part, rule.exactly(count)._replace(min_uses=rule.min_uses / 2), seed + half)
            nearest = (sample.vectors @ centroids(part.vectors, found).T).argmax(1)
            shared = np.bincount(senses * count + nearest, minlength=count**2).reshape(count, count)
            overlaps += (shared / (shared.sum(0) + shared.sum(1)[:, None] - shared)).max(1) / 2
    return overlaps


def centroids(vectors: Floats, senses: Indices) -> Floats:
    """The unit mean of each sense's vectors."""
    return unit(_sums(vectors, senses))


def _over_cluster(vectors: Floats, count: int, seed: int) -> Indices:
    """Spherical k-means. No cluster is empty."""
    state = new_k_means(seed % 2**64, vectors, count)
    found = spread_centroids(state, state.trials, np.ones(len(vectors), np.float32))
    refine(state.trials[:found], state, _ROUNDS)
    return renumbered(state.labels)


def _merge(sample: Sample, labels: Indices, rule: Rule) -> Indices:
    """The sense of each cluster."""
    sums, sizes = _sums(sample.views, labels).astype(float), np.bincount(labels)
    clusters = Clusters(sums @ sums.T, np.outer(sizes, sizes).astype(float), sizes)
    leave_out_neighbours(sample.views, labels, sample.sources, clusters)
    assignments = np.empty(len(sizes), np.int64)

    def merge(cosine: float) -> Indices:
        counts = float(rule.min_uses), int(rule.min_senses), int(rule.max_senses)
        limits = Limits(float(cosine), float(rule.typical_product), *counts)
        agglomerate(
            Clusters(clusters.products.copy(), clusters.pairs.copy(), sizes.copy()), limits, assignments
        )
        return renumbered(assignments)

    first = rule.same_cosine if rule.first_cosine is None else rule.first_cosine
    senses = merge(first)
    return merge(rule.same_cosine) if senses.any() and first < rule.same_cosine else senses


def _settled(vectors: Floats, senses: Indices) -> Indices:
    """Uses near the edge of a first cluster move to their nearest sense, unless that would empty one."""
    if not senses.any():
        return senses
    state = new_k_means(0, vectors, int(senses.max()) + 1)
    state.trials[:] = centroids(vectors, senses)
    refine(state.trials, state, _SETTLING_ROUNDS)
    return state.labels if np.count_nonzero(np.bincount(state.labels)) == len(state.trials) else senses


def _sums(vectors: Floats, labels: Indices) -> Floats:
    sums = new_table(int(labels.max()) + 1, vectors.shape[1])
    add_by_group(vectors, labels, sums)
    return sums
