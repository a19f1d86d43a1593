"""Decide, at the end of a loop, whether its lanes should make way for others.

Lanes that come round with the same registers while memory has not changed will do so for ever.
They are parked until memory changes, and if nothing can change it, that is a hang. Lanes that
keep polling one address, or simply run for long, rest for a turn.

A loop that counts its attempts never repeats itself. So that each of thousands of such warps does
not spend `max_steps` in turn, the launch grows impatient: it starts all the blocks that fit, and
then lets one warp run on alone, to the end of its loop or of its steps.
"""

from redlab.lockstep.engine.dialect.heap import scramble
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.machine.helping import require_one_core
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.registers import row
from redlab.lockstep.engine.machine.residency import LONG_SLICE, SHORT_SLICE
from redlab.lockstep.engine.machine.state import Access, Launch, Warp, Worker

# The flags in Worker.yields
POLLED_IN_VAIN = 1
TIMED_OUT = 2

_PATIENCE = 16  # polls of unchanged memory
_LONGEST_POLL = 1 << 12  # steps of one pass. A warp that takes more is doing other work
_SAMPLE_EVERY = 32  # passes, for a loop that does not poll
_TIMEOUTS_PER_REST = 4


@inlined
def note_polling(access: Access) -> None:
    """Note a strong read whose value is used, as a possible poll. Call it after loading."""
    warp = access.warp
    lane = lowest_lane(access.lanes)
    if not warp.polled:
        warp.polled = scramble(access.addresses[lane])
        warp.polled_value = scramble(warp.polled + access.loaded[0].bits[lane]) | 1


@inlined
def is_impatient(launch: Launch) -> bool:
    return launch.futile_steps > launch.max_steps // 4


@inlined
def note_progress(launch: Launch) -> None:
    launch.futile_steps = 0
    launch.longest_poller = 0
    launch.favours_poller = 0


@inlined
def _must_rest(worker: Worker, warp: Warp) -> bool:
    """Whether a warp that has just polled must give up its turn."""
    launch = worker.launch
    if launch.favours_poller and warp.steps >= launch.longest_poller:
        worker.accesses_left = -1  # so that a hostile schedule does not interrupt it either
        return False
    return warp.futile_polls >= _PATIENCE or is_impatient(launch)


@inlined
def _count_poll(launch: Launch, warp: Warp) -> None:
    if warp.polled_value == warp.last_polled_value:
        launch.futile_steps += min(warp.steps - warp.polled_at, _LONGEST_POLL)
        launch.longest_poller = max(launch.longest_poller, warp.steps)
    elif warp.last_polled_value:
        note_progress(launch)
    warp.last_polled_value = warp.polled_value
    warp.polled_at = warp.steps


@compiled
def _hash_row(warp: Warp, number: int, lanes: int, seed: int) -> int:
    for lane in each(lanes):
        seed = scramble(seed + row(warp, number)[lane] + 1)
    return seed


@compiled
def _is_spinning(worker: Worker, warp: Warp, ins: Instruction, lanes: int) -> bool:
    """Whether these lanes have come round their loop with the same registers and the same memory."""
    probe = warp.probes[ins.probe]
    # A shuffle or a vote can bring news from lanes that are not in this loop.
    changes = worker.launch.changes + warp.changes + (0 if lanes == warp.live else warp.collectives)
    if probe.lanes != lanes or probe.changes != changes:
        probe.lanes = lanes
        probe.changes = changes
        probe.passes = 0
        probe.carried_hash = 0
        probe.full_hash = 0
        return False
    probe.passes += 1
    if not warp.polled and probe.passes % _SAMPLE_EVERY:
        return False
    # Hashing the few registers that the loop carries rules out most loops. Only then are all hashed.
    carried = 1
    for index in range(ins.source_count):
        carried = _hash_row(warp, ins.sources[index].row, lanes, carried)
    if carried != probe.carried_hash:
        probe.carried_hash = carried
        return False
    full = 1
    for number in range(warp.row_count):
        full = _hash_row(warp, number, lanes, full)
    is_same = full == probe.full_hash
    probe.full_hash = full
    return is_same


@compiled
def time_out(worker: Worker, warp: Warp, lanes: int) -> None:
    """End the time slice of a warp that has run for long, and set its next deadline.

    The first warp to time out in a round gets the longest slice, so that an endless loop exhausts
    one step budget and not one for each warp.
    """
    shared_slice = max(
        2 * LONG_SLICE // (worker.launch.resident * warp.block.warp_count), SHORT_SLICE
    )
    warp.deadline = warp.steps + (shared_slice if worker.yields & TIMED_OUT else LONG_SLICE)
    worker.yields |= TIMED_OUT
    warp.timeouts += 1
    if not warp.last_polled_value or warp.steps - warp.polled_at > _LONGEST_POLL:
        note_progress(worker.launch)  # the others may be waiting for this one
    # Letting the warp's other lanes run ahead costs convergence, so it is done only now and then.
    if warp.timeouts % _TIMEOUTS_PER_REST == 0:
        warp.resting |= lanes
    else:
        worker.turn_over = 1


@inlined
def park(launch: Launch, warp: Warp, lanes: int) -> None:
    """Stop these lanes until memory changes."""
    if warp.block.has_deferred:
        require_one_core(launch)
    if warp.parked_at != launch.changes:
        warp.resting |= warp.parked
        warp.parked = 0
    warp.parked |= lanes
    warp.parked_at = launch.changes


@compiled
def makes_way(worker: Worker, warp: Warp, ins: Instruction, lanes: int) -> bool:
    """At the end of a loop, park these lanes or make them rest if need be. Returns whether it did."""
    is_spinning = _is_spinning(worker, warp, ins, lanes)
    has_polled = warp.polled != 0
    if warp.polled:
        _count_poll(worker.launch, warp)
        poll = warp.polled + worker.launch.changes
        warp.futile_polls = warp.futile_polls + 1 if poll == warp.last_poll else 0
        warp.last_poll = poll
        warp.polled = 0
    if has_polled and warp.block.has_deferred:  # so memory does not change as it should
        require_one_core(worker.launch)
    if is_spinning:
        park(worker.launch, warp, lanes)
    elif has_polled and _must_rest(worker, warp):
        warp.resting |= lanes
        warp.futile_polls = 0
        worker.yields |= POLLED_IN_VAIN
    elif warp.steps >= warp.deadline:
        time_out(worker, warp, lanes)
    else:
        return False
    return True
