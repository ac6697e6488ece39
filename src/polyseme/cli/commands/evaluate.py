"""`polyseme evaluate`: scores a model on one benchmark, or on all those in a folder."""

from collections.abc import Iterator
from typing import Any

import click
lazy import msgspec

import polyseme
from polyseme.cli.options import encoder_option, json_option, model_argument
from polyseme.cli.output import print_json, print_report, print_table
from polyseme.support.inert import inert
lazy from polyseme.evaluation.report import Estimate, Report


@click.command()
@model_argument
@click.argument("task")
@click.argument("path")
@click.option(
    "--split",
    type=click.Choice(["train", "dev", "test"]),
    help="[default: test for coarsewsd, dev for wic and mcl-wic]",
)
@click.option(
    "--raw", flag_value=True, default=None, help="wsd: give the model no lemmas or parts of speech."
)
@click.option(
    "--sample",
    type=int,
    help="wordrep: questions for each pair, at least (default 4). "
    "wic, mcl-wic: training pairs that fit the threshold (default all).",
)
@click.option("--languages", metavar="CODES", help="mcl-wic: such as fr,ru.  [default: all that it finds]")
@click.option("--exclude", metavar="FILE", help="ewt: leave out this file's sentences, such as STREUSLE's.")
@click.option(
    "--literal", flag_value=True, default=None, help="wordrep: let a question's first word compete."
)
@click.option("--seed", type=int, help="Of wordrep's questions and effect's splits.  [default: 1]")
@click.option("--inventory", metavar="PATH", help="The WordNet that a vector file's sense keys belong to.")
@encoder_option
@json_option
def evaluate(
    model_path: str,
    task: str,
    path: str,
    inventory: str | None,
    encoder: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Score a model, an encoder, or word or sense vectors in word2vec format, on a benchmark.

    TASK is scws, pairs, analogies, wordrep, effect, synonyms, coarsewsd, wsd, wsi, ewt, streusle, wic,
    mcl-wic or russe, and PATH is its file or folder. The task "all" runs every set that it finds under PATH.
    For the last three, MODEL may be an encoder alone: fast, accurate or multilingual.
    """
    options = {name: value for name, value in given.items() if value is not None}
    if task != "all":
        report = polyseme.evaluate(model_path, task, path, inventory=inventory, encoder=encoder, **options)
        if as_json:
            print_json({"task": task} | msgspec.to_builtins(report))
        else:
            _print_scores(report)
        return
    if options:
        raise polyseme.OptionError(f"all has no option --{next(iter(options))}; name the task that has")
    results = polyseme.evaluate_all(model_path, path, inventory=inventory, encoder=encoder)
    if as_json:
        print_json(msgspec.to_builtins(results, enc_hook=lambda error: {"skipped": str(error)}))
    else:
        for name, result in results.items():
            click.echo(f"== {inert(name)}")
            if isinstance(result, polyseme.PolysemeError):
                click.echo(f"skipped: {inert(str(result))}")
            else:
                _print_scores(result)
            click.echo()
    # A task that does not suit the model is skipped, but a damaged data set fails the command.
    for result in results.values():
        if isinstance(result, polyseme.InputError):
            raise result


def _print_scores(report: Report) -> None:
    print_table(("", "covered", "95% interval", "all", "95% interval"), _rows(report, ""))
    if not report.covered:
        click.echo(
            "The model covers no item. Check its language and, for vectors, that senses are like bank#2."
        )
    if report.notes:
        print_report(report.notes, as_json=False)


def _rows(report: Report, indent: str) -> Iterator[tuple[object, ...]]:
    yield f"{indent}items", report.covered, "", report.items, ""
    for prefix, scores in (("", report.scores), ("baseline: ", report.baselines)):
        for name, score in scores.items():
            yield indent + prefix + name, *_cells(score.covered), *_cells(score.all)
    for name, part in report.parts.items():
        yield indent + name, "", "", "", ""
        yield from _rows(part, indent + "  ")


def _cells(estimate: Estimate | None) -> tuple[object, str]:
    return (None, "") if estimate is None else (estimate.value, f"{estimate.low:.3g} to {estimate.high:.3g}")
