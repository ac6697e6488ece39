"""Builds treebank-style sentences, whose tokens are the tagged words and the punctuation between them."""

from typing import NamedTuple

import numpy as np

from polyseme.cli.tag_formats.rows import Lines, Rows
from polyseme.kernels.tables import Indices
from polyseme.support.ragged import offsets_of, ranks
from polyseme.text import characters as kinds

_JOINER, _SKIN_TONES, _FLAG_LETTERS = 0x200D, range(0x1F3FB, 0x1F400), range(0x1F1E6, 0x1F200)


class Sentences(NamedTuple):
    """Sentence s has the tokens from offsets[s] to offsets[s + 1], and is number ranks[s] of documents[s].

    A token is a span of the batch's text, and a tag or -1.
    """

    offsets: Indices
    documents: Indices
    ranks: Indices
    starts: Indices
    ends: Indices
    tags: Indices


def into_sentences(text: Lines, rows: Rows) -> Sentences:
    punctuation_starts, punctuation_ends = _punctuation_spans(text)
    positions = text.starts.searchsorted(punctuation_starts)
    starts = np.insert(text.starts, positions, punctuation_starts)
    ends = np.insert(text.ends, positions, punctuation_ends)
    numbers = np.insert(np.arange(len(text.starts)), positions, -1)
    # Punctuation that touches a sentence's first word joins it, unless it also touches the word before.
    is_attached = np.zeros(len(starts), bool)
    is_attached[1:] = (ends[:-1] == starts[1:]) & (numbers[:-1] < 0)
    is_attached[2:] &= (ends[:-2] < starts[1:-1]) | (numbers[:-2] < 0)
    is_later = rows.opens_sentence.copy()
    is_later[rows.offsets[rows.offsets < len(is_later)]] = False
    loose = np.flatnonzero(~is_attached)
    later = loose[starts[loose].searchsorted(text.starts[is_later], "right") - 1]
    offsets = np.union1d(later, starts.searchsorted(text.origins))
    documents = text.origins.searchsorted(starts[offsets[:-1]], "right") - 1
    sentence_ranks = ranks(offsets_of(documents, len(text.origins) - 1))
    return Sentences(offsets, documents, sentence_ranks, starts, ends, numbers)


def _punctuation_spans(text: Lines) -> tuple[Indices, Indices]:
    """The spans outside the tags: each run of one character with its combining marks, and each emoji."""
    changes = np.zeros(len(text.points), np.int8)
    changes[text.starts] = 1
    changes[text.ends] -= 1
    outside = np.flatnonzero(changes.cumsum(dtype=np.int8) == 0)
    classes = kinds.character_classes("running")[text.points[outside]]
    is_visible = (classes != kinds.SPACE) & (classes != kinds.LINE_BREAK)
    positions = outside[is_visible]
    points, before = text.points[positions], text.points[positions - 1]
    is_same_symbol = (classes[is_visible] == kinds.MARK) | (points == before) | np.isin(points, _SKIN_TONES)
    is_same_symbol |= (points == _JOINER) | (before == _JOINER)
    is_same_symbol |= np.isin(points, _FLAG_LETTERS) & np.isin(before, _FLAG_LETTERS)
    goes_on = (np.diff(positions, prepend=-2) == 1) & is_same_symbol
    return positions[~goes_on], positions[~np.roll(goes_on, -1)] + 1
