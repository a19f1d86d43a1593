"""Count what each reduction strategy costs at each block shape, in the checker."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numba import cuda

from redlab.dropin import checking
from redlab.findings import Report
from redlab.findings.counters import ADDITIVE
from redlab.findings.finding import Dim3
from redlab.findings.render import shape_text
from redlab.kernels import classic
from redlab.kernels.reductions import NUMPY_REDUCTIONS

GOOD_OCCUPANCY = 0.5
NEAR_BEST = 1.1


def sample(size: int, dtype: str, seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    return (rng.random(size) if dtype.startswith("float") else rng.integers(1, 1000, size)).astype(
        dtype
    )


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
    """A row for each strategy and shape. It must hold under a friendly and a hostile schedule."""
    is_rounded = op == "sum" and x.dtype.kind == "f"
    exact = math.fsum(x) if is_rounded else NUMPY_REDUCTIONS[op](x)
    # Rounding errors of a long chain of additions add up like a random walk.
    tolerance = 4 * math.sqrt(x.size) * np.finfo(x.dtype).eps if is_rounded else 0
    rows = []
    for strategy in strategies:
        for block in shapes:
            (result, reports), (hostile, more) = (
                run(strategy, x, op, block, s) for s in (None, seed)
            )
            errors = [abs(value.item() - exact) / (abs(exact) or 1) for value in (result, hostile)]
            totals = {name: sum(report.counters[name] for report in reports) for name in ADDITIVE}
            verdicts = {report.verdict for report in reports + more}
            resources = reports[0].resources or {}
            rows.append(
                {"strategy": strategy, "block": block, "threads": math.prod(block)}
                | {"verdict": next(v for v in ("error", "incomplete", "clean") if v in verdicts)}
                | {
                    "kinds": tuple(
                        sorted({kind for report in reports + more for kind in report.kinds})
                    )
                }
                | {
                    "correct": max(errors) <= tolerance,
                    "relative_error": max(errors),
                    "repeats": result == hostile,
                }
                | totals
                | {
                    "lane_utilisation": totals["lane_instructions"]
                    / (32 * totals["warp_instructions"])
                }
                | {
                    name: resources.get(name)
                    for name in ("registers", "spill_store_bytes", "occupancy")
                }
            )
    return pd.DataFrame(rows)


def rounding(table: pd.DataFrame, x: np.ndarray) -> pd.DataFrame:
    """Each summation order's worst error against math.fsum, in units of the type's epsilon."""
    exact, epsilon = math.fsum(x), float(np.finfo(x.dtype).eps)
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
    """Among shapes that are right, fill the GPU and need few instructions, the one nearest 256."""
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
            key=lambda r: (r.threads % 32 > 0, abs(math.log2(r.threads / 256)), r.block[1:]),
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
