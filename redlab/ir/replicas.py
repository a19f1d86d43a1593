"""Find the loads that can matter only in some threads, picked by their index in the block.

usage.py follows a value through one basic block. Triton's replicated values also pass through
loops, branches, calls and shuffles before the one thread that owns an element stores it. That thread is
picked by a predicate of `%tid` alone, which can be computed as the kernel starts.

The analysis goes backwards from every effect, through values and through the branches that decide
whether a block runs. Between blocks it ignores the order of operations, so it may find a use that no run has, and
never misses one. A collective shares its value, so then a use in any lane counts for the warp.
"""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from redlab.ir import operations as ops
from redlab.ir.callees import Callees, may_wait
from redlab.ir.control_dependence import controlling_blocks
from redlab.ir.dataflow import LOCAL_MEMORY, DataFlow
from redlab.ir.functions import BasicBlock, Function, operations_of
from redlab.ir.idioms import racing_loads
from redlab.ir.layout import Space
from redlab.ir.operands import LANE, PREDICATE, THREAD, WARP, Constant, Operand, Register

MAX_BLOCKS = 2048  # post-dominators take quadratic space
_MAX_WAYS = 4
_MAX_NESTING = 4  # of the `and` and `or` in a guard
_MAX_DEPTH = 32  # of the arithmetic that a test of the index is made of

_Test = tuple[Register, bool]  # a predicate of the thread's index, and whether it is negated
# Any value of a register, the one that an operation gives, or the fact that a block runs
_Node = Register | ops.Operation | BasicBlock


class _Use(NamedTuple):
    """The threads that use a value: those that pass all the tests of one of these ways."""

    ways: frozenset[frozenset[_Test]]
    is_warp_wide: bool = False


_NEVER = _Use(frozenset())
_ALWAYS = _Use(frozenset([frozenset()]))


def mark_replicated_loads(function: Function, callees: Callees) -> None:
    if len(function.blocks) > MAX_BLOCKS:
        return
    operations = operations_of(function.blocks)
    loads = [load for load in racing_loads(operations) if load.is_plain and load.used_if is None]
    writes = [o for o in operations if isinstance(o, (ops.Store, ops.Atomic)) and o.guard]
    if not (loads and writes):
        return
    tests = _IndexTests(operations)
    if not any(map(tests.of_guard, writes)):
        return
    uses = _find_uses(function, tests, callees)
    prologue = _Prologue(function, tests)
    for load in loads:
        use = functools.reduce(_either, (uses[register] for register in load.writes()), _NEVER)
        own = tests.of_guard(load)  # the other lanes do not even load
        if use.ways and not any(way <= own for way in use.ways):
            load.used_if = prologue.predicate_of(use.ways)
            load.is_used_by_warp = use.is_warp_wide
    if prologue.operations:
        function.blocks.insert(0, BasicBlock(prologue.operations, fallthrough=function.blocks[0]))


def _either(one: _Use, other: _Use) -> _Use:
    ways = one.ways | other.ways
    if frozenset() in ways or len(ways) > _MAX_WAYS:
        return _ALWAYS
    return _Use(ways, one.is_warp_wide or other.is_warp_wide)


class _IndexTests:
    """Finds the registers that hold a function of the thread's index, and nothing else."""

    def __init__(self, operations: Sequence[ops.Operation]) -> None:
        self._flow = DataFlow(operations)
        self._is_of_index: dict[Operand, bool] = dict.fromkeys((LANE, WARP, *THREAD), True)

    def only_writer(self, operand: Operand) -> ops.Compute | None:
        """The arithmetic that gives a register its value. LLVM may repeat it on several paths."""
        writers = self._flow.writers([operand]) if isinstance(operand, Register) else []
        computes = [w for w in writers if isinstance(w, ops.Compute) and w.guard is None]
        if not computes or len(computes) < len(writers):
            return None
        first = computes[0]
        is_alike = all(
            (other.arithmetic, other.operands) == (first.arithmetic, first.operands)
            for other in computes[1:]
        )
        return first if is_alike else None

    def of_guard(self, operation: ops.Operation) -> frozenset[_Test]:
        """Tests that every thread which runs an operation passes."""
        if operation.guard is None:
            return frozenset()
        return self._implied_by(operation.guard, operation.is_guard_negated, 0)

    def _implied_by(self, predicate: Operand, is_negated: bool, depth: int) -> frozenset[_Test]:
        writer = self.only_writer(predicate)
        if writer is None or depth > _MAX_NESTING:
            return frozenset()
        if self._depends_only_on_index(predicate, 0):
            assert isinstance(predicate, Register)
            return frozenset([(predicate, is_negated)])
        if writer.arithmetic.mnemonic != ("or.pred" if is_negated else "and.pred"):
            return frozenset()
        first, second = (self._implied_by(o, is_negated, depth + 1) for o in writer.operands)
        return first | second

    def _depends_only_on_index(self, operand: Operand, depth: int) -> bool:
        if operand not in self._is_of_index:
            self._is_of_index[operand] = isinstance(operand, Constant)  # which ends a cycle too
            if depth < _MAX_DEPTH and (writer := self.only_writer(operand)):
                self._is_of_index[operand] = all(
                    self._depends_only_on_index(inner, depth + 1) for inner in writer.operands
                )
        return self._is_of_index[operand]


def _find_uses(function: Function, tests: _IndexTests, callees: Callees) -> dict[_Node, _Use]:
    uses: dict[_Node, _Use] = defaultdict(lambda: _NEVER)
    # Whatever uses a node uses these too. The flag says that it may do so from another lane.
    made_of: dict[_Node, list[tuple[_Node, bool]]] = defaultdict(list)
    controlling = controlling_blocks(function.blocks)
    for block in function.blocks:
        for branch in controlling[block]:
            deciding: list[_Node] = [branch, *branch.last.reads()]
            made_of[block] += [(node, False) for node in deciding]
        # LLVM starts one loop variable as a copy of another, which must not tie them together.
        latest: dict[Register, _Node] = {}
        for operation in block.operations:
            needs: list[_Node] = [block, *(latest.get(r, r) for r in operation.reads())]
            if _may_read_local_memory(operation):
                needs.append(LOCAL_MEMORY)
            made_of[operation] += [(node, isinstance(operation, ops.Collective)) for node in needs]
            if _may_write_local_memory(operation):
                made_of[LOCAL_MEMORY].append((operation, False))
            for result in operation.writes():
                made_of[result].append((operation, False))
                is_replaced = isinstance(operation, ops.Compute) and operation.guard is None
                latest[result] = operation if is_replaced else result
            if _has_effect(operation, callees):
                effect = _Use(frozenset([tests.of_guard(operation)]))
                uses.update({node: _either(uses[node], effect) for node in needs})
    # Waiting is an effect.
    uses.update({block: _ALWAYS for block in function.blocks if may_wait(block)})

    pending = list(uses)
    while pending:
        use = uses[node := pending.pop()]
        for needed, is_shared in made_of[node]:
            wider = _either(uses[needed], use._replace(is_warp_wide=True) if is_shared else use)
            if wider != uses[needed]:
                uses[needed] = wider
                pending.append(needed)
    return uses


def _may_read_local_memory(operation: ops.Operation) -> bool:
    if isinstance(operation, ops.MemoryOperation):
        return operation.space in (Space.LOCAL, Space.GENERIC) and bool(operation.writes())
    return isinstance(operation, (ops.Call, ops.Return, ops.CopyLocal, ops.Print))


def _may_write_local_memory(operation: ops.Operation) -> bool:
    if isinstance(operation, ops.Store):
        return operation.space in (Space.LOCAL, Space.GENERIC)
    return isinstance(operation, (ops.Call, ops.CopyLocal))


def _has_effect(operation: ops.Operation, callees: Callees) -> bool:
    """Whether an operation does more than give results and pick the next block."""
    shares_values = isinstance(operation, (ops.Shuffle, ops.Vote, ops.Redux))
    return not (callees.is_pure(operation) or shares_values or isinstance(operation, ops.Exit))


class _Prologue:
    """Computes predicates at the start of the kernel, in operations that the counters leave out."""

    def __init__(self, function: Function, tests: _IndexTests) -> None:
        self._function = function
        self._tests = tests
        self._known: dict[object, Operand] = {}
        self.operations: list[ops.Operation] = []

    def predicate_of(self, ways: frozenset[frozenset[_Test]]) -> Operand:
        if ways not in self._known:
            # Sorted, so that the same PTX always gives the same operations
            ordered = sorted(
                sorted((r.number, is_negated) for r, is_negated in way) for way in ways
            )
            passes = [self._join("and.pred", [self._test(*t) for t in way]) for way in ordered]
            self._known[ways] = self._join("or.pred", passes)
        return self._known[ways]

    def _test(self, number: int, is_negated: bool) -> Operand:
        value = self._copy(self._function.registers[number])
        return self._logic("not.pred", [value]) if is_negated else value

    def _copy(self, operand: Operand) -> Operand:
        writer = self._tests.only_writer(operand)
        if writer and operand not in self._known:
            operands = [self._copy(inner) for inner in writer.operands]
            self._known[operand] = self._compute(writer.arithmetic, operands)
        return self._known.get(operand, operand)

    def _join(self, mnemonic: str, values: list[Operand]) -> Operand:
        return functools.reduce(lambda a, b: self._logic(mnemonic, [a, b]), values)

    def _logic(self, mnemonic: str, operands: list[Operand]) -> Operand:
        types = (PREDICATE,) * len(operands)
        return self._compute(ops.Arithmetic(mnemonic, types, PREDICATE), operands)

    def _compute(self, arithmetic: ops.Arithmetic, operands: list[Operand]) -> Operand:
        registers = self._function.registers
        source = self._function.blocks[0].operations[0].source
        result = Register(len(registers), f"temporary {len(registers)}", 64, is_temporary=True)
        registers.append(result)
        self.operations.append(ops.Compute(source, arithmetic, result, operands))
        return result
