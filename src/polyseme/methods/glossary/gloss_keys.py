"""The gloss encoder: a linear map from the encoder's reading of "lemma: definition" to a key."""

import itertools
from collections.abc import Sequence

import numpy as np

from polyseme.encoders import stored
from polyseme.encoders.space import GLOSS_MAP, WIDTH, SpaceEncoder
from polyseme.kernels.tables import Floats, unit
from polyseme.lexicon.universal import PROPN
from polyseme.support.progress import Progress, silent
from polyseme.support.ragged import owners, ranks
from polyseme.text.words import split_words

_GLOSSES_AT_ONCE = 1000
# A definition names its genus first, so each content word counts this much less than the one before.
_DECAY = 0.9


def gloss_keys(
    encoder: SpaceEncoder, lemmas: Sequence[str], definitions: Sequence[str], progress: Progress = silent
) -> Floats:
    """(len(lemmas), WIDTH) unit vectors. The map was fitted to `fast`, so that reads English glosses."""
    if encoder.description.base and encoder.description.is_english:
        encoder = stored.encoder("fast")
    return unit(gloss_features(encoder, lemmas, definitions, progress) @ encoder.arrays[GLOSS_MAP])


def gloss_features(
    encoder: SpaceEncoder, lemmas: Sequence[str], definitions: Sequence[str], progress: Progress = silent
) -> Floats:
    """Side by side: the lemma's vector, a weighted mean of the definition's content words, and 1."""
    sums = np.zeros((len(lemmas), 2, WIDTH), np.float32)
    for numbers in itertools.batched(range(len(lemmas)), _GLOSSES_AT_ONCE, strict=False):
        words = split_words([f"{lemmas[number]}: {definitions[number]}" for number in numbers], False)
        vectors, classes = encoder.read(words)
        glosses = np.array(numbers)[owners(words.offsets)]
        is_defining = (
            words.starts > np.array([len(lemmas[number]) for number in numbers])[glosses - numbers[0]]
        )
        content = classes[:, : PROPN + 1].sum(1) * is_defining
        before = content.cumsum(dtype=np.float64) - content
        weights = np.where(
            is_defining,
            content * _DECAY ** (before - before[np.arange(len(before)) - ranks(words.offsets)]),
            1,
        )
        np.add.at(
            sums, (glosses, is_defining.astype(np.int64)), vectors * weights[:, None].astype(np.float32)
        )
        progress("reading glosses", numbers[-1] + 1, len(lemmas))
    return np.hstack([unit(sums).reshape(len(sums), -1), np.ones((len(sums), 1), np.float32)])
