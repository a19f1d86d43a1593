"""Find how often each element counts, by changing it and watching the result."""

import functools

import numpy as np

from redlab.answers.subject import Attempt, Subject
from redlab.model.arrays import Array

UNKNOWN = -1

_MOST_SUSPECTS = 128
_WORK = 1500  # in the units of Subject.work


def count_elements(subject: Subject, wrong: Attempt, size: int = 0) -> Array:
    """Find how often each element counts, by halving the input until each part counts alike.

    Elements that are left when the budget of work is spent get UNKNOWN.
    """
    n = size or wrong.size
    operator = subject.operator
    limit = subject.work + _WORK
    probe = functools.partial(subject.probe, schedule=wrong.call.schedule)
    counts = np.full(n, UNKNOWN)
    background = operator.background(n)
    if (base := probe(background)) is None:
        return counts
    standing_out = np.flatnonzero(wrong.trial.x != background if n == wrong.size else [])
    suspects = {n - 1, 0, wrong.trial.position or 0}
    if len(standing_out) <= _MOST_SUSPECTS < n:
        suspects |= set(map(int, standing_out))
    pending = [range(n), *(range(at, at + 1) for at in suspects if n > 1)]
    while pending and subject.work < limit:
        span = pending.pop()
        count = operator.count_range(probe, base, n, span)
        if count is not None:
            counts[span] = count
        elif len(span) > 1:
            pending += [span[: len(span) // 2], span[len(span) // 2 :]]
    return counts
