"""Shut pages of this process, and hear of the accesses that fault on them.

The handler is Python, called from the signal. That is safe here: the signal comes from the very
instruction that touched an array, which is in no lock of the allocator or the interpreter. It is
installed only once a page has been shut, and passes every other fault on.
"""

import ctypes
import platform
import signal
import sys
from collections.abc import Callable

from redlab.runtime.page_guard import OPEN, PROTECTIONS

_SA_SIGINFO = 4
_FAULTING_ADDRESS = 16  # its offset in a siginfo_t
_X86_ERROR_CODE = 192  # its offset in a ucontext_t. Its second bit is set for a write
_Handler = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)

CAN_SHUT_PAGES = sys.platform == "linux"


class _Action(ctypes.Structure):
    """Linux's `struct sigaction`."""

    _fields_ = (
        ("handler", ctypes.c_void_p),
        ("mask", ctypes.c_uint64 * 16),
        ("flags", ctypes.c_int),
        ("restorer", ctypes.c_void_p),
    )


class OwnPages:
    is_ours = True

    def __init__(self, on_fault: Callable[[int, bool], bool]) -> None:
        """`on_fault` gets an address and whether it was written. It returns whether it opened the page."""
        self._on_fault = on_fault
        self._handler = _Handler(self._handle)
        self._action = _Action(ctypes.cast(self._handler, ctypes.c_void_p), flags=_SA_SIGINFO)
        self._before = _Action()
        self._libc = ctypes.CDLL(None)

    def protect(self, address: int, size: int, level: int) -> None:
        if level != OPEN:
            self._install()
        self._libc.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(size), PROTECTIONS[level])

    def read(self, address: int, size: int) -> bytes:
        return ctypes.string_at(address, size)

    def write(self, address: int, content: bytes) -> None:
        ctypes.memmove(address, content, len(content))

    def _install(self) -> None:
        """Take the signal, also if `faulthandler` has taken it since the last time."""
        replaced = _Action()
        self._libc.sigaction(signal.SIGSEGV, ctypes.byref(self._action), ctypes.byref(replaced))
        if replaced.handler != self._action.handler:
            self._before = replaced

    def _handle(self, number: int, info: int, context: int) -> None:
        address = ctypes.c_uint64.from_address(info + _FAULTING_ADDRESS).value
        is_write = False
        if platform.machine() == "x86_64":
            is_write = bool(ctypes.c_uint64.from_address(context + _X86_ERROR_CODE).value & 2)
        is_handled = False
        try:
            is_handled = self._on_fault(address, is_write)
        finally:
            if not is_handled:  # the instruction runs again, and meets the earlier handler
                self._libc.sigaction(signal.SIGSEGV, ctypes.byref(self._before), None)
