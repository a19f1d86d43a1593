"""The one compiled function that Python calls."""

from redlab.lockstep.engine import listeners  # noqa: F401 (they subscribe to the machine's events)
from redlab.lockstep.engine.dialect.heap import release_all
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.primitives import pointer_to
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import is_running
from redlab.lockstep.engine.machine.scheduler import play_round
from redlab.lockstep.engine.machine.state import Worker

RUN, FREE = range(2)

_as_worker = pointer_to(Worker)


@compiled
def drive(worker_address: int, command: int) -> None:
    """RUN a launch until it stops, or FREE its memory."""
    worker = _as_worker(worker_address)
    if command == FREE:
        release_all(worker.launch.heap)
        return
    events.launch_starts(worker)
    while is_running(worker.launch):
        play_round(worker)
    events.launch_ends(worker)
