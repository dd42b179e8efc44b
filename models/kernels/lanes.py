"""Small problems solved side by side, one to each lane of the processor's vectors.

Inside a kernel, a `Lanes` is a number with `LANES` values, which LLVM keeps in vector registers.
An algorithm is then written as if for one problem. It has + - * / < <= >, with another `Lanes` or
a plain number, and `abs`, `any` and the functions here. An `if` becomes `where`.
"""

import operator
from collections.abc import Callable
from functools import reduce
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numba.np.arrayobj import populate_array

from flightlake.models.kernels import subroutine
from flightlake.numerics.arrays import Floats

# Several of the widest registers, so that one can work while another waits for its result.
LANES = 32
# Kernels keep a few copies of a block of series on the stack, which this length keeps small.
MOST_SAMPLES = 250
# To a type checker: one value for each lane, and an array of such values.
Lanes: TypeAlias = Any
Block: TypeAlias = Any


class _LanesType(types.Type):  # type: ignore[misc]
    """numba's name for `_VECTOR`."""


_TYPE, _VECTOR = _LanesType("Lanes"), ir.VectorType(ir.DoubleType(), LANES)
_ZEROS, _ONES = (ir.Constant(_VECTOR, [each] * LANES) for each in (0.0, 1.0))
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(function: Any, operands: int, emit: Callable[..., Any], result: Any = _TYPE) -> None:
    """Compile `function` of lanes as `emit` does, with each plain number put in every lane."""

    def result_type(kinds: list[Any]) -> Any:
        numbers = all(each == _TYPE or isinstance(each, types.Number) for each in kinds)
        return result if numbers and _TYPE in kinds else None

    # numba reads a typer's signature, so it cannot take *arguments.
    typers = (
        lambda a: result_type([a]),
        lambda a, b: result_type([a, b]),
        lambda a, b, c: result_type([a, b, c]),
    )
    type_callable(function)(lambda context: typers[operands - 1])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_vector(context, builder, *pair) for pair in pairs))

    for kinds in product((_LanesType, types.Number), repeat=operands):
        if _LanesType in kinds:
            lower_builtin(function, *kinds)(lower)


def _vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _TYPE:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_ZEROS, number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _instruction(name: str) -> Callable[..., Any]:
    # "contract" lets a product and a sum be one instruction.
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), _ONES, _ZEROS)


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        kind, full_name = ir.FunctionType(_VECTOR, [_VECTOR]), f"llvm.{name}.v{LANES}f64"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, full_name), [value]
        )

    return emit


def _true(builder: Any, condition: Any) -> Any:
    return builder.fcmp_ordered("!=", condition, _ZEROS)


def _any_true(builder: Any, condition: Any) -> Any:
    return cgutils.is_true(builder, builder.bitcast(_true(builder, condition), ir.IntType(LANES)))


def sqrt(value: Lanes) -> Lanes:
    """The square root of each lane."""
    return np.sqrt(value)


def where(condition: Lanes, chosen: Lanes, otherwise: Lanes) -> Lanes:
    """As `np.where`. A comparison with NaN is false."""
    return np.where(condition, chosen, otherwise)


for _name, _llvm in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), 2, _instruction(_llvm))
    _define(getattr(operator, f"i{_name}"), 2, _instruction(_llvm))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">"}.items():
    _define(getattr(operator, _name), 2, _comparison(_sign))
_define(abs, 1, _llvm_function("fabs"))
_define(sqrt, 1, _llvm_function("sqrt"))
_define(any, 1, _any_true, types.boolean)
_define(where, 3, lambda builder, test, a, b: builder.select(_true(builder, test), a, b))


@intrinsic  # type: ignore[untyped-decorator]
def filled(typing: Any, number: Any) -> Lanes:
    """`filled(number)` has that number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _vector(context, builder, values[0], types.float64)

    return _TYPE(types.float64), emit


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    """A C-ordered array over memory that it does not own."""
    array, item = context.make_array(kind)(context, builder), context.get_data_type(kind.dtype)
    strides = [cgutils.intp_t(context.get_abi_sizeof(item))]
    for size in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.bitcast(data, item.as_pointer())
    populate_array(array, data, shape, strides, strides[-1], meminfo=None)
    return array._getvalue()


@intrinsic  # type: ignore[untyped-decorator]
def zeros(typing: Any, *shape: Any) -> Block:
    """`zeros(rows, columns)` is a block on the stack, which lasts until the caller returns."""
    kind = types.Array(_TYPE, len(shape), "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sizes = cgutils.unpack_tuple(builder, values[0])
        count = reduce(builder.mul, sizes)
        data = builder.alloca(_VECTOR, count)
        cgutils.memset(builder, data, builder.mul(count, cgutils.intp_t(8 * LANES)), 0)
        return _array(context, builder, kind, data, sizes)

    return kind(types.StarArgTuple([types.intp] * len(shape))), emit


@intrinsic  # type: ignore[untyped-decorator]
def _by_lane(typing: Any, block: Any) -> Any:
    """A view of a one-dimensional block as plain numbers, with a column for each lane."""
    kind = types.Array(types.float64, 2, "C")

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(block)(context, builder, values[0])
        return _array(context, builder, kind, array.data, [array.nitems, cgutils.intp_t(LANES)])

    return kind(block), emit


@subroutine()
def load(rows: Floats, first: int, block: Block) -> None:
    """Put the rows from `first` on in a lane each. The last row fills any spare lanes."""
    numbers = _by_lane(block)
    for lane in range(LANES):
        row = min(first + lane, len(rows) - 1)
        for t in range(len(block)):
            numbers[t, lane] = rows[row, t]


@subroutine()
def centre(block: Block) -> None:
    """Take each lane's mean from it."""
    length = len(block)
    # Measuring from the first sample makes a constant row exactly zero.
    start, total = block[0], filled(0)
    for t in range(length):
        total += block[t] - start
    mean = total / length
    for t in range(length):
        block[t] = block[t] - start - mean


@subroutine()
def store(block: Block, columns: Floats, first: int) -> None:
    """Write each lane to one of the columns from `first` on, as far as they go."""
    numbers = _by_lane(block)
    for k in range(len(block)):
        for lane in range(min(LANES, columns.shape[1] - first)):
            columns[k, first + lane] = numbers[k, lane]


@subroutine()
def dot(a: Block, b: Block) -> Lanes:
    """The sum of a[t] * b[t], over the steps of `a`."""
    total = filled(0)
    for t in range(len(a)):
        total += a[t] * b[t]
    return total
