"""Stores and opens the encoders of the sense space, and finds the three that come with polyseme."""

import functools
from pathlib import Path

import msgspec

from polyseme.encoders.space import Description, SpaceEncoder
from polyseme.errors import OptionError
from polyseme.kernels.cuda.device import torch_device
from polyseme.support.archive import Arrays, read_archive, write_archive
from polyseme.support.files import PathLike
lazy from polyseme.encoders.fast.encoder import FastEncoder
lazy from polyseme.encoders.transformer.encoder import TransformerEncoder

SHIPPED = Path(__file__).parents[1] / "data"
ENCODER_NAMES = "fast", "accurate", "multilingual"
_PREFIX = "encoder."


class _Header(msgspec.Struct):
    encoder: Description


def encoder(name: str = "fast", device: str = "cpu") -> SpaceEncoder:
    """An encoder of the sense space: "fast" or "accurate" for English, or "multilingual".

    The last two need the `transformers` extra, and download their base model when they are first used.
    With `device="cuda"`, the network runs on a GPU.

    >>> polyseme.encoder("fast")
    <polyseme encoder fast>
    """
    if name not in ENCODER_NAMES:
        raise OptionError(
            f"there is no encoder {name!r} in the sense space; choose {', '.join(ENCODER_NAMES)}"
        )
    return shipped(name, torch_device(device))


def replacement(own: SpaceEncoder, name: str | None, device: str) -> SpaceEncoder:
    """What reads a model for --encoder and --device."""
    return own.on(torch_device(device)) if name is None else encoder(name, device)


@functools.cache
def shipped(name: str, gpu: str | None) -> SpaceEncoder:
    found = read_encoder(SHIPPED / f"{name}.encoder").on(gpu)
    if found.description.base and isinstance(found, TransformerEncoder):
        found.load()
    return found


def read_encoder(path: PathLike) -> SpaceEncoder:
    archive = read_archive(path, "encoder", _Header)
    return from_arrays(archive.header.encoder, archive.arrays)


def write_encoder(path: PathLike, stored: SpaceEncoder) -> None:
    write_archive(path, "encoder", _Header(stored.description), as_arrays(stored), 2, is_compressed=True)


def as_arrays(stored: SpaceEncoder) -> Arrays:
    """Named so that they can share a file with a model's."""
    return {_PREFIX + name: array for name, array in stored.arrays.items()}


def from_arrays(description: Description, arrays: Arrays) -> SpaceEncoder:
    own = {name.removeprefix(_PREFIX): array for name, array in arrays.items() if name.startswith(_PREFIX)}
    return (TransformerEncoder if description.base else FastEncoder)(description, own)
