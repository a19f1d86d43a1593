"""Work out the bytes that the whole grid moves, from the accesses of a sample of blocks.

The engine has followed each block through a cache of its own. What blocks share, a sample cannot
show directly. That is worked out here for each *extent*: a range of addresses that the sample
touched, which is usually one array.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from redlab.ir import operations as ops
from redlab.ir.async_operations import CopyTarget
from redlab.lockstep.engine.probes.tallies import SECTOR_BYTES
from redlab.model.gpus import Gpu
from redlab.timing.sampling import Sample

# As shares of L2's size: up to the first all data stays there between launches, and from the
# second none does. L2 has two halves, and data that both use is kept twice.
_ALWAYS_CACHED = 0.65
_NEVER_CACHED = 1.0
_STAGGERED_SWEEPS = 4  # of an extent in each wave, as blocks after the first wave are out of step


@dataclass(frozen=True)
class Traffic:
    """The bytes that the whole launch moves to and from L2 and memory."""

    l2_read_bytes: float
    l2_written_bytes: float
    read_bytes: float  # from memory
    written_bytes: float
    uncached: float  # the share of the data that L2 does not keep from one launch to the next
    # By pc: the share of its loads that miss L1, although earlier blocks have run there
    l1_misses: NDArray[np.float64]


def traffic_of(
    operations: Sequence[ops.Operation], sample: Sample, gpu: Gpu, waves: float, l1_bytes: int
) -> Traffic:
    is_write = np.array([isinstance(o, ops.Store | ops.Atomic | CopyTarget) for o in operations])
    widths = np.array([o.width if isinstance(o, ops.MemoryOperation) else 0 for o in operations])
    skips_l1 = is_write | [isinstance(o, ops.Load) and o.order.is_strong for o in operations]
    asked = sample.weights @ sample.counts.lanes * widths
    table = sample.counts.traffic
    l2 = sample.weights @ table["l2_sectors"] * SECTOR_BYTES
    l1_misses = np.ones(len(l2))
    footprint = 0.0
    read = 0.0
    written = 0.0
    for pcs, size in _extents(sample):
        loads = pcs[~is_write[pcs]]
        stores = pcs[is_write[pcs]]
        footprint += size
        stays_in_l1 = size <= l1_bytes / 2 and not skips_l1[pcs].any()
        if stays_in_l1:
            l1_misses[loads] = min(size * gpu.multiprocessors / l2[loads].sum(), 1)
        read += _memory_bytes(sample, loads, size, asked[loads].sum(), gpu, waves)
        written += _memory_bytes(sample, stores, size, asked[stores].sum(), gpu, waves)
    l2 = l2 * l1_misses
    filled = min(footprint, sample.counts.global_bytes) / gpu.l2_bytes
    uncached = float(np.interp(filled, (_ALWAYS_CACHED, _NEVER_CACHED), (0, 1)))
    in_l2 = float(l2[~is_write].sum()), float(l2[is_write].sum())
    return Traffic(*in_l2, uncached * read, uncached * written, uncached, l1_misses)


def _extents(sample: Sample) -> Iterator[tuple[NDArray[np.intp], int]]:
    """For each extent, the pcs that access it and its size."""
    table = sample.counts.traffic
    ends = table["end"].max(axis=0)
    starts = np.where(table["end"] != 0, table["lowest"], np.iinfo(np.int64).max).min(axis=0)
    pcs = np.flatnonzero(ends)
    pcs = pcs[np.argsort(starts[pcs])]
    reach = np.maximum.accumulate(ends[pcs])
    # Instructions that take turns along one array leave gaps between them, but no vast ones.
    is_apart = starts[pcs[1:]] > reach[:-1] + sample.counts.global_bytes
    for members in np.split(pcs, np.flatnonzero(is_apart) + 1) if pcs.size else ():
        yield members, int(ends[members].max()) - int(starts[members].min())


def _memory_bytes(
    sample: Sample, pcs: NDArray[np.intp], size: int, asked: float, gpu: Gpu, waves: float
) -> float:
    """What these instructions move to or from memory, if their extent is too large to stay in L2.

    Blocks that run in step share what they load. If the blocks advance through the extent in
    their order, as a stencil's do, those that share data are close in time and it passes once.
    Even where blocks span too much for that, the next block uses the rest of a sector, so no more
    passes than the bytes that they `asked` for.
    """
    table = sample.counts.traffic[:, pcs]
    is_used = table["end"] != 0
    groups = np.flatnonzero(is_used.any(axis=1))
    if not groups.size:
        return 0.0
    starts = np.where(is_used, table["lowest"], np.iinfo(np.int64).max).min(axis=1)[groups]
    spans = table["end"].max(axis=1)[groups] - starts
    fetched = table["new_sectors"].sum(axis=1)[groups] * SECTOR_BYTES
    is_ascending = np.all(np.diff(starts) >= -spans[1:]) and starts[-1] > starts[0]
    is_one_sweep = is_ascending and spans.max() <= _ALWAYS_CACHED * gpu.l2_bytes
    repeats = max(float(np.max(fetched / sample.sizes[groups] / (spans + 4 * SECTOR_BYTES))), 1)
    sweeps = 1 if is_one_sweep or waves <= 1 else _STAGGERED_SWEEPS * waves
    shared = size * repeats * sweeps
    is_regular = np.unique(spans).size < spans.size  # random addresses may ascend by chance
    if is_regular and np.all(np.diff(starts) > 0):
        shared = min(shared, max(size, asked))
    return min(float(sample.weights[groups] @ fetched), shared)
