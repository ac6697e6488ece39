"""`polyseme info`: prints a model's size and provenance."""

from typing import Any

import click
lazy import msgspec

import polyseme
from polyseme.cli.options import json_option, model_argument
from polyseme.cli.output import print_report
lazy from polyseme.encoders.space import SpaceEncoder


@click.command()
@model_argument
@json_option
def info(model_path: str, as_json: bool) -> None:
    """Show a model's size, and how it was made."""
    print_report(summary(polyseme.load(model_path)), as_json)


def summary(model: polyseme.SenseModel) -> dict[str, Any]:
    tied = model.sense_table.counts[model.sense_table.first_tied :]
    inventory = {"inventory_senses": len(tied), "inventory_senses_seen": int((tied > 0).sum())}
    provenance, stages = msgspec.to_builtins(model.provenance), model.provenance.stages
    return {
        "method": model.provenance.method,
        **_encoder_of(model),
        "words": len(model),
        "senses": len(model.sense_table),
        **(inventory if len(tied) else {}),
        "vector_size": model.parts.word_vectors.shape[1],
        "tokens_per_second": stages[-1].tokens_per_second if stages else None,
        **provenance,
        "stages": {stage.pop("name"): stage for stage in provenance["stages"]},
        "tokenizer": msgspec.to_builtins(model.tokenizer),
    }


def _encoder_of(model: polyseme.SenseModel) -> dict[str, str | None]:
    """The encoder's name, and for a transformer the hub model that it runs on."""
    encoder = model.parts.selector and model.parts.selector.encoder
    if not isinstance(encoder, SpaceEncoder):
        return {"encoder": "corpus"}
    base, revision = encoder.description.base, encoder.description.revision
    return {"encoder": encoder.name, **({"encoder_base": base, "encoder_revision": revision} if base else {})}
