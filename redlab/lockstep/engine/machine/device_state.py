"""The GPU that a launch runs on: its memory, and how many blocks it holds at once."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import call_function
from redlab.lockstep.engine.dialect.structs import U8, Counted, Ptr, Struct


class Buffer(Struct):
    """Bytes in host memory. Arrays that overlap share one."""

    data: Annotated[Ptr[U8], Counted("size")]
    size: int
    undefined: Annotated[Ptr[U8], Counted("size")]  # a bit for each bit of data; null if none is
    is_inverted: int  # if so, `undefined` has the defined bits, and zeros mean never written
    origins: Annotated[Ptr[int], Counted("size")]  # for each byte; null or 0 if never written
    space: int
    block: int  # for shared memory, the address of its Block
    owns_undefined: int  # if so, `undefined` was made by this launch, and ends with it


class Region(Struct):
    """One array or variable, in an address range of its own."""

    start: int  # a generic address
    size: int
    space: int
    buffer: Buffer  # null in shared and local memory, which belong to a block or a warp
    offset: int  # within the buffer
    members: Annotated[Ptr[U8], Counted("size")]  # for a strided view, which bytes belong to it
    is_writable: int
    holds_anything: int  # plain bytes or an unknown type, which a struct may be copied into
    element_bytes: int  # 0 if its type is unknown
    padding: Annotated[Ptr[U8], Counted("element_bytes")]  # a flag for each byte, or null


class AddressClaim(Struct):
    """The addresses that lead to one of the device's own allocations, in bounds or not."""

    low: int
    high: int
    region: int


class DeviceState(Struct):
    """Small regions come first, then global ones in windows, then those that have claims."""

    regions: Annotated[Ptr[Region], Counted("region_count")]
    small_regions: int
    small_shift: int  # from an address in a small space to its region
    has_remote_addresses: int  # whether a shared address may name a block of the cluster
    windowed_regions: int
    region_count: int
    stack_region: int
    max_resident: int  # blocks of this launch
    claims: Annotated[Ptr[AddressClaim], Counted("claim_count")]  # sorted
    claim_count: int
    host: int  # the address of the function that answers questions
    question: int
    asking_pc: int


@inlined
def ask_host(device: DeviceState, question: int, argument: int, pc: int) -> int:
    """Put a question to Python, and return its answer. Python may add regions and claims."""
    device.question = question
    device.asking_pc = pc
    return call_function(device.host, argument)
