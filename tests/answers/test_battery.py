"""Kernels for rows and columns. REDLAB_FULL_MATRIX=1 tries them all, at `verify`'s default shapes."""

import os

import numpy as np
import pytest

import redlab
from tests.answers import battery
from tests.answers.battery import RIGHT, WRONG, Case

IS_FULL = bool(os.environ.get("REDLAB_FULL_MATRIX"))
SETTINGS = {} if IS_FULL else {"sizes": [(2, 3), (9, 5), (2, 131)]}


def chosen(variants):
    """By default, each variant of the arithmetic once. Faults of indexing are alike for all operators."""
    if IS_FULL:
        return list(battery.cases(variants))
    slow_or_alike = {*battery.INDEXING, "KEEPS_ACCUMULATOR"}
    ops = ("mean", "var", "softmax", "cumsum")
    return [Case(op, each, 1) for op in ops for each in variants[op] if each not in slow_or_alike]


@pytest.mark.parametrize("case", chosen(RIGHT), ids=str)
def test_a_right_kernel_passes(case):
    row = battery.verified(case, **SETTINGS)
    assert (row.verdict, row.correct) == ("clean", True), row.diagnosis


@pytest.mark.parametrize("case", chosen(WRONG), ids=str)
def test_a_wrong_kernel_is_caught(case):
    row = battery.verified(case, **SETTINGS)
    assert not row.correct
    # Nothing is known of a reference function's usual faults, and 16 bits blur some.
    if case.dtype == "float32" and not case.by_reference:
        assert battery.names_the_cause(case, row.diagnosis), row.diagnosis


def test_a_triton_softmax_on_pytorchs_tensors():
    torch = pytest.importorskip("torch")
    triton = pytest.importorskip("triton")
    tl = triton.language

    @triton.jit(do_not_specialize=["columns"])
    def softmax(x, y, columns, other, BLOCK: tl.constexpr):
        i = tl.arange(0, BLOCK)
        at = tl.program_id(0) * columns + i
        values = tl.load(x + at, mask=i < columns, other=other)
        powers = tl.exp(values - tl.max(values))
        tl.store(y + at, powers / tl.sum(powers), mask=i < columns)

    def reduction(x, other):
        x = torch.from_numpy(x).cuda().contiguous()
        y = torch.empty_like(x)
        softmax[(len(x),)](x, y, x.shape[1], other, BLOCK=64)
        return y

    table = redlab.verify(reduction, "softmax", axis=1, blocks=[-np.inf, 0.0], sizes=[(5, 33)])
    assert table.correct.tolist() == [True, False] and set(table.verdict) == {"clean"}
    assert "Padding is counted: this is the result with 31 zeros" in table.diagnosis[1]
