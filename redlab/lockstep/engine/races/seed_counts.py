"""Count the loads that were taken for the seed of a compare-and-swap, and then really were one."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, attached
from redlab.lockstep.engine.dialect.heap import allocate, allocate_sparse
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each, lanes_with
from redlab.lockstep.engine.dialect.primitives import as_integers, count_ones, is_null, set_bytes
from redlab.lockstep.engine.dialect.structs import Counted, Ptr, Struct
from redlab.lockstep.engine.machine.collectors import collects, copy_array
from redlab.lockstep.engine.machine.state import Access, Launch
from redlab.lockstep.engine.races.classes import width_of
from redlab.lockstep.engine.races.detector import INTEGER_BYTES, WarpOrder, warp_order


class SeedCounts(Struct):
    swapped: Annotated[Ptr[int], Counted("count")]  # lanes, for each seeding load
    count: int  # of such loads in the kernel
    unswapped: int  # lanes, of all those loads


_counts = attach(Launch, SeedCounts)


@inlined
def start_counting_seeds(launch: Launch, count: int) -> None:
    _counts(launch).count = count
    _counts(launch).swapped = as_integers(allocate_sparse(launch.heap, INTEGER_BYTES * count))


@inlined
def forget_seeds(launch: Launch, warp: WarpOrder) -> None:
    """Give a warp that starts an empty row for each seeding load."""
    size = INTEGER_BYTES * WARP_LANES * _counts(launch).count
    if not is_null(warp.seeds):
        set_bytes(warp.seeds, 0, size)
    elif size:
        warp.seeds = as_integers(allocate(launch.heap, size))


@compiled
def note_seed(launch: Launch, access: Access) -> None:
    """Remember the addresses of a seeding load, until their compare-and-swap comes."""
    awaiting = warp_order(access.warp).seeds + WARP_LANES * access.form.seed
    blend(awaiting, access.addresses, access.lanes)
    _counts(launch).unswapped += count_ones(access.issued)


@compiled
def note_swap(launch: Launch, access: Access) -> None:
    """Count the seeds that lie within the bytes of this compare-and-swap."""
    counts = _counts(launch)
    for seed in range(counts.count):
        awaiting = warp_order(access.warp).seeds + WARP_LANES * seed
        for lane in each(access.lanes & ~lanes_with(awaiting, 0)):
            if 0 <= awaiting[lane] - access.addresses[lane] < width_of(access.form):
                awaiting[lane] = 0
                counts.swapped[seed] += 1
                counts.unswapped -= 1


@inlined
def add_swaps(launch: Launch, helper: Launch) -> None:
    _counts(launch).unswapped += _counts(helper).unswapped
    for seed in range(_counts(launch).count):
        _counts(launch).swapped[seed] += _counts(helper).swapped[seed]


@inlined
def has_unswapped_seeds(launch: Launch) -> bool:
    return _counts(launch).unswapped != 0


@collects
def swapped_seeds(launch: Any, program: Any) -> NDArray[np.int64]:
    """For each seeding load, how many lanes went on to their compare-and-swap."""
    return copy_array(attached(launch, SeedCounts).swapped, program.seed_count, np.int64)
