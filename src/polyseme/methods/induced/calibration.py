"""Sets a selector's temperature on pseudo-words: pairs of words that are treated as two senses of one."""

import numpy as np
lazy from scipy.optimize import minimize_scalar

from polyseme.encoders.corpus.encoder import CorpusEncoder
from polyseme.kernels.tables import unit
from polyseme.methods.shared.occurrences import Occurrences
from polyseme.text.corpus.encoding import EncodedCorpus

_WORDS, _USES = 400, 200
# Wide enough for real text. Text that is easier or smaller than that gives no sound estimate.
_COLDEST, _HOTTEST = 0.02, 0.5


def fit_temperature(corpus: EncodedCorpus, encoder: CorpusEncoder, occurrences: Occurrences) -> float | None:
    """The one under which centroids from half of each word's uses best predict which word the rest are."""

    sampled = len(occurrences.starts) - 1
    words = np.unique(np.linspace(sampled // 100, sampled // 3, _WORDS).astype(int))
    if len(words) < 2:
        return None
    centroids, held_out = [], []
    for word in words:
        positions = occurrences.of(word)
        contexts = encoder.encode_samples(corpus.tokens, positions[:: max(len(positions) // _USES, 1)].copy())
        centroids.append(unit(contexts[: len(contexts) // 2].sum(axis=0)))
        held_out.append(contexts[len(contexts) // 2 :])
    margins = np.concatenate(
        [contexts @ (centroids[at] - centroids[at - 1]) for at, contexts in enumerate(held_out)]
    )

    def loss(temperature: float) -> float:
        return float(np.logaddexp(0, -margins.astype(float) / temperature).mean())

    return float(minimize_scalar(loss, bounds=(_COLDEST, _HOTTEST)).x)
