"""Launch one of a dispatcher's overloads on the checker, moving its arguments as Numba would."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numba.cuda import args as hints
from numba.cuda.core import config
from numba.cuda.core.errors import NumbaPerformanceWarning
from numba.cuda.cudadrv import devicearray, driver

from redlab.compilers.kernel import Kernel
from redlab.compilers.numba_cuda.arguments import flatten, in_place
from redlab.compilers.numba_cuda.front_end import loaded_kernel, parameter_names
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.hosts import reporting
from redlab.hosts.emulated import DEVICE
from redlab.hosts.numba import copies
from redlab.hosts.numba.memory_manager import device_view
from redlab.hosts.numba.stream_calls import stream_of
from redlab.model.arrays import Array, address_of, bounds
from redlab.model.global_memory import Allocation
from redlab.model.launch import Shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import Options
from redlab.runtime.launching import launch
from redlab.runtime.work_clocks import LEGACY


class ArgumentTransfer:
    """Gives each array argument its place in device memory, until its `with` block ends."""

    def __init__(self, stream: Any) -> None:
        self.stream = stream_of(stream)
        self.afterwards: list[Callable[[], object]] = []
        self._copies: list[Allocation] = []

    def __enter__(self) -> "ArgumentTransfer":
        return self

    def __exit__(self, *error: object) -> None:
        for allocation in self._copies:
            DEVICE.free(allocation)

    def place(self, argument: Any) -> Array:
        hinted = hints.wrap_arg(argument)
        value = hinted.value
        if driver.is_device_memory(value):
            pointer = value.device_ctypes_pointer.value or 0
            if not pointer and value.size and isinstance(value, np.ndarray):
                raise RedlabError(
                    "Numba passes a null pointer for a view of a managed or mapped array;"
                    " slice cuda.as_cuda_array(array) instead"
                )
            return device_view(pointer, value.shape, value.strides, value.dtype)
        if (interface := getattr(value, "__cuda_array_interface__", None)) is not None:
            if interface.get("stream") is not None and config.CUDA_ARRAY_INTERFACE_SYNC:
                driver.Stream(driver.binding.CUstream(interface["stream"])).synchronize()
            layout = interface["shape"], interface.get("strides"), np.dtype(interface["typestr"])
            return device_view(interface["data"][0], *layout)
        return self._copy(np.asarray(in_place(value)), type(hinted))

    def _copy(self, host: Array, hint: type) -> Array:
        devicearray.sentry_contiguous(host)
        low, high = bounds(host)
        if low == high or host.dtype.hasobject:  # `flatten` refuses an array of objects
            return host
        allocation = DEVICE.allocate(high - low)
        self._copies.append(allocation)
        first = allocation.address + address_of(host) - low
        copy = device_view(first, host.shape, host.strides, host.dtype)

        def copy_back() -> None:
            if host.flags.writeable:
                copies.copy_to_host(
                    low,
                    allocation.address,
                    high - low,
                    self.stream,
                    like=copy,
                    dtype=host.dtype,
                    is_round_trip=hint is not hints.Out,
                )
            if self.stream == LEGACY or not host.flags.writeable:
                DEVICE.synchronize(self.stream)

        if hint is not hints.Out:
            copies.copy_to_device(allocation.address, low, high - low, self.stream)
            if config.CUDA_WARN_ON_IMPLICIT_COPY and not config.DISABLE_PERFORMANCE_WARNINGS:
                message = "Host array used in CUDA kernel will incur copy overhead to/from device."
                warnings.warn(NumbaPerformanceWarning(message), stacklevel=1)
        if hint is not hints.In:
            self.afterwards.append(copy_back)
        return copy


def launch_overload(
    overload: Any, args: Sequence[Any], shape: Shape, options: Options, stream: Any
) -> None:
    kernel = loaded_kernel(overload, options.gpu)
    names = parameter_names(overload.py_func)
    with ArgumentTransfer(stream) as transfer:
        arguments = flatten(
            names,
            overload.argument_types,
            args,
            overload.extensions,
            transfer.place,
            transfer.afterwards,
        )
        launch_transferred(kernel, shape, arguments, transfer)


def launch_transferred(
    kernel: Kernel, shape: Shape, arguments: Sequence[Argument], transfer: ArgumentTransfer
) -> None:
    raised: BaseException | None = None
    with DEVICE.launching(kernel, arguments, transfer.stream) as attachment:

        def run(options: Options, *, on_copies: bool) -> Report:
            nonlocal raised
            report, raised = launch(
                kernel, shape, arguments, options, attachment=attachment, on_copies=on_copies
            )
            return report

        if not reporting.report_launch(run).is_complete:
            DEVICE.note_cut_short(arguments)
    if kernel.exceptions:  # the host waits to read the error code
        DEVICE.synchronize(stream_of(0))
    if raised is not None:
        raise raised
    for retrieve in transfer.afterwards:
        retrieve()
