"""Which values feed which operations, within one function.

The analysis ignores the order of operations: a register stands for every value that is ever
written to it, and all of local memory for one more register. So it may see a flow that no run has.
"""

import functools
from collections import defaultdict
from collections.abc import Iterable, Sequence

from redlab.ir.layout import Space
from redlab.ir.operands import Operand, Register
from redlab.ir.operations import Collective, Compute, Load, Operation, Store, registers_among

LOCAL_MEMORY = Register(-1, "local memory", 64)


def _is_local_store(operation: Operation) -> bool:
    return isinstance(operation, Store) and operation.space == Space.LOCAL


def passes_values_on(operation: Operation) -> bool:
    """Whether all that an operation does with its sources is to make its results of them."""
    return isinstance(operation, (Compute, Collective)) or _is_local_store(operation)


def outputs(operation: Operation) -> list[Register]:
    return [LOCAL_MEMORY] if _is_local_store(operation) else operation.writes()


def inputs(operation: Operation) -> list[Register]:
    """The values that an operation's outputs are made of."""
    if isinstance(operation, Compute):
        return registers_among(operation.operands)
    if passes_values_on(operation):
        return registers_among(operation.operands_in(operation.SOURCES))
    is_local_load = isinstance(operation, Load) and operation.space == Space.LOCAL
    return [LOCAL_MEMORY] if is_local_load else []


class DataFlow:
    def __init__(self, operations: Sequence[Operation]) -> None:
        self._operations = operations

    def inputs(self, operation: Operation) -> list[Register]:
        return inputs(operation)

    def outputs(self, operation: Operation) -> list[Register]:
        return outputs(operation)

    @functools.cached_property
    def _writers(self) -> dict[Register, list[Operation]]:
        writers = defaultdict(list)
        for operation in self._operations:
            for register in self.outputs(operation):
                writers[register].append(operation)
        return writers

    def writers(self, registers: Iterable[Register]) -> list[Operation]:
        return [writer for register in registers for writer in self._writers.get(register, ())]

    def feeding(self, operands: Iterable[Operand]) -> set[Register]:
        """The registers among these operands, and all that their values are made of."""
        found = {operand for operand in operands if isinstance(operand, Register)}
        pending = list(found)
        while pending:
            for writer in self._writers.get(pending.pop(), ()):
                for register in self.inputs(writer):
                    if register not in found:
                        found.add(register)
                        pending.append(register)
        return found
