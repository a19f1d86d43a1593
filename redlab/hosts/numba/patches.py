"""Put the emulated GPU in Numba's way, and take it out again."""

import atexit
import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from cuda.core._utils.cuda_utils import CUDAError
from numba import cuda
from numba.cuda import api, codegen, dispatcher
from numba.cuda.core import config
from numba.cuda.cudadrv import devicearray, driver

from redlab._support.patching import SharedPatches
from redlab.compilers import target
from redlab.compilers.numba_cuda import driverless
from redlab.compilers.numba_cuda.front_end import kernel_of
from redlab.errors import LaunchError, RedlabError
from redlab.hosts.driver_bindings import binding_replacements
from redlab.hosts.emulated import DEVICE
from redlab.hosts.host_threads import thread_replacements
from redlab.hosts.libraries import optional_libraries
from redlab.hosts.numba.gpu_context import device_replacements
from redlab.hosts.numba.launches import launch_overload
from redlab.hosts.numba.loaded_functions import LoadedFunction
from redlab.hosts.numba.memory_manager import memory_replacements
from redlab.hosts.numba.stream_calls import stream_replacements
from redlab.hosts.numba.watched_arrays import host_array_replacements
from redlab.model.launch import launch_shape
from redlab.model.options import Options
from redlab.runtime import sessions
from redlab.runtime.children.family import FAMILY


class _InvalidLaunch(LaunchError, CUDAError):
    """A refused launch that is also the driver's error, which unchanged programs may catch."""


def is_checking() -> bool:
    """Whether a session covers this thread."""
    return bool(sessions.covering())


def check_for_parents() -> None:
    """In a child process: check every launch from now on, for the sessions of its parents."""
    if sessions.receivers():
        for_good = contextlib.ExitStack()
        for_good.enter_context(in_the_gpus_place())
        for_good.callback(DEVICE.finish)
        atexit.register(for_good.close)


@contextlib.contextmanager
def in_the_gpus_place(*, is_private: bool = False) -> Iterator[None]:
    if config.ENABLE_CUDASIM:
        raise RedlabError(
            "Numba's simulator is on, and compiles nothing; unset NUMBA_ENABLE_CUDASIM"
        )
    with driverless.driverless(), _emulation(), optional_libraries(is_private=is_private):
        yield


@contextlib.contextmanager
def launching() -> Iterator[Options]:
    """The options for this thread's launch."""
    try:
        yield sessions.options_for(sessions.require_receivers())
    except LaunchError as error:
        raise _InvalidLaunch(f"{error} (on a GPU: CUDA_ERROR_INVALID_VALUE)") from None


def _launch(
    overload: Any, args: Sequence[Any], grid: Any, block: Any, stream: Any = 0, sharedmem: int = 0
) -> None:
    with launching() as options:
        launch_overload(overload, args, launch_shape(grid, block, sharedmem), options, stream)


def _function_of(library: Any) -> LoadedFunction:
    overload = library.redlab_overload()
    gpu = sessions.current_gpu()
    return LoadedFunction(kernel_of(overload, gpu), gpu, overload.shared_memory_carveout)


def _replacements() -> list[tuple[Any, str, Any]]:
    return [
        *device_replacements(),
        *memory_replacements(),
        *stream_replacements(),
        *host_array_replacements(cuda, api, devicearray),
        *binding_replacements(),
        *thread_replacements(),
        *FAMILY.replacements(),
        # A thread that no session covers must not count on a GPU that may go at any moment.
        (driver.Driver, "is_available", property(lambda _: is_checking())),
        (target, "ambient_gpu", sessions.current_gpu),
        (dispatcher._Kernel, "launch", _launch),
        (codegen.CUDACodeLibrary, "get_cufunc", _function_of),
    ]


_emulation = SharedPatches(_replacements)
