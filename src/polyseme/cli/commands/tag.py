"""`polyseme tag`: streams text through a model, and prints the sense of every word."""

import os
import sys
from pathlib import Path
from typing import Any

import click

import polyseme
from polyseme.cli.options import (
    device_option,
    encoder_option,
    field_option,
    model_argument,
    reading_options,
    refuse_given,
    workers_option,
)
from polyseme.support.files import PathLike
from polyseme.support.inert import inert
lazy from polyseme.cli import tag_formats
lazy from polyseme.cli.tag_formats.json_lines import require_field_absent
lazy from polyseme.cli.tag_formats.rows import into_rows
lazy from polyseme.cli.tag_formats.word_filter import WordFilter
lazy from polyseme.support.jit import interpreting_short_texts
lazy from polyseme.text.corpus.reading import Corpus
lazy from polyseme.text.readers.sources import files_under, is_index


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
@click.option("--word", "words", multiple=True, help="Keep only this word's tags, in any form. Repeatable.")
@encoder_option
@device_option
@field_option("--tags-field", "tags", "The field that JSON Lines output adds.")
@workers_option
@reading_options
@click.option("--json", "as_json", is_flag=True, help="Print JSON Lines, as it does by default.")
def tag(
    model_path: str,
    files: tuple[str, ...],
    output_format: str,
    words: tuple[str, ...],
    encoder: str | None,
    tags_field: str,
    as_json: bool,
    **options: Any,
) -> None:
    """Tag every word of files, folders or standard input, and write a record for each line or record.

    MODEL is a file, or en for the English model that comes with polyseme.
    """
    if as_json and output_format != "jsonl":
        raise click.UsageError(f"--json and --format {output_format} ask for different things.")
    if output_format != "jsonl":
        refuse_given(["tags_field"], "--format jsonl")
    tagging = {name: options.pop(name) for name in ("min_probability", "workers")}
    model = polyseme.load(model_path, encoder, options.pop("device"))
    word_filter = WordFilter(model, words) if words else None
    if any(map(_is_output, files)):
        raise click.UsageError("A file cannot be both the input and the output.")
    # The shell creates a redirected output first. Inside an input folder it would be read without end.
    paths = [path for file in files or ["-"] for path in files_under(file) if not _is_output(path)]
    if not paths:
        raise click.UsageError("The folder has no file but the output.")
    shows_source = len(files) > 1 or any(Path(file).is_dir() or is_index(file) for file in files)
    write = tag_formats.writer(output_format, model.sense_table, tags_field, shows_source)
    blocks = Corpus([path if path == "-" else Path(path) for path in paths], **options).blocks(is_live=True)
    if output_format == "jsonl":
        blocks = require_field_absent(tags_field, blocks)
    if word_filter and output_format != "conllu":  # That shows the other words too.
        tagging["senses"] = word_filter.senses
    with interpreting_short_texts():
        for block, tags in model.tag_blocks(blocks, **tagging):
            for piece in write(into_rows(block, tags, word_filter.passes(tags) if word_filter else None)):
                _show(piece)
            sys.stdout.flush()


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
