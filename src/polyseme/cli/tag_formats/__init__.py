"""The formats of `polyseme tag`. Kernels print them straight from the arrays, with no object for each tag."""

from collections.abc import Callable, Iterator

from polyseme.cli.tag_formats.conllu import Conllu
from polyseme.cli.tag_formats.inline import Inline
from polyseme.cli.tag_formats.json_lines import JsonLines
from polyseme.cli.tag_formats.rows import Rows
from polyseme.model.senses import SenseTable

# Yields the UTF-8 for a block's records.
type Writer = Callable[[Rows], Iterator[bytes]]


def writer(name: str, table: SenseTable, tags_field: str, names_files: bool) -> Writer:
    """If it `names_files`, each record says where it came from."""
    if name == "jsonl":
        return JsonLines(table, tags_field, names_files).write
    return Inline(table).write if name == "inline" else Conllu(table, names_files).write
