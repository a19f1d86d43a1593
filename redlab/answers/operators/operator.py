"""What `verify` needs to know of each kind of reduction."""

import abc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

from redlab.model.arrays import Array
from redlab.model.tensors import is_float

Probe = Callable[[Array], Array | None]  # an input to the flat result, or None if there is none
Size = Any  # of an input: its length, or the shape of a matrix


@dataclass(frozen=True)
class Trial:
    """An input, and the result that it must give."""

    name: str  # it completes "the sum of ..."
    x: Array
    expected: Array  # flat
    slack: Any = 0  # how far a result may be from the expected one, by rounding alone
    is_optional: bool = False  # it runs only while the size's share of the work lasts
    may_overflow: bool = False
    tests: str = ""  # what else a failure may mean, such as "signs"
    position: int | None = None  # of the element that decides the result
    # Of a matrix: the one-dimensional inputs that it is made of, and which of them each line holds
    parts: tuple["Trial", ...] = ()
    choice: Any = None
    view: str = ""  # how the matrix lies in memory: a key of strided_views.VIEWS

    @property
    def size(self) -> Size:
        return self.x.size if self.x.ndim == 1 else self.x.shape


class Examiner(abc.ABC):
    """Makes the inputs for one reduction, of a vector or of a matrix, and judges the results."""

    noun = "result"
    authority = "NumPy"
    problem = ""  # why the last input had no right answer

    def __init__(self, dtype: np.dtype) -> None:
        self.dtype = dtype
        self.stored = dtype  # the type in which the kernels leave the result, once that is known
        self.is_float = is_float(dtype)
        self.is_signed = self.is_float or dtype.kind == "i"

    @abc.abstractmethod
    def trials(self, n: Size, positions: Sequence[int]) -> Iterator[Trial]:
        """The inputs of size n to try, with those that show most first.

        `positions` has every index along the reduced axis, with the likeliest to fail first.
        """

    @abc.abstractmethod
    def result_size(self, x: Array) -> int | None:
        """How many values the result has, if that is known without working it out."""

    def rounding_trial(self, n: Size, seed: int) -> Trial | None:
        """An input whose result shows in what order the elements were combined, if any can."""
        return None

    def agrees(self, result: Array, expected: Array) -> Array:
        """Which values of a result are exactly the expected ones."""
        # As float64, since `float(out[0])` rounds a large integer through no fault of the kernel's.
        return widened(result) == expected

    def wrong_elements(self, trial: Trial, result: Array) -> Array:
        """The indices of the result that are wrong."""
        if np.any(trial.slack):
            is_right = abs(result.astype(np.float64) - trial.expected) <= trial.slack
            return np.flatnonzero(~(is_right & np.isfinite(result)))
        return np.flatnonzero(~self.agrees(result, trial.expected))


class Operator(Examiner):
    """A reduction of a vector."""

    has_one_result = True
    is_elementwise = False  # whether each element has a result of its own
    is_exact = True  # whether its usual inputs leave no room for rounding
    repeats_cancel = False  # so that counting twice looks like not counting
    stray_cause = "The identity is wrong"  # what it means that `stray_value` finds one

    def result_size(self, x: Array) -> int | None:
        return 1 if self.has_one_result else x.size if self.is_elementwise else None

    @abc.abstractmethod
    def expected(self, x: Array) -> Array | None:
        """The right result for an input, or None if it has none."""

    @abc.abstractmethod
    def background(self, n: int) -> Array:
        """An input in which no element stands out."""

    @abc.abstractmethod
    def foreground(self, n: int) -> Array:
        """An input whose elements would each change the result for the background."""

    @abc.abstractmethod
    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        """How often each element of the span counts, or None if they may differ.

        `base` is what the background gave.
        """

    def known_fault(self, probe: Probe, n: int) -> str:
        """Look for the mistakes that are peculiar to this operator, and describe the one found."""
        return ""

    def passes(self, trial: Trial | None, probe: Probe) -> bool | None:
        """Whether the result for a trial is right. None if there is no trial, or no result."""
        if trial is None or (result := probe(trial.x)) is None:
            return None
        return result.size == trial.expected.size and not self.wrong_elements(trial, result).size

    def stray_value(self, trial: Trial, result: Array, probe: Probe) -> str | None:
        """Evidence that a value which is not in the input takes part."""
        x = self.background(trial.x.size)
        found = probe(x)
        expected = self.expected(x)
        if found is None or expected is None or self.matches(found, expected):
            return None
        stray = found[np.argmin(self.agrees(found, expected))]
        return f"the {self.noun} of nothing but {number_text(x[0])} is {number_text(stray)}"

    def keeps_nan(self, x: Array, result: Array | None) -> bool | None:
        """Whether the NaN in `x` shows in the result as it should. None if it should not show."""
        expected = self.expected(x)
        assert expected is not None
        if result is None:
            return False
        if np.isnan(expected[-1]):
            return bool(np.isnan(result[-1]))
        return self.matches(result, expected)

    def matches(self, result: Array, expected: Array) -> bool:
        return bool(self.agrees(result, expected).all())

    def trial(self, name: str, values: Any, **more: Any) -> Trial:
        x = np.asarray(values).astype(self.dtype)
        expected = self.expected(x)
        assert expected is not None
        return Trial(name, x, expected, **more)


def random_for(*key: int) -> np.random.Generator:
    return np.random.default_rng(key)


def largest_whole(dtype: np.dtype) -> int:
    """Every whole number up to this one is exact in the type."""
    if is_float(dtype):
        return 2 ** (ml_dtypes.finfo(dtype).nmant + 1)
    return 1 if dtype.kind == "b" else int(np.iinfo(dtype).max)


def epsilon(dtype: np.dtype) -> float:
    return float(ml_dtypes.finfo(dtype).eps)


def largest(dtype: np.dtype) -> float:
    return float(ml_dtypes.finfo(dtype).max) if is_float(dtype) else largest_whole(dtype)


def widened(x: Array) -> Array:
    return x.astype(np.float64) if is_float(x.dtype) else x.copy()


def in_groups(positions: Sequence[int], width: int) -> Iterator[Array]:
    for start in range(0, len(positions), width):
        yield np.asarray(positions[start : start + width])


def number_text(value: Any) -> str:
    if not is_float(np.asarray(value).dtype):
        return str(value)
    number = float(value)
    if not np.isfinite(number):
        return "NaN" if np.isnan(number) else "infinity" if number > 0 else "-infinity"
    if number.is_integer() and abs(number) <= 2**53:
        return str(int(number))
    return str(np.float32(number)) if float(np.float32(number)) == number else str(number)
