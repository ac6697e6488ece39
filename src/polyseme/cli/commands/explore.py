"""`polyseme explore`: builds the static site of senses and their examples."""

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
    lines_option,
    model_argument,
    passage_options,
)
from polyseme.cli.output import print_report
from polyseme.cli.progress import shown_progress
from polyseme.support.inert import inert
lazy from polyseme.explore.site.folder import page_name


@click.command()
@model_argument
@corpus_argument
@click.option(
    "-o", "--output", "folder", required=True, metavar="DIR", help="A new folder, or an earlier site's."
)
@count_option("--topn", 2000, "How many words, by their evidence of several senses.", minimum=0)
@click.option("--word", "words", multiple=True, help="Give this word a page too. Repeatable.")
@lines_option(8)
@click.option("--title", default="Word senses", show_default=True, help="The site's name.")
@grouping_options(required=False)
@encoder_option
@device_option
@passage_options
@json_option
def explore(model_path: str, as_json: bool, **options: Any) -> None:
    """Build a site of senses and their examples, which opens from disk. With --by, it shows change too."""
    model = polyseme.load(model_path, options.pop("encoder"), options.pop("device"))
    with shown_progress() as progress:
        page = polyseme.build_site(model, progress=progress, **options)
    for word in options["words"]:
        if not (page.parent / "words" / page_name(model.headword(word))).exists():
            click.echo(f"{inert(word)} has no page, since the corpus lacks it.", err=True)
    print_report({"site": str(page), "open": page.resolve().as_uri()}, as_json)
