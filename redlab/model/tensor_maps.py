"""Tensor maps as the host makes them: the driver's rules, and the 128 bytes that the checker reads."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from redlab.errors import LaunchError
from redlab.model.launch_arguments import StructArgument

MAP_BYTES = 128
MAP_ALIGN = 64
MAX_RANK = 5
UNIT_BYTES = 16  # what addresses, strides and the rows of a box are multiples of

# The types of element and their bytes, as `tensormap.replace` numbers them. Three more follow,
# which are narrower than a byte.
ELEMENT_BYTES = {
    "u8": 1, "u16": 2, "u32": 4, "s32": 4, "u64": 8, "s64": 8,
    "f16": 2, "f32": 4, "ftz.f32": 4, "f64": 8, "bf16": 2, "tf32": 4, "ftz.tf32": 4,
}  # fmt: skip
ELEMENTS = tuple(ELEMENT_BYTES)
ELEMENT_CODES = len(ELEMENTS) + 3
SWIZZLE_SPANS = (0, 32, 64, 128)  # in bytes

_FIRST_FLOAT = ELEMENTS.index("f16")
_MOST_BOX = 256
_MOST_STEP = 8
# As `StoredMap` in lockstep/engine/machine/map_layout.py
_BYTES = struct.Struct("<QBBxBBBBx5Q8B4x5I5Q")


@dataclass(frozen=True)
class TensorLayout:
    """All of a tensor map but its address. Dimensions come fastest first, as the driver has them."""

    element: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes, from the second dimension on
    box: tuple[int, ...]
    steps: tuple[int, ...]
    swizzle: int = 0  # its place in SWIZZLE_SPANS
    fills_with_nan: bool = False
    # The checker runs no copy through a map that has either of these.
    interleave: int = 0
    atomicity: int = 0

    @property
    def element_bytes(self) -> int:
        """0 for a type that is narrower than a byte."""
        return ELEMENT_BYTES[ELEMENTS[self.element]] if self.element < len(ELEMENTS) else 0

    def refusal(self, address: int = 0) -> str:
        """Why the driver would refuse to encode it, or an empty string."""
        return next(self._problems(address), "")

    def encode(self, address: int = 0) -> bytes:
        def padded(values: tuple[int, ...], count: int = MAX_RANK) -> tuple[int, ...]:
            return values + (0,) * (count - len(values))

        return _BYTES.pack(
            address,
            len(self.sizes) - 1,
            self.element,
            self.interleave,
            self.swizzle,
            self.atomicity,
            self.fills_with_nan,
            *padded(self.strides),
            *padded(self.steps, 8),
            *padded(self.box),
            *padded(self.sizes),
        )

    @staticmethod
    def decode(content: bytes) -> tuple["TensorLayout", int]:
        """The layout and the address in any 128 bytes."""
        address, last, element, interleave, swizzle, atomicity, fill, *rest = _BYTES.unpack(content)
        strides, steps, box, sizes = (tuple(rest[start:]) for start in (0, 5, 13, 18))
        rank = last + 1
        sizes += (1,) * rank  # so that a rank which is too high shows
        parts = sizes[:rank], strides[:last], box[:rank], steps[:rank]
        return TensorLayout(element, *parts, swizzle, bool(fill), interleave, atomicity), address

    def _problems(self, address: int) -> Iterator[str]:
        rank = len(self.sizes)
        if not 1 <= rank <= MAX_RANK:
            yield f"it has {rank} dimensions, and must have from 1 to {MAX_RANK}"
        if (
            self.element >= ELEMENT_CODES
            or self.swizzle >= len(SWIZZLE_SPANS)
            or self.interleave > 2
        ):
            yield "it names no type of element, swizzle or interleave that exists"
        if self.interleave and rank < 3:
            yield "it is interleaved, which takes at least 3 dimensions"
        unit = UNIT_BYTES * max(self.interleave, 1)
        if address % unit:
            yield f"its tensor starts {address % unit} bytes past a multiple of {unit}"
        for what, values, most in (
            ("size", self.sizes, 1 << 32),
            ("box size", self.box, _MOST_BOX),
            ("element stride", self.steps, _MOST_STEP),
        ):
            for value in values:
                if not 1 <= value <= most:
                    yield f"a {what} is {value:,}, and must be from 1 to {most:,}"
        for stride in self.strides:
            if stride % unit or not 0 <= stride < 1 << 40:
                yield f"a stride is {stride:,} bytes, and must be a multiple of {unit} from 0 to 2**40"
        row = 0 if self.interleave else self.box[0] * self.element_bytes
        span = SWIZZLE_SPANS[self.swizzle]
        if row % UNIT_BYTES:
            yield f"a row of its box has {row} bytes, which is no multiple of {UNIT_BYTES}"
        if 0 < span < row:
            yield f"a row of its box has {row} bytes, which is more than its swizzle's {span}"
        if self.fills_with_nan and not _FIRST_FLOAT <= self.element < len(ELEMENTS):
            yield "only floats can be filled with NaN"


@dataclass(frozen=True, eq=False)
class TensorMap:
    """A tensor map over an array, as `tensor_map` makes it.

    Attributes:
        array: The tensor. A launch reads and writes it in place.
    """

    array: NDArray[Any]
    _layout: TensorLayout

    def __post_init__(self) -> None:
        if refusal := self._layout.refusal():
            raise LaunchError(f"the driver would refuse this tensor map: {refusal}")


def as_struct(name: str, tensor: TensorMap) -> StructArgument:
    """A map's bytes for a launch, which gives its array this name."""
    return StructArgument(tensor._layout.encode(), ((0, (name, tensor.array)),))
