"""A vector, or one line of a matrix, as a reduction of its own that can be given other inputs."""

from dataclasses import dataclass, replace

import numpy as np

from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Operator, Probe, Size, Trial
from redlab.answers.subject import Attempt, Subject
from redlab.model.arrays import Array
from redlab.model.launch import Schedule


@dataclass(frozen=True)
class InputLine:
    operator: Operator
    probe: Probe
    length: int
    size: Size  # of the whole input


def line_of(
    subject: Subject, size: Size, index: int = 0, schedule: Schedule | None = None
) -> InputLine:
    """A line of a matrix of this shape, whose other lines hold the background. A vector has one."""
    examiner = subject.examiner
    if isinstance(examiner, Operator):
        return InputLine(examiner, lambda x: subject.probe(x, schedule), size, size)
    assert isinstance(examiner, AlongAxis)
    lines, length = examiner.extents(size)
    index = min(index, lines - 1)
    operator = examiner.line_operator(lines, index)

    def probe(line: Array) -> Array | None:
        matrix = np.tile(operator.background(line.size), (lines, 1))
        matrix[index] = line
        return results_of(subject, matrix, index, schedule)

    return InputLine(operator, probe, length, size)


def results_of(
    subject: Subject, lines: Array, index: int, schedule: Schedule | None
) -> Array | None:
    """The part of the result that belongs to one line, for a matrix that is given line by line."""
    examiner = subject.examiner
    assert isinstance(examiner, AlongAxis)
    x = examiner.turned(lines)
    result = subject.probe(x, schedule)
    owners = examiner.owners(x)
    return result[owners == index] if result is not None and result.size == owners.size else None


def failure_of(wrong: Attempt) -> tuple[Trial, Array, int]:
    """The trial of the line that is wrong, its result, and the index of the telling value in that."""
    assert wrong.result is not None
    trial = wrong.trial
    if not trial.parts:
        return trial, wrong.result, wrong.telling_index
    is_own = wrong.owners == wrong.line
    slack = np.broadcast_to(trial.slack, is_own.shape)[is_own]
    part = replace(wrong.failing_part, expected=trial.expected[is_own], slack=slack)
    return part, wrong.result[is_own], int(is_own[: wrong.telling_index].sum())
