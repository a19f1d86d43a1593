"""The driver's stand-in inside this process, for Python programs that use cuda.core or cuda.bindings."""

import _thread
import atexit
import ctypes
import dataclasses
import functools
import os
import re
from types import ModuleType
from typing import Any

import numpy as np

from redlab.compilers.programs.stand_ins import DRIVER, FORWARDER, RUNTIME
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.hosts.emulated import DEVICE
from redlab.hosts.native import api  # noqa: F401 (it fills the table of calls)
from redlab.hosts.native.call_table import answer
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.process import Process
from redlab.hosts.native.protocol import ARGUMENTS
from redlab.hosts.native.status_codes import Status
from redlab.model.global_memory import Allocation, host_bytes
from redlab.runtime import sessions

_Handler = ctypes.CFUNCTYPE(
    ctypes.c_uint64, ctypes.c_char_p, ctypes.POINTER(ctypes.c_uint64 * ARGUMENTS)
)
# Outside a session there is no GPU, though what was made in one can still be freed.
_NEED_A_SESSION = re.compile(r"cu(da)?(Init|DeviceGet|GetDevice|Launch|GraphLaunch|GetExportTable)")
_NVRTC_CALLS = ("nvrtcCreateProgram", "nvrtcCompileProgram", "nvrtcGetPTX", "nvrtcGetCUBIN")


class OwnProcess(Process):
    def __init__(self, driver: ctypes.CDLL) -> None:
        super().__init__(os.getpid(), os.open("/proc/self/mem", os.O_RDWR))
        self.device = DEVICE
        self._driver = driver
        self._texts: dict[bytes, Any] = {}
        os.register_at_fork(after_in_child=self._reopen)

    def allocate_shared(self, size: int, is_managed: bool) -> Allocation:
        return DEVICE.allocate_on_host(
            size, np.dtype(np.uint32), is_mapped=True, is_managed=is_managed
        )

    def register(self, address: int, size: int) -> Allocation:
        return DEVICE.pin(host_bytes(address, size), is_mapped=True)

    def release(self, allocation: Allocation) -> None:
        pass

    def lasting(self, content: bytes) -> int:
        if content not in self._texts:
            self._texts[content] = ctypes.create_string_buffer(content)
        return ctypes.addressof(self._texts[content])

    def print(self, text: str) -> None:
        print(text, end="", flush=True)

    def resolve(self, target: int, name: str) -> None:
        self.put("Q", target, _address_of(self._driver[name]))

    def start_callback(self, number: int, function: int, arguments: tuple[int, ...]) -> bool:
        return False

    def _reopen(self) -> None:
        """A forked child must not write to its parent's memory."""
        super().__init__(os.getpid(), os.open("/proc/self/mem", os.O_RDWR))


@functools.cache
def load_driver() -> tuple[ctypes.CDLL, object]:
    """Load the stand-in for good. Returns it, and what must live as long."""
    folder = require_toolkit().stand_ins
    forwarder = ctypes.CDLL(str(folder / FORWARDER))
    driver = ctypes.CDLL(str(folder / DRIVER))
    context = Context(OwnProcess(driver), is_child=False)

    def handle(name: bytes, words: Any) -> int:
        call = name.decode()
        if _NEED_A_SESSION.match(call) and not sessions.receivers():
            return Status.NO_DEVICE
        try:
            with context.lock:
                return answer(context, call, words.contents[:])
        except KeyboardInterrupt:  # ctypes would drop it
            _thread.interrupt_main()
            return Status.LAUNCH_FAILURE

    handler = _Handler(handle)
    slot = ctypes.c_uint64.in_dll(forwarder, "redlab_handler")
    slot.value = _address_of(handler)
    # C++ destructors call in after Python has gone.
    atexit.register(setattr, slot, "value", _address_of(forwarder.redlab_ignore))
    _wrap_nvrtc(forwarder)
    _replace_runtime(ctypes.CDLL(str(folder / RUNTIME)))
    return driver, handler


def as_loaded_library() -> object:
    """The stand-in, as cuda.pathfinder describes a library that it has loaded."""
    from cuda.pathfinder import load_nvidia_dynamic_lib

    driver, _ = load_driver()
    like = load_nvidia_dynamic_lib("nvrtc")
    return dataclasses.replace(like, abs_path=driver._name, _handle_uint=driver._handle)


def _wrap_nvrtc(forwarder: ctypes.CDLL) -> None:
    """Have cuda.bindings call NVRTC through support/nvrtc.c."""
    from cuda.bindings._internal import nvrtc

    real = nvrtc._inspect_function_pointers()
    _redirect(nvrtc, {real[f"__{name}"]: _address_of(forwarder[name]) for name in _NVRTC_CALLS})


def _replace_runtime(runtime: ctypes.CDLL) -> None:
    """Have cuda.bindings call the runtime's stand-in, since its own copy needs a real driver."""
    from cuda.bindings import cyruntime
    from cuda.bindings._internal import runtime as linked_in

    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
        ("PyCapsule_GetName", ctypes.pythonapi)
    )
    unwrap = ctypes.PYFUNCTYPE(ctypes.c_uint64, ctypes.py_object, ctypes.c_char_p)
    pointer_in = unwrap(("PyCapsule_GetPointer", ctypes.pythonapi))
    capsules = {name[1:]: capsule for name, capsule in linked_in.__pyx_capi__.items()}
    _redirect(
        cyruntime,
        {
            pointer_in(capsule, name_of(capsule)): _address_of(runtime[name])
            for name, capsule in capsules.items()
            if hasattr(runtime, name)
        },
    )


def _redirect(extension: ModuleType, addresses: dict[int, int]) -> None:
    """Replace pointers to functions that an extension has looked up already.

    It keeps them in variables that it does not export, so they are found by their values.
    """
    from elftools.elf.elffile import ELFFile

    start = f"PyInit_{extension.__name__.rpartition('.')[2]}"
    assert extension.__file__
    with open(extension.__file__, "rb") as file:
        elf: Any = ELFFile(file)
        (symbol,) = elf.get_section_by_name(".dynsym").get_symbol_by_name(start)
        base = _address_of(ctypes.CDLL(extension.__file__)[start]) - symbol["st_value"]
        section = elf.get_section_by_name(".bss")
        variables = host_bytes(base + section["sh_addr"], section["sh_size"] // 8 * 8).view(
            np.uint64
        )
    for index, value in enumerate(variables.tolist()):
        if value and value in addresses:
            variables[index] = addresses[value]


def _address_of(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
