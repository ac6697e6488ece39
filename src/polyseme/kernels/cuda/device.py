"""Finds the GPU that --device names. PyTorch is imported only then."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

lazy import torch

from polyseme.errors import OptionError
from polyseme.support.extras import require_extra


def torch_device(device: str, local_rank: int = 0) -> str | None:
    """PyTorch's name for this process's GPU, or None for --device cpu. The interpreter's GPU is "cpu"."""
    if device == "cpu":
        return None
    if device != "cuda":
        raise OptionError(f"--device is cpu or cuda, not {device!r}; CUDA_VISIBLE_DEVICES picks among GPUs")
    require_extra("torch", "torch", ", or use --device cpu")
    if os.environ.get("TRITON_INTERPRET") == "1":
        return "cpu"
    found = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if not found:
        raise OptionError(
            "--device cuda needs an NVIDIA GPU and a CUDA build of PyTorch, and PyTorch finds no GPU; "
            "use --device cpu"
        )
    if local_rank >= found:
        raise OptionError(f"each process needs a GPU, and this machine has {found}; lower --nproc-per-node")
    return f"cuda:{local_rank}"


@contextmanager
def reporting_full_memory(remedy: str = "use --device cpu") -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise OptionError(f"the GPU has too little free memory; {remedy}") from None
