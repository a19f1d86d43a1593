"""Check the invariants that the passes and the engine rely on. A breach is a bug in redlab.

Operands
 1. A virtual register belongs to its function, and none is left once rows are assigned.
 2. A row has been handed out. No operation writes a fixed row, or reads the sink.
 3. A guard is a predicate.
 4. A scratch row is written, for all lanes, before it is read in the same block.

Operations
 5. A computation, an atomic and a redux have as many operands as their arithmetic takes.
 6. An access has at least one element, of 1, 2, 4 or 8 bytes. Alignments are powers of two.
 7. An atomic and a fence are at least relaxed.
 8. A barrier has a predicate and a result exactly if it is a reduction.
 9. A direct call names a function of the kernel, and a return names the function that it is in.
10. Of the operations that one PTX instruction became, at most one is counted.

Blocks
11. A function has a block, a block has an operation, and only its last may be a transfer.
12. A branch has one target, a table of branches at least one, and nothing else has any.
13. A block has a fallthrough exactly if lanes can pass its last operation. One that ends in an
    unsupported operation may go without.
14. Every edge leads to a block of the same function.

Order, which makes lanes reconverge when the lowest pc always runs first
15. Every edge leads to a later block, except that from a latch to its loop's header.
16. A latch is alone in its block and has no guard. Its loop is all the blocks from the header up
    to it, and loops nest.
17. Every block but the first is reached from an earlier one.
"""

from redlab.ir import operations as ops
from redlab.ir.dump import operation_text
from redlab.ir.flow import falls_through
from redlab.ir.functions import BasicBlock, Function
from redlab.ir.layout import is_power_of_two
from redlab.ir.operands import SINK, FixedRow, Operand, Register, Rows, ScratchRow
from redlab.ir.source import Source


class InvalidIR(AssertionError):
    """The lowering or a pass broke an invariant."""


def verify(function: Function, rows: Rows, function_count: int) -> None:
    """Raise InvalidIR at the first breach. `function_count` does not include the kernel's entry."""
    _Verifier(function, rows, function_count).run()


class _Verifier:
    def __init__(self, function: Function, rows: Rows, function_count: int) -> None:
        self._function = function
        self._rows = rows
        self._function_count = function_count
        self._places = {block: place for place, block in enumerate(function.blocks)}
        self._counted: set[Source] = set()
        # What is being checked, for the message
        self._block: BasicBlock | None = None
        self._operation: ops.Operation | None = None

    def run(self) -> None:
        blocks = self._function.blocks
        self._require(bool(blocks), "the function has no block")
        self._require(len(self._places) == len(blocks), "a block is listed twice")
        reached = {blocks[0]}
        for block in blocks:
            self._block = block
            self._operation = None
            self._require(bool(block.operations), "the block is empty")
            self._require(block in reached, "no earlier block leads here")
            self._check_operations(block)
            self._check_edges(block)
            self._check_order(block)
            reached.update(block.successors)

    def _require(self, holds: bool, problem: str) -> None:
        if holds:
            return
        where = self._function.name
        if self._block is not None:
            where += f", b{self._places[self._block]}"
        if self._operation is not None:
            line = self._operation.source.position.line
            where += f", `{operation_text(self._operation)}` from line {line}"
        raise InvalidIR(f"{where}: {problem}")

    def _check_operations(self, block: BasicBlock) -> None:
        filled: set[Operand] = set()
        for operation in block.operations:
            self._operation = operation
            self._check_operands(operation, filled)
            self._check_kind(operation)
            if isinstance(operation, ops.Transfer):
                self._require(operation is block.last, "a transfer is not last in its block")
            if isinstance(operation, ops.Latch):
                is_bare = len(block.operations) == 1 and operation.guard is None
                self._require(is_bare, "a latch is guarded or not alone in its block")
            if operation.is_counted:
                is_first = operation.source not in self._counted
                self._require(is_first, "its instruction is counted twice")
                self._counted.add(operation.source)

    def _check_operands(self, operation: ops.Operation, filled: set[Operand]) -> None:
        """Check an operation's operands. `filled` has what the block has written for all lanes."""
        results = operation.operands_in(operation.RESULTS)
        for operand in operation.operands_in(operation.input_fields):
            self._check_exists(operand)
            self._require(operand is not SINK, "it reads the sink")
            if isinstance(operand, ScratchRow):
                self._require(operand in filled, "it reads a scratch row that is not written yet")
        for operand in results:
            self._check_exists(operand)
            self._require(not isinstance(operand, FixedRow), "it writes a fixed row")
        guard = operation.guard
        if guard is None:
            filled.update(results)
        elif isinstance(guard, Register):
            self._require(guard.bits == 1 or guard.is_temporary, "its guard is not a predicate")

    def _check_exists(self, operand: Operand) -> None:
        if isinstance(operand, Register):
            self._require(not self._function.has_rows, "a virtual register has no row")
            is_own = self._function.registers[operand.number : operand.number + 1] == [operand]
            self._require(is_own, "a register belongs to another function")
        else:
            self._require(0 <= operand.number < self._rows.count, "a row was never handed out")

    def _check_kind(self, operation: ops.Operation) -> None:
        if isinstance(operation, ops.MemoryOperation):
            self._require(operation.count > 0, "it accesses no element")
            self._require(operation.type.bits in (8, 16, 32, 64), "no element has this size")
        if isinstance(operation, (ops.MemoryOperation, ops.Allocate)):
            self._require(is_power_of_two(operation.align), "its alignment is no power of two")
        if isinstance(operation, (ops.Atomic, ops.Fence)):
            is_weaker = operation.order in (ops.Order.WEAK, ops.Order.VOLATILE)
            self._require(not is_weaker, "its order is weaker than relaxed")
        match operation:
            case ops.Compute():
                self._check_arity(operation.arithmetic, len(operation.operands))
            case ops.Atomic():
                self._check_arity(operation.global_arithmetic, 1 + len(operation.operands))
                self._check_arity(operation.shared_arithmetic, 1 + len(operation.operands))
            case ops.Redux():
                self._check_arity(operation.arithmetic, 2)
            case ops.Barrier():
                has_parts = {operation.predicate is not None, operation.result is not None}
                fits = has_parts == {operation.kind.is_reduction}
                self._require(fits, "a predicate and a result go with a reduction, and only there")
            case ops.Call(callee=int(callee)):
                self._require(0 <= callee < self._function_count, "it calls no function")
            case ops.Return():
                is_own = operation.function == self._function.number
                self._require(is_own, "it returns from another function")

    def _check_arity(self, arithmetic: ops.Arithmetic, count: int) -> None:
        wanted = len(arithmetic.operand_types)
        self._require(
            count == wanted, f"{arithmetic.mnemonic} takes {wanted} operands, not {count}"
        )

    def _check_edges(self, block: BasicBlock) -> None:
        last = block.last
        count = len(block.targets)
        if isinstance(last, ops.BranchTable):
            self._require(count > 0, "a table of branches has no target")
        else:
            wanted = 1 if isinstance(last, ops.Branch) else 0
            self._require(count == wanted, f"the block has {count} targets, not {wanted}")
        if block.fallthrough is not None:
            self._require(falls_through(last), "no lane can take the block's fallthrough")
        elif not isinstance(last, ops.Unsupported):
            self._require(not falls_through(last), "lanes run off the end of the block")
        for successor in block.successors:
            self._require(successor in self._places, "an edge leaves the function")

    def _check_order(self, block: BasicBlock) -> None:
        place = self._places[block]
        if not isinstance(block.last, ops.Latch):
            self._require(not block.loop, "a loop ends in no latch")
            for successor in block.successors:
                self._require(self._places[successor] > place, "an edge goes back from no latch")
            return
        start = self._places[block.successors[0]]
        is_whole = start < place and block.loop == self._function.blocks[start:place]
        self._require(is_whole, "the loop is not the blocks from its header up to its latch")
        for inner in block.loop:
            if inner.loop:
                self._require(self._places[inner.loop[0]] >= start, "two loops overlap")
