"""any, all, and the bitwise and, or and xor."""

from collections.abc import Iterator, Sequence

import numpy as np

from redlab.answers.operators.operator import Operator, Probe, Trial, in_groups, random_for
from redlab.model.arrays import Array


class _Logic(Operator):
    def marked(self, n: int, positions: Sequence[int]) -> Array:
        """The background input, with elements at `positions` that each change the result."""
        raise NotImplementedError

    def foreground(self, n: int) -> Array:
        return self.marked(n, range(n))

    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        if 1 < len(span) < 16 or (result := probe(self.marked(n, span))) is None:
            return None
        if self.matches(result, base):
            return 0
        return 1 if len(span) == 1 else None


class Truth(_Logic):
    def __init__(self, dtype: np.dtype, name: str) -> None:
        super().__init__(dtype)
        self._is_any = name == "any"
        self.noun = f"`{name}`"
        # True values that a narrower type, a bitwise operator or a test for > 0 would get wrong
        true = [1, 0.25, -1] if self.is_float else [1, 2, 1 << (8 * dtype.itemsize - 2)]
        self._true = np.array([*true, -1] if self.is_signed else true).astype(dtype)

    def expected(self, x: Array) -> Array:
        return np.array([(x != 0).any() if self._is_any else (x != 0).all()])

    def agrees(self, result: Array, expected: Array) -> Array:
        return (result != 0) == (expected != 0)

    def background(self, n: int) -> Array:
        return np.full(n, not self._is_any, self.dtype)

    def marked(self, n: int, positions: Sequence[int]) -> Array:
        x = self.background(n)
        x[list(positions)] = self._is_any
        return x

    def _one_differs(self, n: int, at: int, is_optional: bool) -> Trial:
        name = f"zeros with a one at {at}" if self._is_any else f"ones with a zero at {at}"
        return self.trial(name, self.marked(n, [at]), position=at, is_optional=is_optional)

    def trials(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        for position in positions[:2]:
            yield self._one_differs(n, position, False)
        yield self.trial("zeros", np.zeros(n))
        yield self.trial("ones", np.ones(n), is_optional=True)
        mixed = np.resize(self._true, n)
        yield self.trial("various true values", mixed, is_optional=True)
        for value in self._true[1:]:
            yield self.trial(f"nothing but {value}", np.full(n, value), is_optional=True)
        if self.is_signed:
            yield self.trial("1 and -1 in turn", np.resize([1, -1], n), is_optional=True)
        for position in positions[2:]:
            yield self._one_differs(n, position, True)


class Bitwise(_Logic):
    def __init__(self, dtype: np.dtype, name: str) -> None:
        super().__init__(dtype)
        self._name = name
        self.noun = f"`{name}`"
        self._bits = 1 if dtype.kind == "b" else 8 * dtype.itemsize
        self.repeats_cancel = name == "xor"

    def expected(self, x: Array) -> Array:
        return np.array([getattr(np, f"bitwise_{self._name}").reduce(x)])

    def agrees(self, result: Array, expected: Array) -> Array:
        """Whether the bits are the same, be they read with or without a sign."""
        if result.dtype.kind not in "iu" or self._bits == 1:
            return super().agrees(result, expected)
        differing = result.astype(np.uint64) ^ expected.astype(np.uint64)
        return differing & np.uint64(2**self._bits - 1) == 0

    def _from_bits(self, bits: Array) -> Array:
        x = (bits & np.uint64(2**self._bits - 1)).astype(self.dtype)
        return ~x if self._name == "and" else x

    def background(self, n: int) -> Array:
        return self._from_bits(np.zeros(n, np.uint64))

    def marked(self, n: int, positions: Sequence[int]) -> Array:
        bits = np.zeros(n, np.uint64)
        bits[list(positions)] = 1
        return self._from_bits(bits)

    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        if self._name == "xor" and len(span) > 1:
            return None
        return super().count_range(probe, base, n, span)

    def trials(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        random = random_for(n)
        for number in range(max(2, 32 // self._bits) if self._name == "xor" else 1):
            bits = random.integers(0, 2**64, n, np.uint64)
            yield self.trial(
                "random bits", self._from_bits(bits), tests="rounding", is_optional=number > 1
            )
        yield self.trial("the identity", self.background(n))
        if self._name == "xor":
            return
        for number, group in enumerate(in_groups(positions, self._bits)):
            bits = np.zeros(n, np.uint64)
            bits[group] = [1 << (self._bits - 1 - bit) for bit in range(len(group))]
            x = self._from_bits(bits)
            yield self.trial("elements with a bit each", x, tests="width", is_optional=number > 0)
