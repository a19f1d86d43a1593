"""Device arrays without copies: read from the CUDA Array Interface, and handed to a kernel."""

import ctypes
import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.cuda.args import ArgHint

from redlab.errors import ArgumentTypeError, RedlabError

# The interface's numbers for the two default streams, which are also the driver's handles
LEGACY_STREAM = 1
PER_THREAD_STREAM = 2


@dataclass(slots=True)
class DeviceView:
    """Where an array with `__cuda_array_interface__` lies. Strides are in bytes."""

    pointer: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype
    owner: object
    stream: int = LEGACY_STREAM  # where work on the array may be pending, and will follow
    is_writable: bool = True

    @classmethod
    def of(cls, array: Any, interface: dict[str, Any] | None = None) -> "DeviceView":
        """Describe an array. A caller that has read its interface already may pass that too."""
        interface = interface or array.__cuda_array_interface__
        if interface.get("mask") is not None:
            raise ArgumentTypeError("cannot reduce a masked array")
        shape = tuple(interface["shape"])
        dtype = np.dtype(interface["typestr"])
        pointer, is_read_only = interface["data"]
        stream = interface.get("stream")
        if hasattr(array, "gpu_data"):
            # Numba's interface calls a broadcast array contiguous, and its default stream 0.
            strides = array.strides
            stream = stream or None
        else:
            strides = interface.get("strides") or c_strides(shape, dtype.itemsize)
        return cls(pointer, shape, tuple(strides), dtype, array, _handle(stream), not is_read_only)

    @property
    def is_c_contiguous(self) -> bool:
        """Whether the elements lie in C order with no gaps.

        As in NumPy, an axis of one element may have any stride, and so may an empty array.
        """
        packed = c_strides(self.shape, self.dtype.itemsize)
        if self.strides == packed or 0 in self.shape:
            return True
        axes = zip(self.shape, self.strides, packed, strict=True)
        return all(extent == 1 or stride == wanted for extent, stride, wanted in axes)


@functools.lru_cache(maxsize=1024)
def c_strides(shape: tuple[int, ...], itemsize: int) -> tuple[int, ...]:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _handle(stream: Any) -> int:
    # With None the interface allows any stream. PyTorch and Numba say None for arrays that they
    # work on in the default stream, so that is the safe one.
    if stream is None:
        return LEGACY_STREAM
    if isinstance(stream, int | np.integer) and stream > 0:
        return int(stream)
    raise RedlabError(
        f"the CUDA Array Interface does not allow stream {stream!r}: it must be None,"
        " 1 (the legacy default stream), 2 (the per-thread one) or a stream's handle"
    )


class KernelArray(ArgHint):
    """An array argument that is on the device already, as `cuda.In` is one that must be copied.

    Making one of Numba's own device arrays takes longer than a whole launch, and passing it a
    third as long. This holds only what a launch reads, under numba-cuda's names. It neither owns
    its memory nor names a stream.
    """

    __cuda_memory__ = True

    def __init__(
        self, pointer: int, shape: tuple[int, ...], strides: tuple[int, ...], dtype: np.dtype
    ) -> None:
        self.ptr = pointer
        self.shape = shape
        self.dtype = dtype
        self.size = math.prod(shape)
        self.strides = strides
        self.strides_in_bytes = strides

    @classmethod
    def of(cls, array: Any) -> "KernelArray":
        """Wrap one of Numba's device arrays, which the caller must keep alive."""
        return cls(array.device_ctypes_pointer.value, array.shape, array.strides, array.dtype)

    def to_device(self, afterwards: list[Any], stream: Any = 0) -> "KernelArray":
        return self

    @property
    def device_ctypes_pointer(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.ptr)

    @property
    def value(self) -> "KernelArray":
        return self

    _layout = value
