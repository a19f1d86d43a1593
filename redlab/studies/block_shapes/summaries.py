"""Notebook 06's results, as sentences and as tables to read."""

import numpy as np
import pandas as pd

from redlab.kernels.classic import STRATEGIES
from redlab.model.gpus import WARP_LANES
from redlab.runtime.shape_table import block_text, blocks_text
from redlab.studies.block_shapes import costs
from redlab.studies.block_shapes.bandwidths import Problem
from redlab.timing import ERROR_TEXT, TIE
from redlab.timing.estimate import time_text
from redlab.views.answers import gpu_text, hottest_lines

__all__ = ["answer", "choices", "counts", "hot_lines", "idle_lanes", "strategies"]

_MOST_NAMED = 4


def answer(ties: pd.DataFrame, best: pd.DataFrame, problem: Problem) -> tuple[str, list[str]]:
    """The headline and the paragraphs that name the fastest of each strategy's `best` row."""
    winner = best.sort_values("estimated_seconds").iloc[0]
    name = winner["name"]
    headline = (
        f"For the {problem.dtype} {problem.op} of {problem.size:,} elements on the"
        f" {gpu_text(problem.gpu)}, use the {name} strategy with block {block_text(winner.block)}:"
        f" an estimated {time_text(winner.estimated_seconds)}."
    )
    others = ties[(ties["name"] == name) & ~ties.block.isin([winner.block])]
    sentences = [ERROR_TEXT]
    if len(others) > _MOST_NAMED:
        span = f"{others.threads.min():,} to {others.threads.max():,} threads"
        sentences.append(
            f"Another {len(others):,} shapes, of {span}, come within {TIE:.0%} and will do as well."
        )
    elif len(others):
        sentences.append(f"Block {blocks_text(others.block)} will do as well, within {TIE:.0%}.")
    if name == "tuned":
        sentences.append("The tuned strategy is the kernel that redlab.reduce runs.")
    if len(best) > 1:
        slowest = best.sort_values("estimated_seconds").iloc[-1]
        ratio = slowest.estimated_seconds / winner.estimated_seconds
        sentences.append(
            f"The slowest strategy, {slowest['name']}, takes {float(f'{ratio:.3g}'):,g} times as long"
            " at its best shape."
        )
    return headline, [" ".join(sentences)]


def strategies(names: list[str]) -> pd.DataFrame:
    """What each of these strategies does."""
    return pd.DataFrame({"strategy": names, "what it does": [STRATEGIES[name] for name in names]})


def choices(timed: pd.DataFrame, best: pd.DataFrame) -> pd.DataFrame:
    """Each strategy's `best` row, beside the slowest of its rows in `timed`."""
    rows = []
    for row in best.sort_index().itertuples():
        slowest = timed[timed["name"] == row.name].sort_values("estimated_seconds").iloc[-1]
        ratio = slowest.estimated_seconds / row.estimated_seconds
        worst = f"{block_text(slowest.block)} ({ratio:.3g} times as long)"
        rows.append(
            {
                "strategy": row.name,
                "block": block_text(row.block),
                "estimated time": time_text(row.estimated_seconds),
                "limited by": row.limited_by,
                "slowest block": worst if ratio > 1 + TIE else "all tie",
            }
        )
    return pd.DataFrame(rows)


def counts(checked: pd.DataFrame) -> pd.DataFrame:
    """The main counts in some rows of the table from `costs.by_shape`."""
    shown = pd.DataFrame({"strategy": checked["name"]})
    for column in ("warp_instructions", "global_sectors", "bank_conflicts", "atomics"):
        shown[column.replace("_", " ")] = checked[column].map("{:,.0f}".format)
    shown["lanes in use"] = checked.lane_utilisation.map("{:.0%}".format)
    shown["registers"] = checked.registers
    return shown


def idle_lanes(checked: pd.DataFrame) -> str:
    """Sentences on the lanes in use and the occupancy, in the table from `costs.by_shape`."""
    sentences = []
    use = checked.groupby("threads").lane_utilisation.mean()
    partial = use[use.index % WARP_LANES > 0]
    if len(partial):
        sentences.append(
            f"A block that is no multiple of 32 threads leaves lanes idle. With {partial.idxmin():,}"
            f" threads, the strategies use {partial.min():.0%} of the lanes on average."
        )
    occupancy = checked.dropna(subset="occupancy").groupby("threads").occupancy.min()
    if len(occupancy):
        lowest = occupancy[occupancy == occupancy.min()]
        sizes = "size is" if len(lowest) == 1 else "sizes are"
        where = f"at its lowest, where the block {sizes} {blocks_text(lowest.index)}"
        where = where if len(lowest) < len(occupancy) else "at every shape"
        sentences.append(
            "Occupancy is the share of a multiprocessor's 64 warps that can be resident. On an H100"
            f" it is {occupancy.min():.0%} {where}."
        )
    return " ".join(sentences)


def hot_lines(strategy: str, x: np.ndarray, op: str, block: int | tuple[int, ...]) -> pd.DataFrame:
    """Run a strategy, and list the source lines that issue the most warp instructions."""
    return hottest_lines(costs.run(strategy, x, op, block)[1])
