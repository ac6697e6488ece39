"""Tags a Spark DataFrame, and runs the shards of `measure_change` on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema, to_arrow_schema

from polyseme.integrations.arrow import tag_batch, tagged_schema
from polyseme.model.sense_model import SenseModel


def tag(
    frame: DataFrame, model: SenseModel, text_field: str = "text", min_probability: float = 0
) -> DataFrame:
    """`frame` with the column "tags" that `arrow.tag_batch` adds. Executors open the model's file."""
    schema = tagged_schema(to_arrow_schema(frame.schema), text_field)
    model.tag_arrays([], min_probability)  # A bad option fails here, and not in every task.

    def tag_partition(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        return (tag_batch(model, batch, text_field, min_probability) for batch in batches)

    return frame.mapInArrow(tag_partition, from_arrow_schema(schema))


def engine(spark: SparkSession) -> Callable[[Callable[[Any], Any], list[Any]], list[Any]]:
    """An `engine` for `measure_change`, which makes each shard a task."""
    return lambda job, shards: list(spark.sparkContext.parallelize(shards, len(shards)).map(job).collect())
