"""What the machine announces. This is the whole interface between it and the checks.

A check subscribes with `@handles(event)`. It may read the machine's state, keep its own with
`attach`, and `report` faults. It does not change what the kernel computes.
"""

from redlab.lockstep.engine.dialect.extensions import event
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd, Mbarrier
from redlab.lockstep.engine.machine.state import Access, Block, Cluster, Warp, Worker


@event
def launch_starts(worker: Worker) -> None:
    """Before anything else."""


@event
def block_starts(worker: Worker, block: Block) -> None:
    """Blocks reuse slots, so what is attached to this one, and to its warps, is a former block's."""


@event
def block_ends(worker: Worker, block: Block) -> None:
    """Its last thread has exited. Only a kernel with clusters or asynchronous work says so."""


@event
def turn_ends(worker: Worker) -> None:
    """A block has had its turn. No instruction is under way."""


@event
def issued(worker: Worker, warp: Warp, pc: int, lanes: int, active: int) -> None:
    """Before each instruction. `active` are those of the lanes that pass its guard, maybe none."""


@event
def computed(worker: Worker, warp: Warp, pc: int, end: int, lanes: int) -> None:
    """These lanes ran the plain arithmetic from `pc` up to `end`, on defined values.

    It stands for the `issued` of each. A check that needs those sets `launch.issues_singly`.
    """


@event
def accessed(worker: Worker, access: Access) -> None:
    """A load, a store or an atomic is worked out, but memory and registers are still as before.

    One with the flag COPIES is a part of an asynchronous copy, which lands now.
    """


@event
def fenced(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """These lanes ran a fence."""


@event
def collective_completes(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """A shuffle, vote, match, redux or warp barrier. What it gives is in `worker.result`."""


@event
def warp_arrives(worker: Worker, warp: Warp, number: int) -> None:
    """All live lanes of a warp are at a barrier, each at its pc. It is not yet counted."""


@event
def barrier_opens(worker: Worker, block: Block, number: int) -> None:
    """Before the warps that wait there go on."""


@event
def grid_barrier_opens(worker: Worker) -> None:
    """Before `barrier_opens` for each block."""


@event
def undefined_used(worker: Worker, warp: Warp, pc: int, lane: int, origin: int, use: int) -> None:
    """The machine had to act on a value with undefined bits."""


@event
def cluster_arrives(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """At the barrier of their cluster."""


@event
def cluster_opens(worker: Worker, cluster: Cluster) -> None:
    """All its threads have arrived or exited."""


@event
def cluster_passed(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Their wait at the barrier of their cluster is over."""


@event
def mbarrier_starts(worker: Worker, mbarrier: Mbarrier) -> None:
    """It is initialised. What is attached to it is a former mbarrier's."""


@event
def mbarrier_arrives(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    """These lanes have changed its counts, all in the current phase."""


@event
def phase_completes(worker: Worker, mbarrier: Mbarrier) -> None:
    """It has begun the next."""


@event
def phase_seen(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    """These lanes' wait has found its last phase complete."""


@event
def groups_awaited(worker: Worker, warp: Warp, lanes: int, pending: int) -> None:
    """These lanes have waited for all but so many of their latest groups of `cp.async`."""


@event
def copy_starts(worker: Worker, copy: AsyncCopy) -> None:
    """It is issued, and nothing has moved yet. See copy_completion.py for the next two."""


@event
def copy_signals(worker: Worker, copy: AsyncCopy) -> None:
    """It counts towards the current phase of its mbarrier."""


@event
def copy_settles(worker: Worker, end: CopyEnd, lanes: int, observer: Warp, lane: int) -> None:
    """One lane of a warp is the first to see these lanes' part complete. -1 means each its own."""
