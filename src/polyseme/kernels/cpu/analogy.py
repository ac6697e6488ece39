"""Checks the answers to "a is to b as c is to d", where a word may have several vectors.

This is 3CosAdd: a word scores the highest cosine of its vectors with b - a + c, over all choices of those.
A question fails as soon as one rival word matches the answer's score, so most need little of the vocabulary.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.cpu.rows import dot
from polyseme.kernels.tables import Floats, Indices
from polyseme.support.jit import helper, kernel

# A tie is not a win, whichever way it was rounded.
_TIE = 1e-6

type _Mask = NDArray[np.bool_]


class Bars(NamedTuple):
    """Thresholds, from starts[question]: the dot product with each b - a + c that would beat the answer."""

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
        b, c, d, end = _gram_matrix(vectors, offsets, question, products)
        heights, best, choice = bars.heights[bars.starts[number] : bars.starts[number + 1]], -1.0, 0
        for i in range(b):
            for j in range(b, c):
                for k in range(c, d):
                    own = products[i, i] + products[j, j] + products[k, k]
                    square = own + 2 * (products[j, k] - products[i, j] - products[i, k])
                    heights[choice] = length = np.sqrt(max(square, 1e-6))
                    choice += 1
                    for answer in range(d, end):
                        product = products[j, answer] - products[i, answer] + products[k, answer]
                        best = max(best, product / length)
        for choice in range(len(heights)):
            heights[choice] *= best - _TIE


@helper
def _gram_matrix(
    vectors: Floats, offsets: Indices, words: Indices, products: Floats
) -> tuple[int, int, int, int]:
    """Fills the upper triangle of four words' Gram matrix, and returns where each word's rows end."""
    row = 0
    for index, word in enumerate(words):
        for one in range(offsets[word], offsets[word + 1]):
            column = row
            for later in range(index, len(words)):
                first = one if later == index else offsets[words[later]]
                for other in range(first, offsets[words[later] + 1]):
                    products[row, column] = dot(vectors[one], vectors[other])
                    column += 1
            row += 1
    b = offsets[words[0] + 1] - offsets[words[0]]
    c = b + offsets[words[1] + 1] - offsets[words[1]]
    return b, c, c + offsets[words[2] + 1] - offsets[words[2]], row


@kernel
def strike_out(
    block: Block, questions: Indices, no_rivals: Indices, bars: Bars, bounds: Floats, stands: _Mask
) -> None:
    """Clears `stands` for each question that a word of the block beats. `bounds` is two rows of scratch."""
    for number, question in enumerate(questions):
        if not stands[number]:
            continue
        a, b, c = _rows_of_terms(block, question)
        heights = bars.heights[bars.starts[number] : bars.starts[number + 1]]
        low = heights[0]
        for height in heights:
            low = min(low, height)
        maxima = bounds[0, : len(block.owners)]
        if not _count_contenders(a, b, c, low, maxima, bounds[1]):
            continue
        for column in range(len(maxima)):
            if (
                maxima[column] >= low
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
def _count_contenders(a: Floats, b: Floats, c: Floats, low: np.float32, maxima: Floats, spare: Floats) -> int:
    """Fills in each candidate's largest product with any b - a + c, and counts those that reach `low`."""
    if len(a) == len(b) == len(c) == 1:
        for column in range(len(maxima)):
            maxima[column] = b[0, column] - a[0, column] + c[0, column]
    else:
        maxima[:] = 0
        _add_extreme(maxima, b, np.float32(1), spare)
        _add_extreme(maxima, a, np.float32(-1), spare)
        _add_extreme(maxima, c, np.float32(1), spare)
    count = 0
    for column in range(len(maxima)):
        count += maxima[column] >= low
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
