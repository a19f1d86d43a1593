"""A reduction that is given as a function of the whole input, such as a norm or a softmax.

Nothing about it is exact, so the tolerance is found by asking the function how far its result
moves when the input moves by a rounding error. Inputs with a few large elements among small ones
then keep a dropped element from hiding inside that tolerance.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import ml_dtypes
import numpy as np

from redlab.answers.host_functions import as_numbers
from redlab.answers.operators import cancellation
from redlab.answers.operators.operator import (
    Operator,
    Probe,
    Trial,
    epsilon,
    in_groups,
    largest,
    random_for,
    widened,
)
from redlab.findings.render import plural
from redlab.model.arrays import Array
from redlab.model.gpus import WARP_LANES
from redlab.model.tensors import is_float

ROUNDINGS = 8  # allowed for the steps on each element and on the total

_FLOAT32 = np.dtype(np.float32)
_SPIKE = 16
_MOST_ROUNDING = 1 / 16  # of a sum. Past that, the bound for the worst order would pass anything
_UNKNOWN = np.zeros(0)
_TILES = (*(1 << shift for shift in range(1, 15)), *range(WARP_LANES, 1024, WARP_LANES))


class Reference(Operator):
    authority = "the reference"
    problem = "it gave no finite numbers"
    has_one_result = False
    is_exact = False
    stray_cause = "Padding is counted"

    def __init__(self, dtype: np.dtype, function: Callable[[Array], Any]) -> None:
        super().__init__(dtype)
        self._function = function

    def evaluate(self, x: Array) -> Array | None:
        """The function's flat result, finite or not, or None if it has none."""
        try:
            return as_numbers(self._function(x if x.dtype == np.longdouble else widened(x)))
        except Exception as error:  # the input may lie outside its domain
            self.problem = f"it raised {type(error).__name__}: {error}"
            return None

    def expected(self, x: Array) -> Array | None:
        expected = self.evaluate(x)
        return expected if expected is not None and np.isfinite(expected).all() else None

    @property
    def precision(self) -> np.dtype:
        return self.dtype if self.is_float else _FLOAT32

    @property
    def working_epsilon(self) -> float:
        """That of the accumulator, which must have at least 32 bits."""
        return min(epsilon(self.precision), epsilon(_FLOAT32))

    @property
    def underflow(self) -> float:
        limits = ml_dtypes.finfo(self.precision)
        is_half = self.precision == np.float16
        return float(2 * limits.smallest_subnormal if is_half else limits.smallest_normal)

    def rounding(self, n: int) -> tuple[float, float]:
        """The relative errors of the steps on one value, and of a sum in the worst order."""
        own = epsilon(self.precision)
        steps = 2 * own if self.precision.itemsize < 4 else ROUNDINGS * own
        return steps, steps + min(n * self.working_epsilon / 2, _MOST_ROUNDING)

    def slack(self, trial: Trial) -> Any:
        """How far each value of the result may be from the expected one."""
        if not is_float(trial.expected.dtype):
            return 0
        size = abs(trial.expected.astype(np.float64))
        # A result near zero may be the difference of larger numbers.
        typical = size.mean() if size.size > 1 else min(1, abs(widened(trial.x)).min())
        signs = random_for(trial.x.size).choice([-1, 1], (2, trial.x.size))
        moved = self.movement(trial, trial.x.size, signs, typical)
        return moved + self.allowance(trial) * (1 + size)

    def movement(self, trial: Trial, n: int, signs: Array, typical: Any) -> Array:
        """What rounding can do to a result of which each value comes from n elements.

        The input is moved once for each array of `signs`, and once more as a sum would move it.
        """
        steps, total = self.rounding(n)
        expected = trial.expected.astype(np.float64)
        values = trial.x.astype(np.float64)
        slack = 2 * total * abs(expected) + steps * typical + self.underflow
        for move in (total * np.sign(values), *(steps * signs)):
            moved = self.evaluate(values * (1 + move))
            if moved is not None and moved.shape == expected.shape:
                slack += 2 * np.where(np.isfinite(moved), abs(moved - expected), 0)
        return slack

    def allowance(self, trial: Trial) -> float:
        """The relative error that an input with a large mean costs even a stable method."""
        if trial.tests != cancellation.TESTS:
            return 0
        return cancellation.allowance(trial.x, self.working_epsilon)

    def judged(self, trial: Trial) -> Trial | None:
        """An input with its result, if the function has one that the result's type can hold."""
        expected = self.expected(trial.x)
        if expected is None or not expected.size or not self.fits(expected).all():
            return None
        trial = replace(trial, expected=expected)
        trial = replace(trial, slack=self.slack(trial))
        is_in_doubt = trial.tests == cancellation.TESTS and self.cancels_itself(trial)
        return None if is_in_doubt else trial

    def cancels_itself(self, trial: Trial) -> bool:
        """Whether the function loses digits of its own, so that a better kernel would disagree."""
        if self.dtype != np.float64:  # it has digits to spare
            return False
        finer = self.evaluate(trial.x.astype(np.longdouble))
        if finer is None or finer.shape != trial.expected.shape:
            return False
        return bool((abs(finer.astype(np.float64) - trial.expected) > trial.slack / 4).any())

    def fits(self, expected: Array) -> Array:
        """Which values are finite, and within the range of the result's type."""
        limit = max(largest(self.stored), 2**31 * (not is_float(self.stored)))
        return abs(expected.astype(np.float64)) <= limit

    def input(self, name: str, values: Any, **more: Any) -> Trial:
        """A trial whose result is yet to be worked out."""
        return Trial(name, np.asarray(values).astype(self.dtype), _UNKNOWN, **more)

    def _spread(self, n: int, low: float, high: float, seed: int) -> Array:
        """Values from all over the range, with few bits each, so that 16-bit types hold them."""
        if self.dtype.kind == "b":
            return random_for(n, seed).integers(0, 2, n)
        step = 1 / 16 if self.is_float and max(-low, high) <= 8 else 1
        return np.round(random_for(n, seed).permutation(np.linspace(high, low, n)) / step) * step

    def background(self, n: int) -> Array:
        return np.full(n, 1 / 64 if self.is_float else 0, self.dtype)

    def foreground(self, n: int) -> Array:
        return (self._spike_height(n) * np.resize([1, 0.75, 0.5], n)).astype(self.dtype)

    def _spiked(self, n: int, positions: Any, height: float = _SPIKE) -> Array:
        x = self.background(n)
        # A whole difference keeps the sums exact for a variance that shifts by the first element.
        x[np.asarray(positions, int)] += x.dtype.type(height)
        return x

    def _spike_height(self, n: int) -> int:
        """A function such as the minimum takes no notice of a large element."""
        if not self.is_signed or self.expected(self._spiked(n, [n - 1], -_SPIKE)) is None:
            return _SPIKE
        high: Any = self.expected(self._spiked(n, [n - 1]))
        flat: Any = self.expected(self.background(n))
        return -_SPIKE if np.array_equal(high, flat) else _SPIKE

    def trials(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        return filter(None, map(self.judged, self.inputs(n, positions)))

    def inputs(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        """The trials without their results, so some may lie outside the function's domain."""
        yield self.ordinary(n, 0)
        height = self._spike_height(n)
        yield from self._spikes(n, positions[:2], height, is_optional=False)
        yield self.input("tens", self._spread(n, 10, 30, 1), may_overflow=True)
        if self.is_signed:
            yield self.input("negative numbers", self._spread(n, -8, -1, 2), tests="signs")
            mixed = self._spread(n, -3, 4, 3)
            yield self.input("numbers of both signs", mixed, tests="signs", is_optional=True)
        yield from self.hard_inputs(n, positions)
        width = int(np.clip(1 / (32 * self.rounding(n)[1]), 1, 64))
        for group in in_groups(positions, width) if width > 1 else ():
            name = "a few large numbers among small ones"
            yield self.input(name, self._spiked(n, group, height), is_optional=True)
        yield from self.lone_elements(n, positions[2:])

    def lone_elements(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        """For each position, an optional input in which that element decides the result."""
        return self._spikes(n, positions, self._spike_height(n), is_optional=True)

    def ordinary(self, n: int, seed: int) -> Trial:
        return self.input("small positive numbers", self._spread(n, 1, 4, seed), tests="rounding")

    def _spikes(
        self, n: int, positions: Sequence[int], height: float, *, is_optional: bool
    ) -> Iterator[Trial]:
        for at in positions:
            x = self._spiked(n, [at], height)
            name = f"small numbers with an outlier at {at}"
            yield self.input(name, x, position=at, is_optional=is_optional)

    def hard_inputs(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        """Floats that overflow an exponential or cancel, although none of their squares overflows."""
        if not self.is_float:
            return
        yield from self.masked(n)
        yield self.hundreds(n, 1)
        yield self.hundreds(n, -1)
        if n > 1:
            yield self.large_mean(n)

    def masked(self, n: int) -> Iterator[Trial]:
        for part, span in (("last", slice(n * 5 // 8 or 1, n)), ("first", slice(0, n * 3 // 8))):
            x = self._spread(n, -3, 4, 5)
            x[span] = -math.inf
            name = f"numbers whose {part} part is -infinity"
            yield self.input(name, x, may_overflow=True, is_optional=True)

    def hundreds(self, n: int, sign: int) -> Trial:
        x = self._spread(n, 110, 200, 4)
        if self.dtype == np.float64:
            x = 5 * x + 300
        more: dict[str, Any] = {"may_overflow": True, "is_optional": True}
        if sign < 0:
            return self.input("negative hundreds", -x, tests="signs", **more)
        return self.input("hundreds", x, **more)

    def large_mean(self, n: int) -> Trial:
        mean = cancellation.mean_for(n, self.dtype, self.largest_mean)
        x = mean + cancellation.deviations(n, self.dtype, mean)
        return self.input(f"numbers near {mean:,}", x, tests=cancellation.TESTS)

    @property
    def largest_mean(self) -> float:
        """The steps on an element may be made in 16 bits, so its square must fit in those."""
        return 128 if self.dtype.itemsize < 4 else math.inf

    def rounding_inputs(self, n: int, seed: int) -> Iterator[Trial]:
        x = random_for(n, seed).normal(size=n)
        for values in (x, abs(x)) if self.is_float else ():
            yield self.input("random numbers", values)

    def rounding_trial(self, n: int, seed: int) -> Trial | None:
        return next(filter(None, map(self.judged, self.rounding_inputs(n, seed))), None)

    def keeps_nan(self, x: Array, result: Array | None) -> bool | None:
        expected = self.evaluate(x)
        if expected is None or not np.isnan(expected).any():
            return None
        return result is not None and bool(np.isnan(result).any())

    def stray_value(self, trial: Trial, result: Array, probe: Probe) -> str | None:
        """Look for zeros that take part, as lanes past the end of the input often hold them."""
        n = trial.x.size
        if not is_float(trial.expected.dtype):  # an index or a count fits too easily
            return None
        for padding in sorted({-n % tile for tile in _TILES} - {0}):
            padded = self.expected(np.append(trial.x, np.zeros(padding, self.dtype)))
            if padded is not None and padded.size >= result.size and (result != 0).any():
                gap = abs(result - padded[: result.size]).max()
                if gap < abs(result - trial.expected).max() / 100:
                    return f"this is the result with {plural(padding, 'zero')} after the input"
        return None

    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        """Count a span's elements.

        If each element has a result of its own, the span must show in the results of the others.
        """
        if 1 < len(span) < 16 or n == 1:  # a lone element's result may rightly hardly change
            return None
        x = self._spiked(n, span)
        result = probe(x)
        expected = self.expected(x)
        flat = self.expected(self.background(n))
        if result is None or expected is None or flat is None or result.shape != expected.shape:
            return None
        others = np.ones(result.size, bool)
        if result.size == n > 1:
            others[span] = False
        if np.array_equal(expected[others], flat[others]) or not np.isfinite(result[others]).all():
            return None
        if np.array_equal(result[others], base[others]):
            # An index may stay the same rightly, if it was wrong for the background's ties.
            return None if np.array_equal(result, expected) else 0
        if len(span) > 1:
            return None
        return 2 if self._counts_twice(result, expected, n, span.start) else 1

    def _counts_twice(self, result: Array, once: Array, n: int, at: int) -> bool:
        """Whether the result is that of the same input with the large element in it twice."""
        if result.size > 1:
            return False
        found = float(result[0])
        twice = self.expected(self._spiked(n, [at, (at + 1) % n]))
        if twice is None:
            return False
        return bool(abs(found - twice[0]) < abs(float(twice[0]) - float(once[0])) / 20)
