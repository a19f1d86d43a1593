"""The operations that matrix instructions become, besides plain loads and stores.

Each takes the whole warp: its lanes wait until all 32 have reached it, by the same way. That orders
no memory. A *fragment* is the part of a matrix that lies in one lane's registers. Which lane has
which element is given by tables, so the engine knows no shape.
"""

from dataclasses import KW_ONLY, dataclass, field

from redlab.ir.layout import Space
from redlab.ir.operands import Operand, Type
from redlab.ir.operations import NO_CONTEXT, Operation

Pairs = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Placement:
    """Where in memory the lanes find a matrix. A *row* is a run of adjacent elements."""

    places: Pairs = field(repr=False)  # for each access and lane: a row, and the bytes into it
    align: int  # of an address that is given
    # Either the lowest lanes each give one row's address, which is in shared memory,
    row_lanes: int = 0
    # or all give that of the first row and a stride, in elements.
    element_bits: int = 0
    row_length: int = 0
    stride_align: int = 1  # in bytes


@dataclass(frozen=True, eq=False)
class Fragment:
    """How a matrix lies in registers. A's and B's coordinates both end in k, the summed one."""

    type: Type  # of an element
    step: int  # bits from one element of a register to the next
    shift: int  # bits below the first
    registers: int
    coordinates: Pairs = field(repr=False)  # by register, then lane, then element


@dataclass(frozen=True, eq=False)
class ProductForm:
    d: Fragment
    a: Fragment
    b: Fragment
    c: Fragment
    option: str  # a rounding of float64, "satfinite" for integers, or "rn"
    negates_a: bool = False
    negates_b: bool = False

    def __repr__(self) -> str:
        return ".".join([self.option, *(f.type.name for f in (self.d, self.a, self.b, self.c))])


@dataclass(eq=False, slots=True)
class MatrixOperation(Operation):
    RESULTS = ("results",)
    SOURCES = ("operands",)
    SELECTORS = ("mask",)

    results: list[Operand]
    operands: list[Operand]
    _: KW_ONLY
    mask: Operand  # names every lane
    context: int = NO_CONTEXT


@dataclass(eq=False, slots=True)
class MatrixMeeting(MatrixOperation):
    """Ends a load: no lane goes on before all have their fragments."""


@dataclass(eq=False, slots=True)
class MatrixAddresses(MatrixOperation):
    """Checks an address and a stride, and gives each lane the bases of its own accesses."""

    placement: Placement
    # These three are the same as in the lanes' own accesses.
    space: Space
    offset: int
    address_bits: int


@dataclass(eq=False, slots=True)
class MatrixExchange(MatrixOperation):
    """Moves the 16-bit halves of each operand among the lanes."""

    pattern: Pairs = field(repr=False)  # for each lane and half: the lane and half that it takes


@dataclass(eq=False, slots=True)
class MatrixProduct(MatrixOperation):
    """D = A B + C. Its operands are the registers of A, of B and of C."""

    form: ProductForm
