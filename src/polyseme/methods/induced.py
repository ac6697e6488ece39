"""`induced`: as many senses for each word as its contexts support, with no dictionary."""

import dataclasses

import msgspec
import numpy as np

from polyseme.archive import Arrays
from polyseme.kernels.tables import Floats, new_table, take_rows
from polyseme.methods.calibration import fit_temperature
from polyseme.methods.config import SenseCount, SplitCount
from polyseme.methods.context_space import ContextSpace, neighbour_table
from polyseme.methods.features import context_features, flattening, transform
from polyseme.methods.occurrences import reference_places, sample_occurrences
from polyseme.methods.recipe import Learned
from polyseme.methods.resolution import resolution
from polyseme.methods.retraining import RetrainingConfig, retraining_step
from polyseme.methods.slots import Slots, centre_and_shrink, frequent_words
from polyseme.methods.splitting import Split, Splitter
from polyseme.methods.start_vectors import StartVectors
from polyseme.methods.word2vec import warm_start
from polyseme.model.matcher import Matcher
from polyseme.model.selector import Selector, SelectorSettings, keyed_rows
from polyseme.ragged import owners
from polyseme.training.backend import Step
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory

# The temperature is a stand-in until it has been fitted.
_SELECTOR = SelectorSettings(reach=56, decay=0.93, temperature=0.06)
_USES_SAMPLED = 2000


class InducedConfig(RetrainingConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 7
    split_count: SplitCount | None = None


def train(trainer: Trainer, config: InducedConfig, start: StartVectors | None) -> Learned:
    vocabulary = trainer.corpus.vocabulary
    require_memory(5 * len(vocabulary) + 2 * _words_to_judge(trainer, config), config.vector_size)

    def prepare(arrays: Arrays) -> Step:
        return retraining_step(
            trainer, config, arrays, _selector(arrays), Matcher.plain(vocabulary, arrays["offsets"])
        )

    arrays = trainer.run_stage("induced", config.epochs, lambda: _start(trainer, config, start), prepare)
    slots = Slots(arrays["offsets"], arrays.pop("inputs"), arrays.pop("outputs"), _selector(arrays))
    learned = slots.settle(trainer, config.vector_size)
    centre_and_shrink(learned)
    matrix = flattening(learned.word_vectors, vocabulary.frequencies)
    transform(learned.word_vectors, matrix)
    transform(learned.senses.vectors, matrix)
    assert learned.senses.output_vectors is not None
    transform(learned.senses.output_vectors, np.linalg.inv(matrix))  # Keeps their dot products.
    stabilities = arrays["stabilities"][slots.origins]
    return learned._replace(senses=dataclasses.replace(learned.senses, stabilities=stabilities))


def _words_to_judge(trainer: Trainer, config: InducedConfig) -> int:
    corpus = trainer.corpus
    return frequent_words(corpus.vocabulary, config.split_count or resolution(corpus).split_count)


def _selector(arrays: Arrays) -> Selector:
    settings = msgspec.structs.replace(_SELECTOR, temperature=float(arrays["temperature"][0]))
    return Selector(settings, arrays["features"], arrays["keys"], arrays["biases"], arrays["neighbours"])


def _start(trainer: Trainer, config: InducedConfig, start: StartVectors | None) -> Arrays:
    """Word vectors, then the splits. Each sense starts as a copy of its word."""
    counts = trainer.corpus.vocabulary.counts
    warm = warm_start(trainer, config, config.warm_epochs, start)
    with trainer.saving_on_interrupt():
        space, splits = find_splits(trainer, config, warm["inputs"][:, : config.vector_size])
    sizes = np.ones(len(counts), np.int64)
    sizes[list(splits)] = [len(split.shares) for split in splits.values()]
    offsets = np.cumulative_sum(sizes, include_initial=True)
    words = owners(offsets)
    keys = new_table(keyed_rows(offsets), space.width)
    shares, stabilities = np.ones((2, len(words)), np.float32)
    for word, split in splits.items():
        rows = slice(offsets[word], offsets[word + 1])
        keys[rows], shares[rows], stabilities[rows] = split
    return {
        "offsets": offsets,
        "counts": counts[words] * shares.astype(float),
        "stabilities": stabilities,
        "temperature": np.array([space.settings.temperature]),
        "features": space.features,
        "neighbours": space.neighbours,
        "keys": keys,
        "biases": space.settings.temperature * np.log(shares[: len(keys)]),
        "inputs": take_rows(warm.pop("inputs"), words),
        "outputs": take_rows(warm.pop("outputs"), words),
    }


def find_splits(
    trainer: Trainer, config: InducedConfig, vectors: Floats
) -> tuple[ContextSpace, dict[int, Split]]:
    corpus = trainer.corpus
    reference, frequent = reference_places(corpus), _words_to_judge(trainer, config)
    features = context_features(
        vectors, corpus.vocabulary.frequencies, most_directions=resolution(corpus).topic_directions
    )
    space = ContextSpace(_SELECTOR, features, neighbour_table(corpus, vectors, reference))
    occurrences = sample_occurrences(corpus, frequent, _USES_SAMPLED)
    temperature = fit_temperature(corpus, space, occurrences)
    space = space._replace(settings=msgspec.structs.replace(_SELECTOR, temperature=temperature))
    splitter, splits = Splitter(corpus, space, reference, config.max_senses), {}

    def judge(word: int) -> None:
        if split := splitter.split(word, occurrences.of(word), trainer.seed_for("splitting", word)):
            splits[word] = split

    trainer.run_jobs("splitting words", judge, frequent)
    return space, splits
