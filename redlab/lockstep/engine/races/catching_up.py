"""Record a block's backlog before anything changes what is ordered in that block.

Recording an access drops the older records that are ordered before it. So a postponed access must
be recorded under the order that held when it was made. No other handler has to see to that: this
module hears each event before the rest of the detector does. `require_heard_first` refuses an
engine in which the detector handles an event that is not accounted for here.
"""

import inspect

from redlab.lockstep.engine.dialect.callables import Primitive
from redlab.lockstep.engine.dialect.extensions import handlers_of, handles
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.state import Access, Warp, Worker
from redlab.lockstep.engine.races.backlog import catch_up
from redlab.lockstep.engine.races.detector import detector_of
from redlab.lockstep.engine.races.observation import may_synchronize
from redlab.lockstep.engine.races.order.happens_before import is_counted, orders_lanes

_NEED_NO_CATCHING_UP = {
    # No thread is running.
    events.launch_starts,
    events.block_starts,
    events.turn_ends,
    # A barrier of the whole block discards the backlog. A counted one orders only warps that have
    # made no access since `warp_arrives`.
    events.barrier_opens,
    events.grid_barrier_opens,
    # A group of cp.async orders only its copies, which make way for themselves like any access.
    events.groups_awaited,
    events.copy_starts,
    events.copy_settles,
    events.block_ends,
    # Kernels that postpone anything have none of these.
    events.cluster_arrives,
    events.cluster_opens,
    events.cluster_passed,
    events.mbarrier_starts,
    events.mbarrier_arrives,
    events.phase_completes,
    events.phase_seen,
    events.copy_signals,
    events.bulk_groups_awaited,
    events.map_acquired,
    events.product_starts,
    events.products_settle,
}


@handles(events.accessed)
@inlined
def before_access(worker: Worker, access: Access) -> None:
    races = detector_of(worker.launch)
    if may_synchronize(races, access.form) and access.lanes:
        catch_up(races, access.warp.block)


@handles(events.fenced)
@inlined
def before_fence(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    catch_up(detector_of(worker.launch), warp.block)


@handles(events.collective_completes)
@inlined
def before_collective(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if orders_lanes(worker.program.code[pc].collective):
        catch_up(detector_of(worker.launch), warp.block)


@handles(events.warp_arrives)
@inlined
def before_arrival(worker: Worker, warp: Warp, number: int) -> None:
    if is_counted(warp.block.barriers[number]):
        catch_up(detector_of(worker.launch), warp.block)


def require_heard_first() -> None:
    """Raise TypeError if a handler of the detector could run before the backlog is recorded."""
    for name, announced in inspect.getmembers(events, lambda one: isinstance(one, Primitive)):
        if announced in _NEED_NO_CATCHING_UP:
            continue
        modules = [handler.__module__ for handler in handlers_of(announced)]
        own = [module for module in modules if module.startswith(f"{__package__}.")]
        if own and own[0] != __name__:
            raise TypeError(f"{own[0]} handles {name}, which catching_up.py must hear first")
