"""Mark the loads that look like an idiom, from what becomes of their values.

The race detector judges by these marks, and by those of polls.py and seeds.py.
"""

from collections.abc import Iterable, Iterator, Sequence

from redlab.ir.async_operations import MbarrierOperation
from redlab.ir.callees import is_volatile_load
from redlab.ir.dataflow import LOCAL_MEMORY, DataFlow, passes_values_on
from redlab.ir.functions import BasicBlock, Function, operations_of
from redlab.ir.layout import Space
from redlab.ir.operands import SINK, Operand
from redlab.ir.operations import Atomic, Branch, Compute, Exit, Load, Operation, Return, Store


def mark_idioms(function: Function) -> None:
    operations = operations_of(function.blocks)
    flow = DataFlow(operations)
    _mark_unused(operations, flow)
    _mark_deciding(operations, flow)
    _mark_trusted(operations, flow)


def mark_dead_loads(function: Function) -> None:
    """Mark as unused the loads whose results have all become the sink in assigning rows."""
    for operation in operations_of(function.blocks):
        if isinstance(operation, Load) and operation.results.count(SINK) == operation.count:
            operation.is_unused = True


def racing_loads(operations: Iterable[Operation]) -> Iterator[Load]:
    """The loads that may read memory which other threads can write."""
    spaces = (Space.GENERIC, Space.SHARED, Space.GLOBAL)
    return (load for load in operations if isinstance(load, Load) and load.space in spaces)


def _mark_unused(operations: Sequence[Operation], flow: DataFlow) -> None:
    loads = list(racing_loads(operations))
    if not loads:
        return
    needed: list[Operand] = [LOCAL_MEMORY]
    for operation in operations:
        if not isinstance(operation, Compute):
            needed += operation.reads()
        elif operation.guard is not None:
            needed.append(operation.guard)
    used = set(needed)
    if any(used.isdisjoint(load.writes()) for load in loads):  # else none needs a closer look
        used.update(flow.feeding(needed))
    for load in loads:
        load.is_unused = used.isdisjoint(load.writes())


def _mark_deciding(operations: Sequence[Operation], flow: DataFlow) -> None:
    """Mark the strong reads whose value is compared, or handed to code that may compare it."""
    strong_reads = [
        o
        for o in operations
        if isinstance(o, (Load, Atomic, MbarrierOperation)) and o.order.is_strong
    ]
    if not strong_reads:
        return
    handed_on: list[Operand] = [LOCAL_MEMORY]
    for operation in operations:
        is_comparison = operation.source.opcode in ("setp", "set")
        if is_comparison or not (passes_values_on(operation) or _stores_output(operation)):
            handed_on += operation.operands_in(operation.SOURCES)
        if operation.guard is not None:
            handed_on.append(operation.guard)
    deciding = flow.feeding(handed_on)
    for read in strong_reads:
        read.decides = not deciding.isdisjoint(read.writes())


def _stores_output(operation: Operation) -> bool:
    return (
        isinstance(operation, Store)
        and operation.space == Space.GLOBAL
        and not operation.order.is_strong
    )


def _mark_trusted(operations: Sequence[Operation], flow: DataFlow) -> None:
    """Mark the volatile loads whose value is only stored, so that no thread can be waiting for it."""
    loads = list(filter(is_volatile_load, operations))
    if not loads:
        return
    stored: list[Operand] = []
    looked_at: list[Operand] = [LOCAL_MEMORY]
    for operation in operations:
        if isinstance(operation, Store) and operation.space in (Space.GLOBAL, Space.GENERIC):
            stored += operation.values
            looked_at += operation.operands_in(("base", "guard"))
        elif operation.source.opcode in ("setp", "set") or not passes_values_on(operation):
            looked_at += operation.reads()
    only_stored = flow.feeding(stored) - flow.feeding(looked_at)
    for load in loads:
        load.is_trusted = bool(load.writes()) and only_stored.issuperset(load.writes())


def exit_guards(latch: BasicBlock) -> list[Operand]:
    """The predicates that decide whether a loop goes round again."""
    inside = {latch, *latch.loop}
    lasts = (
        block.last
        for block in latch.loop
        if not block.targets or not inside.issuperset(block.successors)
    )
    leaving = (Branch, Return, Exit)
    return [last.guard for last in lasts if last.guard is not None and isinstance(last, leaving)]
