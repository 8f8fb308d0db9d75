"""The few machine operations that Numba has no words for. Importing this imports Numba."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_FLOAT, _INT = ir.FloatType(), ir.IntType(32)
_FOUR = ir.VectorType(_FLOAT, 4)


def _reader(number: Any) -> Any:
    """`read(address, index)`, for memory whose type and strides are known only as a kernel runs.

    One compiled kernel then takes every array, where Numba would compile one for each layout.
    """

    def typed(_: Any, address: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            start = builder.inttoptr(values[0], context.get_value_type(number).as_pointer())
            return builder.load(builder.gep(start, [values[1]]))

        return number(types.int64, types.int64), emit

    return intrinsic(typed)


read_byte, read_single, read_double = map(_reader, (types.uint8, types.float32, types.float64))


def _prefetch(_: Any, address: Any) -> Any:
    """Start bringing an address into the cache. It is harmless past the end of an array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = builder.inttoptr(values[0], ir.IntType(8).as_pointer())
        form = ir.FunctionType(ir.VoidType(), [pointer.type, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], form)
        builder.call(function, [pointer, _INT(0), _INT(3), _INT(1)])  # to read, keep near, data

    return types.void(types.int64), emit


def _add_four(_: Any, totals: Any, slot: Any, table: Any, pick: Any, weight: Any) -> Any:
    """`totals[4 * slot :][:4] += table[4 * pick :][:4] * weight`, as one vector operation."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def at(array: int, index: int) -> Any:
            data = context.make_array(signature.args[array])(context, builder, values[array]).data
            return builder.gep(builder.bitcast(data, _FOUR.as_pointer()), [values[index]])

        one = builder.insert_element(_FOUR(ir.Undefined), values[4], _INT(0))
        weights = builder.shuffle_vector(one, one, ir.VectorType(_INT, 4)(None))
        added = builder.fmul(builder.load(at(2, 3), align=4), weights)
        builder.store(builder.fadd(builder.load(at(0, 1), align=4), added), at(0, 1), align=4)

    return types.void(totals, types.int64, table, types.int64, types.float32), emit


def _exponent(_: Any, number: Any) -> Any:
    """The whole part of log2 of a positive float32, read from its bits."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.sub(builder.lshr(builder.bitcast(values[0], _INT), _INT(23)), _INT(127))

    return types.int32(types.float32), emit


def _halved(_: Any, number: Any, times: Any) -> Any:
    """`number >> times` in 32 bits. Numba's own shift has 64, and so half as many to a vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ashr(*values)

    return types.int32(types.int32, types.int32), emit


prefetch, add_four, exponent, halved = map(intrinsic, (_prefetch, _add_four, _exponent, _halved))
