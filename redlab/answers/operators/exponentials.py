"""Softmax and logsumexp, which overflow unless the maximum is subtracted first."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from redlab.answers.operators.operator import Probe, Trial
from redlab.answers.operators.reference import ROUNDINGS, Reference
from redlab.model.arrays import Array

# Much further down, the rounding of a scaled exponent would excuse any result.
_DEPTH = 100_000
_HALF_DEPTH = 60_000


def _logsumexp(x: Array) -> Any:
    top = x.max()
    return top + np.log(np.exp(x - top).sum())


def _softmax(x: Array) -> Array:
    powers = np.exp(x - x.max())
    return powers / powers.sum()


class _Exponential(Reference):
    authority = "NumPy"

    def hard_inputs(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        yield self.hundreds(n, 1)
        yield self.hundreds(n, -1)
        yield from self.masked(n)
        yield from self.lone_elements(n, positions[:3])
        yield self._far_below_zero(n)

    def lone_elements(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        """A maximum that misses an element is harmless, unless that one is far above the rest."""
        low = self.hundreds(n, -1).x
        for at in positions:
            x = low.copy()
            x[at] = 1
            name = f"negative hundreds with a 1 at {at}"
            yield self.input(name, x, position=at, may_overflow=True, is_optional=True)

    def _far_below_zero(self, n: int) -> Trial:
        """An input for a maximum that starts at some number which was thought low enough."""
        depth = _HALF_DEPTH if self.dtype == np.float16 else _DEPTH
        x = self.ordinary(n, 0).x.astype(np.float64) - depth
        return self.input(f"numbers near -{depth:,}", x, may_overflow=True, is_optional=True)

    def cancels_itself(self, trial: Trial) -> bool:
        return False

    def _exponent_error(self, trial: Trial) -> float:
        """The relative error of the sum of powers. Fast math scales each element before it subtracts."""
        values = trial.x.astype(np.float64)
        largest = abs(values[np.isfinite(values)]).max()
        return 2 * self.rounding(values.size)[1] + ROUNDINGS * self.working_epsilon * largest

    def known_fault(self, probe: Probe, n: int) -> str:
        def fails(trial: Trial) -> bool:
            return self.passes(self.judged(trial), probe) is False

        usual = np.sort(self.ordinary(n, 0).x.astype(np.float64))
        if fails(self.input("", usual[::-1])):
            return ""
        if fails(self.input("", usual)):
            return (
                "It is right for falling values and wrong for rising ones, as when the sum so far is"
                " not rescaled to a new maximum"
            )
        if fails(self.input("", -usual)):
            return ""
        far = float(self.hundreds(n, 1).x.max())
        high, low = (self.input("", usual[::-1] + shift) for shift in (far, -far))
        if fails(high):
            return "The exponential overflows on large inputs: subtract the maximum first"
        if fails(low):
            return (
                "It fails where all elements are far below zero, as when the maximum starts at 0,"
                " or lanes past the end hold 0, and not -infinity"
            )
        if fails(self._far_below_zero(n)):
            return (
                "It fails where all elements are very far below zero, as when the maximum starts at"
                " a finite number, or lanes past the end hold one, and not -infinity"
            )
        if missed := next(filter(fails, self.lone_elements(n, [n - 1, 0, n // 2])), None):
            return f"The maximum that is subtracted misses element {missed.position}"
        if any(map(fails, self.masked(n))):
            return (
                "Elements that are masked with -infinity spoil it: while the maximum so far is"
                " -infinity too, their difference is NaN"
            )
        return ""


class LogSumExp(_Exponential):
    noun = "logsumexp"
    has_one_result = True

    def __init__(self, dtype: np.dtype) -> None:
        super().__init__(dtype, _logsumexp)

    def slack(self, trial: Trial) -> float:
        steps, _ = self.rounding(trial.x.size)
        return self._exponent_error(trial) + steps * (abs(trial.expected[0]) + np.log(trial.x.size))


class Softmax(_Exponential):
    noun = "softmax"
    is_elementwise = True

    def __init__(self, dtype: np.dtype) -> None:
        super().__init__(dtype, _softmax)

    def slack(self, trial: Trial) -> Array:
        steps, _ = self.rounding(trial.x.size)
        values = trial.x.astype(np.float64)
        # The difference from the maximum may be rounded to the input's type.
        below = np.where(np.isfinite(values), values.max() - values, 0)
        error = self._exponent_error(trial) + steps * (1 + below / 2)
        return error * trial.expected + self.underflow
