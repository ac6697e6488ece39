"""`train --base`: a model in the sense space, from a dictionary's glosses, a corpus, or both."""

import dataclasses
from datetime import UTC, datetime
from typing import Any

import msgspec

from polyseme.encoders import stored
from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import InputError, OptionError
from polyseme.lexicon.sources import read_inventory
from polyseme.methods.config import Seed, SplitCount, Workers, make_config
from polyseme.methods.glossary import settings
from polyseme.methods.glossary.adaptation import Adaptation
from polyseme.methods.glossary.model import glossary_model
from polyseme.methods.shared.excerpts import Reader
from polyseme.model.provenance import Provenance, source_names
from polyseme.model.sense_model import SenseModel, load
from polyseme.model.storage.model_file import MODEL_FILE
from polyseme.model.tagging.space.selector import SpaceSelector
from polyseme.support.files import PathLike
from polyseme.support.machine import usable_cores
from polyseme.support.outputs import require_output
from polyseme.support.progress import Progress
from polyseme.text.corpus.index import Index
from polyseme.text.corpus.reading import Corpus
from polyseme.version import __version__


class _Config(msgspec.Struct, frozen=True, kw_only=True):
    workers: Workers = msgspec.field(default_factory=usable_cores)
    seed: Seed = 1
    split_count: SplitCount = settings.MIN_COUNT


def train_on_base(
    base: SenseModel | PathLike,
    encoder: str | None,
    device: str,
    corpus: Corpus | None,
    inventory: PathLike | None,
    inventory_encoding: str,
    output: PathLike | None,
    progress: Progress,
    options: dict[str, Any],
) -> SenseModel:
    if corpus is None and inventory is None:
        raise OptionError(
            "--base needs a corpus to adapt to, or --inventory with the senses that it will have"
        )
    config = make_config(_Config, options, "--base")
    if output is not None:
        require_output(output, MODEL_FILE)
    model = base if isinstance(base, SenseModel) else load(base)
    if not isinstance(selector := model.parts.selector, SpaceSelector):
        raise OptionError("--base needs a model of a dictionary in the sense space, such as en")
    reader = stored.replacement(selector.encoder, encoder, device)
    model = _read_by(reader, model)
    if inventory is not None:
        model = glossary_model(reader, read_inventory(inventory, inventory_encoding), progress)
    if corpus is not None:
        model = _adapted(model, corpus, Reader(reader, config.workers, progress), config)
    if output is not None:
        model.save(output)
    return _read_by(reader.on(None), model)


def _read_by(encoder: SpaceEncoder, model: SenseModel) -> SenseModel:
    selector = model.parts.selector
    assert isinstance(selector, SpaceSelector)
    if encoder is selector.encoder:
        return model
    return SenseModel(model.parts._replace(selector=dataclasses.replace(selector, encoder=encoder)))


def _adapted(model: SenseModel, corpus: Corpus, reader: Reader, config: _Config) -> SenseModel:
    adaptation = Adaptation(model, Index(corpus, reader.workers, reader.progress), reader, config.seed)
    if not adaptation.tokens:
        raise InputError("nothing to learn from: the corpus has no words; give text with words in it")
    adapted = adaptation.adapted(config.split_count)
    described = model.provenance.config | msgspec.structs.asdict(config)
    described |= {"encoder": reader.encoder.name, "counts": "estimated"}
    described |= {"new_senses": list(adapted.sense_ids[len(model.sense_table) :])}
    created = datetime.now(UTC).isoformat(timespec="seconds")
    sources = source_names(corpus.paths)
    provenance = Provenance("adapted", described, sources, adaptation.tokens, "", [], created, __version__)
    return SenseModel(adapted.parts._replace(provenance=provenance))
