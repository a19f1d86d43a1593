"""The driver's stand-in inside this process, for Python programs that use cuda.core or cuda.bindings."""

import _thread
import atexit
import ctypes
import dataclasses
import os
import re
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from redlab._support.once import once
from redlab.compilers.embedded_sources import with_python_lines
from redlab.compilers.programs.images import Code
from redlab.compilers.programs.stand_ins import DRIVER, FORWARDER, PYTHON_RUNTIME
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.hosts.emulated import DEVICE
from redlab.hosts.native import api  # noqa: F401 (it fills the table of calls)
from redlab.hosts.native.call_table import answer
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.detours import address_of_function
from redlab.hosts.native.process import Process
from redlab.hosts.native.protocol import ARGUMENTS
from redlab.hosts.native.status_codes import Status
from redlab.model.global_memory import Allocation, host_bytes
from redlab.runtime import sessions

_Handler = ctypes.CFUNCTYPE(
    ctypes.c_uint64, ctypes.c_char_p, ctypes.POINTER(ctypes.c_uint64 * ARGUMENTS)
)
# Outside a session there is no GPU, though what was made in one can still be read and freed.
_NEED_A_SESSION = re.compile(
    r"cu(da)?(Init|DeviceGet|GetDevice[A-Z]|Malloc|Launch|GraphLaunch|GetExportTable)"
)
_INLINE_SOURCE = "cuda.cu"  # as PyTorch's `load_inline` names it
_NVRTC_CALLS = ("nvrtcCreateProgram", "nvrtcCompileProgram", "nvrtcGetPTX", "nvrtcGetCUBIN")


class OwnProcess(Process):
    def __init__(self) -> None:
        super().__init__(os.getpid(), os.open("/proc/self/mem", os.O_RDWR))
        self.device = DEVICE
        self._texts: dict[bytes, Any] = {}
        os.register_at_fork(after_in_child=self._reopen)

    def allocate_shared(self, size: int, is_managed: bool) -> Allocation:
        return DEVICE.allocate_on_host(
            size, np.dtype(np.uint32), is_mapped=True, is_managed=is_managed
        )

    def with_source_lines(self, code: Code) -> Code:
        def source_of(file: str) -> str:
            name = os.path.basename(file)
            if code.source:
                return code.source if name == os.path.basename(code.source_name) else ""
            is_inline = name == _INLINE_SOURCE and os.path.isfile(file)
            return Path(file).read_text("utf-8", "replace") if is_inline else ""

        return code._replace(ptx=with_python_lines(code.ptx, source_of))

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
        self.put("Q", target, address_of_function(load_stand_in(DRIVER)[name]))

    def start_callback(self, number: int, function: int, arguments: tuple[int, ...]) -> bool:
        return False

    def _reopen(self) -> None:
        """A forked child must not write to its parent's memory."""
        super().__init__(os.getpid(), os.open("/proc/self/mem", os.O_RDWR))


@once
def own_context() -> Context:
    """What all of this process's libraries share, so that they can hand streams to each other."""
    return Context(OwnProcess(), is_child=False)


def _handle(name: bytes, words: Any) -> int:
    call = name.decode()
    if _NEED_A_SESSION.match(call) and not sessions.receivers():
        return Status.NO_DEVICE
    try:
        with own_context().lock:
            return answer(own_context(), call, words.contents[:])
    except KeyboardInterrupt:  # ctypes would drop it
        _thread.interrupt_main()
        return Status.LAUNCH_FAILURE


_handler = _Handler(_handle)


@once
def connect(forwarder_path: str) -> ctypes.CDLL:
    """Answer the calls that reach a forwarder. support/python/connect.c calls this too."""
    forwarder = ctypes.CDLL(forwarder_path)
    slot = ctypes.c_uint64.in_dll(forwarder, "redlab_handler")
    slot.value = address_of_function(_handler)
    # C++ destructors call in after Python has gone.
    atexit.register(setattr, slot, "value", address_of_function(forwarder.redlab_ignore))
    return forwarder


@once
def load_stand_in(soname: str) -> ctypes.CDLL:
    """Load a stand-in library for good."""
    folder = require_toolkit().stand_ins
    forwarder = connect(str(folder / FORWARDER))
    return forwarder if soname == FORWARDER else ctypes.CDLL(str(folder / soname))


@once
def _serve_bindings() -> None:
    _wrap_nvrtc(load_stand_in(FORWARDER))
    _replace_runtime(load_stand_in(PYTHON_RUNTIME))


def as_loaded_library() -> object:
    """The stand-in, as cuda.pathfinder describes a library that it has loaded."""
    from cuda.pathfinder import load_nvidia_dynamic_lib

    driver = load_stand_in(DRIVER)
    _serve_bindings()
    like = load_nvidia_dynamic_lib("nvrtc")
    return dataclasses.replace(like, abs_path=driver._name, _handle_uint=driver._handle)


def _wrap_nvrtc(forwarder: ctypes.CDLL) -> None:
    """Have cuda.bindings call NVRTC through support/nvrtc.c."""
    from cuda.bindings._internal import nvrtc

    real = nvrtc._inspect_function_pointers()
    _redirect(
        nvrtc, {real[f"__{name}"]: address_of_function(forwarder[name]) for name in _NVRTC_CALLS}
    )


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
            pointer_in(capsule, name_of(capsule)): address_of_function(runtime[name])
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
        base = address_of_function(ctypes.CDLL(extension.__file__)[start]) - symbol["st_value"]
        section = elf.get_section_by_name(".bss")
        variables = host_bytes(base + section["sh_addr"], section["sh_size"] // 8 * 8).view(
            np.uint64
        )
    for index, value in enumerate(variables.tolist()):
        if value and value in addresses:
            variables[index] = addresses[value]
