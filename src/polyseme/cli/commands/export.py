"""`polyseme export`: writes word or sense vectors in other tools' formats."""

from typing import Any

import click

import polyseme
from polyseme.cli.options import json_option, model_argument
from polyseme.cli.output import print_json
lazy from polyseme.model.storage.export import format_for


@click.command()
@model_argument
@click.argument("out")
@click.option(
    "--format",
    type=click.Choice(["word2vec", "word2vec-binary", "projector"]),
    help="For projector, OUT is a folder.  [default: word2vec, in binary for a .bin]",
)
@click.option(
    "--keys", type=click.Choice(["senses", "words"]), help="[default: senses, if a word has several]"
)
@json_option
def export(model_path: str, out: str, as_json: bool, **options: Any) -> None:
    """Write the vectors for other tools, to OUT or - for standard output."""
    polyseme.load(model_path).export(out, **options)
    if as_json and out != "-":
        print_json({"output": out, "format": options["format"] or format_for(out)})
