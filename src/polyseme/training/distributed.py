"""Data-parallel training on torch.distributed. The ranks trust each other, and the network between them."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import distributed

from polyseme.errors import OptionError, RankError
from polyseme.kernels.tables import FLOATS_PER_LINE, empty_like
from polyseme.support.archive import Arrays
from polyseme.training.exchange import SharedTable
from polyseme.training.memory import require_memory
from polyseme.training.ranks import Exchange, Ranks, place_on_machine

# A fast machine may wait this long for a slow one to read the corpus or to split its words.
_TIMEOUT = timedelta(hours=6)
_EXCHANGE_TIMEOUT = timedelta(minutes=10)
_ITEMS_AT_ONCE = 32  # For each rank, between two waits for the slowest.


@contextmanager
def joined(device: str) -> Iterator[Ranks]:
    """Works within the caller's process group if there is one, and otherwise makes one for the run."""
    if device != "cpu":
        torch.cuda.set_device(device)
    with ExitStack() as groups:
        with _reporting_lost_ranks():
            if not distributed.is_initialized():
                _init_process_group()
                groups.callback(distributed.destroy_process_group)
            for_hosts = distributed.new_group(backend="gloo", timeout=_TIMEOUT)
            groups.callback(distributed.destroy_process_group, for_hosts)
            backend = "gloo" if device == "cpu" else "nccl"
            for_tables = distributed.new_group(backend=backend, timeout=_EXCHANGE_TIMEOUT)
            groups.callback(distributed.destroy_process_group, for_tables)
        yield _Group(for_hosts, for_tables)


def _init_process_group() -> None:
    try:
        distributed.init_process_group("gloo")
    except ValueError as error:
        raise OptionError(f"distributed training must be started by torchrun ({error})") from None


class _Group(Ranks):
    def __init__(self, for_hosts: Any, for_tables: Any) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self._for_hosts, self._for_tables = for_hosts, for_tables

    def from_leader[Value](self, value: Value) -> Value:
        box = [value]
        with _reporting_lost_ranks():
            distributed.broadcast_object_list(box, 0, self._for_hosts, torch.device("cpu"))
        return box[0]

    def leaders_arrays(self, arrays: Arrays) -> Arrays:
        layout = self.from_leader({name: (array.shape, array.dtype) for name, array in arrays.items()})
        for name, (shape, dtype) in layout.items():
            if self.rank:
                arrays[name] = empty_like(shape, dtype)
            self.agree_on(np.ascontiguousarray(arrays[name]))
        return arrays

    def agree_on(self, *arrays: NDArray[Any]) -> None:
        for array in arrays:
            with _reporting_lost_ranks():
                distributed.broadcast(torch.from_numpy(array), 0, self._for_hosts)

    def add_up(self, *arrays: NDArray[Any]) -> None:
        for array in arrays:
            with _reporting_lost_ranks():
                distributed.all_reduce(torch.from_numpy(array), group=self._for_hosts)

    def gathered[Value](self, value: Value) -> list[Value]:
        values = [value] * self.size
        with _reporting_lost_ranks():
            distributed.all_gather_object(values, value, self._for_hosts)
        return values

    def map_in_order[Item, Result](
        self, job: Callable[[Item], Result], items: Iterable[Item], workers: int
    ) -> Iterator[Result]:
        for batch in itertools.batched(items, _ITEMS_AT_ONCE * self.size, strict=False):
            shares = self.gathered(list(super().map_in_order(job, batch[self.rank :: self.size], workers)))
            yield from (shares[at % self.size][at // self.size] for at in range(len(batch)))

    def exchange(self, tables: Sequence[Any], rounds: int) -> Exchange:
        # Each rank of this machine is about to copy its tables.
        on_host = sum(table.size for table in tables if isinstance(table, np.ndarray))
        require_memory(place_on_machine()[1] * on_host // FLOATS_PER_LINE, FLOATS_PER_LINE)
        with _reporting_lost_ranks():
            distributed.barrier(self._for_hosts)
        shared = [SharedTable(torch.as_tensor(table), rounds, self.size, self._sum) for table in tables]

        def run(everything: bool) -> None:
            for table in shared:
                table.exchange(everything)

        return run

    def _sum(self, tensor: torch.Tensor) -> None:
        with _reporting_lost_ranks():
            distributed.all_reduce(tensor, group=self._for_tables)


@contextmanager
def _reporting_lost_ranks() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RankError(
            f"another rank stopped or cannot be reached ({str(error).splitlines()[0]:.200}); "
            "see its output, and start the job again with --resume"
        ) from error
