"""Splits a tagged block into output records: one per line of plain text, or per passage of other input."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyseme.kernels.tables import Indices
from polyseme.model.tagging.tags import TagArrays
from polyseme.support.ragged import owners, ranks
from polyseme.text import characters as kinds
from polyseme.text.characters import Points, code_points
from polyseme.text.corpus.passages import Block, Passage


class Lines(NamedTuple):
    """A block's records, each with a newline. Record r starts at points[origins[r]], and tag t at starts[t].

    The first record may be the rest of a long one, of which `offset` characters have been written.
    """

    points: Points
    origins: Indices
    starts: Indices
    ends: Indices
    offset: int


class Rows(NamedTuple):
    """Record r has the tags from offsets[r] to offsets[r + 1], and is line ranks[r] of block[passages[r]].

    A word or phrase that is wrapped has a tag on each of its lines, and all but the first `continue` it.
    """

    block: Block
    passages: Indices
    ranks: Indices
    text: Lines
    offsets: Indices
    senses: Indices
    probabilities: NDArray[np.float32]
    opens_sentence: NDArray[np.bool_]
    continues: NDArray[np.bool_]

    @property
    def is_unfinished(self) -> bool:
        """Whether the last record goes on in the next block."""
        return bool((part := self.block[0].part) and part.after)

    def positions(self) -> Iterator[tuple[Passage, int | str]]:
        """Yields each record's passage, with the record's line number, page number or title."""
        passages = map(self.block.__getitem__, self.passages.tolist())
        for passage, rank in zip(passages, self.ranks.tolist(), strict=True):
            yield passage, passage.place + rank if isinstance(passage.place, int) else passage.place


def into_rows(block: Block, tags: TagArrays) -> Rows:
    texts = [passage.text for passage in block]
    points = code_points("\n".join([*texts, ""]))
    origins = np.cumulative_sum(np.fromiter(map(len, texts), np.int64) + 1, include_initial=True)
    shifts, offset = np.repeat(origins[:-1], np.diff(tags.cuts)), block[0].part.offset if block[0].part else 0
    text = Lines(points, origins, tags.starts + shifts, tags.ends + shifts, offset)
    numbers, continues = np.arange(len(block)), np.zeros(len(shifts), bool)
    columns = tags.cuts, tags.senses, tags.probabilities, tags.opens_sentence, continues
    rows = Rows(block, numbers, np.zeros_like(numbers), text, *columns)
    return _by_line(rows) if np.count_nonzero(points == ord("\n")) > len(block) else rows


def _by_line(rows: Rows) -> Rows:
    """Splits plain-text passages at their line breaks, along with any tag that spans one."""
    text = rows.text
    line_starts = np.flatnonzero(text.points == ord("\n")) + 1
    is_plain = np.array([passage.origin.plain_text for passage in rows.block])
    origins = np.union1d(text.origins, line_starts[is_plain[text.origins.searchsorted(line_starts) - 1]])
    offsets = origins.searchsorted(text.origins)
    firsts, lasts = origins.searchsorted(text.starts, "right") - 1, origins.searchsorted(text.ends) - 1
    pieces = np.cumulative_sum(lasts - firsts + 1, include_initial=True)
    tags, later = owners(pieces), ranks(pieces)
    lines = firsts[tags] + later
    starts = np.maximum(text.starts[tags], origins[lines])
    ends = np.minimum(text.ends[tags], origins[lines + 1] - 1)
    classes = kinds.character_classes("running")
    for piece in np.flatnonzero(later).tolist():
        while starts[piece] < ends[piece] and classes[text.points[starts[piece]]] == kinds.SPACE:
            starts[piece] += 1
        while (
            starts[piece - 1] < ends[piece - 1] and classes[text.points[ends[piece - 1] - 1]] == kinds.SPACE
        ):
            ends[piece - 1] -= 1
    return Rows(
        rows.block,
        owners(offsets),
        ranks(offsets),
        text._replace(origins=origins, starts=starts, ends=ends),
        starts.searchsorted(origins),
        rows.senses[tags],
        rows.probabilities[tags],
        rows.opens_sentence[tags] & (later == 0),
        later > 0,
    )
