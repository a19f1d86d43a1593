"""The one function that Python calls."""

from redlab.lockstep.codes import RUNNING
from redlab.lockstep.engine.heap import release_all
from redlab.lockstep.engine.scheduler import play_round
from redlab.lockstep.native.primitives import pointer_to
from redlab.lockstep.state import Machine

_as_machine = pointer_to(Machine)


def drive(machine_address: int, steps: int) -> None:
    """Run for about this many steps, then return so that Ctrl-C is seen. 0 frees the machine."""
    m = _as_machine(machine_address)
    if steps == 0:
        release_all(m)
    limit = m.steps + steps
    while m.status == RUNNING and m.steps < limit:
        play_round(m)
