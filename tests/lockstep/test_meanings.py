"""Every entry of the table of meanings, against a reference that shares no code with it."""

import math
import operator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import ml_dtypes
import numpy as np
import pytest

from redlab.lockstep.engine.instructions import MEANINGS
from redlab.lockstep.lower.lookup import look_up
from tests.lockstep.arithmetic import (
    FLOATS,
    INTEGERS,
    apply,
    assert_same,
    crossed,
    dtype_of,
    edges,
    execute,
    rounded,
    software_floats,
    wrapped,
)
from tests.lockstep.test_vector_floats import MNEMONICS as COMPARED

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

COUNTS = np.uint32([0, 1, 2, 7, 15, 16, 28, 31, 32, 33, 63, 64, 255, 256, 259])
WORDS = np.uint32([0, 1, 0x80000000, 0xFFFFFFFF, 0x7FFFFFFF, 0x83FF027F, 0x07F6A504, 0x00800000])
FLAGS = np.uint32([0, 1])


@dataclass
class Case:
    mnemonic: str  # as the table knows it
    reference: Any  # takes Python integers, or for floats whole NumPy columns
    axes: list
    result: str
    code: str = ""  # where `mnemonic d, a, b;` would not do


CASES = []


def case(mnemonic, reference, *axes, result=None, code=""):
    """Add a case. Each axis is an array of operands, or a type that stands for its edge values."""
    axes = [edges(axis) if isinstance(axis, str) else axis for axis in axes]
    kind = next(word for word in mnemonic.split(".") if word[-1].isdigit() and word[0] in "subf")
    if result == "pred":
        operands = ", ".join(f"%rd{index + 1}" for index in range(len(axes)))
        code = f"{mnemonic} %p1, {operands}; selp.u32 %rd0, 1, 0, %p1;"
        result = "u32"
    CASES.append(Case(mnemonic, reference, axes, result or kind, code))


def binary(value, bits):
    """A value's bits as text, from the lowest up."""
    return f"{value % 2**bits:0{bits}b}"[::-1]


def number(text):
    return int(text[::-1] or "0", 2)


def signed(value, bits):
    return (value + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def clamp(value, kind):
    limits = np.iinfo(dtype_of(kind))
    return min(max(value, limits.min), limits.max)


def parts(word, kind):
    return np.uint32([word]).view(dtype_of(kind)).tolist()


def quotient(a, b):
    return math.trunc(Fraction(a, b))


def top_bit(a):
    return (~a if a < 0 else a).bit_length() - 1


def extracted(a, start, length, kind):
    bits = int(kind[1:])
    start = start % 256
    length = length % 256
    beyond = binary(a, bits)[-1] if kind[0] == "s" else "0"
    field = (binary(a, bits) + beyond * 512)[start : start + length]
    return signed(number(field), length) if kind[0] == "s" and length else number(field)


def inserted(a, b, start, length, bits):
    start = start % 256
    length = length % 256
    base = binary(b, 512)
    return number((base[:start] + binary(a, 256)[:length] + base[start + length :])[:bits])


def nth_set(mask, base, offset):
    order = range(base, 32) if offset > 0 else range(base, -1, -1) if offset else [base]
    ones = [position for position in order if binary(mask, 32)[position] == "1"]
    return (ones + [-1] * 40)[max(abs(offset) - 1, 0)]


def permuted(a, b, selectors):
    source = parts(a, "s8") + parts(b, "s8")
    chosen = [source[s] if s < 8 else -(source[s - 8] < 0) for s in selectors]
    return int.from_bytes(np.int8(chosen).tobytes(), "little")


def looked_up(a, b, c, table):
    rows = zip(*(binary(x, 32) for x in (a, b, c)), strict=True)
    return number("".join(binary(table, 8)[int("".join(row), 2)] for row in rows))


def carryless_product(a, b):
    digits = np.convolve(*([int(bit) for bit in binary(x, 64)] for x in (a, b))) % 2
    return number("".join(map(str, digits)))


def integer_cases(kind):
    bits = int(kind[1:])
    raw = f"b{kind[1:]}"
    is_signed = kind[0] == "s"
    for name, reference in {
        "add": operator.add,
        "sub": operator.sub,
        "mul.lo": operator.mul,
        "mul.hi": lambda a, b: (a * b) // 2**bits,
        "min": min,
        "max": max,
    }.items():
        case(f"{name}.{kind}", reference, kind, kind)
    divisors = edges(kind)[edges(kind) != 0]
    case(f"div.{kind}", quotient, kind, divisors)
    case(f"rem.{kind}", lambda a, b: a - b * quotient(a, b), kind, divisors)
    case(f"mad.lo.{kind}", lambda a, b, c: a * b + c, kind, kind, kind)
    case(f"mad.hi.{kind}", lambda a, b, c: (a * b) // 2**bits + c, kind, kind, kind)
    case(f"sad.{kind}", lambda a, b, c: abs(a - b) + c, kind, kind, kind)
    case(f"setp.le.{kind}", operator.le, kind, kind, result="pred")
    case(f"shr.{kind}", lambda a, b: a // 2**b, kind, COUNTS)
    case(f"cvt.s64.{kind}", int, kind)
    case(f"cvt.sat.u8.{kind}", lambda a: clamp(a, "u8"), kind)
    if bits < 64:
        wide = f"{kind[0]}{2 * bits}"
        case(f"mul.wide.{kind}", operator.mul, kind, kind, result=wide)
        case(f"mad.wide.{kind}", lambda a, b, c: a * b + c, kind, kind, wide, result=wide)
        case(f"add.sat.{kind}", lambda a, b: clamp(a + b, kind), kind, kind)
        case(f"sub.sat.{kind}", lambda a, b: clamp(a - b, kind), kind, kind)
    if bits > 16:
        case(f"bfe.{kind}", lambda *x: extracted(*x, kind), kind, COUNTS, COUNTS)
        case(f"bfind.{kind}", top_bit, kind, result="u32")
        shift = lambda a: -1 if top_bit(a) < 0 else bits - 1 - top_bit(a)  # noqa: E731
        case(f"bfind.shiftamt.{kind}", shift, kind, result="u32")
    if is_signed:
        case(f"abs.{kind}", abs, kind)
        case(f"neg.{kind}", operator.neg, kind)
        return
    case(f"mov.{raw}", int, kind)
    case(f"and.{raw}", operator.and_, kind, kind)
    case(f"or.{raw}", operator.or_, kind, kind)
    case(f"xor.{raw}", operator.xor, kind, kind)
    case(f"not.{raw}", operator.invert, kind)
    case(f"cnot.{raw}", operator.not_, kind)
    case(f"shl.{raw}", lambda a, b: a * 2**b, kind, COUNTS)
    case(f"selp.{raw}", lambda a, b, c: a if c else b, kind, kind, FLAGS)
    if bits == 16:
        return
    case(f"popc.{raw}", int.bit_count, kind, result="u32")
    case(f"clz.{raw}", lambda a: bits - a.bit_length(), kind, result="u32")
    case(f"brev.{raw}", lambda a: int(binary(a, bits), 2), kind)
    case(f"bfi.{raw}", lambda *x: inserted(*x, bits), edges(kind)[4:7], kind, COUNTS, COUNTS)
    with_carry = f"add.cc.u32 %r2, %rd3, -1; addc.cc.{kind} %rd0, %rd1, %rd2;"
    case(f"addc.{kind}", lambda *x: sum(x), kind, kind, FLAGS, code=with_carry)
    carry = f"{with_carry} addc.{kind} %rd0, 0, 0;"
    case(f"addc.carry_out.{kind}", lambda *x: sum(x) >= 2**bits, kind, kind, FLAGS, code=carry)
    # What atomics compute from the value in memory
    case(f"exch.{raw}", lambda a, b: b, kind, kind)
    case(f"cas.{raw}", lambda a, b, c: c if a == b else a, kind, kind, kind)
    case(f"inc.{kind}", lambda a, b: 0 if a >= b else a + 1, kind, kind)
    case(f"dec.{kind}", lambda a, b: b if a == 0 or a > b else a - 1, kind, kind)


def word_cases(sign):
    """Instructions that take only 32-bit words, signed ("s") or not ("u")."""

    def field(value, bits):
        return signed(value, bits) if sign == "s" and bits else value % 2**bits

    def product24(a, b):
        return field(a, 24) * field(b, 24)

    case(f"mul24.lo.{sign}32", product24, WORDS, WORDS)
    case(f"mul24.hi.{sign}32", lambda a, b: product24(a, b) // 2**16, WORDS, WORDS)
    case(f"mad24.lo.{sign}32", lambda a, b, c: product24(a, b) + c, WORDS, WORDS, WORDS)
    case(f"mad24.hi.{sign}32", lambda a, b, c: product24(a, b) // 2**16 + c, WORDS, WORDS, WORDS)
    case(f"szext.clamp.{sign}32", lambda a, b: field(a, min(b, 32)), WORDS, COUNTS)
    case(f"szext.wrap.{sign}32", lambda a, b: field(a, b % 32), WORDS, COUNTS)
    for other in "su":
        for name, width, taken in [
            ("dp4a", 8, [0, 4]),
            ("dp2a.lo", 16, [0, 2]),
            ("dp2a.hi", 16, [2, 4]),
        ]:

            def dot(a, b, c, width=width, taken=taken, other=other):
                bytes_of_b = parts(b, f"{other}8")[slice(*taken)]
                return c + int(np.dot(parts(a, f"{sign}{width}"), bytes_of_b))

            case(f"{name}.{sign}32.{other}32", dot, WORDS, WORDS, WORDS[:4])


def bit_cases():
    def funnel(a, b, count):
        return b * 2**32 // 2**count + a // 2**count

    words = (WORDS, WORDS)
    case("shf.r.wrap.b32", lambda a, b, c: funnel(a, b, c % 32), *words, COUNTS)
    case("shf.r.clamp.b32", lambda a, b, c: funnel(a, b, min(c, 32)), *words, COUNTS)
    case("shf.l.wrap.b32", lambda a, b, c: funnel(a, b, 32 - c % 32), *words, COUNTS)
    case("shf.l.clamp.b32", lambda a, b, c: funnel(a, b, max(32 - c, 0)), *words, COUNTS)
    case("bmsk.clamp.b32", lambda a, b: number("0" * a + "1" * b), COUNTS, COUNTS)
    case("bmsk.wrap.b32", lambda a, b: number("0" * (a % 32) + "1" * (b % 32)), COUNTS, COUNTS)
    case("lop3.b32", looked_up, *[WORDS[4:]] * 3, np.uint32([0, 0x1A, 0x80, 0x96, 0xE8, 0xFF]))
    case("fns.b32", nth_set, WORDS, COUNTS[:8], np.int32([0, 1, -1, 2, -3, 17, 33]))
    selectors = np.uint32([0x3210, 0x4567, 0xB741, 0x98EF, 0xFFFF0CD2])
    nibbles = lambda c: [int(digit, 16) for digit in f"{c:08x}"[:3:-1]]  # noqa: E731
    case("prmt.b32", lambda a, b, c: permuted(a, b, nibbles(c)), *words, selectors)
    for mode, source in {
        "f4e": lambda c, i: c + i,
        "b4e": lambda c, i: (c - i) % 8,
        "rc8": lambda c, i: c,
        "ecl": max,
        "ecr": min,
        "rc16": lambda c, i: 2 * (c % 2) + i % 2,
    }.items():

        def by_mode(a, b, c, source=source):
            return permuted(a, b, [source(c % 4, i) for i in range(4)])

        case(f"prmt.b32.{mode}", by_mode, *words, np.arange(6, dtype=np.uint32))


def packed(kind):
    def pack(a, b, c=0):
        a, b = (binary(int(clamp(value, kind)), int(kind[1:])) for value in (a, b))
        return number(b + a + binary(c, 32))

    return pack


def other_integer_cases():
    near = np.int32([-(2**31), -32769, -32768, -129, -128, -1, 0, 127, 128, 256, 32768, 65536])
    for sign in "su":
        case(f"cvt.pack.sat.{sign}16.s32", packed(f"{sign}16"), near, near, result="u32")
        case(f"cvt.pack.sat.{sign}8.s32.b32", packed(f"{sign}8"), near, near, WORDS, result="u32")
    case("max.relu.s32", lambda a, b: max(a, b, 0), "s32", "s32")
    case("min.relu.s32", lambda a, b: max(min(a, b), 0), "s32", "s32")
    case("mad.hi.sat.s32", lambda a, b, c: clamp(a * b // 2**32 + c, "s32"), "s32", "s32", "s32")
    high24 = lambda a, b, c: clamp(signed(a, 24) * signed(b, 24) // 2**16 + c, "s32")  # noqa: E731
    case("mad24.hi.sat.s32", high24, WORDS, WORDS, "s32")
    addends = edges("u64")[4:6]
    case("clmad.lo.u64", lambda a, b, c: carryless_product(a, b) ^ c, "u64", "u64", addends)
    case("clmad.hi.u64", lambda a, b, c: (carryless_product(a, b) >> 64) ^ c, "u64", "u64", addends)
    is_shared = """cvta.shared.u64 %rd5, tile; setp.ne.u32 %p2, %rd1, 0;
        selp.b64 %rd5, %rd5, %a, %p2; isspacep.shared %p1, %rd5; selp.u32 %rd0, 1, 0, %p1;"""
    case("isspacep.u64", bool, FLAGS, code=is_shared)


def flushed(x):
    return np.where(np.abs(x) < np.finfo(x.dtype).smallest_normal, np.copysign(0, x), x)


def in_doubles(function):
    return lambda x: function(x.astype(np.float64))


def extreme(choose, a, b):
    """The smaller or the larger of two columns, where -0 is less than +0."""
    a = a.astype(np.float64)
    b = b.astype(np.float64)
    signs = choose(np.copysign(1, a), np.copysign(1, b))
    return np.where((a == 0) & (b == 0), 0.0 * signs, choose(a, b))


def fused(kind):
    def one(a, b, c):
        exact = Fraction(a) * Fraction(b) + Fraction(c)
        return rounded(exact, kind, "rn") if exact else a * b + c

    return lambda *columns: list(map(one, *(c.astype(np.float64).tolist() for c in columns)))


def upper_word(x):
    return (flushed(x).view(np.uint64) & np.uint64(0xFFFFFFFF00000000)).view(np.float64)


def float_cases(kind):
    smallest = ml_dtypes.finfo(dtype_of(kind)).smallest_normal
    finite = edges(kind)[np.isfinite(edges(kind))]
    arithmetic = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
    for name, reference in arithmetic.items():
        case(f"{name}.rn.{kind}", reference, kind, kind)
    case(f"fma.rn.{kind}", fused(kind), finite, finite[::2], finite[::3])
    case(f"min.{kind}", lambda a, b: extreme(np.fmin, a, b), kind, kind)
    case(f"max.{kind}", lambda a, b: extreme(np.fmax, a, b), kind, kind)
    case(f"max.NaN.{kind}", lambda a, b: extreme(np.maximum, a, b), kind, kind)
    with_signs = lambda a, b: np.fmin(abs(a), abs(b)) * np.copysign(1, a) * np.copysign(1, b)  # noqa: E731
    case(f"min.xorsign.abs.{kind}", with_signs, finite, finite)
    case(f"copysign.{kind}", lambda a, b: np.copysign(b, a), kind, kind)
    case(f"setp.lt.{kind}", np.less, kind, kind, result="pred")
    for name, reference in {
        "abs": np.abs,
        "neg": np.negative,
        "rcp.rn": np.reciprocal,
        "sqrt.rn": np.sqrt,
        "rsqrt.approx": lambda x: 1 / np.sqrt(x),
    }.items():
        case(f"{name}.{kind}", in_doubles(reference), kind)
    for name, reference in {
        "finite": np.isfinite,
        "infinite": np.isinf,
        "number": lambda x: x == x,
        "notanumber": np.isnan,
        "subnormal": lambda x: (x != 0) & (abs(x) < smallest),
        "normal": lambda x: (x == 0) | (np.isfinite(x) & (abs(x) >= smallest)),
    }.items():
        case(f"testp.{name}.{kind}", reference, kind, result="pred")
    case(f"cvt.rmi.{kind}.{kind}", np.floor, kind)
    case(f"cvt.rn.{kind}.s16", lambda x: x.astype(np.float64), "s16")
    to_integer = lambda x: np.nan_to_num(np.trunc(x)).clip(-(2**31), 2**31 - 1)  # noqa: E731
    case(f"cvt.rzi.s32.{kind}", in_doubles(to_integer), finite)


def other_float_cases():
    def fast_quotient(a, b):
        return np.where(np.abs(b) > 2.0**126, a * np.copysign(0, b), a / b)

    def to_scales(pick):
        return lambda x: np.where(x == x, (pick(np.log2(abs(x))) + 127).clip(0, 254), 255)

    for name, reference in {
        "sin": np.sin,
        "cos": np.cos,
        "tanh": np.tanh,
        "lg2": np.log2,
        "ex2": np.exp2,
    }.items():
        case(f"{name}.approx.f32", in_doubles(reference), "f32")
    large = np.concatenate([edges("f32"), np.float32([2.0**126, -1.01 * 2.0**126, 1e38])])
    case("div.approx.f32", fast_quotient, large, large)
    case(
        "div.approx.ftz.f32",
        lambda a, b: flushed(fast_quotient(flushed(a), flushed(b))),
        large,
        large,
    )
    case("div.full.f32", np.divide, large, large)
    case("add.ftz.f32", lambda a, b: flushed(flushed(a) + flushed(b)), "f32", "f32")
    case("neg.ftz.f32", lambda a: -flushed(a), "f32")
    case("rcp.approx.ftz.f64", lambda a: upper_word(1 / upper_word(a)), "f64")
    case("rsqrt.approx.ftz.f64", lambda a: upper_word(1 / np.sqrt(upper_word(a))), "f64")
    case("cvt.f64.f32", np.float64, "f32")
    ties = np.float32([1 + 2**-11, 1 + 3 * 2**-11, -1 - 2**-11, 1 + 2**-12, np.inf, np.nan])
    away = np.float32([1 + 2**-10, 1 + 2**-9, -1 - 2**-10, 1, np.inf, np.nan])
    case("cvt.rna.tf32.f32", lambda _: away, ties)
    case("cvt.rn.f32.f64", np.float32, "f64")
    for mode, pick in {"rz": np.floor, "rp": np.ceil}.items():
        code = f"cvt.{mode}.satfinite.ue8m0x2.f32 %rd0, 0.0, %rd1;"
        case(f"cvt.{mode}.ue8m0.f32", in_doubles(to_scales(pick)), large, result="u16", code=code)
    scales = np.arange(256, dtype=np.uint8)
    code = "cvt.rn.bf16x2.ue8m0x2 %rd0, %rd1;"
    from_scales = lambda x: x.view(ml_dtypes.float8_e8m0fnu).astype(np.float32)  # noqa: E731
    case("cvt.rn.bf16.ue8m0", from_scales, scales, code=code)


for integer_kind in INTEGERS:
    integer_cases(integer_kind)
for float_kind in FLOATS:
    float_cases(float_kind)
word_cases("s")
word_cases("u")
bit_cases()
other_integer_cases()
other_float_cases()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.mnemonic)
def test_a_meaning_agrees_with_its_reference(case):
    columns = crossed(*case.axes)
    run, what = (execute, case.code) if case.code else (apply, case.mnemonic)
    if FLOATS.keys() & set(case.mnemonic.split(".")):
        wanted = case.reference(*columns)
    else:
        wanted = wrapped(map(case.reference, *(column.tolist() for column in columns)), case.result)
    assert_same(run(what, case.result, *columns), wanted)


def test_every_meaning_has_a_reference():
    """test_vector_floats.py ties the vector and the software form of a float instruction together."""
    tested = {look_up(case.mnemonic).meaning.number for case in CASES}
    with software_floats():
        tested |= {look_up(case.mnemonic).meaning.number for case in CASES}
        twins = [look_up(mnemonic).meaning.number for mnemonic in COMPARED]
    for mnemonic, twin in zip(COMPARED, twins, strict=True):
        if twin in tested:
            tested.add(look_up(mnemonic).meaning.number)
    assert [m.function.__name__ for m in MEANINGS if m.number not in tested] == []
