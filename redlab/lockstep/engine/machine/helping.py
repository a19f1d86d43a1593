"""Run a launch's blocks on several cores, with the result that one core would give.

The launch starts on its *main* worker. If its first blocks ran one at a time and did nothing of
the list below, each core gets a *helper*: a Worker and a Launch of its own, on the same memory.
Helpers run batches of consecutive blocks. They load and store at once, but only *log* whatever
depends on the order of blocks, and the logs are applied to the main launch in that order
(`events.helper_reports`). All accesses to global memory go through one screen. So if it finds no
suspect, no block can have seen another, and each has done just what it would have done alone.

Whatever else could tie two blocks together calls `require_one_core`: two resident blocks, an
atomic whose result is used, printing, a question to the host, or exact lines of global memory.
Then execution/helpers.py gives up, and the launch starts again on one core.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import clear_last, is_null, let_others_run, swap_in
from redlab.lockstep.engine.dialect.structs import U8, Ptr
from redlab.lockstep.engine.machine.state import Launch


@inlined
def is_helper(launch: Launch) -> bool:
    return not is_null(launch.main)


@inlined
def require_one_core(launch: Launch) -> None:
    launch.needs_one_core = 1
    if is_helper(launch):
        launch.status = codes.HALTED


@inlined
def note_logged(launch: Launch, size: int) -> None:
    """Count the bytes in a helper's logs. With too many, it waits for its turn to report."""
    launch.logged_bytes += size


@inlined
def main_of(launch: Launch) -> Launch:
    return launch.main if is_helper(launch) else launch


@inlined
def lock(flag: Ptr[U8]) -> None:
    while swap_in(flag, 1):
        let_others_run()


@inlined
def unlock(flag: Ptr[U8]) -> None:
    clear_last(flag)
