"""Work out the bytes that the whole grid moves, from the accesses of a sample of blocks.

`reuse.py` says what each block finds in the caches by itself. What blocks share, a sample cannot
show directly. That is worked out here for each extent, from its footprint and from the order in
which the blocks pass through it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from redlab.ir import operations as ops
from redlab.ir.async_operations import CopyTarget
from redlab.lockstep.engine.probes.tallies import SECTOR_BYTES
from redlab.lockstep.sampled_blocks import Counts
from redlab.timing.extents import Pcs, bounds, extents_of, footprint
from redlab.timing.resident_blocks import BlockPlacement
from redlab.timing.reuse import Cache, Flags, caches_of, reuse_of
from redlab.timing.sampling import Floats, Sample

_STAGGERED_SWEEPS = 4  # of an extent in each wave, as blocks after the first wave are out of step
_TELLING_BLOCKS = 8  # fewer may ascend by chance


@dataclass(frozen=True)
class Traffic:
    """The bytes that the whole launch moves to and from L2 and memory."""

    l2_read_bytes: float
    l2_written_bytes: float
    read_bytes: float  # from memory
    written_bytes: float
    uncached: float  # the share of the data that L2 does not keep from one launch to the next


@dataclass(frozen=True)
class Misses:
    """By pc, for the whole launch"""

    waits: Floats  # requests that wait for a trip beyond L1
    fills: Floats  # sectors that come into L1


def traffic_of(
    operations: Sequence[ops.Operation], sample: Sample, placement: BlockPlacement
) -> tuple[Traffic, Misses]:
    gpu = placement.gpu
    is_write = np.array([isinstance(o, ops.Store | ops.Atomic | CopyTarget) for o in operations])
    is_read = ~is_write | [isinstance(o, ops.Atomic) for o in operations]
    widths = np.array([o.width if isinstance(o, ops.MemoryOperation) else 0 for o in operations])
    asked = sample.weights @ sample.counts.lanes * widths
    table = sample.counts.traffic
    touched = sample.weights @ table["touched_sectors"] * SECTOR_BYTES
    bypassing = sample.weights @ table["bypassing_sectors"] * SECTOR_BYTES

    working = sample.without_light_blocks().total_blocks
    l1, l2 = caches_of(placement, working)
    extents = [(pcs, footprint(sample, pcs)) for pcs in extents_of(sample)]
    reuse = reuse_of(sample, is_write, extents, l1, l2)

    def memory_bytes(
        extent: Pcs, size: float, is_chosen: Flags, moved: Floats, first_moved: Floats
    ) -> float:
        """What the chosen instructions of an extent move, if it is too large to stay in L2."""
        pcs = extent[is_chosen[extent]]
        if not pcs.size:
            return 0.0
        if pcs.size < extent.size:
            size = footprint(sample, pcs)
        alone = float(touched[pcs] @ moved[pcs])
        repeats = max(alone / max(touched[pcs] @ first_moved[pcs], 1), 1)
        return min(alone, _shared_bytes(sample, pcs, size, repeats, asked[pcs].sum(), l2, working))

    in_l2 = np.where(bypassing > 0, bypassing, touched * reuse.from_l2)
    awaited = np.where(bypassing > 0, 1, reuse.awaited)
    read = 0.0
    written = 0.0
    for pcs, size in extents:
        if size <= l1.bytes / 2 and not bypassing[pcs].any():  # earlier blocks have left it in L1
            share = min(size * gpu.multiprocessors / max(in_l2[pcs].sum(), 1), 1)
            in_l2[pcs] *= share
            awaited[pcs] *= share
        read += memory_bytes(pcs, size, is_read, reuse.fetched, reuse.first_fetched)
        written += memory_bytes(pcs, size, is_write, reuse.written_back, reuse.first_written_back)
    uncached = float(l2.lost(min(sum(size for _, size in extents), sample.counts.global_bytes)))
    traffic = Traffic(
        l2_read_bytes=float(in_l2[~is_write].sum()),
        l2_written_bytes=float(in_l2[is_write].sum()),
        read_bytes=uncached * read,
        written_bytes=uncached * written,
        uncached=uncached,
    )
    waits = sample.weights @ table["waits"] * awaited
    return traffic, Misses(waits, fills=in_l2 * ~is_write / SECTOR_BYTES)


def _shared_bytes(
    sample: Sample, pcs: Pcs, size: float, repeats: float, asked: float, l2: Cache, blocks: int
) -> float:
    """The most that some instructions move to or from memory, since blocks share what they move.

    Blocks that run in step share what they load. If the blocks advance through the extent in
    their order, as a stencil's do, those that share data are close in time and it passes once.
    Even where blocks span too much for that, the next block uses the rest of a sector, so no more
    passes than the bytes that they `asked` for. Each block moves its data `repeats` times.
    """
    starts, ends = bounds(sample, pcs, axis=1)
    firsts = np.unique(sample.counts.groups, return_index=True)[1]
    order = np.lexsort(sample.positions[firsts].T)
    order = order[ends[order] != 0]
    starts = starts[order]
    spans = ends[order] - starts
    reach = l2.sure_bytes
    is_ascending = np.all(np.diff(starts) >= -spans[1:]) and starts[-1] > starts[0]
    if is_ascending and len(starts) < _TELLING_BLOCKS:
        is_ascending = _advance_evenly(starts, sample.positions[firsts][order], reach)
    is_one_sweep = (is_ascending and spans.max() <= reach) or size <= reach / 2
    waves = blocks / l2.blocks
    sweeps = 1 if is_one_sweep or waves <= 1 else _STAGGERED_SWEEPS * waves
    shared = size * repeats * sweeps
    is_regular = np.unique(spans).size < spans.size  # random addresses may ascend by chance
    if is_regular and is_ascending and np.all(np.diff(starts) > 0):
        shared = min(shared, max(size * repeats, asked))
    return shared


def _advance_evenly(starts: Counts, positions: Counts, tolerance: float) -> bool:
    """Whether the addresses are a linear function of the blocks' positions."""
    terms = np.column_stack([np.ones(len(starts)), positions])
    offsets = starts - starts[0]
    fitted = terms @ np.linalg.lstsq(terms, offsets)[0]
    return bool(abs(fitted - offsets).max() <= tolerance)
