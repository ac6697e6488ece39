"""Splits a batch of documents into words that keep their places."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.text.characters import code_points
from polyseme.text.scanner import Scanner, spans_of_tokens
from polyseme.text.tokenizer import Document, as_line


class Words(NamedTuple):
    """The words of a batch, end to end. Document d has those from cuts[d] to cuts[d + 1]."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    texts: list[str]
    bounds: NDArray[np.uint32]
    cuts: NDArray[np.int64]


def split_words(batch: Sequence[Document], pretokenized: bool) -> Words:
    """The documents are all strings, or all lists of tokens."""
    if batch and not isinstance(batch[0], str):
        cuts = np.cumsum([0, *map(len, batch)])
        starts = np.arange(cuts[-1]) - np.repeat(cuts[:-1], np.diff(cuts))
        return Words(starts, starts + 1, list(itertools.chain(*batch)), spans_of_tokens(batch).bounds, cuts)
    text = "".join(as_line(str(document)) for document in batch)
    spans = Scanner(pretokenized).scan(code_points(text))
    texts = [text[start:end] for start, end in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)]
    line_starts = np.cumsum([0, *(len(document) + 1 for document in batch)])
    cuts = np.searchsorted(spans.starts, line_starts)
    shifts = np.repeat(line_starts[:-1], np.diff(cuts))
    return Words(spans.starts - shifts, spans.ends - shifts, texts, spans.bounds, cuts)


def split_phrases(phrases: Sequence[str], pretokenized: bool) -> Words:
    """As in dictionaries, an underscore stands for a space."""
    return split_words([phrase.replace("_", " ") for phrase in phrases], pretokenized)
