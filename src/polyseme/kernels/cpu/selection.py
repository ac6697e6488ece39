"""The linear selector: a sense's score is its key times the context, plus its bias."""

from typing import NamedTuple

import numpy as np

from polyseme.jit import helper, inlined, kernel
from polyseme.kernels.cpu.contexts import Channel, fill_contexts
from polyseme.kernels.cpu.rows import dot
from polyseme.kernels.tables import Floats, Indices, Tokens
from polyseme.text.marks import STARTS_DOCUMENT, WORD


class Keys(NamedTuple):
    """Word w has the senses from offsets[w] to offsets[w + 1]. Rows end with the last ambiguous word's."""

    offsets: Indices
    keys: Floats
    biases: Floats
    temperature: float


@inlined
def senses_of(token: np.uint32, selector: Keys) -> tuple[int, int]:
    """A token's first sense and its number of senses."""
    first = selector.offsets[token & WORD]
    return first, selector.offsets[(token & WORD) + 1] - first


@helper
def score_senses(selector: Keys, first: int, context: Floats, scores: Floats) -> None:
    for sense in range(len(scores)):
        scores[sense] = dot(context, selector.keys[first + sense]) + selector.biases[first + sense]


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


@kernel
def select_senses(
    tokens: Tokens,
    places: Indices,
    channel: Channel,
    selector: Keys,
    contexts: Floats,
    choices: Indices,
    probabilities: Floats,
) -> None:
    """For each of the rising `places`, the likeliest sense, and all its senses' probabilities end to end.

    A long document is read in blocks counted from its start, so that no result depends on what
    else is in the batch or on which other places were asked for.
    """
    block = len(contexts) - 1
    done = written = document_start = document_end = 0
    while done < len(places):
        while document_end <= places[done]:
            document_start, document_end = document_end, _document_end(tokens, document_end)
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
            first, senses = senses_of(tokens[places[done]], selector)
            scores = probabilities[written : written + senses]
            score_senses(selector, first, contexts[slot], scores)
            choices[done] = first + best(scores)
            softmax(scores, selector.temperature, scores)
            written += senses
            done += 1


@inlined
def _document_end(tokens: Tokens, start: int) -> int:
    end = start + 1
    while end < len(tokens) and not tokens[end] & STARTS_DOCUMENT:
        end += 1
    return end
