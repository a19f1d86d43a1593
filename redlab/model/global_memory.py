"""A GPU's global memory: allocations at addresses that last as long as they do.

Each allocation lies in the middle of a vast address range of its own, a window, so that an access
past either end is never taken for one to a neighbour. Only memory that the host shares is at its
host address. A window is not used again until millions of others have been, so a dangling pointer
stays invalid.
"""

import ctypes
import mmap
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redlab.errors import RedlabError
from redlab.model.arrays import ALIGNMENT, Array, address_of, bounds, owner_of

Bytes = NDArray[np.uint8]

WINDOW_BYTES = 1 << 40
# The windows below these are for one launch's variables and for the arrays given to `check`.
_WINDOWS = range(1 << 16, 1 << 22)
_LEAST_MAPPED_BYTES = 1 << 16


class HostLine(NamedTuple):
    file: str
    number: int
    text: str = ""


@dataclass(eq=False)
class Allocation:
    address: int  # on the device
    data: Bytes
    defined: Bytes | None  # a bit for each bit of data; None if all count as written
    made_at: HostLine | None = None
    is_on_host: bool = False  # pinned, mapped or managed
    is_managed: bool = False
    dtype: np.dtype = np.dtype(np.uint8)  # of the host's array over it
    heap_bytes: int | None = None  # if a kernel got it from malloc, what it takes of the heap
    name: str = ""  # that of the parameter which it was last passed as
    is_uncertain: bool = False  # a launch that was cut short might have written more of it
    views: dict[Hashable, "View"] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return self.data.size

    def defined_at(self, offset: int, size: int) -> Bytes | None:
        return None if self.defined is None else self.defined[offset : offset + size]

    def mark_written(self, offset: int, size: int) -> None:
        if self.defined is not None:
            self.defined[offset : offset + size] = 0xFF


class View(NamedTuple):
    """Bytes of an allocation, and the address at which kernels see the first of them."""

    allocation: Allocation
    address: int
    offset: int
    size: int


def zeroed(size: int) -> Bytes:
    """Aligned bytes of zeros, which cost only the pages that are touched."""
    if size >= _LEAST_MAPPED_BYTES:
        # NumPy would ask for huge pages, so that each touch costs megabytes.
        return np.ndarray(size, np.uint8, memoryview(mmap.mmap(-1, size, access=mmap.ACCESS_COPY)))
    room = bytearray(size + ALIGNMENT)
    skip = -address_of(np.frombuffer(room, np.uint8)) % ALIGNMENT
    return np.ndarray(size, np.uint8, memoryview(room), skip)


def host_bytes(pointer: int, size: int) -> Bytes:
    return np.ndarray(size, np.uint8, memoryview((ctypes.c_uint8 * size).from_address(pointer)))


class GlobalMemory:
    """The allocations of one device, by their addresses.

    Only one thread may use it at a time, but the garbage collector may call `free` at any point.
    """

    def __init__(self) -> None:
        self._windows_tried = 0
        self._by_window: dict[int, View] = {}
        self._by_host_address: dict[int, Allocation] = {}
        self._on_host: dict[int, Allocation] = {}
        self._mapped: dict[int, Allocation] = {}  # the host's allocations that kernels may reach
        self.used_bytes = 0
        self.heap_bytes = 0  # what kernels got from malloc

    @property
    def has_mapped(self) -> bool:
        return bool(self._mapped)

    @property
    def mapped(self) -> list[Allocation]:
        return list(self._mapped.values())

    def new_allocation(self, size: int, made_at: HostLine | None = None) -> Allocation:
        """An allocation that was never written. It is part of this memory only after `add`."""
        return Allocation(self._new_address(), zeroed(size), zeroed(size), made_at)

    def add(self, allocation: Allocation) -> Allocation:
        whole = View(allocation, allocation.address, 0, allocation.size)
        self._by_window[allocation.address // WINDOW_BYTES] = whole
        self._by_host_address[address_of(allocation.data)] = allocation
        self._count(allocation, 1)
        return allocation

    def pin(self, data: Bytes, made_at: HostLine | None, *, is_mapped: bool) -> Allocation:
        """Register the host's own bytes as pinned memory. They all count as written."""
        allocation = Allocation(address_of(data), data, None, made_at, is_on_host=True)
        self._on_host[allocation.address] = allocation
        if is_mapped:
            self._mapped[allocation.address] = allocation
            self._by_host_address[allocation.address] = allocation
        return allocation

    def free(self, allocation: Allocation) -> None:
        start = address_of(allocation.data)
        for table in (self._by_host_address, self._on_host, self._mapped):
            if table.get(start) is allocation:
                del table[start]
        while allocation.views:
            _, view = allocation.views.popitem()
            del self._by_window[view.address // WINDOW_BYTES]
        if self._by_window.pop(allocation.address // WINDOW_BYTES, None):
            self._count(allocation, -1)

    def free_heap(self) -> None:
        for view in list(self._by_window.values()):
            if view.allocation.heap_bytes is not None:
                self.free(view.allocation)

    def near(self, address: int) -> View | None:
        """What a kernel's access to this address is meant for, in bounds or not."""
        if view := self._by_window.get(address // WINDOW_BYTES):
            return view
        allocation = _holding(self._mapped, address, 1)
        return View(allocation, allocation.address, 0, allocation.size) if allocation else None

    def locate(self, address: int, size: int) -> tuple[Allocation, int]:
        """The allocation that holds these device bytes, and their offset in it."""
        view = self.near(address)
        if view and 0 <= address - view.address <= view.size - size:
            return view.allocation, view.offset + address - view.address
        if view:
            raise RedlabError(f"{size:,} bytes at {address:#x} reach past their allocation")
        raise RedlabError(
            f"{size:,} bytes at {address:#x} are not the checker's device memory;"
            " create device arrays inside checking(), and keep them while they are in use"
        )

    def pinned(self, pointer: int, size: int) -> Allocation | None:
        return _holding(self._on_host, pointer, size)

    def view_for(self, array: Array) -> View | None:
        """Where kernels see an array that was made over an allocation's `data`, if it was.

        Part of an allocation gets a window of its own, so that it is held to its own bounds.
        """
        allocation = self._by_host_address.get(address_of(owner_of(array)))
        if allocation is None or array.size == 0:
            return None
        low, high = bounds(array)
        offset = low - address_of(allocation.data)
        is_whole = array.flags.forc and high - low == allocation.size
        if is_whole and not allocation.is_on_host:
            return View(allocation, allocation.address, 0, allocation.size)
        layout = offset, array.shape, array.strides, array.itemsize
        if layout not in allocation.views:
            view = View(allocation, self._new_address() + offset, offset, high - low)
            allocation.views[layout] = view
            self._by_window[view.address // WINDOW_BYTES] = view
        return allocation.views[layout]

    def was_allocated(self, address: int) -> bool:
        """Whether this address is in a window that has been given out, be it freed by now or not."""
        return address // WINDOW_BYTES in _WINDOWS[: self._windows_tried]

    def was_freed(self, address: int) -> bool:
        """Whether an allocation once began at this address, which no allocation has now."""
        return self.was_allocated(address) and address % WINDOW_BYTES == WINDOW_BYTES // 2

    def _count(self, allocation: Allocation, sign: int) -> None:
        self.used_bytes += sign * allocation.size
        self.heap_bytes += sign * (allocation.heap_bytes or 0)

    def _new_address(self) -> int:
        for _ in _WINDOWS:
            window = _WINDOWS[self._windows_tried % len(_WINDOWS)]
            self._windows_tried += 1
            if window not in self._by_window:
                return window * WINDOW_BYTES + WINDOW_BYTES // 2
        raise RedlabError(f"the checker holds at most {len(_WINDOWS):,} arrays and slices at once")


def _holding(table: dict[int, Allocation], pointer: int, size: int) -> Allocation | None:
    candidates = [table[pointer]] if pointer in table else list(table.values())
    return next((a for a in candidates if 0 <= pointer - a.address <= a.size - size), None)
