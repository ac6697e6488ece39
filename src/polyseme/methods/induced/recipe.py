"""`induced`: as many senses for each word as its contexts support, with no dictionary."""

import dataclasses

import numpy as np

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.encoders.corpus.features import context_features, flattening, transform
from polyseme.encoders.corpus.word_order import word_order_table
from polyseme.kernels.tables import Floats, new_table, take_rows
from polyseme.methods.config import SenseCount, SplitCount
from polyseme.methods.induced import settings
from polyseme.methods.induced.calibration import fit_temperature
from polyseme.methods.induced.resolution import resolution
from polyseme.methods.induced.splitting import Split, Splitter
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.occurrences import reference_positions, sample_occurrences
from polyseme.methods.shared.retraining import RetrainingConfig, retrain
from polyseme.methods.shared.slots import Slots, centre_and_shrink, frequent_words
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.matcher import Matcher
from polyseme.model.tagging.selector import Selector, keyed_rows
from polyseme.support.archive import Arrays
from polyseme.support.ragged import owners
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory


class InducedConfig(RetrainingConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 7
    split_count: SplitCount | None = None


def train(trainer: Trainer, config: InducedConfig, start: StartVectors | None) -> Learned:
    vocabulary = trainer.corpus.vocabulary
    require_memory(5 * len(vocabulary) + 2 * _splittable_words(trainer, config), config.vector_size)

    arrays = trainer.stage_arrays("induced", lambda: _start(trainer, config, start))
    matcher = Matcher.plain(vocabulary, arrays["offsets"])
    retrain(trainer, config, arrays, _selector(arrays).among(matcher), config.epochs)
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


def _splittable_words(trainer: Trainer, config: InducedConfig) -> int:
    corpus = trainer.corpus
    return frequent_words(corpus.vocabulary, config.split_count or resolution(corpus).split_count)


def _selector(arrays: Arrays) -> Selector:
    encoder = CorpusEncoder(settings.WINDOW, arrays["features"], arrays["neighbours"])
    return Selector(encoder, arrays["keys"], arrays["biases"], float(arrays["temperature"][0]))


def _start(trainer: Trainer, config: InducedConfig, start: StartVectors | None) -> Arrays:
    """Word vectors, then the splits. Each sense starts as a copy of its word."""
    counts = trainer.corpus.vocabulary.counts
    warm = warm_start(trainer, config, config.warm_epochs, start)
    with trainer.saving_on_interrupt():
        encoder, temperature, splits = find_splits(trainer, config, warm["inputs"][:, : config.vector_size])
    sizes = np.ones(len(counts), np.int64)
    sizes[list(splits)] = [len(split.shares) for split in splits.values()]
    offsets = np.cumulative_sum(sizes, include_initial=True)
    words = owners(offsets)
    keys = new_table(keyed_rows(offsets), encoder.width)
    shares, stabilities = np.ones((2, len(words)), np.float32)
    for word, split in splits.items():
        rows = slice(offsets[word], offsets[word + 1])
        keys[rows], shares[rows], stabilities[rows] = split
    return {
        "offsets": offsets,
        "counts": counts[words] * shares.astype(float),
        "stabilities": stabilities,
        "temperature": np.array([temperature]),
        "features": encoder.features,
        "neighbours": encoder.tables[1],
        "keys": keys,
        "biases": temperature * np.log(shares[: len(keys)]),
        "inputs": take_rows(warm.pop("inputs"), words),
        "outputs": take_rows(warm.pop("outputs"), words),
    }


def find_splits(
    trainer: Trainer, config: InducedConfig, vectors: Floats
) -> tuple[CorpusEncoder, float, dict[int, Split]]:
    corpus = trainer.corpus
    reference, frequent = reference_positions(corpus), _splittable_words(trainer, config)
    directions = resolution(corpus).topic_directions
    features = context_features(vectors, corpus.vocabulary.frequencies, max_directions=directions)
    encoder = CorpusEncoder(settings.WINDOW, features, word_order_table(corpus, vectors, reference))
    occurrences = sample_occurrences(corpus, frequent, settings.USES_SAMPLED)
    temperature = fit_temperature(corpus, encoder, occurrences) or settings.FALLBACK_TEMPERATURE
    splitter, splits = Splitter(corpus, encoder, temperature, reference, config.max_senses), {}

    def split_word(word: int) -> None:
        if split := splitter.split(word, occurrences.of(word), trainer.seed_for("splitting", word)):
            splits[word] = split

    trainer.run_jobs("splitting words", split_word, frequent)
    return encoder, temperature, splits
