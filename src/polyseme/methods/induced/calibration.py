"""Sets a selector's temperature on pseudo-words: pairs of words that are treated as two senses of one."""

import numpy as np
lazy from scipy.optimize import minimize_scalar

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.kernels.tables import unit
from polyseme.methods.induced import settings
from polyseme.methods.shared.occurrences import Occurrences
from polyseme.text.corpus.encoding import EncodedCorpus


def fit_temperature(corpus: EncodedCorpus, encoder: CorpusEncoder, occurrences: Occurrences) -> float | None:
    """Temperature scaling: centroids from half of each word's uses predict which word the rest are."""
    sampled = len(occurrences.offsets) - 1
    words = np.unique(np.linspace(sampled // 100, sampled // 3, settings.CALIBRATION_WORDS).astype(int))
    if len(words) < 2:
        return None
    centroids, held_out = [], []
    for word in words:
        positions = occurrences.of(word)
        stride = max(len(positions) // settings.CALIBRATION_USES, 1)
        contexts = encoder.encode_samples(corpus.tokens, positions[::stride].copy())
        centroids.append(unit(contexts[: len(contexts) // 2].sum(axis=0)))
        held_out.append(contexts[len(contexts) // 2 :])
    margins = np.concatenate([uses @ (centroids[at] - centroids[at - 1]) for at, uses in enumerate(held_out)])

    def loss(temperature: float) -> float:
        return float(np.logaddexp(0, -margins.astype(float) / temperature).mean())

    return float(minimize_scalar(loss, bounds=settings.TEMPERATURE_BOUNDS).x)
