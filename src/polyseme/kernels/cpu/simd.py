"""SIMD intrinsics for Numba, as LLVM vector types. LLVM maps them onto whatever the processor has."""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

# The floats in one register. NEON's are half as wide as AVX2's, but there are twice as many.
REGISTER = 16 if binding.get_host_cpu_features().get("avx512f") else 8

_FLOAT = ir.FloatType()
_INT = ir.IntType(32)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(_FLOAT, lanes)
        super().__init__(f"float32x{lanes}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _operation(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Makes an intrinsic of a function from argument types to a signature and a code generator."""
    return intrinsic(prefer_literal=True)(typer)  # type: ignore[no-any-return]


def _address(context: Any, builder: Any, signature: Any, values: Any, pointee: Any) -> Any:
    """The address of row[start], the first two arguments."""
    row = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(builder.gep(row.data, [values[1]]), pointee.as_pointer())


def _call(builder: Any, name: str, result: Any, arguments: Any, **flags: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments, **flags)


@_operation
def load(typing: Any, row: Any, start: Any, lanes: Any) -> Any:
    """row[start : start + lanes]"""
    vector = _Vector(lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, vector.llvm), align=4)

    return vector(row, types.intp, lanes), generate


@_operation
def load_bytes(typing: Any, row: Any, start: Any, lanes: Any) -> Any:
    """The same of a row of int8, as floats."""
    vector = _Vector(lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, ir.VectorType(ir.IntType(8), vector.lanes))
        return builder.sitofp(builder.load(address, align=1), vector.llvm)

    return vector(row, types.intp, lanes), generate


@_operation
def store(typing: Any, row: Any, start: Any, vector: Any) -> Any:
    """row[start : start + lanes] = vector"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, vector.llvm), align=4)

    return types.void(row, types.intp, vector), generate


@_operation
def add(typing: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda context, builder, signature, values: builder.fadd(*values)


@_operation
def multiply(typing: Any, one: Any, other: Any) -> Any:
    return one(one, one), lambda context, builder, signature, values: builder.fmul(*values)


@_operation
def over_root(typing: Any, one: Any, other: Any) -> Any:
    """one / sqrt(other), by the processor's reciprocal square root, which is several times faster."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        root = _call(builder, f"llvm.sqrt.v{one.lanes}f32", one.llvm, values[1:], fastmath=("fast",))
        return builder.fdiv(values[0], root, flags=("fast",))

    return one(one, one), generate


@_operation
def maximum(typing: Any, one: Any, other: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return one(one, one), generate


@_operation
def absolute(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.fabs.v{vector.lanes}f32", vector.llvm, values)

    return vector(vector), generate


@_operation
def splat(typing: Any, value: Any, lanes: Any) -> Any:
    """`value` in every lane."""
    vector = _Vector(lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(vector.llvm(None), values[0], _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, vector.lanes)(None))

    return vector(types.float32, lanes), generate


@_operation
def multiply_add(typing: Any, one: Any, other: Any, total: Any) -> Any:
    """one * other + total"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(builder, f"llvm.fmuladd.v{total.lanes}f32", total.llvm, values)

    return total(total, total, total), generate


@_operation
def sum_lanes(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        name = f"llvm.vector.reduce.fadd.v{vector.lanes}f32"
        return _call(builder, name, _FLOAT, [_FLOAT(-0.0), values[0]], fastmath=("reassoc",))

    return types.float32(vector), generate


@_operation
def max_lanes(typing: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _call(
            builder, f"llvm.vector.reduce.fmax.v{vector.lanes}f32", _FLOAT, values, fastmath=("nnan",)
        )

    return types.float32(vector), generate


@_operation
def prefetch(typing: Any, row: Any, start: Any) -> Any:
    """Starts to fetch the cache line at row[start], and to take it from any other core that has it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature, values, ir.IntType(8))
        for_writing, second_level, data = _INT(1), _INT(2), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, for_writing, second_level, data])

    return types.void(row, types.intp), generate
