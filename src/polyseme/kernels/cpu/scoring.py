"""The linear selector: a sense's score is its key times the context, plus its bias."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import dot, dot_bytes, prefetch_bytes, prefetch_row
from polyseme.kernels.cpu.simd import load
from polyseme.kernels.network_shape import WIDTH
from polyseme.kernels.tables import Floats, Indices, Quantised, Tokens
from polyseme.support.jit import SHORT_IN_WORDS, helper, inlined, tagging_kernel
from polyseme.text.marks import BOUNDS, WORD

_SLOTS_AHEAD = 2


class Candidates(NamedTuple):
    """Entry e has the candidates from offsets[e] to offsets[e + 1]. Each has a bias, and a sense's key."""

    offsets: Indices
    senses: Indices
    keys: Floats
    biases: Floats
    temperature: float
    by_inverse_distance: bool = False


class Parts(NamedTuple):
    """The candidates of the sense space. Entry e has those from offsets[e] to offsets[e + 1]."""

    keys: Quantised
    offsets: Indices
    key_rows: Indices
    kinds: NDArray[np.uint8]
    log_priors: Floats


@inlined
def senses_of(token: np.uint32, selector: Candidates) -> tuple[int, int]:
    """A token's first candidate and its number of candidates."""
    first = selector.offsets[token & WORD]
    return first, selector.offsets[(token & WORD) + 1] - first


@inlined
def score_senses(selector: Candidates, first: int, context: Floats, scores: Floats) -> None:
    for rank in range(len(scores)):
        key = selector.keys[np.uint64(selector.senses[first + rank])]
        scores[rank] = dot(context, key) + selector.biases[first + rank]


@helper
def find_ambiguous(entries: Tokens, selector: Candidates, senses: Tokens, positions: Indices) -> int:
    """Gives every token its first sense, and lists and counts those that have more."""
    found = 0
    for at in range(len(entries)):
        first, count = senses_of(entries[at], selector)
        senses[at] = selector.senses[first] | (entries[at] & BOUNDS)
        positions[found] = at
        found += count > 1
    return found


@helper
def prefetch_senses(
    table: Floats, entries: Tokens, positions: Indices, slot: int, selector: Candidates
) -> None:
    """Prefetches the rows that a slightly later slot will need."""
    _prefetch_candidates(table, entries[positions[min(slot + _SLOTS_AHEAD, len(positions) - 1)]], selector)


@inlined
def _prefetch_candidates(table: Floats, entry: np.uint32, selector: Candidates) -> None:
    first, count = senses_of(entry, selector)
    for candidate in range(first, first + count):
        prefetch_row(table[selector.senses[candidate]])


@inlined
def best(scores: Floats) -> int:
    """The argmax. Ties go to the first."""
    top = 0
    for sense in range(1, len(scores)):
        if scores[sense] > scores[top]:
            top = sense
    return top


@helper
def softmax(scores: Floats, temperature: float, probabilities: Floats) -> None:
    highest, total = scores[best(scores)], np.float32(0)
    for sense in range(len(scores)):
        # The C library's, since NumPy's own rounds differently when this is interpreted.
        probabilities[sense] = math.exp(np.float64((scores[sense] - highest) / np.float32(temperature)))
        total += probabilities[sense]
    for sense in range(len(scores)):
        probabilities[sense] /= total


@helper
def _weigh_by_inverse_distance(cosines: Floats) -> None:
    total = np.float32(0)
    for sense in range(len(cosines)):
        cosines[sense] = 1 / max(1 - np.float64(cosines[sense]), 1e-6)
        total += cosines[sense]
    for sense in range(len(cosines)):
        cosines[sense] /= total


@tagging_kernel(SHORT_IN_WORDS)
def score_uses(
    vectors: Floats,
    entries: Tokens,
    candidates: Candidates,
    ranks: Indices,
    probabilities: Floats,
    only_ranks: bool,
) -> None:
    """For each use's entry and vector: the likeliest candidate's rank, and all probabilities end to end.

    With `only_ranks`, `probabilities` is just scratch.
    """
    written = 0
    for use in range(len(vectors)):
        _prefetch_candidates(candidates.keys, entries[min(use + _SLOTS_AHEAD, len(vectors) - 1)], candidates)
        first, count = senses_of(entries[use], candidates)
        scores = probabilities[written : written + count]
        score_senses(candidates, first, vectors[use], scores)
        ranks[use] = best(scores)
        if only_ranks:
            continue
        if candidates.by_inverse_distance:
            _weigh_by_inverse_distance(scores)
        else:
            softmax(scores, candidates.temperature, scores)
        written += count


@tagging_kernel(SHORT_IN_WORDS)
def score_parts(
    vectors: Floats,
    entries: Indices,
    parts: Parts,
    kind_scores: Floats,
    weights: tuple[float, float],
    probabilities: Floats,
    chosen: Indices,
    cosines: Floats,
) -> None:
    """Adds each part's weighted cosine and log prior, and its kind's score, to `probabilities`, then softmax.

    For each use with parts, fills in the best, then its cosine with that and with the nearest key.
    """
    written, (scale, prior_weight) = 0, weights
    for use, entry in enumerate(entries):
        soon = max(entries[min(use + _SLOTS_AHEAD, len(entries) - 1)], 0)
        for row in parts.key_rows[parts.offsets[soon] : parts.offsets[soon + 1]]:
            prefetch_bytes(parts.keys, row)
        if entry < 0 or parts.offsets[entry] == parts.offsets[entry + 1]:
            continue
        first, top, nearest = parts.offsets[entry], 0, np.float32(-1)
        scores = probabilities[written : written + parts.offsets[entry + 1] - first]
        vector = load(vectors[use], 0, WIDTH)
        for rank in range(len(scores)):
            part = first + rank
            cosine = dot_bytes(vector, parts.keys, parts.key_rows[part])
            prior = np.float32(prior_weight) * parts.log_priors[part] + kind_scores[use, parts.kinds[part]]
            scores[rank] += np.float32(scale) * cosine + prior
            nearest = max(nearest, cosine)
            if not rank or scores[rank] > scores[top]:
                top, cosines[use, 0] = rank, cosine
        chosen[use], cosines[use, 1] = first + top, nearest
        softmax(scores, 1.0, scores)
        written += len(scores)
