"""`check`: its arguments, and its refusals."""

import subprocess
import sys

import numpy as np
import pytest
from numba import cuda

import redlab
from tests.support import found, kernel_text


@cuda.jit
def shift(source, target):
    i = cuda.grid(1)
    target[i] = source[i]


@cuda.jit
def broken(x):
    x[0] = undefined_name  # noqa: F821


def test_overlapping_views_race_and_disjoint_ones_do_not():
    x = np.arange(64)
    assert redlab.check(shift, 1, 32, (x[1:33], x[:32])).kinds == ["race"]
    x = np.arange(64)
    redlab.check(shift, 1, 32, (x[::-2], x[::2])).require_clean()
    np.testing.assert_array_equal(x[::2], np.arange(63, 0, -2))


def test_a_view_keeps_its_own_bounds_and_gaps():
    @cuda.jit
    def past_the_row(a):
        a[0, a.shape[1]] = 1

    whole = np.zeros((4, 8))
    (finding,) = redlab.check(past_the_row, 1, 1, (whole[:, :5],)).findings
    assert finding.message == "a write of global a[0, 5] lies outside its shape (4, 5)"
    assert not whole.any()


def test_a_read_only_array_is_never_written():
    frozen = np.zeros(32, np.int32)
    frozen.flags.writeable = False
    report = redlab.check(
        redlab.load_ptx(kernel_text("st.global.u32 [%at], 1;")), 1, 32, (frozen, 0)
    )
    assert (found(report), frozen.any()) == ([("out-of-bounds", "error")], False)


def test_arguments_of_every_kind():
    @cuda.jit
    def mix(out, zero_d, records, record, pair, z, half, flag, moment, moments):
        out[0] = zero_d[()] + records[1].b + pair[0] + pair[1][0] + z.imag + float(half) + flag
        record.a = 9
        moments[0] = moment + (moments[1] - moments[2])

    records = np.array([(1, 2.5), (3, 4.5)], np.dtype([("a", "i2"), ("b", "f8")], align=True))
    out = np.zeros(1)
    moments = np.array(["2000", "2003", "2001"], "M8[Y]")
    scalars = (
        (np.int8(-2), np.ones(1)),
        np.complex64(3j),
        np.float16(0.5),
        True,
        np.datetime64("2020"),
    )
    redlab.check(
        mix, 1, 1, (out, np.array(10.0), records, records[0], *scalars, moments)
    ).require_clean()
    assert (out[0], records[0]["a"], str(moments[0])) == (18.0, 9, "2022")


def test_checking_leaves_nothing_behind_for_a_real_launch():
    @cuda.jit(device=True)
    def twice(value):
        return value + value

    @cuda.jit
    def kernel(x):
        x[0] = twice(x[0])

    redlab.check(kernel, 1, 1, (np.ones(1, np.float16),)).require_clean()
    assert not kernel.overloads
    assert all("!dbg" not in result.library.get_llvm_str() for result in twice.overloads.values())


X = np.arange(32)


@pytest.mark.parametrize(
    ("kernel", "grid", "block", "args", "options", "problem"),
    [
        (shift, 0, 32, (X, X), {}, "grid must be from 1"),
        (shift, (1, 70000), 32, (X, X), {}, "grid.y must be from 1 to 65535"),
        (shift, 2**31 - 1, 1024, (X, X), {}, "the checker's limit"),
        (shift, 1, (32, 33), (X, X), {}, "1,056 threads"),
        (shift, 1, (1, 1, 1, 1), (X, X), {}, "one to three dimensions"),
        (shift, 1, 32.0, (X, X), {}, "block must be an integer"),
        (shift, 1, 32, (X, X), {"shared_bytes": 1 << 20}, "shared_bytes must be from 0"),
        (shift, 1, 32, (X, X), {"sede": 1}, "unknown option 'sede'"),
        (shift, 1, 32, (X, X), {"ignore": ["rase"]}, "cannot ignore 'rase'"),
        (shift, 1, 32, (X,), {}, "shift takes 2 arguments, not 1"),
        (shift, 1, 32, X, {}, "args must be a tuple"),
        (shift, 1, 32, ([1, 2], X), {}, r"argument source \(list\)"),
        (shift, 1, 32, (X.astype(object), X), {}, "argument source"),
        (shift, 1, 32, (3, X), {}, "shift does not compile"),
        (broken, 1, 32, (X,), {}, "(?s)does not compile.*undefined_name"),
        (print, 1, 32, (), {}, "is not a kernel"),
        (redlab.load_ptx(kernel_text("")), 1, 32, (X, 0.5), {}, "arg1 must be .u64, not float"),
    ],
)
def test_bad_input_is_refused(kernel, grid, block, args, options, problem):
    with pytest.raises(redlab.RedlabError, match=problem):
        redlab.check(kernel, grid, block, args, **options)
    np.testing.assert_array_equal(X, np.arange(32))


def test_ptx_is_checked_without_nvidia_packages_or_notebook_ones():
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["cuda", "numba_cuda", "numba.cuda", "matplotlib", "papermill", "IPython"]))
import numpy as np, redlab
report = redlab.check(redlab.load_ptx({kernel_text("st.global.u32 [%a], %t;")!r}), 1, 2, (np.zeros(1), 0))
print(report.kinds, report.resources)
try:
    redlab.compile_cuda("__global__ void k() {{}}")
except redlab.RedlabError as error:
    print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert lines[0] == "['store-conflict'] None" and "install numba-cuda" in lines[1]
