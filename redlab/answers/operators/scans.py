"""The cumulative sum. It gets the exact inputs of the sum, and every prefix of them is judged."""

import numpy as np

from redlab.answers.operators.operator import Probe, largest_whole, random_for, widened
from redlab.answers.operators.sums import Sum
from redlab.model.arrays import Array


class CumulativeSum(Sum):
    noun = "cumulative sum"
    has_one_result = False
    is_elementwise = True

    def expected(self, x: Array) -> Array:
        return np.cumsum(x, dtype=np.float64 if self.is_float else np.int64)

    def known_fault(self, probe: Probe, n: int) -> str:
        x = self._varied(n)
        if n < 2 or (result := probe(x)) is None:
            return ""
        found = widened(result)
        right = self.expected(x)
        if np.array_equal(found, right):
            return ""
        before = np.append(0, right[:-1])
        if np.array_equal(found, before):
            return "The scan is exclusive: each result leaves out its own element"
        if np.array_equal(found, right[-1] - before):
            return "The scan runs backwards, from the last element to the first"
        return self._lost_carry(probe, x, found, int(np.argmax(found != right)))

    def _varied(self, n: int) -> Array:
        """Small positive numbers, or as many ones among zeros as the type can count."""
        most = min(largest_whole(self.dtype), self.capacity // n, 100)
        random = random_for(n, 2)
        if most:
            return random.integers(1, most, n, endpoint=True).astype(self.dtype)
        return (random.permutation(n) < self.capacity).astype(self.dtype)

    def _lost_carry(self, probe: Probe, x: Array, found: Array, first: int) -> str:
        """Say so if the first wrong result lacks the total of a prefix that earlier ones had."""
        right = self.expected(x)
        ends = np.flatnonzero(right[:first] == right[first] - found[first])
        if not ends.size or found[first] >= right[first]:
            return ""
        # A result that was never written, or a dropped element, can fit by chance.
        lone = self.background(x.size)
        lone[first] = 1
        if (result := probe(lone)) is None or result[first] != 1:
            return ""
        start = int(ends[-1]) + 1
        if start == first:
            return f"The carry is lost: the running total starts again at element {first}"
        return f"The carry is lost: result {first} lacks all that comes before element {start}"
