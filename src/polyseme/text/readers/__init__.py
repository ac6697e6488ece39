"""From files to text: a module for each format, and the Reader that picks one."""

from typing import Literal

type InputFormat = Literal[
    "text", "jsonl", "csv", "parquet", "html", "tei", "docx", "pdf", "conllu", "vertical", "mediawiki"
]
