"""Tell whether another schedule could have other findings.

Barriers order the same accesses under every schedule, and a plain access whose value depends on
the schedule is a race already. That leaves the things which legally depend on who comes first:

- the value of a strong read, where it is used and another thread may write there strongly
- what a strong read acquires, where a plain access follows it
- whether a strong write initialises memory before an atomic updates it
- who meets whom at an mbarrier, or at a barrier among some warps
- whether memory is freed before an access
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import is_store
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit
from redlab.lockstep.engine.dialect.structs import Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of, undefined_at
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.state import Access, Block, Launch, Warp, Worker
from redlab.lockstep.engine.races.shadow.lines import is_tracked


class OrderDependence(Struct):
    is_found: int
    is_watching: int  # whether the kernel has strong accesses, and nothing is found yet
    can_hand_over: int  # whether it has both a release and an acquire
    # Masks of the state spaces in which each of these has happened
    volatile_reads: int
    other_strong_writes: int  # that are not volatile
    strong_initialisations: int
    updates: int


class Acquirers(Struct):
    warps: int  # a mask of those that may have acquired, themselves or through a barrier


_dependence = attach(Launch, OrderDependence)
_acquirers = attach(Block, Acquirers)


@inlined
def _note_dependence(launch: Launch) -> None:
    _dependence(launch).is_found = 1
    _dependence(launch).is_watching = 0


@handles(events.launch_starts)
@compiled
def survey_kernel(worker: Worker) -> None:
    dependence = _dependence(worker.launch)
    flags = 0
    order = 0
    for pc in range(worker.program.code_count):
        ins = worker.program.code[pc]
        flags |= ins.access.flags
        if ins.family not in (codes.CLUSTER_ARRIVE, codes.CLUSTER_WAIT):
            order |= ins.access.order
        dependence.is_found |= int(ins.family in (codes.MBARRIER, codes.FREE))
    dependence.is_watching = int((flags & codes.STRONG) != 0 and not dependence.is_found)
    dependence.can_hand_over = int((order & codes.RELEASES) != 0 and (order & codes.ACQUIRES) != 0)


@inlined
def _is_result_used(ins: Instruction) -> bool:
    is_used = False
    for index in range(ins.result_count):
        is_used |= ins.results[index].row != codes.ROW_SINK
    return is_used and not ins.access.flags & codes.UNUSED


@compiled
def _note_strong_access(worker: Worker, access: Access, lane: int) -> None:
    dependence = _dependence(worker.launch)
    ins = worker.program.code[access.pc]
    flags = access.form.flags
    buffer = buffer_of(access, lane)
    space = 1 << buffer.space
    is_volatile = (flags & codes.VOLATILE) != 0
    is_poll = (flags & codes.ANY_POLL) != 0
    if access.form.order & codes.READS:
        _acquirers(access.warp.block).warps |= dependence.can_hand_over << access.warp.index
        if not _is_result_used(ins):
            pass
        elif is_volatile and not is_poll:
            dependence.volatile_reads |= space  # against a volatile write, it is a race
        else:
            _note_dependence(worker.launch)
    if flags & codes.WRITES:
        if not is_volatile:
            dependence.other_strong_writes |= space
        if flags & codes.UPDATES and not access.form.exchanges:
            dependence.updates |= space
        elif undefined_at(buffer, access.offsets[lane], access.form.size):
            dependence.strong_initialisations |= space


@compiled
def _watch(worker: Worker, access: Access) -> None:
    flags = access.form.flags
    is_strong = (flags & codes.STRONG) != 0
    overwrites = access.form.exchanges != 0 or is_store(flags)
    # One lane stands for a simple access, unless any of them may initialise its word.
    are_alike = access.is_simple != 0 and not (is_strong and overwrites)
    for lane in each(1 << lowest_lane(access.lanes) if are_alike else access.lanes):
        if not is_tracked(buffer_of(access, lane)):
            continue
        may_race = not is_strong or (flags & codes.VOLATILE) != 0
        if may_race and has_bit(_acquirers(access.warp.block).warps, access.warp.index):
            _note_dependence(worker.launch)
        if is_strong:
            _note_strong_access(worker, access, lane)


@handles(events.accessed)
@inlined
def watch_access(worker: Worker, access: Access) -> None:
    if _dependence(worker.launch).is_watching and access.lanes:
        if access.form.flags & codes.STRONG or _acquirers(access.warp.block).warps:
            _watch(worker, access)


@handles(events.block_starts)
@inlined
def forget_acquirers(worker: Worker, block: Block) -> None:
    _acquirers(block).warps = 0


@handles(events.barrier_opens)
@inlined
def watch_barrier(worker: Worker, block: Block, number: int) -> None:
    if _acquirers(block).warps:
        _acquirers(block).warps = -1
    barrier = block.barriers[number]
    if barrier.expected and barrier.waiting != block.live_warps:
        _note_dependence(worker.launch)


@handles(events.cluster_passed)
@inlined
def watch_cluster(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    dependence = _dependence(worker.launch)
    if dependence.other_strong_writes and dependence.can_hand_over:
        _note_dependence(worker.launch)  # it may pass on what another block has acquired


@handles(events.helper_ends)
@compiled
def add_dependence(worker: Worker, helper: Worker) -> None:
    dependence = _dependence(worker.launch)
    theirs = _dependence(helper.launch)
    dependence.is_found |= theirs.is_found
    dependence.volatile_reads |= theirs.volatile_reads
    dependence.other_strong_writes |= theirs.other_strong_writes
    dependence.strong_initialisations |= theirs.strong_initialisations
    dependence.updates |= theirs.updates
