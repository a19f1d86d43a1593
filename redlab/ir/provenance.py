"""Find which of a launch's values the addresses of its global writes can be derived from.

An array that none of them points into is only read, so its reads need no record. The analysis
follows pointers through sums and copies. It gives up where one may have come out of memory.
It overlooks stores through tensor maps, whose arrays are seldom read first. The engine checks that.
"""

from typing import TypeGuard

from redlab.ir import operations as ops
from redlab.ir.async_operations import CopyTarget
from redlab.ir.dataflow import DataFlow
from redlab.ir.functions import Function, operations_of
from redlab.ir.layout import Space
from redlab.ir.operands import Constant, FixedRow, Operand, Register

# Which operands of an operation may be the pointer that its result is. The rest are offsets.
_POINTER_OPERANDS = {
    **dict.fromkeys(("mov", "add", "sub", "and", "min", "max"), slice(None)),
    "selp": slice(2),
    "mad": slice(2, 3),
    **dict.fromkeys(("mul", "shr", "div", "rem", "neg", "not", "abs", "bfe", "shl"), slice(0)),
}


def written_roots(function: Function) -> set[FixedRow] | None:
    """The parameters and constants that a function's global writes take their addresses from.

    None means that the analysis cannot tell.
    """
    operations = operations_of(function.blocks)
    bases = [write.base for write in operations if _may_write_global(write)]
    if not bases:
        return set()
    flow = DataFlow(operations)
    if not _are_derived_from_roots(flow, bases):
        return None
    # An offset may be the difference of two pointers, so every value that takes part counts.
    feeding = flow.writers(flow.feeding(bases))
    operands = [*bases, *(o for writer in feeding for o in writer.operands_in(writer.SOURCES))]
    return {operand for operand in operands if isinstance(operand, FixedRow)}


def _may_write_global(operation: ops.Operation) -> TypeGuard[ops.MemoryOperation]:
    writes = (ops.Store, ops.Atomic, CopyTarget)
    return isinstance(operation, writes) and operation.space in (Space.GLOBAL, Space.GENERIC)


def _are_derived_from_roots(flow: DataFlow, bases: list[Operand]) -> bool:
    seen = set(bases)
    pending = list(bases)
    while pending:
        pointer = pending.pop()
        if not isinstance(pointer, Register):
            if not isinstance(pointer, FixedRow):
                return False
            continue
        for writer in flow.writers([pointer]):
            operands = _pointers_among_operands(writer)
            if operands is None:
                return False
            pending += [operand for operand in operands if operand not in seen]
            seen.update(operands)
    return True


def _pointers_among_operands(writer: ops.Operation) -> list[Operand] | None:
    """The operands that an operation's result may be a pointer into, or None if it may be any."""
    if not isinstance(writer, ops.Compute):
        return [] if isinstance(writer, ops.Load) and writer.type.bits < 64 else None
    form = writer.arithmetic
    operands = writer.operands
    opcode = form.opcode
    last = operands[-1]
    if form.result_type.bits < 64:
        return []
    if opcode == "cvt":
        return operands if form.operand_types[0].name in ("u64", "s64") else []
    if opcode == "shl" and isinstance(last, Constant) and last.value >= 32:
        return None  # the upper half of a pointer
    if opcode in ("or", "xor"):
        return operands if isinstance(last, Constant) else None
    return operands[_POINTER_OPERANDS[opcode]] if opcode in _POINTER_OPERANDS else None
