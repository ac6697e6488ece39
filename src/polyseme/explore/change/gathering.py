"""Tags a corpus for `change`, here or in shards on another engine, and merges what the shards found."""

import functools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from polyseme.encoders.space import SpaceEncoder
from polyseme.errors import OptionError
from polyseme.explore.change.groups import Groups
from polyseme.explore.change.sample import Sampling, WordSamples
from polyseme.explore.change.sense_counts import Counted, SenseCounts
from polyseme.explore.reading import Reading
from polyseme.model.sense_model import SenseModel
from polyseme.text.corpus.index import Shard

# Called like the built-in `map`, with a job that can be pickled. Its results come in the shards' order.
type Engine = Callable[[Callable[[Shard], Any], list[Shard]], Iterable[Any]]


def has_space(model: SenseModel) -> bool:
    return bool(model.parts.selector) and isinstance(model.encoder, SpaceEncoder)


def require_shardable(reading: Reading, shards: int) -> None:
    if not isinstance(shards, int) or shards < 1:
        raise OptionError("shards is a whole number, 1 or more")
    if not reading.corpus.is_index:
        raise OptionError("an engine's workers read a saved index; make one with polyseme.index, and give it")


def gather(
    model: SenseModel, reading: Reading, groups: Groups, engine: Engine | None, shards: int
) -> tuple[SenseCounts, WordSamples | None]:
    """The result is the same with any engine and any number of shards."""
    if engine is None:
        counts, sampling = _tag(model, reading, groups, None)
        samplings = [sampling]
    else:
        counts, samplings = SenseCounts(model, reading, groups, has_space(model)), []
        path, pieces = Path(reading.corpus.paths[0]).resolve(), reading.index.shards(shards)
        # The engine fills the cores, so each of its workers takes one.
        job = functools.partial(_tag_shard, model, path, reading.id_field, reading.workers or 1, groups)
        for done, (counted, sampling) in enumerate(engine(job, pieces), 1):
            counts.merge(counted)
            samplings.append(sampling)
            reading.progress("merging shards", done, len(pieces))
    return counts, WordSamples(model, groups, samplings) if has_space(model) else None


def _tag_shard(
    model: SenseModel, path: Path, id_field: str, workers: int, groups: Groups, shard: Shard
) -> tuple[Counted, Sampling]:
    counts, sampling = _tag(model, Reading(path, id_field, workers), groups, shard)
    return counts.counted(), sampling


def _tag(
    model: SenseModel, reading: Reading, groups: Groups, shard: Shard | None
) -> tuple[SenseCounts, Sampling]:
    passages_before, documents_before = shard[1:] if shard else (0, 0)
    counts, sampling = SenseCounts(model, reading, groups, has_space(model)), Sampling(model, passages_before)
    for batch in reading.tagged(model, "tagging", reading.index.blocks(shard), documents_before):
        counts.add(batch)
        if has_space(model):
            sampling.add(model, groups, batch)
    return counts, sampling
