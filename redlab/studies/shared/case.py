"""A kernel, with the way to launch it and the answer that it should give."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from redlab.findings import Report
from redlab.model.launch import Dim3, Dimensions, parse_block
from redlab.runtime.launching import check

if TYPE_CHECKING:
    import pandas as pd

# These lie outside the range of `whole_numbers`. Neither is 0, which an output holds before the
# kernel writes it.
EXTREMES = {"min": -100, "max": 100}
_MOST_SCHEDULES = 5000  # that `run_until_wrong` tries


@dataclass(frozen=True, repr=False)
class CaseOutcome:
    """One launch: the checker's report, the kernel's results and those that it should give."""

    report: Report
    got: np.ndarray
    wanted: np.ndarray

    @property
    def is_right(self) -> bool:
        return np.array_equal(self.got, self.wanted)

    @property
    def holds(self) -> bool:
        """Whether the launch is clean and its results are right."""
        return self.is_right and self.report.verdict == "clean"

    @property
    def comparison(self) -> str:
        """A phrase such as "wrong answer: 167 where NumPy gives 1167"."""
        got, wanted = (np.ravel(a) for a in np.broadcast_arrays(self.got, self.wanted))
        if self.is_right:
            return f"right answer: {got[0]}{', ...' if got.size > 1 else ''}, as NumPy gives"
        wrong = np.flatnonzero(got != wanted)
        share = f" ({wrong.size} of {got.size} results are wrong)" if got.size > 1 else ""
        return f"wrong answer: {got[wrong[0]]} where NumPy gives {wanted[wrong[0]]}{share}"

    def __repr__(self) -> str:
        return f"{self.report}\n{self.comparison}"

    def _repr_html_(self) -> str:
        return f"{self.report._repr_html_()}<p><b>{escape(self.comparison)}</b></p>"


@dataclass(frozen=True)
class Case:
    """A kernel, a maker of its arguments, and a way to tell whether its results are right.

    Inputs are small whole numbers, so that floats give exact answers in any order.
    """

    kernel: Any
    arguments: Callable[[Dim3, Dim3], Sequence[Any]]  # from the grid and the block
    answers: Callable[..., tuple[Any, Any]]  # from the arguments after a run: got, wanted
    grid: int = 1
    options: dict[str, Any] = field(default_factory=dict)

    def with_options(self, **options: Any) -> Case:
        return replace(self, options=self.options | options)

    def is_right(self, *args: Any) -> bool:
        got, wanted = self.answers(*args)
        return bool(np.all(got == wanted))

    def run(
        self, block: Dimensions, seed: int | None = None, *, trace: bool = False
    ) -> CaseOutcome:
        args = self.arguments((self.grid, 1, 1), parse_block(block))
        report = check(self.kernel, self.grid, block, args, seed=seed, trace=trace, **self.options)
        return CaseOutcome(report, *np.broadcast_arrays(*self.answers(*args)))

    def traced(self, block: Dimensions, seed: int | None) -> Report:
        return self.run(block, seed, trace=True).report

    def run_until_wrong(self, block: Dimensions, seed: int) -> CaseOutcome:
        """Trace the first seed from `seed` on that gives a wrong answer, or the last one tried."""
        seeds = range(seed, seed + _MOST_SCHEDULES)
        worst = next((s for s in seeds if not self.run(block, s).is_right), seeds[-1])
        return self.run(block, worst, trace=True)

    def sweep(self, blocks: Iterable[Dimensions], seed: int | None = None) -> pd.DataFrame:
        from redlab.runtime.sweeping import sweep

        launch: dict[str, Any] = {"grid": self.grid, "expected": self.is_right, "seed": seed}
        return sweep(self.kernel, blocks, self.arguments, **launch, **self.options)


def whole_numbers(shape: int | tuple[int, ...], dtype: Any, highest: int = 9) -> np.ndarray:
    """Random whole numbers from 1 to `highest`, which are the same on every call."""
    return np.random.default_rng(0).integers(1, highest + 1, shape).astype(dtype)
