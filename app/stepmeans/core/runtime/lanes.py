"""Fixed-width vectors for kernels.

numba vectorizes simple loops, but cannot keep a block of running results in registers. These few operations can,
and LLVM maps them to whatever vector unit the processor has. They exist only inside kernels. Offsets count
elements of a C-ordered array and are not checked.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, models, register_model, type_callable

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]  # Those compiled for, which a bundle sets itself.

SINGLES = 16 if "+avx512f" in _FEATURES else 8
"""float32 values to a vector: one register with AVX-512 or AVX2, and two with less."""

LINES, DEPTH = SINGLES, 4
"""`transpose` turns over this many runs of this many values."""

_INT32 = ir.IntType(32)
intrinsic: Any = extending.intrinsic  # Its own annotation wrongly asks callers for the typing context.


class Lanes(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.width))


def _operator(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda a, b: a if isinstance(a, Lanes) and a == b else None)
    lower_builtin(symbol, Lanes, Lanes)(lambda _, builder, __, values: getattr(builder, instruction)(*values))


_operator(operator.add, "fadd")
_operator(operator.sub, "fsub")
_operator(operator.mul, "fmul")


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    return builder.gep(context.make_array(array_type)(context, builder, array).data, [offset])


def _load(builder: Any, address: Any, vector: Any) -> Any:
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)


def _store(builder: Any, address: Any, value: Any) -> None:
    builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=1)


def _shuffle(builder: Any, a: Any, b: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.Constant(ir.VectorType(_INT32, len(order)), order))


def _repeat(builder: Any, value: Any, width: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, width), ir.Undefined)
    return _shuffle(builder, builder.insert_element(blank, value, _INT32(0)), blank, [0] * width)


def _call(name: str) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, vector = signature.return_type, values[0].type
        full_name = f"llvm.{name}.v{lanes.width}f{lanes.dtype.bitwidth}"
        shape = ir.FunctionType(vector, [vector] * len(values))
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, full_name), values)

    return emit


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, offset: Any, width: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, array, values[0], values[1])
        return _load(builder, address, context.get_value_type(signature.return_type))

    return Lanes(array.dtype, width.literal_value)(array, types.intp, width), emit


@intrinsic
def load_first(_: Any, array: Any, offset: Any, count: Any, rest: Any) -> Any:
    """Only the first `count` lanes are read, so this is safe at the end of an array. The others are `rest`'s."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, numbers = values[3].type, ir.VectorType(values[2].type, rest.width)
        wanted = builder.icmp_signed("<", numbers(list(range(rest.width))), _repeat(builder, values[2], rest.width))
        address = builder.bitcast(_address(context, builder, array, values[0], values[1]), vector.as_pointer())
        shape = ir.FunctionType(vector, [address.type, _INT32, wanted.type, vector])
        name = f"llvm.masked.load.v{rest.width}f{rest.dtype.bitwidth}.p0"
        function = cgutils.get_or_insert_function(builder.module, shape, name)
        return builder.call(function, [address, _INT32(1), wanted, values[3]])

    return rest(array, types.intp, types.intp, rest), emit


@intrinsic
def look_up(_: Any, table: Any, places: Any) -> Any:
    """table[places], lane by lane, with the places taken modulo the width. One instruction, for SINGLES lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = values[0]
        wrapped = builder.and_(values[1], values[1].type([table.width - 1] * table.width))
        for lane in map(_INT32, range(table.width)):
            value = builder.extract_element(values[0], builder.extract_element(wrapped, lane))
            found = builder.insert_element(found, value, lane)
        return found

    return table(table, places), emit


@intrinsic(prefer_literal=True)
def gather(_: Any, table: Any, places: Any, offset: Any, width: Any) -> Any:
    """table[places[offset + i]] in lane i, for a table of any length. It costs two loads a lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = ir.Constant(context.get_value_type(signature.return_type), ir.Undefined)
        for lane in range(width.literal_value):
            at = builder.add(values[2], values[2].type(lane))
            place = builder.load(_address(context, builder, places, values[1], at))
            value = builder.load(_address(context, builder, table, values[0], place))
            found = builder.insert_element(found, value, _INT32(lane))
        return found

    return Lanes(table.dtype, width.literal_value)(table, places, types.intp, width), emit


@intrinsic
def total(_: Any, a: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return reduce(builder.fadd, [builder.extract_element(values[0], _INT32(lane)) for lane in range(a.width)])

    return a.dtype(a), emit


def _extreme(name: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, vector = signature.args[0], values[0].type
        full_name = f"llvm.vector.reduce.{name}.v{lanes.width}f{lanes.dtype.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector.element, [vector]), full_name)
        return builder.call(function, values, fastmath=("nnan",))

    return intrinsic(lambda _, a: (a.dtype(a), emit))


smallest, largest = _extreme("fmin"), _extreme("fmax")
"""Of the lanes, none of which may be NaN."""


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    """`min` of two integers. numba compiles a whole function for each use of its own."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.icmp_signed("<", *values), *values)

    return types.intp(types.intp, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _store(builder, _address(context, builder, array, values[0], values[1]), values[2])

    return types.void(array, types.intp, lanes), emit


@intrinsic(prefer_literal=True)
def repeat(_: Any, value: Any, width: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _repeat(builder, values[0], width.literal_value)

    return Lanes(value, width.literal_value)(value, width), emit


@intrinsic
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a b + c, rounded once or twice as the processor prefers: never for a number that is reported."""
    return a(a, b, c), _call("fmuladd")


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return a(a), _call("sqrt")


@intrinsic
def where_less(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", values[0], values[1]), values[2], values[3])

    return then(a, b, then, otherwise), emit


@intrinsic
def less_bits(_: Any, a: Any, b: Any) -> Any:
    """An integer whose bit i says whether a < b in lane i."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.fcmp_ordered("<", *values), ir.IntType(a.width))

    return types.Integer.from_bitwidth(a.width, signed=False)(a, b), emit


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""
    return bits(bits), lambda _, builder, __, values: builder.cttz(values[0], cgutils.true_bit)


@intrinsic
def bits_of(_: Any, value: Any) -> Any:
    """A float's bits, as an unsigned integer."""
    bits = types.Integer.from_bitwidth(value.bitwidth, signed=False)
    return bits(value), lambda _, builder, __, values: builder.bitcast(values[0], ir.IntType(value.bitwidth))


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for memory that will be read soon. Any offset is safe."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, array, *values), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array, types.intp), emit


@intrinsic
def keep_rolled(_: Any) -> Any:
    """Stops LLVM from unrolling the loop that holds it, which would push running sums out of the registers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), emit


@intrinsic
def transpose(_: Any, source: Any, starts: Any, first: Any, skip: Any, target: Any, offset: Any, stride: Any) -> Any:
    """target[offset + j stride + i] = source[starts[first + i] + skip + j], for i < LINES and j < DEPTH."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        source_value, starts_value, first_value, skip_value, target_value, offset_value, stride_value = values
        vector, number = ir.VectorType(context.get_value_type(source.dtype), DEPTH), first_value.type
        lines = []
        for i in range(LINES):
            start = builder.load(_address(context, builder, starts, starts_value, builder.add(first_value, number(i))))
            address = _address(context, builder, source, source_value, builder.add(start, skip_value))
            lines.append(_load(builder, address, vector))
        # Squares of DEPTH by DEPTH lie side by side, and each is turned over in place: crossing them would be slower.
        lines = [lines[first + i] for i in range(DEPTH) for first in range(0, LINES, DEPTH)]
        while len(lines) > DEPTH:
            joined = list(range(2 * lines[0].type.count))
            lines = [_shuffle(builder, a, b, joined) for a, b in zip(lines[::2], lines[1::2], strict=True)]
        evens = [square + side + i for square in range(0, LINES, DEPTH) for side in (0, LINES) for i in (0, 2)]
        for _round in range(2):  # Parting the even places from the odd ones, twice, sorts by the place in a run.
            pairs = list(zip(lines[::2], lines[1::2], strict=True))
            lines = [_shuffle(builder, a, b, [place + odd for place in evens]) for odd in (0, 1) for a, b in pairs]
        for j, line in enumerate(lines):
            position = builder.add(offset_value, builder.mul(stride_value, number(j)))
            _store(builder, _address(context, builder, target, target_value, position), line)

    return types.void(source, starts, types.intp, types.intp, target, types.intp, types.intp), emit
