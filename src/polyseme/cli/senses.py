"""polyseme senses"""

from typing import Any

import click

import polyseme
from polyseme.cli.options import json_option, model_argument
from polyseme.cli.output import print_json, print_table


@click.command()
@model_argument
@click.argument("word")
@click.option(
    "--topn", type=click.IntRange(1), default=8, show_default=True, help="Neighbours for each sense."
)
@json_option
def senses(model_path: str, word: str, topn: int, as_json: bool) -> None:
    """Show a word's senses, with their shares, telling neighbours and any glosses."""
    described = describe_senses(polyseme.load(model_path), word, topn)
    if as_json:
        print_json(described)
    else:
        print_senses(described)


def describe_senses(model: "polyseme.SenseModel", word: str, topn: int) -> list[dict[str, Any]]:
    return [
        {
            "id": sense.id,
            "word": sense.word,
            "count": sense.count,
            "share": sense.share,
            "pos": sense.pos,
            "gloss": sense.gloss,
            "synset": sense.synset,
            "neighbours": [near for near, _ in model.telling_neighbours(sense.id, topn)],
        }
        for sense in model.senses(word)
    ]


def print_senses(described: list[dict[str, Any]]) -> None:
    columns = [
        "count",
        "share",
        "neighbours",
        *(["gloss"] if any(sense["gloss"] for sense in described) else []),
    ]
    shown = [sense | {"share": f"{sense['share']:.0%}"} for sense in described]
    print_table(("sense", *columns), [[sense[column] for column in ("id", *columns)] for sense in shown])
