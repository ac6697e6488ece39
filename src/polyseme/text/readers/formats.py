"""The kinds of file that text is read from, and the names that they go by."""

import re
from typing import Literal

from polyseme.files import PathLike, format_suffix

type InputFormat = Literal["text", "jsonl", "csv", "mediawiki"]

_FORMATS: dict[str, InputFormat] = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".csv": "csv",
    ".tsv": "csv",
    ".xml": "mediawiki",
}
# Wikimedia names the parts of a dump like enwiki-latest-pages-articles1.xml-p1p41242.bz2.
_DUMP_PART = re.compile(r"\.xml-p\d")


def format_by_name(path: PathLike) -> InputFormat | None:
    suffix = format_suffix(path)
    return "mediawiki" if _DUMP_PART.match(suffix) else _FORMATS.get(suffix)
