"""Finds senses with the `corpus` encoder: uses cluster by topic, and clusters compare as words do."""

import numpy as np

from polyseme.encoders.clustering import Rule, Sample, centroids
from polyseme.encoders.corpus.discriminants import discriminants
from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.encoders.corpus.features import frequency_weights
from polyseme.encoders.protocol import Uses
from polyseme.kernels.tables import Floats, Indices, padded, unit
from polyseme.methods.induced import settings
from polyseme.methods.induced.found import Found
from polyseme.methods.induced.resolution import resolution
from polyseme.methods.shared.excerpts import stretch_length
from polyseme.methods.shared.occurrences import Occurrences
from polyseme.methods.shared.portraits import collocates
from polyseme.methods.shared.splits import split_uses
from polyseme.model.sense_model import SenseModel
from polyseme.text.corpus.encoding import EncodedCorpus


class ContextSplitter:
    """Compares clusters in the directions in which words' contexts differ, where unrelated ones score 0."""

    def __init__(
        self, corpus: EncodedCorpus, encoder: CorpusEncoder, reference: Indices, occurrences: Occurrences
    ) -> None:
        """`reference` has sample positions of ordinary words."""
        self._corpus, self._occurrences, self._resolution = corpus, occurrences, resolution(corpus)
        weights = frequency_weights(corpus.vocabulary.frequencies, settings.CLOSE_HALF_WEIGHT_FREQUENCY)
        self._close = CorpusEncoder(
            settings.CLOSE_WINDOW, unit(encoder.features[:-1]) * weights.astype(np.float32)[:, None]
        )
        features = self._features(reference.ravel(), encoder)
        self._mean, axes, strengths = discriminants(
            features, len(reference), self._resolution.directions_compared
        )
        # Directions in which words hardly differ hold only noise. An ordinary word's mean gets a length of 1.
        kept = np.minimum(strengths / settings.WEAK_STRENGTH, 1)
        self._axes = axes * np.sqrt(kept / max(kept @ strengths, 1e-9))

    def split(self, word: int, max_senses: int, encoder: CorpusEncoder, seed: int) -> Found | None:
        corpus, positions = self._corpus, self._occurrences.of(word)
        features = self._features(positions, encoder)
        sample = Sample(
            padded(features[:, : encoder.features.shape[1]]),
            padded((features - self._mean) @ self._axes),
            positions // stretch_length(len(corpus.tokens)),
        )
        if np.square(sample.views.mean(0)).sum() < settings.MIN_SELECTIVITY:
            return None
        rule = Rule(settings.SAME_COSINE, 1, max_senses=max_senses, first_cosine=self._first_cosine(word))
        split = split_uses(sample, rule, seed)
        if len(split.shares) == 1:
            return None
        keys = centroids(padded(features[:, : encoder.width]), split.senses)
        return Found(
            split.shares,
            split.stabilities,
            keys,
            collocates(corpus.tokens, positions, split.senses, sample.sources, corpus.vocabulary),
        )

    def _features(self, positions: Indices, encoder: CorpusEncoder) -> Floats:
        tokens = self._corpus.tokens
        return np.hstack(
            [encoder.encode_samples(tokens, positions), self._close.encode_samples(tokens, positions, False)]
        )

    def _first_cosine(self, word: int) -> float:
        """Frequent words have more meanings (Zipf 1945), up to the commonest, which occur in every topic."""
        count, vocabulary = self._corpus.vocabulary.counts[word], self._corpus.vocabulary
        if count > settings.GRAMMAR_FREQUENCY * vocabulary.total:
            return self._resolution.first_cosine
        decades = np.log10(max(count / self._resolution.ordinary_count, 1))
        return float(
            min(
                self._resolution.first_cosine + settings.COSINE_PER_DECADE * decades,
                settings.SAME_COSINE,
            )
        )


def plain_sample(model: SenseModel, contexts: Floats, sources: Indices) -> tuple[Sample, Rule]:
    """For any method's contexts of one word. What random text has too is taken out of them."""
    tokens = np.random.default_rng(0).choice(
        len(model), settings.RANDOM_WORDS, p=model.vocabulary.frequencies
    )
    batches = model.encoder.encode(Uses(tokens.astype(np.uint32), np.arange(len(tokens))))
    common = unit(np.sum([batch.sum(0) for batch in batches], 0))
    sample = Sample.of(unit(contexts - np.outer(contexts @ common, common)), sources)
    return sample, Rule(settings.SAME_COSINE_OF_CONTEXTS, float(np.square(sample.views.mean(0)).sum()))
