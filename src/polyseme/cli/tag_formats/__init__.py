"""The output formats of `polyseme tag`. Numba kernels write them from arrays, with no object per tag."""

from collections.abc import Callable, Iterator

from polyseme.cli.tag_formats.conllu import Conllu
from polyseme.cli.tag_formats.inline import Inline
from polyseme.cli.tag_formats.json_lines import JsonLines
from polyseme.cli.tag_formats.rows import Rows
from polyseme.model.senses import SenseTable

# Yields the UTF-8 for a block's records.
type Writer = Callable[[Rows], Iterator[bytes]]


def writer(name: str, table: SenseTable, tags_field: str, shows_source: bool) -> Writer:
    """Returns the writer of the format `name`. With `shows_source`, each record names its file and line."""
    if name == "jsonl":
        return JsonLines(table, tags_field, shows_source).write
    return Inline(table).write if name == "inline" else Conllu(table, shows_source).write
