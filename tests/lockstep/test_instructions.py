"""Rounding, and instructions that take several steps, against NumPy and exact fractions."""

import itertools
import operator
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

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
    wrapped,
)

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.mark.parametrize("kind", [*INTEGERS, *FLOATS])
def test_comparisons_agree_with_numpy(kind):
    a, b = crossed(edges(kind), edges(kind))
    is_unordered = (a != a) | (b != b)
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        holds = getattr(operator, name)(a, b) & ~is_unordered
        forms = {name: holds} | ({f"{name}u": holds | is_unordered} if kind in FLOATS else {})
        for form, wanted in forms.items():
            assert_same(
                execute(
                    f"setp.{form}.{kind} %p1, %rd1, %rd2; selp.u32 %rd0, 1, 0, %p1;", "u32", a, b
                ),
                wanted,
            )


@pytest.mark.parametrize("kind", INTEGERS)
def test_shifts_clamp_their_count(kind):
    a, count = crossed(
        edges(kind), np.array([0, 1, 15, 16, 31, 32, 63, 64, 200, 2**32 - 1], np.uint32)
    )
    pairs = list(zip(a.tolist(), count.clip(0, 200).tolist(), strict=True))
    assert_same(apply(f"shr.{kind}", kind, a, count), wrapped((x >> n for x, n in pairs), kind))
    assert_same(
        apply(f"shl.b{kind[1:]}", kind, a, count), wrapped((x << n for x, n in pairs), kind)
    )


@pytest.mark.parametrize("name", ["add", "sub"])
def test_carries_chain_into_wide_arithmetic(name):
    a, b = crossed(edges("u64"), edges("u64"))
    code = f"""mov.b64 {{%r2, %r3}}, %rd1; mov.b64 {{%r4, %r5}}, %rd2;
        {name}.cc.u32 %r2, %r2, %r4; {name}c.u32 %r3, %r3, %r5; mov.b64 %rd0, {{%r2, %r3}};"""
    assert_same(execute(code, "u64", a, b), getattr(operator, name)(a, b))


def test_multiply_adds_with_carry_make_a_wide_product():
    a, b, c = crossed(edges("u32"), edges("u32"), edges("u32"))
    code = """mad.lo.cc.u32 %r2, %rd1, %rd2, %rd3; madc.hi.u32 %r3, %rd1, %rd2, 0;
        mov.b64 %rd0, {%r2, %r3};"""
    assert_same(execute(code, "u64", a, b, c), a.astype(np.uint64) * b + c)


@pytest.mark.parametrize(
    ("target", "origin"), list(itertools.product(["s8", "u8", "s32", "u64"], INTEGERS))
)
def test_integer_conversions_wrap_or_saturate(target, origin):
    a = edges(origin)
    limits = np.iinfo(dtype_of(target))
    assert_same(apply(f"cvt.{target}.{origin}", target, a), a)
    clamped = (min(max(value, limits.min), limits.max) for value in a.tolist())
    assert_same(apply(f"cvt.sat.{target}.{origin}", target, a), wrapped(clamped, target))


@pytest.mark.parametrize(
    ("mnemonic", "operands", "wanted"),
    [
        ("add.sat.s32", (2**31 - 1, 5), 2**31 - 1),
        ("sub.sat.s32", (2**31, 5), 2**31),
        ("popc.b32", (0xF0F1,), 9),
        ("clz.b32", (0,), 32),
        ("brev.b32", (6,), 0x60000000),
        ("bfind.s32", (0xFFFFFF00,), 7),
        ("bfind.shiftamt.u32", (0x100,), 23),
        ("bfe.s32", (0x0F80, 7, 5), 0xFFFFFFFF),
        ("bfe.u32", (0xF0000000, 28, 9), 15),
        ("bfi.b32", (0xAB, 0xFFFFFFFF, 8, 8), 0xFFFFABFF),
        ("prmt.b32", (0x83020100, 0x07060504, 0xB741), 0xFF070401),
        ("shf.l.wrap.b32", (0x80000000, 1, 33), 3),
        ("shf.r.clamp.b32", (1, 2, 40), 2),
        ("lop3.b32", (0b1100, 0b1010, 0b0110, 0xE8), 0b1110),
        ("bmsk.clamp.b32", (4, 3), 0x70),
        ("fns.b32", (0xAAAAAAAA, 3, 2), 5),
        ("dp4a.s32.u32", (0xFF01, 0xFF02, 1000), 747),
        ("mul24.lo.s32", (0xFFFFFF, 5), 2**32 - 5),
        ("sad.u32", (3, 10, 1), 8),
        ("min.f32", (0, 0x80000000), 0x80000000),
        ("max.f32", (0x7FC00000, 0x3F800000), 0x3F800000),
        ("max.NaN.f32", (0x7FC00000, 0x3F800000), 0x7FFFFFFF),
        ("cvt.rn.f16x2.f32", (0x3F800000, 0x40000000), 0x3C004000),
        ("cvt.rna.tf32.f32", (0x3F801000,), 0x3F802000),
        ("cvt.rzi.s32.f32", (0x7FC00000,), 0),
    ],
)
def test_an_instruction_gives_its_known_value(mnemonic, operands, wanted):
    assert (
        apply(mnemonic, "u32", *(np.full(2, x, np.uint32) for x in operands)).tolist()
        == [wanted] * 2
    )


@pytest.mark.parametrize("kind", FLOATS)
def test_float_arithmetic_to_nearest_agrees_with_numpy(kind):
    a, b = crossed(edges(kind), edges(kind))
    for name, meaning in {
        "add": np.add,
        "sub": np.subtract,
        "mul": np.multiply,
        "div": np.divide,
    }.items():
        assert_same(apply(f"{name}.rn.{kind}", kind, a, b), meaning(a, b))
    assert_same(apply(f"sqrt.rn.{kind}", kind, a), np.sqrt(a))


@pytest.mark.parametrize("kind", FLOATS)
@pytest.mark.parametrize("mode", ["rn", "rz", "rm", "rp"])
def test_float_arithmetic_is_correctly_rounded_in_each_mode(kind, mode):
    finite = edges(kind)[np.isfinite(edges(kind)) & (edges(kind) != 0)]
    columns = crossed(finite, finite, finite[::3])
    rows = [[Fraction(float(x)) for x in row] for row in zip(*columns, strict=True)]
    meanings = {"add": operator.add, "mul": operator.mul, "div": operator.truediv}
    for name, meaning in (meanings | {"fma": lambda x, y, z: x * y + z}).items():
        count = 3 if name == "fma" else 2
        exact = [meaning(*row[:count]) for row in rows]
        got = apply(f"{name}.{mode}.{kind}", kind, *columns[:count])
        assert_same(got[[x != 0 for x in exact]], [rounded(x, kind, mode) for x in exact if x])


@pytest.mark.parametrize("kind", FLOATS)
@pytest.mark.parametrize("mode", ["rn", "rz", "rm", "rp"])
def test_float_conversions_are_correctly_rounded_in_each_mode(kind, mode):
    for origin in ("s64", "u64", "f64"):
        a = edges(origin)[np.isfinite(edges(origin)) & (edges(origin) != 0)]
        wanted = [rounded(Fraction(x), kind, mode) for x in a.tolist()]
        assert_same(apply(f"cvt.{mode}.{kind}.{origin}", kind, a), wanted)
    a = edges(kind)[edges(kind) == edges(kind)]
    whole = {"rn": np.rint, "rz": np.trunc, "rm": np.floor, "rp": np.ceil}[mode](
        a.astype(np.float64)
    )
    for target in ("s32", "u16", "u64", "s64"):
        limits = np.iinfo(dtype_of(target))
        clamped = (int(min(max(x, limits.min), limits.max)) for x in whole.tolist())
        assert_same(apply(f"cvt.{mode}i.{target}.{kind}", target, a), wrapped(clamped, target))


def test_ftz_flushes_subnormals_and_sat_clamps_to_one():
    def flushed(x):
        return np.where(
            np.abs(x) < np.finfo(np.float32).smallest_normal, np.copysign(0, x), x
        ).astype("f4")

    a, b = crossed(edges("f32"), edges("f32"))
    assert_same(apply("add.ftz.f32", "f32", a, b), flushed(flushed(a) + flushed(b)))
    assert_same(apply("mul.ftz.f32", "f32", a, b), flushed(flushed(a) * flushed(b)))
    assert_same(apply("add.sat.f32", "f32", a, b), np.where(a + b > 0, np.minimum(a + b, 1), 0))


@pytest.mark.parametrize("kind", ["f16", "bf16"])
def test_every_narrow_float_widens_and_pairs_add(kind):
    every = np.arange(1 << 16, dtype=np.uint16).view(dtype_of(kind))
    assert_same(apply(f"cvt.f32.{kind}", "f32", every), every)
    pairs = apply(
        f"add.rn.{kind}x2", "u32", every.view(np.uint32), every[::-1].copy().view(np.uint32)
    )
    assert_same(pairs.view(every.dtype), every + every[::-1])


@pytest.mark.parametrize("first", ["add", "sub"])
@pytest.mark.parametrize("second", ["addc", "subc"])
def test_the_carry_flag_is_set_when_a_subtraction_does_not_borrow(first, second):
    a, b = crossed(edges("u32"), edges("u32"))
    flag = (a + b < a) if first == "add" else (a >= b)
    got = execute(f"{first}.cc.u32 %r2, %rd1, %rd2; {second}.u32 %rd0, 10, 0;", "u32", a, b)
    assert_same(got, (10 if second == "addc" else 9) + flag)


def test_a_borrow_passes_through_three_words():
    a, b = crossed(edges("u64"), edges("u64"))
    code = """mov.b64 {%r2, %r3}, %rd1; mov.b64 {%r4, %r5}, %rd2; sub.cc.u32 %r2, %r2, %r4;
        subc.cc.s32 %r3, %r3, %r5; subc.u32 %rd0, 0, 0;"""
    assert_same(execute(code, "s32", a, b), np.where(a < b, -1, 0))


@pytest.mark.parametrize("name", ["min", "max"])
@pytest.mark.parametrize("modifiers", ["", ".abs", ".NaN", ".NaN.abs"])
def test_min_and_max_take_three_inputs(name, modifiers):
    columns = crossed(*[np.float32([-3, -1, 2, np.inf, np.nan])] * 3)
    extreme = getattr(np, f"{name}imum" if "NaN" in modifiers else f"f{name}")
    wanted = extreme.reduce(np.abs(columns) if "abs" in modifiers else columns)
    assert_same(apply(f"{name}{modifiers}.f32", "f32", *columns), wanted)


@pytest.mark.parametrize("logic", ["and", "or"])
@pytest.mark.parametrize("word", ["%r2", "_"])
def test_lop3_can_also_give_a_predicate(logic, word):
    a, b, q = crossed(edges("u32"), edges("u32"), np.uint32([0, 1]))
    code = f"""mov.u32 %r2, 0; setp.ne.u32 %p1, %rd3, 0;
        lop3.{logic}.b32 {word}|%p1, %rd1, %rd2, 0, 0xC0, %p1;
        selp.u32 %r3, 1, 0, %p1; mov.b64 %rd0, {{%r2, %r3}};"""
    got = execute(code, "u64", a, b, q).view(np.uint32)
    assert_same(got[::2], a & b if word == "%r2" else 0 * a)
    assert_same(got[1::2], getattr(np, f"logical_{logic}")(a & b, q))


@pytest.mark.parametrize("kind", ["f16", "bf16"])
def test_a_sum_of_mixed_precision_widens_its_narrow_inputs(kind):
    narrow = np.array([0, 1 / 3, -2.5, 1000, np.inf], dtype_of(kind))
    a, b, c = crossed(narrow, narrow, edges("f32"))
    # In float32, the product of x and y is exact.
    x = a.astype(np.float32)
    y = b.astype(np.float32)
    assert_same(apply(f"add.f32.{kind}", "f32", a, c), x + c)
    assert_same(apply(f"sub.rn.f32.{kind}", "f32", a, c), x - c)
    assert_same(apply(f"fma.rn.f32.{kind}", "f32", a, b, c), x * y + c)


@pytest.mark.parametrize("kind", ["s8x4", "u8x4", "s16x2", "u16x2"])
def test_packed_integers_are_computed_element_by_element(kind):
    words = np.random.default_rng(0).integers(0, 2**32, (2, 64), np.uint32)
    dtype = dtype_of(kind[:-2])
    a, b = words.view(dtype).astype(np.int64)
    limits = np.iinfo(dtype)
    for name, wanted in {
        "add": a + b,
        "sub": a - b,
        "max": np.maximum(a, b),
        "add.sat": (a + b).clip(limits.min, limits.max),
        "sub.sat": (a - b).clip(limits.min, limits.max),
    }.items():
        assert_same(apply(f"{name}.{kind}", "u32", *words).view(dtype), wanted)


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [
        ("e4m3", ml_dtypes.float8_e4m3fn),
        ("e5m2", ml_dtypes.float8_e5m2),
        ("e2m3", ml_dtypes.float6_e2m3fn),
        ("e3m2", ml_dtypes.float6_e3m2fn),
        ("e2m1", ml_dtypes.float4_e2m1fn),
    ],
)
def test_pairs_of_small_floats_convert_as_ml_dtypes_does(kind, dtype):
    info = ml_dtypes.finfo(dtype)
    shift = 4 if kind == "e2m1" else 8
    every = np.arange(2**info.bits, dtype=np.uint8)
    pairs = (every[::-1].astype(np.uint16) << shift) | every
    halves = apply(f"cvt.rn.f16x2.{kind}x2", "u32", pairs).view(np.float16)
    assert_same(halves[::2], every.view(dtype).astype(np.float32))
    assert_same(halves[1::2], every[::-1].view(dtype).astype(np.float32))

    x = np.arange(0, 1 << 16, 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    x = x[x == x]
    wanted = x.clip(float(info.min), float(info.max)).astype(dtype).view(np.uint8).astype(np.uint16)
    got = apply(f"cvt.rn.satfinite.{kind}x2.f32", "u16", x, x[::-1].copy())
    assert_same(got, (wanted << shift) | wanted[::-1])


def test_set_and_slct_agree_with_numpy():
    a, b = crossed(edges("f32"), edges("f32"))
    assert_same(apply("set.lt.s32.f32", "s32", a, b), np.where(a < b, -1, 0))
    assert_same(apply("set.geu.f16.f32", "f16", a, b), ~(a < b))
    assert_same(apply("slct.f32.f32", "f32", a, -a, b), np.where(b >= 0, a, -a))
