"""polyseme tag"""

import functools
import json
import sys
from typing import Any

import click

import polyseme
from polyseme.cli.options import model_argument, reading_options

_quoted = functools.lru_cache(1 << 17)(json.dumps)


@click.command()
@model_argument
@click.argument("file", default="-")
@reading_options
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON Lines, as it always does.")
def tag(model_path: str, file: str, **reading: Any) -> None:
    """Tag every word of FILE or standard input, as one line of JSON for each line or record."""
    from polyseme.text.readers import Reader
    from polyseme.text.sources import files_under

    model, reader = polyseme.load(model_path), Reader(**reading)
    for path in files_under(file):
        documents = reader.documents(path)
        # Someone at the keyboard should not have to wait for a batch to fill.
        is_typed = path == "-" and sys.stdin.isatty()
        for tags in map(model.tag, documents) if is_typed else model.tag_many(documents):
            print(f'{{"tags": [{", ".join(map(tag_json, tags))}]}}')


def tag_json(tag: "polyseme.Tag") -> str:
    """Several times faster than json.dumps on a dict."""
    shared = (
        f'"start": {tag.start}, "end": {tag.end}, "text": {_quoted(tag.text)}, "sense": {_quoted(tag.sense)}'
    )
    if tag.probability is None:
        return f'{{{shared}, "probability": null, "reason": {_quoted(tag.reason)}}}'
    return f'{{{shared}, "probability": {tag.probability:.6f}}}'
