"""What the machine announces. This is the whole interface between it and the checks.

A check subscribes with `@handles(event)`. It may read the machine's state, keep its own with
`attach`, and `report` faults. It does not change what the kernel computes.
"""

from redlab.lockstep.engine.dialect.extensions import event
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd, Mbarrier
from redlab.lockstep.engine.machine.state import Access, Block, Cluster, Warp, Worker
from redlab.lockstep.engine.machine.warpgroup_state import PendingProduct, Warpgroup


@event
def launch_starts(worker: Worker) -> None:
    """A launch begins. No other event comes before this one."""


@event
def launch_ends(worker: Worker) -> None:
    """A launch has finished, or has been stopped. No other event comes after this one."""


@event
def helper_reports(worker: Worker, helper: Worker) -> None:
    """All earlier blocks have been reported, so a helper's logs are to be applied and emptied."""


@event
def helper_ends(worker: Worker, helper: Worker) -> None:
    """A helper has run its last block. What it has counted is to be added to the launch."""


@event
def block_starts(worker: Worker, block: Block) -> None:
    """A block is admitted. Slots are reused, so its attachments still hold a former block's state."""


@event
def block_ends(worker: Worker, block: Block) -> None:
    """A block's last thread has exited. Only kernels with clusters or asynchronous work say so."""


@event
def turn_ends(worker: Worker) -> None:
    """A block has had its turn. No instruction is under way."""


@event
def issued(worker: Worker, warp: Warp, pc: int, lanes: int, active: int) -> None:
    """An instruction is about to run. `active` has those `lanes` that pass its guard, maybe none."""


@event
def computed(worker: Worker, warp: Warp, pc: int, end: int, lanes: int) -> None:
    """These lanes ran the plain arithmetic from `pc` up to `end`, on defined values.

    This event replaces their `issued` events. A check that needs those sets `launch.issues_singly`.
    """


@event
def accessed(worker: Worker, access: Access) -> None:
    """A load, a store or an atomic is worked out, but memory and registers are still as before.

    An access with the flag COPIES is a part of an asynchronous copy, which lands now.
    """


@event
def fenced(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """These lanes ran a fence."""


@event
def collective_completes(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """A shuffle, vote, match, redux or warp barrier completes. `worker.result` has its results."""


@event
def warp_arrives(worker: Worker, warp: Warp, number: int) -> None:
    """All live lanes of a warp are at a barrier, each at its pc. The arrival is not yet counted."""


@event
def barrier_opens(worker: Worker, block: Block, number: int) -> None:
    """A block's barrier opens. The warps that wait there have yet to go on."""


@event
def grid_barrier_opens(worker: Worker) -> None:
    """The grid's barrier opens. A `barrier_opens` follows for each block."""


@event
def grid_awaited(worker: Worker, warp: Warp, lanes: int) -> None:
    """These lanes have waited for the launch before this one, with `griddepcontrol.wait`."""


@event
def grid_released(worker: Worker, warp: Warp) -> None:
    """A warp's block lets the next launch start, with `griddepcontrol.launch_dependents`."""


@event
def undefined_used(worker: Worker, warp: Warp, pc: int, lane: int, origin: int, use: int) -> None:
    """The machine had to act on a value with undefined bits."""


@event
def cluster_arrives(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """These lanes arrive at the barrier of their cluster."""


@event
def cluster_opens(worker: Worker, cluster: Cluster) -> None:
    """A cluster's barrier opens, because all its threads have arrived or exited."""


@event
def cluster_passed(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """These lanes have ended their wait at the barrier of their cluster."""


@event
def mbarrier_starts(worker: Worker, mbarrier: Mbarrier) -> None:
    """An mbarrier is initialised. Its attachments still hold a former mbarrier's state."""


@event
def mbarrier_arrives(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    """These lanes have changed an mbarrier's counts, all in its current phase."""


@event
def phase_completes(worker: Worker, mbarrier: Mbarrier) -> None:
    """An mbarrier has completed a phase, and begun the next."""


@event
def phase_seen(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    """These lanes have waited at an mbarrier, and found its last phase complete."""


@event
def groups_awaited(worker: Worker, warp: Warp, lanes: int, pending: int) -> None:
    """These lanes have waited for all but so many of their latest groups of `cp.async`."""


@event
def bulk_groups_awaited(worker: Worker, warp: Warp, lanes: int) -> None:
    """These lanes have waited for groups of bulk copies."""


@event
def map_acquired(worker: Worker, access: Access) -> None:
    """Some lanes have run the acquiring proxy fence of the tensor maps that they point to."""


@event
def copy_starts(worker: Worker, copy: AsyncCopy) -> None:
    """A copy is issued, and nothing has moved yet. copy_completion.py describes what follows."""


@event
def copy_signals(worker: Worker, copy: AsyncCopy) -> None:
    """A copy counts towards the current phase of its mbarrier."""


@event
def copy_settles(worker: Worker, end: CopyEnd, lanes: int, observer: Warp, lane: int) -> None:
    """A thread is the first to see that these lanes' part of a copy is complete.

    The thread is `lane` of `observer`. A `lane` of -1 means that each lane sees its own part.
    """


@event
def product_starts(worker: Worker, group: Warpgroup, product: PendingProduct) -> None:
    """A `wgmma` is issued, and has read nothing yet. warpgroups/products.py says what follows."""


@event
def products_settle(worker: Worker, group: Warpgroup, earlier: int) -> None:
    """A warpgroup has waited for its products after the serial `earlier`, up to `group.settled`."""


@event
def registers_touched(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """These lanes are about to use registers of products, as the operation at `pc` lists."""
