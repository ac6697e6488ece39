"""Clusters each ambiguous word's contexts, to give a selector its first keys."""

import numpy as np

from polyseme.kernels.cpu.clustering import cluster_contexts, new_workspace, sample_places
from polyseme.kernels.cpu.contexts import Channel
from polyseme.kernels.tables import Floats, new_table
from polyseme.training.loop import Trainer

_CONTEXTS_PER_WORD = 500


def context_centroids(trainer: Trainer, channel: Channel, words: int, clusters: int) -> Floats:
    """`clusters` unit rows for each of the first `words` words."""
    tokens, counts = trainer.corpus.tokens, trainer.corpus.vocabulary.counts
    width = channel.features.shape[1]
    places = np.zeros((words, _CONTEXTS_PER_WORD), np.int64)
    sample_places(tokens, counts, np.zeros(words, np.int64), places)
    centroids = new_table(words * clusters, width)

    def cluster(word: int) -> None:
        sample = places[word, : counts[word]]
        workspace = new_workspace(trainer.seed_for("centroids", word), len(sample), clusters, width)
        cluster_contexts(tokens, sample, channel, workspace, centroids[word * clusters :][:clusters])

    trainer.run_jobs("clustering", cluster, words)
    return centroids
