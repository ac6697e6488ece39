"""`polyseme change`: ranks words by how far their uses move between groups of documents."""

import textwrap
from collections.abc import Iterator
from typing import Any

import click

import polyseme
from polyseme.cli.options import (
    corpus_argument,
    count_option,
    device_option,
    encoder_option,
    grouping_options,
    json_option,
    model_argument,
    passage_options,
)
from polyseme.cli.output import print_json, print_table, print_uses
from polyseme.cli.progress import shown_progress
from polyseme.support.inert import inert
lazy from polyseme.explore.change.figures import Move, Share, Turn
lazy from polyseme.explore.change.report import REPORT_FILES, ChangeReport
lazy from polyseme.explore.rendering import counted, percent
lazy from polyseme.support.sheets import require_format
lazy from polyseme.text.readers.sources import files_under

_THIN_GROUPS_NAMED, _LABEL_WIDTH = 8, 40


@click.command()
@model_argument
@corpus_argument
@grouping_options(required=True)
@click.option("--word", "words", multiple=True, help="Show this word's senses and lines. Repeatable.")
@count_option("--topn", 20, "Words to report.")
@count_option("--min-count", 20, "Uses needed to be ranked.")
@click.option(
    "-o", "--output", "outputs", multiple=True, metavar="FILE", help="A .csv, .json or .svg. Repeatable."
)
@encoder_option
@device_option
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
    """Rank words by how far their uses move between years, periods, genres or authors."""
    for path in outputs:
        require_format(path, REPORT_FILES, (file for name in options["corpus"] for file in files_under(name)))
    model = polyseme.load(model_path, options.pop("encoder"), options.pop("device"))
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
    if thin := changes.thin:
        sizes = dict(zip(groups, changes.documents, strict=True))
        named = [f"{name} ({counted(sizes[name], 'document')})" for name in thin[:_THIN_GROUPS_NAMED]]
        rest = f", and {len(thin) - len(named):,} more" * (len(thin) > len(named))
        click.echo(inert(f"Thin: {', '.join(named)}{rest}."))
    if changes.left_out > changes.outside:
        click.echo(f"Left out for want of a value: {changes.left_out - changes.outside:,} of the documents.")
    if changes.outside:
        click.echo(f"Left out as in none of the periods: {changes.outside:,} of the documents.")
    click.echo(f"{flagged:,} of {len(changes.words):,} words change more than by chance.\n")
    if not report.figures:
        click.echo("No word has enough uses to be ranked; lower --min-count, or add text.")
        return
    columns = "word", *(("distance", "distance_p") if changes.has_distances else ("change", "control", "p"))
    rows = (
        [
            *map(figures.get, columns),
            "yes" if figures["flagged"] else "no",
            figures["uses"],
            figures["documents"],
            *_summary(changes.turn(word), changes.moves(word)),
        ]
        for word, figures in report.figures.items()
    )
    print_table((*columns, "flagged", "uses", "documents", "turn", "rose", "fell"), rows)


def _summary(turn: Turn | None, moves: list[Move]) -> tuple[str | None, ...]:
    """The far side of the turn, and the sense that rose most and the one that fell most."""
    rose = _briefly(moves[0]) if moves and moves[0].after > moves[0].before else None
    fell = _briefly(moves[-1]) if moves and moves[-1].after < moves[-1].before else None
    return turn and turn.after, rose, fell


def _briefly(move: Move) -> str:
    return f"{textwrap.shorten(move.label or move.sense, _LABEL_WIDTH, placeholder='…')} {_shares(move)}"


def _shares(move: Move) -> str:
    return f"{percent(move.before)} → {percent(move.after)}"


def _print_word(report: ChangeReport, word: str) -> None:
    changes, shares = report.changes, report.shares[word]
    if turn := changes.turn(word):
        click.echo("\n" + inert(f"{word} differs most between {turn.before} and {turn.after}."))
    if moves := changes.moves(word):
        print_table(("sense", "share", "label"), ((move.sense, _shares(move), move.label) for move in moves))
    if contrast := changes.contrast(word):
        click.echo("\nLines from either side:")
        print_uses(contrast)
    click.echo()
    if not shares:
        click.echo(f"{inert(word)} has only one sense, or is not in these records.")
        return
    print_table(("sense", "group", "uses", "share", "95% interval"), _share_rows(changes.groups, shares))
    if earliest := changes.earliest(word):
        click.echo("\nEarliest uses:")
        print_uses([(f"{use.sense}  {date}", use) for date, use in earliest])


def _share_rows(groups: list[str], shares: list[Share]) -> Iterator[tuple[object, ...]]:
    for share in shares:
        yield *share[:3], percent(share.share), f"{percent(share.low)}–{percent(share.high)}"
    used = {share.group for share in shares}
    yield from ((None, group, 0, None, None) for group in groups if group not in used)
