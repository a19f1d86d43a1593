"""A reduction along one axis of a matrix. A *line* is a row or a column: what gives one result.

A matrix is made of the inputs for a vector. Some matrices hold one input in every line, so that
a fault of any line shows. Others mix them, so that it shows when lines are confused.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from redlab.answers.host_functions import as_numbers
from redlab.answers.operators import cancellation
from redlab.answers.operators.operator import Examiner, Operator, Trial, random_for, widened
from redlab.answers.operators.reference import Reference
from redlab.answers.operators.reference_calls import Function
from redlab.model.arrays import Array
from redlab.model.tensors import is_float

MatrixShape = tuple[int, int]

# How many inputs share a matrix. The first ones differ most, which is what shows a leak.
_FIRST_MIX = 16
_LATER_MIX = 128
_MOVES = 4  # of the input, to find a reference function's tolerance


class AlongAxis(Examiner):
    """An operator along an axis, 0 or 1."""

    def __init__(self, operator: Operator, axis: int) -> None:
        super().__init__(operator.dtype)
        self.axis = axis
        self.noun = operator.noun
        self.authority = operator.authority
        self.line_noun = "row" if axis else "column"
        self.position_noun = "column" if axis else "row"
        self._operator = operator

    def extents(self, shape: Sequence[int]) -> tuple[int, int]:
        """How many lines a shape has, and how long each is."""
        return shape[1 - self.axis], shape[self.axis]

    def shape_of(self, lines: int, length: int) -> MatrixShape:
        return (lines, length) if self.axis else (length, lines)

    def turned(self, array: Array) -> Array:
        """A matrix with its lines as rows, or the other way round."""
        return array if self.axis else array.T

    def line_operator(self, lines: int, index: int) -> Operator:
        """What one line of a matrix must do."""
        self._operator.stored = self.stored
        return self._operator

    def owners(self, x: Array) -> Array:
        """The line that each value of the flat result belongs to."""
        lines = np.arange(self.extents(x.shape)[0])
        if not self._operator.is_elementwise:
            return lines
        return np.broadcast_to(np.expand_dims(lines, self.axis), x.shape).ravel()

    def result_size(self, x: Array) -> int | None:
        return x.size if self._operator.is_elementwise else self.extents(x.shape)[0]

    def agrees(self, result: Array, expected: Array) -> Array:
        return self._operator.agrees(result, expected)

    def trials(self, n: MatrixShape, positions: Sequence[int]) -> Iterator[Trial]:
        return filter(None, itertools.starmap(self._matrix, self._mixes(n, positions)))

    def _mixes(self, shape: MatrixShape, positions: Any) -> Iterator[tuple[list[Trial], Array]]:
        """The inputs of each matrix, and which of them each line holds."""
        lines, length = self.extents(shape)
        operator = self.line_operator(lines, 0)
        inputs = self._inputs(operator, length, positions)
        alike = np.zeros(lines, int)
        if lines == 1:
            yield from (([each], alike) for each in inputs)
            return
        first = list(itertools.islice(inputs, 1))
        yield from (([each], alike) for each in first)
        first += itertools.islice(inputs, min(lines, _FIRST_MIX) - 1)
        if len(first) > 1:
            yield first, _in_turn(lines, len(first))
        # Among lines that stand out, one that does not shows any element that strays into it.
        pair = self._contrast(operator, length)
        yield pair, np.arange(lines) % len(pair)
        yield pair[::-1], np.arange(lines) % len(pair)
        yield from (([each], alike) for each in first[1:2])
        while some := list(itertools.islice(inputs, min(lines, _LATER_MIX))):
            yield some, _in_turn(lines, len(some))

    def _inputs(self, operator: Any, length: int, positions: Any) -> Iterator[Trial]:
        return operator.trials(length, positions)

    def _contrast(self, operator: Operator, length: int) -> list[Trial]:
        pair = (operator.background(length), operator.foreground(length))
        return [self._line(operator, _name_of(x), x) for x in pair]

    def _line(self, operator: Any, name: str, x: Array) -> Trial:
        if isinstance(operator, Reference):
            trial = operator.judged(operator.input(name, x))
            assert trial is not None
            return trial
        return operator.trial(name, x)

    def rounding_trial(self, n: MatrixShape, seed: int) -> Trial | None:
        lines, length = self.extents(n)
        operator = self.line_operator(lines, 0)
        seeds = range(4 * seed, 4 * seed + min(lines, 4))
        parts = [part for each in seeds if (part := self._rounding_line(operator, length, each))]
        return self._matrix(parts, _in_turn(lines, len(parts))) if parts else None

    def _rounding_line(self, operator: Any, length: int, seed: int) -> Trial | None:
        return operator.rounding_trial(length, seed)

    def _matrix(self, parts: list[Trial], choice: Array) -> Trial | None:
        def joined(values: list[Any]) -> Array:
            return self.turned(np.stack(values)[choice]).ravel()

        trial = self._unjudged(parts, choice)
        slack: Any = 0
        if any(np.any(part.slack) for part in parts):
            slack = joined([np.broadcast_to(part.slack, part.expected.shape) for part in parts])
        return replace(trial, expected=joined([part.expected for part in parts]), slack=slack)

    def _unjudged(self, parts: list[Trial], choice: Array) -> Trial:
        x = np.ascontiguousarray(self.turned(np.stack([part.x for part in parts])[choice]))
        return replace(
            parts[0],
            name=parts[0].name if len(parts) == 1 else f"{parts[0].name}, among others",
            x=x,
            is_optional=all(part.is_optional for part in parts),
            may_overflow=any(part.may_overflow for part in parts),
            parts=tuple(parts),
            choice=choice,
        )


class ReferenceAlongAxis(AlongAxis):
    """A reference function of a matrix. It sees all of it, so a line's result may depend on its index."""

    def __init__(self, dtype: np.dtype, function: Function, axis: int) -> None:
        self._function = function
        self._whole = Reference(dtype, function)
        super().__init__(self._whole, axis)

    @property
    def problem(self) -> str:  # type: ignore[override]
        return self._whole.problem

    def line_operator(self, lines: int, index: int) -> Operator:
        def of_line(line: Array) -> Array:
            x = np.ascontiguousarray(self.turned(np.tile(line, (lines, 1))))
            values, owners = self._values_and_owners(x)
            return values[owners == index]

        operator = Reference(self.dtype, of_line)
        operator.stored = self.stored
        return operator

    def owners(self, x: Array) -> Array:
        try:
            return self._values_and_owners(widened(x))[1]
        except Exception:  # the input lies outside the function's domain
            return np.zeros(0, int)

    def _values_and_owners(self, x: Array) -> tuple[Array, Array]:
        returned = self._function(x)
        parts = returned if isinstance(returned, tuple | list) else [returned]
        lines = self.extents(x.shape)[0]
        values = as_numbers(returned)
        if values is None:
            raise TypeError(f"its result is a {type(returned).__name__}")
        if len(parts) == values.size == lines:  # a list with a number for each line
            return values, np.arange(lines)
        return values, np.concatenate([self._owners_of(np.shape(p), lines) for p in parts])

    def _owners_of(self, shape: tuple[int, ...], lines: int) -> Array:
        """The lines of one array of a result. A value that belongs to none goes with the first."""
        likeliest = sorted(range(len(shape)), key=lambda axis: axis != 1 - self.axis)
        axis = next((axis for axis in likeliest if shape[axis] == lines), None)
        if axis is None:
            return np.zeros(shape, int).ravel()
        return np.broadcast_to(np.indices(shape, sparse=True)[axis], shape).ravel()

    def result_size(self, x: Array) -> int | None:
        return None

    def _inputs(self, operator: Any, length: int, positions: Any) -> Iterator[Trial]:
        return operator.inputs(length, positions)

    def _line(self, operator: Any, name: str, x: Array) -> Trial:
        return operator.input(name, x)

    def _rounding_line(self, operator: Any, length: int, seed: int) -> Trial | None:
        lines = list(operator.rounding_inputs(length, seed))
        return lines[seed % 2] if lines else None

    def _matrix(self, parts: list[Trial], choice: Array) -> Trial | None:
        """The matrix, without those of its inputs that lie outside the function's domain."""
        whole = self._whole
        whole.stored = self.stored
        trial = self._unjudged(parts, choice)
        expected = whole.evaluate(trial.x)
        if expected is None or not expected.size:
            alone = (self._unjudged([part], 0 * choice).x for part in parts)
            unfit = {index for index, x in enumerate(alone) if whole.evaluate(x) is None}
        else:
            owners = self.owners(trial.x)
            unfit = set(choice[owners[~whole.fits(expected)]].tolist())
            if not unfit:
                trial = replace(trial, expected=expected)
                trial = replace(trial, slack=self._slack(trial, owners))
                unfit = {i for i, part in enumerate(parts) if part.tests == cancellation.TESTS}
                if not (unfit and whole.cancels_itself(trial)):
                    return trial
        rest = [part for index, part in enumerate(parts) if index not in unfit]
        return self._matrix(rest, _in_turn(choice.size, len(rest))) if rest and unfit else None

    def _slack(self, trial: Trial, owners: Array) -> Any:
        """As for a vector, with each line's own magnitudes."""
        if not is_float(trial.expected.dtype):
            return 0
        lines, length = self.extents(trial.x.shape)
        size = abs(trial.expected.astype(np.float64))
        if size.size > lines:
            typical = np.bincount(owners, size, lines) / np.bincount(owners, None, lines).clip(1)
        else:
            typical = abs(widened(trial.x)).min(self.axis).clip(max=1)
        signs = random_for(length).choice([-1, 1], (_MOVES, *self.shape_of(1, length)))
        allowances = np.array([self._whole.allowance(part) for part in trial.parts])
        moved = self._whole.movement(trial, length, signs, typical[owners])
        return moved + allowances[trial.choice[owners]] * (1 + size)


def _in_turn(lines: int, count: int) -> Array:
    """Give each line one of so many inputs: each once, and then at random. Neighbours differ."""
    steps = random_for(lines, count).integers(1, max(count, 2), lines)
    steps[:count] = 1
    return (np.cumsum(steps) - 1) % count


def _name_of(x: Array) -> str:
    values = np.unique(widened(x[:3]))
    texts = [f"{value:g}" for value in values.astype(np.float64)]
    return f"nothing but {texts[0]}" if len(texts) == 1 else f"numbers such as {texts[-1]}"
