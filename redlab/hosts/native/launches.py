"""Make a launch from what a program passes, and run it on the checker."""

import dataclasses
import math
from collections.abc import Hashable

from redlab.compilers.nvidia.assembler import entry_figures
from redlab.errors import LaunchError, PtxError, RedlabError
from redlab.findings import Finding, Report
from redlab.hosts import reporting
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import CudaFunction
from redlab.hosts.native.status_codes import CallRefusal, Lack, Status, require
from redlab.model.footprints import Attachment
from redlab.model.launch import Dim3, launch_shape
from redlab.model.options import Options
from redlab.runtime import sessions
from redlab.runtime.device import note_writes
from redlab.runtime.host_findings import calling_line
from redlab.runtime.launching import launch, prepare
from redlab.runtime.raw_launches import (
    RawLaunch,
    launched_at,
    name_pointees,
    parameter_places,
    with_origins,
)
from redlab.runtime.work_clocks import Stream

# Of cudaFuncAttribute
MAX_DYNAMIC_SHARED = 8
NON_PORTABLE_CLUSTERS = 14
STACK_LIMIT = 0  # of cudaLimit

PORTABLE_CLUSTER_BLOCKS = 8
_BUFFER_POINTER = 1  # in the list `extra`


def function_at(context: Context, word: int) -> CudaFunction:
    """The kernel for a handle, or for the address of its host function."""
    function = context.lookup(CudaFunction, word) or context.registry.function(word)
    if function is None:
        status = Status.INVALID_HANDLE if context.thread.is_driver_call else Status.INVALID_FUNCTION
        raise CallRefusal(status, f"{word:#x} is no kernel")
    return context.keep(function)


def figures_of(function: CudaFunction) -> dict[str, int]:
    kernel = function.kernel
    return (
        entry_figures(kernel.sources, kernel.entry, kernel.max_registers, sessions.current_gpu())
        or {}
    )


def most_dynamic_shared(function: CudaFunction) -> int:
    gpu = sessions.current_gpu()
    static = prepare(function.kernel, gpu)[0].static_shared_bytes
    return function.settings.get(MAX_DYNAMIC_SHARED, gpu.default_shared_bytes - static)


def read_parameters(
    context: Context, function: CudaFunction, pointers: int, extra: int
) -> tuple[bytes, ...]:
    """The bytes of each parameter, from a list of pointers to them or else from one buffer."""
    process = context.process
    places = parameter_places(function.kernel)
    if pointers or not places:
        addresses = process.words(pointers, len(places))
        return tuple(process.read(a, size) for a, (_, size) in zip(addresses, places, strict=True))
    require(extra, "it is given no arguments for the kernel's parameters")
    while (item := process.words(extra, 2))[0] != _BUFFER_POINTER:
        require(item[0], "`extra` has no buffer of arguments")
        extra += 16
    return tuple(process.read(item[1] + offset, size) for offset, size in places)


def make_launch(
    context: Context,
    function: CudaFunction,
    grid: Dim3,
    block: Dim3,
    shared_bytes: int,
    parameters: tuple[bytes, ...],
    *,
    cluster: Dim3 | None = None,
    is_cooperative: bool = False,
    starts_early: bool = False,
) -> RawLaunch:
    """Raises a Refusal with the error that a GPU would give, if it would not start the launch."""
    try:
        launch_shape(1, block, 0)
        for axis, size, limit in zip("xyz", grid, sessions.current_gpu().max_grid, strict=True):
            if not 1 <= size <= limit:
                raise LaunchError(f"grid.{axis} must be from 1 to {limit}, not {size}")
    except RedlabError as error:
        is_driver = context.thread.is_driver_call
        raise CallRefusal(
            Status.INVALID_VALUE if is_driver else Status.INVALID_CONFIGURATION, str(error)
        ) from None
    try:
        most = most_dynamic_shared(function)
        require(
            shared_bytes <= most,
            f"{shared_bytes:,} bytes of dynamic shared memory pass the kernel's limit of {most:,},"
            " which the attribute MaxDynamicSharedMemorySize raises",
        )
        shape = launch_shape(grid, block, shared_bytes, cluster)
        shape = dataclasses.replace(shape, is_cooperative=is_cooperative)
        fitted = prepare(function.kernel, sessions.current_gpu())[0].fit(shape)
    except LaunchError as error:
        raise CallRefusal(_status_for(str(error)), str(error)) from None
    except PtxError as error:
        raise CallRefusal(Status.NO_KERNEL_IMAGE, str(error)) from None
    except RedlabError as error:
        raise Lack(str(error)) from None
    require(
        math.prod(fitted.cluster or ()) <= PORTABLE_CLUSTER_BLOCKS
        or function.settings.get(NON_PORTABLE_CLUSTERS),
        "a cluster of more than 8 blocks needs the attribute NonPortableClusterSizeAllowed",
        Status.INVALID_CLUSTER_SIZE,
    )
    return RawLaunch(function.kernel, shape, parameters, starts_early)


def _status_for(reason: str) -> int:
    if "cooperative" in reason:
        return Status.COOPERATIVE_LAUNCH_TOO_LARGE
    if "cluster" in reason:
        return Status.INVALID_CLUSTER_SIZE
    return Status.OUT_OF_RESOURCES if "registers" in reason else Status.INVALID_VALUE


def run_launch(context: Context, raw: RawLaunch, stream: Stream) -> None:
    context.has_launched = True
    line = calling_line()
    stack_bytes = context.limits.by_number.get(STACK_LIMIT, 0)
    key = raw, stack_bytes, tuple(session.options for session in sessions.require_receivers())
    repeats = context.repeats
    with context.device.launching(
        raw.kernel, (), stream, starts_early=raw.starts_early
    ) as attachment:
        repeat = repeats and repeats.replay(key, attachment)
        reports: dict[Hashable, Report] = dict(repeat.reports) if repeat else {}
        if not repeat:
            name_pointees(raw, attachment)
            attachment.wants_undoing = bool(repeats and repeats.wants(key))

        def run(options: Options, *, on_copies: bool) -> Report:
            if options.ignore not in reports:
                options = dataclasses.replace(
                    options, stack_bytes=max(options.stack_bytes, stack_bytes)
                )
                reports[options.ignore] = _check(context, raw, options, attachment, on_copies)
            return launched_at(reports[options.ignore], line)

        report = reporting.report_launch(run)
        if not repeat:
            note_writes(attachment.footprint)
            if repeats and attachment.wants_undoing:
                repeats.keep(key, reports, attachment)
    if report.output:
        context.output.append(report.output)
    if not context.is_child:  # whose next test, or cell, must not fail for this launch
        context.flush_output()
        for allocation in () if report.is_complete else attachment.reached:
            allocation.is_uncertain = True
        return
    context.failure = _failure_of(report)
    if "hang" in report.kinds:
        polled = {
            each.allocation for each in attachment.footprint if each.is_strong or each.is_signal
        }
        context.hung = report, context.device.position(stream), polled


def _check(
    context: Context, raw: RawLaunch, options: Options, attachment: Attachment, on_copies: bool
) -> Report:
    report, _ = launch(
        raw.kernel,
        raw.shape,
        raw.parameters,
        options,
        attachment=attachment,
        stop=context.stop,
        on_copies=on_copies,
        prints=False,
    )
    return with_origins(_without_hang_on_host(report, attachment), attachment)


def _without_hang_on_host(report: Report, attachment: Attachment) -> Report:
    """A kernel that polls the host's memory is waiting for the host, which here waits for the kernel."""
    if any(each.is_signal and each.allocation.is_on_host for each in attachment.footprint):
        _excuse_hang(report, "the host")
    return report


def note_dropped_launch(context: Context, raw: RawLaunch, stream: Stream) -> None:
    """A kernel that hung may have been waiting for this one, if a GPU could run both at once."""
    if context.hung is None:
        return
    report, done, polled = context.hung
    attachment = Attachment(context.memory)
    name_pointees(raw, attachment)
    position = context.device.position(stream)
    may_share = any(each.is_variable or each in attachment.names for each in polled)
    if (position | done) != position and may_share:
        _excuse_hang(report, "a later launch in another stream")


def _excuse_hang(report: Report, awaited: str) -> None:
    message = f"the kernel waits, perhaps for {awaited}, which cannot go on until it ends here"
    help = "the checker runs each launch to its end when it is queued"
    for index, finding in enumerate(report.findings):
        if finding.kind == "hang":
            report.findings[index] = Finding("unsupported", "warning", message, finding.sites, help)
            report.is_complete = False


def _failure_of(report: Report) -> int:
    """The error that sticks after this launch, or 0.

    An access just outside an array seldom faults on a GPU, so the program goes on, and shows more.
    What was cut short sticks too, since all that follows would rest on half a result.
    """
    for finding in (each for each in report.findings if each.severity == "error"):
        if finding.kind == "trap":
            return (
                Status.ASSERT if finding.message.startswith("assertion") else Status.LAUNCH_FAILURE
            )
        if finding.kind == "misaligned":
            return Status.MISALIGNED_ADDRESS
        if finding.kind == "out-of-bounds" and not finding.variable:
            return Status.ILLEGAL_ADDRESS
    return Status.SUCCESS if report.is_complete else Status.LAUNCH_FAILURE
