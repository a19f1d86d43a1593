"""Choose a block shape from estimated times, and say why."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from redlab.findings.render import plural
from redlab.model.gpus import WARP_LANES
from redlab.runtime.shape_table import block_text, is_sound, threads_of
from redlab.timing.estimate import time_text

TIE = 0.05  # the model cannot tell apart times that are closer than this

_MOST_NAMED = 8


@dataclass(frozen=True)
class Recommendation:
    block: Any  # as the table has it
    seconds: float
    ties: tuple[Any, ...]  # the other shapes that are as fast, as far as the model can tell
    reason: str

    def __str__(self) -> str:
        return f"block {block_text(self.block)}: {self.reason}"


def recommend(table: pd.DataFrame) -> Recommendation | None:
    """The fastest shape that is clean and not wrong, or None if there is none.

    It takes a table of block shapes with `estimated_seconds`, and perhaps `limited_by`. Of shapes
    that tie, the fastest that has whole warps is taken.
    """
    is_timed = table.estimated_seconds.astype(float) > 0  # NaN is not
    rows = table[is_sound(table) & is_timed].to_dict("records")
    if not rows:
        return None
    rows.sort(key=lambda row: row["estimated_seconds"])
    near = [r for r in rows if r["estimated_seconds"] <= rows[0]["estimated_seconds"] * (1 + TIE)]
    best = min(near, key=lambda row: _threads(row["block"]) % WARP_LANES > 0)
    worst = rows[-1]
    seconds = best["estimated_seconds"]
    ties = [row["block"] for row in near if row is not best]
    parts = [f"an estimated {time_text(seconds)}{_limit(best)}"]
    if ties and len(ties) == len(rows) - 1:
        parts.append(f"all {len(rows)} shapes tie, within {TIE:.0%}")
    elif ties:
        names = [block_text(block) for block in sorted(ties, key=_threads)]
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        parts.append(f"it ties with {', '.join(names[:_MOST_NAMED])}{more}, within {TIE:.0%}")
    if len(ties) < len(rows) - 1:
        ratio = worst["estimated_seconds"] / seconds
        parts.append(
            f"block {block_text(worst['block'])} takes {ratio:.3g} times as long{_limit(worst)}"
        )
    if left_out := len(table) - len(rows):
        parts.append(f"{plural(left_out, 'shape')} left out as wrong, not clean or not estimated")
    return Recommendation(best["block"], seconds, tuple(ties), "; ".join(parts))


def _limit(row: dict[str, Any]) -> str:
    return f", limited by {row['limited_by']}" if row.get("limited_by") else ""


def _threads(block: Any) -> int:
    return threads_of(block) or 0
