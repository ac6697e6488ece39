"""Reads the rows of a Parquet file, a batch at a time."""

from collections.abc import Iterator
from typing import Any

lazy import msgspec
lazy import pyarrow as pa
lazy from pyarrow import parquet

from polyseme.support.files import InputFile, damaged
from polyseme.text.readers.records import Record, field_position, no_such_field, text_in

_BATCH_ROWS = 1024
# With a buffer, pyarrow need not hold a whole row group, which may be the whole file.
_BUFFER_BYTES = 1 << 20


def parquet_rows(file: InputFile, field: str) -> Iterator[Record]:
    for number, row in enumerate(_rows(file, field), 1):
        yield Record(text_in(row, field, f"{file.name}, row {number},"), number, row, unit="row")


def _rows(file: InputFile, field: str) -> Iterator[dict[str, Any]]:
    with file.seekable() as stream:
        try:
            table = parquet.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
            text_column = field_position(table.schema_arrow.names, field)
            if text_column is None:
                raise no_such_field(file.name, field, table.schema_arrow.names)
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                columns = [_readable(column, at == text_column) for at, column in enumerate(batch.columns)]
                rows = pa.record_batch(columns, batch.schema.names).to_pylist()
                # Dates become ISO 8601, NaN becomes null, and bytes become base64.
                yield from msgspec.json.decode(msgspec.json.encode(rows, enc_hook=str))
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise damaged(file.path, "Parquet", error) from error


def _readable(column: pa.Array, is_text: bool) -> pa.Array:
    """Older writers store strings as bytes, and Python's datetime has no nanoseconds."""
    if is_text and (pa.types.is_binary(column.type) or pa.types.is_large_binary(column.type)):
        return column.cast(pa.large_string())
    if pa.types.is_timestamp(column.type):
        return column.cast(pa.timestamp("us", column.type.tz), safe=False)
    return column
