"""polyseme similar"""

from typing import Literal

import click

import polyseme
from polyseme.cli.options import json_option, model_argument
from polyseme.cli.output import print_json, print_table


@click.command()
@model_argument
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
@click.option("--minus", metavar="KEY", multiple=True, help="Subtract this key; may be repeated.")
@click.option("--topn", type=click.IntRange(1), default=10, show_default=True)
@click.option("--by", type=click.Choice(["cosine", "collocation"]), default="cosine", show_default=True)
@json_option
def similar(
    model_path: str,
    keys: tuple[str, ...],
    minus: tuple[str, ...],
    topn: int,
    by: Literal["cosine", "collocation"],
    as_json: bool,
) -> None:
    """Show the words nearest to a word (bank), or the senses nearest to a sense ('bank#2')."""
    nearest = polyseme.load(model_path).most_similar(keys, minus, topn, by)
    if as_json:
        print_json([{"id": key, "score": score} for key, score in nearest])
    else:
        print_table(("key", by), [(key, f"{score:.3f}") for key, score in nearest])
