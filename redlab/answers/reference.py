"""A reduction that is given as a function of the whole input, such as a norm or a softmax.

Nothing about it is exact, so the tolerance is found by asking the function how far its result
moves when the input moves by a rounding error. Inputs with a few large elements among small ones
then keep a dropped element from hiding inside that tolerance.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import ml_dtypes
import numpy as np

from redlab.answers.host_functions import as_numbers
from redlab.answers.operator import (
    Operator,
    Probe,
    Trial,
    epsilon,
    in_groups,
    largest,
    random_for,
    widened,
)
from redlab.model.arrays import Array
from redlab.model.tensors import is_float

_FLOAT32 = np.dtype(np.float32)
_SPIKE = 16
_ROUNDINGS = 8  # allowed for the steps on each element and on the total


class Reference(Operator):
    authority = "the reference"
    has_one_result = False

    def __init__(self, dtype: np.dtype, function: Callable[[Array], Any]) -> None:
        super().__init__(dtype)
        self._function = function
        self.problem = "it gave no finite numbers"  # why the last input had no answer

    def _evaluate(self, x: Array) -> Array | None:
        try:
            return as_numbers(self._function(widened(x)))
        except Exception as error:  # the input may lie outside its domain
            self.problem = f"it raised {type(error).__name__}: {error}"
            return None

    def expected(self, x: Array) -> Array | None:
        expected = self._evaluate(x)
        return expected if expected is not None and np.isfinite(expected).all() else None

    @property
    def _precision(self) -> np.dtype:
        return self.dtype if self.is_float else _FLOAT32

    def _rounding(self, n: int) -> tuple[float, float]:
        """The relative errors of the steps on one value, and of a sum in the worst order."""
        own = epsilon(self._precision)
        steps = 2 * own if self._precision.itemsize < 4 else _ROUNDINGS * own
        return steps, steps + n * min(own, epsilon(_FLOAT32)) / 2

    def _slack(self, x: Array, expected: Array) -> Any:
        if not is_float(expected.dtype):
            return 0
        steps, total = self._rounding(x.size)
        values = x.astype(np.float64)
        random = random_for(x.size)
        moves = (total * np.sign(values), *(steps * random.choice([-1, 1], (2, x.size))))
        moved = (self.expected(values * (1 + move)) for move in moves)
        shifts = [abs(m - expected) for m in moved if m is not None and m.shape == expected.shape]
        size = abs(expected.astype(np.float64))
        # A result near zero may be the difference of larger numbers.
        typical = size.mean() if size.size > 1 else min(1, abs(values).min())
        limits = ml_dtypes.finfo(self._precision)
        underflow = 2 * limits.smallest_subnormal if limits.bits == 16 else limits.smallest_normal
        floor = steps * typical + float(underflow)
        return 2 * (sum(shifts) + total * size) + floor

    def _known(self, name: str, values: Any, **more: Any) -> Iterator[Trial]:
        """The trial, if the function has an answer for it that the result's type can hold."""
        x = np.asarray(values).astype(self.dtype)
        expected = self.expected(x)
        if expected is not None and expected.size and self._fits(expected):
            yield Trial(name, x, expected, self._slack(x, expected), **more)

    def _fits(self, expected: Array) -> bool:
        size = abs(expected.astype(np.float64)).max()
        return bool(size <= max(largest(self.stored), 2**31 * (not is_float(self.stored))))

    def _spread(self, n: int, low: float, high: float, seed: int) -> Array:
        """Values from all over the range, with few bits each, so that 16-bit types hold them."""
        if self.dtype.kind == "b":
            return random_for(n, seed).integers(0, 2, n)
        step = 1 / 16 if self.is_float and max(-low, high) <= 8 else 1
        return np.round(random_for(n, seed).permutation(np.linspace(high, low, n)) / step) * step

    def background(self, n: int) -> Array:
        return np.full(n, 1 / 64 if self.is_float else 0, self.dtype)

    def _spiked(self, n: int, positions: Sequence[int], height: float = _SPIKE) -> Array:
        x = self.background(n)
        x[list(positions)] = height
        return x

    def trials(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        yield from self._known("small positive numbers", self._spread(n, 1, 4, 0), tests="rounding")
        yield from self._spikes(n, positions[:2], False)
        yield from self._known("tens", self._spread(n, 10, 30, 1), may_overflow=True)
        if self.is_signed:
            yield from self._known("negative numbers", self._spread(n, -8, -1, 2), tests="signs")
            mixed = self._spread(n, -3, 4, 3)
            yield from self._known("numbers of both signs", mixed, tests="signs", is_optional=True)
        if self.is_float:
            yield from self._hard_floats(n)
        width = int(np.clip(1 / (32 * self._rounding(n)[1]), 1, 64))
        for group in in_groups(positions, width) if width > 1 else ():
            name = "a few large numbers among small ones"
            yield from self._known(name, self._spiked(n, group), is_optional=True)
        yield from self._spikes(n, positions[2:], True)

    def _spikes(self, n: int, positions: Sequence[int], is_optional: bool) -> Iterator[Trial]:
        low = self.expected(self._spiked(n, [0], -_SPIKE)) if self.is_signed else None
        high = self.expected(self._spiked(n, [0]))
        flat = self.expected(self.background(n))
        # A function such as the minimum takes no notice of a large element.
        is_low = low is not None and np.array_equal(high, flat)  # type: ignore[arg-type]
        for at in positions:
            x = self._spiked(n, [at], -_SPIKE if is_low else _SPIKE)
            name = f"small numbers with {x[at]} at {at}"
            yield from self._known(name, x, position=at, is_optional=is_optional)

    def _hard_floats(self, n: int) -> Iterator[Trial]:
        """Floats that overflow an exponential, although none of their squares overflows."""
        scale = 5 if self.dtype.itemsize == 8 else 1
        large = self._spread(n, 110, 200, 4) * scale + (300 if scale > 1 else 0)
        more: dict[str, Any] = {"may_overflow": True, "is_optional": True}
        for name, masked in (("last", slice(n * 5 // 8 or 1, n)), ("first", slice(0, n * 3 // 8))):
            x = self._spread(n, -3, 4, 5)
            x[masked] = -math.inf
            yield from self._known(f"numbers whose {name} part is -infinity", x, **more)
        yield from self._known("hundreds", large, **more)
        yield from self._known("negative hundreds", -large, tests="signs", **more)

    def rounding_trial(self, n: int, seed: int) -> Trial | None:
        if not self.is_float:
            return None
        x = random_for(n, seed).normal(size=n)
        trials = (self._known("random numbers", values) for values in (x, abs(x)))
        return next((trial for some in trials for trial in some), None)

    def keeps_nan(self, x: Array, result: Array | None) -> bool | None:
        expected = self._evaluate(x)
        if expected is None or not np.isnan(expected).any():
            return None
        return result is not None and bool(np.isnan(result).any())

    def stray_value(self, trial: Trial, result: Array, probe: Probe) -> str | None:
        """Look for zeros that take part, as lanes past the end of the input often hold them."""
        n = trial.x.size
        for padding in sorted({-n % (1 << shift) for shift in range(5, 15)} - {0}):
            padded = self.expected(np.append(trial.x, np.zeros(padding, self.dtype)))
            if padded is not None and padded.size >= result.size and (result != 0).any():
                gap = abs(result - padded[: result.size]).max()
                if gap < abs(result - trial.expected).max() / 100:
                    return f"this is the result with {padding} zeros after the input"
        return None

    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        """Count a span's elements.

        If each element has a result of its own, the span must show in the results of the others.
        """
        if 1 < len(span) < 16:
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
        if np.array_equal(expected[others], flat[others]) or not np.isfinite(result).all():
            return None
        if np.array_equal(result[others], base[others]):
            return 0
        if len(span) > 1:
            return None
        return 2 if self._counts_twice(result, expected, n, span.start) else 1

    def _counts_twice(self, result: Array, once: Array, n: int, at: int) -> bool:
        """Whether the result is that of the same input with the large element in it twice."""
        if result.size > 1:
            return False
        found = float(result[0])
        flat = self.expected(self.background(n))
        twice = self.expected(self._spiked(max(n, 2), [at, (at + 1) % max(n, 2)]))
        if twice is None or flat is None:
            return False
        return bool(abs(found - twice[0]) < abs(float(twice[0]) - float(once[0])) / 20)
