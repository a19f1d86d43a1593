"""A first look at hundreds of block shapes, for which `verify` would take too long."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from redlab.answers.host_functions import (
    HostFunction,
    Reduction,
    error_text,
    on_the_checker,
)
from redlab.answers.sizes import Tiling
from redlab.answers.subject import Attempt, Subject
from redlab.answers.verifying import operator_for
from redlab.runtime.sessions import ambient_options
from redlab.runtime.shape_table import block_label, row_of, shape_table

_TRIALS = 2


def first_attempts(subject: Subject, sizes: Sequence[int]) -> list[Attempt]:
    """Try a few inputs at the first of the sizes at which the function does not raise, or the last."""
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
    blocks: Sequence[Any],
    sizes: Callable[[Any], Sequence[int]],
    dtype: np.dtype,
    **options: Any,
) -> pd.DataFrame:
    """Make a table of block shapes. Its `correct` rests on two inputs, so only False is sure.

    `report` is that of the first launch that is not clean, or else of the first.
    """
    rows = []
    with on_the_checker(ambient_options(**options)):
        for block in map(block_label, blocks):
            subject = Subject(HostFunction(reduction, block), operator_for(op, dtype))
            attempts = first_attempts(subject, sizes(block))
            reports = [report for attempt in attempts for report in attempt.call.all_reports]
            errors = [error_text(a.call.error) for a in attempts if a.call.error is not None]
            problems = [attempt.problem for attempt in attempts if attempt.problem]
            is_judged = attempts and all(attempt.result is not None for attempt in attempts)
            telling = min(reports, key=lambda report: report.verdict == "clean", default=None)
            rows.append(
                row_of(
                    block,
                    reports,
                    has_failed=bool(errors),
                    correct=not any(a.is_wrong for a in attempts) if is_judged else None,
                    error=next(iter([*errors, *problems]), ""),
                    details={"report": telling},
                )
            )
    return shape_table(rows)
