"""Send numba-cuda-mlir's launches to the checker.

Its host API is a copy of numba-cuda's. So that API is pointed at numba-cuda's driver, which the
session emulates, and both libraries see one device.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

from numba.cuda.cudadrv import devices, driver
from numba_cuda_mlir import cuda, descriptor
from numba_cuda_mlir.compiler import CompileResult
from numba_cuda_mlir.numba_cuda import api, device_init
from numba_cuda_mlir.numba_cuda.cudadrv import devicearray
from numba_cuda_mlir.numba_cuda.cudadrv import devices as their_devices

from redlab._support.patching import SharedPatches
from redlab.compilers.numba_mlir.driverless import driverless, twin_of
from redlab.compilers.numba_mlir.front_end import bind
from redlab.compilers.numba_mlir.overloads import carveout_of, kernel_of
from redlab.hosts.numba.launches import ArgumentTransfer, launch_transferred
from redlab.hosts.numba.loaded_functions import LoadedFunction
from redlab.hosts.numba.patches import launching
from redlab.hosts.numba.watched_arrays import host_array_replacements
from redlab.model.launch import launch_shape
from redlab.runtime import sessions

_ask_dispatcher = descriptor.MLIRDispatcher._get_kernel_attr


def _launch(marshaller: Any, *args: Any) -> None:
    config = marshaller._available_launch_config
    with launching() as options, ArgumentTransfer(marshaller._launch_stream) as transfer:
        shape = launch_shape(
            config["grid"], config["block"], config["sharedmem"] or 0, config["cluster"]
        )
        kernel, arguments = bind(
            marshaller._dispatcher, args, shape, options.gpu, transfer.place, transfer.afterwards
        )
        launch_transferred(kernel, shape, arguments, transfer)


class _Library:
    """A stand-in for an overload's code library, which would load the kernel on a GPU."""

    def __init__(self, overload: Any) -> None:
        self._overload = overload

    def get_cufunc(self) -> LoadedFunction:
        overload = self._overload
        return LoadedFunction(kernel_of(overload), sessions.current_gpu(), carveout_of(overload))


def _note_resources(overload: Any) -> None:
    attrs = _Library(overload).get_cufunc().attrs
    overload.metadata.update(
        regs_per_thread=attrs.regs,
        shared_mem_per_block=attrs.shared,
        const_mem_size=attrs.const,
        local_mem_per_thread=attrs.local,
        max_threads_per_block=attrs.maxthreads,
    )


def _kernel_attribute(dispatcher: Any, name: str, default: int, sig: Any = None) -> Any:
    """Read an attribute of the kernels that launches have compiled, from the dispatcher's twin."""
    own = _ask_dispatcher(dispatcher, name, default, sig)
    if not isinstance(own, dict):
        return own
    return _ask_dispatcher(twin_of(dispatcher, sessions.current_gpu()), name, default) | own


def _replacements() -> list[tuple[Any, str, Any]]:
    return [
        *host_array_replacements(cuda, api, devicearray),
        (descriptor._ArgMarshaller, "__call__", _launch),
        (descriptor.MLIRDispatcher, "_apply_shared_memory_carveout", lambda *_: None),
        (descriptor.MLIRDispatcher, "_get_kernel_attr", _kernel_attribute),
        (CompileResult, "_codelibrary", property(_Library)),
        (CompileResult, "_ensure_kernel_attrs", _note_resources),
        (descriptor, "numba_cuda_driver", driver),
        (api, "driver", driver),
        (device_init, "driver", driver),
        (devicearray, "_driver", driver),
        (their_devices, "_runtime", devices._runtime),
        (their_devices._DeviceList, "lst", property(lambda _: devices.gpus.lst)),
        (their_devices._DeviceList, "current", property(lambda _: devices.gpus.current)),
    ]


_launches = SharedPatches(_replacements)


@contextlib.contextmanager
def patches() -> Iterator[None]:
    with driverless(), _launches():
        yield
