"""The kernels' mathematics in plain NumPy."""

import numpy as np

from polyseme.text.marks import (
    AFTER_BREAK,
    NEW_PASSAGE,
    NEW_SENTENCE,
    STARTS_PASSAGE,
    STARTS_SENTENCE,
    WORD,
)


def sigmoid(scores):
    return 1 / (1 + np.exp(-scores))


def softmax(scores):
    powers = np.exp(scores - scores.max())
    return powers / powers.sum()


def tile_step(inputs, outputs, input_rows, output_rows, positive, weight, rate, max_error=np.inf):
    old_inputs, old_outputs = inputs[input_rows], outputs[output_rows]
    errors = positive - weight * sigmoid(old_outputs @ old_inputs.T)
    gradients = errors * rate * min(1, max_error / max(abs(errors).sum(), 1e-30))
    np.add.at(inputs, input_rows, gradients.T @ old_outputs)
    np.add.at(outputs, output_rows, gradients @ old_inputs)


def groups(tokens, mark):
    return np.cumsum(tokens & mark > 0)


def pair_weights(tokens, window):
    """How much each two tokens count as neighbours."""
    distances = abs(np.subtract.outer(np.arange(len(tokens)), np.arange(len(tokens))))
    sentences = groups(tokens, STARTS_SENTENCE)
    return (
        np.maximum(window + 1 - distances, 0)
        / window
        * (distances > 0)
        * np.equal.outer(sentences, sentences)
    )


def skipgram(inputs, outputs, targets, tokens, objective, noise, rate, per_tile):
    """All noise is the row `noise`."""
    weights = pair_weights(tokens, objective.window)
    for first in range(0, len(tokens), per_tile):
        positive = weights[:, first : first + per_tile]
        weight = np.vstack([positive, objective.negative * positive.sum(axis=0)])
        rows = targets[first : first + per_tile], [*tokens & WORD, noise]
        tile_step(
            inputs, outputs, *rows, np.pad(positive, [(0, 1), (0, 0)]), weight, rate, objective.max_error
        )


def context(tokens, at, features, reach, decay, padded=True):
    distances = abs(np.arange(len(tokens)) - at)
    if decay:
        documents = groups(tokens, STARTS_PASSAGE)
        total = (decay**distances * (distances > 0) * (documents == documents[at])) @ features[tokens & WORD]
        return total / (np.linalg.norm(total) or 1)
    sentences = groups(tokens, STARTS_SENTENCE)
    near = (distances <= reach) & (sentences == sentences[at])
    if not padded:
        total = features[tokens[near & (distances > 0)] & WORD].sum(axis=0)
        return total / (np.linalg.norm(total) or 1)
    return features[tokens[near] & WORD].sum(axis=0) + (2 * reach + 1 - near.sum()) * features[-1]


def neighbours(tokens, at, table):
    clauses, blocks = groups(tokens, AFTER_BREAK), np.split(table, 4)
    positions = [at - 1, at - 2, at + 1, at + 2]
    return sum(
        block[min(tokens[place] & WORD, len(block) - 2)]
        if 0 <= place < len(tokens) and clauses[place] == clauses[at]
        else block[-1]
        for block, place in zip(blocks, positions, strict=True)
    )


def random_tokens(random, count, words, bound_chance=0.15):
    marks = [0, NEW_SENTENCE, NEW_PASSAGE]
    bounds = random.choice(marks, count, p=[1 - bound_chance, bound_chance / 2, bound_chance / 2])
    return (random.integers(words, size=count) | bounds).astype(np.uint32)
