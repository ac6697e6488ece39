"""The linear selector: a sense's score is its key times the context, plus its bias."""

from typing import NamedTuple

import numpy as np

from polyseme.jit import helper, inlined, kernel
from polyseme.kernels.cpu.contexts import Channel, fill_contexts
from polyseme.kernels.cpu.neighbours import neighbour_context
from polyseme.kernels.cpu.rows import dot, prefetch_row
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.text.marks import BOUNDS, STARTS_PASSAGE, WORD

_SLOTS_AHEAD = 2


class Keys(NamedTuple):
    """Entry e has the candidates from offsets[e] to offsets[e + 1]. Each has a bias and a keyed sense."""

    offsets: Indices
    senses: Indices
    keys: Floats
    biases: Floats
    temperature: float
    by_inverse_distance: bool = False


@inlined
def senses_of(token: np.uint32, selector: Keys) -> tuple[int, int]:
    """A token's first candidate and its number of candidates."""
    first = selector.offsets[token & WORD]
    return first, selector.offsets[(token & WORD) + 1] - first


@helper
def score_senses(selector: Keys, first: int, context: Floats, scores: Floats) -> None:
    for rank in range(len(scores)):
        key = selector.keys[np.uint64(selector.senses[first + rank])]
        scores[rank] = dot(context, key) + selector.biases[first + rank]


@helper
def find_ambiguous(entries: Tokens, selector: Keys, senses: Tokens, places: Indices) -> int:
    """Gives every token its first sense, and lists and counts those that have more."""
    found = 0
    for at in range(len(entries)):
        first, count = senses_of(entries[at], selector)
        senses[at] = selector.senses[first] | (entries[at] & BOUNDS)
        places[found] = at
        found += count > 1
    return found


@helper
def prefetch_senses(table: Floats, entries: Tokens, places: Indices, slot: int, selector: Keys) -> None:
    """Fetches the rows that a slightly later slot will need."""
    first, count = senses_of(entries[places[min(slot + _SLOTS_AHEAD, len(places) - 1)]], selector)
    for candidate in range(first, first + count):
        prefetch_row(table[selector.senses[candidate]])


@inlined
def best(scores: Floats) -> int:
    """Ties go to the first."""
    top = 0
    for sense in range(1, len(scores)):
        if scores[sense] > scores[top]:
            top = sense
    return top


@helper
def softmax(scores: Floats, temperature: float, probabilities: Floats) -> None:
    highest, total = scores[best(scores)], np.float32(0)
    for sense in range(len(scores)):
        probabilities[sense] = np.exp((scores[sense] - highest) / np.float32(temperature))
        total += probabilities[sense]
    for sense in range(len(scores)):
        probabilities[sense] /= total


@helper
def _weigh_by_inverse_distance(cosines: Floats) -> None:
    total = np.float32(0)
    for sense in range(len(cosines)):
        cosines[sense] = 1 / max(1 - cosines[sense], 1e-6)
        total += cosines[sense]
    for sense in range(len(cosines)):
        cosines[sense] /= total


@kernel
def select_senses(
    channel: Channel,
    neighbours: Floats,
    selector: Keys,
    tokens: Tokens,
    entries: Tokens,
    places: Indices,
    contexts: Floats,
    near: Floats,
    choices: Indices,
    probabilities: Floats,
) -> None:
    """For each of the rising `places`, the likeliest candidate's rank, and all probabilities end to end.

    `tokens` and `entries` are one text: the first gives the contexts, and the second the candidates.
    A long document is read in blocks counted from its start, so that no result depends on what
    else is in the batch or on which other places were asked for.
    """
    block = len(contexts) - 1
    done = written = document_start = document_end = 0
    while done < len(places):
        while document_end <= places[done]:
            document_start, document_end = document_end, _passage_end(tokens, document_end)
        start = places[done] - (places[done] - document_start) % block
        end = min(start + block, document_end)
        start = max(start - channel.reach, document_start)
        nearby = tokens[start : min(end + channel.reach, document_end)]
        count = 0
        while done + count < len(places) and places[done + count] < end:
            choices[done + count] = places[done + count] - start
            count += 1
        fill_contexts(nearby, choices[done : done + count], channel, contexts)
        for slot in range(count):
            first, senses = senses_of(entries[places[done]], selector)
            scores = probabilities[written : written + senses]
            score_senses(selector, first, contexts[slot], scores)
            if len(near):
                neighbour_context(tokens, places[done], neighbours, near)
                for rank in range(senses):
                    scores[rank] += dot(
                        near, selector.keys[selector.senses[first + rank], contexts.shape[1] :]
                    )
            choices[done] = best(scores)
            if selector.by_inverse_distance:
                _weigh_by_inverse_distance(scores)
            else:
                softmax(scores, selector.temperature, scores)
            written += senses
            done += 1


@inlined
def _passage_end(tokens: Tokens, start: int) -> int:
    end = start + 1
    while end < len(tokens) and not tokens[end] & STARTS_PASSAGE:
        end += 1
    return end
