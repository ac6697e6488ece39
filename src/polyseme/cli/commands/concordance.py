"""`polyseme concordance`: lists every use of a word, on the screen or as a sheet."""

from typing import Any

import click

import polyseme
from polyseme.cli.options import (
    corpus_argument,
    device_option,
    encoder_option,
    json_option,
    model_argument,
    passage_options,
)
from polyseme.cli.output import print_json, print_uses
from polyseme.cli.progress import shown_progress
from polyseme.support.inert import inert
lazy from polyseme.explore.concordance.sheet import SHEET, write_sheet
lazy from polyseme.support.sheets import require_format
lazy from polyseme.text.readers.sources import files_under


@click.command()
@model_argument
@corpus_argument
@click.option("--word", required=True, help="The word or lemma.")
@click.option("--sense", "senses", multiple=True, help="Keep only this sense. Repeatable.")
@click.option("--where", multiple=True, metavar="FIELD=VALUE", help="Keep only such records. Repeatable.")
@click.option("--sort", metavar="KEY", help="left, right, sense, probability, or a field such as a date.")
@click.option("-o", "--output", metavar="FILE", help="A .csv, with an empty label column for teach.")
@encoder_option
@device_option
@passage_options
@json_option
def concordance(
    model_path: str, where: tuple[str, ...], output: str | None, as_json: bool, **options: Any
) -> None:
    """List every use of a word in CORPUS, with its sense."""
    values = dict(condition.partition("=")[::2] for condition in where if "=" in condition)
    if len(values) < len(where):
        raise click.UsageError("--where takes FIELD=VALUE, once for each field.")
    if output is not None:
        require_format(
            output, {".csv": SHEET}, (file for name in options["corpus"] for file in files_under(name))
        )
    model = polyseme.load(model_path, options.pop("encoder"), options.pop("device"))
    with shown_progress() as progress:
        rows = polyseme.find_uses(model, where=values, progress=progress, **options)
    if output is not None:
        write_sheet(output, rows)
    if as_json:
        print_json([use._asdict() | {"fields": fields} for use, fields in rows])
    elif rows and output is None:
        print_uses([(use.sense, use) for use, _ in rows])
    else:
        click.echo(inert(f"{output}: " * bool(output) + f"{len(rows):,} uses."))
