"""The gloss encoder: CNN-VMSSG's convolution, from the reading of "lemma: definition" to a key."""

import itertools
from collections.abc import Sequence

import numpy as np

from polyseme.encoders import stored
from polyseme.encoders.space import SpaceEncoder
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, unit
from polyseme.support.archive import Arrays
from polyseme.support.progress import Progress, silent
from polyseme.support.ragged import owners
from polyseme.text.words import split_words

_GLOSSES_AT_ONCE = 1000


def gloss_keys(
    encoder: SpaceEncoder, lemmas: Sequence[str], definitions: Sequence[str], progress: Progress = silent
) -> Floats:
    """(len(lemmas), WIDTH) unit vectors. `fast` holds the network, and also reads English for it."""
    fast = encoder if "gloss.filters" in encoder.arrays else stored.encoder("fast")
    reader, keys = (
        fast if encoder.description.is_english else encoder,
        np.zeros((len(lemmas), WIDTH), np.float32),
    )
    for numbers in itertools.batched(range(len(lemmas)), _GLOSSES_AT_ONCE, strict=False):
        vectors, offsets = read_glosses(
            reader, [lemmas[at] for at in numbers], [definitions[at] for at in numbers]
        )
        keys[np.array(numbers)[np.diff(offsets) > 0]] = _convolve(fast.arrays, vectors, offsets)
        progress("reading glosses", numbers[-1] + 1, len(lemmas))
    return unit(keys)


def read_glosses(
    encoder: SpaceEncoder, lemmas: Sequence[str], definitions: Sequence[str]
) -> tuple[Floats, Indices]:
    """The words' vectors, with a mean square of 1, and the offsets of each gloss among them."""
    words = split_words([f"{lemma}: {text}" for lemma, text in zip(lemmas, definitions, strict=True)], False)
    return encoder.read(words).vectors * np.float32(WIDTH**0.5), words.offsets


def _convolve(arrays: Arrays, vectors: Floats, offsets: Indices) -> Floats:
    """Filters with max pooling over time (Kim 2014), beside the lemma's vector. It skips empty glosses."""
    ends, firsts = offsets[1:][owners(offsets)], offsets[:-1][np.diff(offsets) > 0]
    responses = np.tile(arrays["gloss.biases"], (len(vectors), 1))
    for tap, filters in enumerate(arrays["gloss.filters"]):
        starts = np.flatnonzero(np.arange(len(vectors)) + tap < ends)
        responses[starts] += vectors[starts + tap] @ filters
    pooled = np.maximum.reduceat(responses, firsts).clip(0) if len(firsts) else responses
    return np.asarray(np.hstack([pooled, vectors[firsts]]) @ arrays["gloss.output"] + arrays["gloss.offset"])
