"""Kernels with no race and a wrong answer. In each file, `// fault` marks the line to blame."""

from pathlib import Path

import numpy as np
import pytest

import redlab

FOLDER = Path(__file__).with_name("answers")


def with_length(kernel):
    def reduction(x, block):
        out = np.zeros(1, np.float32)
        redlab.check(kernel, 1, block, (x, x.size, out))
        return out[0]

    return reduction


def two_each(kernel):
    def reduction(x, block):
        out = np.zeros(1, np.float32)
        redlab.check(kernel, 1, block, (x, out))
        return out

    return reduction


def many_blocks(kernel):
    def reduction(x, block):
        grid = x.size // block
        total = np.zeros(1, np.float32)
        redlab.check(kernel, grid, block, (x, np.zeros(grid, "f4"), np.zeros(1, "u4"), total))
        return float(total[0])

    return reduction


def verify_both(name, host, op, **settings):
    kernels = (redlab.compile_cuda(FOLDER / f"{name}.cu", entry) for entry in ("broken", "fixed"))
    broken, fixed = (redlab.verify(host(k), op, blocks=[32], **settings).iloc[0] for k in kernels)
    assert (broken.verdict, fixed.verdict) == ("clean", "clean")
    assert fixed.correct and fixed.repeats
    return broken, fixed


def faulty_line(name):
    lines = (FOLDER / f"{name}.cu").read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if "// fault" in line]
    return f"{name}.cu:{number} "


def test_float_atomics_are_right_but_do_not_repeat():
    broken, _ = verify_both("float_atomics_vary_between_runs", many_blocks, "sum", sizes=[1536])
    assert (broken.correct, broken.repeats, broken.diagnosis) == (True, False, "")


@pytest.mark.parametrize("sizes", [[1, 2, 3, 4], [512]])
def test_a_half_accumulator_overflows(sizes):
    name = "half_sum_of_squares_overflows"

    def rms(x):
        return np.sqrt(np.mean(x**2))

    broken, _ = verify_both(name, with_length, rms, dtype="float16", sizes=sizes)
    assert not broken.correct
    assert (
        f"infinity that reaches the result is first made at {faulty_line(name)}" in broken.diagnosis
    )


def test_a_maximum_starts_too_high():
    broken, fixed = verify_both("max_starts_at_smallest_positive", with_length, "max")
    assert not broken.correct
    assert broken.diagnosis.startswith("At size 1, the maximum of negative numbers")
    assert "The identity is wrong: 1.1754944e-38 is not in the input" in broken.diagnosis
    assert fixed.diagnosis == "A NaN in the input does not propagate, unlike in NumPy."


def test_a_masked_slice_makes_a_nan():
    name = "softmax_of_masked_slice_is_nan"
    broken, _ = verify_both(name, two_each, np.logaddexp.reduce, sizes=[64])
    assert not broken.correct
    assert f"NaN that reaches the result is first made at {faulty_line(name)}" in broken.diagnosis
