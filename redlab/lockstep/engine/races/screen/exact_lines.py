"""Which lines of memory the exact detector checks, and which it must check in the next run.

All blocks share one set of lines for their shared memory. execution/suspects.py carries the
sets from one run to the next.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import allocate_sparse
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import as_bytes, is_null
from redlab.lockstep.engine.dialect.structs import U8, Counted, Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.helping import is_helper, require_one_core
from redlab.lockstep.engine.machine.state import Block, Launch, Worker
from redlab.lockstep.engine.races.detector import LINE_BYTES

# The flags of a line
EXACT = 1
SUSPECT = 2
GIVES_ORDER = 4  # a strong read may take order from it

_EARLY_PART = 16  # a run with a suspect in the first of so many parts of its grid may stop there


class LineFlags(Struct):
    flags: Annotated[Ptr[U8], Counted("count")]  # null while all are 0
    count: int
    whole: int  # flags that all lines have
    has_exact: int
    is_screened: int  # whether any access to it has been
    is_scattered: int  # whether the first blocks went all over it. Helpers then log their accesses


class Suspicions(Struct):
    shared: Annotated[LineFlags, Inline()]
    may_stop_early: int  # Python sets it
    has_suspects: int
    has_exact: int  # in any memory. Until then no clocks are kept
    has_skipped_order: int  # whether clocks would have been changed meanwhile
    has_partial_order: int  # whether a barrier has ordered what swap_loops.py takes as unordered
    has_joined_seeds: int


suspicions_of = attach(Launch, Suspicions)
_flags_of = attach(Buffer, LineFlags)


@inlined
def lines_of(launch: Launch, buffer: Buffer) -> LineFlags:
    return suspicions_of(launch).shared if buffer.space == codes.SHARED else _flags_of(buffer)


@inlined
def is_exact(lines: LineFlags, offset: int) -> bool:
    own = 0 if is_null(lines.flags) else lines.flags[offset // LINE_BYTES]
    return (own | lines.whole) & EXACT != 0


@inlined
def keeps_clocks(launch: Launch) -> bool:
    """Whether the caller must apply what it has to the clocks. If not, that is noted."""
    suspicions = suspicions_of(launch)
    suspicions.has_skipped_order |= int(not suspicions.has_exact)
    return suspicions.has_exact != 0


@compiled
def flag_lines(launch: Launch, buffer: Buffer, start: int, size: int, flag: int) -> None:
    """Give a flag to the lines of some bytes."""
    lines = lines_of(launch, buffer)
    if is_null(lines.flags):
        lines.count = buffer.size // LINE_BYTES + 2  # a vector may overhang the end
        lines.flags = as_bytes(allocate_sparse(launch.heap, lines.count))
    if not is_null(lines.flags):
        for line in range(start // LINE_BYTES, (start + size - 1) // LINE_BYTES + 1):
            lines.flags[line] |= flag


@inlined
def _note_suspect(launch: Launch) -> None:
    suspicions_of(launch).has_suspects = 1
    require_one_core(launch)


@compiled
def suspect(launch: Launch, buffer: Buffer, start: int, size: int) -> None:
    _note_suspect(launch)
    if not launch.is_shared:  # else the launch starts again in any case
        flag_lines(launch, buffer, start, size, SUSPECT)


@compiled
def adopt(launch: Launch, buffer: Buffer) -> bool:
    """Prepare to make global memory exact in this run. Returns False if it is too late for that.

    The caller must know that the screen has seen no access to the lines that it has in mind.
    """
    suspicions = suspicions_of(launch)
    require_one_core(launch)
    if is_helper(launch) or suspicions.has_skipped_order:
        return False
    suspicions.has_exact = 1
    _flags_of(buffer).has_exact = 1
    return True


@compiled
def require_whole(launch: Launch, buffer: Buffer) -> bool:
    """Make all of a buffer exact, now or for the next run. Returns whether it is so now."""
    lines = lines_of(launch, buffer)
    if lines.whole & EXACT:
        return True
    if buffer.space == codes.GLOBAL and not lines.is_screened and adopt(launch, buffer):
        lines.whole = EXACT
        return True
    _note_suspect(launch)
    if not is_helper(launch):
        lines.whole = SUSPECT
    return False


@handles(events.block_starts)
@inlined
def stop_if_early(worker: Worker, block: Block) -> None:
    """The first blocks mostly show all suspects, and then the rest need run only once."""
    launch = worker.launch
    suspicions = suspicions_of(launch)
    if suspicions.has_suspects and suspicions.may_stop_early and launch.resident == 0:
        if launch.admitted <= launch.block_count // _EARLY_PART:
            launch.status = codes.HALTED
