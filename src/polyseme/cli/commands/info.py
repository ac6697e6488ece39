"""`polyseme info`: prints a model's size and provenance."""

from typing import Any

import click
lazy import msgspec

import polyseme
from polyseme.cli.options import json_option, model_argument
from polyseme.cli.output import print_report


@click.command()
@model_argument
@json_option
def info(model_path: str, as_json: bool) -> None:
    """Show a model's size, and how it was made."""
    print_report(summary(polyseme.load(model_path)), as_json)


def summary(model: polyseme.SenseModel) -> dict[str, Any]:
    tied = model.sense_table.counts[model.sense_table.first_tied :]
    inventory = {"inventory_senses": len(tied), "inventory_senses_seen": int((tied > 0).sum())}
    provenance = msgspec.to_builtins(model.provenance)
    return {
        "method": model.provenance.method,
        "words": len(model),
        "senses": len(model.sense_table),
        **(inventory if len(tied) else {}),
        "vector_size": model.word_vectors.shape[1],
        "tokens_per_second": model.provenance.stages[-1].tokens_per_second,
        **provenance,
        "stages": {stage.pop("name"): stage for stage in provenance["stages"]},
        "tokenizer": msgspec.to_builtins(model.tokenizer),
    }
