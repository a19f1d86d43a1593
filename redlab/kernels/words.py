"""Any number or tuple of numbers as 32-bit words, which is what shuffles and scratch memory hold."""

from typing import Any

from llvmlite import ir
from numba.cuda import types
from numba.cuda.extending import intrinsic

_WORD, _LONG = ir.IntType(32), ir.IntType(64)


def leaves_of(builder: Any, value: Any) -> list[Any]:
    if isinstance(value.type, ir.Aggregate):
        parts = (builder.extract_value(value, i) for i in range(len(value.type.elements)))
        return [leaf for part in parts for leaf in leaves_of(builder, part)]
    return [value]


def width_of(kind: Any) -> int:
    floats = {ir.HalfType: 16, ir.FloatType: 32, ir.DoubleType: 64}
    return floats.get(type(kind)) or kind.width


def _positions(leaves: list[Any]) -> list[int]:
    """The first bit of each leaf, and lastly the end. Narrow leaves share a word."""
    starts, end = [], 0
    for leaf in leaves:
        width = max(width_of(leaf.type), 8)
        starts.append(end + -end % min(width, 32))
        end = starts[-1] + width
    return [*starts, end]


def word_count(kind: Any) -> int:
    def end_of(kind: Any, end: int) -> int:
        if isinstance(kind, types.Complex):
            return end_of(types.UniTuple(kind.underlying_float, 2), end)
        if isinstance(kind, types.BaseTuple):
            for item in kind:
                end = end_of(item, end)
            return end
        width = 8 if isinstance(kind, types.Boolean) else kind.bitwidth
        return int(end + -end % min(width, 32) + width)

    return -(-end_of(types.unliteral(kind), 0) // 32)


@intrinsic
def to_words(context: Any, value: Any) -> Any:
    """A number, or a tuple of numbers, as a tuple of uint32."""
    result = types.UniTuple(types.uint32, word_count(value))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        words, leaves = [_WORD(0)] * result.count, leaves_of(builder, args[0])
        for leaf, start in zip(leaves, _positions(leaves), strict=False):
            bits = builder.bitcast(leaf, ir.IntType(width_of(leaf.type)))
            if bits.type.width == 64:
                words[start // 32 + 1] = builder.trunc(builder.lshr(bits, _LONG(32)), _WORD)
            low = builder.trunc(bits, _WORD) if bits.type.width > 32 else builder.zext(bits, _WORD)
            words[start // 32] = builder.or_(
                words[start // 32], builder.shl(low, _WORD(start % 32))
            )
        return context.make_tuple(builder, result, words)

    return result(value), generate


@intrinsic
def from_words(context: Any, words: Any, like: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        parts, starts = leaves_of(builder, args[0]), iter(_positions(leaves_of(builder, args[1])))

        def rebuild(kind: Any) -> Any:
            if isinstance(kind, ir.Aggregate):
                whole = ir.Constant(kind, ir.Undefined)
                for index, item in enumerate(kind.elements):
                    whole = builder.insert_value(whole, rebuild(item), index)
                return whole
            start, width = next(starts), width_of(kind)
            bits = builder.lshr(parts[start // 32], _WORD(start % 32))
            if width == 64:
                high = builder.shl(builder.zext(parts[start // 32 + 1], _LONG), _LONG(32))
                bits = builder.or_(builder.zext(bits, _LONG), high)
            return builder.bitcast(builder.trunc(bits, ir.IntType(width)), kind)

        return rebuild(args[1].type)

    return types.unliteral(like)(words, like), generate


@intrinsic
def put_words(context: Any, array: Any, slot: Any, words: Any) -> Any:
    """Store words down one column of a 2-D uint32 array, which keeps a warp's stores adjacent."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        for row, word in enumerate(leaves_of(builder, args[2])):
            builder.store(word, _cell(context, builder, array, args[0], row, args[1]))
        return context.get_dummy_value()

    return types.void(array, types.int64, words), generate


@intrinsic
def get_words(context: Any, array: Any, slot: Any, like: Any) -> Any:
    result = types.UniTuple(types.uint32, word_count(like))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        cells = (_cell(context, builder, array, args[0], r, args[1]) for r in range(result.count))
        return context.make_tuple(builder, result, [builder.load(cell) for cell in cells])

    return result(array, types.int64, like), generate


def _cell(context: Any, builder: Any, kind: Any, array: Any, row: int, slot: Any) -> Any:
    fields = context.make_array(kind)(context, builder, array)
    start = builder.mul(builder.extract_value(fields.shape, 1), _LONG(row))
    return builder.gep(fields.data, [builder.add(start, slot)], inbounds=True)
