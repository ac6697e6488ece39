"""Writes output files atomically, and refuses to overwrite an input or a file of another kind."""

import glob
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

lazy import psutil
lazy import xopen

from polyseme.errors import InputError, OutputError
from polyseme.support.files import COMPRESSED_SUFFIXES, STANDARD_STREAM, PathLike, display_name, open_bytes

_CLOCK_ERROR = 5  # In seconds.
_START_BYTES = 1 << 20


class OutputKind(NamedTuple):
    """A kind of file that polyseme writes. `name` is for messages, as in "a polyseme model"."""

    name: str
    recognises: Callable[[Path], bool]

    @classmethod
    def starting_with(cls, name: str, pattern: bytes) -> OutputKind:
        return cls(name, lambda path: bool(re.match(pattern, start_of(path), re.DOTALL)))

    def may_replace(self, path: Path) -> bool:
        """An empty file, such as `mktemp` makes, has nothing to lose."""
        try:
            return not path.exists() or not path.stat().st_size or self.recognises(path)
        except InputError:
            return False

    def require_replaceable(self, path: PathLike) -> None:
        with writing(path):
            if not self.may_replace(Path(path)):
                raise OutputError(
                    f"{path} is not {self.name} and would be lost; write to another file, or delete it first"
                )


def start_of(path: Path) -> bytes:
    """Enough of a file, decompressed, to tell its kind."""
    with open_bytes(path) as file:
        return file.read(_START_BYTES)


def require_output(path: PathLike, kind: OutputKind, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuses a path that cannot be written, is one of the input files, or holds another kind of file.

    Call it before the work starts, so that a slip costs no time.
    """
    if path == STANDARD_STREAM:
        raise OutputError(f"{kind.name} cannot go to standard output; name a file")
    _require_writable(path)
    require_not_among([Path(path)], inputs)
    kind.require_replaceable(path)


def require_not_among(outputs: Iterable[Path], inputs: Iterable[PathLike | None]) -> None:
    """Compares inodes, so that links and other spellings of a path count too."""
    existing = {inode: path for path in outputs if (inode := _inode(path))}
    for path in filter(None, inputs) if existing else ():
        if (inode := _inode(path)) and inode in existing:
            raise OutputError(
                f"{existing[inode]} is read as input ({display_name(path)}) and would be lost; "
                "write to another place"
            )


def _inode(path: PathLike) -> tuple[int, int] | None:
    try:
        status = os.fstat(0) if path == STANDARD_STREAM else Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


@contextmanager
def writing(path: PathLike) -> Iterator[None]:
    """Turns a failure to write `path` into an OutputError."""
    try:
        yield
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror or error}") from error


def _require_writable(path: PathLike) -> None:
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
    """Atomic write: yields a temporary path, which is renamed to `path` if the block succeeds.

    It is fsynced first if a power cut could lose work: if it `is_precious`, or replaces an existing file.
    """
    _require_writable(path)
    target = Path(path).resolve()
    with writing(path), draft_folder(target) as folder:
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


def draft_folder(target: Path) -> tempfile.TemporaryDirectory[str]:
    """A hidden folder beside `target`. If this process is killed, the next one to write there removes it."""
    discard_drafts(target)
    return tempfile.TemporaryDirectory(prefix=f"{_draft_prefix(target)}{os.getpid()}-", dir=target.parent)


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
    """Whether the folder's owner still runs. Containers reuse process ids, so it must predate the folder."""
    try:
        return bool(psutil.Process(process).create_time() < folder.stat().st_mtime + _CLOCK_ERROR)
    except psutil.Error, OSError:
        return bool(psutil.pid_exists(process))
