"""The repeatable choices of a hostile schedule."""

from redlab.lockstep.engine.dialect.heap import scramble
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import shift_right
from redlab.lockstep.engine.machine.state import Worker


@inlined
def random_below(worker: Worker, bound: int) -> int:
    worker.random += 0x1E3779B97F4A7C15
    return (shift_right(scramble(worker.random), 32) * bound) >> 32
