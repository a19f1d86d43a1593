"""Machine operations that Python has no words for: raw memory, bits and the C heap."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.dialect.callables import Primitive
from redlab.lockstep.engine.dialect.pointers import bare, checked, with_bounds
from redlab.lockstep.engine.dialect.structs import U8, U16, U32, Ptr, Struct, size_of
from redlab.lockstep.engine.dialect.value_kinds import (
    BIT,
    BYTE_POINTER,
    DOUBLE,
    FLOAT,
    INT32,
    INT64,
    Float32,
    Pointer,
    Value,
    kind_of,
)

_FALSE = BIT(0)
_BYTE = ir.IntType(8)
_MADV_HUGEPAGE = 14

Extent = Callable[[Pointer, Sequence[Any]], Any]


def generated(
    result: Any, *parameters: Any, touches: Extent | None = None, keeps_bounds: bool = False
) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for compiled code out of `emit(builder, kinds, args)`.

    Types are annotations. `Pointer` stands for a pointer to anything, and as the result for the
    first argument's type. `emit` takes and gives bare pointers, unless it `keeps_bounds`.
    `touches` says how many bytes it uses behind each, for a debug build to check.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def emit_call(builder: Any, given: Sequence[Value]) -> Value:
            if len(given) != len(parameters):
                raise TypeError(f"{emit.__name__} takes {len(parameters)} arguments")
            wanted = [hint if hint in (Pointer, str) else kind_of(hint) for hint in parameters]
            args = list(map(builder.converted, given, wanted))
            kinds = [v.kind if w is Pointer else w for v, w in zip(given, wanted, strict=True)]

            def unwrapped(kind: Any, value: Any) -> Any:
                if keeps_bounds or not isinstance(kind, Pointer):
                    return value
                if touches is None:
                    return bare(builder, value)
                return checked(builder, value, touches(kind, args), f"a range of {kind}")

            value = emit(builder, kinds, list(map(unwrapped, kinds, args)))
            kind = kinds[0] if result is Pointer else kind_of(result)
            needs_bounds = isinstance(kind, Pointer) and not keeps_bounds
            return Value(kind, with_bounds(builder, value) if needs_bounds else value)

        return Primitive(emit_call)

    return decorate


def primitive(
    result: Any, *parameters: Any, touches: Extent | None = None
) -> Callable[[Callable[..., Any]], Any]:
    """Make a function for compiled code out of the simpler `emit(builder, *args)`."""
    return lambda emit: generated(result, *parameters, touches=touches)(
        lambda builder, _, args: emit(builder, *args)
    )


def pointer_to(hint: Any) -> Any:
    """A function that turns an address into this kind of pointer."""
    return primitive(hint, int)(lambda b, value: b.inttoptr(value, BYTE_POINTER))


def size_function(struct: type[Struct]) -> Any:
    """`size_of` for compiled code, of a struct that other modules may still attach to."""
    return primitive(int)(lambda _: INT64(size_of(struct)))


def _last_argument(_: Pointer, args: Sequence[Any]) -> Any:
    return args[-1]


@generated(Pointer, Pointer, int, keeps_bounds=True)
def bounded(builder: Any, kinds: Any, args: Any) -> Any:
    """bounded(pointer, count) -> the same pointer. A debug build allows only that many items."""
    size = builder.mul(args[1], INT64(kinds[0].item_size))
    return with_bounds(builder, checked(builder, args[0], size, "a slice"), size)


is_null = primitive(bool, Pointer)(
    lambda b, pointer: b.icmp_unsigned("==", pointer, BYTE_POINTER(None))
)
address = primitive(int, Pointer)(lambda b, pointer: b.ptrtoint(pointer, INT64))
as_bytes = pointer_to(Ptr[U8])
as_halves = pointer_to(Ptr[U16])
as_words = pointer_to(Ptr[U32])
as_integers = pointer_to(Ptr[int])

calloc = primitive(int, int)(
    lambda b, size: b.ptrtoint(b.call_named("calloc", BYTE_POINTER, INT64(1), size), INT64)
)
free = primitive(None, int)(
    lambda b, block: b.call_named("free", ir.VoidType(), b.inttoptr(block, BYTE_POINTER))
)
# read_wall_clock(pointer) writes a C `timeval`: the seconds, and then the microseconds.
read_wall_clock = primitive(None, Pointer)(
    lambda b, time: b.call_named("gettimeofday", INT32, time, BYTE_POINTER(None))
)
# swap_in(pointer, byte) -> what was there. It is atomic, and no later access comes before it.
swap_in = primitive(int, Ptr[U8], int)(
    lambda b, place, value: b.zext(
        b.atomic_rmw("xchg", place, b.trunc(value, _BYTE), "acquire"), INT64
    )
)
prefetch = primitive(None, Pointer)(
    lambda b, place: b.call_named("llvm.prefetch.p0", ir.VoidType(), place, *map(INT32, (1, 3, 1)))
)
memory_fence = primitive(None)(lambda b: b.fence("release"))
let_others_run = primitive(None)(lambda b: b.call_named("sched_yield", INT32))
_UNARY = ir.FunctionType(INT64, [INT64]).as_pointer()
call_function = primitive(int, int, int)(  # a C function of one integer, by its address
    lambda b, function, argument: b.call(b.inttoptr(function, _UNARY), [argument])
)
set_bytes = primitive(None, Pointer, int, int, touches=_last_argument)(
    lambda b, target, value, size: b.call_named(
        "llvm.memset.p0.i64", ir.VoidType(), target, b.trunc(value, _BYTE), size, _FALSE
    )
)
copy_bytes = primitive(None, Pointer, Pointer, int, touches=_last_argument)(
    lambda b, target, source, size: b.call_named(
        "llvm.memmove.p0.p0.i64", ir.VoidType(), target, source, size, _FALSE
    )
)

# Python's shifts and comparisons are signed, and its division rounds down.
shift_right = primitive(int, int, int)(lambda b, value, count: b.lshr(value, count))
below = primitive(bool, int, int)(lambda b, x, y: b.icmp_unsigned("<", x, y))
unsigned_quotient = primitive(int, int, int)(lambda b, x, y: b.udiv(x, y))
signed_quotient = primitive(int, int, int)(lambda b, x, y: b.sdiv(x, y))
has_bit = primitive(bool, int, int)(lambda b, mask, bit: b.trunc(b.lshr(mask, bit), BIT))
lowest_bits = primitive(int, int)(lambda b, count: b.not_(b.shl(INT64(-1), count)))  # below 64
is_aligned = primitive(bool, int, int)(
    lambda b, x, unit: b.icmp_unsigned("==", b.and_(x, b.sub(unit, INT64(1))), INT64(0))
)
align_up = primitive(int, int, int)(
    lambda b, x, unit: b.and_(b.add(x, b.sub(unit, INT64(1))), b.neg(unit))
)
count_ones = primitive(int, int)(lambda b, value: b.ctpop(value))
leading_zeros = primitive(int, int)(lambda b, value: b.ctlz(value, _FALSE))
trailing_zeros = primitive(int, int)(lambda b, value: b.cttz(value, _FALSE))
reverse_bits = primitive(int, int)(lambda b, value: b.bitreverse(value))


@primitive(None, Ptr[U8])
def clear_last(builder: Any, place: Any) -> None:
    """Zero a byte, after every earlier access as other threads see them."""
    builder.store_atomic(_BYTE(0), place, "release", 1)


@primitive(None, int, int)
def ask_for_huge_pages(builder: Any, start: Any, size: Any) -> None:
    """A large range that will all be used then takes a few page faults, and not thousands."""
    if sys.platform == "linux":
        place = builder.inttoptr(start, BYTE_POINTER)
        builder.call_named("madvise", INT32, place, size, INT32(_MADV_HUGEPAGE))


@primitive(int, int, int)
def unsigned_high_product(builder: Any, x: Any, y: Any) -> Any:
    wide = ir.IntType(128)
    product = builder.mul(builder.zext(x, wide), builder.zext(y, wide))
    return builder.trunc(builder.lshr(product, wide(64)), INT64)


as_f32 = primitive(Float32, int)(lambda b, bits: b.bitcast(b.trunc(bits, INT32), FLOAT))
as_f64 = primitive(float, int)(lambda b, bits: b.bitcast(bits, DOUBLE))
f32_bits = primitive(int, Float32)(lambda b, x: b.zext(b.bitcast(x, INT32), INT64))
f64_bits = primitive(int, float)(lambda b, x: b.bitcast(x, INT64))
fma_f32 = primitive(Float32, *[Float32] * 3)(lambda b, *args: b.fma(*args))
fma_f64 = primitive(float, float, float, float)(lambda b, *args: b.fma(*args))
square_root = primitive(float, float)(lambda b, x: b.call_named("llvm.sqrt.f64", DOUBLE, x))
round_down = primitive(float, float)(lambda b, x: b.call_named("llvm.floor.f64", DOUBLE, x))
round_up = primitive(float, float)(lambda b, x: b.call_named("llvm.ceil.f64", DOUBLE, x))
round_to_zero = primitive(float, float)(lambda b, x: b.call_named("llvm.trunc.f64", DOUBLE, x))
round_to_even = primitive(float, float)(lambda b, x: b.call_named("llvm.rint.f64", DOUBLE, x))

# The argument is C's FLT_ROUNDS: 0 to zero, 1 to nearest, 2 up, 3 down.
set_rounding = primitive(None, int)(
    lambda b, mode: b.call_named("llvm.set.rounding", ir.VoidType(), b.trunc(mode, INT32))
)


@primitive(float, float)
def pinned(builder: Any, value: Any) -> Any:
    """A value, passed through a step that LLVM may not move across `set_rounding`."""
    step = ir.FunctionType(INT64, [INT64])
    bits = builder.asm(step, "", "=r,0", [builder.bitcast(value, INT64)], side_effect=True)
    return builder.bitcast(bits, DOUBLE)
