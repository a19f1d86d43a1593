"""Run an instruction on columns of operands, and what its tests share."""

import contextlib
import math
from fractions import Fraction
from unittest import mock

import ml_dtypes
import numpy as np

import redlab
from redlab.lockstep.engine.instructions import mnemonic_forms
from redlab.lockstep.lower import encode, lookup
from tests.support import kernel_text, load

FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}
INTEGERS = [f"{kind}{bits}" for kind in "su" for bits in (16, 32, 64)]


def dtype_of(kind):
    return np.dtype(FLOATS.get(kind) or f"{'i' if kind[0] == 's' else 'u'}{int(kind[1:]) // 8}")


def execute(code, result, *columns):
    """Run `code` on each row of operands. It reads %rd1 up, and leaves its result in %rd0."""
    table = np.zeros((len(columns[0]), 4), np.uint64)
    for index, column in enumerate(columns):
        table[:, index] = column.view(f"u{column.itemsize}")
    out = np.zeros(len(table), np.uint64)
    body = f"""mad.lo.u32 %r1, %b, 32, %t; setp.ge.u32 %p0, %r1, {len(table)}; @%p0 ret;
        mad.wide.u32 %rd8, %r1, 32, %a; ld.global.v2.b64 {{%rd1, %rd2}}, [%rd8];
        ld.global.v2.b64 {{%rd3, %rd4}}, [%rd8+16];
        {code}
        mad.wide.u32 %rd8, %r1, 8, %c; st.global.b64 [%rd8], %rd0;"""
    redlab.check(load(kernel_text(body)), -(-len(table) // 32), 32, (table, out)).require_clean()
    return out.astype(f"u{dtype_of(result).itemsize}").view(dtype_of(result))


def apply(mnemonic, result, *columns):
    operands = ", ".join(f"%rd{index}" for index in range(len(columns) + 1))
    return execute(f"{mnemonic} {operands};", result, *columns)


@contextlib.contextmanager
def software_floats():
    """Make the kernels that are loaded within use software floats, wherever those can do the work."""

    def forget():
        for function in (*vars(lookup).values(), *vars(encode).values()):
            if hasattr(function, "cache_clear"):
                function.cache_clear()

    forget()
    try:
        with mock.patch.object(mnemonic_forms, "_cost", lambda meaning: not meaning.is_software):
            yield
    finally:
        forget()


def edges(kind):
    """The values of a type at which arithmetic most often goes wrong."""
    dtype = dtype_of(kind)
    if kind not in FLOATS:
        low = np.iinfo(dtype).min
        high = np.iinfo(dtype).max
        return np.array([0, 1, 2, 7, 77, high // 3, high - 1, high, low, low + 1, low // 5], dtype)
    info = ml_dtypes.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.smallest_normal, info.eps / 2, 1 / 3, 1, 1 + info.eps]
    sizes = np.array([*sizes, 1.5, 2.5, 1000.7, info.max, np.inf], np.float64)
    return np.concatenate([sizes, -sizes, [np.nan]]).astype(dtype)


def crossed(*axes):
    """Columns whose rows are all combinations of one value from each axis."""
    return [column.ravel() for column in np.meshgrid(*axes, indexing="ij")]


def assert_same(got, wanted):
    wanted = np.asarray(wanted).astype(got.dtype)
    is_nan = wanted != wanted
    np.testing.assert_array_equal(got != got, is_nan)
    np.testing.assert_array_equal(*(x.view(f"u{x.itemsize}")[~is_nan] for x in (got, wanted)))


def wrapped(values, kind):
    return np.array([value % 2**64 for value in values], np.uint64).astype(dtype_of(kind))


def rounded(exact, kind, mode):
    """A nonzero fraction, correctly rounded."""
    info = ml_dtypes.finfo(dtype_of(kind))
    power = abs(exact).numerator.bit_length() - exact.denominator.bit_length()
    power -= abs(exact) < Fraction(2) ** power
    unit = Fraction(2) ** (max(power, info.minexp) - info.nmant)
    pick = {"rn": round, "rz": math.trunc, "rm": math.floor, "rp": math.ceil}[mode]
    size = abs(pick(exact / unit) * unit)
    sign = 1 if exact > 0 else -1
    if size > Fraction(float(info.max)):
        return sign * (math.inf if mode in ("rn", "rp" if sign > 0 else "rm") else float(info.max))
    return math.copysign(float(size), sign)
