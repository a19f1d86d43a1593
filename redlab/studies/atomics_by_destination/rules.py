"""LLVM PR 235099: our model of how OpenACC's lowering decides on atomics, written from the PR."""

import functools
from dataclasses import dataclass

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
