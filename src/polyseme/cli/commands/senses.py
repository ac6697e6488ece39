"""`polyseme senses`: shows one word's senses, or ranks the most ambiguous words."""

from typing import Any

import click
lazy import msgspec

import polyseme
from polyseme.cli.options import (
    device_option,
    encoder_option,
    json_option,
    lines_option,
    model_argument,
    passage_options,
    refuse_given,
)
from polyseme.cli.output import print_json, print_table, print_uses
from polyseme.cli.progress import shown_progress
from polyseme.support.inert import inert

_NEIGHBOURS, _WORDS_RANKED = 8, 30  # About one row, and one screen, of a terminal.
_SENSE_FIELDS = "id", "word", "count", "share", "stability", "pos", "gloss", "synset"
_COLUMNS = "count", "share", "stability", "neighbours", "substitutes", "collocates", "gloss"


@click.command()
@model_argument
@click.argument("word", required=False)
@click.option(
    "--topn",
    type=click.IntRange(1),
    help=f"Neighbours for each sense, or words.  [default: {_NEIGHBOURS}, or {_WORDS_RANKED}]",
)
@click.option(
    "--examples",
    "corpus",
    multiple=True,
    metavar="CORPUS",
    help="Show uses from this file or folder. Repeatable.",
)
@lines_option(5)
@encoder_option
@device_option
@passage_options
@json_option
def senses(
    model_path: str,
    word: str | None,
    topn: int | None,
    corpus: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Show a word's senses, with their shares, the words that tell them apart, and any glosses.

    With no WORD, list the words with the most evidence of several senses.
    """
    if corpus and word is None:
        raise click.UsageError("--examples needs a WORD; for many words at once, use explore.")
    if not corpus:
        refuse_given(options, "--examples")
    model = polyseme.load(model_path, options.pop("encoder"), options.pop("device"))
    if word is None:
        _print_ranking(model, topn or _WORDS_RANKED, as_json)
        return
    described = describe_senses(model, word, topn or _NEIGHBOURS)
    examples = {}
    if corpus:
        with shown_progress() as progress:
            examples = polyseme.concordance(model, corpus, word, progress=progress, **options)
    if as_json:
        if corpus:
            described = [sense | {"examples": examples[sense["id"]].as_dict()} for sense in described]
        print_json(described)
        return
    print_senses(described, model.provenance.has_estimated_counts)
    for sense, found in examples.items():
        click.echo(f"\n{inert(sense)}: {found.uses:,} found")
        if found.collocates:
            click.echo(f"collocates: {inert(', '.join(word for word, _ in found.collocates))}")
        if found.uses:
            print_uses([(kind, use) for kind in ("typical", "random") for use in getattr(found, kind)])


def _print_ranking(model: polyseme.SenseModel, topn: int, as_json: bool) -> None:
    ranking, has_counts = [], model.sense_table.counts.any()  # A glossary has none.
    for word, evidence in model.most_ambiguous(topn):
        seen = [sense.count for sense in model.senses(word) if sense.count or not has_counts]
        ranking.append({"word": word, "evidence": evidence, "senses": len(seen), "count": sum(seen)})
    if as_json:
        print_json(ranking)
    elif not ranking:
        click.echo("No word of this model shows several senses.")
    else:
        print_table(("word", "evidence", "senses", "count"), [list(row.values()) for row in ranking])


def describe_senses(model: polyseme.SenseModel, word: str, topn: int = _NEIGHBOURS) -> list[dict[str, Any]]:
    return [
        {name: getattr(sense, name) for name in _SENSE_FIELDS}
        | {"neighbours": [near for near, _ in model.telling_neighbours(sense.id, topn)]}
        | msgspec.structs.asdict(model.portrait(sense.id))
        for sense in model.senses(word)
    ]


def print_senses(described: list[dict[str, Any]], are_estimates: bool) -> None:
    """Substitutes say more than neighbours, and take their place."""
    known = {name for sense in described for name, value in sense.items() if value not in (None, [], "")}
    if not any(sense["count"] for sense in described):
        known -= {"count", "share"}
    if all(sense["substitutes"] for sense in described):
        known -= {"neighbours"}
    columns = [name for name in _COLUMNS if name in known]
    shown = [
        sense | {"share": f"{sense['share']:.0%}", "count": f"{'~' * are_estimates}{sense['count']:,}"}
        for sense in described
    ]
    print_table(("sense", *columns), [[sense[column] for column in ("id", *columns)] for sense in shown])
