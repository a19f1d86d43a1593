"""What a pc stands for: its source line, and the type of the values that it handles."""

import functools

import numpy as np

from redlab.findings.context import SourceContext
from redlab.findings.counters import Line
from redlab.ir import async_operations
from redlab.ir import operations as ops
from redlab.ir.operands import B32, Type
from redlab.ir.source import Location, Source
from redlab.ir.warpgroup_operations import TileOperand
from redlab.lockstep.lower import LoweredKernel
from redlab.lockstep.lower.reach import leaves
from redlab.ptx.syntax import TYPE_BITS, Offset, Operand, PtxInstruction, PtxRegister

# What findings and traces call an operation. The others go by their opcode.
_NAMES: dict[type[ops.Operation], str] = {
    ops.Load: "read",
    **dict.fromkeys((async_operations.CopySource, async_operations.MapOperand), "read"),
    **dict.fromkeys((async_operations.AcquireMap, TileOperand), "read"),
    ops.Store: "write",
    ops.Atomic: "atomic",
    ops.Print: "printf",
    ops.Malloc: "malloc",
    ops.Free: "free",
    ops.Call: "call",
    ops.Exit: "exit",
    ops.Trap: "trap",
    ops.Shuffle: "shuffle",
    ops.Redux: "redux",
    ops.WarpBarrier: "warp barrier",
    **dict.fromkeys((ops.Vote, ops.Match, ops.Elect), "vote"),
    **dict.fromkeys((ops.Barrier, ops.GridBarrier), "barrier"),
    **dict.fromkeys((ops.Branch, ops.Latch), "branch"),
    **dict.fromkeys((ops.Allocate, ops.SaveStack, ops.RestoreStack), "alloca"),
}
_FLOATS = ("f16", "f32", "f64")

_Place = tuple[str, int]


class Listing:
    def __init__(self, program: LoweredKernel, context: SourceContext) -> None:
        self.program = program
        self.context = context
        self._lines: dict[_Place, Line] = {}

    def line_of(self, pc: int) -> Line:
        return self.line_at(self._place_of(self.program.operations[pc].source))

    def places(self) -> list[_Place]:
        """The file and line of each pc."""
        return [self._place_of(operation.source) for operation in self.program.operations]

    def line_at(self, place: _Place) -> Line:
        if place not in self._lines:
            self._lines[place] = (*place, self.context.text_of(*place))
        return self._lines[place]

    def caller_of(self, pc: int) -> Line | None:
        """The user's line at which the line of this pc was inlined, if any."""
        source = self.program.operations[pc].source
        caller = self._outside_libraries(source.location or source.position).caller
        if caller is None:
            return None
        caller = self._outside_libraries(caller)
        return self.line_at((caller.file, caller.line))

    def _place_of(self, source: Source) -> _Place:
        """The innermost line that is the user's own; failing that, the line of PTX."""
        location = self._outside_libraries(source.location or source.position)
        return location.file, location.line

    def _outside_libraries(self, location: Location) -> Location:
        while location.caller and location.file.startswith(self.context.libraries):
            location = location.caller
        return location

    def access_of(self, pc: int) -> str:
        operation = self.program.operations[pc]
        if isinstance(operation, async_operations.MbarrierOperation):
            return "write" if operation.is_write else "read"
        if isinstance(operation, async_operations.CopyTarget):
            return "atomic" if operation.is_reduction else "write"
        return _NAMES.get(type(operation), operation.source.opcode)

    def mnemonic_of(self, pc: int) -> str:
        return self.program.operations[pc].source.mnemonic

    def note_of(self, pc: int) -> str:
        """What is unsupported there, or the name of the register that it marks as never written."""
        match self.program.operations[pc]:
            case ops.Undefine(register_name=name):
                return name
            case ops.Unsupported(what=what):
                return what
        # What remains is an access that is too wide for the engine.
        return f"the instruction {self.mnemonic_of(pc)}"

    def space_of(self, pc: int) -> int:
        return self._access_at(pc).space

    def width_of(self, pc: int) -> int:
        """The bytes that one lane accesses."""
        return self._access_at(pc).width

    @functools.cached_property
    def seed_numbers(self) -> dict[int, int]:
        """By pc, the number of each load that may seed a compare-and-swap."""
        return {pc: number for number, pc in enumerate(self.program.seeds)}

    def is_tested_seed(self, pc: int) -> bool:
        operation = self.program.operations[pc]
        return isinstance(operation, ops.Load) and operation.is_tested_seed

    def accesses(self) -> list[int]:
        """The pcs of all loads, stores and atomics."""
        operations = enumerate(self.program.operations)
        return [pc for pc, operation in operations if isinstance(operation, ops.MemoryOperation)]

    def dtype_of(self, pc: int) -> np.dtype:
        """The type of the values that an operation handles.

        PTX often moves floats as plain bits, so this also looks at how their register is used.
        """
        operation = self.program.operations[pc]
        kind = _type_of(operation)
        size = max(kind.size, 1)
        data = _data_operands(self.program.instructions[operation.source])
        may_hide_float = kind.name[0] == "b" and size >= 2
        is_float = kind.name in _FLOATS or (
            may_hide_float and not self._float_registers.isdisjoint(data)
        )
        return np.dtype(f"{'f' if is_float else 'i'}{size}")

    def _access_at(self, pc: int) -> ops.MemoryOperation:
        operation = self.program.operations[pc]
        assert isinstance(operation, ops.MemoryOperation)
        return operation

    @functools.cached_property
    def _float_registers(self) -> set[Operand]:
        floats: set[Operand] = set()
        moves: list[list[Operand]] = []
        for source in dict.fromkeys(operation.source for operation in self.program.operations):
            instruction = self.program.instructions[source]
            registers: list[Operand] = [
                o for o in _data_operands(instruction) if isinstance(o, PtxRegister) and o.bits > 1
            ]
            types = [word for word in instruction.modifiers if word in TYPE_BITS]
            if types and all(kind in _FLOATS for kind in types):
                floats.update(registers)
            elif instruction.opcode in ("mov", "shfl"):
                moves.append(registers[:2])
        for registers in (*moves, *reversed(moves)):
            if floats.intersection(registers):
                floats.update(registers)
        return floats


def _type_of(operation: ops.Operation) -> Type:
    """The type of the first value that an operation works on."""
    if isinstance(operation, ops.Compute):
        return operation.arithmetic.operand_types[0]
    if isinstance(operation, (ops.MemoryOperation, ops.Collective, ops.Allocate, ops.RestoreStack)):
        return operation.type
    return B32


def _data_operands(instruction: PtxInstruction) -> list[Operand]:
    """An instruction's operands, other than its addresses."""
    return leaves(operand for operand in instruction.operands if not isinstance(operand, Offset))
