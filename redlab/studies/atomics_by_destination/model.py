"""LLVM PR 235099: our model of how OpenACC's lowering decides on atomics, and its kernels."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import cuda

from redlab.kernels import block_all_reduce, thread_rank
from redlab.kernels.operators import ATOMICS
from redlab.kernels.reductions import COMBINERS, NUMPY_REDUCTIONS, identity_of
from redlab.model.launch import Dim3
from redlab.studies.shared.case import Case, whole_numbers

if TYPE_CHECKING:
    import pandas as pd

NOT_IMPLEMENTED = "not implemented"
ARRAY_LENGTH = 4


@dataclass(frozen=True)
class ReductionRegion:
    """What the compiler knows of a reduction and its launch."""

    named: tuple[str, ...]  # the dimensions that the reduction is split over: block, thread
    widths: dict[str, int | None]  # of the launch; None is not known at compile time
    blocks: int  # at run time
    is_private: bool = False  # whether each thread has a destination of its own
    has_block_context: bool = False  # whether it lies in a loop over blocks


def combine_before(region: ReductionRegion) -> str:
    is_contended = "block" in region.named
    return "atomic" if is_contended and not region.is_private else "plain"


def combine_after(region: ReductionRegion) -> str:
    is_contended = "block" in region.named or region.widths.get("block", 1) != 1
    return "atomic" if is_contended and not region.is_private else "plain"


def accumulate_before(region: ReductionRegion) -> str:
    if "thread" not in region.named:
        return "nothing"
    if "block" in region.widths and not region.has_block_context:
        return NOT_IMPLEMENTED
    return "all_reduce"


def accumulate_after(region: ReductionRegion) -> str:
    if "thread" not in region.named or region.widths["thread"] == 1:
        return "nothing"
    return "all_reduce"


RULES = {"before": (accumulate_before, combine_before), "after": (accumulate_after, combine_after)}


def scenarios(blocks: int, threads: int) -> dict[str, ReductionRegion]:
    """Each case that the rules tell apart, by its name."""
    thread = ("thread",)
    both = ("block", "thread")
    in_block_loop = functools.partial(ReductionRegion, has_block_context=True)

    def widths(block: int | None, thread: int = threads) -> dict[str, int | None]:
        return {"block": block, "thread": thread}

    return {
        "thread-private destination": ReductionRegion(
            thread, widths(blocks), blocks, is_private=True
        ),
        "names a block dimension": in_block_loop(both, widths(blocks), blocks),
        "names a block dimension, one wide": in_block_loop(both, widths(1), 1),
        "names only a block dimension": in_block_loop(("block",), widths(blocks), blocks),
        "thread dimension one wide": in_block_loop(both, widths(blocks, 1), blocks),
        "thread-only, no block dimension": ReductionRegion(thread, {"thread": threads}, 1),
        "thread-only, one block": ReductionRegion(thread, widths(1), 1),
        "thread-only, several blocks": ReductionRegion(thread, widths(blocks), blocks),
        "thread-only, in a block loop": in_block_loop(thread, widths(blocks), blocks),
        "thread-only, unknown width (several)": ReductionRegion(thread, widths(None), blocks),
        "thread-only, unknown width (one)": ReductionRegion(thread, widths(None), 1),
    }


def lower(region: ReductionRegion, rules: str, is_array: bool) -> tuple[str, str]:
    """The accumulate and the combine that the rules choose. A scalar always takes an all-reduce."""
    accumulate, combine = RULES[rules]
    return accumulate(region) if is_array else "all_reduce", combine(region)


@functools.cache
def kernel(accumulate: str, combine: str, is_private: bool, operator: str) -> Any:
    op = COMBINERS[operator]
    atomic = ATOMICS[operator]
    merges_threads = accumulate == "all_reduce"
    is_atomic = combine == "atomic"

    @cuda.jit
    def reduce_and_combine(x: Any, total: Any) -> None:
        block = cuda.blockIdx.x
        rank = thread_rank()
        for item in range(x.shape[2]):
            partial = x[block, rank, item]
            if merges_threads:
                partial = block_all_reduce(partial, op)
            slot = (block * x.shape[1] + rank) * x.shape[2] + item if is_private else item
            if is_private or rank == 0:
                if is_atomic:
                    atomic(total, slot, partial)
                else:
                    total[slot] = op(total[slot], partial)

    return reduce_and_combine


def model(
    region: ReductionRegion,
    rules: str,
    op: str = "sum",
    dtype: str = "int32",
    is_array: bool = False,
) -> Case:
    """The kernel that the rules "before" or "after" the PR make of a region."""
    accumulate, combine = lower(region, rules, is_array)
    if accumulate == NOT_IMPLEMENTED:
        raise NotImplementedError("the old lowering has no thread-only array accumulate")
    length = ARRAY_LENGTH if is_array else 1

    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        x = whole_numbers((region.blocks, math.prod(block), length), dtype)
        # Blocks differ in their extremes too, so that a lost update shows for min and max.
        # A sum needs no such help, and with many blocks would overflow or round.
        if op != "sum":
            x += 10 * np.arange(region.blocks, dtype=dtype)[:, None, None]
        return x, np.full(x.size if region.is_private else length, identity_of(op, x.dtype))

    def answers(x: np.ndarray, total: np.ndarray) -> tuple[Any, Any]:
        reference = NUMPY_REDUCTIONS[op]
        if region.is_private:
            return total.reshape(x.shape), reference(x, axis=1, keepdims=True)
        # An array that is split over blocks alone has one copy a block, which thread 0 holds.
        is_per_block = is_array and "thread" not in region.named
        return total, reference(x[:, :1] if is_per_block else x, axis=(0, 1))

    return Case(
        kernel(accumulate, combine, region.is_private, op), arguments, answers, region.blocks
    )


def survey(blocks: int, block: Dim3, op: str, dtype: str, seed: int) -> pd.DataFrame:
    """Run every scenario, as a scalar and as an array, under both rules."""
    import pandas as pd

    rows = []
    for name, region in scenarios(blocks, math.prod(block)).items():
        shape = (1, 1, 1) if region.widths["thread"] == 1 else block
        for is_array in (False, True):
            for rules in RULES:
                accumulate, combine = lower(region, rules, is_array)
                row = {"scenario": name, "form": "array" if is_array else "scalar", "rules": rules}
                row |= {"accumulate": accumulate, "combine": combine, "result": NOT_IMPLEMENTED}
                figures: dict[str, Any] = {"blocks": region.blocks}
                if accumulate != NOT_IMPLEMENTED:
                    run = model(region, rules, op, dtype, is_array).run(shape, seed)
                    row["result"] = "holds" if run.holds else ", ".join(run.report.kinds) or "wrong"
                    figures["atomics"] = run.report.counters["atomics"]
                rows.append(row | figures)
    return pd.DataFrame(rows)


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """A `survey` rearranged to a row for each scenario and form, with a column for each rule."""
    texts = table.accumulate + ", " + table["combine"] + ": " + table.result
    table = table.assign(text=texts.where(table.result != NOT_IMPLEMENTED, NOT_IMPLEMENTED))
    before, after = (table[table.rules == rules] for rules in RULES)
    return before[["scenario", "form"]].assign(before=before.text, after=after.text.to_numpy())


def atomics_spent(table: pd.DataFrame) -> pd.DataFrame:
    """The atomics that each scalar scenario of a `survey` ran, before and after the PR."""
    before, after = (table[(table.form == "scalar") & (table.rules == rules)] for rules in RULES)
    return before[["scenario", "blocks"]].assign(
        before=before.atomics, after=after.atomics.to_numpy()
    )
