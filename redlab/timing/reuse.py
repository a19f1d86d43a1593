"""Take each sampled block's touches through L1 and L2.

A sector is still in a cache unless the data that came in since its last use would fill the cache.
That data is not the block's alone, since all blocks that run beside it bring in their own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab.lockstep.engine.probes.profile import LINE_BYTES, RECENT_LINES
from redlab.timing.extents import Pcs
from redlab.timing.placement import Placement
from redlab.timing.sampling import Floats, Sample

Flags = NDArray[np.bool_]

# As shares of a cache's size: up to the first all data stays there, and from the second none does.
_L1_KEEPS = (0.9, 1.1)
_L2_KEEPS = (1.0, 1.3)
_SPLIT_L2_KEEPS = (0.65, 1.0)  # data that both of its halves use is kept twice

_SECTORS = (0b0001, 0b0010, 0b0100, 0b1000)
_PAIRS = (0b0011, 0b1100)  # L2 fetches two sectors at a time


@dataclass(frozen=True)
class Cache:
    bytes: int
    blocks: int  # that use it at once
    keeps: tuple[float, float]

    @property
    def sure_bytes(self) -> float:
        return self.keeps[0] * self.bytes

    def lost(self, data_bytes: Any) -> Any:
        """The share of so much data that is gone when it is used again."""
        return np.interp(data_bytes / self.bytes, self.keeps, (0, 1))


def caches_of(placement: Placement, blocks: int) -> tuple[Cache, Cache]:
    """L1 and L2, in a launch of this many blocks."""
    gpu = placement.gpu
    l1 = Cache(placement.l1_bytes, placement.together(blocks), _L1_KEEPS)
    keeps = _L2_KEEPS if gpu.is_for_graphics else _SPLIT_L2_KEEPS
    return l1, Cache(gpu.l2_bytes, placement.running(blocks), keeps)


@dataclass(frozen=True)
class Reuse:
    """By pc: what becomes of a touched sector, on average."""

    awaited: Floats  # the share that the warp itself has not brought into L1
    from_l2: Floats  # the share that no warp of its block has
    fetched: Floats  # the sectors that come from memory, if no other block has fetched them
    first_fetched: Floats  # those of them that the block has never used before
    written_back: Floats
    first_written_back: Floats


def reuse_of(
    sample: Sample, is_write: Flags, extents: Sequence[tuple[Pcs, float]], l1: Cache, l2: Cache
) -> Reuse:
    """`extents` has the pcs and the footprint of each."""
    log = _Log(sample, ("block", "line"))
    by_warp = _Log(sample, ("block", "warp", "line"))
    growths = [(log.growth(pcs), size) for pcs, size in extents]

    def gone(ages: Floats, cache: Cache) -> Floats:
        """For each age, the chance that the sector has left the cache."""
        chances = np.isinf(ages).astype(float)
        is_reused = np.isfinite(ages)
        reused = ages[is_reused]
        brought = sum(np.minimum(rate * cache.blocks * reused, size) for rate, size in growths)
        chances[is_reused] = cache.lost(brought)
        return chances

    since_use = log.ages(_PAIRS, np.ones_like(is_write))
    since_store = log.ages(_SECTORS, is_write)
    return Reuse(
        awaited=by_warp.by_pc(gone(by_warp.ages(_SECTORS, ~is_write), l1)),
        from_l2=log.by_pc(gone(log.ages(_SECTORS, ~is_write), l1)),
        fetched=log.by_pc(2 * gone(since_use, l2)),
        first_fetched=log.by_pc(2 * np.isinf(since_use)),
        written_back=log.by_pc(gone(since_store, l2)),
        first_written_back=log.by_pc(np.isinf(since_store)),
    )


class _Log:
    """The touches as *histories*: those that agree in some fields, in the order of time."""

    def __init__(self, sample: Sample, fields: tuple[str, ...]) -> None:
        touches = sample.counts.touches
        self._sample = sample
        self._touches = touches[np.lexsort([touches[name] for name in ("time", *fields[::-1])])]
        changes = [np.diff(self._touches[name], prepend=-1) != 0 for name in fields]
        self._is_first = np.any(changes, axis=0)
        self._histories = np.cumsum(self._is_first)
        self._weights = sample.block_weights[self._touches["block"]]

    def ages(self, masks: Sequence[int], is_counted: Flags) -> Floats:
        """By mask of sectors and by touch: the time since the last such touch by a counted pc.

        It is infinite for the first, and NaN for a touch that is not such a one.
        """
        touches = self._touches
        ages = np.full((len(masks), len(touches)), np.nan)
        for row, mask in zip(ages, masks, strict=True):
            chosen = np.flatnonzero(is_counted[touches["pc"]] & (touches["sectors"] & mask != 0))
            follows = np.diff(self._histories[chosen], prepend=-1) == 0
            row[chosen] = np.where(follows, np.diff(touches["time"][chosen], prepend=0), np.inf)
        return ages

    def by_pc(self, values: NDArray[np.generic]) -> Floats:
        """The sum of the values over a pc's touches, for each sector. It is 1 if none is logged."""
        pcs = self._touches["pc"]
        count = self._sample.counts.issued.shape[1]
        sums = np.bincount(pcs, self._weights * values.sum(axis=0), count)
        sectors = np.bincount(
            pcs, self._weights * np.bitwise_count(self._touches["sectors"]), count
        )
        return np.divide(sums, sectors, out=np.ones(count), where=sectors > 0)

    def growth(self, pcs: Pcs) -> float:
        """The bytes that a block brings into a cache through these pcs, in a unit of time."""
        touches = self._touches
        is_new = self._is_first | (np.diff(touches["time"], prepend=0) > RECENT_LINES)
        lines = self._weights @ (is_new & np.isin(touches["pc"], pcs))
        lives = np.zeros(self._sample.blocks, np.int64)
        np.maximum.at(lives, touches["block"], touches["time"])
        line_bytes = LINE_BYTES << self._sample.counts.thinning
        return float(line_bytes * lines / max(self._sample.block_weights @ lives, 1))
