"""`polyseme align`: maps sense ids between two models, or rewrites an edit file for the new one."""

from typing import Any

import click

import polyseme
from polyseme.cli.options import count_option, encoding_option, json_option, refuse_given
from polyseme.cli.output import print_json, print_table
from polyseme.support.inert import inert
lazy from polyseme.curation.alignment import ALIGNMENT_FILES, Match
lazy from polyseme.curation.carrying import CHECK, edit_file_kind
lazy from polyseme.curation.gaps import Gap
lazy from polyseme.support.sheets import require_format, write_csv, write_json, write_text

_NEIGHBOURS = 5  # Few enough for one table row.
_WITHOUT_GLOSSES = "To list the senses that WordNet lacks takes its glosses; set WNSEARCHDIR to its folder."


@click.command()
@click.argument("old")
@click.argument("new")
@click.option(
    "-o", "--output", metavar="FILE", help="Write every id to a .csv or .json, or the edits to a file."
)
@click.option("--edits", metavar="FILE", help="Rewrite this edit file of OLD's for NEW.")
@count_option("--topn", 30, "Rows to show in a list.")
@encoding_option
@json_option
def align(
    old: str, new: str, output: str | None, edits: str | None, topn: int, encoding: str, as_json: bool
) -> None:
    """Map the sense ids of the model OLD to those of NEW.

    If just one of them is tied to a dictionary, also list the senses that the dictionary lacks.
    """
    if not edits:
        refuse_given(["encoding"], "--edits")
    models = polyseme.load(old), polyseme.load(new)
    kinds = dict.fromkeys((".edits", ".txt"), edit_file_kind(models[1])) if edits else ALIGNMENT_FILES
    suffix = output and require_format(output, kinds, [old, new, edits])
    alignment = polyseme.align(*models)
    if edits:
        _output_edits(alignment.carry_edits(edits, encoding), output, as_json)
        return
    if alignment.lacks_glosses:
        click.echo(_WITHOUT_GLOSSES, err=True)
    if output and suffix == ".csv":
        write_csv(output, Match._fields, alignment.matches)
    elif output:
        write_json(output, alignment.as_dict())
    if as_json:
        print_json(alignment.as_dict())
        return
    if alignment.gaps is None:
        _print_changes(alignment, models[0], topn)
    else:
        _print_gaps(alignment.gaps, min(models, key=lambda model: model.sense_table.is_tied), topn)


def _output_edits(lines: list[str], output: str | None, as_json: bool) -> None:
    text = "".join(f"{line}\n" for line in lines)
    if output:
        write_text(output, text)
    doubtful = sum(line.startswith(CHECK) for line in lines)
    if as_json:
        print_json({"lines": lines, "to_check": doubtful})
    elif not output:
        click.echo(inert(text, keep="\t\n"), nl=False)
    if doubtful:
        click.echo(
            f"{doubtful} of the edits could not be carried over; see the lines marked '{CHECK}'.", err=True
        )


def _print_changes(alignment: polyseme.Alignment, old: polyseme.SenseModel, topn: int) -> None:
    matches, counts = alignment.matches, old.sense_table.counts
    by_count = (-counts).argsort(stable=True).tolist()
    moved = [matches[row] for row in by_count if matches[row].new not in (None, matches[row].old)]
    lost = sum(match.new is None for match in matches)
    click.echo(
        f"Of {len(matches):,} senses, {len(moved):,} have another id, and {lost:,} have lost their word."
    )
    if moved:
        click.echo("The commonest that moved; -o FILE.csv writes them all:\n")
        rows = ([*match[:3], "yes" if match.mutual else "no"] for match in moved[:topn])
        print_table(("old", "new", "similarity", "mutual"), rows)


def _print_gaps(gaps: list[Gap], induced: polyseme.SenseModel, topn: int) -> None:
    click.echo(f"The dictionary seems to lack {len(gaps):,} of the corpus's senses.\n")
    terms = [induced.resolver.require(gap.sense) for gap in gaps[:topn]]
    rows: list[list[Any]] = [
        [gap.sense, gap.uses, f"{gap.share:.0%}", round(gap.fit, 2), [word for word, _ in near]]
        for gap, near in zip(gaps, induced.neighbours.telling(terms, _NEIGHBOURS), strict=False)
    ]
    if rows:
        print_table(("sense", "uses", "share", "fit", "neighbours"), rows)
