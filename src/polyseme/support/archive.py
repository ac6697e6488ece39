"""Reads and writes the container of models and checkpoints: safetensors with a version and a checksum."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
lazy from compression import zstd

import msgspec
import numpy as np
import xxhash
from numpy.typing import NDArray
lazy from safetensors import SafetensorError
lazy from safetensors.numpy import save_file

from polyseme.errors import ModelFileError, OutputError
from polyseme.support.files import PathLike
from polyseme.support.machine import usable_cores
from polyseme.support.mapped_file import MappedFile
from polyseme.support.outputs import OutputKind, replacing
from polyseme.support.parallel import map_in_order

# Version 2 may hold an encoder of the sense space and 8-bit vectors, and may compress its arrays.
FORMAT_VERSION = 2

type Arrays = dict[str, NDArray[Any]]
type Kind = Literal["model", "checkpoint", "encoder"]

_DTYPES = {"F32": np.float32, "F64": np.float64, "I64": np.int64, "U8": np.uint8}
_DTYPES |= {"F16": np.float16, "I8": np.int8}
_COMPRESSED_DTYPES = {"float16", "float32", "int8", "int64", "uint8"}
_COMPRESSION_LEVEL = 9


class _Tensor(msgspec.Struct):
    dtype: str
    shape: list[int]
    data_offsets: tuple[int, int]


@dataclass(frozen=True)
class Archive[Header]:
    header: Header
    arrays: Arrays
    checksum: str
    file: MappedFile


def write_archive(
    path: PathLike,
    kind: Kind,
    header: msgspec.Struct,
    arrays: Arrays,
    version: int = 1,
    is_compressed: bool = False,
) -> None:
    # safetensors would silently write the wrong values for a strided array.
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    arrays = dict(map(_compressed, arrays, arrays.values(), strict=True)) if is_compressed else arrays
    text = msgspec.json.encode(header).decode()
    metadata = {
        "format": f"polyseme {kind}",
        "format_version": str(version),
        "header": text,
        "checksum": _checksum(text, arrays),
    }
    with replacing(path) as draft:
        try:
            save_file(arrays, draft, metadata)
        except SafetensorError as error:
            raise OutputError(f"cannot write {path}: {error}") from error


def read_archive[Header](path: PathLike, kind: Kind, header_type: type[Header]) -> Archive[Header]:
    """Maps the arrays read-only. safetensors' own loader would copy them into every process."""
    try:
        file = MappedFile(path)
        content = memoryview(file)
        data_start = 8 + int.from_bytes(content[:8], "little")
        entries = msgspec.json.decode(content[8:data_start], type=dict[str, Any])
        metadata = entries.pop("__metadata__")
        if metadata["format"] != f"polyseme {kind}":
            raise ValueError(metadata["format"])
        version = int(metadata["format_version"])
    except OSError as error:
        raise ModelFileError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ModelFileError(f"{path} is not a polyseme {kind}, or its start is damaged") from error
    if version > FORMAT_VERSION:
        raise ModelFileError(
            f"{path} has format version {version}, which is newer than {FORMAT_VERSION}; upgrade polyseme"
        )
    try:
        tensors = msgspec.convert(entries, dict[str, _Tensor])
        arrays = {name: _view(content[data_start:], tensor) for name, tensor in tensors.items()}
        if version < 1 or _checksum(metadata["header"], arrays) != metadata["checksum"]:
            raise ValueError("its checksum is wrong")
        header = msgspec.json.decode(metadata["header"], type=header_type)
        if version > 1:
            arrays = dict(
                map_in_order(lambda one: _decompressed(*one), arrays.items(), usable_cores(), len(arrays))
            )
        return Archive(header, arrays, metadata["checksum"], file)
    except (ValueError, KeyError, TypeError, MemoryError, zstd.ZstdError) as error:
        raise damaged(path, error) from error


def output_kind(kind: Kind) -> OutputKind:
    """Recognises an archive by the start of its header alone, so that a damaged one may be replaced too."""
    start = re.compile(rb'.{4}\0{4}\{.*"format": ?"polyseme %b"' % kind.encode(), re.DOTALL)

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            return bool(start.match(file.read(1 << 16)))

    return OutputKind(f"a polyseme {kind}", recognises)


def damaged(path: PathLike, cause: object) -> ModelFileError:
    return ModelFileError(f"{path} is damaged ({cause}); restore it from a copy or train again")


def _view(data: memoryview, tensor: _Tensor) -> NDArray[Any]:
    start, end = tensor.data_offsets
    if end > len(data):
        raise ValueError("it is cut short")
    return np.frombuffer(data[start:end], _DTYPES[tensor.dtype]).reshape(tensor.shape)


def _compressed(name: str, array: NDArray[Any]) -> tuple[str, NDArray[np.uint8]]:
    """The name gains the dtype and shape. Bytes of equal significance lie together, as in Blosc."""
    planes = array.reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
    label = " ".join([name, str(array.dtype), *map(str, array.shape)])
    return label, np.frombuffer(zstd.compress(planes, _COMPRESSION_LEVEL), np.uint8)


def _decompressed(label: str, content: NDArray[np.uint8]) -> tuple[str, NDArray[Any]]:
    if " " not in label:
        return label, content
    name, dtype, *sizes = label.split(" ")
    if dtype not in _COMPRESSED_DTYPES:
        raise ValueError(f"its {name} are of an unknown type")
    shape, width = list(map(int, sizes)), np.dtype(dtype).itemsize
    planes = np.frombuffer(
        zstd.ZstdDecompressor().decompress(content.data, abs(math.prod(shape)) * width), np.uint8
    )
    items = np.stack(list(planes.reshape(width, -1)), 1) if width > 1 else planes
    array = items.view(dtype).reshape(shape)
    array.flags.writeable = False
    return name, array


def _checksum(header: str, arrays: Arrays) -> str:
    digest = xxhash.xxh3_64(str.encode(header))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {list(array.shape)}".encode())
        digest.update(array.data)
    return digest.hexdigest()
