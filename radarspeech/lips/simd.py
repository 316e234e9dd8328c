"""Vectors of sixteen floats for compiled code, which LLVM maps to whatever registers the processor has.

Numba vectorises a loop only through memory. A convolution that keeps its sums in these takes half the time of
unfolding the windows for a matrix product. As ever in compiled code, bounds are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types

LANES = 16

intrinsic: Any = extending.intrinsic  # its annotations describe the code generator, not the call

_IR_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Vector(types.Type):
    pass


_VECTOR = _Vector("float32x16")
extending.register_model(_Vector)(
    lambda manager, kind: extending.models.PrimitiveModel(manager, kind, _IR_VECTOR)
)


@intrinsic
def load(_: Any, array: Any, start: Any) -> Any:
    """Return ``array[start : start + LANES]`` of a flat, contiguous array of float32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _VECTOR(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, start: Any, vector: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, _VECTOR), emit


@intrinsic
def multiply_add(_: Any, total: Any, vector: Any, factor: Any) -> Any:
    """Return ``total + vector * factor``, for two vectors and a float32."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, vector, factor = arguments
        factors = ir.Constant(_IR_VECTOR, None)
        for lane in range(LANES):
            factors = builder.insert_element(factors, factor, ir.IntType(32)(lane))
        return builder.fadd(total, builder.fmul(vector, factors, flags=["contract"]), flags=["contract"])

    return _VECTOR(_VECTOR, _VECTOR, types.float32), emit


def _address(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [start]), _IR_VECTOR.as_pointer())
