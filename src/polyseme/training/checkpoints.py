"""Saves a stage's arrays now and then, so that a stopped run can go on."""

import time
from pathlib import Path
from typing import Any

import msgspec

from polyseme.errors import OptionError
from polyseme.kernels.tables import empty_like
from polyseme.model.provenance import StageReport
from polyseme.support.archive import Arrays, output_kind, read_archive, write_archive
from polyseme.support.files import PathLike
from polyseme.support.outputs import discard_drafts, require_output

# Saving takes about a fiftieth of the run, however large the model or slow the disk.
_WORK_PER_SAVE = 50
_SHORTEST_INTERVAL = 1.0
_GUESSED_BYTES_PER_SECOND = 500e6


class Position(msgspec.Struct):
    """How far a run has come."""

    stage: str
    finished_stages: list[StageReport]
    steps_done: int = 0
    seconds: float = 0.0


class _Header(msgspec.Struct):
    settings: dict[str, Any]
    position: Position


def checkpoint_path(output: PathLike) -> Path:
    return Path(f"{output}.checkpoint")


class Checkpoints:
    """The checkpoint beside a model's path. Without a path, nothing is saved."""

    def __init__(self, output: PathLike | None, resume: bool) -> None:
        self._path = checkpoint_path(output) if output else None
        self._settings: dict[str, Any] = {}
        self._saved_at = time.monotonic()
        self._save_seconds = 0.0
        self._found = None
        if self._path is None:
            if resume:
                raise OptionError("resume needs the output path of the run that was stopped")
            return
        discard_drafts(self._path)
        if self._path.exists():
            require_output(self._path, output_kind("checkpoint"))
            if not resume:
                raise OptionError(
                    f"{self._path} holds an unfinished run; go on with --resume, or delete it to start afresh"
                )
            self._found = read_archive(self._path, "checkpoint", _Header)

    def bind(self, settings: dict[str, Any]) -> None:
        """Records the run's settings, and refuses a checkpoint that was made with other ones."""
        self._settings = settings
        self._saved_at = time.monotonic()
        saved = self._found.header.settings if self._found else settings
        changed = [name for name, value in settings.items() if saved.get(name) != value]
        if changed:
            was = ", ".join(f"{name} was {saved.get(name)}" for name in changed)
            raise OptionError(f"{self._path} is from another run ({was}); repeat that run, or delete it")

    def restore(self, stage: str) -> tuple[Arrays, Position] | None:
        """Writable copies of the arrays, and the position, if the run was stopped in `stage`."""
        if self._found is None or self._found.header.position.stage != stage:
            return None
        found, self._found = self._found, None
        arrays = {}
        for name, array in found.arrays.items():
            arrays[name] = empty_like(array.shape, array.dtype)
            arrays[name][:] = array
        return arrays, found.header.position

    def is_due(self, arrays: Arrays) -> bool:
        guess = sum(array.nbytes for array in arrays.values()) / _GUESSED_BYTES_PER_SECOND
        interval = max(_SHORTEST_INTERVAL, _WORK_PER_SAVE * max(guess, self._save_seconds))
        return self._path is not None and time.monotonic() - self._saved_at > interval

    def save(self, arrays: Arrays, position: Position) -> None:
        if self._path is not None:
            start = time.monotonic()
            write_archive(self._path, "checkpoint", _Header(self._settings, position), arrays)
            self._saved_at = time.monotonic()
            self._save_seconds = self._saved_at - start

    def discard(self) -> None:
        if self._path is not None:
            self._path.unlink(missing_ok=True)
