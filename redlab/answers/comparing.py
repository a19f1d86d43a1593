"""What each version of a reduction costs at each block shape."""

import copy
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Executor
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
)
from redlab.answers.spreading import spreading
from redlab.errors import RedlabError
from redlab.findings import counters
from redlab.model.options import AMBIENT, Ambient, Ignore, Options, takes_options
from redlab.runtime.sessions import ambient_options
from redlab.runtime.shape_table import FAILED, ShapeRow, row_of, shape_table
from redlab.runtime.watching import WatchedLaunch
from redlab.timing.estimate import Estimate, combined
from redlab.timing.estimating import estimate_launch

_DETAILS = ("launches", *counters.NAMES, "estimated_seconds", "limited_by")


@takes_options
def compare(
    reductions: Mapping[str, Reduction],
    x: Any,
    *,
    blocks: Iterable[Any],
    expected: Callable[[Any], Any] | None = None,
    executor: Executor | None = None,
    seed: int | None | Ambient = AMBIENT,
    schedules: int | None | Ambient = AMBIENT,
    strict: bool | Ambient = AMBIENT,
    gpu: str | Ambient = AMBIENT,
    stack_bytes: int | Ambient = AMBIENT,
    ignore: Ignore | Ambient = AMBIENT,
    max_steps: int | Ambient = AMBIENT,
    max_memory: int | Ambient = AMBIENT,
) -> pd.DataFrame:
    """Check several versions of a reduction at each block shape, and estimate their times.

    The answers are judged only by `expected`. The options are those of `check`, and apply to every launch.

    Args:
        reductions: Host functions, as `verify` takes them, by name.
        x: The input, of any shape. Each call gets a copy.
        blocks: The block shapes to try.
        expected: A function `expected(result)` that says whether the answer for `x` is right.
        executor: A `concurrent.futures.Executor` for the calls, in place of this machine's cores.

    Returns:
        A table of block shapes with a row for each `name` and block. Its further columns are
        `launches`, the counters and `estimated_seconds` of those launches together, and
        `limited_by`. A function that raises has the verdict "failed", and the reason under `error`.
    """
    if not isinstance(reductions, Mapping) or not reductions:
        raise RedlabError(
            f'reductions must be a dictionary such as {{"old": reduction}}, not {reductions!r:.60}'
        )
    for name, reduction in reductions.items():
        require_function(reduction, f"{name!r:.60}")
    if expected is not None and not callable(expected):
        raise RedlabError(f"expected must be a function of the result, not {expected!r:.60}")
    shapes = listed(blocks, "blocks", "[64, 96, (32, 3)]")
    options = ambient_options(
        seed=seed,
        schedules=schedules,
        strict=strict,
        gpu=gpu,
        stack_bytes=stack_bytes,
        ignore=ignore,
        max_steps=max_steps,
        max_memory=max_memory,
    )
    cases = list(itertools.product(reductions.items(), shapes))
    measure = functools.partial(_measure_case, cases, x, expected, options)
    functions = [*reductions.values(), expected]
    with spreading(measure, functions, _has_not_raised, executor, "compare") as spread:
        rows = spread(range(len(cases)))
    blocks = [block for _, block in cases]
    labelled = (dataclasses.replace(row, block=b) for row, b in zip(rows, blocks, strict=True))
    return shape_table(labelled, _DETAILS)


def _measure_case(
    cases: list[tuple[tuple[str, Reduction], Any]],
    x: Any,
    expected: Callable[[Any], Any] | None,
    options: Options,
    index: int,
) -> ShapeRow:
    """The row of one function at one block, without the block, which need not pickle."""
    (name, reduction), block = cases[index]
    with on_the_checker(options):
        row = _measure(name, HostFunction(reduction, block), x, expected)
    return dataclasses.replace(row, block=None)


def _has_not_raised(row: ShapeRow) -> bool:
    return row.verdict != FAILED


def call_once(reduction: Reduction, x: Any, block: Any, **options: Any) -> HostCall:
    with on_the_checker(ambient_options(**options)):
        return HostFunction(reduction, block)(_copy_of(x))


def _copy_of(x: Any) -> Any:
    return x if hasattr(x, "__cuda_array_interface__") else copy.deepcopy(x)


def _measure(
    name: str, function: HostFunction, x: Any, expected: Callable[[Any], Any] | None
) -> ShapeRow:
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
    details: dict[str, Any] = {"launches": len(call.reports), "limited_by": ""}
    if call.is_complete and not problems:
        details["estimated_seconds"], details["limited_by"] = combined(estimates)
    if call.error is None:
        details |= counters.totals_of([report.counters for report in call.reports])
    correct = None
    if expected and call.error is None and call.is_complete:
        correct = bool(expected(call.returned))
    return row_of(
        function.block,
        call.all_reports,
        has_failed=call.error is not None,
        correct=correct,
        error=problems[0] if problems else "",
        name=name,
        details=details,
    )
