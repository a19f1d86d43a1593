"""Sums and products. Their inputs are exact in every order, so no tolerance hides an element."""

import math
from collections.abc import Generator, Iterator, Sequence
from typing import Any

import numpy as np

from redlab.answers.operators.operator import (
    Operator,
    Probe,
    Trial,
    epsilon,
    in_groups,
    largest,
    largest_whole,
    random_for,
    widened,
)
from redlab.model.arrays import Array
from redlab.model.tensors import is_float

_SMALL = 100  # the largest of the small numbers
_MOST_TIMES = 4  # a range of elements is recognised as counting up to this often
_SIGN_TRIALS = 24  # each shows a dropped factor with even odds


class _Arithmetic(Operator):
    @property
    def capacity(self) -> int:
        """The largest total that the reduction must get exactly right.

        A kernel that stores a wider type than it reads has promised that type's range. Integers
        get at least 32 bits, as in C. A float32 input never asks for more than float32.
        """
        if self.is_float:
            is_widened = is_float(self.stored) and self.dtype.itemsize < 4 <= self.stored.itemsize
            return largest_whole(np.dtype(np.float32) if is_widened else self.dtype)
        is_long = self.stored.kind in "iu" and self.stored.itemsize == 8
        return 2**63 - 1 if is_long or self.dtype.itemsize == 8 else 2**31 - 1


class Sum(_Arithmetic):
    noun = "sum"

    def expected(self, x: Array) -> Array:
        return np.array([x.sum(dtype=np.float64 if self.is_float else np.int64)])

    def background(self, n: int) -> Array:
        return np.zeros(n, self.dtype)

    def foreground(self, n: int) -> Array:
        x = np.ones(n, self.dtype)
        end = self.capacity // 2
        x[end : max(n - end, end)] = 0  # for a type that cannot count to n
        return x

    def trials(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        random = random_for(n)
        capacity = self.capacity
        most = min(largest_whole(self.dtype), capacity // n)
        if most:
            yield self.trial("ones", np.ones(n), tests="rounding")
        if self.dtype.kind == "b":
            for _ in range(_SIGN_TRIALS):
                yield self.trial("random flags", random.integers(0, 2, n), is_optional=True)
            return
        if most >= 2:
            small = random.integers(1, min(most, _SMALL), n, endpoint=True)
            yield self.trial("small whole numbers", small, tests="rounding")
        else:
            small = yield from self._piecewise(n, positions)
        if most > _SMALL:
            large = random.integers(most // 2, most, n, endpoint=True)
            yield self.trial("large whole numbers", large, tests="width", may_overflow=True)
        if self.is_signed:
            yield self.trial("negative numbers", -small, tests="signs", is_optional=True)
            mixed = small * random.choice([-1, 1], n)
            yield self.trial("numbers of both signs", mixed, tests="signs", is_optional=True)
        if self.is_float:
            yield self.trial("fractions", small / 256, tests="fractions", is_optional=True)
        if most >= 2:
            x = np.ones(n, np.int64)
            x[0] = min(largest_whole(self.dtype), capacity - n) - 1
            yield self.trial("a large number and then ones", x, tests="width", is_optional=True)

    def _piecewise(self, n: int, positions: Sequence[int]) -> Generator[Trial, None, Array]:
        """Trials that test each element among zeros, for a type that cannot count to n."""
        for number, group in enumerate(in_groups(positions, self.capacity // 2)):
            x = np.zeros(n, np.int64)
            x[group] = random_for(n, number).integers(1, 3, len(group))
            yield self.trial("a few ones and twos among zeros", x, is_optional=number >= 8)
            if number == 0 and self.capacity < n < largest(self.dtype) / 2:
                # Rounding costs a tree a few parts in a thousand. A running total stops growing.
                yield self.trial("ones", np.ones(n), slack=n / 10, tests="width")
        return x

    def rounding_trial(self, n: int, seed: int) -> Trial | None:
        if not self.is_float:
            return None
        # The numbers nearly cancel, so what is left is mostly rounding, even in a narrower result.
        random = random_for(n, seed)
        x = random.normal(size=n) * 2.0 ** random.integers(-6, 2, n)
        x = (x - x.mean() * (n > 1)).astype(self.dtype)
        slack = n * epsilon(self.dtype) * abs(widened(x)).sum()  # the bound for any order
        return self.trial("random numbers", x, slack=slack, tests="width")

    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        most = min(largest_whole(self.dtype), self.capacity // (_MOST_TIMES * len(span)), 1000)
        if len(span) > 1 and (len(span) < 8 or most < 8):  # too few to rule out a coincidence
            return None
        weights = random_for(span.start, len(span)).integers(1, most, len(span), endpoint=True)
        x = self.background(n)
        x[span] = weights if len(span) > 1 else 1
        if (result := probe(x)) is None:
            return None
        times = (float(result[-1]) - float(base[-1])) / float(self.expected(x)[-1])
        return int(times) if times >= 0 and times.is_integer() else None


class Product(_Arithmetic):
    noun = "product"

    def expected(self, x: Array) -> Array:
        return np.array([x.prod(dtype=np.float64 if self.is_float else np.int64)])

    def background(self, n: int) -> Array:
        return np.ones(n, self.dtype)

    def foreground(self, n: int) -> Array:
        return np.zeros(n, self.dtype)

    def _among_ones(self, n: int, positions: Any, value: float) -> Array:
        x = np.ones(n)
        x[list(positions)] = value
        return x

    def trials(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        random = random_for(n)
        twos = self.capacity.bit_length() - 1
        yield self.trial("a few twos among ones", self._among_ones(n, positions[:4], 2))
        threes = self._among_ones(n, positions[: int(math.log(self.capacity, 3))], 3)
        yield self.trial("threes among ones", threes, tests="width", may_overflow=True)
        zero = self._among_ones(n, positions[:1], 0)
        yield self.trial("a zero among ones", zero, is_optional=True, position=positions[0])
        if self.is_float:
            halves = self._among_ones(n, positions[:8], 0.5)
            yield self.trial("halves among ones", halves, tests="fractions", is_optional=True)
        if self.is_signed:
            for _ in range(min(2**n, _SIGN_TRIALS)):
                signs = random.choice([-1, 1], n)
                yield self.trial("ones of both signs", signs, tests="signs", is_optional=True)
            return
        for group in in_groups(positions, twos):
            x = self._among_ones(n, group, 2)
            yield self.trial("twos among ones", x, tests="rounding", is_optional=True)

    def rounding_trial(self, n: int, seed: int) -> Trial | None:
        if not self.is_float:
            return None
        x = np.exp(random_for(n, seed).normal(size=n) / math.sqrt(4 * n)).astype(self.dtype)
        slack = 2 * n * epsilon(self.dtype) * self.expected(x)
        return self.trial("random numbers near one", x, slack=slack, tests="width")

    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        if 1 < len(span) < 8 or len(span) >= self.capacity.bit_length() // 2:
            return None
        result = probe(self._among_ones(n, span, 2).astype(self.dtype))
        if result is None or not 0 < float(base[0]) <= float(result[0]) < math.inf:
            return None
        times = math.log2(float(result[0]) / float(base[0]))
        return int(times) if times.is_integer() and (len(span) == 1 or times == 0) else None
