"""Several processes on torch.distributed. They trust each other, and the network between them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

import numpy as np
import torch
from torch import distributed

from polyseme.errors import OptionError, RankError
from polyseme.kernels.tables import empty_like
from polyseme.model.archive import Arrays
from polyseme.training.exchange import SharedTable
from polyseme.training.ranks import Exchange, Ranks, Value

# A fast machine may wait this long for a slow one to read the corpus. A dead one is noticed at once.
_PATIENCE = timedelta(hours=6)


@contextmanager
def joined(device: str) -> Iterator[Ranks]:
    """Uses the caller's process group if there is one, and otherwise makes one for the run."""
    if device != "cpu":
        torch.cuda.set_device(device)
    if distributed.is_initialized():  # type: ignore[attr-defined,unused-ignore]
        yield _Group()
        return
    try:
        with _connected():
            distributed.init_process_group(
                "gloo" if device == "cpu" else "cpu:gloo,cuda:nccl", timeout=_PATIENCE
            )
    except ValueError as error:
        raise OptionError(f"distributed training must be started by torchrun ({error})") from None
    try:
        yield _Group()
    finally:
        distributed.destroy_process_group()


class _Group(Ranks):
    def __init__(self) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()

    def from_leader(self, value: Value) -> Value:
        box = [value]
        with _connected():
            distributed.broadcast_object_list(box, device=torch.device("cpu"))
        return box[0]

    def leaders_arrays(self, arrays: Arrays) -> Arrays:
        layout = self.from_leader({name: (array.shape, array.dtype) for name, array in arrays.items()})
        for name, (shape, dtype) in layout.items():
            if self.rank:
                arrays[name] = empty_like(shape, dtype)
            with _connected():
                distributed.broadcast(torch.from_numpy(np.ascontiguousarray(arrays[name])), 0)
        return arrays

    def exchange(self, tables: Sequence[Any], rounds: int) -> Exchange:
        shared = [SharedTable(torch.as_tensor(table), rounds, _add_up) for table in tables]

        def run(everything: bool) -> None:
            for table in shared:
                table.exchange(everything)

        return run


def _add_up(tensor: torch.Tensor) -> None:
    with _connected():
        distributed.all_reduce(tensor)


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise RankError(
            f"another rank stopped or cannot be reached ({str(error).splitlines()[0]:.200}); "
            "see its output, and start the job again with --resume"
        ) from error
