"""The mean and the variance. Their tolerances follow from how sums round, in any order."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from redlab.answers.operators import cancellation
from redlab.answers.operators.operator import Probe, Trial, epsilon, largest_whole, random_for
from redlab.answers.operators.reference import ROUNDINGS, Reference
from redlab.model.arrays import Array

_DIVISOR = "divisor"  # as Trial.tests
_LONGEST_FOR_DIVISOR = 1 << 16
_LONGEST_NEARLY_CONSTANT = 1100  # past that, a stable method's mean can be off by the spread


class _Moment(Reference):
    authority = "NumPy"
    has_one_result = True

    def background(self, n: int) -> Array:
        return np.zeros(n, self.dtype)

    def cancels_itself(self, trial: Trial) -> bool:
        return False

    def _sum_error(self, trial: Trial) -> float:
        """The relative error of the sum, and of the steps that follow it."""
        steps, total = self.rounding(trial.x.size)
        if trial.tests == _DIVISOR:
            return steps + math.sqrt(trial.x.size) * self.working_epsilon
        return total

    def _mean_error(self, values: Array, sum_error: float) -> float:
        """Merging two partial means also costs a rounding of the larger."""
        size = abs(values)
        return sum_error * size.mean() + ROUNDINGS / 2 * self.working_epsilon * size.max()

    def _for_divisor(self, n: int, mean: float) -> Iterator[Trial]:
        """Random digits round without bias, so the tolerance can be tight enough to show n - 1."""
        if self.is_float and self.dtype.itemsize >= 4 and n <= _LONGEST_FOR_DIVISOR:
            x = mean + random_for(n, 7).uniform(-1, 1, n)
            x[0] = mean  # a variance may shift by it, and would otherwise round more
            yield self.input("random fractions", x, tests=_DIVISOR)


class Mean(_Moment):
    noun = "mean"

    def __init__(self, dtype: np.dtype) -> None:
        super().__init__(dtype, lambda x: x.mean(dtype=np.float64))

    def slack(self, trial: Trial) -> float:
        values = trial.x.astype(np.float64)
        return self._mean_error(values, 2 * self._sum_error(trial)) + self.underflow

    def hard_inputs(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        yield from self._for_divisor(n, 2)
        if self.is_float:
            yield self.hundreds(n, 1)
        elif (most := min(largest_whole(self.dtype), (2**31 - 1) // n)) > 1:
            x = random_for(n, 8).integers(most // 2, most, n, endpoint=True)
            yield self.input("large whole numbers", x, tests="width", may_overflow=True)

    def known_fault(self, probe: Probe, n: int) -> str:
        """Find the weights of a few elements, each from a lone one among zeros."""
        weights = {}
        for at in sorted({0, n // 2, n - 1}):
            x = self.background(n)
            x[at] = 1
            if (result := probe(x)) is None:
                return ""
            weights[at] = float(result[0])
        light, least = min(weights.items(), key=lambda item: item[1])
        heavy, most = max(weights.items(), key=lambda item: item[1])
        is_twice = math.isclose(least * n, 1, rel_tol=0.01) and math.isclose(most, 2 * least)
        if is_twice or not 0 < least < most * (1 - 4 * self.rounding(n)[1]):
            return ""
        return (
            f"The weights are unequal, {least:.4g} for element {light} and {most:.4g} for element"
            f" {heavy}, as when the means of unequal parts are averaged"
        )


class Variance(_Moment):
    noun = "variance"

    def __init__(self, dtype: np.dtype) -> None:
        super().__init__(dtype, lambda x: x.var(dtype=np.float64))

    @property
    def largest_mean(self) -> float:
        """Only deviations need be squared."""
        return math.inf

    def large_mean(self, n: int) -> Trial:
        if self.dtype.name != "bfloat16" or n > _LONGEST_NEARLY_CONSTANT:
            return super().large_mean(n)
        x = cancellation.nearly_constant(n, self.dtype)
        return self.input(f"numbers near {x.mean():.0f}", x, tests=cancellation.TESTS)

    def slack(self, trial: Trial) -> float:
        variance = float(trial.expected[0])
        own = 2 * self._sum_error(trial) * variance + self.underflow
        if trial.tests == cancellation.TESTS:
            return own + self.allowance(trial) * variance
        values = trial.x.astype(np.float64)
        mean = abs(values.mean())
        # A mean that is off by e adds e squared. A running mean also errs in each deviation.
        worst_order = values.size * self.working_epsilon / 2
        off = self._mean_error(values, worst_order) + epsilon(self.precision) * mean
        running = (ROUNDINGS + math.sqrt(values.size)) * self.working_epsilon * mean
        # Raw moments are sound once the first element is subtracted, but an outlier there costs.
        shifted = ROUNDINGS * self.working_epsilon * (values[0] - values.mean()) ** 2
        return own + off**2 + 2 * running * math.sqrt(variance) + shifted

    def hard_inputs(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        if n > 1 and self.dtype.kind != "b":
            yield self.large_mean(n)
        yield from self._for_divisor(n, 0)
        if self.is_float:
            yield self.hundreds(n, 1)

    def known_fault(self, probe: Probe, n: int) -> str:
        """Lanes past the end that hold zero each add the square of the mean."""
        lanes = []
        for x in (self.ordinary(n, 0).x, self.foreground(n)):
            values = x.astype(np.float64)
            if (result := probe(x)) is None or not values.any():
                return ""
            lanes.append((float(result[0]) - values.var()) * n / values.mean() ** 2)
        if not (lanes[0] > 0.5 and np.allclose(lanes, np.round(lanes[0]), 4 * self.rounding(n)[1])):
            return ""
        return (
            f"Padding is counted: for {n} elements, {lanes[0]:.0f} more lanes each add the square"
            " of the mean, as a zero would"
        )
