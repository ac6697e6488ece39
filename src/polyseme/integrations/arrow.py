"""Tags Arrow record batches, which is how Spark, Ray and Polars hand rows to Python."""

import itertools

import numpy as np
import pyarrow as pa

from polyseme.errors import InputError
from polyseme.model.sense_model import SenseModel
from polyseme.model.tagging.tags import TagArrays

TAGS_COLUMN = "tags"
_TAG = pa.struct(
    {
        "start": pa.int32(),
        "end": pa.int32(),
        "text": pa.string(),
        "sense": pa.string(),
        "probability": pa.float32(),
    }
)


def tagged_schema(schema: pa.Schema, text_field: str = "text") -> pa.Schema:
    """The schema that `tag_batch` gives to batches of this one."""
    if schema.names.count(text_field) != 1:
        raise InputError(f"there must be one column {text_field!r}; give text_field one of {schema.names}")
    if (kind := schema.field(text_field).type) not in (pa.string(), pa.large_string(), pa.string_view()):
        raise InputError(f"the column {text_field!r} holds {kind}; give text_field a column of strings")
    if TAGS_COLUMN in schema.names:
        raise InputError(f"there is already a column {TAGS_COLUMN!r}; rename or drop it")
    return schema.append(pa.field(TAGS_COLUMN, pa.list_(_TAG)))


def tag_batch(
    model: SenseModel,
    batch: pa.RecordBatch,
    text_field: str = "text",
    min_probability: float = 0,
    workers: int = 1,
) -> pa.RecordBatch:
    """The batch with a column "tags", which lists each row's tags. A null text has none.

    A tag has a Tag's start, end, text, sense and probability.

    >>> tags = tag_batch(model, pa.record_batch({"text": ["a river bank"]}))["tags"]
    >>> [tag["sense"] for tag in tags[0].as_py()]
    [None, 'river#1', 'bank#2']
    """
    schema = tagged_schema(batch.schema, text_field)
    texts = (text or "" for text in batch[text_field].to_pylist())
    parts = map(_as_lists, itertools.repeat(model), model.tag_arrays(texts, min_probability, workers))
    column = pa.concat_arrays([pa.array([], pa.list_(_TAG)), *parts])
    return pa.record_batch([*batch.columns, column], schema)


def _as_lists(model: SenseModel, tags: TagArrays) -> pa.ListArray:
    rows, numbers = np.unique(tags.senses.clip(0), return_inverse=True)
    ids, has_none = pa.array(map(model.sense_table.id_of, rows.tolist()), pa.string()), tags.senses < 0
    columns = [
        pa.array(tags.starts, pa.int32()),
        pa.array(tags.ends, pa.int32()),
        pa.array(tags.texts(), pa.string()),
        ids.take(pa.array(numbers, mask=has_none)),
        pa.array(tags.probabilities, pa.float32(), mask=has_none),
    ]
    return pa.ListArray.from_arrays(tags.cuts, pa.StructArray.from_arrays(columns, type=_TAG))
