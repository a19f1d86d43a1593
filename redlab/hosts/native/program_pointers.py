"""What a program's pointer leads to, and what is wrong with it if that is nothing."""

import re

from redlab.findings.finding import HOST_CALL, Site
from redlab.findings.render import place_text
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.status_codes import Misuse
from redlab.model.global_memory import WINDOW_BYTES, Allocation, Freed
from redlab.runtime.boxes import Box, BoxExtent, span_of
from redlab.runtime.host_findings import site_at

# As in `cudaMalloc((void **)&sums, size)`
_ALLOCATED_INTO = re.compile(r"(?i)alloc\w*\s*\([^,&]*&\s*\(?([A-Za-z_][\w.]*(?:->[\w.]+)*)\s*[),]")


def name_after_line(allocation: Allocation) -> Allocation:
    """Name an allocation as the line that made it does, or else after that line."""
    assert allocation.made_at
    file, number, _ = allocation.made_at
    named = _ALLOCATED_INTO.search(site_at(allocation.made_at, "", "").source)
    allocation.origin = (
        named[1] if named else f"({allocation.size:,} bytes from {place_text(file, number)})"
    )
    return allocation


def allocated_here(allocation: Allocation) -> tuple[Site, ...]:
    if allocation.made_at is None:
        return ()
    return (
        site_at(allocation.made_at, HOST_CALL, f"{allocation.size:,} bytes are allocated here"),
    )


def freed_here(freed: Freed | None) -> tuple[Site, ...]:
    return (site_at(freed.freed_at, HOST_CALL, "freed here"),) if freed else ()


def box_at(
    context: Context,
    what: str,
    address: int,
    extent: BoxExtent,
    pitch: int = 0,
    slice_pitch: int = 0,
) -> Box:
    """The bytes at one end of a copy. `what` starts a finding's sentence, as in "a copy reads"."""
    memory = context.memory
    size = span_of(extent, pitch, slice_pitch)
    view = memory.near(address)
    if view is None and memory.was_allocated(address):
        help = "keep the memory until its last use, or use a pointer that is still valid"
        sites = freed_here(memory.freed_near(address))
        raise Misuse("out-of-bounds", f"{what} memory that has been freed", help, *sites)
    if view is None:
        if size > WINDOW_BYTES:
            raise Misuse("out-of-bounds", f"{what} {size:,} bytes", "check the size, and its sign")
        return Box(context.process.pageable(address, size), 0, extent, pitch, slice_pitch)
    allocation = view.allocation
    offset = view.offset + address - view.address
    if not 0 <= offset <= allocation.size - size:
        name = allocation.name or allocation.origin or "an allocation"
        message = (
            f"{what} {size:,} bytes from byte {offset:,} of {name}, which has {allocation.size:,}"
        )
        help = "check the size and the offset, which both count bytes"
        raise Misuse("out-of-bounds", message, help, *allocated_here(allocation))
    return Box(allocation, offset, extent, pitch, slice_pitch)


def allocation_to_free(context: Context, address: int, is_pinned: bool) -> Allocation:
    """The allocation that starts here, if this kind of free is the right one for it."""
    memory = context.memory
    view = memory.near(address)
    if view is None and memory.was_allocated(address):
        sites = freed_here(memory.freed_near(address))
        raise Misuse(
            "out-of-bounds", "a free of memory that has been freed", "free it once", *sites
        )
    if view is None:
        help = "free memory with the counterpart of the call that allocated it"
        raise Misuse("out-of-bounds", f"a free of {address:#x}, which CUDA did not allocate", help)
    allocation = view.allocation
    name = allocation.name or allocation.origin
    problem = ""
    if allocation.address != address:
        problem = (
            f"a pointer to byte {address - allocation.address:,} of {name}, and not to its start"
        )
    elif allocation.is_variable:
        problem = f"the variable {name}"
    elif allocation.heap_bytes is not None:
        problem = "memory from malloc in a kernel"
    elif allocation.is_on_host and not allocation.owns_pages:
        problem = "registered memory"
    elif allocation in context.pools and not is_pinned:
        pass
    elif is_pinned != (allocation.is_on_host and not allocation.is_managed):
        problem = f"{name} as {'pinned' if is_pinned else 'device'} memory, which it is not"
    if problem:
        help = (
            "give the pointer that was allocated, to the counterpart of the call that allocated it"
        )
        raise Misuse("out-of-bounds", f"a free of {problem}", help, *allocated_here(allocation))
    return allocation
