"""Which bytes of an allocation a launch, a copy or the host has touched."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from redlab.model.arrays import Array, address_of, bounds
from redlab.model.global_memory import Allocation, GlobalMemory, HostLine

Offsets = NDArray[np.int64]


@dataclass(eq=False, slots=True)
class Touch:
    """Runs of bytes that were all accessed in one way. The runs are sorted, and do not overlap."""

    allocation: Allocation
    starts: Offsets
    ends: Offsets
    is_write: bool
    is_strong: bool = False  # atomic, and of a scope that covers the device
    # The rest is known only of a kernel's accesses.
    line: HostLine | None = None
    is_update: bool = False  # an atomic, which reads what it overwrites
    is_signal: bool = False  # volatile, or of the system's scope, so meant for the host to poll
    is_early: bool = False  # before its thread has waited for the launch that this one overlaps
    is_late: bool = False  # after its block has let the next launch start

    @classmethod
    def of_range(cls, allocation: Allocation, offset: int, size: int, is_write: bool) -> "Touch":
        return cls(allocation, np.array([offset]), np.array([offset + size]), is_write)

    def first_conflict(self, other: "Touch") -> int | None:
        """The first byte at which the two would race, if nothing ordered them."""
        if not (self.is_write or other.is_write) or (self.is_strong and other.is_strong):
            return None
        if self.ends[-1] <= other.starts[0] or other.ends[-1] <= self.starts[0]:
            return None
        # For each run of ours, the other's first that ends after it starts
        nearest = np.searchsorted(other.ends, self.starts, side="right").clip(
            max=other.ends.size - 1
        )
        starts = np.maximum(self.starts, other.starts[nearest])
        common = starts[starts < np.minimum(self.ends, other.ends[nearest])]
        return int(common[0]) if common.size else None


def merged_runs(touches: Sequence[Touch]) -> tuple[Offsets, Offsets]:
    """The starts and ends of the fewest runs that cover the bytes of all these touches."""
    if len(touches) == 1:
        return touches[0].starts, touches[0].ends
    starts = np.concatenate([touch.starts for touch in touches])
    order = np.argsort(starts, kind="stable")
    starts = starts[order]
    ends = np.maximum.accumulate(np.concatenate([touch.ends for touch in touches])[order])
    is_first = np.append(True, starts[1:] > ends[:-1])
    return starts[is_first], ends[np.append(is_first[1:], True)]


def element_addresses(array: Array) -> Offsets:
    """The host address of each element, in the array's shape."""
    addresses = np.full(array.shape, address_of(array), np.int64)
    indices: tuple[Offsets, ...] = np.indices(array.shape, sparse=True)
    for index, stride in zip(indices, array.strides, strict=True):
        addresses += index * stride
    return addresses


def runs_of(array: Array) -> tuple[Offsets, Offsets]:
    """The host addresses at which an array's runs of bytes start and end."""
    low, _ = bounds(array)
    return strided_runs(low, array.shape, [abs(step) for step in array.strides], array.itemsize)


def strided_runs(
    start: int, shape: Sequence[int], strides: Sequence[int], itemsize: int
) -> tuple[Offsets, Offsets]:
    """The runs of bytes of an array that begins at `start`. Strides count bytes, and are not negative."""
    starts = np.array([start])
    length = itemsize if all(shape) else 0
    span = length
    is_tangled = False
    for stride, size in sorted(zip(strides, shape, strict=True)):
        if size <= 1 or stride == 0:
            continue
        if starts.size == 1 and stride <= length:
            length += (size - 1) * stride
        else:
            is_tangled |= stride < span
            starts = (np.arange(size)[:, None] * stride + starts).ravel()
        span += (size - 1) * stride
    if is_tangled:
        starts = np.unique(starts)
        return starts, np.minimum(starts + length, np.append(starts[1:], start + span))
    return starts, starts + length


@dataclass
class Attachment:
    """What ties one launch to a device that outlives it."""

    memory: GlobalMemory = field(default_factory=GlobalMemory)
    variables: dict[str, Allocation] = field(default_factory=dict)  # the module's global ones
    # For a launch from bytes: what its parameters point into, and what that is declared to hold
    names: Mapping[Allocation, str] = field(default_factory=dict)
    element_types: Mapping[str, np.dtype] = field(default_factory=dict)
    wants_footprint: bool = False
    wants_undoing: bool = False
    starts_early: bool = False  # whether it may overlap with the launch before it

    # The launch fills in the rest.
    footprint: list[Touch] = field(default_factory=list)
    waits_first: bool = False  # for the launch before it, before it lets the next one start
    reached: set[Allocation] = field(default_factory=set)
    uses_freed: list[int] = field(default_factory=list)  # addresses
    uses_heap: bool = False
    # If `wants_undoing`: within this context, memory is as the launch found it.
    undone: Callable[[], AbstractContextManager[None]] | None = None

    def reach(self, allocation: Allocation) -> None:
        """Bring an allocation up to date with the host's writes, once for all runs of the launch."""
        if allocation not in self.reached:
            self.reached.add(allocation)
            allocation.pull(0, allocation.size)
            allocation.start_record()
