"""Each float form that runs as vector code gives the bits that software floats give."""

import functools
import itertools

import numpy as np
import pytest

from redlab.lockstep.engine.instructions import MEANINGS
from redlab.lockstep.lower.lookup import arithmetic, look_up
from tests.lockstep.arithmetic import FLOATS, apply, crossed, dtype_of, edges, software_floats

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

COUNT = 1024


def forms(pattern):
    """Every way to pick one of each word's choices. An empty choice leaves the word out."""
    words = itertools.product(*(word.split("|") for word in pattern.split()))
    return [".".join(filter(None, chosen)) for chosen in words]


NARROW = "f16|bf16|f32"
ANY = "f16|bf16|f32|f64"
ROUND = "rn|rz|rm|rp"
WHOLE = "rni|rzi|rmi|rpi"
PATTERNS = [
    f"add|sub|mul|fma rn|rn.ftz|rz|rm|rp.ftz {NARROW}",
    f"add|fma rn|rm sat|relu {NARROW}",
    "add|sub|mul|fma|div|rcp|sqrt rn f64",
    f"div|rcp|sqrt rn |ftz {NARROW}",
    "div approx|full |ftz f32",
    "rsqrt.approx|rsqrt.approx.ftz|rcp.approx.ftz f64",
    "cvt rn|rna tf32 f32",
    f"rsqrt|ex2|lg2|sin|cos approx |ftz {NARROW}",
    f"tanh approx {NARROW}",
    f"min|max |ftz |NaN {ANY}",
    f"cvt {ROUND} {NARROW} {ANY}",
    f"cvt rn|rz ftz|sat|relu|satfinite {NARROW} f32",
    f"cvt |ftz f32|f64 {NARROW}",
    f"cvt {WHOLE} f16.f16|bf16.bf16|f32.f32|ftz.f32.f32|f64.f64",
    f"cvt {ROUND} {NARROW} s32|u64|s64",
    f"cvt rn {ANY} s16|u32",
    "cvt rn f64 s32|s64|u64",
    "cvt rn sat f16|f32 s32",
    f"cvt rzi s16|u16|s32|u32|s64|u64 {ANY}",
    f"cvt {WHOLE} s32.f32|ftz.s32.f32|u64.f64",
]
MNEMONICS = list(dict.fromkeys(form for pattern in PATTERNS for form in forms(pattern)))
# Each is one instruction of the processor, which decides the payload of a NaN.
PASS_NANS_ON = {*forms("add|sub|mul|fma|div rn f64"), "cvt.f64.f32"}


def random_bits(rng, kind, count):
    """Random values of a type. Many end in 10..0, or next to it, which makes ties in rounding."""
    size = dtype_of(kind).itemsize
    bits = rng.integers(0, 2**64, count, np.uint64)
    if kind not in FLOATS:
        bits = (bits.view(np.int64) >> rng.integers(0, 64, count)).view(np.uint64)
    half = np.uint64(1) << rng.integers(0, 8 * size - 4, count, np.uint64)
    ties = (bits & -half | half) + rng.integers(0, 3, count, np.uint64) - np.uint64(1)
    return np.where(rng.random(count) < 0.5, ties, bits).astype(f"u{size}")


@functools.cache
def operands(kind, arity, count=COUNT):
    rng = np.random.default_rng(arity)
    dtype = dtype_of(kind)
    known = edges(kind)
    raw = f"u{dtype.itemsize}"
    if kind in FLOATS:
        known = np.concatenate([known, np.array([-1], f"i{dtype.itemsize}").view(dtype)])  # a NaN
    if kind in FLOATS and arity == 1:  # both sides of each limit of each type
        limits = np.outer([1, -1, 1.5, 2 - 2**-8, 2 - 2**-11], 2.0 ** np.r_[-151:129]).astype(dtype)
        nearby = [(limits.ravel().view(raw) + np.array(step).astype(raw)) for step in (-1, 0, 1)]
        known = np.concatenate([known, np.concatenate(nearby).view(dtype)])
    columns = []
    for crossing in crossed(*[known[:: 2 if arity == 3 else 1]] * arity):
        usual = (rng.normal(size=count) * 2.0 ** rng.integers(-8, 9, count)).astype(dtype)
        columns.append(np.concatenate([crossing, usual, random_bits(rng, kind, count).view(dtype)]))
    return columns


@pytest.mark.parametrize("mnemonic", MNEMONICS)
def test_a_vector_form_gives_the_bits_that_software_floats_give(mnemonic):
    form = look_up(mnemonic)
    assert form.meaning.is_cheap
    kinds = arithmetic(mnemonic).operand_types
    result = arithmetic(mnemonic).result_type
    columns = operands(kinds[0].name, len(kinds))
    got = apply(mnemonic, f"u{result.bits}", *columns)
    with software_floats():
        assert look_up(mnemonic).meaning.is_software
        wanted = apply(mnemonic, f"u{result.bits}", *columns)
    if mnemonic in PASS_NANS_ON:
        got, wanted = (np.where(np.isnan(x.view(float)), 0x7FF8 << 48, x) for x in (got, wanted))
    np.testing.assert_array_equal(got, wanted)


def test_every_vector_form_with_a_software_twin_is_compared():
    twins = {meaning.opcode for meaning in MEANINGS if meaning.is_software}
    compared = {look_up(mnemonic).meaning.number for mnemonic in MNEMONICS}
    assert not [
        meaning.function.__name__
        for meaning in MEANINGS
        if meaning.is_cheap
        and meaning.opcode in twins
        and any(kinds & FLOATS.keys() for kinds in meaning.types)
        and meaning.number not in compared
    ]
