"""Choose a block shape from estimated times, and say why."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from redlab.findings.render import plural, shape_text
from redlab.model.gpus import WARP_LANES
from redlab.timing.estimate import time_text

if TYPE_CHECKING:
    import pandas as pd

TIE = 0.05  # the model cannot tell apart times that are closer than this

_MOST_NAMED = 8


@dataclass(frozen=True)
class Recommendation:
    block: Any  # as the table has it
    seconds: float
    ties: tuple[Any, ...]  # the other shapes that are as fast, as far as the model can tell
    reason: str

    def __str__(self) -> str:
        return f"block {_text(self.block)}: {self.reason}"


def recommend(table: pd.DataFrame) -> Recommendation | None:
    """The fastest shape that is clean and correct, or None if there is none.

    The table has a row a shape, with `block` and `estimated_seconds`. It may have `limited_by`,
    `verdict` and `correct`. Of shapes that tie, the fastest that has whole warps is taken.
    """
    rows = [row for row in table.to_dict("records") if _is_eligible(row)]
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
        names = [_text(block) for block in sorted(ties, key=_threads)]
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        parts.append(f"it ties with {', '.join(names[:_MOST_NAMED])}{more}, within {TIE:.0%}")
    if len(ties) < len(rows) - 1:
        ratio = worst["estimated_seconds"] / seconds
        parts.append(
            f"block {_text(worst['block'])} takes {ratio:.3g} times as long{_limit(worst)}"
        )
    if left_out := len(table) - len(rows):
        parts.append(f"{plural(left_out, 'shape')} left out as wrong, not clean or not estimated")
    return Recommendation(best["block"], seconds, tuple(ties), "; ".join(parts))


def _is_eligible(row: dict[str, Any]) -> bool:
    seconds = row["estimated_seconds"]
    correct = row.get("correct")
    is_timed = seconds is not None and seconds > 0  # NaN is not
    return is_timed and row.get("verdict", "clean") == "clean" and (correct is None or correct == 1)


def _limit(row: dict[str, Any]) -> str:
    return f", limited by {row['limited_by']}" if row.get("limited_by") else ""


def _threads(block: Any) -> int:
    return math.prod(block) if isinstance(block, tuple | list) else int(block)


def _text(block: Any) -> str:
    return shape_text(tuple(block)) if isinstance(block, tuple | list) else str(block)
