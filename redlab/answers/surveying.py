"""A first look at hundreds of block shapes, for which `verify` would take too long."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from redlab.answers.host_functions import HostFunction, Reduction, on_the_checker
from redlab.answers.operators.choosing import examiner_for
from redlab.answers.operators.operator import Size
from redlab.answers.search.planning import unknown_tiling
from redlab.answers.subject import Attempt, Subject
from redlab.runtime.sessions import ambient_options
from redlab.runtime.shape_table import block_label, row_of, shape_table

_TRIALS = 2


def _first_attempts(subject: Subject, sizes: Sequence[Size]) -> list[Attempt]:
    """Try a few inputs at the first of the sizes at which the function does not raise.

    If it raises at all of them, they are those of a size that it did not merely refuse.
    """
    attempts: list[Attempt] = []
    for size in sizes:
        trials = subject.examiner.trials(size, unknown_tiling(subject.examiner).positions(size))
        new = [subject.attempt(trial) for trial in itertools.islice(trials, _TRIALS)]
        if new and not any(attempt.exception for attempt in new):
            return new
        if not attempts or not all(attempt.is_refused for attempt in new):
            attempts = new
    return attempts


def survey(
    reduction: Reduction,
    op: Any,
    blocks: Sequence[Any],
    sizes: Callable[[Any], Sequence[Size]],
    dtype: np.dtype,
    axis: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Make a table of block shapes. Its `correct` rests on two inputs, so only False is sure.

    `report` is that of the first launch that is not clean, or else of the first. `size` is
    that of the inputs.
    """
    rows = []
    with on_the_checker(ambient_options(**options)):
        for block in map(block_label, blocks):
            possible = sizes(block)
            examiner = examiner_for(op, dtype, axis, possible)
            attempts = _first_attempts(Subject(HostFunction(reduction, block), examiner), possible)
            reports = [report for attempt in attempts for report in attempt.reports]
            errors = [attempt.exception for attempt in attempts if attempt.exception]
            if not attempts:
                errors = [f"the reference function has no answer for any input: {examiner.problem}"]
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
                    details={"report": telling, "size": attempts[0].size if attempts else 0},
                )
            )
    return shape_table(rows)
