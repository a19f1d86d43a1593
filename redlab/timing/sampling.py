"""Run a sample of a launch's blocks, and say how many blocks each of them stands for."""

import functools
import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from redlab.errors import RedlabError
from redlab.ir import operations as ops
from redlab.ir.operands import SINK
from redlab.lockstep.engine.machine.memory.lazy_copies import PAGE_BYTES
from redlab.lockstep.sampled_blocks import Counts, Sampled, Sampler, joined
from redlab.timing import CERTAIN_ENOUGH
from redlab.timing.grid_boxes import GridBoxes, Position

Floats = NDArray[np.float64]

FEWEST_BLOCKS = 4
USUAL_BLOCKS = 32
MOST_BLOCKS = 256

# What a sample may cost the checker, in warp instructions
_USUAL_COST = 400_000
_MOST_COST = 20_000_000  # or that of _MOST_LONG_BLOCKS
_MOST_LONG_BLOCKS = 24
_PAGE_COST = 100  # of copying a page
_TALLY_COST = 2  # a block has a tally for each warp and pc

_LIGHT = 0.25  # a block with less than this share of the typical effort is light


@dataclass(frozen=True)
class Sample:
    counts: Sampled
    positions: Counts  # by block and axis: where its cluster lies in the grid of clusters
    weights: Floats  # by group: how many blocks of the grid each of its blocks stands for
    uncertainty: float = 0.0  # of the grid's total effort, as a share of it
    shares_work: bool = False  # the first block has taken from a queue what a GPU's would share

    @property
    def blocks(self) -> int:
        """How many blocks ran."""
        return len(self.positions)

    @property
    def sizes(self) -> Counts:
        """How many blocks ran in each group."""
        return np.bincount(self.counts.groups)

    @property
    def block_weights(self) -> Floats:
        return self.weights[self.counts.groups]

    @functools.cached_property
    def total_blocks(self) -> int:
        """How many blocks the sample stands for."""
        return max(round(self.block_weights.sum()), 1)

    def mean(self, by_group: Counts) -> Floats:
        """A count of the average block."""
        return self.weights @ by_group / self.total_blocks

    def without_light_blocks(self) -> "Sample":
        """The sample for a launch of only those blocks that do a fair part of the work."""
        if self.shares_work:
            return self
        efforts = _efforts(self.counts)
        totals = self.weights * efforts
        by_block = efforts / self.sizes
        typical = totals @ by_block / totals.sum()
        return replace(self, weights=self.weights * (by_block >= _LIGHT * typical))


def take_sample(sampler: Sampler, name: str) -> Sample:
    """Run blocks from all over the grid, and then more where they differ.

    Blocks that wait for others cannot run alone. If they hang, the first few blocks run instead,
    which is enough if each waits for those before it. If those hang too, the whole grid runs,
    provided that a GPU could hold it at once. In a launch with clusters, whole clusters take the
    place of blocks.
    """
    shape = sampler.shape
    clusters = math.prod(_cluster_grid(sampler))
    pilot = _run_alone(sampler)
    count = min(_affordable(sampler, pilot.counts, USUAL_BLOCKS), clusters)
    sample = pilot
    if not pilot.counts.obstacle and clusters > 1:
        if _takes_work_from_a_queue(sampler, pilot.counts):
            sample = replace(_run_first(sampler, count), shares_work=True)
        elif count == clusters:
            sample = _run_first(sampler, count)
        elif _hangs(sample := _run_spread(sampler, pilot.counts, count)):
            sample = _run_first(sampler, count)
    if _hangs(sample) and shape.blocks <= (shape.resident_blocks or 0):
        everything = _positions(sampler, clusters)
        sample = _run(sampler, everything, np.ones(count))
    if obstacle := sample.counts.obstacle:
        raise RedlabError(f"{name} cannot be estimated, as it does not run to its end:\n{obstacle}")
    return sample


def _run_spread(sampler: Sampler, pilot: Sampled, count: int) -> Sample:
    """Run about `count` clusters, and then more until their total effort is certain enough."""
    boxes = GridBoxes(_cluster_grid(sampler))
    boxes.spread(count)
    efforts: dict[Position, float] = {}
    parts: list[Sampled] = []
    while True:
        weights = boxes.weights()
        if new := [corner for corner in weights if corner not in efforts]:
            sample = _run(sampler, np.array(new), np.ones(len(new)))
            if sample.counts.obstacle:
                return sample
            parts.append(sample.counts)
            each = _efforts(sample.counts).reshape(len(new), -1).sum(axis=1)
            efforts.update(zip(new, each.tolist(), strict=True))
        costs = np.concatenate([_costs(sampler, part) for part in parts])
        most_cost = max(_MOST_COST, _MOST_LONG_BLOCKS * sampler.shape.cluster_blocks * costs.max())
        uncertainty = boxes.uncertainty(efforts)
        if len(costs) >= MOST_BLOCKS or costs.sum() >= most_cost:
            break
        if uncertainty > CERTAIN_ENOUGH:
            boxes.refine(efforts)
        elif len(parts) == 1 and new and not _stores(parts[0]):
            boxes.spread(_affordable(sampler, parts[0], MOST_BLOCKS))  # the work may lie elsewhere
        else:
            break
    positions = np.array(list(efforts))
    by_cluster = np.array([weights[corner] for corner in efforts])
    if len(parts) > 1 and _ticket_pcs(sampler, pilot):
        # Each run has drawn the same tickets, and so may have worked on the same data.
        return replace(_run(sampler, positions, by_cluster), uncertainty=uncertainty)
    size = sampler.shape.cluster_blocks
    return Sample(
        joined(parts), positions.repeat(size, axis=0), by_cluster.repeat(size), uncertainty
    )


def last_to_finish(sampler: Sampler, sample: Sample) -> tuple[Sample, Sample] | None:
    """One block as it usually runs, and as it runs if it finishes last. None if the two are alike.

    In many reductions the blocks count themselves with an atomic, and the last combines the results
    of all. No block of a sample is the last, unless the counter is given a head start.
    """
    shape = sampler.shape
    traffic = sample.counts.traffic[0]
    tickets = [
        int(traffic["lowest"][pc])
        for pc in _ticket_pcs(sampler, sample.counts)
        if traffic["requests"][pc] == 1 and traffic["end"][pc] - traffic["lowest"][pc] in (4, 8)
    ]
    if not tickets or sample.blocks == shape.blocks:
        return None
    usual = _run_alone(sampler)
    # One counter may serve the whole grid, or each of its rows may have its own.
    candidates = shape.blocks, shape.blocks // shape.cluster_blocks, *shape.grid
    for rivals in dict.fromkeys(size for size in candidates if size > 1):
        last = _run_alone(sampler, preset=(tickets[-1], rivals - 1))
        if not last.counts.obstacle and last.counts.issued.sum() > usual.counts.issued.sum():
            return usual, last
    return None


def _ticket_pcs(sampler: Sampler, counts: Sampled) -> list[int]:
    """The atomics on global memory that have run, and whose results are used."""
    return [
        pc
        for pc in np.unique(counts.queues["pc"]).tolist()
        if isinstance(operation := sampler.listing.program.operations[pc], ops.Atomic)
        if operation.kind is ops.AtomicKind.COMBINE and operation.result is not SINK
    ]


def _takes_work_from_a_queue(sampler: Sampler, pilot: Sampled) -> bool:
    """Whether the first block draws ticket after ticket, and leaves little for the second."""
    if not (pilot.most_executed[:, _ticket_pcs(sampler, pilot)] > 1).any():
        return False
    first, second = _efforts(_run_first(sampler, 2).counts).reshape(2, -1).sum(axis=1)
    return bool(second < first / 2)


def _hangs(sample: Sample) -> bool:
    return sample.counts.obstacle is not None and sample.counts.obstacle.kind == "hang"


def _stores(counts: Sampled) -> bool:
    return bool(counts.traffic["bypassing_sectors"].any())


def _efforts(counts: Sampled) -> Counts:
    """By group: a rough measure of a GPU's work, which says whether blocks agree."""
    traffic = counts.traffic
    return (counts.issued + traffic["passes"] + traffic["touched_sectors"]).sum(axis=1)


def _costs(sampler: Sampler, counts: Sampled) -> Counts:
    """By group: the checker's work."""
    traffic = counts.traffic
    spanned = (traffic["end"] - traffic["lowest"]) // PAGE_BYTES
    pages = np.minimum(spanned, traffic["touched_sectors"] // 4)
    tallies = _TALLY_COST * sampler.shape.block_warps
    return (counts.issued + _PAGE_COST * pages + tallies).sum(axis=1)


def _affordable(sampler: Sampler, like: Sampled, most_blocks: int) -> int:
    """How many clusters of such blocks a usual sample has."""
    blocks = min(_USUAL_COST // _costs(sampler, like).max(), most_blocks)
    return max(int(blocks) // sampler.shape.cluster_blocks, FEWEST_BLOCKS)


def _cluster_grid(sampler: Sampler) -> Position:
    cluster = sampler.shape.cluster or (1, 1, 1)
    return tuple(blocks // each for blocks, each in zip(sampler.shape.grid, cluster, strict=True))


def _positions(sampler: Sampler, count: int) -> Counts:
    """Those of the first clusters."""
    return np.stack(np.unravel_index(np.arange(count), _cluster_grid(sampler), order="F"), axis=1)


def _run(
    sampler: Sampler, positions: Counts, weights: Floats, preset: tuple[int, int] = (0, 0)
) -> Sample:
    """Run the clusters at these positions, in a group of clusters for each weight."""
    size = sampler.shape.cluster_blocks
    columns, rows, _ = _cluster_grid(sampler)
    numbers = positions @ (1, columns, columns * rows)
    blocks = (size * numbers[:, None] + np.arange(size)).ravel()
    counts = sampler.run(blocks, size * len(weights), preset)
    return Sample(counts, positions.repeat(size, axis=0), weights.repeat(size))


def _run_alone(sampler: Sampler, preset: tuple[int, int] = (0, 0)) -> Sample:
    """Run the first cluster, as a sample that stands only for itself."""
    return _run(sampler, _positions(sampler, 1), np.ones(1), preset)


def _run_first(sampler: Sampler, count: int) -> Sample:
    """Run the first clusters. The very first is often unlike the rest, so it stands for no other."""
    clusters = math.prod(_cluster_grid(sampler))
    weights = np.full(count, (clusters - 1) / (count - 1))
    weights[0] = 1
    return _run(sampler, _positions(sampler, count), weights)
