"""`polyseme index`: saves a corpus with an inverted index of its words."""

from pathlib import Path
from typing import Any

import click

import polyseme
from polyseme.cli.options import corpus_argument, json_option, reading_options, workers_option
from polyseme.cli.output import print_report
from polyseme.cli.progress import shown_progress


@click.command()
@corpus_argument
@click.option("-o", "--output", required=True, metavar="INDEX", help="Where to save it, as in books.corpus.")
@workers_option
@reading_options
@json_option
def index(corpus: tuple[str, ...], output: str, as_json: bool, **options: Any) -> None:
    """Read a corpus once, and keep it with a look-up of each word's uses.

    Every command takes the index in place of the corpus. It holds the whole text.
    """
    files = [path if path == "-" else Path(path) for path in corpus]
    with shown_progress() as progress:
        summary = polyseme.index(files, output, progress=progress, **options)
    print_report({"output": output, **summary._asdict(), "bytes": Path(output).stat().st_size}, as_json)
