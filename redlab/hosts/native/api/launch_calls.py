"""The calls that launch a kernel."""

from collections.abc import Iterable
from typing import Any

from redlab.hosts.native import launches, queues
from redlab.hosts.native.call_table import serves, unsigned
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.status_codes import Lack
from redlab.hosts.native.stream_work import KernelWork
from redlab.model.launch import Dim3

# Of cudaLaunchAttributeID. Those that are not named here change nothing but speed.
_COOPERATIVE = 2
_CLUSTER = 4
_OVERLAP = 6
_LACKING = {7: "programmatic events", 12: "launch completion events", 13: "updates from the device"}
_ATTRIBUTE_BYTES = 72


def start(
    context: Context,
    handle: int,
    grid: Dim3,
    block: Dim3,
    shared_bytes: int,
    stream: int,
    pointers: int,
    extra: int = 0,
    **options: Any,
) -> None:
    queue = context.queue(stream)
    function = launches.function_at(context, handle)
    parameters = launches.read_parameters(context, function, pointers, extra)
    launch = launches.make_launch(
        context, function, grid, block, shared_bytes, parameters, **options
    )
    queues.submit(context, queue, KernelWork(function, launch))


def _dim3(xy: int, z: int) -> Dim3:
    """A dim3 is passed in two words."""
    return unsigned(xy), xy >> 32, unsigned(z)


def with_attributes(context: Context, attributes: Iterable[tuple[int, int]]) -> dict[str, Any]:
    """The options of `make_launch`, from each attribute's number and the address of its value."""
    options: dict[str, Any] = {}
    for number, address in attributes:
        value = context.process.get("3I", address)
        if number == _CLUSTER:
            options["cluster"] = value if any(value) else None
        elif number in (_COOPERATIVE, _OVERLAP):
            options["is_cooperative" if number == _COOPERATIVE else "starts_early"] = bool(value[0])
        elif number in _LACKING:
            raise Lack(f"the checker lacks {_LACKING[number]}")
    return options


def read_configuration(
    context: Context, address: int
) -> tuple[Dim3, Dim3, int, int, dict[str, Any]]:
    """The grid, block, shared memory, stream and options in a cudaLaunchConfig_t or a CUlaunchConfig."""
    layout = "7I4xQQI" if context.thread.is_driver_call else "6IQQQI"
    gx, gy, gz, bx, by, bz, shared_bytes, stream, first, count = context.process.get(
        layout, address
    )
    places = range(first, first + count * _ATTRIBUTE_BYTES, _ATTRIBUTE_BYTES)
    options = with_attributes(context, ((context.process.get("i", at)[0], at + 8) for at in places))
    return (gx, gy, gz), (bx, by, bz), shared_bytes, stream, options


@serves("__cudaPushCallConfiguration", always=True)
def push_configuration(
    context: Context, gxy: int, gz: int, bxy: int, bz: int, shared_bytes: int, stream: int
) -> None:
    context.thread.configurations.append((*_dim3(gxy, gz), *_dim3(bxy, bz), shared_bytes, stream))


@serves("__cudaPopCallConfiguration", always=True)
def pop_configuration(
    context: Context, grid: int, block: int, shared_bytes: int, stream: int
) -> None:
    saved = context.thread.configurations.pop()
    context.process.put("3I", grid, *saved[:3])
    context.process.put("3I", block, *saved[3:6])
    context.process.put("Q", shared_bytes, saved[6])
    context.process.put("Q", stream, saved[7])


@serves("__cudaLaunchKernel cudaLaunchKernel", is_work=True)
def launch(
    context: Context,
    handle: int,
    gxy: int,
    gz: int,
    bxy: int,
    bz: int,
    pointers: int,
    shared_bytes: int,
    stream: int,
) -> None:
    start(context, handle, _dim3(gxy, gz), _dim3(bxy, bz), shared_bytes, stream, pointers)


@serves("cudaLaunchCooperativeKernel", is_work=True)
def launch_cooperatively(
    context: Context,
    handle: int,
    gxy: int,
    gz: int,
    bxy: int,
    bz: int,
    pointers: int,
    shared_bytes: int,
    stream: int,
) -> None:
    start(
        context,
        handle,
        _dim3(gxy, gz),
        _dim3(bxy, bz),
        shared_bytes,
        stream,
        pointers,
        is_cooperative=True,
    )


@serves("cudaLaunchKernelExC", is_work=True)
def launch_configured(context: Context, configuration: int, handle: int, pointers: int) -> None:
    driver_launch_configured(context, configuration, handle, pointers, 0)


@serves("cuLaunchKernelEx", is_work=True)
def driver_launch_configured(
    context: Context, configuration: int, handle: int, pointers: int, extra: int
) -> None:
    grid, block, shared_bytes, stream, options = read_configuration(context, configuration)
    start(context, handle, grid, block, shared_bytes, stream, pointers, extra, **options)


@serves("cuLaunchKernel", is_work=True)
def driver_launch(context: Context, handle: int, *words: int) -> None:
    gx, gy, gz, bx, by, bz, shared_bytes = map(unsigned, words[:7])
    start(context, handle, (gx, gy, gz), (bx, by, bz), shared_bytes, *words[7:10])


@serves("cuLaunchCooperativeKernel", is_work=True)
def driver_launch_cooperatively(context: Context, handle: int, *words: int) -> None:
    gx, gy, gz, bx, by, bz, shared_bytes = map(unsigned, words[:7])
    start(
        context, handle, (gx, gy, gz), (bx, by, bz), shared_bytes, *words[7:9], is_cooperative=True
    )
