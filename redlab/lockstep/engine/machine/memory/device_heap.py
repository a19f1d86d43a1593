"""A kernel's calls of malloc and free. The host keeps the heap, since it outlives the launch."""

from redlab.lockstep.engine.codes import (
    ALREADY_FREED,
    ASK_FREE,
    ASK_MALLOC,
    NOT_FROM_MALLOC,
    USED_AS_ADDRESS,
)
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.machine.device_state import ask_host
from redlab.lockstep.engine.machine.faults import Wording, cause, report
from redlab.lockstep.engine.machine.registers import require_defined, row, set_uniform
from redlab.lockstep.engine.machine.state import HABITS, Warp, Worker

DOUBLE_FREE = cause(
    "double free",
    Wording(
        "out-of-bounds",
        "error",
        "free of memory that has been freed already",
        "let exactly one thread free it, once",
    ),
)
INVALID_FREE = cause(
    "invalid free",
    Wording(
        "out-of-bounds",
        "error",
        "free of a pointer that malloc did not return",
        "pass the pointer unchanged; memory that the host allocated is the host's to free",
    ),
)


@compiled
def call_malloc(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    ins = worker.program.code[pc]
    require_defined(worker, warp, pc, ins.sources[0].row, lanes, USED_AS_ADDRESS)
    for lane in each(lanes):
        pointer = ask_host(worker.device, ASK_MALLOC, row(warp, ins.sources[0].row)[lane], pc)
        set_uniform(warp, ins.results[0].row, pointer, 1 << lane)


@compiled
def call_free(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    pointers = worker.program.code[pc].sources[0].row
    require_defined(worker, warp, pc, pointers, lanes, USED_AS_ADDRESS)
    for lane in each(lanes):
        answer = ask_host(worker.device, ASK_FREE, row(warp, pointers)[lane], pc)
        if answer == ALREADY_FREED:
            report(worker.launch, warp, 1 << lane, DOUBLE_FREE, pc)
        elif answer == NOT_FROM_MALLOC:
            report(worker.launch, warp, 1 << lane, INVALID_FREE, pc)
    for index in range(HABITS):  # since they may lead to what has been freed
        worker.habits[index].serial = 0
    worker.launch.changes += 1  # a thread may be waiting for malloc to succeed
