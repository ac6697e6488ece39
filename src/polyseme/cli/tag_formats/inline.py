"""Writes each text on one line, with sense ids in place of words."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from polyseme.cli.tag_formats.pieces import SenseStrings, on_one_line, print_in_chunks
from polyseme.cli.tag_formats.printing import Bytes, Strings, put_string, put_text
from polyseme.cli.tag_formats.rows import Lines, Rows
from polyseme.kernels.tables import Indices
from polyseme.model.senses import SenseTable
from polyseme.support.jit import SHORT_IN_WORDS, tagging_kernel


class Inline:
    """Leaves a word as it is if it has no sense, or only one that no dictionary names.

    The id of a word or phrase that wraps across lines goes on the first of them.
    """

    def __init__(self, table: SenseTable) -> None:
        sizes, tied = np.diff(table.offsets), np.ones(len(table) - table.first_tied, bool)
        self._is_informative = np.concatenate([np.repeat(sizes > 1, sizes), tied, [False]])
        self._table, self._ids = table, SenseStrings(len(table), self._as_word)

    def _as_word(self, row: int) -> str:
        """A dictionary's id that is spelled like a word gets its lemma in front, to tell the two apart."""
        table = self._table
        name = "" if row < 0 else table.id_of(row)
        if row >= table.first_tied and name.lower() in table.vocabulary.index:
            name = f"{table.word_of(row)}%{name}"
        return "_".join(name.split())

    def write(self, rows: Rows) -> Iterator[bytes]:
        text = on_one_line(rows.text)
        text = text._replace(points=text.points[:-1]) if rows.is_unfinished else text
        senses = np.append(np.where(self._is_informative[rows.senses] & rows.is_wanted, rows.senses, -1), -1)
        return print_in_chunks(_print, len(senses), senses, text, self._ids.covering(senses), rows.continues)


@tagging_kernel(SHORT_IN_WORDS)
def _print(
    senses: Indices,
    text: Lines,
    ids: Strings,
    continues: NDArray[np.bool_],
    first: int,
    last: int,
    out: Bytes,
) -> int:
    """Row i is tag i with the text before it. The last row is the text after all tags."""
    at = done = 0
    if first:
        done = text.ends[first - 1]
    for tag in range(first, last):
        sense = senses[tag]
        if sense >= 0:
            at = put_text(out, at, text.points[done : text.starts[tag]])
            at, done = at if continues[tag] else put_string(out, at, ids, sense), text.ends[tag]
    end = len(text.points) if last == len(senses) else text.ends[last - 1]
    return put_text(out, at, text.points[done:end])
