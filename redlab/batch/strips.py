"""The picture that opens the index: a bug's outcome at each block size, before and after its fix."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from redlab.views.charts import OUTCOMES

_MOST_LABELS = 16
_MOST_LABELS_ON_A_PHONE = 8


class StripSpan(NamedTuple):
    """Neighbouring sizes with one outcome. `start` and `length` count cells."""

    start: int
    length: int
    outcome: str
    sizes: str

    @property
    def colour(self) -> str:
        return OUTCOMES[self.outcome]


class AxisLabel(NamedTuple):
    size: int
    percent: float  # of the strip's width
    is_minor: bool  # left out on a narrow screen


class Strips:
    """A row of cells before the fix and one after it, with a cell for each size that was run."""

    def __init__(self, runs: Mapping[str, Sequence[Any]]) -> None:
        """`runs` has pairs of a size and its outcome, under "before" and "after"."""
        self.sizes = sorted({size for pairs in runs.values() for size, _ in pairs})
        self.rows = {name: self._spans(dict(runs[name])) for name in ("before", "after")}

    def _spans(self, outcomes: Mapping[int, str]) -> list[StripSpan]:
        spans = []
        for outcome, group in itertools.groupby(self.sizes, outcomes.get):
            first, *others = group
            if outcome:
                sizes = f"{first} to {others[-1]}" if others else f"{first}"
                spans.append(StripSpan(self.sizes.index(first), 1 + len(others), outcome, sizes))
        return spans

    @property
    def labels(self) -> list[AxisLabel]:
        count = len(self.sizes)
        every = math.ceil(count / _MOST_LABELS)
        cells = range(every - 1, count, every)
        is_crowded = len(cells) > _MOST_LABELS_ON_A_PHONE
        return [
            AxisLabel(self.sizes[cell], 100 * (cell + 0.5) / count, is_crowded and order % 2 == 0)
            for order, cell in enumerate(cells)
        ]


def legend(pictures: Iterable[Strips]) -> dict[str, str]:
    """The colour of each outcome that occurs."""
    seen = {span.outcome for strips in pictures for row in strips.rows.values() for span in row}
    return {outcome: colour for outcome, colour in OUTCOMES.items() if outcome in seen}
