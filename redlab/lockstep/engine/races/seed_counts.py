"""Count the loads that were taken for the seed of a compare-and-swap, and then really were one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import blend, each
from redlab.lockstep.engine.machine.collectors import collects, copy_array
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.detector import Detector, warp_order


@compiled
def note_seed(access: Access) -> None:
    blend(
        warp_order(access.warp).seeds + WARP_LANES * access.form.seed,
        access.addresses,
        access.lanes,
    )


@compiled
def note_swap(races: Detector, access: Access) -> None:
    for seed in range(races.seed_count):
        awaiting = warp_order(access.warp).seeds + WARP_LANES * seed
        for lane in each(access.lanes):
            if 0 <= awaiting[lane] - access.addresses[lane] < access.form.size * access.form.count:
                awaiting[lane] = 0
                races.swapped_seeds[seed] += 1


@collects
def swapped_seeds(launch: Any, program: Any) -> NDArray[np.int64]:
    """For each seeding load, how many lanes went on to their compare-and-swap."""
    return copy_array(attached(launch, Detector).swapped_seeds, program.seed_count, np.int64)
