"""A GPU's global memory: allocations at addresses that last as long as they do.

Each allocation lies in the middle of a vast address range of its own, a window, so that an access
past either end is never taken for one to a neighbour. Only memory that the host shares is at its
host address. A window is not used again until millions of others have been, so a dangling pointer
stays invalid.
"""

import bisect
import collections
import ctypes
import mmap
import sys
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from redlab.errors import RedlabError
from redlab.model.arrays import ALIGNMENT, Array, address_of, bounds, owner_of

Bytes = NDArray[np.uint8]

WINDOW_BYTES = 1 << 40
# The windows below these are for one launch's variables and for the arrays given to `check`.
_WINDOWS = range(1 << 16, 1 << 22)
_LEAST_MAPPED_BYTES = 1 << 16
_MAP_NORESERVE = 0x4000  # from <sys/mman.h>; Python names it only from 3.13 on
_MOST_FREED = 10_000  # of which the places are kept


class HostLine(NamedTuple):
    file: str
    number: int
    text: str = ""


class UnwrittenSource(NamedTuple):
    name: str
    made_at: HostLine | None
    computed_at: HostLine | None = None  # the first arithmetic on its never-written elements


class HostSide(Protocol):
    """Keeps an allocation in step with another process, whose accesses to it are not seen."""

    def pull(self, allocation: "Allocation", start: int, end: int) -> None:
        """Take in what the host has written there."""

    def push(self, allocation: "Allocation", starts: NDArray[Any], ends: NDArray[Any]) -> None:
        """Hand over these runs of bytes, which the device has written."""


@dataclass(eq=False, slots=True, weakref_slot=True)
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
    origin: str = ""  # what to call it if it has no name, as in "(64 bytes from main.cu:12)"
    is_variable: bool = False  # of a module
    is_constant: bool = False  # kernels only read it
    version: int = 0  # changes whenever the device may have changed it
    is_pageable: bool = False  # the host's ordinary memory, for as long as one copy takes
    owns_pages: bool = False  # on the host: whether nothing else lies in its pages
    host_side: HostSide | None = None
    margin: int = 0  # on the host: the bytes on each side that nothing else uses
    host_address: int = 0  # of `data`. Those who know it save asking NumPy, which is slow
    # Whether `defined` is made when a kernel needs it, since kernels can store undefined values
    has_lazy_record: bool = False
    # Where its undefined bytes are from, if an operator has brought them from another allocation
    source: "UnwrittenSource | None" = None
    # By address: the first tensor map that a kernel has used there without acquiring it
    unfenced_maps: dict[int, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.host_address = self.host_address or address_of(self.data)

    @property
    def size(self) -> int:
        return self.data.size

    def pull(self, start: int, end: int) -> None:
        if self.host_side:
            self.host_side.pull(self, start, end)

    def start_record(self) -> None:
        if self.has_lazy_record and self.defined is None:
            self.defined = np.full(self.size, 0xFF, np.uint8)

    def defined_at(self, offset: int, size: int) -> Bytes | None:
        return None if self.defined is None else self.defined[offset : offset + size]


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
        return np.ndarray(size, np.uint8, memoryview(_anonymous_pages(size)))
    room = bytearray(size + ALIGNMENT)
    skip = -ctypes.addressof(ctypes.c_char.from_buffer(room)) % ALIGNMENT
    return np.ndarray(size, np.uint8, memoryview(room), skip)


def _anonymous_pages(size: int) -> mmap.mmap:
    if sys.platform == "linux":  # a GPU may have more memory than this machine could promise
        return mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE | _MAP_NORESERVE)
    return mmap.mmap(-1, size, access=mmap.ACCESS_COPY)


def host_bytes(pointer: int, size: int, owner: object = None) -> Bytes:
    """The bytes at an address of this process. They keep `owner` alive."""
    memory: Any = (ctypes.c_uint8 * size).from_address(pointer)
    memory.owner = owner
    return np.ndarray(size, np.uint8, memoryview(memory))


class Freed(NamedTuple):
    address: int
    size: int
    made_at: HostLine | None
    freed_at: HostLine


class _HostTable:
    """Allocations in the host's address space."""

    def __init__(self) -> None:
        self.by_address: dict[int, Allocation] = {}
        self._starts: list[int] = []  # sorted

    def add(self, allocation: Allocation) -> None:
        if allocation.address not in self.by_address:
            bisect.insort(self._starts, allocation.address)
        self.by_address[allocation.address] = allocation

    def remove(self, allocation: Allocation) -> None:
        if self.by_address.get(allocation.address) is allocation:
            del self.by_address[allocation.address]
            del self._starts[bisect.bisect_left(self._starts, allocation.address)]

    def before(self, address: int) -> Allocation | None:
        """The last one that starts at or below this address."""
        return self._at(bisect.bisect_right(self._starts, address) - 1)

    def near(self, address: int) -> Allocation | None:
        """The one that holds this address, or has it in its margin."""
        index = bisect.bisect_right(self._starts, address)
        for found in (self._at(index - 1), self._at(index)):
            if found and -found.margin <= address - found.address < found.size + found.margin:
                return found
        return None

    def _at(self, index: int) -> Allocation | None:
        # A slice cannot fail, even if the garbage collector has just shortened the list.
        starts = self._starts[index : index + 1] if index >= 0 else []
        return self.by_address.get(starts[0]) if starts else None


class GlobalMemory:
    """The allocations of one device, by their addresses.

    Only one thread may use it at a time, but the garbage collector may call `free` at any point.
    """

    def __init__(self) -> None:
        self._windows_tried = 0
        self._by_window: dict[int, View] = {}
        self._by_host_address: dict[int, Allocation] = {}
        self._on_host = _HostTable()
        self._mapped = _HostTable()  # the host's allocations that kernels may reach
        self._freed = collections.OrderedDict[int, Freed]()  # the latest, by window
        self._freed_on_host: collections.deque[Freed] = collections.deque(maxlen=_MOST_FREED)
        self.heap_limit: int | None = None  # if the host has set one
        self.used_bytes = 0
        self.heap_bytes = 0  # what kernels got from malloc

    @property
    def has_mapped(self) -> bool:
        return bool(self._mapped.by_address)

    @property
    def allocations(self) -> list[Allocation]:
        on_device = dict.fromkeys(view.allocation for view in list(self._by_window.values()))
        return list({**on_device, **dict.fromkeys(self._on_host.by_address.values())})

    def new_allocation(self, size: int, made_at: HostLine | None = None) -> Allocation:
        """An allocation that was never written. It is part of this memory only after `add`."""
        return Allocation(self.new_address(), zeroed(size), zeroed(size), made_at)

    def add(self, allocation: Allocation) -> Allocation:
        whole = View(allocation, allocation.address, 0, allocation.size)
        self._by_window[allocation.address // WINDOW_BYTES] = whole
        self._by_host_address[allocation.host_address] = allocation
        self._count(allocation, 1)
        return allocation

    def add_on_host(self, allocation: Allocation, *, is_mapped: bool) -> Allocation:
        allocation.is_on_host = True
        self._on_host.add(allocation)
        if is_mapped:
            self._mapped.add(allocation)
            self._by_host_address[allocation.host_address] = allocation
        return allocation

    def add_for_addresses(self, allocation: Allocation) -> None:
        """Let kernels reach some of the host's memory by its address, but not as an argument."""
        allocation.is_on_host = True
        self._mapped.add(allocation)

    def free(self, allocation: Allocation, freed_at: HostLine | None = None) -> None:
        """Remove an allocation. With `freed_at`, a later use can be told where it was freed."""
        if self._by_host_address.get(allocation.host_address) is allocation:
            del self._by_host_address[allocation.host_address]
        if allocation.is_on_host:
            self._on_host.remove(allocation)
            self._mapped.remove(allocation)
        if freed_at:
            self._remember(allocation, freed_at)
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
        allocation = self._mapped.near(address)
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
        """The host's allocation that holds all these bytes, if any."""
        found = self._on_host.near(pointer)
        return found if found and 0 <= pointer - found.address <= found.size - size else None

    def pinned_within(self, pointer: int, size: int) -> Allocation | None:
        """One of the host's allocations that holds any of these bytes."""
        last = self._on_host.before(pointer + size - 1)
        return last if last and last.address + last.size > pointer else None

    def view_for(self, array: Array) -> View | None:
        """Where kernels see an array that was made over an allocation's `data`, if it was.

        Part of an allocation gets a window of its own, so that it is held to its own bounds.
        """
        allocation = self._by_host_address.get(address_of(owner_of(array)))
        if allocation is None or array.size == 0:
            return None
        low, high = bounds(array)
        offset = low - allocation.host_address
        is_whole = array.flags.forc and high - low == allocation.size
        if is_whole and not allocation.is_on_host:
            return View(allocation, allocation.address, 0, allocation.size)
        layout = offset, array.shape, array.strides, array.itemsize
        if layout not in allocation.views:
            view = View(allocation, self.new_address() + offset, offset, high - low)
            allocation.views[layout] = view
            self._by_window[view.address // WINDOW_BYTES] = view
        return allocation.views[layout]

    def was_allocated(self, address: int) -> bool:
        """Whether this address is in a range that has been given out, be it freed by now or not."""
        is_in_window = address // WINDOW_BYTES in _WINDOWS[: self._windows_tried]
        return is_in_window or self.freed_near(address) is not None

    def freed_near(self, address: int) -> Freed | None:
        """The freed allocation that an address was meant for, if it is among the latest."""
        if address // WINDOW_BYTES in _WINDOWS:
            return self._freed.get(address // WINDOW_BYTES)
        on_host = reversed(self._freed_on_host)
        return next((each for each in on_host if 0 <= address - each.address < each.size), None)

    def range_around(self, address: int) -> tuple[int, int]:
        """The start and the size of the addresses that led to the allocation which was here."""
        if address // WINDOW_BYTES not in _WINDOWS and (freed := self.freed_near(address)):
            return freed.address, freed.size
        return address - address % WINDOW_BYTES, WINDOW_BYTES

    def _remember(self, allocation: Allocation, freed_at: HostLine) -> None:
        freed = Freed(allocation.address, allocation.size, allocation.made_at, freed_at)
        if allocation.is_on_host:
            if allocation.margin:  # other addresses of the host's are soon in use again
                self._freed_on_host.append(freed)
            return
        self._freed[allocation.address // WINDOW_BYTES] = freed
        if len(self._freed) > _MOST_FREED:
            self._freed.popitem(last=False)

    def was_freed(self, address: int) -> bool:
        """Whether an allocation once began at this address, which no allocation has now."""
        return self.was_allocated(address) and address % WINDOW_BYTES == WINDOW_BYTES // 2

    def _count(self, allocation: Allocation, sign: int) -> None:
        self.used_bytes += sign * allocation.size
        self.heap_bytes += sign * (allocation.heap_bytes or 0)

    def new_address(self) -> int:
        """The middle of a window that is free."""
        for _ in _WINDOWS:
            window = _WINDOWS[self._windows_tried % len(_WINDOWS)]
            self._windows_tried += 1
            if window not in self._by_window:
                return window * WINDOW_BYTES + WINDOW_BYTES // 2
        raise RedlabError(f"the checker holds at most {len(_WINDOWS):,} arrays and slices at once")
