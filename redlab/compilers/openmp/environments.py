"""What libomptarget and its CUDA plugin tell the device runtime about the device and the launch."""

import struct

import numpy as np

from redlab.compilers.openmp.regions import Configuration
from redlab.model.empty_arrays import empty
from redlab.model.gpus import Gpu
from redlab.model.launch_arguments import PointerTable, StructArgument, Symbol

DEVICE_ENVIRONMENT = "__omp_rtl_device_environment"

_TICKS_PER_SECOND = 1_000_000_000  # %globaltimer counts nanoseconds


def device_environment(gpu: Gpu, shared_bytes: int, size: int) -> Symbol:
    """The device environment of a machine with one GPU.

    It is cut to `size` bytes, since an older runtime's variable has fewer fields.
    """
    fields = (
        0,  # no debugging
        1,  # the number of devices
        0,  # this one's number
        shared_bytes,  # the dynamic shared memory
        _TICKS_PER_SECOND,
        0,  # the table of the host's indirect functions, of which there are none here
        0,  # its length
        gpu.multiprocessors * gpu.max_resident_warps,  # the hardware's parallelism
    )
    return Symbol(DEVICE_ENVIRONMENT, StructArgument(struct.pack("<4I4Q", *fields)[:size]))


def launch_environment(
    configuration: Configuration, runtime_version: int, teams: int
) -> PointerTable:
    """The launch environment: counters at 0, and a pointer to the buffer in which teams reduce."""
    is_buffer_first = runtime_version >= 23
    offset = 0 if is_buffer_first else 8  # of the pointer to the buffer
    length = 32 if is_buffer_first else 16
    size = configuration.record_bytes * (configuration.records or teams)
    pointers = ((offset, ("reduction_buffer", empty(size, np.uint8))),) if size else ()
    memory = "launch_environment", np.zeros(length // 4, np.uint32)
    return PointerTable(memory, StructArgument(bytes(length), pointers))
