"""Clusters each ambiguous word's contexts, to give a selector its first keys."""

import numpy as np

from polyseme.kernels.cpu.clusters.contexts import cluster_contexts, new_workspace
from polyseme.kernels.cpu.contexts import Pooling
from polyseme.kernels.tables import Floats, new_table
from polyseme.methods.shared.occurrences import sample_occurrences
from polyseme.training.loop import Trainer

_CONTEXTS_PER_WORD = 1000  # Bounds the time of clustering. Hand-set, not tuned.


def context_centroids(trainer: Trainer, pooling: Pooling, words: int, k: int) -> tuple[Floats, Floats]:
    """Spherical k-means for the top `words`: `k` unit centroids each, and their shares (0 if unused)."""
    tokens, width = trainer.corpus.tokens, pooling.features.shape[1]
    trainer.ranks.agree_on(pooling.features)
    occurrences = sample_occurrences(trainer.corpus, words, _CONTEXTS_PER_WORD)
    centroids = new_table(words * k, width).reshape(words, k, width)
    sizes = np.zeros((words, k), np.int64)

    def cluster(word: int) -> None:
        sample = occurrences.of(word)
        workspace = new_workspace(trainer.seed_for("centroids", word), len(sample), k, width)
        cluster_contexts(tokens, sample, pooling, workspace, centroids[word], sizes[word])

    trainer.run_jobs("clustering", cluster, words)
    trainer.ranks.add_up(centroids, sizes)
    return centroids, (sizes / np.diff(occurrences.offsets)[:, None]).astype(np.float32)
