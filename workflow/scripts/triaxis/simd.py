"""Short float vectors for numba kernels.

numba vectorises only long, simple loops. The projector and the graph layers instead do the same
arithmetic on a few adjacent numbers, which `Vector` keeps in registers. It supports + - * / with
vectors and scalars. LLVM maps it to whichever instructions the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_INT32 = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, dtype: types.Float, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(name=f"Vector({dtype}, {width})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.width))


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, vector: Vector) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), context.get_value_type(vector).as_pointer())


def _shuffle(builder: Any, value: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        value, value, ir.Constant(ir.VectorType(_INT32, len(lanes)), lanes)
    )


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), ir.Undefined)
    first = builder.insert_element(
        empty, context.cast(builder, value, kind, vector.dtype), _INT32(0)
    )
    return _shuffle(builder, first, [0] * vector.width)


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    """`width` (a constant) numbers of a contiguous array, from flat `index`. No bounds check."""
    vector = Vector(array.dtype, width.literal_value)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, array, args[0], args[1], vector), align=4)

    return vector(array, types.int64, width), generate


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector to a contiguous array, from flat `index`. No bounds check."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        builder.store(args[2], _address(context, builder, array, args[0], args[1], vector), align=4)

    signature = types.void(array, types.int64, vector)
    return (signature, generate) if array.dtype == vector.dtype else None


@intrinsic
def swaps(_: Any, vector: Any) -> Any:
    """Eight vectors: in the k-th, lane l holds lane l XOR k. Lanes stay in their group of eight."""
    result = types.UniTuple(vector, 8)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        orders = [[lane ^ k for lane in range(vector.width)] for k in range(8)]
        return context.make_tuple(builder, result, [_shuffle(builder, args[0], o) for o in orders])

    return result(vector), generate


def _overload(function: Callable[..., Any], emit: Callable[..., Any], arity: int) -> None:
    """Make `function` work lane by lane on vectors, and on a vector and a scalar."""

    def result(*kinds: Any) -> Vector | None:
        return next((kind for kind in kinds if isinstance(kind, Vector)), None)

    typer = (lambda a: result(a)) if arity == 1 else (lambda a, b: result(a, b))
    type_callable(function)(lambda _: typer)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(args, signature.args, strict=True)
        return emit(
            builder, *(_broadcast(context, builder, *p, signature.return_type) for p in pairs)
        )

    mixed = [(Vector, Vector), (Vector, types.Number), (types.Number, Vector)]
    for kinds in mixed if arity == 2 else [(Vector,)]:
        lower_builtin(function, *kinds)(generate)


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=("contract",))


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *args: Any) -> Any:
        kind = args[0].type
        signature = ir.FunctionType(kind, [kind] * len(args))
        full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, signature, full_name), args
        )

    return emit


def sqrt(x: Any) -> Any:
    """Lane by lane, in compiled code."""


def copysign(magnitude: Any, sign: Any) -> Any:
    """Lane by lane, in compiled code."""


def minimum(a: Any, b: Any) -> Any:
    """Lane by lane, in compiled code."""


_overload(operator.add, _instruction("fadd"), 2)
_overload(operator.sub, _instruction("fsub"), 2)
_overload(operator.mul, _instruction("fmul"), 2)
_overload(operator.truediv, _instruction("fdiv"), 2)
_overload(abs, _llvm_function("fabs"), 1)
_overload(sqrt, _llvm_function("sqrt"), 1)
_overload(copysign, _llvm_function("copysign"), 2)
_overload(minimum, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b), 2)
