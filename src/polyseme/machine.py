"""The cores and memory that this process may use, which in a container are less than the machine has."""

import math
import os
from pathlib import Path

_CONTROL_GROUP = Path("/sys/fs/cgroup")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota = _limit("cpu.max")
    return min(cores, math.ceil(quota[0] / quota[1])) if quota else cores


def free_memory() -> int:
    """In bytes."""
    import psutil

    free = int(psutil.virtual_memory().available)
    if most := _limit("memory.max"):
        own = psutil.Process().memory_info()
        return min(free, max(most[0] - int(own.rss - own.shared), 0))
    return free


def _limit(name: str) -> list[int]:
    try:
        return list(map(int, (_CONTROL_GROUP / name).read_text().split()))
    except (OSError, ValueError):  # No control groups, or "max" for no limit.
        return []
