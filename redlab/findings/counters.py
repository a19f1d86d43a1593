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

Line = tuple[str, int, str]  # file, number, text


class Counters(Mapping[str, float]):
    """Totals by name. `by_line()` splits the additive ones over the source."""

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
        """One for each line that ran."""
        names = ("file", "line", "source", *ADDITIVE)
        return [
            dict(zip(names, (*line, *map(int, counts)), strict=True))
            for line, counts in zip(self.lines, self.counts, strict=True)
            if counts[0]
        ]

    def by_line(self) -> pd.DataFrame:
        import pandas as pd

        table = pd.DataFrame(self.rows(), columns=["file", "line", "source", *ADDITIVE])
        table[["file", "source"]] = table[["file", "source"]].map(printable_line)
        table["lane_utilisation"] = table.lane_instructions / (WARP_LANES * table.warp_instructions)
        return table
