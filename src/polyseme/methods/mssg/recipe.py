"""The default recipes of MSSG and NP-MSSG, and the clustering stage that VMSSG shares with them."""

from typing import Annotated, NamedTuple

import numpy as np
from msgspec import Meta

from polyseme.encoders.corpus.encoder import ContextWindow, CorpusEncoder
from polyseme.encoders.corpus.features import context_features
from polyseme.kernels.cpu.scoring import Candidates
from polyseme.kernels.cpu.steps.mssg import Clusters, Mssg
from polyseme.kernels.cpu.steps.skipgram import Embeddings, new_objective
from polyseme.kernels.tables import Floats, Indices, new_table, take_rows
from polyseme.methods.config import Config, Negative, SenseCount, SplitCount, WarmStartConfig
from polyseme.methods.mssg import settings
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.centroids import context_centroids
from polyseme.methods.shared.retraining import over_entries
from polyseme.methods.shared.slots import Slots, centre_and_shrink, frequent_words
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.selector import Rule, Selector
from polyseme.support.archive import Arrays
from polyseme.support.ragged import owners
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory
from polyseme.training.passes import epochs_for

type Cosine = Annotated[float, Meta(ge=-1, le=1)]


class ClusteringConfig(WarmStartConfig, frozen=True, kw_only=True):
    negative: Negative = 14  # The CPU's tile holds this many negatives at no extra cost.


class MssgConfig(ClusteringConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 4
    split_count: SplitCount = 100


class NpMssgConfig(MssgConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 5
    new_sense_below: Cosine = -0.05


class Stage(NamedTuple):
    """How the shared stage runs. Its arrays are those that `_assemble` names."""

    matcher: Matcher
    window: ContextWindow
    temperature: float
    anchoring: float = 0.0


def run_stage(trainer: Trainer, config: Config, stage: Stage, arrays: Arrays) -> None:
    matcher = stage.matcher
    objective = new_objective(config.window, config.negative, config.sample, trainer.corpus.vocabulary.counts)
    keep = np.append(objective.sampler.keep, np.float32(0))[matcher.heads]
    objective = objective._replace(sampler=objective.sampler._replace(keep=keep))
    step = over_entries(trainer.backend.mssg(_assemble(arrays, stage), objective, config.alpha), matcher)
    # The vectors are warm and the clusters only average, so with enough text one pass will do.
    epochs = config.epochs or epochs_for(trainer.corpus.tokens_read, minimum=1)
    trainer.run_stage(arrays, step, epochs, trained=("senses", "outputs", "centroids", "masses"))


def _assemble(arrays: Arrays, stage: Stage) -> Mssg:
    embeddings = Embeddings(arrays["senses"], arrays["outputs"])
    pooling = stage.window.pooling(arrays["features"])
    return Mssg(embeddings, pooling, clusters_of(arrays, stage), stage.matcher.heads)


def clusters_of(arrays: Arrays, stage: Stage) -> Clusters:
    """Only VMSSG's default has anchors."""
    matcher, centroids = stage.matcher, arrays["centroids"]
    selector = Candidates(matcher.offsets, matcher.senses, centroids, arrays["biases"], stage.temperature)
    return Clusters(selector, arrays["masses"], arrays.get("anchors", centroids), stage.anchoring)


def train(trainer: Trainer, config: MssgConfig, start: StartVectors | None) -> Learned:
    vocabulary = trainer.corpus.vocabulary
    frequent = frequent_words(vocabulary, config.split_count)
    offsets = even_offsets(len(vocabulary), frequent, config.max_senses)
    require_memory(3 * offsets[-1] + 2 * len(vocabulary), config.vector_size)

    def new_arrays() -> Arrays:
        warm = warm_start(trainer, config, config.warm_epochs, start)
        features = context_features(warm["inputs"][:, : config.vector_size], vocabulary.frequencies)
        if isinstance(config, NpMssgConfig):
            clusters = unopened(frequent * config.max_senses, features.shape[1], config.new_sense_below)
        else:
            pooling = settings.WINDOW.pooling(features)
            clusters = _seeded(*context_centroids(trainer, pooling, frequent, config.max_senses))
        senses = take_rows(warm["inputs"], owners(offsets))
        return clusters | {"senses": senses, "outputs": warm["outputs"], "features": features}

    stage = Stage(Matcher.plain(vocabulary, offsets), settings.WINDOW, settings.TEMPERATURE)
    arrays = trainer.stage_arrays("mssg", new_arrays)
    run_stage(trainer, config, stage, arrays)
    learned = into_slots(arrays, stage).settle(trainer, config.vector_size)
    centre_and_shrink(learned)
    return learned


def even_offsets(words: int, frequent: int, senses: int) -> Indices:
    """The first `frequent` words have `senses` slots each, and the rest one."""
    return np.cumulative_sum(np.where(np.arange(words) < frequent, senses, 1), include_initial=True)


def unopened(clusters: int, width: int, threshold: float) -> Arrays:
    """Empty clusters. One opens when a context's cosine with all open ones is under `threshold` (lambda)."""
    return {
        "centroids": new_table(clusters, width),
        "masses": np.zeros(clusters),
        "biases": np.full(clusters, threshold, np.float32),
    }


def _seeded(centroids: Floats, shares: Floats) -> Arrays:
    """The clusters that k-means found. Those that it merged away stay closed."""
    clusters = unopened(shares.size, centroids.shape[-1], settings.CLOSED_BIAS)
    found = np.flatnonzero(shares)
    clusters["centroids"][found] = centroids[shares > 0]
    clusters["masses"][found] = settings.SEED_MASS
    clusters["biases"][found] = 0
    return clusters


def into_slots(arrays: Arrays, stage: Stage, rule: Rule = "softmax") -> Slots:
    """Empties `arrays`, so that each table's memory is free as soon as it is replaced."""
    biases = np.where(arrays["masses"] > 0, arrays["biases"], np.float32(settings.CLOSED_BIAS))
    encoder = CorpusEncoder(stage.window, arrays.get("features", arrays["outputs"]))
    selector = Selector(encoder, arrays["centroids"], biases, stage.temperature, rule)
    slots = Slots(stage.matcher.offsets, arrays["senses"], None, selector)
    arrays.clear()
    return slots
