"""Mark the volatile loads that a loop waits for.

A poll reads one place again and again, until it holds some value. A loop with a barrier can wait
only for other blocks, since within its own it could have used the barrier.
"""

import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from redlab.ir import operations as ops
from redlab.ir.callees import Callees, is_volatile_load
from redlab.ir.dataflow import LOCAL_MEMORY, DataFlow, passes_values_on
from redlab.ir.functions import BasicBlock, Function, operations_of, predecessors_of, reachable
from redlab.ir.idioms import exit_guards, racing_loads
from redlab.ir.layout import Space
from redlab.ir.liveness import RegisterSet, contains, live_in
from redlab.ir.operands import Operand, Register

_SHARED_MEMORY = Register(-2, "shared memory", 64)
_LEAST_UNROLLED = 3  # two looks at one place are as likely a check and a second check


def mark_polls(function: Function, callees: Callees) -> None:
    _mark_unrolled(operations_of(function.blocks))
    latches = [
        latch
        for latch in function.blocks
        if any(
            is_volatile_load(o) or callees.loads_returned_by(o) for o in operations_of(latch.loop)
        )
    ]
    if not latches:
        return
    facts = _Facts(function)
    for latch in latches:
        loop = _Loop(latch, facts)
        polls = [load for load in racing_loads(loop.body) if loop.waits_for(load)]
        polls += [first for poll in polls if (first := facts.first_look(poll, loop.body[0]))]
        returned = [load for call in loop.body for load in callees.loads_returned_by(call)]
        if returned and LOCAL_MEMORY in loop.deciding:
            polls += returned
        for poll in polls:
            poll.is_test_before_set = _place(poll) in facts.stored_places
            if loop.has_barrier:
                poll.polls_other_blocks = True
            else:
                poll.is_poll = True


def _mark_unrolled(operations: Sequence[ops.Operation]) -> None:
    """Mark the polls of a loop that was unrolled whole, so that one line repeats one test."""
    if sum(map(is_volatile_load, operations)) < _LEAST_UNROLLED:
        return
    attempts = defaultdict(list)
    loads: dict[Operand, ops.Load] = {}  # by result
    barriers = 0
    for operation in operations:
        barriers += _is_barrier(operation)
        if is_volatile_load(operation):
            loads[operation.results[0]] = operation
        elif isinstance(operation, ops.Compute) and operation.source.opcode == "setp":
            for load in filter(None, map(loads.get, operation.operands)):
                awaited = tuple(o for o in operation.operands if o not in load.results)
                attempts[_place(load), load.source.location, awaited, barriers].append(load)
    for alike in attempts.values():
        for load in alike if len(set(alike)) >= _LEAST_UNROLLED else ():
            load.is_poll = True


def _is_barrier(operation: ops.Operation) -> bool:
    return isinstance(operation, (ops.Barrier, ops.GridBarrier))


def _is_move(operation: ops.Operation) -> bool:
    return operation.source.opcode in ("mov", "selp")


def _place(access: ops.MemoryOperation) -> tuple[object, ...]:
    return access.base, access.space, access.offset, access.type.size


class _BlockFlow(DataFlow):
    """Data flow through shared memory and barriers' votes too, as when one thread polls for a block."""

    def inputs(self, operation: ops.Operation) -> list[Register]:
        if isinstance(operation, ops.Barrier):
            return operation.reads()
        if isinstance(operation, ops.Store) and operation.space == Space.SHARED:
            return ops.registers_among(operation.values)
        if isinstance(operation, ops.Load) and operation.space == Space.SHARED:
            return [_SHARED_MEMORY]
        return super().inputs(operation)

    def outputs(self, operation: ops.Operation) -> list[Register]:
        if isinstance(operation, ops.Store) and operation.space == Space.SHARED:
            return [_SHARED_MEMORY]
        return super().outputs(operation)


class _Facts:
    """What the search for polls needs to know about a whole function."""

    def __init__(self, function: Function) -> None:
        operations = operations_of(function.blocks)
        self._places = {operation: place for place, operation in enumerate(operations)}
        self._landmarks = [o for o in operations if _is_barrier(o) or is_volatile_load(o)]
        self.stored_places = {_place(o) for o in operations if isinstance(o, ops.Store)}
        self.live: dict[BasicBlock, RegisterSet] = live_in(function.blocks)

    def first_look(self, poll: ops.Load, loop_start: ops.Operation) -> ops.Load | None:
        """The load that makes a poll's first test, if the compiler has put that before the loop.

        Compilers turn `while (!flag)` into a test, and then a loop with another.
        """
        line = poll.source.location
        for load in self._volatile_loads_before(loop_start):
            is_same_line = line is not None and load.source.location == line
            if (is_same_line or _place(load) == _place(poll)) and not load.is_trusted:
                return load
        return None

    def _volatile_loads_before(self, operation: ops.Operation) -> Iterator[ops.Load]:
        """The volatile loads between the last barrier and an operation, the nearest first."""
        end = bisect.bisect_left(
            self._landmarks, self._places[operation], key=self._places.__getitem__
        )
        for index in reversed(range(end)):
            landmark = self._landmarks[index]
            if not isinstance(landmark, ops.Load):
                return
            yield landmark


class _Loop:
    def __init__(self, latch: BasicBlock, facts: _Facts) -> None:
        self._latch = latch
        self._facts = facts
        self.body = operations_of(latch.loop)
        self.has_barrier = any(map(_is_barrier, self.body))
        self._flow = _BlockFlow(self.body) if self.has_barrier else DataFlow(self.body)
        self._inside = {latch, *latch.loop}
        self._predecessors = predecessors_of(latch.loop)  # within one pass, so without the latch
        self.deciding = self._flow.feeding(self._guards_on_way_out())

    def _branches_before(self, block: BasicBlock) -> list[BasicBlock]:
        """The blocks from which a pass may go on to this one, or go round again without it."""
        leading = reachable([block], self._predecessors.__getitem__)
        return [
            other
            for other in leading - {block}
            if self._inside.issuperset(other.successors)
            and not leading.issuperset(other.successors)
        ]

    def _guards_on_way_out(self) -> list[Operand]:
        """The guards of the exits, and of the branches that lead to one or set a flag for one.

        In `while (*lock || atomicCAS(...))` the load decides only whether the exit is reached.
        """
        guards = exit_guards(self._latch)
        flags = set(filter(_is_move, self._flow.writers(self._flow.feeding(guards))))
        for block in self._latch.loop:
            is_exit = not self._inside.issuperset(block.successors)
            if is_exit or not flags.isdisjoint(block.operations):
                tests = (other.last.guard for other in self._branches_before(block))
                guards += (test for test in tests if test is not None)
        return guards

    def waits_for(self, load: ops.Load) -> bool:
        if not is_volatile_load(load) or self._writes_back(load):
            return False
        if self._is_invariant([load.base]):
            return self._ends_loop(load)
        return self._holds_itself_back(load)

    def _is_fed_by(self, load: ops.Load, operands: Iterable[Operand]) -> bool:
        return not self._flow.feeding(operands).isdisjoint(load.writes())

    def _writes_back(self, load: ops.Load) -> bool:
        """Whether the loop stores to a load's place what it made of the load, and so is not waiting."""
        stores = (o for o in self.body if isinstance(o, ops.Store) and _place(o) == _place(load))
        return any(self._is_fed_by(load, store.values) for store in stores)

    def _advances(self, register: Register) -> bool:
        """Whether each pass computes a register from what the pass before left in it."""
        live = self._facts.live[self._latch.loop[0]]
        if not contains(live, register):
            return False
        writers = self._flow.writers(self._flow.feeding([register]))
        computing = (writer for writer in writers if not _is_move(writer))
        return any(register in self._flow.feeding(self._flow.inputs(o)) for o in computing)

    def _is_invariant(
        self, operands: Sequence[Operand], but_for: Collection[ops.Operation] = ()
    ) -> bool:
        """Whether these values are the same in each pass, but for what some loads read."""
        registers = self._flow.feeding(operands)
        for writer in self._flow.writers(registers):
            if not (writer in but_for or passes_values_on(writer) or self._flow.inputs(writer)):
                return False
        return not any(map(self._advances, registers))

    def _ends_loop(self, load: ops.Load) -> bool:
        """Whether a comparison that only memory can change decides on leaving.

        A loop that counts up to a volatile bound is no poll: its comparison changes anyway.
        """
        deciding = self._flow.writers(self.deciding)
        loads = {operation for operation in deciding if isinstance(operation, ops.Load)}
        return any(
            operation.source.opcode == "setp"
            and self._is_fed_by(load, operation.reads())
            and self._is_invariant(operation.reads(), but_for=loads)
            for operation in deciding
        )

    def _holds_itself_back(self, load: ops.Load) -> bool:
        """Whether a comparison of a load's value decides if the next pass moves to another address."""
        writers = self._flow.writers(self._flow.feeding([load.base]))
        comparisons = [o for o in writers if o.source.opcode == "setp"]
        for block in self._latch.loop:
            if not set(block.operations).isdisjoint(writers):
                comparisons += [other.last for other in self._branches_before(block)]
        return any(self._is_fed_by(load, comparison.reads()) for comparison in comparisons)
