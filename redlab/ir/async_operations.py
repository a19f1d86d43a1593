"""The operations of mbarriers, of asynchronous copies and of the barrier of a cluster.

A copy is a run of operations that nothing may come between: its tensor map and the mbarrier that it
signals, if it has them, its source, unless it stores values, and its target. Each of them is an
access of its own.
"""

from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from typing import ClassVar

from redlab.ir.operands import SINK, ZERO, Operand
from redlab.ir.operations import Arithmetic, Fields, MemoryOperation, Operation, Order


class MbarrierAction(Enum):
    INITIALIZE = "init"
    INVALIDATE = "inval"
    ARRIVE = "arrive"
    TRANSACT = "transact"  # changes only the count of bytes
    TEST_PHASE = "test"
    ARRIVE_AFTER_COPIES = "arrive after copies"
    TRACK = "track"  # names the one that the copy after it signals


@dataclass(eq=False, slots=True)
class MbarrierOperation(MemoryOperation):
    RESULTS = ("result",)
    SOURCES = ("value", "bytes")

    action: MbarrierAction
    result: Operand = SINK  # an arrival's token, or whether a phase is complete
    value: Operand = ZERO  # a count of arrivals, or the token or parity of a phase
    bytes: Operand = ZERO  # that it tells the mbarrier to expect; negative ones have come
    drops: bool = False  # later phases expect that many arrivals fewer
    must_not_complete: bool = False
    asks_for_token: bool = False  # an arrival names a result, used or not
    decides: bool = False  # its result may steer the thread

    @property
    def is_write(self) -> bool:
        return self.action in (MbarrierAction.INITIALIZE, MbarrierAction.INVALIDATE)


class CopyKind(Enum):
    SMALL = "cp.async"
    BULK_IN_GROUP = "bulk_group"
    BULK_ON_MBARRIER = "bulk"
    STORE = "st.async"  # or red.async; an mbarrier tracks it


@dataclass(eq=False, slots=True)
class CopyOperand(MemoryOperation):
    """One end of a copy. A bulk copy takes many accesses of this shape, one after another."""

    SOURCES: ClassVar[Fields] = ("size",)

    kind: CopyKind
    elements: int
    size: Operand  # in bytes. A source that is shorter than its target is followed by zeros
    _: KW_ONLY
    dimensions: int = 0  # of its tensor map, which then gives its size and its global address

    @property
    def count(self) -> int:
        return self.elements

    @property
    def is_bulk(self) -> bool:
        return self.kind in (CopyKind.BULK_IN_GROUP, CopyKind.BULK_ON_MBARRIER)


@dataclass(eq=False, slots=True)
class MapOperand(CopyOperand):
    """The tensor map of a copy, which is read through a proxy of its own."""


@dataclass(eq=False, slots=True)
class CopySource(CopyOperand):
    """The source of a copy. It does nothing but say where the copy reads."""


@dataclass(eq=False, slots=True)
class CopyTarget(CopyOperand):
    """The target of a copy, and the operation that starts the copy."""

    SOURCES = ("size", "multicast", "values")

    multicast: Operand | None = None  # a mask of the ranks of the blocks that it goes to
    values: list[Operand] = field(default_factory=list)  # in place of a source; or coordinates
    arithmetic: Arithmetic | None = None  # of a reduction
    # A reduction through a tensor map has one for each type of element, or None where it is invalid.
    by_element: tuple[Arithmetic | None, ...] = field(default=(), repr=False)

    @property
    def is_reduction(self) -> bool:
        return self.arithmetic is not None or bool(self.by_element)


@dataclass(eq=False, slots=True)
class AcquireMap(MemoryOperation):
    """Lets the block's later copies see the writes to one tensor map that have been released."""


@dataclass(eq=False, slots=True)
class CommitCopies(Operation):
    """Closes the thread's group of copies of one kind."""

    kind: CopyKind


@dataclass(eq=False, slots=True)
class WaitForCopies(Operation):
    kind: CopyKind
    pending: int  # how many of the latest groups it leaves
    only_reads: bool = False  # it waits only until their sources have been read


@dataclass(eq=False, slots=True)
class ClusterArrive(Operation):
    order: Order


@dataclass(eq=False, slots=True)
class ClusterWait(Operation):
    """The wait at the barrier of a cluster, which always acquires."""
