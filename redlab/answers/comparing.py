"""What each version of a reduction costs at each block shape."""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from redlab.answers.host_functions import (
    HostCall,
    HostFunction,
    Reduction,
    error_text,
    listed,
    on_the_checker,
    require_function,
    verdict_of,
)
from redlab.errors import RedlabError
from redlab.findings import Report, counters
from redlab.model.gpus import WARP_LANES
from redlab.runtime.watching import WatchedLaunch
from redlab.timing.estimate import Estimate, combined
from redlab.timing.estimating import estimate_launch

COLUMNS = (
    *("name", "block", "verdict", "kinds", "launches"),
    *counters.NAMES,
    *("estimated_seconds", "limited_by", "error"),
)

_PEAKS = ("hottest_atomic", "stack_bytes", "static_local_bytes")  # which no sum would describe


def compare(
    reductions: Mapping[str, Reduction],
    x: Any,
    *,
    blocks: Iterable[Any],
    gpu: str = "h100",
    **options: Any,
) -> pd.DataFrame:
    """Check each `reduction(x, block)` at each block, and return a row for each name and block.

    The functions are those that `verify` takes, and each call gets a copy of `x`. A row has the
    verdict, and the counters and `estimated_seconds` of the function's launches together. A
    function that raises has the verdict "failed", and the reason under `error`. The options are
    those of `check`, for every launch.
    """
    if not isinstance(reductions, Mapping) or not reductions:
        raise RedlabError(
            f'reductions must be a dictionary such as {{"old": reduction}}, not {reductions!r:.60}'
        )
    for name, reduction in reductions.items():
        require_function(reduction, f"{name!r:.60}")
    shapes = listed(blocks, "blocks", "[64, 96, (32, 3)]")
    options = options | {"gpu": gpu}
    rows = []
    for name, reduction in reductions.items():
        for block in shapes:
            with on_the_checker(options):
                row = _measure(HostFunction(reduction, block, options), x)
            rows.append({"name": name, "block": block, **row})
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    table["block"] = pd.Series([row["block"] for row in rows], dtype=object)
    return table


def call_once(reduction: Reduction, x: Any, block: Any, **options: Any) -> HostCall:
    with on_the_checker(options):
        return HostFunction(reduction, block, options)(_copy_of(x))


def hot_lines(reports: Sequence[Report]) -> pd.DataFrame:
    """The source lines of several launches, with the most warp instructions first."""
    lines = pd.concat(report.counters.by_line() for report in reports)
    table = lines.groupby(["file", "line", "source"])[list(counters.ADDITIVE)].sum().reset_index()
    table["share"] = table.warp_instructions / table.warp_instructions.sum()
    table["lane_utilisation"] = table.lane_instructions / (WARP_LANES * table.warp_instructions)
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)


def _copy_of(x: Any) -> Any:
    return x if hasattr(x, "__cuda_array_interface__") else copy.deepcopy(x)


def _measure(function: HostFunction, x: Any) -> dict[str, Any]:
    estimates: list[Estimate] = []
    problems: list[str] = []

    def estimate(launch: WatchedLaunch) -> None:
        try:
            estimates.append(
                estimate_launch(
                    launch.kernel, launch.shape, launch.arguments, launch.options, launch.attachment
                )
            )
        except RedlabError as error:
            problems.append(str(error))

    call = function(_copy_of(x), before_launch=estimate)
    if call.error is not None:
        problems.insert(0, error_text(call.error))
    elif not call.reports:
        problems.append("no kernel was launched on the checker")
    row = {
        "verdict": verdict_of(call.all_reports, call.error is not None),
        "kinds": tuple(sorted({finding.kind for finding in call.errors})),
        "launches": len(call.reports),
        "estimated_seconds": math.nan,
        "limited_by": "",
        "error": problems[0] if problems else "",
    }
    if call.is_complete and not problems:
        row["estimated_seconds"], row["limited_by"] = combined(estimates)
    return row | (_totals(call.reports) if call.error is None else {})


def _totals(reports: Sequence[Report]) -> dict[str, float]:
    totals = {
        name: (max if name in _PEAKS else sum)([0, *(report.counters[name] for report in reports)])
        for name in counters.NAMES
    }
    slots = WARP_LANES * totals["warp_instructions"]
    totals["lane_utilisation"] = totals["lane_instructions"] / slots if slots else 0.0
    return totals
