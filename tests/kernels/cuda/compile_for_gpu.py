"""Compiles every launch of the methods for an H100, and runs none. It needs TRITON_INTERPRET off."""

import json

import planted
import torch
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.runtime.jit import JITFunction, mangle_type

import polyseme
from polyseme.kernels.cuda.windows import WIDEST_WINDOW
from polyseme.methods import train
from polyseme.training.cuda import CudaBackend

compiled = {}


def type_of(value):
    return tuple(map(type_of, value)) if isinstance(value, tuple) else mangle_type(value)


def alignments(value, path=()):
    """A real launch notes that tensors are aligned, which lets the compiler load whole vectors."""
    if isinstance(value, tuple):
        return {
            key: mark
            for at, inner in enumerate(value)
            for key, mark in alignments(inner, (*path, at)).items()
        }
    return {path: [["tt.divisibility", 16]]} if isinstance(value, torch.Tensor) else {}


def compile_launch(kernel, arguments, options):
    given = dict(zip(kernel.arg_names, arguments, strict=True))
    constants = {
        parameter.name: given[parameter.name] for parameter in kernel.params if parameter.is_constexpr
    }
    signature = {name: "constexpr" if name in constants else type_of(value) for name, value in given.items()}
    key = kernel.__name__, repr(signature), repr(constants)
    if key not in compiled:
        source = ASTSource(kernel, signature, constants, alignments(arguments))
        compiled[key] = triton.compile(source, GPUTarget("cuda", 90, 32), options)


JITFunction.__getitem__ = lambda kernel, grid: (
    lambda *arguments, **options: compile_launch(kernel, arguments, options)
)
train.open_backend = lambda *arguments: CudaBackend("cpu")
train.torch_device = lambda *arguments: "cpu"
for method, window in [
    ("skipgram", 5),
    ("cbow", 5),
    ("cbow", WIDEST_WINDOW),
    ("muse", WIDEST_WINDOW),
    ("induced", 5),
]:
    polyseme.train(planted.corpus(100), method, device="cuda", window=window, workers=1, epochs=1)
print(
    json.dumps(
        [
            [name, kernel.metadata.shared, "mma" in kernel.asm["ptx"]]
            for (name, *_), kernel in compiled.items()
        ]
    )
)
