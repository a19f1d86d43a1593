"""Find the infinities and NaNs that each launch makes and leaves in memory, with their lines.

probes/nonfinite_tags.py follows them within a launch. What the host then does with them cannot be
followed, but it can be tested: *heal* some, which sets them to 1 after their launch, and see whether
the result changes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from redlab.findings.counters import Line
from redlab.ir import operations as ops
from redlab.ir.operands import Constant
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.probes.nonfinite_tags import (
    IS_CONSTANT,
    IS_ZERO,
    PLACE_BITS,
    UNIT_BYTES,
)
from redlab.lockstep.execution.launch_run import Run
from redlab.lockstep.execution.probe_results import tagged_memory
from redlab.lockstep.explain.listing import Listing
from redlab.model.arrays import Array, address_of
from redlab.model.tensors import is_float

_INFINITIES = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000, "f64": 0x7FF << 52}
# Infinities and the usual NaNs: positive, negative, and negative as a signed integer
_NONFINITE_CONSTANTS = {
    bits + sign * (1 << infinity.bit_length())
    for infinity in _INFINITIES.values()
    for bits in (infinity, infinity | infinity >> 1, infinity | (infinity - 1))
    for sign in (0, 1, -1)
} - {-1}
_DIVISORS = {"div": 0b10, "rcp": 0b1, "rsqrt": 0b1}
_MOVES = ("mov", "selp")
_OVERFLOWS = ("add", "mul", "fma")  # a library's exp() overflows by one of these, with a constant


@dataclass(frozen=True)
class Origin:
    """Where an infinity or a NaN was made. A NaN that came of an infinity has both lines."""

    launch: int  # its number, from 1
    infinity: Line | None
    nan: Line | None
    is_constant: bool  # the first line computed nothing, and only used a constant


class Follower:
    """Collects the origins of infinities and NaNs. Give it to each launch of a host function."""

    def __init__(self, heals: Callable[[Origin], bool] = lambda origin: False) -> None:
        """Values whose origin satisfies `heals` become 1 as their launch ends."""
        self.origins: list[Origin] = []  # by launch, and then in the order of the code
        self._heals = heals
        self._launches = 0
        self._rules = np.zeros(0, np.int64)  # the engine points into it

    def settings(self, listing: Listing) -> dict[str, int]:
        """The fields of `Following`, for a launch that is about to start."""
        self._rules = np.array(list(map(_rule, listing.program.operations)), np.int64)
        return {"rules": address_of(self._rules), "rule_count": len(self._rules)}

    def collect(self, listing: Listing, run: Run) -> None:
        units = run.result_of(tagged_memory)
        found = {}
        self._launches += 1
        if units is None or not units.size:
            return
        for area in run.memory.areas:
            array = area.content if area.array is None else area.array
            if array is None or area.space != codes.GLOBAL or not array.flags.writeable:
                continue
            floats = _as_floats(array)
            tags = _tags_of(floats, units)
            is_vanished_quotient = (floats == 0) & (tags & IS_ZERO != 0)
            tags[np.isfinite(floats) & ~is_vanished_quotient] = 0
            for tag in np.unique(tags[tags != 0]).tolist():
                found[tag] = self._origin(listing, tag)
                if self._heals(found[tag]):
                    floats[tags == tag] = 1
        self.origins += dict.fromkeys(found[tag] for tag in sorted(found))

    def _origin(self, listing: Listing, tag: int) -> Origin:
        infinity, nan = ((tag >> shift) % (1 << PLACE_BITS) - 1 for shift in (0, PLACE_BITS))
        first, second = (listing.line_of(pc) if pc >= 0 else None for pc in (infinity, nan))
        is_constant = bool(tag & IS_CONSTANT)
        if is_constant and listing.mnemonic_of(infinity).startswith(_OVERFLOWS):
            is_constant = False
        return Origin(self._launches, first, second, is_constant)


def _as_floats(array: Array) -> Array:
    """An array as floats. Another type may hold floats too, whose top halves read as float16 does."""
    if is_float(array.dtype):
        return np.atleast_1d(array)
    if not array.flags.c_contiguous or array.nbytes % UNIT_BYTES:
        return np.zeros(0, np.float16)
    return array.reshape(-1).view(np.float16)


def _tags_of(floats: Array, units: NDArray[np.int64]) -> NDArray[np.int64]:
    """Each element's tag, which is that of the two bytes that hold its exponent."""
    offsets = np.tensordot(np.array(floats.strides), np.indices(floats.shape), 1)
    addresses = address_of(floats) + offsets + max(floats.itemsize - UNIT_BYTES, 0)
    nearest = np.searchsorted(units[:, 0], addresses).clip(max=len(units) - 1)
    return np.where(units[nearest, 0] == addresses, units[nearest, 1], 0)


def _rule(operation: ops.Operation) -> tuple[int, int, int, int]:
    """The fields of a FloatRule."""
    sources = operation.operands_in(operation.SOURCES)
    constants = sum(1 << index for index, source in enumerate(sources) if _is_nonfinite(source))
    if isinstance(operation, ops.Compute):
        arithmetic = operation.arithmetic
    elif isinstance(operation, ops.Atomic) and operation.kind is ops.AtomicKind.COMBINE:
        arithmetic = operation.global_arithmetic
    else:
        return 0, 0, 0, constants
    opcode = arithmetic.opcode
    if opcode in _MOVES:
        return 0, 0, 0, constants
    given, made = (
        _INFINITIES.get(kind.name, 0)
        for kind in (arithmetic.operand_types[0], arithmetic.result_type)
    )
    return given, made, _DIVISORS.get(opcode, 0), constants if given else 0


def _is_nonfinite(operand: object) -> bool:
    return isinstance(operand, Constant) and operand.value in _NONFINITE_CONSTANTS
