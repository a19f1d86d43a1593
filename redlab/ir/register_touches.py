"""List what other operations do to the registers of `wgmma`, for the engine to check as it runs.

Compilers copy PTX's virtual registers freely, and ptxas removes the copies. So a register that is
copied to an operand, or from an accumulator, is *watched* like the operand itself.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeGuard

from redlab.ir.async_operations import CopyOperand, MbarrierOperation
from redlab.ir.functions import BasicBlock, Function, operations_of, reachable
from redlab.ir.operands import Constant, Operand, Register, Row, Rows
from redlab.ir.operations import Compute, Operation, registers_among
from redlab.ir.warpgroup_operations import (
    GroupAction,
    GroupControl,
    GroupProduct,
    RegisterTouch,
    TouchRegisters,
)

_COPIES = ("mov.b32", "mov.f32", "mov.u32", "mov.s32")


def announce_touches(function: Function, rows: Rows) -> dict[Register, Row]:
    """Insert the operations that announce touches. Returns a row for each watched register."""
    operations = operations_of(function.blocks)
    products = [operation for operation in operations if isinstance(operation, GroupProduct)]
    if not products:
        return {}
    origins: dict[Register, list[Register]] = defaultdict(list)
    copies: dict[Register, list[Register]] = defaultdict(list)
    for operation in operations:
        for source in _copied(operation):
            for target in operation.writes():
                origins[target].append(source)
                copies[source].append(target)
    accumulators = reachable(
        (r for product in products for r in product.writes()), copies.__getitem__
    )
    factors = [r for product in products for r in registers_among(product.registers_of_a)]
    related = reachable([*accumulators, *factors], origins.__getitem__)
    watched = sorted(related, key=lambda r: r.number)
    own = {register: rows.new(register.name) for register in watched}
    if products[0].is_serialized:
        return own
    constants = _constants(operations)
    changing = {register: row for register, row in own.items() if register not in constants}
    for block in function.blocks:
        _announce_in(block, changing, accumulators)
    return own


def _constants(operations: Iterable[Operation]) -> set[Register]:
    """The registers that are only ever given one constant. Doing so again changes nothing."""
    values: dict[Register, set[Operand | None]] = defaultdict(set)
    for operation in operations:
        moved = operation.operands[0] if _is_move(operation) else None
        for register in operation.writes():
            values[register].add(moved if isinstance(moved, Constant) else None)
    return {register for register, given in values.items() if len(given) == 1 and None not in given}


def _is_move(operation: Operation) -> TypeGuard[Compute]:
    return isinstance(operation, Compute) and operation.arithmetic.mnemonic in _COPIES


def _copied(operation: Operation) -> list[Register]:
    """The registers whose bits an operation copies, if it is a `mov`, which may split or join them."""
    if isinstance(operation, Compute) and operation.source.opcode == "mov":
        return registers_among(operation.operands)
    return []


def _movable(block: BasicBlock) -> set[Operation]:
    """The moves, and the arithmetic after a fence whose inputs were all at hand before it."""
    movable: set[Operation] = set(filter(_is_move, block.operations))
    late: set[Register] | None = None  # None until a fence
    for operation in block.operations:
        if isinstance(operation, GroupControl) and operation.action is GroupAction.FENCE:
            late = set()
        elif late is None:
            continue
        elif isinstance(operation, Compute) and late.isdisjoint(operation.reads()):
            movable.add(operation)
        else:
            late.update(operation.writes())
    return movable


def _touches_of(
    operation: Operation, own: Mapping[Register, Row]
) -> list[tuple[Row, bool, Row | None]]:
    """Each watched row of an operation, whether it is written, and the row that is copied to it."""
    written = [own[register] for register in operation.writes() if register in own]
    sources = [own[register] for register in _copied(operation) if register in own]
    if sources and written:
        return [] if written[0] in sources else [(written[0], True, sources[0])]
    read = [own[register] for register in dict.fromkeys(operation.reads()) if register in own]
    return [*((row, False, None) for row in read), *((row, True, None) for row in written)]


def _announce_in(
    block: BasicBlock, own: Mapping[Register, Row], accumulators: set[Register]
) -> None:
    """One announcement serves all operations up to the next of the warpgroup's, or the next guard."""
    movable = _movable(block)
    operations: list[Operation] = []
    current: TouchRegisters | None = None
    start = 0
    for operation in block.operations:
        if isinstance(operation, (GroupProduct, GroupControl)):
            current = None
        elif touches := _touches_of(operation, own):
            if current is None or current.guard is not None or operation.guard is not None:
                current = TouchRegisters(
                    operation.source,
                    guard=operation.guard,
                    is_guard_negated=operation.is_guard_negated,
                )
                start = _start_of_copy(operations, operation)
                operations.insert(start, current)
            distance = len(operations) - start
            current.touches += [RegisterTouch(*t, operation in movable, distance) for t in touches]
            current.copies_accumulator |= not accumulators.isdisjoint(_copied(operation))
        operations.append(operation)
    block.operations = operations


def _start_of_copy(before: list[Operation], operation: Operation) -> int:
    """The latest place for an announcement. Nothing may come between the operations of a copy."""
    start = len(before)
    while start and before[start - 1].source is operation.source:
        if not isinstance(before[start - 1], (CopyOperand, MbarrierOperation)):
            break
        start -= 1
    return start
