"""Teaches Numba the functions of `simd`, as LLVM vectors. LLVM maps those onto whatever the processor has."""

import functools
import inspect
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from polyseme.kernels.cpu import simd

_FLOAT, _INT, _BYTE = ir.FloatType(), ir.IntType(32), ir.IntType(8)


class _Block(types.Type):  # type: ignore[misc]
    """An LLVM array with a vector for each row. A vector is a block of one row."""

    def __init__(self, rows: int, lanes: int) -> None:
        self.rows, self.lanes = rows, lanes
        self.vector = ir.VectorType(_FLOAT, lanes)
        super().__init__(f"float32x{rows}x{lanes}")


@register_model(_Block)
class _BlockModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, block: _Block) -> None:
        super().__init__(manager, block, ir.ArrayType(block.vector, block.rows))


class _Call:
    """The arguments of one call, as its code is generated."""

    def __init__(self, context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> None:
        self._context, self._values = context, values
        self.builder, self.types, self.result = builder, signature.args, signature.return_type

    def number(self, argument: int, kind: Any = types.intp) -> Any:
        return self._context.cast(self.builder, self._values[argument], self.types[argument], kind)

    def rows(self, argument: int, shape: _Block | None = None) -> list[Any]:
        """The argument's vectors, broadcast to `shape` if one is given."""
        builder, own = self.builder, self.types[argument]
        shape = shape or own
        if isinstance(own, _Block):
            rows = [builder.extract_value(self._values[argument], row) for row in range(own.rows)]
        else:
            rows = [self.lone_lane(self.number(argument, types.float32))]
        if rows[0].type.count < shape.lanes:
            rows = [self.shuffle(row, row, [0] * shape.lanes) for row in rows]
        return rows * (shape.rows // len(rows))

    def addresses(self, pointee: Any, rows: int = 1, stride: int | None = None) -> list[Any]:
        """For a call that starts (table, first, start) or (row, start). A table's stride is its width."""
        builder, kind = self.builder, self.types[0]
        array = self._context.make_array(kind)(self._context, builder, self._values[0])
        start, step = self.number(1), self._context.get_constant(types.intp, stride or 0)
        if kind.ndim == 2:
            step = builder.extract_value(array.shape, 1)
            start = builder.add(builder.mul(start, step), self.number(2))
        first = builder.gep(array.data, [start])
        addresses = (builder.gep(first, [builder.mul(step, step.type(row))]) for row in range(rows))
        return [builder.bitcast(address, pointee.as_pointer()) for address in addresses]

    def lone_lane(self, number: Any) -> Any:
        return self.builder.insert_element(ir.VectorType(_FLOAT, 1)(None), number, _INT(0))

    def shuffle(self, one: Any, other: Any, lanes: Sequence[int]) -> Any:
        return self.builder.shuffle_vector(
            one, other, ir.VectorType(_INT, len(lanes))(list(map(_INT, lanes)))
        )

    def intrinsic(self, name: str, *vectors: Any, **flags: Any) -> Any:
        return self.function(f"llvm.{name}.v{vectors[0].type.count}f32", vectors[0].type, vectors, **flags)

    def function(self, name: str, result: Any, arguments: Sequence[Any], **flags: Any) -> Any:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, signature, name)
        return self.builder.call(function, arguments, **flags)


type _Generator = Callable[[_Call], Any]


def _lowers(function: Any, result_type: Callable[..., Any]) -> Callable[[_Generator], _Generator]:
    """`result_type` gives None for arguments that it does not take. A generator lists a block's vectors."""

    def register(generate: _Generator) -> _Generator:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = generate(_Call(context, builder, signature, values))
            if isinstance(result, list):
                return cgutils.pack_array(builder, result)
            return context.get_dummy_value() if result is None else result

        type_callable(function)(lambda context: result_type)
        is_operator = inspect.isbuiltin(function)
        for kinds in (
            [(_Block, types.Any), (types.Number, _Block)] if is_operator else [[types.VarArg(types.Any)]]
        ):
            lower_builtin(function, *kinds)(lower)
        return generate

    return register


def _of_size(*sizes: Any) -> _Block | None:
    """Numba first offers sizes as plain integers, and only then as the constants that they are."""
    if all(isinstance(size, types.IntegerLiteral) for size in sizes):
        return _Block(*(size.literal_value for size in sizes))
    return None


def _broadcast(*operands: Any) -> _Block | None:
    if blocks := [operand for operand in operands if isinstance(operand, _Block)]:
        return _Block(max(block.rows for block in blocks), max(block.lanes for block in blocks))
    return None


_ONE = types.IntegerLiteral(1)


@_lowers(simd.block_size, lambda in_registers, whole: in_registers if _of_size(in_registers, _ONE) else None)
def _block_size(call: _Call) -> Any:
    return call.number(0)


@_lowers(simd.load, lambda row, start, lanes: _of_size(_ONE, lanes))
@_lowers(simd.load_column, lambda row, start, rows: _of_size(rows, _ONE))
@_lowers(simd.load_rows, lambda table, first, start, rows, lanes: _of_size(rows, lanes))
def _load(call: _Call) -> list[Any]:
    return [call.builder.load(at, align=4) for at in call.addresses(call.result.vector, call.result.rows, 1)]


@_lowers(simd.load_bytes, lambda row, start, lanes: _of_size(_ONE, lanes))
def _load_bytes(call: _Call) -> list[Any]:
    (address,) = call.addresses(ir.VectorType(_BYTE, call.result.lanes))
    return [call.builder.sitofp(call.builder.load(address, align=1), call.result.vector)]


@_lowers(simd.store, lambda row, start, vector: types.none)
@_lowers(simd.store_rows, lambda table, first, start, block: types.none)
def _store(call: _Call) -> None:
    block = call.types[-1]
    for row, address in zip(call.rows(-1), call.addresses(block.vector, block.rows), strict=True):
        call.builder.store(row, address, align=4)


@_lowers(simd.zeros, lambda lanes: _of_size(_ONE, lanes))
@_lowers(simd.zero_rows, lambda rows, lanes: _of_size(rows, lanes))
def _zeros(call: _Call) -> list[Any]:
    return [call.result.vector(None)] * int(call.result.rows)


@_lowers(simd.as_column, lambda vector: _Block(vector.lanes, 1))
def _as_column(call: _Call) -> list[Any]:
    (vector,) = call.rows(0)
    return [call.shuffle(vector, vector, [lane]) for lane in range(call.result.rows)]


@_lowers(simd.add_weighted_rows, lambda total, weights, block: total)
def _add_weighted_rows(call: _Call) -> list[Any]:
    sums = [*call.rows(0), call.result.vector(None)]
    for row, factors in enumerate(zip(call.rows(1, call.types[2]), call.rows(2), strict=True)):
        sums[row % 2] = call.intrinsic("fmuladd", *factors, sums[row % 2])
    return [call.builder.fadd(*sums)]


def _prefetch(for_writing: bool, cache_level: int, call: _Call) -> None:
    hints = _INT(int(for_writing)), _INT(4 - cache_level), _INT(1)  # The last says that it is data.
    call.function("llvm.prefetch.p0", ir.VoidType(), [*call.addresses(_BYTE), *hints])


for prefetch, hints in (simd.prefetch, (False, 1)), (simd.prefetch_to_write, (True, 2)):
    _lowers(prefetch, lambda row, start: types.none)(functools.partial(_prefetch, *hints))


def _add(call: _Call, one: Any, other: Any) -> Any:
    return call.builder.fadd(one, other)


def _maximum(call: _Call, one: Any, other: Any) -> Any:
    return call.builder.select(call.builder.fcmp_ordered(">", one, other), one, other)


def _over_root(call: _Call, one: Any, other: Any) -> Any:
    return call.builder.fdiv(one, call.intrinsic("sqrt", other, fastmath=("fast",)), flags=("fast",))


def _by_row(combine: Callable[..., Any], call: _Call) -> list[Any]:
    operands = (call.rows(argument, call.result) for argument in range(len(call.types)))
    return [combine(call, *vectors) for vectors in zip(*operands, strict=True)]


def _fold_halves(combine: Callable[..., Any], call: _Call) -> Any:
    """Once a row fits a register, two rows share one, which halves the work of every further fold."""
    vectors, group = call.rows(0), call.types[0].lanes
    while group := group // 2:
        shares = len(vectors) > 1 and vectors[0].type.count <= max(simd.REGISTER, call.types[0].rows)
        pairs = itertools.batched(vectors, 2, strict=True) if shares else zip(vectors, vectors, strict=True)
        lanes = range(vectors[0].type.count * (1 + shares))
        halves = [[lane for lane in lanes if lane // group % 2 == side] for side in range(2)]
        vectors = [combine(call, *(call.shuffle(*pair, half) for half in halves)) for pair in pairs]
    return vectors if call.types[0].rows > 1 else call.builder.extract_element(vectors[0], _INT(0))


_BINARY: dict[Any, Callable[[_Call, Any, Any], Any]] = {
    operator.add: _add,
    operator.sub: lambda call, one, other: call.builder.fsub(one, other),
    operator.mul: lambda call, one, other: call.builder.fmul(one, other),
    operator.truediv: lambda call, one, other: call.builder.fdiv(one, other),
    simd.maximum: _maximum,
    simd.over_root: _over_root,
}
for function, combine in _BINARY.items():
    _lowers(function, lambda one, other: _broadcast(one, other))(functools.partial(_by_row, combine))
_lowers(simd.absolute, lambda values: values)(
    functools.partial(_by_row, lambda call, vector: call.intrinsic("fabs", vector))
)
_lowers(simd.multiply_add, lambda one, other, total: _broadcast(one, other, total))(
    functools.partial(_by_row, lambda call, *vectors: call.intrinsic("fmuladd", *vectors))
)
for function, combine in (simd.sum_lanes, _add), (simd.max_lanes, _maximum):
    _lowers(function, lambda values: _Block(1, values.rows) if values.rows > 1 else types.float32)(
        functools.partial(_fold_halves, combine)
    )
