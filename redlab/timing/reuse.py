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
from redlab.lockstep.sampled_blocks import Counts
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import MAX_BLOCK_THREADS
from redlab.timing.extents import Pcs
from redlab.timing.resident_blocks import BlockPlacement
from redlab.timing.sampling import Floats, Sample

Flags = NDArray[np.bool_]

# As shares of a cache's size: up to the first all data stays there, and from the second none does.
_L1_KEEPS = (0.9, 1.1)
_L2_KEEPS = (1.0, 1.3)
_SPLIT_L2_KEEPS = (0.65, 1.0)  # data that both of its halves use is kept twice

_MOST_WARPS = MAX_BLOCK_THREADS // WARP_LANES  # of a block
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


def caches_of(placement: BlockPlacement, blocks: int) -> tuple[Cache, Cache]:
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
    touches = sample.counts.touches
    lines_of_blocks = touches["line"] * sample.blocks + touches["block"]
    log = _Log(sample, lines_of_blocks)
    by_warp = _Log(sample, lines_of_blocks * _MOST_WARPS + touches["warp"])
    growth = log.growth()
    growths = [(growth[pcs].sum(), size) for pcs, size in extents]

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
    """The touches as *histories*: those that have one key, in the order of time."""

    def __init__(self, sample: Sample, keys: Counts) -> None:
        touches = sample.counts.touches
        order = np.lexsort((touches["time"], keys))
        self._sample = sample
        self._pcs = touches["pc"][order]
        self._blocks = touches["block"][order]
        self._times = touches["time"][order]
        self._sectors = touches["sectors"][order]
        self._histories = keys[order]
        self._weights = sample.block_weights[self._blocks]
        self._touched = self._sums(np.bitwise_count(self._sectors))

    def ages(self, masks: Sequence[int], is_counted: Flags) -> Floats:
        """By mask of sectors and by touch: the time since the last such touch by a counted pc.

        It is infinite for the first, and NaN for a touch that is not such a one.
        """
        sectors = self._sectors * is_counted[self._pcs]
        ages = np.full((len(masks), len(sectors)), np.nan)
        for row, mask in zip(ages, masks, strict=True):
            chosen = np.flatnonzero(sectors & mask)
            follows = np.diff(self._histories[chosen], prepend=-1) == 0
            row[chosen] = np.where(follows, np.diff(self._times[chosen], prepend=0), np.inf)
        return ages

    def by_pc(self, values: NDArray[np.generic]) -> Floats:
        """The sum of the values over a pc's touches, for each sector. It is 1 if none is logged."""
        sums = self._sums(values.sum(axis=0))
        return np.divide(sums, self._touched, out=np.ones(len(sums)), where=self._touched > 0)

    def growth(self) -> Floats:
        """By pc: the bytes that a block brings into a cache, in a unit of time."""
        is_first = np.diff(self._histories, prepend=-1) != 0
        is_new = is_first | (np.diff(self._times, prepend=0) > RECENT_LINES)
        lives = np.zeros(self._sample.blocks, np.int64)
        np.maximum.at(lives, self._blocks, self._times)
        line_bytes = LINE_BYTES << self._sample.counts.thinning
        return line_bytes * self._sums(is_new) / max(float(self._sample.block_weights @ lives), 1)

    def _sums(self, values: NDArray[np.generic]) -> Floats:
        """By pc, for the whole grid"""
        pcs = self._sample.counts.issued.shape[1]
        return np.bincount(self._pcs, self._weights * values, pcs).astype(float)
