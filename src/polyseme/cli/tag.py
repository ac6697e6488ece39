"""polyseme tag"""

import functools
import itertools
import os
import sys
from pathlib import Path
from typing import Any

import click

import polyseme
from polyseme.cli.options import model_argument, reading_options, refuse_given, workers_option
from polyseme.files import PathLike
from polyseme.inert import inert
lazy from polyseme.cli import tag_formats
lazy from polyseme.cli.tag_formats.json_lines import lacking
lazy from polyseme.model.tags import beside_tags
lazy from polyseme.text.readers.reader import Reader
lazy from polyseme.text.readers.sources import files_under


@click.command()
@model_argument
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["jsonl", "inline", "conllu"]),
    default="jsonl",
    show_default=True,
    help="JSON Lines, the text with sense ids in place of words, or CoNLL-U.",
)
@click.option(
    "--min-probability", type=float, default=0.0, help="Give no sense that is less likely than this."
)
@click.option(
    "--tags-field", default="tags", show_default=True, help="The field that JSON Lines output adds."
)
@workers_option
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, as it does by default.")
def tag(
    model_path: str,
    files: tuple[str, ...],
    output_format: str,
    tags_field: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Tag every word of files, folders or standard input, a line or record at a time."""

    if as_json and output_format != "jsonl":
        raise click.UsageError(f"--json and --format {output_format} ask for different things.")
    if output_format != "jsonl":
        refuse_given(["tags_field"], "--format jsonl")
    tagging = {name: options.pop(name) for name in ("min_probability", "workers")}
    model, reader = polyseme.load(model_path), Reader(**options)
    write = tag_formats.writer(output_format, model.sense_table, tags_field)
    if any(map(_is_output, files)):
        raise click.UsageError("A file cannot be both the input and the output.")
    # The shell makes the output's file first, and in an input folder it would be read without end.
    paths = [path for file in files or ["-"] for path in files_under(file) if not _is_output(path)]
    records = itertools.chain.from_iterable(map(reader.records, paths))
    checked = lacking(tags_field, records) if output_format == "jsonl" else records
    # Someone at the keyboard should not have to wait for a batch to fill.
    for run in ([record] for record in checked) if paths == ["-"] and sys.stdin.isatty() else [checked]:
        for batch, tags in beside_tags(run, functools.partial(model.tag_arrays, **tagging)):
            for piece in write(batch, tags):
                _show(piece)


def _is_output(path: PathLike) -> bool:
    try:
        return path != "-" and os.path.samestat(Path(path).stat(), os.fstat(sys.stdout.fileno()))
    except OSError:  # Standard output is no file.
        return False


def _show(piece: bytes) -> None:
    if sys.stdout.isatty():
        sys.stdout.write(inert(piece.decode(), keep="\t\n"))
    else:
        sys.stdout.buffer.write(piece)
