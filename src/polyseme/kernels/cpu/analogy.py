"""Checks the answers to "a is to b as c is to d", where a word may have several vectors.

A word's score is the highest cosine of any of its vectors with b - a + c, over all choices of those three.
A question falls as soon as one rival matches its answer's score, so most need only a part of the vocabulary.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import dot
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import helper, kernel

# A tie is not a win, whichever way it was rounded.
_TIE = 1e-6


class Bars(NamedTuple):
    """From starts[question], for each choice of a, b and c: the product with b - a + c that a rival needs."""

    starts: Indices
    heights: Floats


class Block(NamedTuple):
    """The cosines of some candidates with the vectors that are still asked about.

    Word w has `sizes[w]` rows from `firsts[w]`, and each column belongs to one of the `owners`.
    """

    cosines: Floats
    firsts: Indices
    sizes: Indices
    owners: Indices


@kernel
def set_bars(vectors: Floats, offsets: Indices, questions: Indices, bars: Bars, products: Floats) -> None:
    """Word w has the vectors from offsets[w] to offsets[w + 1]. `products` has room for four words'."""
    for number, question in enumerate(questions):
        b, c, d, end = _multiply_all(vectors, offsets, question, products)
        heights, best, choice = bars.heights[bars.starts[number] : bars.starts[number + 1]], -1.0, 0
        for i in range(b):
            for j in range(b, c):
                for k in range(c, d):
                    own = products[i, i] + products[j, j] + products[k, k]
                    square = own + 2 * (products[j, k] - products[i, j] - products[i, k])
                    heights[choice] = length = np.sqrt(max(square, 1e-6))
                    choice += 1
                    for answer in range(d, end):
                        best = max(
                            best, (products[j, answer] - products[i, answer] + products[k, answer]) / length
                        )
        for choice in range(len(heights)):
            heights[choice] *= best - _TIE


@helper
def _multiply_all(
    vectors: Floats, offsets: Indices, words: Indices, products: Floats
) -> tuple[int, int, int, int]:
    """Fills the upper triangle for four words' vectors, and returns where each word's end."""
    row = 0
    for place, word in enumerate(words):
        for one in range(offsets[word], offsets[word + 1]):
            column = row
            for later in range(place, len(words)):
                for other in range(
                    one if later == place else offsets[words[later]], offsets[words[later] + 1]
                ):
                    products[row, column] = dot(vectors[one], vectors[other])
                    column += 1
            row += 1
    b = offsets[words[0] + 1] - offsets[words[0]]
    c = b + offsets[words[1] + 1] - offsets[words[1]]
    return b, c, c + offsets[words[2] + 1] - offsets[words[2]], row


@kernel
def strike_out(
    block: Block,
    questions: Indices,
    no_rivals: Indices,
    bars: Bars,
    bounds: Floats,
    stands: NDArray[np.bool_],
) -> None:
    """Clears `stands` where a candidate reaches a bar. `bounds` is scratch: two rows as wide as the block."""
    for number, question in enumerate(questions):
        if not stands[number]:
            continue
        a, b, c = _rows_of_terms(block, question)
        heights = bars.heights[bars.starts[number] : bars.starts[number + 1]]
        lowest = heights[0]
        for height in heights:
            lowest = min(lowest, height)
        most = bounds[0, : len(block.owners)]
        if not _count_hopefuls(a, b, c, lowest, most, bounds[1]):
            continue
        for column in range(len(most)):
            if (
                most[column] >= lowest
                and _is_rival(block.owners[column], no_rivals[number])
                and _reaches(a[:, column], b[:, column], c[:, column], heights)
            ):
                stands[number] = False
                break


@helper
def _rows_of_terms(block: Block, question: Indices) -> tuple[Floats, Floats, Floats]:
    rows, firsts, sizes = block.cosines, block.firsts, block.sizes
    a, b, c = question[0], question[1], question[2]
    return rows[firsts[a] :][: sizes[a]], rows[firsts[b] :][: sizes[b]], rows[firsts[c] :][: sizes[c]]


@helper
def _count_hopefuls(a: Floats, b: Floats, c: Floats, lowest: np.float32, most: Floats, spare: Floats) -> int:
    """Fills in each candidate's largest product with any b - a + c, and counts those that reach `lowest`."""
    if len(a) == len(b) == len(c) == 1:
        for column in range(len(most)):
            most[column] = b[0, column] - a[0, column] + c[0, column]
    else:
        most[:] = 0
        _add_extreme(most, b, np.float32(1), spare)
        _add_extreme(most, a, np.float32(-1), spare)
        _add_extreme(most, c, np.float32(1), spare)
    count = 0
    for column in range(len(most)):
        count += most[column] >= lowest
    return count


@helper
def _add_extreme(total: Floats, rows: Floats, sign: np.float32, spare: Floats) -> None:
    for column in range(len(total)):
        spare[column] = sign * rows[0, column]
    for row in range(1, len(rows)):
        for column in range(len(total)):
            spare[column] = max(spare[column], sign * rows[row, column])
    for column in range(len(total)):
        total[column] += spare[column]


@helper
def _is_rival(word: int, no_rivals: Indices) -> bool:
    matches = 0
    for other in no_rivals:
        matches += word == other
    return not matches


@helper
def _reaches(a: Floats, b: Floats, c: Floats, heights: Floats) -> bool:
    choice = 0
    for from_a in a:
        for from_b in b:
            for from_c in c:
                if from_b - from_a + from_c >= heights[choice]:
                    return True
                choice += 1
    return False
