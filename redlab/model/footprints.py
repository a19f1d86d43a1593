"""Which bytes of an allocation a launch, a copy or the host has touched."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from redlab.model.arrays import Array, address_of, bounds
from redlab.model.global_memory import Allocation, GlobalMemory, HostLine

Offsets = NDArray[np.int64]


@dataclass(eq=False)
class Touch:
    """Runs of bytes that were all accessed in one way. The runs are sorted, and do not overlap."""

    allocation: Allocation
    starts: Offsets
    ends: Offsets
    is_write: bool
    is_strong: bool = False  # atomic, and of a scope that covers the device
    line: HostLine | None = None  # in a kernel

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


def element_addresses(array: Array) -> Offsets:
    """The host address of each element, in the array's shape."""
    addresses = np.full(array.shape, address_of(array), np.int64)
    indices: tuple[Offsets, ...] = np.indices(array.shape, sparse=True)
    for index, stride in zip(indices, array.strides, strict=True):
        addresses += index * stride
    return addresses


def runs_of(array: Array) -> tuple[Offsets, Offsets]:
    """The host addresses at which an array's runs of bytes start and end."""
    if array.flags.forc:
        low, high = bounds(array)
        return np.array([low]), np.array([high])
    starts = np.unique(element_addresses(array))
    return starts, starts + array.itemsize


@dataclass
class Attachment:
    """What ties one launch to a device that outlives it."""

    memory: GlobalMemory = field(default_factory=GlobalMemory)
    variables: dict[str, Allocation] = field(default_factory=dict)  # the module's global ones
    wants_footprint: bool = False
    footprint: list[Touch] = field(default_factory=list)  # the launch fills this in
