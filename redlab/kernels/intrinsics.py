"""Operations that Numba CUDA lacks: raw memory, vector loads, redux, and bounded shuffles."""

from typing import Any

from llvmlite import ir
from numba.cuda import cgutils, types
from numba.cuda.extending import intrinsic

from redlab.kernels.words import leaves_of, width_of

_VECTOR_BITS = 128  # of the widest load
_WORD = ir.IntType(32)
_LONG = ir.IntType(64)
# LLVM's numbers for the address spaces
_GLOBAL = 1
_SHARED = 3


def _assembly(builder: Any, result: Any, text: str, constraints: str, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    code = ir.InlineAsm(kind, text, constraints, side_effect=".sync" in text)
    return builder.call(code, args, attrs=("convergent",) if ".sync" in text else ())


def _scalar(kind: Any) -> Any:
    return kind.instance_type if isinstance(kind, types.NumberClass) else types.unliteral(kind)


@intrinsic
def cast_like(context: Any, value: Any, like: Any) -> Any:
    """Convert `value` to the type of `like`, as is needed after Numba widens `int32 + int32`."""
    kind = types.unliteral(like)
    return kind(value, like), lambda c, builder, _, args: c.cast(builder, args[0], value, kind)


@intrinsic
def shuffle_words(context: Any, mode: Any, mask: Any, words: Any, offset: Any, last: Any) -> Any:
    """shfl.sync on each word. Returns the words, and whether the source lane was at most `last`.

    mode: "idx", "up", "down" or "bfly", as a literal.
    mask: the lanes that take part, all of which must call.
    offset: the source lane for "idx", and otherwise its distance or the bits that differ.
    """
    if not isinstance(mode, types.StringLiteral):
        return None
    result = types.Tuple([words, types.boolean])

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.LiteralStructType([_WORD, ir.IntType(1)]), [_WORD] * 5)
        shuffle = cgutils.get_or_insert_function(builder.module, kind, "llvm.nvvm.shfl.sync.i32")
        number = _WORD(("idx", "up", "down", "bfly").index(mode.literal_value))
        pairs = [
            builder.call(shuffle, [args[1], number, word, args[3], args[4]])
            for word in leaves_of(builder, args[2])
        ]
        moved = context.make_tuple(builder, words, [builder.extract_value(p, 0) for p in pairs])
        return context.make_tuple(builder, result, [moved, builder.extract_value(pairs[0], 1)])

    return result(mode, types.uint32, words, types.uint32, types.uint32), generate


@intrinsic
def target_architecture(context: Any) -> Any:
    """C++'s `__CUDA_ARCH__`, such as 750. NVVM folds it, and drops the branches that it rules out."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        name = context.insert_string_const_addrspace(builder, "__CUDA_ARCH")
        kind = ir.FunctionType(_WORD, [name.type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "__nvvm_reflect"), [name]
        )

    return types.int32(), generate


@intrinsic
def redux(context: Any, operation: Any, mask: Any, value: Any) -> Any:
    """redux.sync of an int32 or a uint32. Every lane of the mask calls it, and gets the result.

    operation: "add", "min", "max", "and", "or" or "xor", as a literal.
    """
    if not isinstance(operation, types.StringLiteral):
        return None
    name = operation.literal_value
    # Numba would bury its own TypingError in a list of the overloads that it tried.
    if name not in ("add", "min", "max", "and", "or", "xor"):
        raise TypeError(f"redux.sync has no operator '{name}'")
    if value not in (types.int32, types.uint32):
        raise TypeError(f"redux.sync takes only 32-bit integers, not {value}")
    arithmetic_type = "s32" if value.signed else "u32"
    suffix = "b32" if name in ("and", "or", "xor") else arithmetic_type
    text = f"redux.sync.{name}.{suffix} $0, $1, $2;"

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _assembly(builder, _WORD, text, "=r,r,r", args[2], args[1])

    return value(operation, types.uint32, value), generate


@intrinsic
def address_of(context: Any, array: Any) -> Any:
    """The address of a global array's first element."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.ptrtoint(
            builder.addrspacecast(data, data.type.pointee.as_pointer(_GLOBAL)), _LONG
        )

    return types.int64(array), generate


def _load(builder: Any, address: Any, kind: Any, align: int) -> Any:
    value = builder.load(builder.inttoptr(address, kind.as_pointer(_GLOBAL)), align=align)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


@intrinsic
def load(context: Any, address: Any, element: Any, align: Any) -> Any:
    """One number of type `element`, from global memory that no thread writes during the launch.

    `align` is a literal power of two that divides the address.
    """
    if not isinstance(align, types.IntegerLiteral):
        return None
    kind = _scalar(element)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _load(builder, args[0], context.get_value_type(kind), align.literal_value)

    return kind(types.int64, element, align), generate


@intrinsic
def load_vector(context: Any, address: Any, element: Any) -> Any:
    """A tuple of the elements in 16 aligned bytes of global memory, which no thread writes."""
    kind = _scalar(element)
    result = types.UniTuple(kind, _VECTOR_BITS // kind.bitwidth)

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        item = context.get_value_type(kind)
        wide = item if kind.bitwidth >= 32 else _WORD
        vector_type = ir.VectorType(wide, _VECTOR_BITS // width_of(wide))
        vector = _load(builder, args[0], vector_type, _VECTOR_BITS // 8)
        items = []
        for start in range(0, _VECTOR_BITS, kind.bitwidth):
            part = builder.extract_element(vector, _WORD(start // width_of(wide)))
            if kind.bitwidth < 32:
                part = builder.trunc(builder.lshr(part, _WORD(start % 32)), item)
            items.append(part)
        return context.make_tuple(builder, result, items)

    return result(types.int64, element), generate


@intrinsic
def half_to_float(context: Any, bits: Any) -> Any:
    """The float32 value of a float16 that is given as a uint16."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _assembly(builder, ir.FloatType(), "cvt.f32.f16 $0, $1;", "=f,h", args[0])

    return types.float32(types.uint16), generate


@intrinsic
def float_to_half(context: Any, value: Any) -> Any:
    """The float16 nearest to a float32, as a uint16."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return _assembly(builder, ir.IntType(16), "cvt.rn.f16.f32 $0, $1;", "=h,f", args[0])

    return types.uint16(types.float32), generate


@intrinsic
def trap(context: Any) -> Any:
    """Abort the launch. Numba's own exceptions vanish unless debug=True."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "trap;", "", [], side_effect=True)
        return context.get_dummy_value()

    return types.void(), generate


def _hidden(builder: Any, value: Any) -> Any:
    """A copy of a 64-bit value that the optimiser cannot see through.

    An address needs this, or else the optimiser would fold the reads of unwritten memory there.
    """
    kind = ir.FunctionType(_LONG, [_LONG])
    return builder.asm(kind, "mov.b64 $0, $1;", "=l,l", [value], side_effect=True)


@intrinsic
def frame_words(context: Any, count: Any) -> Any:
    """The address of `count` unwritten 8-byte words in the static frame.

    `cuda.local.array` cannot serve, because it fills its memory with zeros.
    """
    if not isinstance(count, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        with builder.goto_entry_block():
            words = builder.alloca(ir.ArrayType(_LONG, count.literal_value))
        return _hidden(builder, builder.ptrtoint(words, _LONG))

    return types.int64(count), generate


@intrinsic
def alloca_words(context: Any, count: Any) -> Any:
    """The address of `count` unwritten 8-byte words, which a dynamic `alloca` takes at this call."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        words = builder.alloca(_LONG, _hidden(builder, args[0]))
        return _hidden(builder, builder.ptrtoint(words, _LONG))

    return types.int64(types.int64), generate


@intrinsic
def pointer(context: Any, address: Any, element: Any) -> Any:
    """A generic address as a pointer that can be indexed."""
    kind = types.CPointer(_scalar(element))

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(kind))

    return kind(types.int64, element), generate


@intrinsic
def generic_address_of(context: Any, array: Any) -> Any:
    """The address of an array in any memory space, as `pointer` takes it."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        return builder.ptrtoint(context.make_array(array)(context, builder, args[0]).data, _LONG)

    return types.int64(array), generate


@intrinsic
def keep_shared_private(context: Any) -> Any:
    """Give the calling function's shared arrays internal linkage.

    Numba links a device function's module once for each path that leads to it, and would then
    fail on arrays that are defined twice.
    """

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        for value in builder.module.global_values:
            if getattr(value, "addrspace", None) == _SHARED and not value.linkage:
                value.linkage = "internal"
        return context.get_dummy_value()

    return types.void(), generate
