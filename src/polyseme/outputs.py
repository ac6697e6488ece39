"""Writing files without harm to those that users have."""

import glob
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

lazy import psutil
lazy import xopen

from polyseme.errors import OutputError
from polyseme.files import COMPRESSED_SUFFIXES, STANDARD_STREAM, PathLike

_CLOCK_ERROR = 5  # In seconds.


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turns a failure to write `path` into an OutputError."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def require_writable(path: PathLike) -> None:
    """Fails now, rather than after hours of training, if `path` cannot be replaced."""
    target = Path(path).resolve()
    with writing(path):
        if target.exists() and not target.is_file():
            raise OutputError(f"cannot write {path}: it is a folder or a device; name a file")
        try_writing_in(target.parent)


def try_writing_in(folder: Path) -> None:
    # On Windows, tempfile takes a refusal for a clash of names, and tries again for hours.
    probe = folder / f".polyseme-{os.urandom(8).hex()}"
    probe.touch(exist_ok=False)
    probe.unlink()


def require_not_among(output: PathLike, inputs: Iterable[PathLike]) -> None:
    target = Path(output).resolve()
    for path in inputs:
        if target.is_relative_to(Path(path).resolve()) and target.exists():
            raise OutputError(f"{output} is part of the input and would be lost; write to another file")


@contextmanager
def create_bytes(path: PathLike) -> Iterator[BinaryIO]:
    """Opens `-`, or a file that can be made again, compressed as its name says."""
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        return

    suffix = Path(path).suffix.lower()
    compression: Any = suffix[1:] if suffix in COMPRESSED_SUFFIXES else None
    with (
        replacing(path, is_precious=False) as draft,
        xopen.xopen(draft, "wb", threads=0, format=compression) as file,
    ):
        yield file


@contextmanager
def replacing(path: PathLike, is_precious: bool = True) -> Iterator[Path]:
    """Yields a draft's path. Only a finished draft takes the place of `path`.

    It is flushed to disk first if a power cut could cost work: its own, or that of the file that it replaces.
    """
    require_writable(path)
    target = Path(path).resolve()
    with writing(path):
        discard_drafts(target)
        with tempfile.TemporaryDirectory(
            prefix=f"{_draft_prefix(target)}{os.getpid()}-", dir=target.parent
        ) as folder:
            draft = Path(folder, target.name)
            draft.touch()
            # Writers may swap in a private file: keep the old file's permissions, or the umask's.
            mode = (target if target.exists() else draft).stat().st_mode
            draft.unlink()  # ext4 flushes a file that was written over, and that would slow an export.
            yield draft
            if is_precious or target.exists():
                with draft.open("rb+") as finished:
                    os.fsync(finished.fileno())
            with suppress(OSError):  # Network drives may have no permissions to set.
                draft.chmod(mode)
            draft.replace(target)


def _draft_prefix(target: Path) -> str:
    """Short enough to leave room, whatever the name."""
    return f".{target.name[:40]}.{zlib.crc32(os.fsencode(target.name)):08x}.draft-"


def discard_drafts(path: PathLike) -> None:
    """Removes what killed processes left when they were writing `path`."""
    target = Path(path).resolve()
    for folder in target.parent.glob(glob.escape(_draft_prefix(target)) + "*-*"):
        process = folder.name.split("-")[-2]
        if process.isdigit() and not _is_writing(int(process), folder):
            shutil.rmtree(folder, ignore_errors=True)


def _is_writing(process: int, folder: Path) -> bool:
    """A restarted container gives out the same numbers, so the process must be older than the folder."""

    try:
        return bool(psutil.Process(process).create_time() < folder.stat().st_mtime + _CLOCK_ERROR)
    except psutil.Error, OSError:
        return bool(psutil.pid_exists(process))
