"""polyseme evaluate"""

import click

import polyseme
from polyseme.cli.options import json_option, model_argument
from polyseme.cli.output import print_report


@click.command()
@model_argument
@click.argument("task")
@click.argument("path")
@click.option(
    "--split", type=click.Choice(["train", "dev", "test"]), help="[default: test for coarsewsd, dev for wic]"
)
@click.option("--raw", is_flag=True, help="wsd: give the model no lemmas or parts of speech.")
@json_option
def evaluate(model_path: str, task: str, path: str, split: str | None, raw: bool, as_json: bool) -> None:
    """Score a model on a benchmark.

    TASK is scws, pairs, analogies, coarsewsd, wsd, wic or wsi, and PATH is its file or folder.
    """
    print_report(polyseme.evaluate(polyseme.load(model_path), task, path, split, raw), as_json)
