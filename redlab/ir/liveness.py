"""Find where virtual registers are live, and give them rows.

A register that is live on entry to some basic block gets a row of its own. All others live within
one block, and share a few scratch rows, which keeps a warp's registers small enough to stay cached.
"""

from collections.abc import Iterator, Mapping, Sequence

from redlab.ir.functions import BasicBlock, Function, operations_of
from redlab.ir.operands import PREDICATE, SINK, Operand, Register, Row, Rows, Type
from redlab.ir.operations import Latch, Undefine

RegisterSet = int  # bit n stands for the register whose number is n


def contains(registers: RegisterSet, register: Register) -> bool:
    """Whether a set has a register. One that stands for memory has a negative number, and is in none."""
    return register.number >= 0 and (registers >> register.number) & 1 == 1


def live_in(blocks: Sequence[BasicBlock]) -> dict[BasicBlock, RegisterSet]:
    """For each block, the registers that may be read from its start on before they are written."""
    reads: dict[BasicBlock, set[Register]] = {}
    writes: dict[BasicBlock, set[Register]] = {}
    for block in blocks:
        read: set[Register] = set()
        written: set[Register] = set()
        for operation in reversed(block.operations):
            # Under a guard, some lanes keep the old value.
            if operation.guard is None and (results := operation.writes()):
                written.update(results)
                read.difference_update(results)
            read.update(operation.reads())
        reads[block] = read
        writes[block] = written
    # Most registers are live into no block, and can be left out of the sets of bits.
    lasting = set().union(*reads.values())
    live = {block: _as_bits(reads[block]) for block in blocks}
    overwritten = {block: _as_bits(writes[block] & lasting) for block in blocks}
    has_changed = True
    while has_changed:
        has_changed = False
        for block in reversed(blocks):
            before = live[block]
            for successor in block.successors:
                live[block] |= live[successor] & ~overwritten[block]
            if live[block] != before:
                has_changed = True
    return live


def assign_rows(function: Function, rows: Rows, given: Mapping[Register, Row]) -> None:
    """Replace every virtual register by a row, and every result that is never read by the sink.

    The registers in `given` have a row of their own already.
    """
    live = live_in(function.blocks)
    lasting = 0
    for registers in live.values():
        lasting |= registers
    own = {r: given.get(r) or rows.new(r.name) for r in _members(lasting, function)}
    own.update(given)

    for block in function.blocks:
        if isinstance(block.last, Latch):
            written = {r for operation in operations_of(block.loop) for r in operation.writes()}
            carried = _members(live[block] & _as_bits(written), function)
            block.last.carried = [own[register] for register in carried]

    _undefine(function, list(_members(live[function.blocks[0]], function)))
    rewriter = _Rewriter(own, rows)
    for block in function.blocks:
        rewriter.rewrite(block)
    function.has_rows = True
    function.own_rows = [*own.values(), function.return_row, function.stack_row, function.frame_row]


def _as_bits(registers: set[Register]) -> RegisterSet:
    return sum(1 << register.number for register in registers)


def _members(registers: RegisterSet, function: Function) -> Iterator[Register]:
    digits = f"{registers:b}"[::-1]
    number = digits.find("1")
    while number >= 0:
        yield function.registers[number]
        number = digits.find("1", number + 1)


def _undefine(function: Function, registers: Sequence[Register]) -> None:
    """Start the function with a block that marks these registers as never written."""
    if not registers:
        return
    first = function.blocks[0]
    block = BasicBlock(fallthrough=first)
    for register in registers:
        kind = Type(f"b{register.bits}", register.bits) if register.bits > 1 else PREDICATE
        block.operations.append(Undefine(first.operations[0].source, register, kind, register.name))
    function.blocks.insert(0, block)


class _Rewriter:
    """Gives a block's registers their rows, walking backwards.

    A scratch row is taken at a register's last use, and freed at the write before that.
    """

    def __init__(self, own: dict[Register, Row], rows: Rows) -> None:
        self._own = own
        self._rows = rows
        self._held: dict[Register, Row] = {}
        self._free: list[Row] = []
        self._just_freed: dict[Register, Row] = {}  # an operation may name one result twice

    def rewrite(self, block: BasicBlock) -> None:
        self._held = {}
        self._free = []
        overwritten = self._overwritten
        written = self._written
        read = self._read
        for operation in reversed(block.operations):
            self._just_freed.clear()
            operation.rename(overwritten if operation.guard is None else written, read)

    def _written(self, operand: Operand) -> Row:
        if not isinstance(operand, Register):
            return operand
        return self._own.get(operand) or self._held.get(operand, SINK)

    def _overwritten(self, operand: Operand) -> Row:
        if not isinstance(operand, Register):
            return operand
        if row := self._held.pop(operand, None):
            self._free.append(row)
            self._just_freed[operand] = row
        return self._just_freed.get(operand) or self._own.get(operand, SINK)

    def _read(self, operand: Operand) -> Row:
        if not isinstance(operand, Register):
            return operand
        row = self._own.get(operand) or self._held.get(operand)
        if row is None:
            row = self._free.pop() if self._free else self._rows.scratch(len(self._held))
            self._held[operand] = row
        return row
