"""Find which lines of a matrix are missed, and which elements reach the wrong result or none."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from redlab.answers.diagnosis.counting import WORK_FOR_COUNTING, count_elements, is_miscounted
from redlab.answers.diagnosis.lines_of_input import failure_of, line_of, results_of
from redlab.answers.operators.matrices import AlongAxis, MatrixShape
from redlab.answers.operators.operator import widened
from redlab.answers.search.size_search import Search
from redlab.answers.search.sizes import elements_of
from redlab.answers.subject import Attempt, Subject
from redlab.model.arrays import Array

_MOST_LEAKS = 80  # into one result
_FEWEST_CALLS = 12
_MOST_WORK_FOR_LEAKS = 6000
_MOST_SHOWN = 2600  # elements of the matrix that shows the pattern
_FEWEST_SHOWN = 4  # of its rows, and of its columns
_MOST_TRIED = 12  # shapes for that


@dataclass
class LineFaults:
    """What is wrong at one shape. Elements are given as their line and their place in it."""

    shape: MatrixShape
    wrong: Array  # the lines with a wrong result
    missed: Array  # those whose result does not depend on the input
    counts: dict[int, Array] = field(default_factory=dict)  # for each line that was examined
    leaks: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # by the line they reach
    has_more_leaks: bool = False

    @property
    def has_miscount(self) -> bool:
        return any(is_miscounted(counts).any() for counts in self.counts.values())

    @property
    def has_fault(self) -> bool:
        return bool(self.missed.size or self.leaks) or self.has_miscount


def examine_matrix(search: Search, wrong: Attempt) -> list[LineFaults]:
    """The faults at the smallest failing shape, then at one where their pattern shows."""
    faults = [_examine(search, wrong)]
    if min(wrong.size) >= _FEWEST_SHOWN:
        return faults
    larger = [
        shape
        for shape in search.evidence.answered_sizes
        if min(shape) >= _FEWEST_SHOWN and wrong.trial.x.size < elements_of(shape) <= _MOST_SHOWN
    ]
    larger.sort(key=lambda shape: shape not in search.evidence.failed_sizes)
    larger = larger[:_MOST_TRIED]
    is_too_short = search.plan.may_choose_sizes and not faults[0].has_fault
    if is_too_short and max(wrong.size) <= _MOST_SHOWN:  # as for a softmax of single elements
        larger.append(tuple(max(extent, _FEWEST_SHOWN) for extent in wrong.size))
    attempts = (search.wrong_at(shape, wrong.schedule) for shape in larger)
    other = next(filter(None, attempts), None)
    return [*faults, _examine(search, other)] if other else faults


def _examine(search: Search, wrong: Attempt) -> LineFaults:
    subject = search.subject
    faults = _wrong_lines(search, wrong)
    limit = subject.work + WORK_FOR_COUNTING
    others = np.setdiff1d(faults.wrong, faults.missed)
    first = [wrong.line] if wrong.line in others else []
    failing, _, _ = failure_of(wrong)
    for index in dict.fromkeys(map(int, (*first, *others[-1:], *others))):
        if faults.counts and subject.work >= limit:
            break
        # Half of the work is kept for counting, but a large matrix needs a few calls at least.
        calls = min(_FEWEST_CALLS * subject.last_cost, _MOST_WORK_FOR_LEAKS) * (not faults.counts)
        halfway = subject.work + max((limit - subject.work) / 2, calls)
        for quiet, loud in _contrasts(subject, wrong, index):
            if index not in faults.leaks:
                _find_leaks(subject, wrong, index, (quiet, loud), faults, halfway)
        if faults.leaks and subject.work >= limit:
            break
        line = line_of(subject, wrong.size, index, wrong.schedule)
        faults.counts[index] = count_elements(subject, line, failing, limit)
    return faults


def _wrong_lines(search: Search, wrong: Attempt) -> LineFaults:
    assert wrong.result is not None
    is_wrong = np.zeros(wrong.trial.choice.size, bool)
    is_wrong[wrong.owners[wrong.wrong]] = True
    does_change = np.zeros_like(is_wrong)
    should_change = np.zeros_like(is_wrong)
    limit = search.subject.work + WORK_FOR_COUNTING
    others = [
        (trial, wrong.owners[_differs(trial.expected, wrong.trial.expected)])
        for trial in itertools.islice(search.trials(wrong.size), 6)
        if trial.expected.shape == wrong.result.shape
    ]
    # A large matrix gets few calls, so those come first that should change the most wrong results.
    others.sort(key=lambda other: -is_wrong[other[1]].sum())
    for number, (trial, changed) in enumerate(others):
        if number > 1 and search.subject.work > limit:
            break
        other = search.subject.attempt(trial, wrong.schedule)
        if other.result is not None and other.result.size == wrong.result.size:
            is_wrong[wrong.owners[other.wrong]] = True
            does_change[wrong.owners[_differs(other.result, wrong.result)]] = True
            should_change[changed] = True
    is_missed = is_wrong & should_change & ~does_change
    # A leak can hold a result such as `any` still, until all lines are quiet.
    if is_missed[wrong.line] and search.subject.work <= limit:
        line = line_of(search.subject, wrong.size, wrong.line, wrong.schedule)
        quiet = line.probe(line.operator.background(line.length))
        own = failure_of(wrong)[1]
        if quiet is not None and quiet.shape == own.shape and _differs(quiet, own).any():
            is_missed[wrong.line] = False
    return LineFaults(wrong.size, np.flatnonzero(is_wrong), np.flatnonzero(is_missed))


def _differs(first: Array, second: Array) -> Array:
    first = widened(first)
    second = widened(second)
    return (first != second) & ~(np.isnan(first) & np.isnan(second))


def _contrasts(subject: Subject, wrong: Attempt, index: int) -> Iterator[tuple[Array, Array]]:
    """Pairs of matrices, line by line, whose other lines differ as much as may show in this one."""
    examiner = subject.examiner
    assert isinstance(examiner, AlongAxis)
    lines, length = examiner.extents(wrong.size)
    operator = examiner.line_operator(lines, index)
    quiet = np.tile(operator.background(length), (lines, 1))
    if operator.expected(quiet[index]) is None:  # as for a division by the spread
        quiet[index] = failure_of(wrong)[0].x
    yield quiet, np.broadcast_to(operator.foreground(length), quiet.shape)
    if index == wrong.line and len(wrong.trial.parts) > 1:
        # Some leaks need the very values that failed, as does a maximum that a softmax keeps.
        failing = examiner.turned(wrong.trial.x)
        yield np.tile(failing[index], (lines, 1)), failing


def _find_leaks(
    subject: Subject,
    wrong: Attempt,
    index: int,
    contrast: tuple[Array, Array],
    faults: LineFaults,
    limit: float,
) -> None:
    """Find the elements of other lines that change this one's result, by halving them."""
    quiet, loud = contrast
    lines, length = quiet.shape
    if lines == 1 or (base := results_of(subject, quiet, index, wrong.schedule)) is None:
        return
    found: list[tuple[int, int]] = []
    # The likeliest come first: the first line, for what a loop keeps, and the two neighbours.
    cuts = sorted({0, 1, max(index - 1, 0), index, index + 1, min(index + 2, lines), lines})
    parts = [range(*ends) for ends in itertools.pairwise(cuts) if ends[0] != index]
    parts.sort(key=lambda some: (len(some) > 1, some.start), reverse=True)
    pending = [(some, range(length)) for some in parts]
    while pending and subject.work < limit and len(found) < _MOST_LEAKS:
        some, span = pending.pop()
        matrix = quiet.copy()
        part = np.s_[some.start : some.stop, span.start : span.stop]
        matrix[part] = loud[part]
        result = results_of(subject, matrix, index, wrong.schedule)
        if result is None or not _differs(result, base).any():
            continue
        if len(some) > 1:
            pending += [(half, span) for half in _halves(some)]
        elif len(span) > 1:
            pending += [(some, half) for half in _halves(span)]
        else:
            found.append((some.start, span.start))
    if found:
        faults.leaks[index] = found
        faults.has_more_leaks |= bool(pending)


def _halves(span: range) -> tuple[range, range]:
    """The second half and the first, which is the order for a stack."""
    return span[len(span) // 2 :], span[: len(span) // 2]
