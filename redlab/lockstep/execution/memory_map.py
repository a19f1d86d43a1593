"""Lay a launch's variables and arrays out as the engine's regions and buffers."""

import bisect
import ctypes
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.errors import RedlabError
from redlab.ir.layout import Extent, global_address
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.structs import Struct, ctype
from redlab.lockstep.engine.machine.device_state import AddressClaim, Buffer, Region
from redlab.lockstep.engine.machine.memory.lazy_copies import PAGE_BYTES, LazyCopy
from redlab.lockstep.execution.elements import element_of
from redlab.lockstep.execution.suspects import ExactLines
from redlab.lockstep.lower.placement import Layout
from redlab.model.arrays import Array, EmptyArray, address_of, bounds, find_spans, member_bytes
from redlab.model.footprints import Attachment
from redlab.model.global_memory import WINDOW_BYTES, Allocation, View, zeroed
from redlab.model.launch_arguments import Argument, Symbol, bytes_of, pointed_arrays
from redlab.ptx.names import readable_name
from redlab.ptx.syntax import PtxFunction, Variable

MAX_ARRAY_BYTES = 1 << 36
_LONGEST_STRING = 1 << 16


@dataclass(eq=False)
class Area:
    """A region, as Python needs it to explain an address."""

    name: str
    space: int
    start: int
    size: int
    variable: Variable | None = None
    array: Array | None = None  # an argument
    content: Array | None = None  # the bytes of a constant or global variable
    buffer: int = 0  # the address of its Buffer
    is_lasting: bool = False  # whether it is a device's allocation, or part of one
    is_freed: bool = False
    freed_at: int | None = None  # the pc of the free, if this launch made it


class _Table:
    """A growing array of structs."""

    def __init__(self, struct: type[Struct]) -> None:
        self._kind = ctype(struct)
        self._count = 0
        self.items = (self._kind * 16)()
        self._outgrown: list[object] = []  # a running engine may still point into these

    @property
    def address(self) -> int:
        return ctypes.addressof(self.items)

    def insert(self, index: int, item: Any) -> None:
        size = ctypes.sizeof(self._kind)
        if self._count == len(self.items):
            self._outgrown.append(self.items)
            self.items = (self._kind * (2 * self._count)).from_buffer_copy(bytes(self.items) * 2)
        place = self.address + index * size
        ctypes.memmove(place + size, place, (self._count - index) * size)
        self.items[index] = item
        self._count += 1


class MemoryMap:
    def __init__(
        self,
        layout: Layout,
        entry: PtxFunction,
        arguments: Sequence[Argument],
        allocations: Sequence[EmptyArray],
        sizes: dict[str, int],
        attachment: Attachment,
        device: Any,
        *,
        element_types: Mapping[str, np.dtype],
        exact: ExactLines,
        is_lazy: bool = False,
    ) -> None:
        """Lay memory out for the engine's `device`, which is kept pointing at the growing tables.

        `sizes` has the sizes of the stack and the dynamic shared memory, by name. `element_types`
        has what the source declares an array or a variable to hold, by name. With `is_lazy`, the
        engine works on copies of the pages that it touches, and a strided view includes its gaps.
        """
        self._attachment = attachment
        self._device = device
        if attachment.element_types:
            element_types = {**attachment.element_types, **element_types}
        self._is_lazy = is_lazy
        self._exact = exact
        self.buffers: list[Any] = []  # the ctypes twins of the engine's, as they were made
        self._element_types = element_types
        self.owners: dict[int, Allocation] = {}  # by the address of each one's buffer
        self._buffers: dict[Allocation, int] = {}
        self.areas: list[Area] = []
        self._regions = _Table(Region)
        self._claims = _Table(AddressClaim)
        self._claimed: list[int] = []  # where each claim starts
        self._kept: list[object] = []  # what the engine points into
        self.parameters = np.zeros(layout.parameters.size, np.uint8)
        self._add_variables(layout, sizes)
        addresses = iter(self._add_arrays(list(pointed_arrays(arguments)), allocations))
        for extent in layout.on_device:
            if view := attachment.memory.near(extent.start):
                self.add_view(view, extent.name, variable=extent.variable)
        for allocation, name in attachment.names.items():
            if allocation not in self._buffers:
                self.add_view(View(allocation, allocation.address, 0, allocation.size), name)
        contents = [bytes_of(argument, addresses) for argument in arguments]
        self._results: list[tuple[Array, Array]] = []  # a variable's bytes, and where they go
        passed = []
        for argument, content in zip(arguments, contents, strict=True):
            if isinstance(argument, Symbol):
                self._set_symbol(argument, content)
            else:
                passed.append(content)
        for parameter, content in zip(entry.parameters, passed, strict=True):
            assert isinstance(parameter, Variable)
            offset = layout.place_of(parameter).offset
            padded = content[: parameter.size].ljust(parameter.size, b"\0")
            self.parameters[offset : offset + parameter.size] = np.frombuffer(padded, np.uint8)

    def add_view(
        self,
        view: View,
        name: str = "",
        array: Array | None = None,
        variable: Variable | None = None,
    ) -> int:
        """Give the kernel part of one of the device's allocations. Returns its region."""
        allocation = view.allocation
        self._attachment.reach(allocation)
        content = allocation.data[view.offset : view.offset + view.size] if array is None else None
        name = name or allocation.name or allocation.origin or "device memory"
        area = Area(name, codes.GLOBAL, view.address, view.size, variable, array, content)
        area.is_lasting = True
        self._add(area, self._buffer_of(allocation), view.offset, not allocation.is_constant)
        if allocation.is_on_host and view.address == allocation.address:
            return self._claim(view.address - allocation.margin, view.size + 2 * allocation.margin)
        return self._claim(view.address - view.address % WINDOW_BYTES, WINDOW_BYTES)

    def add_freed(self, address: int, pc: int | None = None) -> int:
        """Make every later access to what was allocated here out of bounds. Returns the region."""
        self._add(Area("", codes.GLOBAL, address, 0, is_freed=True, freed_at=pc), 0, 0, False)
        return self._claim(*self._attachment.memory.range_around(address))

    def _claim(self, start: int, size: int) -> int:
        """Let these addresses lead to the newest region, and return its number."""
        region = len(self.areas) - 1
        index = bisect.bisect_left(self._claimed, start)
        if self._claimed[index : index + 1] == [start]:
            self._claims.items[index].region = region
        else:
            self._claimed.insert(index, start)
            self._claims.insert(index, ctype(AddressClaim)(start, start + size, region))
        self._device.claims = self._claims.address
        self._device.claim_count = len(self._claimed)
        return region

    def _buffer_of(self, allocation: Allocation) -> int:
        if allocation not in self._buffers:
            data = allocation.data
            defined = allocation.defined
            if self._is_lazy:
                self._kept.append(data)
                self._buffers[allocation] = self._lazy_buffer(address_of(data), data.size)
                return self._buffers[allocation]
            plane = 0 if defined is None else address_of(defined)
            buffer = ctype(Buffer)(
                address_of(data), data.size, plane, bool(plane), space=codes.GLOBAL
            )
            self._kept += [data, defined]
            self._buffers[allocation] = self._keep(buffer)
            self.owners[ctypes.addressof(buffer)] = allocation
        return self._buffers[allocation]

    def _set_symbol(self, symbol: Symbol, content: bytes) -> None:
        """Set a variable's first bytes. One that the kernel cannot reach has no area, and is skipped."""
        for area in self.areas:
            if area.variable and area.variable.name == symbol.variable and area.content is not None:
                area.content[: len(content)] = np.frombuffer(content, np.uint8)
                if symbol.result:
                    self._results.append((area.content, symbol.result[1]))

    def read_symbols_back(self) -> None:
        for content, array in self._results:
            array[...] = content[: array.nbytes].view(array.dtype).reshape(array.shape)

    def area_of(self, generic: int) -> Area | None:
        return next((a for a in self.areas if 0 <= generic - a.start < a.size), None)

    def string_at(self, generic: int) -> str | None:
        area = self.area_of(generic)
        if area is None:
            return None
        content = area.content if area.array is None else area.array
        if content is None or not content.flags.c_contiguous:
            return None
        text = (
            content.reshape(-1).view(np.uint8)[generic - area.start :][:_LONGEST_STRING].tobytes()
        )
        return text.partition(b"\0")[0].decode(errors="replace")

    def _buffer(self, data: int, size: int, space: int, undefined: int = 0) -> int:
        return self._keep(ctype(Buffer)(data, size, undefined, space=space))

    def _keep(self, buffer: Any) -> int:
        self._kept.append(self._exact.mark_buffer(len(self.buffers), buffer))
        self.buffers.append(buffer)
        return ctypes.addressof(buffer)

    def _lazy_buffer(self, original: int, size: int) -> int:
        """The address of a new Buffer that copies its pages on demand. All its bytes count as written."""
        data = zeroed(size)
        flags = zeroed(size // PAGE_BYTES + 1)
        buffer = ctype(Buffer)(address_of(data), size, space=codes.GLOBAL)
        lazy = attached(buffer, LazyCopy)
        lazy.original = original
        lazy.is_copied = address_of(flags)
        self._kept += [data, flags]
        return self._keep(buffer)

    def _add(self, area: Area, buffer: int, offset: int, is_writable: bool) -> None:
        members = None if area.array is None or self._is_lazy else member_bytes(area.array)
        self._kept.append(members)
        area.buffer = buffer
        gaps = 0 if members is None else address_of(members)
        region = ctype(Region)(area.start, area.size, area.space, buffer, offset, gaps, is_writable)
        self._describe_elements(region, area)
        self._regions.insert(len(self.areas), region)
        self.areas.append(area)
        self._device.regions = self._regions.address
        self._device.region_count = len(self.areas)

    def _describe_elements(self, region: Any, area: Area) -> None:
        element = element_of(area.variable, area.array, self._element_types.get(area.name))
        region.holds_anything = element.holds_anything
        region.element_bytes = element.size
        if element.padding is not None:
            self._kept.append(element.padding)
            region.padding = address_of(element.padding)

    def _add_variables(self, layout: Layout, sizes: dict[str, int]) -> None:
        constants = np.zeros(layout.sizes[codes.CONSTANT], np.uint8)
        stores = {codes.CONSTANT: constants, codes.PARAMETER: self.parameters}
        for extent in (*layout.small, *layout.globals):
            size = sizes.get(extent.name, extent.size)
            area = Area(extent.name, extent.space, extent.start, size, extent.variable)
            buffer = 0
            if extent.space == codes.GLOBAL:
                allocation = self._global_variable(extent, size, layout)
                area.content = allocation.data
                buffer = self._buffer(address_of(allocation.data), size, codes.GLOBAL)
                self.owners[buffer] = allocation
            elif (store := stores.get(extent.space)) is not None:
                area.content = store[extent.offset :][:size]
                _initialise(area.content, extent, layout)
                buffer = self._buffer(address_of(store), store.size, extent.space)
            self._add(area, buffer, extent.offset, extent.space not in stores)

    def _global_variable(self, extent: Extent, size: int, layout: Layout) -> Allocation:
        """A global variable's memory, as the kernel's last launch on this device left it."""
        variables = {} if self._is_lazy else self._attachment.variables
        earlier = self._attachment.variables.get(extent.name)
        if earlier is None or self._is_lazy:
            data = zeroed(size)
            if earlier is None:
                _initialise(data, extent, layout)
            else:
                data[:] = earlier.data
            variables[extent.name] = Allocation(
                extent.start, data, None, name=readable_name(extent.name)
            )
        return variables[extent.name]

    def _add_arrays(
        self, named: Sequence[tuple[str, Array]], allocations: Sequence[EmptyArray]
    ) -> list[int]:
        """Add a region for each array, and return the address of each one's first element."""
        views = [self._attachment.memory.view_for(array) for _, array in named]
        on_host = [pair for pair, view in zip(named, views, strict=True) if view is None]
        in_windows = iter(self._add_host_arrays(on_host, allocations))
        self._device.windowed_regions = len(self.areas)
        pointers = []
        added = set()
        for (name, array), view in zip(named, views, strict=True):
            if view and view.address not in added:
                added.add(view.address)
                self.add_view(view, name, array)
            skip = address_of(array) - bounds(array)[0]
            pointers.append(view.address + skip if view else next(in_windows))
        return pointers

    def _add_host_arrays(
        self, named: Sequence[tuple[str, Array]], allocations: Sequence[EmptyArray]
    ) -> list[int]:
        """Add the arrays that stand for device memory in this launch only. Returns their addresses."""
        allocations = sorted(allocations, key=lambda allocation: address_of(allocation.data))
        arrays = [array for _, array in named] + [allocation.data for allocation in allocations]
        homes: dict[int, tuple[int, int]] = {}
        for span in find_spans(arrays):
            if span.end - span.start > MAX_ARRAY_BYTES:
                raise RedlabError(
                    f"an array spans more than the limit of {MAX_ARRAY_BYTES >> 30} GiB"
                )
            undefined = 0
            for owner in (allocations[i - len(named)] for i in span.members if i >= len(named)):
                low, high = bounds(owner.data)
                if low == bounds(arrays[span.members[0]])[0] and span.end <= high:
                    undefined = address_of(owner.undefined) + span.start - low
            data = span.start
            size = span.end - span.start
            if self._is_lazy:
                buffer = self._lazy_buffer(data, size)
            else:
                buffer = self._buffer(data, size, codes.GLOBAL, undefined)
            homes.update(dict.fromkeys(span.members, (buffer, span.start)))

        first_window = sum(area.space == codes.GLOBAL for area in self.areas)
        starts: dict[object, int] = {}  # the same array twice gets one address, as on a GPU
        pointers = []
        for index, (name, array) in enumerate(named):
            low, high = bounds(array)
            buffer, base = homes[index]
            identity = (low, array.shape, array.strides, array.dtype, array.flags.writeable)
            if identity not in starts:
                starts[identity] = global_address(first_window + len(starts)) + low - base
                area = Area(name, codes.GLOBAL, starts[identity], high - low, array=array)
                self._add(area, buffer, low - base, array.flags.writeable)
            pointers.append(starts[identity] + address_of(array) - low)
        return pointers


def _initialise(content: Array, extent: Extent, layout: Layout) -> None:
    if extent.variable is not None and extent.variable.initial:
        initial = layout.initial_bytes(extent.variable)[: content.size]
        content[: len(initial)] = np.frombuffer(initial, np.uint8)
