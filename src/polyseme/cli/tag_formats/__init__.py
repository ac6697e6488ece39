"""The formats of `polyseme tag`. Kernels print them straight from the arrays, with no object for each tag."""

from collections.abc import Callable, Iterator, Sequence

from polyseme.cli.tag_formats.conllu import Conllu
from polyseme.cli.tag_formats.inline import Inline
from polyseme.cli.tag_formats.json_lines import JsonLines
from polyseme.model.senses import SenseTable
from polyseme.model.tags import TagArrays
from polyseme.text.readers.records import Record

# Yields the UTF-8 for a batch of records and their tags.
type Writer = Callable[[Sequence[Record], TagArrays], Iterator[bytes]]


def writer(name: str, table: SenseTable, tags_field: str) -> Writer:
    if name == "jsonl":
        return JsonLines(table, tags_field).write
    return Inline(table).write if name == "inline" else Conllu(table).write
