"""How a stage's passes over the corpus are cut up: into chunks, steps of those, and rounds of steps."""

import itertools
import math

import numpy as np

from polyseme.kernels.tables import Tokens
from polyseme.text.marks import STARTS_PASSAGE

_SHORTEST_CHUNK, _LONGEST_CHUNK, _CHUNKS_WANTED = 1_000, 50_000, 200
# A small corpus needs many passes, and can afford them.
_TOKENS_WANTED, _MIN_EPOCHS, _MAX_EPOCHS = 10_000_000, 3, 30
# The learning rate and a GPU's selector change only between steps, and ranks synchronise between rounds.
_MIN_STEPS, _MIN_ROUNDS, _MAX_STEPS_IN_ROUND = 48, 48, 8


def epochs_for(tokens: int, minimum: int = _MIN_EPOCHS) -> int:
    return min(max(math.ceil(_TOKENS_WANTED / tokens), minimum), _MAX_EPOCHS)


def cut_into_chunks(tokens: Tokens) -> list[Tokens]:
    """Chunks of similar size whatever the lines' lengths, cut between documents where one ends nearby."""
    size = min(max(len(tokens) // _CHUNKS_WANTED, _SHORTEST_CHUNK), _LONGEST_CHUNK)
    offsets = [0]
    while (cut := offsets[-1] + size) < len(tokens) - size // 2:
        offsets.append(cut + int(np.argmax(tokens[cut : cut + size // 2] >= STARTS_PASSAGE)))
    return [tokens[start:end] for start, end in itertools.pairwise([*offsets, len(tokens)])]


def chunks_per_step(chunks: list[Tokens], max_tokens: int, total: int) -> int:
    """How many of a rank's `total` chunks make one step of at most `max_tokens`."""
    return max(min(max_tokens // len(chunks[0]), total // _MIN_STEPS), 1)


def steps_per_round(steps: int, at_once: int) -> int:
    """How many of a rank's `steps` it takes between exchanges, when it runs `at_once` in parallel."""
    return at_once * min(max(steps // (at_once * _MIN_ROUNDS), 1), _MAX_STEPS_IN_ROUND)


def joined(chunks: list[Tokens]) -> Tokens:
    return chunks[0] if len(chunks) == 1 else np.concatenate(chunks)
