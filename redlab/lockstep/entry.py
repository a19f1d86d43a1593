"""The one compiled function that Python calls."""

import redlab.lockstep.checks  # noqa: F401 (they subscribe to the machine's events)
from redlab.lockstep.machine import events
from redlab.lockstep.machine.faults import is_running
from redlab.lockstep.machine.scheduler import play_round
from redlab.lockstep.machine.state import Worker
from redlab.lockstep.native.heap import release_all
from redlab.lockstep.native.primitives import pointer_to

RUN, FREE = range(2)

_as_worker = pointer_to(Worker)


def drive(worker_address: int, command: int) -> None:
    """RUN a launch until it stops, or FREE its memory."""
    worker = _as_worker(worker_address)
    if command == FREE:
        release_all(worker.launch.heap)
        return
    events.launch_starts(worker)
    while is_running(worker.launch):
        play_round(worker)
