"""Let a matrix descriptor be made of a shared address that has not been masked.

The ISA encodes an address as `(address & 0x3FFFF) >> 4`. On a GPU the mask changes nothing outside
a cluster, so kernels leave it out. Our addresses say in their high bits which variable they belong
to (see ir/layout.py), and those bits would land in the descriptor's next field.
"""

from collections.abc import Callable, Iterator, Sequence

from redlab.ir.dataflow import DataFlow
from redlab.ir.functions import operations_of, reachable
from redlab.ir.layout import DESCRIBED_BYTES, Space
from redlab.ir.operands import Constant, Operand
from redlab.ir.operations import Compute, Operation, Shuffle, registers_among
from redlab.ir.warpgroup_operations import GroupProduct
from redlab.lockstep.lower.emitter import Emitter
from redlab.lockstep.lower.lookup import arithmetic

ADDRESS_MASK = ("descriptor address mask",)  # a launch value
_SHIFT = 4
_SCALING = ("shl", "mul", "mad")
# For each opcode, the operands whose bits stay in their places
_KEPT = {"mov": (0,), "cvt": (0,), "add": (0, 1), "or": (0, 1), "selp": (0, 1), "mad": (2,)}


def address_mask(cluster_blocks: int) -> int:
    """In a cluster a GPU's addresses have high bits too, and a generic one has them anywhere."""
    return -1 if cluster_blocks > 1 else ~((1 << 32) - DESCRIBED_BYTES)


def mask_descriptor_addresses(e: Emitter) -> None:
    operations = operations_of(e.target.blocks)
    if not any(isinstance(operation, GroupProduct) for operation in operations):
        return
    shifts = _Origins(e, operations).unmasked_shifts()
    for block in e.target.blocks:
        masked: list[Operation] = []
        for operation in block.operations:
            if isinstance(operation, Compute) and operation in shifts:
                masked.append(_mask_before(e, operation))
            masked.append(operation)
        block.operations = masked


def _kept_operands(operation: Compute) -> Sequence[Operand]:
    return [operation.operands[index] for index in _KEPT.get(operation.arithmetic.opcode, ())]


def _operands_with_high_bits(operation: Compute) -> Sequence[Operand]:
    operands = operation.operands
    match operation.arithmetic.opcode:
        case "and":
            constants = (each.value for each in operands if isinstance(each, Constant))
            return [] if any(0 <= value < DESCRIBED_BYTES for value in constants) else operands
        case "xor":
            return operands
        case "sub":
            return operands[:1]
    return _kept_operands(operation)


class _Origins:
    """What a function's descriptors are put together from, on any path."""

    def __init__(self, e: Emitter, operations: list[Operation]) -> None:
        self._layout = e.layout
        self._flow = DataFlow(operations)
        self._descriptors: list[Operand] = []
        self._scaled: set[Operand] = set()  # these may become addresses again
        for operation in operations:
            if isinstance(operation, GroupProduct):
                self._descriptors += operation.operands[:2]
            elif isinstance(operation, Compute) and operation.arithmetic.opcode in _SCALING:
                self._scaled.update(operation.operands[:2])

    def unmasked_shifts(self) -> set[Compute]:
        parts = self._parts_of(self._descriptors, _kept_operands) - self._scaled
        writers = self._flow.writers(registers_among(list(parts)))
        return {each for each in writers if isinstance(each, Compute) and self._is_unmasked(each)}

    def _is_unmasked(self, shift: Compute) -> bool:
        if shift.arithmetic.opcode != "shr":
            return False
        value, distance = shift.operands
        is_encoding = isinstance(distance, Constant) and distance.value == _SHIFT
        return is_encoding and self._is_address(value, self._operands_of_address)

    def _operands_of_address(self, operation: Compute) -> Sequence[Operand]:
        """The distance between two addresses is none. It may be negative, and needs all its bits."""
        is_subtraction = operation.arithmetic.opcode == "sub"
        if is_subtraction and self._is_address(operation.operands[1], _operands_with_high_bits):
            return []
        return _operands_with_high_bits(operation)

    def _is_address(self, value: Operand, follow: Callable[[Compute], Sequence[Operand]]) -> bool:
        small = self._layout.small
        constants = (part for part in self._parts_of([value], follow) if isinstance(part, Constant))
        indexes = (constant.value >> self._layout.shift for constant in constants)
        return any(0 < at < len(small) and small[at].space == Space.SHARED for at in indexes)

    def _parts_of(
        self, values: Sequence[Operand], follow: Callable[[Compute], Sequence[Operand]]
    ) -> set[Operand]:
        def sources(value: Operand) -> Iterator[Operand]:
            for writer in self._flow.writers(registers_among([value])):
                if isinstance(writer, Shuffle):
                    yield writer.value
                elif isinstance(writer, Compute):
                    yield from follow(writer)

        return reachable(values, sources)


def _mask_before(e: Emitter, shift: Compute) -> Compute:
    masked = e.temporary()
    operands = [shift.operands[0], e.rows.launch_value(ADDRESS_MASK)]
    shift.operands[0] = masked
    mask = Compute(shift.source, arithmetic("and.b64"), masked, operands)
    mask.guard = shift.guard
    mask.is_guard_negated = shift.is_guard_negated
    return mask
