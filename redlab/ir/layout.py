"""The address space: where each variable lies in its buffer, and which addresses it answers to.

Every variable gets an address range of its own, far from the next. So an address tells which
variable it was derived from, even when it is out of bounds.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Generic, TypeVar

from redlab.errors import PtxError

MAX_SPACE_BYTES = 512 << 10  # of static local, shared, constant or parameter memory
MAX_SMALL_REGIONS = 2047
DESCRIBED_BYTES = 1 << 18  # what the address in a matrix descriptor spans
# Each global range is 2**GLOBAL_SHIFT bytes long.
GLOBAL_START = 1 << 48
GLOBAL_SHIFT = 40
RANK_SHIFT = 27
MAX_REGIONS_WITH_RANKS = 127
FUNCTION_START = 1 << 47  # the addresses of functions lie above this, and below GLOBAL_START

Declaration = TypeVar("Declaration")  # whatever stands for a variable in the front end


class Space(IntEnum):
    """PTX's state spaces. The four between GENERIC and GLOBAL are *small*: 32 bits address them."""

    GENERIC = 0
    SHARED = 1
    LOCAL = 2
    CONSTANT = 3
    PARAMETER = 4
    GLOBAL = 5


SPACES = {
    "shared": Space.SHARED,
    "local": Space.LOCAL,
    "const": Space.CONSTANT,
    "param": Space.PARAMETER,
    "global": Space.GLOBAL,
}


@dataclass(eq=False)
class Extent(Generic[Declaration]):
    """A region, before the launch gives it a buffer."""

    name: str
    space: Space
    offset: int  # within its buffer
    size: int
    variable: Declaration | None = None
    address: int = 0  # within its space

    @property
    def start(self) -> int:
        """The generic address of its first byte."""
        return self.address + window(self.space)


@dataclass(slots=True)
class Place:
    """Where one variable is."""

    space: Space
    address: int
    offset: int = 0  # within its buffer
    is_in_frame: bool = False  # if so, `address` counts from a recursive function's frame


@dataclass
class Frame:
    """A function's local memory: a static part, and for a recursive one a part on the stack."""

    static_offset: int
    static_bytes: int = 0
    stack_bytes: int = 0
    stack_align: int = 8


def window(space: Space) -> int:
    """What turns an address in a space into a generic one."""
    return 0 if space == Space.GLOBAL else space << 32


def global_address(index: int) -> int:
    """The middle of the index-th global address range."""
    return GLOBAL_START + (index << GLOBAL_SHIFT) + (1 << (GLOBAL_SHIFT - 1))


def round_up(value: int, align: int) -> int:
    return (value + align - 1) // align * align


def is_power_of_two(value: int) -> bool:
    return value > 0 and value.bit_count() == 1


class AddressSpace(Generic[Declaration]):
    """Add every extent, then call `assign_addresses`."""

    def __init__(self) -> None:
        self.sizes: dict[int, int] = dict.fromkeys(SPACES.values(), 0)  # of each space's buffer
        self.small: list[Extent[Declaration]] = [Extent("nothing", Space.GENERIC, 0, 0)]
        self.globals: list[Extent[Declaration]] = []
        self.shift = 0  # an address in a small space, shifted by this, is an index into `small`
        # With remote addresses, the bits of a shared address from RANK_SHIFT up are 0 for the block's
        # own memory, and else one more than the rank of the block whose memory it is.
        self.has_remote_addresses = False

    def reserve(self, space: Space, size: int, align: int) -> int:
        """Take bytes at the end of a small space's buffer, and return their offset."""
        offset = round_up(self.sizes[space], align)
        self.sizes[space] = offset + size
        if self.sizes[space] > MAX_SPACE_BYTES:
            name = next(name for name in SPACES if SPACES[name] == space)
            raise PtxError(f"the kernel's .{name} variables pass the limit of 512 KiB")
        return offset

    def add(self, name: str, space: Space, size: int, align: int = 16) -> Extent[Declaration]:
        extent: Extent[Declaration]
        if space == Space.GLOBAL:
            extent = Extent(name, space, 0, size, address=global_address(len(self.globals)))
            self.globals.append(extent)
        else:
            extent = Extent(name, space, self.reserve(space, size, max(align, 16)), size)
            self.small.append(extent)
        return extent

    def assign_addresses(self, wants_ranks: bool = False) -> None:
        """Spread the small regions over their bits, each a quarter of the way into its range."""
        if len(self.small) > MAX_SMALL_REGIONS:
            raise PtxError(f"the kernel uses more than the limit of {MAX_SMALL_REGIONS} variables")
        self.has_remote_addresses = wants_ranks and len(self.small) <= MAX_REGIONS_WITH_RANKS
        address_bits = RANK_SHIFT if self.has_remote_addresses else 31
        self.shift = address_bits - len(self.small).bit_length()
        quarter = 1 << (self.shift - 2)
        for index, extent in enumerate(self.small[1:], start=1):
            # The offset's low bits keep the variable's alignment and its shared-memory banks. They
            # are also all that a matrix descriptor holds.
            extent.address = (index << self.shift) + quarter + (extent.offset % DESCRIBED_BYTES)
