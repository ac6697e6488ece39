"""Progress on standard error: bars on a terminal, and a line now and then in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import click
lazy from rich import progress as rich
lazy from rich.console import Console

from polyseme.support.progress import Progress

_SECONDS_BETWEEN_LINES = 10  # Shows that a job is alive without flooding its log.


def shown_progress() -> AbstractContextManager[Progress]:
    return _bars() if sys.stderr.isatty() else nullcontext(_log_lines())


def _amount(done: int, total: int | None) -> str:
    return f"{done / total:.0%}" if total else f"{done:,} tokens"


@contextmanager
def _bars() -> Iterator[Progress]:
    columns = (
        "{task.description}",
        rich.BarColumn(),
        "{task.fields[amount]}",
        rich.TimeRemainingColumn(elapsed_when_finished=True),
    )
    tasks: dict[str, rich.TaskID] = {}
    with rich.Progress(
        *columns, console=Console(stderr=True), redirect_stdout=False, refresh_per_second=4
    ) as bars:

        def update(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                for earlier in tasks.values():
                    bars.update(earlier, completed=1, total=1)
                tasks[stage] = bars.add_task(stage, total=total, amount="")
            bars.update(tasks[stage], completed=done, amount=_amount(done, total))

        yield update


def _log_lines() -> Progress:
    printed_at: dict[str, float] = {}

    def update(stage: str, done: int, total: int | None) -> None:
        if stage not in printed_at or time.monotonic() - printed_at[stage] > _SECONDS_BETWEEN_LINES:
            printed_at[stage] = time.monotonic()
            click.echo(f"{stage}: {_amount(done, total)}", err=True)

    return update
