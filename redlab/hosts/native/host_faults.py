"""Explain a fault of the host's code: a race with the device, or a use of memory that is not its own."""

import numpy as np

from redlab.findings.finding import HOST_CALL, Finding, Site
from redlab.hosts import reporting
from redlab.hosts.native import program_pointers
from redlab.hosts.native.child import Child
from redlab.hosts.native.protocol import Errand
from redlab.model.global_memory import Allocation, HostLine
from redlab.runtime.host_findings import calling_line, site_at
from redlab.runtime.page_guard import OPEN, PAGE, PROTECTIONS, READ_ONLY

_SI_KERNEL = 0x80  # the code of a fault at an address that x86-64 cannot even form, as ours are
# In the order in which compilers and memcpy use them for a pointer: rax, rdi, rsi, rdx, and the rest
_REGISTERS = (13, 8, 9, 12, 14, 11, 10, *range(8))
# An access that races with nothing is stepped over, which takes about 0.1 ms. Past these counts a
# page is left open instead, until more work is queued on it.
_STEPS_A_PAGE = 1100
_MOST_STEPS = 20_000
_STEPS_A_CALL = 64  # by which each of the program's calls raises what is left of those


class Faults:
    def __init__(self, child: Child) -> None:
        self._child = child
        self._steps: dict[int, int] = {}  # by page
        self._steps_left = _MOST_STEPS
        self.crash: HostLine | None = None

    def note_call(self) -> None:
        self._steps.clear()
        self._steps_left = min(self._steps_left + _STEPS_A_CALL, _MOST_STEPS)

    def on_fault(self, address: int, is_write: bool, code: int, registers: int) -> bool:
        """Returns whether the program can go on."""
        child = self._child
        page = address - address % PAGE
        allocation = child.device.memory.pinned(page, 1)
        if allocation is None or code <= 0 or code == _SI_KERNEL:
            self.crash = calling_line()
            self._explain_crash(address, is_write, code, registers)
            return False
        level = child.guard.level_at(allocation, address)
        if level == OPEN or (
            level == READ_ONLY and not is_write
        ):  # another thread's steps came late
            child.protect(page, PAGE, level)
            return True
        is_inside = address < allocation.address + allocation.size
        has_met = is_inside and self._accesses(address, 1, is_write)
        self._steps[page] = self._steps.get(page, 0) + 1
        if has_met or self._steps[page] > _STEPS_A_PAGE or self._steps_left == 0:
            child.guard.give_up(allocation, address)
        else:
            self._steps_left -= 1
            child.ask(Errand.STEP_OVER, page, PROTECTIONS[level])
        return True

    def on_transfer(self, address: int, size: int, is_write: bool) -> None:
        """Check a buffer that a file is about to be read into or written from, and open its pages."""
        allocation = self._child.device.memory.pinned(address, 1)
        if allocation and size:
            size = min(size, allocation.address + allocation.size - address)
            self._accesses(address, size, is_write)
            self._child.guard.give_up(allocation, address, size)

    def _accesses(self, address: int, size: int, is_write: bool) -> bool:
        runs = np.array([address]), np.array([address + size])
        return self._child.device.host_accesses(address, lambda: runs, is_write)

    def _explain_crash(self, address: int, is_write: bool, code: int, registers: int) -> None:
        memory = self._child.device.memory
        does = "writes" if is_write else "reads"
        if code == _SI_KERNEL:  # which does not say what the address was, so look in the registers
            words = self._child.words(registers, len(_REGISTERS))
            pointers = [
                words[number] for number in _REGISTERS if memory.was_allocated(words[number])
            ]
            if pointers and not self._child.arena.holds(pointers[0]):
                view = memory.near(pointers[0])
                help = "copy it to the host first, or allocate it as managed memory"
                _report("the host uses a pointer to device memory", help, view and view.allocation)
        elif freed := memory.freed_near(address):
            help = "keep the memory until its last use"
            _report(
                f"the host {does} memory that has been freed",
                help,
                None,
                *program_pointers.freed_here(freed),
            )
        elif view := memory.near(address):
            name = view.allocation.name or view.allocation.origin
            message = f"the host {does} byte {address - view.address:,} of {name}, which has {view.size:,}"
            _report(message, "check the index", view.allocation)


def _report(message: str, help: str, allocation: Allocation | None, *more: Site) -> None:
    sites = (site_at(calling_line(), HOST_CALL, "it crashes here"), *more)
    sites += program_pointers.allocated_here(allocation) if allocation else ()
    reporting.report_finding(Finding("out-of-bounds", "error", message, sites, help))
