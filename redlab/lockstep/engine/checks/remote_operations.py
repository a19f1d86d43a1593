"""What the ISA leaves undefined about an operation on another block, or one that needs another."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import COPY_TO_OWN_BLOCK
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.primitives import address
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, Mbarrier
from redlab.lockstep.engine.machine.faults import Wording, cause, report, report_in_full
from redlab.lockstep.engine.machine.state import Warp, Worker

STORE_WITHOUT_CLUSTER = cause(
    "asynchronous store without a cluster",
    Wording(
        "out-of-bounds",
        "error",
        "{instruction} is undefined in a launch whose clusters have only one block",
        "launch in clusters of two or more blocks, or use an ordinary store and an arrival",
    ),
)
REDUCTION_IN_OWN_BLOCK = cause(
    "asynchronous reduction in its own block",
    Wording(
        "out-of-bounds",
        "error",
        "{instruction} is undefined on the shared memory of its own block",
        "use an ordinary atomic there, and red.async only for the cluster's other blocks",
    ),
)
COPY_IN_OWN_BLOCK = cause(
    "bulk copy within its own block",
    Wording(
        "out-of-bounds",
        "error",
        "{instruction} must go to the shared memory of another block",
        "copy within a block by ordinary loads and stores",
    ),
)
REMOTE_TOKEN = cause(
    "token of a remote arrival",
    Wording(
        "out-of-bounds",
        "error",
        "an arrival on the mbarrier of another block cannot return a token",
        "give it the sink _ as its result; only the mbarrier's own block can wait on it",
    ),
)


@handles(events.copy_starts)
@compiled
def check_asynchronous_store(worker: Worker, copy: AsyncCopy) -> None:
    """Report an `st.async` or a `red.async` that PTX ISA 9.7.9.12 or 9.7.13.7 leaves undefined."""
    target = copy.target
    if copy.kind != codes.ASYNC_STORE:
        return
    is_reduction = (worker.program.code[target.pc].access.flags & codes.UPDATES) != 0
    if worker.launch.cluster_blocks == 1:
        report(worker.launch, copy.warp, copy.lanes, STORE_WITHOUT_CLUSTER, target.pc)
    elif is_reduction and target.size and target.buffer.block == address(copy.warp.block):
        report(worker.launch, copy.warp, copy.lanes, REDUCTION_IN_OWN_BLOCK, target.pc)


@handles(events.copy_starts)
@compiled
def check_bulk_copy(worker: Worker, copy: AsyncCopy) -> None:
    """Report a bulk copy from shared memory to that of its own block (PTX ISA 9.7.9.25.4.1)."""
    if copy.kind != codes.BULK_TRACKED or copy.source.size == 0 or copy.target.size == 0:
        return
    if address(copy.source.buffer) == address(copy.target.buffer):
        pc = copy.target.pc
        report_in_full(
            worker.launch, copy.warp, copy.lanes, COPY_IN_OWN_BLOCK, pc, 0, 0, COPY_TO_OWN_BLOCK, 0
        )


@handles(events.mbarrier_arrives)
@compiled
def check_token(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    """Report an arrival at another block's mbarrier that asks for a token (PTX ISA 9.7.13.15.13)."""
    is_remote = address(mbarrier.block) != address(warp.block)
    if is_remote and worker.program.code[pc].signal.asks_for_token:
        report(worker.launch, warp, lanes, REMOTE_TOKEN, pc)
