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

_TAG_COLUMNS = "senses", "probabilities", "opens_sentence", "continues", "is_wanted", "tag_numbers"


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
    `tag_numbers` index the model's own `tags`, where it is whole. `is_wanted` is false for other words than
    those that the user has named.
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
    is_wanted: NDArray[np.bool_]
    tag_numbers: Indices
    tags: TagArrays

    @property
    def is_unfinished(self) -> bool:
        """Whether the last record goes on in the next block."""
        return bool((part := self.block[0].part) and part.after)

    def positions(self) -> Iterator[tuple[Passage, int | str]]:
        """Yields each record's passage, with the record's line number, page number or title."""
        passages = map(self.block.__getitem__, self.passages.tolist())
        for passage, rank in zip(passages, self.ranks.tolist(), strict=True):
            yield passage, passage.place + rank if isinstance(passage.place, int) else passage.place

    def wanted_only(self) -> Rows:
        if self.is_wanted.all():
            return self
        kept = np.flatnonzero(self.is_wanted)
        text = self.text._replace(starts=self.text.starts[kept], ends=self.text.ends[kept])
        return self._select(kept)._replace(text=text, offsets=kept.searchsorted(self.offsets))

    def _select(self, tags: Indices) -> Rows:
        """Selects from the columns that have a value for each tag. The caller sets the text and offsets."""
        return self._replace(**{name: getattr(self, name)[tags] for name in _TAG_COLUMNS})


def texts_of(tags: TagArrays, numbers: Indices) -> list[str]:
    """Some of the tags' words, as written."""
    documents = map(tags.documents.__getitem__, (tags.cuts.searchsorted(numbers, "right") - 1).tolist())
    spans = zip(documents, tags.starts[numbers].tolist(), tags.ends[numbers].tolist(), strict=True)
    return [document[start:end] for document, start, end in spans]  # type: ignore[misc]


def into_rows(block: Block, tags: TagArrays, is_wanted: NDArray[np.bool_] | None = None) -> Rows:
    texts = [passage.text for passage in block]
    points = code_points("\n".join([*texts, ""]))
    origins = np.cumulative_sum(np.fromiter(map(len, texts), np.int64) + 1, include_initial=True)
    shifts, offset = np.repeat(origins[:-1], np.diff(tags.cuts)), block[0].part.offset if block[0].part else 0
    text = Lines(points, origins, tags.starts + shifts, tags.ends + shifts, offset)
    numbers, continues = np.arange(len(block)), np.zeros(len(shifts), bool)
    is_wanted = ~continues if is_wanted is None else is_wanted
    columns = tags.cuts, tags.senses, tags.probabilities, tags.opens_sentence, continues, is_wanted
    rows = Rows(block, numbers, np.zeros_like(numbers), text, *columns, np.arange(len(shifts)), tags)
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
    rows = rows._select(tags)
    return rows._replace(
        passages=owners(offsets),
        ranks=ranks(offsets),
        text=text._replace(origins=origins, starts=starts, ends=ends),
        offsets=starts.searchsorted(origins),
        opens_sentence=rows.opens_sentence & (later == 0),
        continues=later > 0,
    )
