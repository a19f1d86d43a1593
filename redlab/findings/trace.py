"""The recorded run: each memory access, collective and barrier of each warp, in order."""

from collections.abc import Callable
from dataclasses import dataclass, field

from redlab.findings.finding import Finding
from redlab.model.launch import Dim3

# Events at which a warp's lanes meet for a matrix instruction. Its reads and writes are others.
MATRIX_KINDS = ("ldmatrix", "stmatrix", "movmatrix", "mma", "wmma", "wgmma")
ACCESS_KINDS = ("read", "write", "atomic")
# The kind of an event that stands for a finding where nothing is recorded, as at a branch
FINDING = "finding"
_WITHOUT_VALUES = (*MATRIX_KINDS, FINDING, "setmaxnreg", "tensormap")

# What makes an access, if it is no plain load, store or atomic
COPY = "asynchronous copy"
BULK_COPY = "bulk copy"
MBARRIER = "mbarrier"
MATRIX = "matrix"


@dataclass(frozen=True)
class Memory:
    """An array or a variable, as one instruction sees it."""

    name: str
    space: str
    start: int  # its address, which tells it from another of that name
    size: int  # in bytes
    itemsize: int
    element: Callable[[int], str] = field(compare=False, repr=False)  # the name of an address


@dataclass(frozen=True)
class Event:
    """One instruction of one warp. The tuples have an item for each of `lanes`."""

    kind: str  # "read", "write", "atomic", "shuffle", "vote", "redux", "barrier", "warp barrier"
    block: Dim3
    warp: int
    file: str
    line: int
    source: str
    lanes: tuple[int, ...]  # a bulk copy has no lanes, and these number its pieces
    # Of a vector, the first that is used; of an atomic, the operand. None where it is undefined,
    # where a read is out of bounds, and where the instruction has no value.
    values: tuple[int | float | None, ...]
    space: str = ""
    variable: str = ""
    places: tuple[int, ...] = ()  # flat indices into the variable, or the lanes a shuffle read
    itemsize: int = 0  # the bytes that one index stands for
    # If any lane goes to the shared memory of another block: its rank in the cluster, or None
    ranks: tuple[int | None, ...] = ()
    owners: tuple[Dim3, ...] = ()  # and if so, the block that each goes to
    # Lanes may go to different variables. `variable` is the first one's.
    memories: tuple[Memory | None, ...] = ()
    offsets: tuple[int, ...] = ()  # of each value within its memory, in bytes
    value_bytes: int = 0
    width: int = 0  # the bytes that a lane accesses, from its value on
    outside: frozenset[int] = frozenset()  # lanes that are out of bounds, and so do nothing
    via: str = ""
    instruction: str = ""
    callers: tuple[tuple[str, int, str], ...] = ()  # the lines that it is inlined at, inmost first

    @property
    def has_values(self) -> bool:
        is_bare = self.kind.endswith("barrier") or self.kind in _WITHOUT_VALUES
        return not is_bare and self.via != MBARRIER


@dataclass(frozen=True)
class Mark:
    """The lanes of one event that a finding is about."""

    event: int
    lanes: tuple[int, ...]
    finding: Finding
    note: str  # what the finding says of this place


@dataclass(frozen=True)
class Trace:
    """A recorded run, for the explorer and for pictures.

    Attributes:
        events: Each warp's accesses, collectives and barriers, in the order in which they ran.
        dropped: How many more came after the limit.
        marks: The events and lanes that each finding is about.
        late: How many of the last events stand for findings that came after the limit.
    """

    events: tuple[Event, ...]
    dropped: int
    marks: tuple[Mark, ...] = ()
    late: int = 0
