"""Minima, maxima and their indices. An input can vouch only for the element that wins."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from redlab.answers.operators.operator import (
    Operator,
    Probe,
    Trial,
    largest,
    largest_whole,
    number_text,
    random_for,
    widened,
)
from redlab.model.arrays import Array

_NARROWER_TYPES = ("float32", "float16", "int32", "uint32", "int16", "uint16", "int8", "uint8")


class Extreme(Operator):
    def __init__(self, dtype: np.dtype, name: str) -> None:
        super().__init__(dtype)
        self._name = name
        self._is_index = name.startswith("arg")
        self._sign = 1 if name.endswith("max") else -1
        self._extreme = "maximum" if self._sign > 0 else "minimum"
        self.noun = name if self._is_index else self._extreme
        # Values that win against an identity of zero, where the type has any
        is_negative = self.is_signed and self._sign < 0
        self._usual = self._ladder(range(-100, 0) if is_negative else range(1, 101))
        if dtype.kind == "b":
            self._usual = self._ladder([0, 1])

    def _ladder(self, values: Any) -> Array:
        """Put ascending values in order from the worst to the best, for this operator."""
        return np.array(list(values), self.dtype)[:: self._sign]

    def _ladders(self) -> Iterator[tuple[str, Array, str]]:
        if self.dtype.kind == "b":
            return
        top = largest_whole(self.dtype)
        if self.is_signed:
            is_max = self._sign > 0
            other = self._ladder(range(-100, 0) if is_max else range(1, 101))
            yield f"{'negative' if is_max else 'positive'} numbers", other, "signs"
            yield "numbers of both signs", self._ladder(range(-50, 51)), "signs"
        yield "large neighbouring numbers", self._ladder(range(top - 100, top)), "width"
        if self.is_float:
            yield "fractions", self._ladder(np.arange(1, 100) / 128), "fractions"
            huge = np.arange(32, 49) / 64 * largest(self.dtype)
            yield "huge positive numbers", self._ladder(huge), "width"
            yield "huge negative numbers", self._ladder(-huge[::-1]), "width"
        else:
            low = -top if self.is_signed else 0
            spread = (low + (top - low) * step // 64 for step in range(65))
            yield "numbers from all over the type's range", self._ladder(spread), "width"
            yield "the type's lowest numbers", self._ladder(range(low + 1, low + 50)), "width"

    def expected(self, x: Array) -> Array:
        return np.array([getattr(np, self._name)(widened(x))])

    def _won_at(self, n: int, ladder: Array, winners: Any) -> Array:
        x = ladder[random_for(n).integers(0, len(ladder) - 1, n)]
        x[winners] = ladder[-1]
        return x

    def _one_winner(self, name: str, ladder: Array, n: int, at: int, **more: Any) -> Trial:
        name = f"{name} with the {self._extreme} at {at}"
        return self.trial(name, self._won_at(n, ladder, at), position=at, **more)

    def trials(self, n: int, positions: Sequence[int]) -> Iterator[Trial]:
        random = random_for(n, 1)
        usual = self._usual
        for position in positions[:2]:
            yield self._one_winner("numbers", usual, n, position)
        for index, (name, ladder, tests) in enumerate(self._ladders()):
            position = positions[index % n]
            yield self._one_winner(name, ladder, n, position, tests=tests, is_optional=index > 0)
        yield self.trial("zeros", np.zeros(n), tests="ties", is_optional=True)
        pairs = [[at, n - 1] for at in positions[1:8]] if self._is_index else []
        some = [np.append(np.flatnonzero(random.random(n) < p), n - 1) for p in (0.5, 0.1, 4 / n)]
        for index, winners in enumerate((*some, *pairs)):
            x = self._won_at(n, usual, winners)
            is_optional = index > 0 or not self._is_index
            yield self.trial("numbers with ties", x, tests="ties", is_optional=is_optional)
        if self.is_float:
            masked = self._ladder([-np.inf, -1] if self._sign > 0 else [1, np.inf])
            yield self._one_winner("infinities", masked, n, positions[0], is_optional=True)
        for position in positions[2:]:
            yield self._one_winner("numbers", usual, n, position, is_optional=True)

    def background(self, n: int) -> Array:
        x = np.full(n, self._usual[0])
        if self._is_index and n > 2 and len(self._usual) > 2:
            x[1] = self._usual[1]  # so that a dropped winner does not look like an index of 0
        return x

    def foreground(self, n: int) -> Array:
        return np.full(n, self._usual[-1])

    def count_range(self, probe: Probe, base: Array, n: int, span: range) -> int | None:
        if 1 < len(span) < 16 or (self._is_index and len(span) > 1 and int(base[0]) in span):
            return None
        x = self.background(n)
        x[span] = self._usual[-1]
        if (result := probe(x)) is None:
            return None
        if self.matches(result, self.expected(x)):
            return 1 if len(span) == 1 else None
        return 0 if np.array_equal(result, base, equal_nan=True) else None

    def stray_value(self, trial: Trial, result: Array, probe: Probe) -> str | None:
        if self._is_index:
            return self._stray_index(trial, probe)
        found = result.tolist()[0]
        wanted = trial.expected.tolist()[0]
        is_better = found > wanted if self._sign > 0 else found < wanted
        if not is_better or (widened(trial.x) == found).any():
            return None
        if found != 0 and self._is_cut_down(trial, found):
            return None
        return f"{number_text(result[0])} is not in the input"

    def _is_cut_down(self, trial: Trial, found: float) -> bool:
        """Whether `found` is what some element becomes in a narrower type."""
        if trial.tests not in ("width", "fractions"):
            return False
        casts = (widened(trial.x).astype(name) for name in _NARROWER_TYPES)
        return any(found in cast.tolist() for cast in casts)

    def _stray_index(self, trial: Trial, probe: Probe) -> str | None:
        """Say so if the winner loses to the identity, but is found once it has a usual value."""
        if trial.position is None or trial.tests not in ("signs", "width"):
            return None
        winner = trial.x[trial.position]
        if float(winner) * self._sign > 0 or (trial.tests == "width" and trial.x.size > 1):
            return None
        result = probe(self._won_at(trial.x.size, self._usual, trial.position))
        if result is None or not self.matches(result, trial.expected):
            return None
        return f"the winner is found if it is {self._usual[-1]}, but not as {number_text(winner)}"
