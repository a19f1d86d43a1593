"""Count what each reduction strategy costs at each block shape, in the checker."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numba import cuda

from redlab.findings import Report
from redlab.findings.counters import ADDITIVE
from redlab.findings.render import shape_text
from redlab.hosts import checking
from redlab.kernels import classic
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.samples import telling_inputs
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import Dim3

GOOD_OCCUPANCY = 0.5
NEAR_BEST = 1.1


def sample(size: int, dtype: str, seed: int) -> np.ndarray:
    """Random values. Sums of the floats round, which can hide a lost element."""
    rng = np.random.default_rng(seed)
    values = rng.random(size) if dtype.startswith("float") else rng.integers(1, 1000, size)
    return values.astype(dtype)


def run(
    strategy: str, x: np.ndarray, op: str, block: Dim3, seed: int | None = None
) -> tuple[Any, list[Report]]:
    with checking(seed=seed, max_steps=2**62) as reports:
        start, out = classic.prepare(strategy, cuda.to_device(x), op, block)
        start()
        return out.copy_to_host()[0], reports


def survey(
    strategies: Sequence[str], shapes: Sequence[Dim3], x: np.ndarray, op: str, seed: int
) -> pd.DataFrame:
    """A row for each strategy and shape.

    The counts and the rounding errors come from `x`, under a friendly and a hostile schedule. To
    be `correct`, a strategy must also give the exact answer for telling inputs of the same size.
    """
    probes = telling_inputs(x.shape, x.dtype, op)
    is_rounded = op == "sum" and x.dtype.kind == "f"
    exact = math.fsum(x) if is_rounded else NUMPY_REDUCTIONS[op](x).item()
    # Rounding errors of a long chain of additions add up like a random walk.
    tolerance = 4 * math.sqrt(x.size) * np.finfo(x.dtype).eps if is_rounded else 0

    def row(strategy: str, block: Dim3) -> dict[str, Any]:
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
        return {
            "strategy": strategy,
            "block": block,
            "threads": math.prod(block),
            **_findings(counted + reports),
            "correct": bool(is_correct),
            "relative_error": error,
            "repeats": result == hostile,
            **_costs(counted),
        }

    return pd.DataFrame(row(strategy, block) for strategy in strategies for block in shapes)


def _findings(reports: Sequence[Report]) -> dict[str, Any]:
    verdicts = {report.verdict for report in reports}
    worst = next(verdict for verdict in ("error", "incomplete", "clean") if verdict in verdicts)
    kinds = {kind for report in reports for kind in report.kinds}
    return {"verdict": worst, "kinds": tuple(sorted(kinds))}


def _costs(reports: Sequence[Report]) -> dict[str, Any]:
    """The counts of all launches of one run, and the resources of the first."""
    costs: dict[str, Any] = {
        name: sum(report.counters[name] for report in reports) for name in ADDITIVE
    }
    costs["lane_utilisation"] = costs["lane_instructions"] / (
        WARP_LANES * costs["warp_instructions"]
    )
    resources = reports[0].resources or {}
    names = ("registers", "spill_store_bytes", "occupancy")
    return costs | {name: resources.get(name) for name in names}


def rounding(table: pd.DataFrame, x: np.ndarray) -> pd.DataFrame:
    """Each summation order's worst error against math.fsum, in units of the type's epsilon."""
    exact = math.fsum(x)
    epsilon = float(np.finfo(x.dtype).eps)
    rows = [
        {
            "order": name,
            "error": group.relative_error.max() / epsilon,
            "repeats": group.repeats.all(),
        }
        for name, group in table.groupby("strategy", sort=False)
    ]
    for name, total in (("NumPy (pairwise)", x.sum()), ("left to right", x.cumsum()[-1])):
        rows.append(
            {"order": name, "error": abs(float(total) - exact) / exact / epsilon, "repeats": True}
        )
    return pd.DataFrame(rows)


def recommend(table: pd.DataFrame) -> pd.DataFrame:
    """Among shapes that are right, fill the GPU and need few instructions, the one nearest 256.

    This rule needs only counts. `bandwidths.recommendations` goes by estimated time.
    """
    rows = []
    for strategy, group in table[(table.verdict == "clean") & table.correct].groupby(
        "strategy", sort=False
    ):
        filling = group[
            group.occupancy.fillna(1) >= min(GOOD_OCCUPANCY, group.occupancy.fillna(1).max())
        ]
        fewest = filling.warp_instructions.min()
        cheap = filling[filling.warp_instructions <= NEAR_BEST * fewest]
        best = min(
            cheap.itertuples(),
            key=lambda r: (
                r.threads % WARP_LANES > 0,
                abs(math.log2(r.threads / 256)),
                r.block[1:],
            ),
        )
        reason = (
            f"{best.warp_instructions:,} warp instructions ({best.warp_instructions / fewest:.2f} x the fewest),"
            f" {best.lane_utilisation:.0%} of lanes busy"
        )
        reason += "" if pd.isna(best.occupancy) else f", {best.occupancy:.0%} occupancy"
        rows.append({"strategy": strategy, "block": shape_text(best.block), "reason": reason})
    return pd.DataFrame(rows)


def hot_spots(reports: Sequence[Report], most: int = 10) -> pd.DataFrame:
    lines = pd.concat(report.counters.by_line() for report in reports)
    lines = lines.groupby(["file", "line", "source"], as_index=False)[list(ADDITIVE)].sum()
    lines["file"] = [file.rpartition("/")[2] for file in lines.file]
    lines["place"] = [f"{row.file}:{row.line}  {row.source[:44]}" for row in lines.itertuples()]
    return lines.nlargest(most, "warp_instructions")
