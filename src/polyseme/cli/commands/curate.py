"""`polyseme curate`, `split` and `teach`, which each correct a model's senses and save the result."""

from typing import Any

import click

import polyseme
from polyseme.cli.commands.senses import describe_senses, print_senses
from polyseme.cli.options import (
    corpus_argument,
    device_option,
    encoder_option,
    encoding_option,
    json_option,
    model_argument,
    reading_options,
    workers_option,
)
from polyseme.cli.output import print_json, print_report
from polyseme.cli.progress import shown_progress
lazy from polyseme.curation.lines import headword_of
lazy from polyseme.curation.teach import taught
lazy from polyseme.model.storage.model_file import MODEL_FILE
lazy from polyseme.support.outputs import require_output

_output_option = click.option("-o", "--output", required=True, metavar="MODEL", help="The new model.")


@click.command()
@model_argument
@click.argument("edits")
@_output_option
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


@click.command()
@model_argument
@corpus_argument
@click.option("--word", required=True, help="The word whose senses are found afresh.")
@click.option("--senses", type=int, help="How many it gets.  [default: as many as its uses show]")
@_output_option
@encoder_option
@device_option
@reading_options
@workers_option
@json_option
def split(model_path: str, corpus: tuple[str, ...], output: str, as_json: bool, **options: Any) -> None:
    """Make a new model in which one word has the senses that its uses in CORPUS fall into."""
    require_output(output, MODEL_FILE, [model_path])
    model = polyseme.load(model_path, options.pop("encoder"), options.pop("device"))
    with shown_progress() as progress:
        new = polyseme.split(model, corpus, progress=progress, **options)
    new.save(output)
    word = model.headwords.names[headword_of(model, options["word"])]
    _print_words(new, [word], output, as_json)
    if options["senses"] is None and len(new.senses(word)) == 1 and not as_json:
        click.echo("Its uses show one sense. To divide them anyway, add --senses 2.")


@click.command()
@model_argument
@click.argument("lines")
@_output_option
@encoder_option
@encoding_option
@json_option
def teach(
    model_path: str, lines: str, output: str, encoder: str | None, encoding: str, as_json: bool
) -> None:
    """Make a new model with a sense word#label for each label in LINES, a CSV or TSV file such as this:

    \b
    left,word,right,label
    We sat on the,bank,and fished.,river
    The,bank,raised its rates.,money
    """
    require_output(output, MODEL_FILE, [model_path, lines])
    new, words = taught(polyseme.load(model_path, encoder), lines, encoding)
    new.save(output)
    _print_words(new, words, output, as_json)


def _print_words(model: polyseme.SenseModel, words: list[str], output: str, as_json: bool) -> None:
    senses = [sense for word in words for sense in describe_senses(model, word)]
    if as_json:
        print_json({"output": output, "senses": senses})
    else:
        print_senses(senses, are_estimates=True)
