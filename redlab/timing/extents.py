"""How much data the whole grid touches, from what a sample of its blocks has touched.

An *extent* is a range of addresses that the sample touched, which is usually one array.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from redlab.lockstep.engine.probes.profile import LINE_BYTES
from redlab.lockstep.engine.probes.tallies import SECTOR_BYTES
from redlab.lockstep.sampled_blocks import Counts
from redlab.timing.sampling import Sample

Pcs = NDArray[np.intp]

_HOT_BLOCKS = 3  # two blocks may meet at a line by chance
_HOLE = 0.25  # of a span. The blocks that did not run can fill a smaller gap
_MOST = 0.75


def extents_of(sample: Sample) -> Iterator[Pcs]:
    """For each extent, the pcs that access it."""
    starts, ends = bounds(sample, np.arange(sample.counts.traffic.shape[1]), axis=0)
    pcs = np.flatnonzero(ends)
    pcs = pcs[np.argsort(starts[pcs])]
    reach = np.maximum.accumulate(ends[pcs])
    # Instructions that take turns along one array leave gaps between them, but no vast ones.
    is_apart = starts[pcs[1:]] > reach[:-1] + sample.counts.global_bytes
    if pcs.size:
        yield from np.split(pcs, np.flatnonzero(is_apart) + 1)


def bounds(sample: Sample, pcs: Pcs, axis: int) -> tuple[Counts, Counts]:
    """The lowest address and the end of these pcs, by pc (axis 0) or by group (axis 1).

    The end is 0 where there is no access.
    """
    ends = sample.counts.traffic["end"][:, pcs] * (sample.weights > 0)[:, None]
    starts = np.where(ends != 0, sample.counts.traffic["lowest"][:, pcs], np.iinfo(np.int64).max)
    return starts.min(axis=axis), ends.max(axis=axis)


def footprint(sample: Sample, pcs: Pcs) -> float:
    """The distinct bytes that these instructions of one extent touch in the whole grid.

    Lines that many blocks have in common count once. Any other line stands for as many as its block
    does, as far as the span of the addresses has room for them.
    """
    starts, ends = bounds(sample, pcs, axis=0)
    span = int(ends.max()) - int(starts.min())
    lines, blocks = _lines_of_blocks(sample, pcs)
    if not lines.size:  # the log was thinned, and these are few beside the rest
        touched = sample.weights @ sample.counts.traffic["touched_sectors"][:, pcs]
        return min(span, touched.sum() * SECTOR_BYTES)
    line_bytes = LINE_BYTES << sample.counts.thinning
    distinct, firsts, sharers = np.unique(lines, return_index=True, return_counts=True)
    is_hot = (sharers >= _HOT_BLOCKS) & _are_scattered(sample, blocks, firsts)
    weights = np.add.reduceat(sample.block_weights[blocks], firsts)
    scaled = line_bytes * float(np.where(is_hot, 1, weights).sum())
    # Blocks that number themselves by tickets, or wait for each other, have run side by side.
    is_bunched = distinct.size * line_bytes > _MOST * span and distinct.size > _MOST * lines.size
    room = sample.counts.global_bytes if is_bunched and scaled > 2 * span else span
    if sample.counts.thinning and not is_hot.any() and scaled > _MOST * room:
        return room  # the span is exact, and the count of a thinned log is not
    return min(scaled, room - _hole_bytes(lines, blocks, distinct))


def _lines_of_blocks(sample: Sample, pcs: Pcs) -> tuple[Counts, Counts]:
    """Each pair of a line and a block that touched it, once, in the order of the lines."""
    touches = sample.counts.touches
    is_wanted = np.isin(touches["pc"], pcs) & (sample.block_weights[touches["block"]] > 0)
    lines = touches["line"][is_wanted]
    blocks = touches["block"][is_wanted]
    order = np.lexsort((blocks, lines))
    lines = lines[order]
    blocks = blocks[order]
    is_new = (np.diff(lines, prepend=-1) != 0) | (np.diff(blocks, prepend=-1) != 0)
    return lines[is_new], blocks[is_new]


def _are_scattered(sample: Sample, blocks: Counts, firsts: Pcs) -> NDArray[np.bool_]:
    """For each line, whether its blocks differ along every axis of the grid.

    What the blocks of one row share says nothing of the rows that did not run.
    """
    positions = sample.positions[blocks]
    differs = np.maximum.reduceat(positions, firsts) > np.minimum.reduceat(positions, firsts)
    return np.asarray(differs[:, sample.positions.any(axis=0)].all(axis=1))


def _hole_bytes(lines: Counts, blocks: Counts, distinct: Counts) -> int:
    """The bytes of the large gaps that most blocks have touched on both sides."""
    gaps = np.diff(distinct)
    users = np.unique(blocks).size
    holes = 0
    for index in np.flatnonzero(gaps > _HOLE * (distinct[-1] - distinct[0])):
        is_below = lines <= distinct[index]
        if np.intersect1d(blocks[is_below], blocks[~is_below]).size > _MOST * users:
            holes += (int(gaps[index]) - 1) * LINE_BYTES
    return holes
