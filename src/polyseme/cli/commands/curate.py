"""`polyseme curate`: applies an edit file to a model, and saves the result."""

import click

import polyseme
from polyseme.cli.options import encoding_option, json_option, model_argument
from polyseme.cli.output import print_report
lazy from polyseme.model.storage.model_file import MODEL_FILE
lazy from polyseme.support.outputs import require_output


@click.command()
@model_argument
@click.argument("edits")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The new model.")
@encoding_option
@json_option
def curate(model_path: str, edits: str, output: str, encoding: str, as_json: bool) -> None:
    """Make a new model with senses named, glossed, merged or dropped, by a file with lines like these:

    \b
    name  bank#1 money
    gloss bank#1 A firm that keeps and lends money.
    merge bank#1 bank#3
    drop  bank#4
    """
    require_output(output, MODEL_FILE, [model_path, edits])
    model = polyseme.load(model_path)
    curated = polyseme.curate(model, edits, encoding)
    curated.save(output)
    senses = len(curated.sense_table)
    print_report(
        {"output": output, "senses": senses, "merged_or_dropped": len(model.sense_table) - senses}, as_json
    )
