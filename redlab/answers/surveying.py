"""A first look at hundreds of block shapes, for which `verify` would take too long."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from redlab.answers.host_functions import (
    HostFunction,
    Reduction,
    error_text,
    on_the_checker,
    verdict_of,
)
from redlab.answers.sizes import Tiling
from redlab.answers.subject import Attempt, Subject
from redlab.answers.verifying import operator_for
from redlab.model.launch import Dim3

_TRIALS = 2


def as_written(shape: Dim3) -> Any:
    """As people write a block: 96, or (32, 3)."""
    return shape[0] if shape[1:] == (1, 1) else shape[:2] if shape[2] == 1 else shape


def first_attempts(subject: Subject, sizes: Sequence[int]) -> list[Attempt]:
    """At the first of the sizes at which the function does not raise, or else at the last."""
    attempts: list[Attempt] = []
    for n in sizes:
        trials = subject.operator.trials(n, Tiling(1, 1, False).positions(n))
        attempts = [subject.attempt(trial) for trial in itertools.islice(trials, _TRIALS)]
        if not any(attempt.call.error for attempt in attempts):
            break
    return attempts


def survey(
    reduction: Reduction,
    op: Any,
    shapes: Sequence[Dim3],
    sizes: Callable[[Dim3], Sequence[int]],
    dtype: np.dtype,
    **options: Any,
) -> pd.DataFrame:
    """A table like `sweep`'s. `correct` rests on two inputs, so only False is sure.

    `report` is that of the first launch that is not clean, or else of the first.
    """
    rows = []
    with on_the_checker(options):
        for shape in shapes:
            function = HostFunction(reduction, as_written(shape), options)
            attempts = first_attempts(Subject(function, operator_for(op, dtype)), sizes(shape))
            reports = [report for attempt in attempts for report in attempt.call.all_reports]
            errors = [error_text(a.call.error) for a in attempts if a.call.error is not None]
            is_judged = attempts and all(attempt.result is not None for attempt in attempts)
            rows.append(
                {
                    "block": shape,
                    "threads": math.prod(shape),
                    "verdict": verdict_of(reports, bool(errors)),
                    "kinds": tuple(sorted({kind for report in reports for kind in report.kinds})),
                    "correct": not any(a.is_wrong for a in attempts) if is_judged else None,
                    "error": errors[0] if errors else "",
                    "report": min(reports, key=lambda r: r.verdict == "clean", default=None),
                }
            )
    return pd.DataFrame(rows).astype({"correct": object})
