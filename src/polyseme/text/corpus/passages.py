"""Defines the passage, which bounds a word's context, and the block, a batch of passages for one worker."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from polyseme.support.files import format_suffix
from polyseme.text.characters import Splitting
from polyseme.text.readers.records import field_value
from polyseme.text.words import Words, split_texts

# In characters. A longer text is cut into parts, so that memory is bounded.
LONGEST_PASSAGE = 1 << 18
# A part's words are tagged with this much of the text on each side. Context weights vanish well before.
MARGIN = 1 << 12
BLOCK_SIZE = 1 << 17

_MISSING = {"-", "--", "?", "n.d.", "n/a", "N/A", "#N/A", "nan", "NaN", "NaT", "<NA>"}


class Origin(NamedTuple):
    """A file, or the caller's iterable. `file` has only the folders that tell it from the others.

    The passages of `plain_text` are its own lines, with newlines where they were wrapped.
    Those of `token_lists` are tokens, joined by TOKEN_SEPARATOR.
    """

    file: str = ""
    folder: str = ""
    unit: str = "record"
    plain_text: bool = False
    token_lists: bool = False


class Part(NamedTuple):
    """A piece of a long line or record: its offset in that, and its margins. The last has no `after`."""

    offset: int
    before: str
    after: str


class Passage(msgspec.Struct, gc=False):
    """A paragraph, a message or a record. `place` and `line` are as in a Record.

    `repeats` has the start and end of each stretch of duplicate sentences, once the corpus is indexed.
    """

    text: str
    place: int | str
    opens_document: bool
    origin: Origin
    fields: Mapping[str, object] = frozendict()
    line: str | None = None
    part: Part | None = None
    repeats: tuple[int, ...] = ()

    def value(self, field: str) -> str:
        """A field as normalised text, or "". "a.b" is a nested field. "file" and "folder" always exist."""
        value = field_value(self.fields, field) if self.fields else None
        if value is None and "." in field:
            value = self.fields
            for name in field.split("."):
                value = field_value(value, name) if isinstance(value, Mapping) else None
        if value is None and field.lower() == "file":
            name = Path(self.origin.file).name
            value = name[: name.lower().rindex(format_suffix(name))]
        if value is None and field.lower() == "folder":
            value = self.origin.folder
        text = "" if value is None else unicodedata.normalize("NFC", " ".join(str(value).split()))
        return "" if text in _MISSING else text

    def where(self, offset: int = 0) -> str:
        """The source of the character at `offset`, for a reader to look up."""
        if isinstance(self.place, str):
            return self.place
        number = self.place + self.origin.plain_text * self.text.count("\n", 0, offset)
        return f"{self.origin.file}, " * bool(self.origin.file) + f"{self.origin.unit} {number}"


# Passages of at least BLOCK_SIZE characters in all. A part is alone in its block.
# An empty block says that a pipe has gone quiet.
type Block = list[Passage]


def split_block(block: Block, pretokenized: bool, with_margins: bool = False) -> Words:
    texts, first = [passage.text for passage in block], block[0]
    if first.part and with_margins:
        texts = [first.part.before + first.text + first.part.after]
    splitting: Splitting = "spaces" if pretokenized else "running"
    splitting = "separators" if first.origin.token_lists else splitting
    return split_texts(texts, splitting, [passage.origin.plain_text for passage in block])


def are_repeated(block: Block, passages: NDArray[np.int64], starts: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether character starts[i] of the passage block[passages[i]] lies in a duplicate sentence."""
    bounds = [at << 32 | bound for at, passage in enumerate(block) for bound in passage.repeats]
    if not bounds:
        return np.zeros(len(passages), bool)
    return np.asarray(np.searchsorted(bounds, passages << 32 | starts, "right") % 2 == 1)


def gather(runs: Iterable[Block]) -> Iterator[Block]:
    """Joins short runs of passages into blocks. What came before a bad input is still given."""
    block: Block = []
    length = 0
    try:
        for run in runs:
            is_alone = not run or run[0].part
            if block and (is_alone or run[0].origin.token_lists != block[0].origin.token_lists):
                yield block
                block, length = [], 0
            block += run
            length += len(run) + (
                len(run[0].text) if len(run) == 1 else sum(len(passage.text) for passage in run)
            )
            if is_alone or length >= BLOCK_SIZE:
                yield block
                block, length = [], 0
    except Exception:
        if block:
            yield block
        raise
    if block:
        yield block


def cut_point(text: str, start: int = 0) -> int:
    """Where the part from `start` ends: after a sentence if there is one near the limit, or else a word."""
    end = start + LONGEST_PASSAGE
    for sign in ". ", " ", "\t", "\n", "\x1f":
        if (found := text.rfind(sign, max(end - MARGIN, start), end)) >= 0:
            return found + len(sign)
    return end


def in_parts(passage: Passage) -> Iterator[Block]:
    text, start = passage.text, 0
    while start < len(text):
        end = cut_point(text, start) if len(text) - start > LONGEST_PASSAGE else len(text)
        part = Part(start, text[max(start - MARGIN, 0) : start], text[end : end + MARGIN])
        opens = passage.opens_document and not start
        yield [msgspec.structs.replace(passage, text=text[start:end], opens_document=opens, part=part)]
        start = end
