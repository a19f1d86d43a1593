"""The one compiled function that Python calls."""

from redlab.lockstep.engine import listeners  # noqa: F401 (they subscribe to the events)
from redlab.lockstep.engine.dialect.heap import release_all
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import forget_faults, is_running
from redlab.lockstep.engine.machine.memory.deferred_atomics import carry_out_deferred
from redlab.lockstep.engine.machine.scheduler import play_round
from redlab.lockstep.engine.machine.state import Worker

START, RUN, TAKE_REPORT, TAKE_COUNTS, FORGET_FAULTS, END, FREE, FREE_SAVED_PAGES = range(8)


@compiled
def drive(worker: Worker, command: int, helper: Worker) -> None:
    """START a launch, RUN it until it stops, END it, and FREE its memory.

    The other commands let Python gather what helpers have done (see machine/helping.py).
    """
    launch = worker.launch
    if command == START:
        events.launch_starts(worker)
    elif command == RUN:
        while is_running(launch):
            play_round(worker)
    elif command == TAKE_REPORT:
        carry_out_deferred(worker, helper)
        events.helper_reports(worker, helper)
        helper.launch.logged_bytes = 0
    elif command == TAKE_COUNTS:
        launch.stack_peak = max(launch.stack_peak, helper.launch.stack_peak)
        events.helper_ends(worker, helper)
    elif command == FORGET_FAULTS:
        forget_faults(launch)
    elif command == END:
        events.launch_ends(worker)
    elif command == FREE:
        release_all(launch.heap)
    else:
        release_all(launch.common_heap)
