"""Find how often each element counts, by changing it and watching the result."""

import numpy as np

from redlab.answers.diagnosis.lines_of_input import InputLine, line_of
from redlab.answers.operators.operator import Trial
from redlab.answers.search.size_search import Search
from redlab.answers.subject import Attempt, Subject
from redlab.model.arrays import Array

UNKNOWN = -1
WORK_FOR_COUNTING = 1500  # in the units of Subject.work

_MOST_SUSPECTS = 128


def count_elements(subject: Subject, line: InputLine, failing: Trial, limit: float) -> Array:
    """Find how often each element counts, by halving the input until each part counts alike.

    Elements that are left when the subject's work reaches the limit get UNKNOWN.
    """
    n = line.length
    counts = np.full(n, UNKNOWN, np.int32)
    background = line.operator.background(n)
    if (base := line.probe(background)) is None:
        return counts
    standing_out = np.flatnonzero(failing.x != background if n == failing.x.size else [])
    suspects = {n - 1, 0, min(failing.position or 0, n - 1)}
    if len(standing_out) <= _MOST_SUSPECTS < n:
        suspects |= set(map(int, standing_out))
    pending = [range(n), *(range(at, at + 1) for at in sorted(suspects) if n > 1)]
    while pending and subject.work < limit:
        span = pending.pop()
        count = line.operator.count_range(line.probe, base, n, span)
        if count is not None:
            counts[span.start : span.stop] = min(count, np.iinfo(counts.dtype).max)
        elif len(span) > 1:
            pending += [span[: len(span) // 2], span[len(span) // 2 :]]
    return counts


def is_miscounted(counts: Array) -> Array:
    return (counts != 1) & (counts != UNKNOWN)


def count_vector(search: Search, wrong: Attempt) -> list[Array]:
    """The counts at the smallest failing size, then at one where their pattern shows."""
    subject = search.subject

    def count(attempt: Attempt, n: int) -> Array:
        line = line_of(subject, n, schedule=attempt.schedule)
        return count_elements(subject, line, attempt.trial, subject.work + WORK_FOR_COUNTING)

    counts = count(wrong, wrong.size)
    if is_miscounted(counts).any():
        # The input need be no longer than up to the first element that is miscounted.
        shorter = int(np.argmax(is_miscounted(counts))) + 1
        may_shrink = search.plan.may_choose_sizes and shorter < wrong.size
        if may_shrink and search.is_wrong_at(shorter, wrong.schedule):
            counts = count(search.evidence.wrong or wrong, shorter)
    elif (counts == 1).all():
        return [counts]
    span = min(max(search.plan.tiling.threads, 32), 256)
    larger = next((n for n in search.plan.sizes if span < n <= 4 * span), 0)
    return [counts, count(wrong, larger)] if larger > counts.size else [counts]
