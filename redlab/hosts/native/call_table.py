"""The table of the functions that programs call, and what is done around each of them.

A function in `api/` takes the context, and then C's arguments. Its annotations say how to read each:
`int` is a pointer or a size, `Int` and `UInt` have 32 bits, and a class is looked up by its handle.
A parameter with a star takes the remaining words as they are.
It returns nothing for success, or else the call's own result.
"""

import functools
import inspect
import re
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from redlab.errors import RedlabError
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Handled, Queue
from redlab.hosts.native.protocol import ARGUMENTS
from redlab.hosts.native.refused_calls import report_lack
from redlab.hosts.native.status_codes import CallRefusal, Lack, Status, require

Int = Annotated[int, "signed"]
UInt = Annotated[int, "unsigned"]
F = TypeVar("F", bound=Callable[..., int | None])
_Reader = Callable[[Context, int], Any]

_ENDING = re.compile(r"(_v\d)?(_pt[sd][sz])?$")
_CUBLAS_NOT_SUPPORTED = 15
_EXPORT_TABLE = Lack(
    "the program, or a library of its, has CUDA's runtime linked in statically",
    "build it again with redlab-nvcc in place of nvcc. NVIDIA's own libraries cannot be checked",
)


@dataclass(frozen=True)
class _Entry:
    function: Callable[..., int | None]
    readers: tuple[_Reader | None, ...]
    is_work: bool  # whether a refusal loses a launch, a copy or a memset
    is_always_served: bool  # even after a kernel has crashed, or in a callback
    needs_context: bool  # as the driver's function: one that is current


_entries: dict[str, _Entry] = {}


def serves(
    names: str, *, is_work: bool = False, always: bool = False, needs_context: bool = False
) -> Callable[[F], F]:
    """Register a function under these names. A name that starts with * is the runtime's and the driver's."""

    def register(function: F) -> F:
        parameters = list(inspect.signature(function).parameters.values())[1:]
        readers = tuple(_reader(parameter.annotation) for parameter in parameters)
        if parameters and parameters[-1].kind is inspect.Parameter.VAR_POSITIONAL:
            readers += (None,) * ARGUMENTS
        for name in names.split():
            for prefix in ("cuda", "cu") if name.startswith("*") else ("",):
                full = prefix + name.lstrip("*")
                assert full not in _entries, full
                _entries[full] = _Entry(function, readers, is_work, always, needs_context)
        return function

    return register


def signed(word: int) -> int:
    return (word & 0x7FFFFFFF) - (word & 0x80000000)


def unsigned(word: int) -> int:
    return word & 0xFFFFFFFF


def _reader(annotation: Any) -> _Reader | None:
    if annotation is int:
        return None
    if annotation is Queue:
        return Context.queue
    if isinstance(annotation, type) and issubclass(annotation, Handled):
        return lambda context, word: context.find(annotation, word)
    convert = signed if annotation == Int else unsigned
    return lambda context, word: convert(word)


@functools.cache
def _parse(name: str) -> tuple[str, _Entry | None, bool, bool]:
    """A name without its version, its entry, and whether it is the driver's and has a default stream per thread."""
    stem = _ENDING.sub("", name, count=1)
    return stem, _entries.get(stem), re.match("cu[A-Z]", name) is not None, "_pt" in name


def answer(context: Context, name: str, words: Sequence[int]) -> int:
    """Make one call, and return what the program gets. The caller holds the context's lock."""
    thread = context.thread
    stem, entry, thread.is_driver_call, thread.has_own_default = _parse(name)
    try:
        if entry is None:
            _count_as_written(context, words)
            raise _EXPORT_TABLE if stem == "cuGetExportTable" else Lack(f"the checker lacks {stem}")
        if not entry.is_always_served:
            _require_ready(context, entry)
        pairs = zip(entry.readers, words, strict=False)
        return entry.function(context, *[read(context, w) if read else w for read, w in pairs]) or 0
    except CallRefusal as refusal:
        status = refusal.status
        refused = context.refusals.add(stem, refusal, bool(entry and entry.is_work))
        if refused and not thread.is_driver_call:
            thread.unseen.append(refused)
    except Lack as lack:
        status = lack.status
        report_lack(stem, lack)
    except CancelledError:
        status = Status.LAUNCH_FAILURE
    except (
        Exception
    ) as error:  # the program must get an answer, and the run must not pass for clean
        status = Status.NOT_SUPPORTED
        if not isinstance(error, RedlabError | MemoryError):
            traceback.print_exc()
        report_lack(stem, Lack(f"the checker failed in {stem}: {error or type(error).__name__}"))
    if stem.startswith("cublas"):
        return _CUBLAS_NOT_SUPPORTED
    if stem.startswith("mgpu"):  # which return a pointer, or nothing
        return 0
    if not thread.is_driver_call and status != Status.NOT_READY:
        thread.last_error = status
    return status


def _require_ready(context: Context, entry: _Entry) -> None:
    thread = context.thread
    if context.is_failure_seen:
        raise CallRefusal(context.failure)
    if thread.is_callback:
        raise CallRefusal(Status.NOT_PERMITTED, "a stream's callback must not call CUDA")
    if not thread.is_driver_call:
        context.is_initialised = True
        if not thread.contexts:
            thread.contexts.append(context.primary)
        return
    require(context.is_initialised, "cuInit has not been called", Status.NOT_INITIALIZED)
    if entry.needs_context:
        require(thread.contexts, "this thread has no current context", Status.INVALID_CONTEXT)


def _count_as_written(context: Context, words: Sequence[int]) -> None:
    """A call that we lack might have filled what it was given, so reading that is no finding."""
    for word in words:
        if (view := context.memory.near(word)) and view.allocation.defined is not None:
            view.allocation.defined = None
            view.allocation.version += 1
