"""Clusters each ambiguous word's contexts, to give a selector its first keys."""

import threading

import numpy as np

from polyseme.kernels.cpu.clusters.contexts import BytePooling, cluster_contexts, new_scratch, new_workspace
from polyseme.kernels.cpu.contexts import Pooling
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, new_table
from polyseme.methods.shared.occurrences import sample_occurrences
from polyseme.training.loop import Trainer

_CONTEXTS_PER_WORD = 1000  # Bounds the time of clustering. Hand-set, not tuned.


def context_centroids(trainer: Trainer, pooling: Pooling, words: int, k: int) -> tuple[Floats, Floats]:
    """Spherical k-means for the top `words`: `k` unit centroids each, and their shares (0 if unused)."""
    trainer.ranks.agree_on(pooling.features)
    tokens, rounded = trainer.corpus.tokens, BytePooling.of(pooling)
    occurrences = sample_occurrences(trainer.corpus, words, _CONTEXTS_PER_WORD)
    centroids = new_table(words * k, WIDTH).reshape(words, k, WIDTH)
    sizes, thread = np.zeros((words, k), np.int64), threading.local()

    def cluster(word: int) -> None:
        if not hasattr(thread, "scratch"):
            thread.scratch = new_scratch(_CONTEXTS_PER_WORD)
        seed = trainer.seed_for("centroids", word)
        sample = np.random.default_rng(seed).permutation(occurrences.of(word))
        workspace = new_workspace(seed, thread.scratch, len(sample), k)
        cluster_contexts(tokens, sample, rounded, workspace, centroids[word], sizes[word])

    trainer.run_jobs("clustering", cluster, words)
    trainer.ranks.add_up(centroids, sizes)
    shares = (sizes / np.diff(occurrences.offsets)[:, None]).astype(np.float32)
    return centroids[..., : pooling.features.shape[1]], shares
