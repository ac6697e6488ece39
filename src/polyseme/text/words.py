"""Splits a batch of documents into words that keep their places."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.files import too_long
from polyseme.limits import LONGEST_RECORD
from polyseme.ragged import ranks
from polyseme.text.characters import code_points
from polyseme.text.scanner import Scanner, Spans, spans_of_tokens
from polyseme.text.tokenizer import Document, as_line


class Words(NamedTuple):
    """The words of a batch, as spans of one `text`. Document d has those from cuts[d] to cuts[d + 1].

    `starts` and `ends` slice each word's own document: its characters, or its tokens.
    """

    text: str
    points: NDArray[np.uint32]
    spans: Spans
    cuts: NDArray[np.int64]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def texts(self) -> list[str]:
        text, places = self.text, zip(self.spans.starts.tolist(), self.spans.ends.tolist(), strict=True)
        return [text[start:end] for start, end in places]


def split_words(batch: Sequence[Document], pretokenized: bool) -> Words:
    """The documents are all strings, or all lists of tokens."""
    if max(map(len, batch), default=0) > LONGEST_RECORD:
        raise too_long("a text")
    if batch and not isinstance(batch[0], str):
        text, cuts = "".join(itertools.chain(*batch)), np.cumsum([0, *map(len, batch)])
        starts = ranks(cuts)
        return Words(text, code_points(text), spans_of_tokens(batch), cuts, starts, starts + 1)
    text = "".join(as_line(str(document)) for document in batch)
    points = code_points(text)
    spans = Scanner(pretokenized).scan(points)
    if len(batch) == 1:  # Worth a short cut, since one sentence takes only microseconds.
        return Words(text, points, spans, np.array([0, len(spans.starts)]), spans.starts, spans.ends)
    line_starts = np.cumsum([0, *(len(document) + 1 for document in batch)])
    cuts = np.searchsorted(spans.starts, line_starts)
    shifts = np.repeat(line_starts[:-1], np.diff(cuts))
    return Words(text, points, spans, cuts, spans.starts - shifts, spans.ends - shifts)


def split_phrases(phrases: Sequence[str], pretokenized: bool) -> Words:
    """As in dictionaries, an underscore stands for a space."""
    return split_words([phrase.replace("_", " ") for phrase in phrases], pretokenized)
