"""The cores and memory that this process may use, which a container or a batch job may limit."""

import math
import os
from contextlib import suppress
from pathlib import Path

lazy import psutil

from polyseme.errors import OptionError

_CONTROL_GROUPS, _OWN_GROUP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def usable_cores() -> int:
    cores = os.process_cpu_count() or 1
    return min([cores, *(math.ceil(quota / period) for quota, period in _limits("cpu.max"))])


def checked_workers(workers: int | None) -> int:
    """All the cores, unless a number is given."""
    if workers is not None and workers < 1:
        raise OptionError("--workers is 1 or more")
    return workers or usable_cores()


def free_memory() -> int:
    """The bytes that this process may still allocate."""
    own = psutil.Process().memory_info()
    left = (max(limit - own.rss + own.shared, 0) for (limit,) in _limits("memory.max"))
    return int(min([psutil.virtual_memory().available, *left]))


def _limits(name: str) -> list[list[int]]:
    """The values of a cgroup v2 limit, for this process's group and its ancestors."""
    limits, group = [], Path()
    with suppress(OSError):
        group = Path(_OWN_GROUP.read_text().partition("0::/")[2].strip())
    for folder in group, *group.parents:
        with suppress(OSError, ValueError):  # No such file, or "max" for no limit.
            limits.append(list(map(int, (_CONTROL_GROUPS / folder / name).read_text().split())))
    return limits
