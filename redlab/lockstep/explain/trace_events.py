"""Read the engine's trace."""

import functools
from typing import Any

from redlab.findings import trace
from redlab.findings.counters import Line
from redlab.findings.trace import ACCESS_KINDS, FINDING, MATRIX_KINDS, Event, Memory
from redlab.ir import async_operations
from redlab.ir import operations as ops
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.machine.memory.addressing import OUT_OF_BOUNDS, READ_ONLY
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.explain.run_view import RunView, Target, lanes_of
from redlab.model.arrays import member_bytes
from redlab.model.tensors import is_float

# The limits of a statement that is read
_LONGEST_LINE = 1000
_MOST_LINES = 8


class EventReader:
    def __init__(self, view: RunView) -> None:
        self._view = view
        self._areas = view.run.memory.areas
        self._refusals: dict[int, list[Fault]] = {}  # by pc
        for fault in view.run.faults:
            if fault.cause in (OUT_OF_BOUNDS, READ_ONLY):
                self._refusals.setdefault(fault.pc, []).append(fault)
        self._lines = functools.cache(self._lines_of)
        self._target = functools.cache(view.target)
        self._memory = functools.cache(self._memory_of)
        self._members = functools.cache(self._members_of)
        # A loop repeats its instructions, and often their addresses.
        self.bare_event = functools.cache(self._bare_event)
        self._access = functools.cache(self._access_of)

    def _bare_event(self, pc: int, warp: int, mask: int, kind: str = FINDING) -> Event:
        """An event that says who was where, and has no values."""
        view = self._view
        lanes = tuple(lanes_of(mask))
        line, *callers = self._lines(pc)
        return Event(
            kind,
            view.block_of(warp),
            warp % view.run.shape.block_warps,
            *line,
            lanes,
            (None,) * len(lanes),
            instruction=view.listing.mnemonic_of(pc),
            callers=tuple(callers),
        )

    def event(self, number: int, record: tuple[Any, ...]) -> Event:
        pc, warp, mask, undefined, bits, places = record
        event = self.bare_event(pc, warp, mask, self._view.listing.access_of(pc))
        places = places[list(event.lanes)].tolist()
        target = None
        fields: dict[str, Any] = {"places": tuple(places)} if event.kind == "shuffle" else {}
        if event.kind in ACCESS_KINDS:
            so_far = sum(0 <= fault.event <= number for fault in self._refusals.get(pc, ()))
            found, target = self._access(pc, warp, event.lanes, tuple(places), so_far)
            fields |= found
        if event.has_values and fields.get("via") != trace.MBARRIER:
            values = _as_elements(self._view.typed(bits, pc, target), target, event)
            if event.kind == "read":  # the zero that the engine gives such a lane is not a value
                undefined |= sum(1 << lane for lane in fields["outside"])
            numbers = values.tolist()
            fields["value_bytes"] = values.itemsize
            fields["values"] = tuple(
                None if (undefined >> lane) & 1 else numbers[lane] for lane in event.lanes
            )
        return Event(**(vars(event) | fields))

    def _access_of(
        self, pc: int, warp: int, lanes: tuple[int, ...], addresses: tuple[int, ...], so_far: int
    ) -> tuple[dict[str, Any], Target | None]:
        """The fields of an event that say where an access goes, and its first lane's target.

        `so_far` counts the refusals at this pc that have happened by then.
        """
        view = self._view
        operation = self._view.listing.program.operations[pc]
        assert isinstance(operation, ops.MemoryOperation)
        used = operation.used_bytes
        skip = (used & -used).bit_length() - 1  # the first byte that is used
        width = used.bit_length() - skip
        has_ranks = view.run.program.layout.has_remote_addresses
        own = tuple(map(view.without_rank, addresses)) if has_ranks else addresses
        starts = [address + skip for address in own]
        regions = self._regions(starts, pc)
        memories = tuple(self._memory(region, pc) for region in regions)
        offsets = tuple(a - self._areas[r].start for a, r in zip(starts, regions, strict=True))
        fields = {"memories": memories, "offsets": offsets, "width": width, "via": _via(operation)}

        # A copy's lanes that were out of bounds dropped out when it was issued.
        refusals = (
            []
            if isinstance(operation, async_operations.CopyOperand)
            else self._refusals.get(pc, [])
        )
        fields["outside"] = frozenset(
            lane
            for lane, address, region, offset in zip(
                lanes, addresses, regions, offsets, strict=True
            )
            if refusals
            and (
                not self._holds(region, offset, width)
                or any(self._repeats(f, address, region) for f in refusals[:so_far])
            )
        )
        region = next(filter(None, regions), 0)
        if not region:
            return fields, None
        target = self._target(region, pc)
        start = self._areas[region].start
        itemsize = target.dtype.itemsize
        fields |= {"space": target.space, "variable": target.name, "itemsize": itemsize}
        fields["places"] = tuple((address - start) // itemsize for address in starts)
        if own != addresses:
            shape = view.run.shape
            ranks = tuple(map(target.rank_of, addresses))
            first = warp - warp % (shape.block_warps * shape.cluster_blocks)
            warps = (warp if rank is None else first + rank * shape.block_warps for rank in ranks)
            fields |= {"ranks": ranks, "owners": tuple(map(view.block_of, warps))}
        return fields, target

    def _regions(self, addresses: list[int], pc: int) -> list[int]:
        """Each address's region, or 0."""
        lowest = self._region(min(addresses), pc)
        if 0 <= max(addresses) - self._areas[lowest].start < self._areas[lowest].size:
            return [lowest] * len(addresses)
        return [self._region(address, pc) for address in addresses]

    def _region(self, address: int, pc: int) -> int:
        if area := self._view.run.memory.area_of(address):
            return self._areas.index(area)
        # A stray address belongs to the region of the nearest one that the engine refused here.
        refusals = self._refusals.get(pc, ())
        distances = [
            (abs(self._view.without_rank(f.address) - address), f.region) for f in refusals
        ]
        return min(distances, default=(0, 0))[1]

    def _holds(self, region: int, offset: int, width: int) -> bool:
        if not 0 <= offset <= self._areas[region].size - width:
            return False
        members = self._members(region)
        return members is None or bool(members[offset])

    def _repeats(self, refusal: Fault, address: int, region: int) -> bool:
        """Whether an address within a region's bytes is refused for the reason that one was.

        The region may be read-only, freed, in another state space or block, or above the stack's top.
        """
        view = self._view
        area = self._areas[region]
        first = view.without_rank(refusal.address)
        if not self._holds(region, first - area.start, view.listing.width_of(refusal.pc)):
            return False
        if area.space == codes.LOCAL:
            return address >= first
        return refusal.address - first == address - view.without_rank(address)

    def _members_of(self, region: int) -> Any:
        array = self._areas[region].array
        return None if array is None else member_bytes(array)

    def _memory_of(self, region: int, pc: int) -> Memory | None:
        area = self._areas[region]
        if not region or area.is_freed:
            return None
        target = self._target(region, pc)
        itemsize = target.dtype.itemsize
        return Memory(target.name, target.space, area.start, area.size, itemsize, target.element)

    def _lines_of(self, pc: int) -> list[Line]:
        """The line that a finding would name, then the user's lines that it is inlined at."""
        listing = self._view.listing
        places = [listing.line_of(pc)[:2]]
        location = listing.program.operations[pc].source.location
        while location:
            if not location.file.startswith(listing.context.libraries):
                places.append((location.file, location.line))
            location = location.caller
        return [(*place, self._statement_at(*place)) for place in dict.fromkeys(places)]

    def _statement_at(self, file: str, line: int) -> str:
        """A line, and those that it takes to close its brackets."""
        text_of = self._view.listing.context.text_of
        lines = [text_of(file, n, _LONGEST_LINE + 1) for n in range(line, line + _MOST_LINES)]
        texts = (" ".join(lines[:count]) for count in range(1, _MOST_LINES + 1))
        text = next((text for text in texts if text.count("(") <= text.count(")")), lines[0])
        return text if len(text) <= _LONGEST_LINE else f"{text[:_LONGEST_LINE]} …"


def _as_elements(values: Any, target: Target | None, event: Event) -> Any:
    """Split words that pack several elements, and keep the first. Failing that, keep the bits."""
    if target is None:
        return values
    dtype = target.dtype
    is_number = is_float(dtype) or (dtype.kind in "iu" and dtype.itemsize > 1)
    if is_number and dtype.itemsize < values.itemsize:
        return values.view(dtype)[:: values.itemsize // dtype.itemsize]
    is_packed = event.instruction.startswith(("ldmatrix", "stmatrix"))
    return values.view(f"u{values.itemsize}") if is_packed else values


def _via(operation: ops.MemoryOperation) -> str:
    if isinstance(operation, async_operations.MbarrierOperation):
        return trace.MBARRIER
    if isinstance(operation, async_operations.CopyOperand):
        return trace.BULK_COPY if operation.is_bulk else trace.COPY
    return trace.MATRIX if operation.source.opcode in MATRIX_KINDS else ""
