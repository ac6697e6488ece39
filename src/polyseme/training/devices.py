"""Picks the back end that --device names. PyTorch is imported only for a GPU."""

import importlib.util
import os
import shutil
import sysconfig
from pathlib import Path

from polyseme.errors import OptionError
from polyseme.kernels.cuda.device import torch_device
from polyseme.training.backend import Backend
from polyseme.training.cpu import CpuBackend
lazy from polyseme.kernels.cuda.windows import WIDEST_WINDOW
lazy from polyseme.training.cuda import CudaBackend


def open_backend(device: str, workers: int, window: int = 1, local_rank: int = 0) -> Backend:
    if (gpu := torch_device(device, local_rank)) is None:
        return CpuBackend(workers)
    if gpu != "cpu":
        _require_build_tools()
    if importlib.util.find_spec("triton") is None:
        raise OptionError("--device cuda needs Triton, which comes with PyTorch's CUDA builds for Linux")

    if window > WIDEST_WINDOW:
        raise OptionError(f"--window is at most {WIDEST_WINDOW} on a GPU; lower it, or use --device cpu")
    return CudaBackend(gpu)


def _require_build_tools() -> None:
    """Triton builds its kernel launcher as a C extension."""
    compilers = [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"]
    if not any(map(shutil.which, compilers)):
        raise OptionError(
            f"Triton needs a C compiler, and there is no {' or '.join(compilers)}; "
            "install one and name it in CC, or use --device cpu"
        )
    if not Path(sysconfig.get_config_h_filename()).with_name("Python.h").is_file():
        raise OptionError(
            "Triton needs Python.h; install Python's headers (python3-dev on Debian), or use --device cpu"
        )
