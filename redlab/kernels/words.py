"""Any number or tuple of numbers as 32-bit words, which is what shuffles and scratch memory hold."""

import math
from typing import Any

from llvmlite import ir
from numba.cuda import types
from numba.cuda.extending import intrinsic

_WORD_BITS = 32
_WORD = ir.IntType(_WORD_BITS)
_LONG = ir.IntType(64)


def leaves_of(builder: Any, value: Any) -> list[Any]:
    """The scalars in an LLVM value, however deeply they are nested."""
    if isinstance(value.type, ir.Aggregate):
        parts = (builder.extract_value(value, i) for i in range(len(value.type.elements)))
        return [leaf for part in parts for leaf in leaves_of(builder, part)]
    return [value]


def width_of(kind: Any) -> int:
    """The bits of a scalar LLVM type."""
    floats = {ir.HalfType: 16, ir.FloatType: 32, ir.DoubleType: 64}
    return floats.get(type(kind)) or kind.width


def _next_start(end: int, width: int) -> int:
    """The first bit of a leaf that follows `end` bits. Narrow leaves share a word."""
    alignment = min(width, _WORD_BITS)
    return math.ceil(end / alignment) * alignment


def _positions(leaves: list[Any]) -> list[tuple[int, int]]:
    """The word, and the bit within that word, at which each leaf starts."""
    starts = []
    end = 0
    for leaf in leaves:
        width = max(width_of(leaf.type), 8)
        starts.append(_next_start(end, width))
        end = starts[-1] + width
    return [divmod(start, _WORD_BITS) for start in starts]


def word_count(kind: Any) -> int:
    """How many words a value of this Numba type takes."""

    def end_of(kind: Any, end: int) -> int:
        if isinstance(kind, types.Complex):
            return end_of(types.UniTuple(kind.underlying_float, 2), end)
        if isinstance(kind, types.BaseTuple):
            for item in kind:
                end = end_of(item, end)
            return end
        width = 8 if isinstance(kind, types.Boolean) else kind.bitwidth
        return int(_next_start(end, width) + width)

    return math.ceil(end_of(types.unliteral(kind), 0) / _WORD_BITS)


@intrinsic
def to_words(context: Any, value: Any) -> Any:
    """A number, or a tuple of numbers, as a tuple of uint32."""
    result = types.UniTuple(types.uint32, word_count(value))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        words = [_WORD(0)] * result.count
        leaves = leaves_of(builder, args[0])
        for leaf, (word, shift) in zip(leaves, _positions(leaves), strict=True):
            bits = builder.bitcast(leaf, ir.IntType(width_of(leaf.type)))
            if bits.type == _LONG:
                words[word] = builder.trunc(bits, _WORD)
                words[word + 1] = builder.trunc(builder.lshr(bits, _LONG(_WORD_BITS)), _WORD)
            else:
                placed = builder.shl(builder.zext(bits, _WORD), _WORD(shift))
                words[word] = builder.or_(words[word], placed)
        return context.make_tuple(builder, result, words)

    return result(value), generate


@intrinsic
def from_words(context: Any, words: Any, like: Any) -> Any:
    """The value of the type of `like` that `to_words` turned into these words."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        parts = leaves_of(builder, args[0])
        positions = iter(_positions(leaves_of(builder, args[1])))

        def rebuild(kind: Any) -> Any:
            if isinstance(kind, ir.Aggregate):
                whole = ir.Constant(kind, ir.Undefined)
                for index, item in enumerate(kind.elements):
                    whole = builder.insert_value(whole, rebuild(item), index)
                return whole
            word, shift = next(positions)
            width = width_of(kind)
            bits = builder.lshr(parts[word], _WORD(shift))
            if width == 64:
                high = builder.shl(builder.zext(parts[word + 1], _LONG), _LONG(_WORD_BITS))
                bits = builder.or_(builder.zext(bits, _LONG), high)
            return builder.bitcast(builder.trunc(bits, ir.IntType(width)), kind)

        return rebuild(args[1].type)

    return types.unliteral(like)(words, like), generate


@intrinsic
def put_words(context: Any, array: Any, slot: Any, words: Any) -> Any:
    """Store words down the column `slot` of a C-contiguous 2-D uint32 array.

    A value takes a column rather than a row, so that a warp's stores are adjacent.
    """

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        for row, word in enumerate(leaves_of(builder, args[2])):
            builder.store(word, _cell(context, builder, array, args[0], row, args[1]))
        return context.get_dummy_value()

    return types.void(array, types.int64, words), generate


@intrinsic
def get_words(context: Any, array: Any, slot: Any, like: Any) -> Any:
    """Load what `put_words` stored: the words of a value of the type of `like`."""
    result = types.UniTuple(types.uint32, word_count(like))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        cells = (_cell(context, builder, array, args[0], r, args[1]) for r in range(result.count))
        return context.make_tuple(builder, result, [builder.load(cell) for cell in cells])

    return result(array, types.int64, like), generate


def _cell(context: Any, builder: Any, kind: Any, array: Any, row: int, slot: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    start = builder.mul(builder.extract_value(fields.shape, 1), _LONG(row))
    return builder.gep(fields.data, [builder.add(start, slot)], inbounds=True)
