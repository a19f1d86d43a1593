"""The one device that every patched library sees."""

from collections.abc import Iterable

import numpy as np

from redlab.hosts import reporting
from redlab.hosts.own_pages import CAN_SHUT_PAGES, OwnPages
from redlab.model.global_memory import Allocation
from redlab.runtime.device import Device
from redlab.runtime.host_findings import freed_under_graph
from redlab.runtime.page_guard import PAGE, READ_ONLY, PageGuard


def _host_faults(address: int, is_write: bool) -> bool:
    """Report the host's access to memory that is kept from it, and then let it go ahead."""
    assert DEVICE.guard
    allocation = DEVICE.memory.pinned(address - address % PAGE, 1)
    if allocation is None:
        return False
    with DEVICE.lock:
        byte = min(address, allocation.address + allocation.size - 1)
        is_write |= DEVICE.guard.level_at(allocation, byte) == READ_ONLY
        DEVICE.guard.give_up(allocation)
        DEVICE.host_accesses(byte, lambda: (np.array([byte]), np.array([byte + 1])), is_write)
    return True


# It outlives a `checking()` block, so that arrays stay usable in the next one.
DEVICE = Device(
    reporting.report_finding, PageGuard(OwnPages(_host_faults)) if CAN_SHUT_PAGES else None
)


def report_freed(what: str, allocations: Iterable[Allocation]) -> None:
    """Report the memory that has been freed since a graph's node took its address."""
    for allocation in allocations:
        is_on_device = allocation.size and not allocation.is_on_host
        if is_on_device and DEVICE.memory.near(allocation.address) is None:
            freed = DEVICE.memory.freed_near(allocation.address)
            reporting.report_finding(freed_under_graph(what, allocation, freed))
