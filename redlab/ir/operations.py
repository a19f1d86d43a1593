"""The operations, one class for each kind. A PTX instruction becomes one or several of them.

Each class names its operand fields in three tables. The passes, the verifier and the dump read
those tables, so they need no change for a new operation that only reads and writes operands.
The commonest operations spell out `reads`, `writes` and `rename`, which saves the walk through them.
Where a branch goes is a property of its basic block (see functions.py).
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from typing import ClassVar

from redlab.ir.layout import Space
from redlab.ir.operands import B32, SINK, ZERO, Operand, Register, Row, Type
from redlab.ir.source import Source

NO_CONTEXT = 0  # the barrier context that is always zero (see contexts.py)

Fields = tuple[str, ...]
Renaming = Callable[[Operand], Operand]


@dataclass(eq=False, slots=True)
class Operation:
    # Each field named here holds an operand, a list of operands, or None.
    RESULTS: ClassVar[Fields] = ()  # what it writes
    SOURCES: ClassVar[Fields] = ()  # the values that it works on
    SELECTORS: ClassVar[Fields] = ()  # what says where or for whom: an address, a mask of lanes

    source: Source
    _: KW_ONLY
    guard: Operand | None = None  # a predicate; lanes where it is false skip the operation
    is_guard_negated: bool = False  # if so, lanes where it is true skip it instead
    is_counted: bool = False  # whether it stands for its PTX instruction in the counters

    def operands_in(self, fields: Fields) -> list[Operand]:
        operands: list[Operand] = []
        for name in fields:
            held = getattr(self, name)
            if isinstance(held, list):
                operands += held
            elif held is not None:
                operands.append(held)
        return operands

    @property
    def input_fields(self) -> Fields:
        return (*self.SOURCES, *self.SELECTORS, "guard")

    def reads(self) -> list[Register]:
        """The virtual registers that it reads, its guard among them."""
        return registers_among(self.operands_in(self.input_fields))

    def writes(self) -> list[Register]:
        return registers_among(self.operands_in(self.RESULTS))

    def rename(self, written: Renaming, read: Renaming) -> None:
        """Replace its results, and then its inputs in the order of the tables."""
        for fields, replace in ((self.RESULTS, written), (self.input_fields, read)):
            for name in fields:
                held = getattr(self, name)
                if isinstance(held, list):
                    setattr(self, name, list(map(replace, held)))
                elif held is not None:
                    setattr(self, name, replace(held))


def registers_among(operands: list[Operand]) -> list[Register]:
    return [operand for operand in operands if isinstance(operand, Register)]


# Values


@dataclass(frozen=True, slots=True)
class Arithmetic:
    """A pure function of one lane's values. Its mnemonic finds it in the table of meanings."""

    mnemonic: str
    operand_types: tuple[Type, ...]
    result_type: Type

    @property
    def opcode(self) -> str:
        return self.mnemonic.partition(".")[0]


@dataclass(eq=False, slots=True)
class Compute(Operation):
    RESULTS = ("result",)
    SOURCES = ("operands",)

    arithmetic: Arithmetic
    result: Operand
    operands: list[Operand]

    def reads(self) -> list[Register]:
        return [held for held in (*self.operands, self.guard) if isinstance(held, Register)]

    def writes(self) -> list[Register]:
        return [self.result] if isinstance(self.result, Register) else []

    def rename(self, written: Renaming, read: Renaming) -> None:
        self.result = written(self.result)
        self.operands = list(map(read, self.operands))
        self.guard = self.guard and read(self.guard)


@dataclass(eq=False, slots=True)
class Undefine(Operation):
    """Marks a register as never written, where some path reads it before writing it."""

    RESULTS = ("result",)

    result: Operand
    type: Type
    register_name: str


@dataclass(eq=False, slots=True)
class ReadClock(Operation):
    RESULTS = ("result",)

    result: Operand


@dataclass(eq=False, slots=True)
class ReadActiveMask(Operation):
    RESULTS = ("result",)

    result: Operand


@dataclass(eq=False, slots=True)
class GridDependency(Operation):
    """Waits for the launch before this one, or lets the one after it start."""

    waits: bool


# Memory


class Scope(Enum):
    BLOCK = "cta"
    CLUSTER = "cluster"
    DEVICE = "gpu"
    SYSTEM = "sys"


class Order(Enum):
    """The memory order of an access or a fence (PTX ISA, "Memory Consistency Model")."""

    WEAK = "weak"
    VOLATILE = "volatile"
    RELAXED = "relaxed"
    ACQUIRE = "acquire"
    RELEASE = "release"
    ACQUIRE_RELEASE = "acq_rel"
    SEQUENTIAL = "sc"

    @property
    def is_strong(self) -> bool:
        return self is not Order.WEAK

    @property
    def acquires(self) -> bool:
        return self in (Order.ACQUIRE, Order.ACQUIRE_RELEASE, Order.SEQUENTIAL)

    @property
    def releases(self) -> bool:
        return self in (Order.RELEASE, Order.ACQUIRE_RELEASE, Order.SEQUENTIAL)


@dataclass(eq=False, slots=True)
class MemoryOperation(Operation):
    """Each lane accesses `count` consecutive elements at `base + offset`."""

    SELECTORS: ClassVar[Fields] = ("base",)

    _: KW_ONLY
    space: Space
    type: Type  # of one element
    base: Operand
    offset: int = 0
    is_in_cluster: bool = False  # .shared::cluster; a generic address may be there too
    address_bits: int = 64  # 32 when the base is a narrow register
    align: int  # what the address must be a multiple of
    order: Order = Order.WEAK
    scope: Scope = Scope.DEVICE  # of a strong access
    is_one_scalar: bool = False  # of 128 bits, whose halves are its two elements

    @property
    def count(self) -> int:
        return 1

    @property
    def width(self) -> int:
        """The bytes that one lane accesses."""
        return self.type.size * self.count

    @property
    def used_bytes(self) -> int:
        """A mask with a bit for each byte of one lane's access that matters."""
        return (1 << self.width) - 1


@dataclass(eq=False, slots=True)
class Load(MemoryOperation):
    RESULTS = ("results",)
    SELECTORS = ("base", "used_if")

    results: list[Operand]
    is_uniform: bool = False  # ldu: it promises that all lanes give one address
    is_noncoherent: bool = False  # ld.global.nc
    # What becomes of the value, as idioms.py finds
    is_unused: bool = False  # nothing uses it
    decides: bool = False  # it is read strongly, and may steer the thread
    is_trusted: bool = False  # it is volatile, and only ever stored as a result
    # From polls.py
    is_poll: bool = False  # a loop waits for it to change
    polls_other_blocks: bool = False  # a loop with a barrier waits for it to change
    is_test_before_set: bool = False  # a poll of a place that its function also stores to
    # From seeds.py
    is_seed: bool = False  # it is the first guess of a compare-and-swap loop, and nothing else
    is_tested_seed: bool = False  # a seed whose test, which the loop repeats, may skip the loop
    is_reused_seed: bool = False  # it would be a seed, if nothing else used its value
    # From usage.py or replicas.py: a predicate that is false in lanes whose value nothing uses
    used_if: Operand | None = None
    is_used_if_negated: bool = False  # if so, it is true in those lanes instead
    is_used_by_warp: bool = False  # if so, all lanes' values are used if any lane's is

    def reads(self) -> list[Register]:
        if self.used_if is None and self.guard is None:
            return [self.base] if isinstance(self.base, Register) else []
        return Operation.reads(self)

    def writes(self) -> list[Register]:
        return [held for held in self.results if isinstance(held, Register)]

    def rename(self, written: Renaming, read: Renaming) -> None:
        self.results = list(map(written, self.results))
        self.base = read(self.base)
        self.used_if = self.used_if and read(self.used_if)
        self.guard = self.guard and read(self.guard)

    @property
    def is_plain(self) -> bool:
        """Whether it is a weak load that is used and seeds nothing. Others have rules of their own."""
        return not (self.order.is_strong or self.is_seed or self.is_unused)

    @property
    def count(self) -> int:
        return len(self.results)

    @property
    def used_bytes(self) -> int:
        """A mask of the bytes whose values are kept.

        Compilers widen loads to whole vectors, even past an array's end, and drop the extra.
        """
        size = self.type.size
        if SINK not in self.results:
            return (1 << (size * len(self.results))) - 1
        kept = [index for index, result in enumerate(self.results) if result is not SINK]
        element = (1 << size) - 1
        return sum(element << (index * size) for index in kept or range(self.count))


@dataclass(eq=False, slots=True)
class Store(MemoryOperation):
    SOURCES = ("values",)

    values: list[Operand]

    def reads(self) -> list[Register]:
        inputs = (*self.values, self.base, self.guard)
        return [held for held in inputs if isinstance(held, Register)]

    def writes(self) -> list[Register]:
        return []

    def rename(self, written: Renaming, read: Renaming) -> None:
        self.values = list(map(read, self.values))
        self.base = read(self.base)
        self.guard = self.guard and read(self.guard)

    @property
    def count(self) -> int:
        return len(self.values)


class AtomicKind(Enum):
    COMBINE = "combine"  # add, min, and so on
    EXCHANGE = "exch"
    COMPARE_AND_SWAP = "cas"


@dataclass(eq=False, slots=True)
class Atomic(MemoryOperation):
    """Replaces one element by `arithmetic(element, *operands)`. A vector takes one for each."""

    RESULTS = ("result", "upper_result")
    SOURCES = ("operands", "upper_operands")

    kind: AtomicKind
    result: Operand  # the old value
    operands: list[Operand]  # a compare-and-swap's are the expected value and the new one
    global_arithmetic: Arithmetic
    shared_arithmetic: Arithmetic  # differs only in how subnormals are treated
    is_read: bool = True  # false for `red`, which the memory model does not count as a read
    is_global_only: bool = False  # as the vector forms are
    decides: bool = False  # the old value may steer the thread
    # An exchange or a compare-and-swap of 128 bits has a second element, its upper half.
    upper_result: Operand | None = None
    upper_operands: list[Operand] = field(default_factory=list)

    @property
    def count(self) -> int:
        return 2 if self.upper_operands else 1


@dataclass(eq=False, slots=True)
class Fence(Operation):
    order: Order
    scope: Scope
    only_inits: bool = False  # it releases nothing but the thread's mbarrier.init
    is_restricted: bool = False  # .sync_restrict: it orders nothing but shared memory
    # Or it only orders generic accesses to these state spaces before those of the async proxy.
    proxy_spaces: tuple[Space, ...] = ()
    releases_maps: bool = False  # or it only releases generic writes to the proxy of tensor maps

    @property
    def is_partial(self) -> bool:
        return self.only_inits or self.releases_maps or bool(self.proxy_spaces)


@dataclass(eq=False, slots=True)
class CopyLocal(Operation):
    """Passes an argument or a result, between two offsets in a thread's local memory."""

    from_offset: int
    to_offset: int
    size: int

    def reads(self) -> list[Register]:
        return [self.guard] if isinstance(self.guard, Register) else []

    def writes(self) -> list[Register]:
        return []

    def rename(self, written: Renaming, read: Renaming) -> None:
        self.guard = self.guard and read(self.guard)


@dataclass(eq=False, slots=True)
class Allocate(Operation):
    """Takes bytes from the thread's stack, and gives their local address."""

    RESULTS = ("result",)
    SOURCES = ("size",)

    result: Operand
    size: Operand
    type: Type  # of the size
    align: int


@dataclass(eq=False, slots=True)
class SaveStack(Operation):
    RESULTS = ("result",)

    result: Operand


@dataclass(eq=False, slots=True)
class RestoreStack(Operation):
    SOURCES = ("top",)

    top: Operand
    type: Type


# Barriers


class BarrierKind(Enum):
    SYNC = "sync"
    ARRIVE = "arrive"
    COUNT = "popc"
    ALL = "and"
    ANY = "or"

    @property
    def is_reduction(self) -> bool:
        return self not in (BarrierKind.SYNC, BarrierKind.ARRIVE)


@dataclass(eq=False, slots=True)
class Barrier(Operation):
    """One of a block's numbered barriers. Only a reduction has a predicate and a result."""

    RESULTS = ("result",)
    SOURCES = ("number", "threads", "predicate")

    kind: BarrierKind
    number: Operand
    threads: Operand = ZERO  # how many take part; zero for the whole block
    predicate: Operand | None = None
    result: Operand | None = None
    result_type: Type = B32
    is_aligned: bool = False  # it promises that all threads of a warp run this same instruction
    context: int = NO_CONTEXT


@dataclass(eq=False, slots=True)
class GridBarrier(Operation):
    """Every thread of a cooperative launch waits for all the others."""


@dataclass(eq=False, slots=True)
class EnterContext(Operation):
    """Starts a loop's barrier context, from the context around the loop."""

    context: int
    outer_context: int


# Collectives


@dataclass(eq=False, slots=True)
class Collective(Operation):
    """The lanes in `mask` wait for each other, at collectives that have the same qualifiers."""

    RESULTS = ("result", "predicate_result")
    SELECTORS = ("mask",)

    _: KW_ONLY
    mask: Operand
    qualifiers: str  # the opcode and its sorted modifiers
    type: Type = B32  # of the value that each lane brings
    result_type: Type = B32
    result: Operand = SINK
    predicate_result: Operand = SINK  # the p of PTX's `d|p`


class ShuffleMode(Enum):
    UP = "up"
    DOWN = "down"
    BUTTERFLY = "bfly"
    INDEX = "idx"


@dataclass(eq=False, slots=True)
class Shuffle(Collective):
    SOURCES = ("value", "lane", "clamp")

    mode: ShuffleMode
    value: Operand
    lane: Operand  # the lane to read, or the distance to it
    clamp: Operand  # the last lane, and the mask that splits the warp into segments


class VoteMode(Enum):
    ALL = "all"
    ANY = "any"
    UNIFORM = "uni"
    BALLOT = "ballot"


@dataclass(eq=False, slots=True)
class Vote(Collective):
    SOURCES = ("value",)

    mode: VoteMode
    value: Operand


class MatchMode(Enum):
    ANY = "any"
    ALL = "all"


@dataclass(eq=False, slots=True)
class Match(Collective):
    SOURCES = ("value",)

    mode: MatchMode
    value: Operand


@dataclass(eq=False, slots=True)
class Redux(Collective):
    SOURCES = ("value",)

    arithmetic: Arithmetic
    value: Operand


@dataclass(eq=False, slots=True)
class Elect(Collective):
    """Picks one of the lanes."""


@dataclass(eq=False, slots=True)
class WarpBarrier(Collective):
    """The only collective that orders memory."""


# Control


@dataclass(eq=False, slots=True)
class Transfer(Operation):
    """An operation that ends its block. Only lanes that skip it, or return from it, fall through."""

    _: KW_ONLY
    is_uniform: bool = False  # it promises that all active lanes go the same way


@dataclass(eq=False, slots=True)
class Branch(Transfer):
    """Goes to its block's one target."""


@dataclass(eq=False, slots=True)
class BranchTable(Transfer):
    """Goes to the index-th of its block's targets."""

    SOURCES = ("index",)

    index: Operand


@dataclass(eq=False, slots=True)
class Call(Transfer):
    """A call of a device function. Operations around it pass values through local memory."""

    SELECTORS = ("address",)

    address: Operand
    callee: int | None  # the function's number, or None if the call is indirect
    context: int = NO_CONTEXT
    # The local addresses at which the caller leaves the arguments, and finds the results
    arguments: tuple[range, ...] = field(default=(), repr=False)
    results: tuple[range, ...] = field(default=(), repr=False)


@dataclass(eq=False, slots=True)
class Return(Transfer):
    function: int  # the number of the function that it leaves
    results: tuple[range, ...] = field(default=(), repr=False)  # their local addresses


@dataclass(eq=False, slots=True)
class Exit(Transfer):
    """Ends the thread."""


@dataclass(eq=False, slots=True)
class Trap(Transfer):
    SOURCES = ("message",)

    message: Operand | None = None  # the address of a failed assertion's text


@dataclass(eq=False, slots=True)
class Latch(Operation):
    """The end of a loop. Every way round passes it, so here the engine can see that a loop spins."""

    number: int = 0  # among the kernel's loops
    context: int = NO_CONTEXT  # the barrier context whose passes it counts
    carried: list[Row] = field(default_factory=list)  # what one pass writes for the next to read


# The rest


@dataclass(eq=False, slots=True)
class Print(Operation):
    """A call of vprintf, whose two operands are generic addresses."""

    SOURCES = ("format", "arguments")

    format: Operand
    arguments: Operand


@dataclass(eq=False, slots=True)
class Malloc(Operation):
    """A call of malloc, whose result is a generic address on the device's heap, or 0."""

    RESULTS = ("result",)
    SOURCES = ("size",)

    result: Operand
    size: Operand


@dataclass(eq=False, slots=True)
class Free(Operation):
    SOURCES = ("pointer",)

    pointer: Operand


@dataclass(eq=False, slots=True)
class Unsupported(Operation):
    """Stands for PTX that has no operation. That matters only if a run reaches it."""

    what: str
