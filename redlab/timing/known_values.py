"""What ptxas can prove of a kernel's addresses, on which some of its optimisations depend."""

from collections.abc import Sequence

from redlab.ir import operations as ops
from redlab.ir.operands import LANE, THREAD, Constant, FixedRow, Operand, ScratchRow

MOST_ALIGNMENT = 16


def uniform_addresses(operations: Sequence[ops.Operation]) -> set[int]:
    """The pcs of the accesses whose address is provably the same in all lanes of a warp."""
    pcs = set()
    varying: set[Operand] = {LANE, *THREAD}
    for pc, operation in enumerate(operations):
        if isinstance(operation, ops.MemoryOperation) and operation.base not in varying:
            pcs.add(pc)
        inputs = operation.operands_in(operation.input_fields)
        results = operation.operands_in(operation.RESULTS)
        if isinstance(operation, ops.Atomic) or not varying.isdisjoint(inputs):
            varying.update(results)
        elif not operation.guard:
            varying.difference_update(results)
    return pcs


def base_alignments(operations: Sequence[ops.Operation]) -> dict[int, int]:
    """By the pc of an access: the power of two, up to 16, that provably divides its base."""
    known: dict[Operand, int] = {}

    def alignment(row: Operand) -> int:
        if isinstance(row, Constant):
            return min(row.value & -row.value or MOST_ALIGNMENT, MOST_ALIGNMENT)
        return 1 if isinstance(row, FixedRow) else known.get(row, MOST_ALIGNMENT)

    # A loop may lower what was known of a row, and so of all that is made of it.
    while True:
        before = dict(known)
        bases = {}
        for pc, operation in enumerate(operations):
            if isinstance(operation, ops.MemoryOperation):
                bases[pc] = alignment(operation.base)
            found = 1
            if isinstance(operation, ops.Compute):
                found = _of_result(operation, list(map(alignment, operation.operands)))
            for row in operation.operands_in(operation.RESULTS):
                limit = MOST_ALIGNMENT if isinstance(row, ScratchRow) else alignment(row)
                known[row] = min(found, limit)
        if known == before:
            return bases


def _of_result(operation: ops.Compute, alignments: list[int]) -> int:
    match operation.arithmetic.opcode, operation.operands:
        case "mov" | "cvt" | "add" | "sub" | "or" | "xor", _:
            return min(alignments)
        case "and", _:
            return max(alignments)
        case "mul" | "mad", _ if "hi" not in operation.source.modifiers:
            return min([alignments[0] * alignments[1], *alignments[2:]])
        case "shl", [_, Constant(value=shift)]:
            return alignments[0] << min(shift, MOST_ALIGNMENT)
    return 1
