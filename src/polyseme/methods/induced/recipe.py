"""`induced`: as many senses for each word as its uses support, with no dictionary."""

import dataclasses

import msgspec
import numpy as np
lazy from scipy import sparse

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.encoders.corpus.features import context_features, flattening, transform
from polyseme.encoders.corpus.word_order import word_order_table
from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, new_table, take_rows
from polyseme.methods.config import SenseCount, SplitCount
from polyseme.methods.induced import settings
from polyseme.methods.induced.by_contexts import ContextSplitter
from polyseme.methods.induced.calibration import fit_temperature
from polyseme.methods.induced.entries import Entries, lemmas_and_phrases
from polyseme.methods.induced.found import Found
from polyseme.methods.induced.in_space import SpaceSplitter, Text
from polyseme.methods.induced.resolution import resolution
from polyseme.methods.recipe import Learned
from polyseme.methods.shared.occurrences import reference_positions, sample_occurrences
from polyseme.methods.shared.retraining import RetrainingConfig, retrain
from polyseme.methods.shared.slots import Slots, centre_and_shrink, frequent_words
from polyseme.methods.shared.start_vectors import StartVectors
from polyseme.methods.word2vec.recipe import warm_start
from polyseme.model.labels import Naming, Portrait
from polyseme.model.replacing import CORPUS_TEMPERATURE, key_temperature
from polyseme.model.senses import SenseTable
from polyseme.model.tagging.folding import Folding
from polyseme.model.tagging.selector import Selector, keyed_rows
from polyseme.support.archive import Arrays
from polyseme.support.ragged import offsets_of, owners
from polyseme.training.loop import Trainer
from polyseme.training.memory import require_memory

_MIN_COUNT = 0.1  # A word may have no use outside its phrases.


class InducedConfig(RetrainingConfig, frozen=True, kw_only=True):
    max_senses: SenseCount = 7
    split_count: SplitCount | None = None


def train(
    trainer: Trainer, config: InducedConfig, start: StartVectors | None, text: Text | None = None
) -> Learned:
    """With `text`, the senses are found and tagged in the sense space."""
    vocabulary = trainer.corpus.vocabulary
    min_count = config.split_count or resolution(trainer.corpus).split_count
    require_memory(5 * len(vocabulary) + 2 * frequent_words(vocabulary, min_count), config.vector_size)

    entries = lemmas_and_phrases(trainer, text.english) if text else Entries.of_words(vocabulary)
    words = entries.splittable(min_count)
    arrays = trainer.stage_arrays("induced", lambda: _start(trainer, config, start, entries, words, text))
    encoder = CorpusEncoder(settings.WINDOW, arrays["features"], arrays["neighbours"])
    matcher, temperature = entries.with_senses(arrays["offsets"]), float(arrays["temperature"][0])
    biases = np.float32(temperature) * np.log(_shares(arrays)[matcher.senses])
    selector = Selector(encoder, arrays["keys"], biases, temperature)
    retrain(trainer, config, arrays, selector.among(matcher), config.epochs)

    if text:
        learned, origins = (
            _in_space(entries, arrays, text.encoder.on(None), config.vector_size),
            np.arange(arrays["offsets"][-1]),
        )
    else:
        slots = Slots(arrays["offsets"], arrays.pop("inputs"), arrays.pop("outputs"), selector)
        learned, origins = slots.settle(trainer, config.vector_size), slots.origins
    centre_and_shrink(learned)
    matrix = flattening(learned.word_vectors, learned.senses.vocabulary.frequencies)
    transform(learned.word_vectors, matrix)
    transform(np.asarray(learned.senses.vectors), matrix)
    transform(np.asarray(learned.senses.output_vectors), np.linalg.inv(matrix))  # Keeps their dot products.
    naming = msgspec.json.decode(arrays["naming"].data, type=Naming) if "naming" in arrays else Naming()
    portraits = {
        row: naming.portraits[origin]
        for row, origin in enumerate(origins.tolist())
        if origin in naming.portraits
    }
    senses = dataclasses.replace(
        learned.senses,
        stabilities=arrays["stabilities"][origins],
        naming=Naming(glosses=naming.glosses, portraits=portraits),
    )
    return learned._replace(senses=senses)


def _start(
    trainer: Trainer,
    config: InducedConfig,
    start: StartVectors | None,
    entries: Entries,
    words: Indices,
    text: Text | None,
) -> Arrays:
    """Word vectors, then the splits. Each sense starts as a copy of its word."""
    corpus, warm = trainer.corpus, warm_start(trainer, config, config.warm_epochs, start)
    with trainer.saving_on_interrupt():
        vectors, reference = warm["inputs"][:, : config.vector_size], reference_positions(corpus)
        features = context_features(
            vectors, corpus.vocabulary.frequencies, max_directions=resolution(corpus).topic_directions
        )
        word_order = word_order_table(corpus, vectors, reference)
        trainer.ranks.agree_on(features, word_order)
        encoder = CorpusEncoder(settings.WINDOW, features, word_order)
        sampled = min(int(words.max(initial=0)) + 1, len(corpus.vocabulary))
        occurrences = sample_occurrences(
            corpus, sampled, settings.CALIBRATION_USES if text else settings.USES_SAMPLED
        )
        temperature = fit_temperature(corpus, encoder, occurrences) or CORPUS_TEMPERATURE
        splitter = (
            SpaceSplitter(trainer, entries, words, text)
            if text
            else ContextSplitter(corpus, encoder, reference, occurrences)
        )
        own: dict[int, Found] = {}

        def split_word(number: int) -> None:
            word = int(words[number])
            if senses := splitter.split(
                word, config.max_senses, encoder, trainer.seed_for("splitting", word)
            ):
                own[word] = senses

        trainer.run_jobs("splitting words", split_word, len(words))
        found = dict(sorted(item for share in trainer.ranks.gathered(own) for item in share.items()))
        arrays = _sense_arrays(entries, found, encoder.width, splitter)
    heads = entries.heads[: len(corpus.vocabulary)]
    forms = np.flatnonzero(heads != np.arange(len(heads)))
    arrays["inflections"] = take_rows(warm["inputs"], forms) - warm["inputs"][heads[forms]]
    for name in "inputs", "outputs":
        table, rows = warm.pop(name), owners(arrays["offsets"])
        arrays[name] = take_rows(table, rows)
        arrays[name][rows >= len(heads)] = table[entries.phrases].mean(1)
    return arrays | {
        "temperature": np.array([temperature]),
        "features": features,
        "neighbours": encoder.tables[1],
    }


def _sense_arrays(
    entries: Entries, found: dict[int, Found], width: int, splitter: SpaceSplitter | ContextSplitter
) -> Arrays:
    """An inflected form owns no sense, and a word that was not split owns one."""
    sizes = (entries.heads[: len(entries.counts)] == np.arange(len(entries.counts))).astype(np.int64)
    sizes[list(found)] = [len(senses.shares) for senses in found.values()]
    offsets = np.cumulative_sum(sizes, include_initial=True)
    words = owners(offsets)
    rows, keys = np.flatnonzero(sizes[words] > 1), new_table(keyed_rows(offsets), width)
    shares, stabilities = np.ones((2, len(words)), np.float32)
    for word, senses in found.items():
        own = slice(offsets[word], offsets[word + 1])
        shares[own], stabilities[own], keys[own] = senses[:3]
    arrays: Arrays = {"offsets": offsets, "stabilities": stabilities, "keys": keys}
    like: list[list[str]] = [[]] * len(rows)
    glosses: list[str | None] = [None] * len(rows)
    if isinstance(splitter, SpaceSplitter):
        arrays["space_keys"] = np.vstack(
            [
                new_table(0, WIDTH),
                *(senses.space_keys for senses in found.values() if senses.space_keys is not None),
            ]
        )
        like, glosses = splitter.describe(arrays["space_keys"], words[rows])
    beside = (own for senses in found.values() for own in senses.collocates)
    naming = Naming(
        glosses={row: gloss for row, gloss in zip(rows.tolist(), glosses, strict=True) if gloss},
        portraits=dict(zip(rows.tolist(), map(Portrait, like, beside, strict=True), strict=True)),
    )
    if found:
        arrays["naming"] = np.frombuffer(bytearray(msgspec.json.encode(naming)), np.uint8)
    return arrays | {"counts": entries.counts[words].clip(_MIN_COUNT) * shares.astype(float)}


def _shares(arrays: Arrays) -> Floats:
    words = owners(arrays["offsets"])
    return np.asarray(arrays["counts"] / np.bincount(words, arrays["counts"])[words], np.float32)


def _in_space(entries: Entries, arrays: Arrays, encoder: SpaceEncoder, vector_size: int) -> Learned:
    """The senses' counts are those that their samples suggest. Only an ambiguous word's senses have keys."""
    offsets, shares = arrays["offsets"], _shares(arrays)
    vectors, outputs = (
        np.ascontiguousarray(arrays.pop(name)[:, :vector_size]) for name in ("inputs", "outputs")
    )
    matcher, vocabulary = entries.with_senses(offsets), entries.matcher.vocabulary
    weights = sparse.csr_array(
        (shares[matcher.senses], matcher.senses, matcher.offsets), (len(matcher.heads), len(shares))
    )
    word_vectors: Floats = weights[: len(vocabulary)] @ vectors
    # A form keeps the difference from its lemma that skip-gram found.
    word_vectors[np.diff(offsets) == 0] += arrays["inflections"][:, :vector_size]
    parts, is_keyed = Folding.of(matcher), np.diff(offsets)[owners(offsets)] > 1
    kept = np.flatnonzero(is_keyed[parts.keys])
    folding = Folding(
        offsets_of(owners(parts.offsets)[kept], len(matcher.heads)),
        (is_keyed.cumsum() - 1)[parts.keys[kept]],
        parts.ranks[kept],
    )
    temperature = key_temperature(encoder)
    selector = Selector(
        encoder,
        arrays["space_keys"],
        np.float32(temperature) * np.log(shares[parts.keys[kept]]),
        temperature,
        folding=folding,
    )
    counts = arrays["counts"].round().astype(np.int64)
    return Learned(
        word_vectors, SenseTable(vocabulary, offsets, counts, vectors, outputs, forms=matcher), selector
    )
