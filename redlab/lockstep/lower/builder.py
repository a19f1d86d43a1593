"""Collect one function's operations and virtual registers."""

from collections.abc import Iterable, Sequence

from redlab.ir.flow import Label, ordered_blocks
from redlab.ir.functions import Function
from redlab.ir.operands import Operand, Register, Rows
from redlab.ir.operations import Compute, Operation
from redlab.ir.source import Source
from redlab.lockstep.lower.lookup import arithmetic


class Builder:
    source: Source  # of the operations that are being added

    def __init__(self, function: Function, rows: Rows) -> None:
        self.target = function
        self.rows = rows
        self.body: list[Operation | Label] = []
        self._destinations: dict[Operation, Sequence[Label]] = {}

    def register(self, name: str, bits: int, *, is_temporary: bool = False) -> Register:
        registers = self.target.registers
        registers.append(Register(len(registers), name, bits, is_temporary))
        return registers[-1]

    def temporary(self) -> Register:
        return self.register(f"temporary {len(self.target.registers)}", 64, is_temporary=True)

    def emit(self, operation: Operation) -> None:
        self.body.append(operation)

    def emit_branch(self, branch: Operation, labels: Sequence[Label]) -> None:
        self.body.append(branch)
        self._destinations[branch] = labels

    def compute(
        self, mnemonic: str, operands: Iterable[Operand], result: Operand | None = None
    ) -> Operand:
        """Emit arithmetic and return its result, which is a new temporary unless one is given."""
        meaning = arithmetic(mnemonic)
        result = result or self.temporary()
        self.body.append(Compute(self.source, meaning, result, list(operands)))
        return result

    def finish(self) -> Function:
        self.target.blocks = ordered_blocks(self.body, self._destinations)
        return self.target
