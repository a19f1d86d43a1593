"""Count what each reduction strategy costs at each block shape, in the checker."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numba import cuda

from redlab.findings import Report
from redlab.findings.counters import totals_of
from redlab.hosts.checking import checking
from redlab.kernels import classic
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.samples import telling_inputs
from redlab.model.launch import Dim3, Dimensions, parse_block
from redlab.runtime.shape_table import ShapeRow, row_of, shape_table

__all__ = ["by_shape", "rounding", "sample"]


def sample(size: int, dtype: str, seed: int) -> np.ndarray:
    """Make an input of random values. Sums of the floats round, which can hide a lost element."""
    rng = np.random.default_rng(seed)
    values = rng.random(size) if dtype.startswith("float") else rng.integers(1, 1000, size)
    return values.astype(dtype)


def run(
    strategy: str, x: np.ndarray, op: str, block: Dimensions, seed: int | None = None
) -> tuple[Any, list[Report]]:
    with checking(seed=seed, max_steps=2**62) as reports:
        start, out = classic.prepare(strategy, cuda.to_device(x), op, parse_block(block))
        start()
        return out.copy_to_host()[0], reports


def by_shape(
    strategies: Sequence[str], shapes: Sequence[Dim3], x: np.ndarray, op: str, seed: int
) -> pd.DataFrame:
    """Make a table of block shapes, with a row for each strategy and shape.

    The counts and the rounding errors come from `x`, under a friendly and a hostile schedule. To
    be `correct`, a strategy must also give the exact answer for inputs of the same size that
    show a lost element.
    """
    probes = telling_inputs(x.shape, x.dtype, op)
    is_rounded = op == "sum" and x.dtype.kind == "f"
    exact = math.fsum(x) if is_rounded else NUMPY_REDUCTIONS[op](x).item()
    # Rounding errors of a long chain of additions add up like a random walk.
    tolerance = 4 * math.sqrt(x.size) * np.finfo(x.dtype).eps if is_rounded else 0

    def row(strategy: str, block: Dim3) -> ShapeRow:
        result, counted = run(strategy, x, op, block)
        hostile, reports = run(strategy, x, op, block, seed)
        # np.max passes a NaN on, where Python's max may drop it.
        error = np.max([abs(value.item() - exact) for value in (result, hostile)]) / (
            abs(exact) or 1
        )
        is_correct = error <= tolerance
        for probe in probes:
            answer, more = run(strategy, probe, op, block)
            is_correct &= answer == NUMPY_REDUCTIONS[op](probe)
            reports += more
        details = {"relative_error": error, "repeats": result == hostile, **_costs(counted)}
        every = counted + reports
        return row_of(block, every, correct=bool(is_correct), name=strategy, details=details)

    return shape_table(row(strategy, block) for strategy in strategies for block in shapes)


def _costs(reports: Sequence[Report]) -> dict[str, Any]:
    """The counts of all launches of one run, and the resources of the first."""
    totals = totals_of([report.counters for report in reports])
    resources = reports[0].resources or {}
    names = ("registers", "spill_store_bytes", "occupancy")
    return totals | {name: resources.get(name) for name in names}


def rounding(table: pd.DataFrame, x: np.ndarray) -> pd.DataFrame:
    """Each strategy's worst error against `math.fsum`, in epsilons, from `by_shape`'s sums of `x`."""
    exact = math.fsum(x)
    epsilon = float(np.finfo(x.dtype).eps)
    rows = [
        {
            "order": name,
            "error": group.relative_error.max() / epsilon,
            "repeats": group.repeats.all(),
        }
        for name, group in table.groupby("name", sort=False)
    ]
    for name, total in (("NumPy (pairwise)", x.sum()), ("left to right", x.cumsum()[-1])):
        rows.append(
            {"order": name, "error": abs(float(total) - exact) / exact / epsilon, "repeats": True}
        )
    return pd.DataFrame(rows)
