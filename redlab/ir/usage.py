"""Find the loads whose value only some lanes use, and give each the predicate that tells which.

Triton runs `x[0:64] *= 2` on 128 threads by letting all of them load `x[t % 64]` and multiply, and
predicating the store off in the upper 64. Their loads race with the other threads' stores, but
cannot change the result. With `Load.used_if` the checker can treat them as unused.

The analysis goes backwards through one basic block. A value is used where a guard holds if all that
it reaches, through arithmetic, are accesses with that guard, or one side of the block's last
branch. Any other reader uses it in every lane, so a value that matters is never called unused.

Compilers often compute the predicate after the load. Its arithmetic is then moved before the load,
if that changes no value. Nothing is added, so a kernel runs as many operations as before.
"""

from typing import NamedTuple

from redlab.ir.functions import BasicBlock, Function
from redlab.ir.idioms import racing_loads
from redlab.ir.liveness import RegisterSet, contains, live_in
from redlab.ir.operands import Register
from redlab.ir.operations import Branch, Compute, Exit, Load, MemoryOperation, Operation, Return

MAX_MOVE = 1024  # in operations, which keeps the pass linear in a block's length


class _Use(NamedTuple):
    """The lanes that use a value: those where a predicate holds, or all if there is none."""

    predicate: Register | None = None
    is_negated: bool = False
    writer: Operation | None = None  # what gave the predicate that value; None if before the block


_ALWAYS = _Use()


def mark_partly_used_loads(function: Function) -> None:
    blocks = [block for block in function.blocks if _has_load_before_guard(block)]
    if not blocks:
        return
    live = live_in(function.blocks)
    for block in blocks:
        uses = _uses_of_loads(block, live)
        places = {operation: place for place, operation in enumerate(block.operations)}
        for load in sorted(uses, key=places.__getitem__):
            use = uses[load]
            is_ready = use.writer is None or places[use.writer] < places[load]
            if is_ready and (load.guard, load.is_guard_negated) == (use.predicate, use.is_negated):
                continue  # the other lanes do not even load
            if is_ready or _move_before(load, use, block, places):
                load.used_if = use.predicate
                load.is_used_if_negated = use.is_negated


def _has_load_before_guard(block: BasicBlock) -> bool:
    load = next(racing_loads(block.operations), None)
    if load is None:
        return False
    later = block.operations[block.operations.index(load) + 1 :]
    return any(operation.guard is not None for operation in later)


def _either(one: _Use | None, other: _Use | None) -> _Use | None:
    """Both uses together. None stands for no use."""
    if one is None or other is None:
        return one or other
    return one if one == other else _ALWAYS


def _guards(block: BasicBlock) -> dict[Operation, _Use]:
    """For each guarded operation, the lanes that run it."""
    writers: dict[Register, Operation] = {}
    guards = {}
    for operation in block.operations:
        if isinstance(guard := operation.guard, Register):
            guards[operation] = _Use(guard, operation.is_guard_negated, writers.get(guard))
        for register in operation.writes():
            writers[register] = operation
    return guards


def _ways_out(
    block: BasicBlock, guard: _Use | None, live: dict[BasicBlock, RegisterSet]
) -> list[tuple[RegisterSet, _Use]]:
    """For each successor, what is live there and which lanes go there."""
    if guard is None or not isinstance(block.last, (Branch, Exit, Return)):
        return [(live[successor], _ALWAYS) for successor in block.successors]
    assert block.fallthrough is not None
    staying = guard._replace(is_negated=not guard.is_negated)
    return [(live[block.fallthrough], staying), *((live[to], guard) for to in block.targets)]


def _uses_of_loads(block: BasicBlock, live: dict[BasicBlock, RegisterSet]) -> dict[Load, _Use]:
    """The block's plain loads whose values are used under one predicate only."""
    guards = _guards(block)
    ways_out = _ways_out(block, guards.get(block.last), live)
    uses: dict[Register, _Use | None] = {}  # of the value that each has at this point of the walk

    def use_of(register: Register) -> _Use | None:
        if register not in uses:
            uses[register] = None
            for registers, lanes in ways_out:
                if contains(registers, register):
                    uses[register] = _either(uses[register], lanes)
        return uses[register]

    candidates = {load for load in racing_loads(block.operations) if load.is_plain}
    found = {}
    for operation in reversed(block.operations):
        of_results = None
        for register in operation.writes():
            of_results = _either(of_results, use_of(register))
            if operation.guard is None:
                uses[register] = None
        if isinstance(operation, Compute):
            of_inputs = of_results
        elif isinstance(operation, MemoryOperation):
            of_inputs = guards.get(operation, _ALWAYS)
        else:
            of_inputs = _ALWAYS
        for register in operation.reads():
            use = _ALWAYS if register is operation.guard else of_inputs
            uses[register] = _either(use_of(register), use)
        if isinstance(operation, Load) and operation in candidates:
            if of_results is not None and of_results != _ALWAYS:
                found[operation] = of_results
    return found


def _move_before(load: Load, use: _Use, block: BasicBlock, places: dict[Operation, int]) -> bool:
    """Move the computation of the predicate before the load. Returns whether that was possible."""
    assert use.predicate is not None and use.writer is not None
    start = places[load]
    end = places[use.writer] + 1
    if end - start > MAX_MOVE:
        return False
    moved: list[Operation] = []
    staying: list[Operation] = []
    needed = {use.predicate}  # what the moved operations take from before this point
    overwritten: set[Register] = set()  # what they write
    for operation in reversed(block.operations[start:end]):
        reads = operation.reads()
        writes = operation.writes()
        if needed.isdisjoint(writes):
            # Past a barrier or a collective, the same lanes might not all arrive.
            can_be_passed = isinstance(operation, (Compute, MemoryOperation))
            if not can_be_passed or not overwritten.isdisjoint([*reads, *writes]):
                return False
            staying.append(operation)
        elif isinstance(operation, Compute) and operation.guard is None:
            needed = needed.difference(writes).union(reads)
            overwritten.update(writes)
            moved.append(operation)
        else:
            return False
    block.operations[start:end] = [*reversed(moved), *reversed(staying)]
    for place in range(start, end):
        places[block.operations[place]] = place
    return True
