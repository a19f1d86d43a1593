"""What a launch did, in counts. None of these is a time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from redlab._support.terminal import printable_line
from redlab.model.gpus import WARP_LANES

if TYPE_CHECKING:
    import pandas as pd

# These add up over source lines.
ADDITIVE = (
    "warp_instructions",
    "lane_instructions",
    "float64_instructions",
    "global_sectors",
    "least_sectors",
    "bank_conflicts",
    "shuffles",
    "votes",
    "redux",
    "barriers",
    "warp_barriers",
    "fences",
    "atomics",
    "atomic_conflicts",
)
NAMES = (
    *ADDITIVE,
    "lane_utilisation",
    "hottest_atomic",
    "stack_bytes",
    "static_local_bytes",
    "matrix_products",
)
# Over several launches these have a largest value, which no sum would describe.
_PEAKS = ("hottest_atomic", "stack_bytes", "static_local_bytes")

Line = tuple[str, int, str]  # file, number, text


class Counters(Mapping[str, float]):
    """What a launch did, as a mapping from each counter's name to its total. None is a time."""

    def __init__(
        self, totals: Mapping[str, float], lines: Sequence[Line], counts: Sequence[Sequence[int]]
    ) -> None:
        self._totals = dict(totals)
        self.lines = lines
        self.counts = counts

    def __getitem__(self, name: str) -> float:
        return self._totals[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._totals)

    def __len__(self) -> int:
        return len(self._totals)

    def __repr__(self) -> str:
        return f"Counters({self._totals})"

    def rows(self) -> list[dict[str, str | int]]:
        """The counts of each source line that ran, as dictionaries."""
        names = ("file", "line", "source", *ADDITIVE)
        return [
            dict(zip(names, (*line, *map(int, counts)), strict=True))
            for line, counts in zip(self.lines, self.counts, strict=True)
            if counts[0]
        ]

    def by_line(self) -> pd.DataFrame:
        """A table of the counters that add up, with a row for each source line that ran."""
        import pandas as pd

        table = pd.DataFrame(self.rows(), columns=["file", "line", "source", *ADDITIVE])
        table[["file", "source"]] = table[["file", "source"]].map(printable_line)
        table["lane_utilisation"] = table.lane_instructions / (WARP_LANES * table.warp_instructions)
        return table


def totals_of(launches: Sequence[Counters]) -> dict[str, float]:
    """The counters of several launches together."""
    totals: dict[str, float] = {}
    for name in NAMES:
        values = [counters[name] for counters in launches]
        totals[name] = max(values, default=0) if name in _PEAKS else sum(values)
    slots = WARP_LANES * totals["warp_instructions"]
    totals["lane_utilisation"] = totals["lane_instructions"] / slots if slots else 0.0
    return totals


def hot_lines(launches: Sequence[Counters]) -> pd.DataFrame:
    """The source lines of several launches, with the most warp instructions first."""
    import pandas as pd

    lines = pd.concat(counters.by_line() for counters in launches)
    table = lines.groupby(["file", "line", "source"])[list(ADDITIVE)].sum().reset_index()
    table["share"] = table.warp_instructions / table.warp_instructions.sum()
    table["lane_utilisation"] = table.lane_instructions / (WARP_LANES * table.warp_instructions)
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)
