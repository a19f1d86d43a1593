"""What the passes know of the device functions that they have been through."""

from dataclasses import dataclass, field
from typing import TypeGuard

from redlab.ir import operations as ops
from redlab.ir.dataflow import LOCAL_MEMORY, DataFlow
from redlab.ir.functions import BasicBlock, Function, operations_of
from redlab.ir.layout import Space

_WITHOUT_EFFECT = (ops.Compute, ops.Branch, ops.Latch, ops.CopyLocal)


@dataclass
class Callees:
    """What is known of each device function, by its number."""

    swapping: set[int] = field(default_factory=set)  # they run a compare-and-swap
    pure: set[int] = field(default_factory=set)  # they only work out a result, each lane alone
    returned_loads: dict[int, list[ops.Load]] = field(default_factory=dict)  # volatile ones

    def swaps(self, operation: ops.Operation) -> bool:
        """Whether an operation is a compare-and-swap, or calls a function that runs one."""
        if isinstance(operation, ops.Atomic):
            return operation.kind is ops.AtomicKind.COMPARE_AND_SWAP
        return isinstance(operation, ops.Call) and operation.callee in self.swapping

    def is_pure(self, operation: ops.Operation) -> bool:
        """Whether an operation changes only the thread's registers, local memory and next block."""
        if isinstance(operation, ops.Store):
            return operation.space == Space.LOCAL
        if isinstance(operation, ops.Load):
            return not operation.order.is_strong
        if isinstance(operation, ops.Call):
            return operation.callee in self.pure
        return isinstance(operation, _WITHOUT_EFFECT)

    def loads_returned_by(self, operation: ops.Operation) -> list[ops.Load]:
        if isinstance(operation, ops.Call) and operation.callee is not None:
            return self.returned_loads.get(operation.callee, [])
        return []

    def add(self, function: Function) -> None:
        """Note what a function does. Call this while it still has its virtual registers."""
        if function.number is None:
            return
        operations = operations_of(function.blocks)
        if any(map(self.swaps, operations)):
            self.swapping.add(function.number)
        has_effects = any(not (self.is_pure(o) or isinstance(o, ops.Return)) for o in operations)
        if not (has_effects or any(map(may_wait, function.blocks))):
            self.pure.add(function.number)
        returned = [load for o in operations for load in self.loads_returned_by(o)]
        if volatile := [o for o in operations if is_volatile_load(o)]:
            passed_on = DataFlow(operations).feeding([LOCAL_MEMORY])
            returned += [o for o in volatile if not passed_on.isdisjoint(o.writes())]
        self.returned_loads[function.number] = list(dict.fromkeys(returned))


def may_wait(latch: BasicBlock) -> bool:
    """Whether a loop reads memory that another thread may write."""
    spaces = (Space.GENERIC, Space.SHARED, Space.GLOBAL)
    loads = (o for o in operations_of(latch.loop) if isinstance(o, ops.Load))
    return any(load.space in spaces and not load.is_noncoherent for load in loads)


def is_volatile_load(operation: ops.Operation) -> TypeGuard[ops.Load]:
    return isinstance(operation, ops.Load) and operation.order is ops.Order.VOLATILE
