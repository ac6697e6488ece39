"""The progress callback that long jobs take. The library itself never prints."""

from collections.abc import Callable

# Called with a stage's name, the units of work done, and their total where it is known.
type Progress = Callable[[str, int, int | None], None]


def silent(stage: str, done: int, total: int | None) -> None:
    """Ignores progress."""
