"""Notice launches through NVIDIA's own runtime, as by an extension that was built for a real GPU.

Without a driver they fail, and code that does not look at the error would pass for checked.
"""

import contextlib
import ctypes
import os
import platform
from collections.abc import Iterator

from redlab.hosts.native.detours import address_of_function, detour
from redlab.hosts.native.own_process import own_context
from redlab.hosts.native.refused_calls import report_lack
from redlab.hosts.native.status_codes import Lack, Status

_SONAMES = ("libcudart.so.12", "libcudart.so.13")
_LAUNCHES = (
    "__cudaLaunchKernel cudaLaunchKernel cudaLaunchKernelExC cudaLaunchCooperativeKernel".split()
)
_NOT_OURS = Lack(
    "a library that was built for a real GPU launches a kernel, which cannot be checked",
    "build it again under `redlab run`",
)


@ctypes.CFUNCTYPE(ctypes.c_int)
def _refuse() -> int:
    report_lack("the launch", _NOT_OURS)
    return Status.NOT_SUPPORTED


@contextlib.contextmanager
def refusing_real_launches() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        for runtime in _loaded_runtimes() if platform.machine() == "x86_64" else ():
            for name in (name + ending for name in _LAUNCHES for ending in ("", "_ptsz")):
                if hasattr(runtime, name):
                    address = address_of_function(runtime[name])
                    undo.callback(detour(own_context().process, address, _refuse))
        yield


def _loaded_runtimes() -> Iterator[ctypes.CDLL]:
    for soname in _SONAMES:
        with contextlib.suppress(OSError):
            yield ctypes.CDLL(soname, os.RTLD_NOLOAD)
