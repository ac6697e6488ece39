"""polyseme tag"""

import json
import sys
from typing import Any

import click

import polyseme
from polyseme.cli.options import model_argument, reading_options


@click.command()
@model_argument
@click.argument("file", default="-")
@reading_options
@click.option("--json", is_flag=True, expose_value=False, help="Print JSON Lines, as it always does.")
def tag(model_path: str, file: str, **reading: Any) -> None:
    """Tag every word of FILE or standard input, as one line of JSON for each line or record."""
    from polyseme.text.readers import Reader, files_under

    model, reader = polyseme.load(model_path), Reader(**reading)
    for path in files_under(file):
        documents = reader.documents(path)
        # Someone at the keyboard should not have to wait for a batch to fill.
        is_typed = path == "-" and sys.stdin.isatty()
        for tags in map(model.tag, documents) if is_typed else model.tag_many(documents):
            print(json.dumps({"tags": list(map(tag_record, tags))}))


def tag_record(tag: "polyseme.Tag") -> dict[str, Any]:
    record = {"start": tag.start, "end": tag.end, "text": tag.text, "sense": tag.sense}
    if tag.probability is None:
        return record | {"probability": None, "reason": tag.reason}
    return record | {"probability": round(tag.probability, 6)}
