"""The driver's contexts and entry points. All contexts share one device, with its memory and streams."""

from redlab.hosts.native import headers, queues
from redlab.hosts.native.api.devices import require_device
from redlab.hosts.native.call_table import Int, UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import DriverContext
from redlab.hosts.native.status_codes import CallRefusal, Status, require

_PER_THREAD_DEFAULT_STREAM = 2  # a flag of cuGetProcAddress
_API_VERSION = 3020


@serves("cuInit", always=True)
def initialise(context: Context, flags: UInt) -> None:
    require(flags == 0, "its flags must be 0")
    context.is_initialised = True


@serves("cuGetProcAddress cudaGetDriverEntryPointByVersion", always=True)
def entry_point(
    context: Context, symbol: int, target: int, version: Int, flags: int, found: int
) -> None:
    name = context.process.string(symbol)
    is_known = headers.is_driver_function(name)
    context.process.put("Q", target, 0)
    if is_known:
        is_per_thread = flags & _PER_THREAD_DEFAULT_STREAM or (
            not flags and context.thread.has_own_default
        )
        context.process.resolve(target, f"{name}_ptsz" if is_per_thread else name)
    context.process.put_if_wanted("i", found, 0 if is_known else 1)


@serves("cudaGetDriverEntryPoint", always=True)
def current_entry_point(context: Context, symbol: int, target: int, flags: int, found: int) -> None:
    entry_point(context, symbol, target, headers.toolkit_version(), flags, found)


@serves("cuDevicePrimaryCtxRetain")
def retain_primary(context: Context, target: int, device: Int) -> None:
    require_device(device)
    context.process.put("Q", target, context.primary.handle)


@serves("cuDevicePrimaryCtxRelease", always=True)
def release_primary(context: Context, device: Int) -> None:
    require_device(device)


@serves("cuDevicePrimaryCtxSetFlags")
def set_primary_flags(context: Context, device: Int, flags: UInt) -> None:
    require_device(device)
    context.limits.flags = flags


@serves("cuDevicePrimaryCtxGetState")
def primary_state(context: Context, device: Int, flags: int, is_active: int) -> None:
    require_device(device)
    context.process.put("I", flags, context.limits.flags)
    context.process.put("i", is_active, context.primary in context.thread.contexts)


@serves("cuCtxCreate")
def create(context: Context, target: int) -> None:
    context.thread.contexts.append(context.hand_out(target, DriverContext()))


@serves("cuCtxDestroy", always=True)
def destroy(context: Context, handle: int) -> None:
    doomed = _context_at(context, handle)
    context.thread.contexts[:] = [each for each in context.thread.contexts if each is not doomed]
    context.drop(doomed)
    if not context.failure:
        queues.wait_for_device(context)


@serves("cuCtxPushCurrent", always=True)
def push(context: Context, handle: int) -> None:
    context.thread.contexts.append(_context_at(context, handle))


@serves("cuCtxPopCurrent", always=True)
def pop(context: Context, target: int) -> None:
    require(context.thread.contexts, "this thread has no current context", Status.INVALID_CONTEXT)
    context.process.put_if_wanted("Q", target, context.thread.contexts.pop().handle)


@serves("cuCtxSetCurrent", always=True)
def set_current(context: Context, handle: int) -> None:
    context.thread.contexts[-1:] = [_context_at(context, handle)] if handle else []


@serves("cuCtxGetCurrent", always=True)
def current(context: Context, target: int) -> None:
    if not context.is_initialised:
        raise CallRefusal(Status.NOT_INITIALIZED)
    contexts = context.thread.contexts
    context.process.put("Q", target, contexts[-1].handle if contexts else 0)


@serves("cuCtxGetDevice")
def device_of_context(context: Context, target: int) -> None:
    if not context.thread.contexts:  # libraries ask this to see whether there is one
        raise CallRefusal(Status.INVALID_CONTEXT)
    context.process.put("i", target, 0)


@serves("cuCtxGetApiVersion")
def api_version(context: Context, handle: int, target: int) -> None:
    context.process.put("I", target, _API_VERSION)


@serves("cuCtxGetId")
def context_id(context: Context, handle: int, target: int) -> None:
    context.process.put(
        "Q", target, handle or (context.thread.contexts or [context.primary])[-1].handle
    )


@serves("cuModuleGetLoadingMode", always=True)
def loading_mode(context: Context, target: int) -> None:
    context.process.put("i", target, 2)  # lazy


def _context_at(context: Context, handle: int) -> DriverContext:
    if found := context.lookup(DriverContext, handle):
        return found
    raise CallRefusal(
        Status.INVALID_CONTEXT, f"{handle:#x} is no context, or one that has been destroyed"
    )
