"""One end of a copy, or the target of a memset: rows of bytes in an allocation."""

import enum
from typing import NamedTuple

import numpy as np

from redlab.model.footprints import Touch
from redlab.model.global_memory import Allocation, Bytes


class Waiting(enum.Enum):
    """How the call that queues a copy or a memset treats its caller."""

    BLOCKING = enum.auto()  # as cudaMemcpy does, which does not always wait
    ASYNCHRONOUS = enum.auto()  # as cudaMemcpyAsync does, which sometimes waits
    NEVER = enum.auto()  # as a graph does


class BoxExtent(NamedTuple):
    width: int  # in bytes
    height: int = 1
    depth: int = 1


class Box(NamedTuple):
    allocation: Allocation
    offset: int
    extent: BoxExtent
    pitch: int = 0  # bytes from one row to the next
    slice_pitch: int = 0

    @property
    def end(self) -> int:
        return self.offset + span_of(self.extent, self.pitch, self.slice_pitch)

    @property
    def data(self) -> Bytes:
        return self._view(self.allocation.data)

    @property
    def defined(self) -> Bytes | None:
        plane = self.allocation.defined
        return None if plane is None else self._view(plane)

    def touch(self, is_write: bool) -> Touch:
        width, height, depth = self.extent
        size = span_of(self.extent, self.pitch, self.slice_pitch)
        if size == width * height * depth:
            return Touch.of_range(self.allocation, self.offset, size, is_write)
        rows = np.arange(depth)[:, None] * self.slice_pitch + np.arange(height) * self.pitch
        starts = self.offset + rows.ravel()
        return Touch(self.allocation, starts, starts + width, is_write)

    def _view(self, plane: Bytes) -> Bytes:
        strides = self.slice_pitch, self.pitch, 1
        return np.ndarray(self.extent[::-1], np.uint8, plane, self.offset, strides)


def span_of(extent: BoxExtent, pitch: int, slice_pitch: int) -> int:
    """The bytes from the start of the first row to the end of the last."""
    return (extent.depth - 1) * slice_pitch + (extent.height - 1) * pitch + extent.width
