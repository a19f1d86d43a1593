"""Let Python run now and then, since compiled code does not see Ctrl-C.

The pauses go by the wall clock, because one step of a kernel can take nanoseconds or milliseconds.
"""

from redlab.lockstep.engine.codes import ASK_TO_GO_ON, ASK_TO_REPORT, HALTED
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import lowest_bits, read_wall_clock
from redlab.lockstep.engine.machine.device_state import ask_host
from redlab.lockstep.engine.machine.state import Worker

_CALLS_BETWEEN_LOOKS = 256
_MICROSECONDS_BETWEEN_QUESTIONS = 50_000
_MOST_LOGGED_BYTES = 16 << 20  # of a helper


@compiled
def _look_at_clock(worker: Worker) -> None:
    worker.calls_until_look = _CALLS_BETWEEN_LOOKS
    read_wall_clock(worker.wall_clock)
    now = 1_000_000 * worker.wall_clock[0] + (worker.wall_clock[1] & lowest_bits(32))
    if abs(now - worker.asked_at) > _MICROSECONDS_BETWEEN_QUESTIONS:
        worker.asked_at = now
        if not ask_host(worker.device, ASK_TO_GO_ON, 0, 0):
            worker.launch.status = HALTED
    if worker.launch.logged_bytes > _MOST_LOGGED_BYTES:
        if not ask_host(worker.device, ASK_TO_REPORT, 0, 0):
            worker.launch.status = HALTED


@inlined
def allow_interrupt(worker: Worker) -> None:
    """Let Python run if it is time. Loops, calls and turns do so, since they may never end."""
    worker.calls_until_look -= 1
    if worker.calls_until_look < 0:
        _look_at_clock(worker)
