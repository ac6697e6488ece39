"""`polyseme similar`: prints the nearest neighbours of words or senses."""

from typing import Literal

import click

import polyseme
from polyseme.cli.options import count_option, json_option, model_argument
from polyseme.cli.output import print_json, print_table


@click.command()
@model_argument
@click.argument("terms", metavar="TERM...", nargs=-1, required=True)
@click.option("--minus", metavar="KEY", multiple=True, help="Subtract this key; may be repeated.")
@count_option("--topn", 10)
@click.option("--by", type=click.Choice(["cosine", "collocation"]), default="cosine", show_default=True)
@json_option
def similar(
    model_path: str,
    terms: tuple[str, ...],
    minus: tuple[str, ...],
    topn: int,
    by: Literal["cosine", "collocation"],
    as_json: bool,
) -> None:
    """Show the words nearest to a word (bank), or the senses nearest to a sense ('bank#2')."""
    nearest = polyseme.load(model_path).most_similar(terms, minus, topn, by)
    if as_json:
        print_json([{"id": term, "score": score} for term, score in nearest])
    else:
        print_table(("key", by), [(term, f"{score:.3f}") for term, score in nearest])
