"""Choose which of a launch's blocks to run, and say how many blocks each of them stands for."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from redlab.errors import RedlabError
from redlab.ir import operations as ops
from redlab.ir.operands import SINK
from redlab.lockstep.engine.machine.memory.lazy_copies import PAGE_BYTES
from redlab.lockstep.sampled_blocks import Counts, Sampled, Sampler

MOST_BLOCKS = 32
FEWEST_BLOCKS = 4

_EFFORT = 400_000  # the work to aim for in a sample, in warp instructions
_PAGE_EFFORT = 100  # the work of copying a page, in the same unit
_TALLIES = 200_000  # the most counters of a sample, which has one for each warp and pc


@dataclass(frozen=True)
class Sample:
    counts: Sampled
    blocks: int  # how many ran
    sizes: Counts  # how many blocks ran in each group, whose counts are added up
    weights: NDArray[np.float64]  # how many blocks of the grid a block of each group stands for


def take_sample(sampler: Sampler, name: str) -> Sample:
    """Run the first block, the last, and one from each equal part of those between.

    Blocks that wait for others cannot run alone. If they hang, the first few blocks run instead,
    which is enough if each waits for those before it. If those hang too, the whole grid runs,
    provided that a GPU could hold it at once. In a launch with clusters, whole clusters take the
    place of blocks.
    """
    shape = sampler.shape
    operations = sampler.listing.program.operations
    size = shape.cluster_blocks
    pilot = _run_first(sampler)
    clusters = shape.blocks // size
    obstacle = pilot.counts.obstacle
    if clusters == 1 and not obstacle:
        return pilot
    affordable = min(
        _EFFORT // _effort(pilot.counts),
        _TALLIES // (size * shape.block_warps * len(operations)),
        MOST_BLOCKS // size,
    )
    count = min(max(affordable, FEWEST_BLOCKS), clusters)
    choices = [] if obstacle else [_spread(clusters, count), _first(clusters, count)]
    if shape.blocks <= (shape.resident_blocks or 0):
        choices.append((np.arange(clusters), np.ones(count)))

    for chosen, weights in choices:
        if obstacle and obstacle.kind != "hang":
            break
        blocks = (size * chosen[:, None] + np.arange(size)).ravel()
        groups = size * count
        counts = sampler.run(blocks, groups)
        if not (obstacle := counts.obstacle):
            sizes = np.bincount(np.arange(len(blocks)) % groups)
            return Sample(counts, len(blocks), sizes, weights.repeat(size))
    raise RedlabError(f"{name} cannot be estimated, as it does not run to its end:\n{obstacle}")


def last_to_finish(sampler: Sampler, sample: Sample) -> tuple[Sample, Sample] | None:
    """One block as it usually runs, and as it runs if it finishes last. None if the two are alike.

    In many reductions the blocks count themselves with an atomic, and the last combines the results
    of all. No block of a sample is the last, unless the counter is given a head start.
    """
    shape = sampler.shape
    traffic = sample.counts.traffic[0]
    tickets = [
        int(traffic["lowest"][pc])
        for pc, operation in enumerate(sampler.listing.program.operations)
        if isinstance(operation, ops.Atomic) and operation.result is not SINK
        if traffic["requests"][pc] == 1 and traffic["end"][pc] - traffic["lowest"][pc] in (4, 8)
    ]
    if not tickets or sample.blocks == shape.blocks:
        return None
    usual = _run_first(sampler)
    # One counter may serve the whole grid, or each of its rows may have its own.
    candidates = shape.blocks, shape.blocks // shape.cluster_blocks, *shape.grid
    for rivals in dict.fromkeys(size for size in candidates if size > 1):
        last = _run_first(sampler, preset=(tickets[-1], rivals - 1))
        if not last.counts.obstacle and last.counts.issued.sum() > usual.counts.issued.sum():
            return usual, last
    return None


def _effort(counts: Sampled) -> int:
    traffic = counts.traffic
    pages = np.minimum(
        (traffic["end"] - traffic["lowest"]) // PAGE_BYTES, traffic["l2_sectors"] // 4
    )
    return 1 + int(counts.issued.sum() + _PAGE_EFFORT * pages.sum())


def _run_first(sampler: Sampler, preset: tuple[int, int] = (0, 0)) -> Sample:
    """Run the first block, or cluster, as a sample that stands only for itself."""
    size = sampler.shape.cluster_blocks
    counts = sampler.run(np.arange(size), size, preset)
    return Sample(counts, size, np.ones(size, np.int64), np.ones(size))


def _spread(blocks: int, count: int) -> tuple[Counts, NDArray[np.float64]]:
    """A random block from each of `count` parts, and their weights.

    A regular step could follow one column of the grid.
    """
    if count == blocks:
        return _first(blocks, count)
    edges = np.array([0, *np.linspace(1, blocks - 1, count - 1).round(), blocks], np.int64)
    return np.random.default_rng(0).integers(edges[:-1], edges[1:]), np.diff(edges).astype(float)


def _first(blocks: int, count: int) -> tuple[Counts, NDArray[np.float64]]:
    return np.arange(count), np.full(count, blocks / count)
