"""Mark the plain loads that are the first guess of a compare-and-swap loop, and nothing else.

Such a load races, so its value may be stale. That is harmless only if the compare-and-swap checks
everything that is made of it. So the value is followed forwards, through three stages:

- FRESH until the compare-and-swap. It may go into that one's operands, but into no other effect.
- TRIED after it. If the loop now ends, the guess was right, and the value may go anywhere.
- STALE once the loop goes round again. The guess was wrong, so any effect of it is a fault.
"""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from redlab.ir import operations as ops
from redlab.ir.callees import Callees
from redlab.ir.control_dependence import controlling_blocks
from redlab.ir.dataflow import LOCAL_MEMORY, DataFlow
from redlab.ir.functions import BasicBlock, Function, operations_of, predecessors_of, reachable
from redlab.ir.idioms import exit_guards, racing_loads
from redlab.ir.layout import Space
from redlab.ir.liveness import RegisterSet, contains, live_in
from redlab.ir.operands import ZERO, Operand, Register

_FRESH = 1
_TRIED = 2
_STALE = 4
_PAST_SWAP = _TRIED | _STALE

_Cell = Register | int  # or the local address of a byte of a call's arguments or results
_Stages = dict[_Cell, int]  # flags, since paths meet. What owes nothing to the seed is left out


class _ReusedError(Exception):
    """The seed's value has an effect that the compare-and-swap does not check."""


@dataclass(eq=False)
class _RetryLoop:
    header: BasicBlock
    blocks: set[BasicBlock]
    body: list[ops.Operation]
    swap: ops.Operation


def mark_seeds(function: Function, callees: Callees) -> None:
    loops = _retry_loops(function, callees)
    if not loops:
        return
    facts = _Facts(function, callees)
    seeded: dict[ops.Load, list[_RetryLoop]] = {}
    for loop in loops:
        for load in racing_loads(facts.flow.writers(facts.flow.feeding(_expected(loop.swap)))):
            if not (load.order.is_strong or load.is_noncoherent):
                seeded.setdefault(load, []).append(loop)
    for load, own_loops in seeded.items():
        walk = _Walk(load, own_loops, facts)
        try:
            walk.follow()
        except _ReusedError:
            load.is_reused_seed = walk.reaches_swap
        else:
            load.is_seed = walk.reaches_swap
            load.is_tested_seed = walk.reaches_swap and walk.is_tested


def _expected(swap: ops.Operation) -> list[Operand]:
    if isinstance(swap, ops.Atomic):
        return [swap.operands[0], *swap.upper_operands[:1]]
    return [LOCAL_MEMORY]  # which a call's arguments and results pass through


def _found(swap: ops.Operation) -> list[Register]:
    return swap.writes() if isinstance(swap, ops.Atomic) else [LOCAL_MEMORY]


def _retry_loops(function: Function, callees: Callees) -> list[_RetryLoop]:
    """For each compare-and-swap, the innermost loop whose end depends on its outcome."""
    loops: dict[ops.Operation, _RetryLoop] = {}
    for latch in function.blocks:  # inner ones come first
        body = operations_of(latch.loop)
        swaps = [o for o in body if callees.swaps(o) and o not in loops]
        deciding = DataFlow(body).feeding(exit_guards(latch)) if swaps else set()
        for swap in swaps:
            if not deciding.isdisjoint(_found(swap)):
                loops[swap] = _RetryLoop(latch.loop[0], {latch, *latch.loop}, body, swap)
    return list(loops.values())


class _Facts:
    """What the search for seeds needs to know about a whole function."""

    def __init__(self, function: Function, callees: Callees) -> None:
        self.callees = callees
        self.blocks = function.blocks
        self.flow = DataFlow(operations_of(function.blocks))
        self.live: dict[BasicBlock, RegisterSet] = live_in(function.blocks)
        self.block_of = {o: block for block in function.blocks for o in block.operations}
        self.predecessors = predecessors_of(function.blocks)

    @functools.cached_property
    def _controlling(self) -> dict[BasicBlock, list[BasicBlock]]:
        return controlling_blocks(self.blocks)

    def steered_by(self, branch: BasicBlock) -> set[BasicBlock]:
        """The blocks that run, or do not, depending on this one's way out."""
        steered: set[BasicBlock] = set()
        for block in self.blocks:  # in an order in which all edges but a latch's go forward
            if any(b is branch or b in steered for b in self._controlling[block]):
                steered.add(block)
        return steered


def _bytes_of(places: Iterable[range]) -> list[_Cell]:
    return [byte for place in places for byte in place]


def _own_bytes(operation: ops.Operation) -> list[_Cell]:
    """The local addresses that an operation accesses, if they are fixed."""
    if isinstance(operation, ops.MemoryOperation) and operation.space == Space.LOCAL:
        if operation.base is ZERO:
            return list(range(operation.offset, operation.offset + operation.width))
    return []


def _cells_read(operation: ops.Operation) -> list[_Cell]:
    cells: list[_Cell] = [*operation.reads()]
    if isinstance(operation, ops.Call):
        return cells + _bytes_of(operation.arguments)
    if isinstance(operation, ops.Return):
        return cells + _bytes_of(operation.results)
    return cells + _own_bytes(operation) if isinstance(operation, ops.Load) else cells


def _cells_written(operation: ops.Operation) -> list[_Cell]:
    if isinstance(operation, ops.Call):
        return _bytes_of(operation.results)
    return _own_bytes(operation) if isinstance(operation, ops.Store) else [*operation.writes()]


def _stage_of(stages: _Stages, cells: Iterable[object]) -> int:
    stage = 0
    for cell in cells:
        if isinstance(cell, (Register, int)):
            stage |= stages.get(cell, 0)
    return stage


def _changed(stages: _Stages, old: int, new: int) -> _Stages:
    """The stages, with the flag `old` replaced by `new` wherever it is set."""
    changed = {c: (stage & ~old) | new if stage & old else stage for c, stage in stages.items()}
    return {cell: stage for cell, stage in changed.items() if stage}


class _Walk:
    """Follows one load's value to a fixed point."""

    def __init__(self, seed: ops.Load, loops: Sequence[_RetryLoop], facts: _Facts) -> None:
        self._seed = seed
        self._loops = loops
        self._facts = facts
        self._found = {register for loop in loops for register in _found(loop.swap)}
        self._steered: set[BasicBlock] = set()  # by a test of the fresh value
        self._at_start: dict[BasicBlock, _Stages] = {facts.block_of[seed]: {}}
        self._pending = [facts.block_of[seed]]
        self.reaches_swap = False
        self.is_tested = False

    def follow(self) -> None:
        """Follow the value, and raise _ReusedError if it has an effect that is not checked.

        The walk goes on past a reuse, to learn whether the value reaches a compare-and-swap at all.
        """
        reuse = None
        while self._pending:
            block = self._pending.pop()
            stages = dict(self._at_start.get(block, {}))
            for operation in block.operations:
                try:
                    stages = self._step(operation, block, stages)
                except _ReusedError as error:
                    reuse = error
            is_tested = bool(_stage_of(stages, [block.last.guard]) & _FRESH)
            for successor in block.successors:
                self._go(block, successor, stages, is_tested)
        if reuse or (self.is_tested and not any(map(self._repeats_test, self._loops))):
            raise reuse or _ReusedError

    def _step(self, operation: ops.Operation, block: BasicBlock, stages: _Stages) -> _Stages:
        stage = _stage_of(stages, _cells_read(operation))
        if operation is self._seed:
            stage = _FRESH
        elif self._tries_seed(operation, stages):
            self.reaches_swap = True
            if stage & _PAST_SWAP:
                raise _ReusedError  # a retry offers what it made of the first guess
            stages = _changed(stages, _FRESH, _TRIED)
            stage = 0
        elif isinstance(operation, (ops.Branch, ops.Exit, ops.Return)):
            self._branch(operation, block, stages)
        elif self._only_computes(operation):
            stage = self._without_outcome(operation, block, stage)
            stage |= _FRESH if block in self._steered else 0
        elif stage & _STALE or (stage & _FRESH and not self._is_redone(operation, block)):
            raise _ReusedError
        else:
            stage = 0
        for cell in _cells_written(operation):
            kept = 0 if operation.guard is None else stages.get(cell, 0)
            stages[cell] = stage | kept
        return stages

    def _tries_seed(self, operation: ops.Operation, stages: _Stages) -> bool:
        if not self._facts.callees.swaps(operation):
            return False
        is_call = isinstance(operation, ops.Call)
        guess = _cells_read(operation) if is_call else _expected(operation)
        return bool(_stage_of(stages, guess) & _FRESH)

    def _only_computes(self, operation: ops.Operation) -> bool:
        if isinstance(operation, ops.Store):
            return bool(_own_bytes(operation))
        is_lookup = isinstance(operation, (ops.Load, ops.Collective))
        return is_lookup or self._facts.callees.is_pure(operation)

    def _follows_swap(self, operand: Operand) -> bool:
        return not self._found.isdisjoint(self._facts.flow.feeding([operand]))

    def _without_outcome(self, operation: ops.Operation, block: BasicBlock, stage: int) -> int:
        """The stage of a result, less what only stands for the compare-and-swap's outcome.

        Comparing the guess with what was found, and choosing by that, is how a loop retries.
        """
        if not (stage & _PAST_SWAP and isinstance(operation, ops.Compute)):
            return stage
        opcode = operation.source.opcode
        is_in_loop = any(block in loop.blocks for loop in self._loops)
        if opcode == "setp" and is_in_loop and any(map(self._follows_swap, operation.operands)):
            return stage & _FRESH
        if opcode == "selp" and self._follows_swap(operation.operands[-1]):
            return stage & ~_TRIED
        return stage

    def _is_redone(self, operation: ops.Operation, block: BasicBlock) -> bool:
        """Whether each retry overwrites this store, as when a node is linked in before a push."""
        if not isinstance(operation, ops.Store) or operation.guard or operation.order.is_strong:
            return False
        for loop in self._loops:
            within = DataFlow(loop.body)
            sources = within.writers(within.feeding(operation.values))
            is_of_guess = all(load is self._seed for load in racing_loads(sources))
            is_fixed = not within.writers(ops.registers_among([operation.base]))
            if block is self._facts.block_of[loop.swap] and is_fixed and is_of_guess:
                return True
        return False

    @functools.cached_property
    def _before_swap(self) -> set[BasicBlock]:
        """The blocks from whose start a lane may get to a swap without loading the seed again."""
        loading = {self._facts.block_of[self._seed]}
        swapping = {self._facts.block_of[loop.swap] for loop in self._loops}
        return reachable(
            swapping - loading, lambda block: set(self._facts.predecessors[block]) - loading
        )

    def _branch(self, branch: ops.Operation, block: BasicBlock, stages: _Stages) -> None:
        decider = _stage_of(stages, [branch.guard])
        returned = _stage_of(stages, _bytes_of(getattr(branch, "results", ())))
        if decider & _STALE or returned & (_FRESH | _STALE):
            raise _ReusedError
        if not decider & _FRESH:
            return
        ways = [successor in self._before_swap for successor in block.successors]
        if not any(ways):
            raise _ReusedError
        if not (all(ways) and isinstance(branch, ops.Branch)):
            self.is_tested = True
            return
        steered = self._facts.steered_by(block)
        for operation in operations_of(steered):
            if not (self._only_computes(operation) or self._facts.callees.swaps(operation)):
                raise _ReusedError
        self._pending += steered - self._steered
        self._steered |= steered

    def _go(self, block: BasicBlock, to: BasicBlock, stages: _Stages, is_tested: bool) -> None:
        if is_tested and to not in self._before_swap:
            stages = _changed(stages, _FRESH, 0)  # it stands for a failed swap's result
        for loop in self._loops:
            if to is loop.header:
                stages = _changed(stages, _TRIED, _STALE)
            elif block in loop.blocks and to not in loop.blocks:
                stages = _changed(stages, _TRIED, 0)
        live = self._facts.live[to]
        known = self._at_start.setdefault(to, {})
        before = dict(known)
        for cell, stage in stages.items():
            if stage and (isinstance(cell, int) or contains(live, cell)):
                known[cell] = known.get(cell, 0) | stage
        if known != before:
            self._pending.append(to)

    def _repeats_test(self, loop: _RetryLoop) -> bool:
        """Whether each retry, too, compares the latest value with something of the thread's own."""

        def is_latest(operand: Operand) -> bool:
            is_seed = not self._facts.flow.feeding([operand]).isdisjoint(self._seed.writes())
            return is_seed or self._follows_swap(operand)

        for operation in loop.body:
            is_comparison = operation.source.opcode in ("setp", "min", "max")
            if is_comparison and isinstance(operation, ops.Compute):
                if len(set(map(is_latest, operation.operands))) > 1:
                    return True
        return False
