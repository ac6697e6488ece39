"""`polyseme change`: ranks words by how their sense distributions differ between groups of documents."""

from typing import Any

import click

import polyseme
from polyseme.cli.options import (
    corpus_argument,
    count_option,
    encoder_option,
    grouping_options,
    json_option,
    model_argument,
    passage_options,
)
from polyseme.cli.output import print_json, print_table, print_uses
from polyseme.cli.progress import shown_progress
from polyseme.support.inert import inert
lazy from polyseme.explore.change.figures import Share
lazy from polyseme.explore.change.report import REPORT_FILES, ChangeReport
lazy from polyseme.support.sheets import require_format
lazy from polyseme.text.readers.sources import files_under


@click.command()
@model_argument
@corpus_argument
@grouping_options(required=True)
@click.option("--word", "words", multiple=True, help="Show this word's shares and earliest uses. Repeatable.")
@count_option("--topn", 20, "Words to report.")
@count_option("--min-count", 20, "Uses needed to be ranked.")
@click.option(
    "-o", "--output", "outputs", multiple=True, metavar="FILE", help="A .csv, .json or .svg. Repeatable."
)
@encoder_option
@passage_options
@json_option
def change(
    model_path: str,
    words: tuple[str, ...],
    topn: int,
    outputs: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Rank words by how their senses' shares differ between years, periods, genres or authors."""
    for path in outputs:
        require_format(path, REPORT_FILES, (file for name in options["corpus"] for file in files_under(name)))
    model = polyseme.load(model_path, options.pop("encoder"))
    headwords = list(map(model.headword, words))
    with shown_progress() as progress:
        changes = polyseme.measure_change(model, progress=progress, **options)
    report = changes.report(headwords, topn)
    for path in outputs:
        report.write(path)
    if as_json:
        print_json(report.as_dict())
        return
    _print_ranking(report)
    for word in dict.fromkeys(headwords):
        _print_word(report, word)


def _print_ranking(report: ChangeReport) -> None:
    changes = report.changes
    groups, flagged = changes.groups, sum(word.flagged for word in changes.words)
    kind = "periods" if changes.positions else "labels"
    click.echo(inert(f"{len(groups):,} {kind}, from {groups[0]} to {groups[-1]}."))
    click.echo(f"{flagged:,} of {len(changes.words):,} words change more than by chance.")
    if changes.left_out:
        click.echo(f"Left out for want of a value: {changes.left_out:,} of the documents.")
    click.echo()
    rows = []
    for word, figures in report.figures.items():
        shown = figures | {"flagged": "yes" if figures["flagged"] else "no"}
        rows.append([*shown.values(), _largest_shift(report.shares[word])])
    print_table(("word", "change", "control", "p", "flagged", "uses", "documents", "widest move"), rows)


def _largest_shift(shares: list[Share]) -> str | None:
    """Describes the largest shift in a share, by the gap between intervals so that tiny groups cannot win."""
    moves = []
    for sense in dict.fromkeys(share.sense for share in shares):
        own = [share for share in shares if share.sense == sense]
        low, high = min(own, key=lambda share: share.high), max(own, key=lambda share: share.low)
        # Of two senses that shift alike, prefer the rising one.
        is_rising = own.index(low) < own.index(high)
        if low is not high:
            first, last = (low, high) if is_rising else (high, low)
            shift = f"{sense}: {first.share:.0%} in {first.group}, {last.share:.0%} in {last.group}"
            moves.append((high.low - low.high + 0.1 * is_rising, shift))
    return max(moves)[1] if moves else None


def _print_word(report: ChangeReport, word: str) -> None:
    click.echo()
    if not report.shares[word]:
        click.echo(f"{inert(word)} has only one sense, or is not in these records.")
        return
    rows = [
        (share.sense, share.group, share.uses, f"{share.share:.0%}", f"{share.low:.0%}–{share.high:.0%}")
        for share in report.shares[word]
    ]
    print_table(("sense", "group", "uses", "share", "95% interval"), rows)
    if earliest := report.changes.earliest(word):
        click.echo("\nEarliest uses:")
        print_uses([(f"{use.sense}  {date}", use) for date, use in earliest])
