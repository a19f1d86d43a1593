"""Findings about host code: unordered work, copies of unwritten memory, and careless tuning."""

import functools
import linecache
import os
import re
import sys
import threading
from dataclasses import replace
from types import FrameType, FunctionType

import numpy as np

from redlab.findings.finding import BACKGROUND, HOST_CALL, Finding, Site
from redlab.findings.render import place_text
from redlab.model.arrays import Array, address_of, padding_of
from redlab.model.footprints import Touch
from redlab.model.global_memory import Allocation, Freed, HostLine, UnwrittenSource
from redlab.runtime.hazards import Pending
from redlab.runtime.work_clocks import LEGACY

_LIBRARIES = {"redlab", "cuda", "numba", "numba_cuda", "numba_cuda_mlir", "numpy"}
_LIBRARIES |= {"torch", "triton", "cupy", "cupyx", "cupy_backends", "contextlib", "weakref", "copy"}
_MAX_SOURCE_CHARACTERS = 200
_TUNER_OR_DEFINITION = re.compile(r"\s*(@[\w.]*autotune\b|def )")


@functools.cache
def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES and ".tests." not in module


class _Caller(threading.local):
    line: HostLine | None = None


# A thread that works for another process, or for a graph, says here which line it works for.
CALLER = _Caller()


def calling_line() -> HostLine:
    """The line of the user's program that is running now."""
    return CALLER.line or _running_line()


def _running_line() -> HostLine:
    frame: FrameType = sys._getframe()
    while frame.f_back and _is_library(frame.f_globals.get("__name__", "")):
        frame = frame.f_back
    return HostLine(frame.f_code.co_filename, frame.f_lineno)


def site_at(line: HostLine, access: str, note: str) -> Site:
    # A compiler makes a path of a cell's name.
    files = (line.file, os.path.basename(line.file))
    text = line.text or linecache.getline(
        next((f for f in files if f in linecache.cache), line.file), line.number
    )
    text = " ".join(text.split())[:_MAX_SOURCE_CHARACTERS]
    return Site(line.file, line.number, text, access=access, note=note)


def name_of(allocation: Allocation) -> str:
    if allocation.name or allocation.origin:
        return allocation.name or allocation.origin
    kind = "pinned array" if allocation.is_on_host else "array"
    if allocation.made_at is None:
        return "device memory"
    return f"the {kind} from {place_text(allocation.made_at.file, allocation.made_at.number)}"


def _access(touch: Touch) -> str:
    return "write" if touch.is_write else "read"


def _sites(label: str, pending: Pending) -> list[Site]:
    work, touch = pending
    does = f"({label}) {work.what} {_access(touch)}s it"
    if touch.line is None:
        return [site_at(work.queued_at, HOST_CALL, f"{does}, in {work.stream.name}")]
    return [
        site_at(touch.line, _access(touch), does),
        site_at(work.queued_at, HOST_CALL, f"queued here, in {work.stream.name}"),
    ]


def _race(first: Pending, second: str, sites: list[Site], offset: int, help: str) -> Finding:
    allocation = first.touch.allocation
    message = (
        f"nothing orders {first.work.what} and {second}, which both touch"
        f" byte {offset:,} of {name_of(allocation)}"
    )
    return Finding("race", "error", message, (*_sites("1", first), *sites), help)


def race_between(first: Pending, second: Pending, offset: int) -> Finding:
    help = "use one stream, or record an event after (1) and make the stream of (2) wait for it"
    if first.work.stream == LEGACY and not second.work.stream.is_blocking:
        help = f"a non-blocking stream does not wait for the default one; {help}"
        if first.work.is_staged:
            help = f"a copy from pageable memory may return before its bytes arrive, and {help}"
    return _race(first, second.work.what, _sites("2", second), offset, help)


def race_in_overlap(first: Pending, second: Pending, offset: int) -> Finding:
    help = (
        "(2) is launched to overlap with (1); call cudaGridDependencySynchronize(), or"
        " griddepcontrol.wait, before this access"
    )
    return _race(first, second.work.what, _sites("2", second), offset, help)


_WAIT = "wait for (1) first: synchronize its stream, or an event recorded after it"


def race_with_host(first: Pending, touch: Touch, offset: int) -> Finding:
    site = site_at(calling_line(), HOST_CALL, f"(2) the host {_access(touch)}s it")
    return _race(first, f"a {_access(touch)} by the host", [site], offset, _WAIT)


def race_with_free(first: Pending, offset: int) -> Finding:
    site = site_at(calling_line(), HOST_CALL, "(2) the host frees it, and this call does not wait")
    return _race(first, "a free by the host", [site], offset, _WAIT)


def race_with_reuse(first: Pending, freed_at: HostLine, reused_at: HostLine | None) -> Finding:
    """The finding for a tensor that goes back to a caching allocator while another stream uses it."""
    allocation = first.touch.allocation
    sites = [*_sites("1", first), site_at(freed_at, HOST_CALL, "(2) its last reference goes here")]
    if reused_at:
        sites.append(site_at(reused_at, HOST_CALL, "this allocation may be given its memory"))
    if allocation.made_at:
        sites.append(site_at(allocation.made_at, HOST_CALL, "allocated here, in another stream"))
    message = f"{name_of(allocation)} is freed while {first.work.what} may still use it"
    help = "make its own stream wait for (1) first, or call a tensor's record_stream() with that of (1)"
    return Finding("race", "error" if reused_at else "warning", message, tuple(sites), help)


def changed_by_host(first: Pending) -> Finding:
    site = site_at(calling_line(), HOST_CALL, "(2) the host has written it before it gets here")
    message = f"the host writes {name_of(first.touch.allocation)} while {first.work.what} may be under way"
    return Finding("race", "error", message, (*_sites("1", first), site), _WAIT)


def awaited_elsewhere(race: Finding) -> Finding:
    help = (
        "only another thread, or a stream callback, knows that (1) is done; wait for that with"
        " a join, an event, a queue or a future, or synchronize the stream of (1)"
    )
    return replace(race, help=help)


def unless_signalled(race: Finding) -> Finding:
    help = "a stream callback follows (1), so this is right only if the host has waited for that"
    return replace(race, severity="warning", help=help)


def spoiled_by_tuning(kernel: FunctionType, config: str, arrays: list[str]) -> Finding:
    """The finding for an autotuned kernel that changes its arrays when it runs again.

    Its only site is the decorator, where the remedy goes, since any launch may be the first with its
    key.
    """
    names = ", ".join(arrays)
    code = kernel.__code__
    lines = linecache.getlines(code.co_filename)
    below = range(code.co_firstlineno, len(lines) + 1)
    # A tuner that is no decorator leaves the definition.
    number = next((n for n in below if _TUNER_OR_DEFINITION.match(lines[n - 1])), below.start)
    site = site_at(HostLine(code.co_filename, number), HOST_CALL, f"with {config}")
    message = (
        f"a second run of {kernel.__name__} changes {names},"
        " so the first call with each key is wrong on a GPU"
    )
    help = "the autotuner times it on your arrays; list what it updates in restore_value or reset_to_zero"
    return Finding("autotuning", "error", message, (site,), help)


def source_of(allocation: Allocation) -> UnwrittenSource:
    return allocation.source or UnwrittenSource(name_of(allocation), allocation.made_at)


def unwritten_use(what: str, source: UnwrittenSource) -> Finding:
    """The finding for an operator, or a copy to the host, whose result rests on unwritten memory."""
    line = calling_line()
    sites = [site_at(line, HOST_CALL, f"{what} uses them")]
    if source.computed_at not in (None, line):
        assert source.computed_at
        sites.insert(0, site_at(source.computed_at, HOST_CALL, "they enter a computation here"))
    if source.made_at:
        sites.append(site_at(source.made_at, BACKGROUND, "allocated here"))
    message = f"{what} depends on elements of {source.name} that were never written"
    help = "fill it first, as zeros() does, or use only the part that was written"
    return Finding("uninitialized", "error", message, tuple(sites), help)


def freed_under_graph(what: str, allocation: Allocation, freed: Freed | None) -> Finding:
    sites = [site_at(calling_line(), HOST_CALL, f"{what} is captured here")]
    sites.append(site_at(_running_line(), HOST_CALL, "the graph is replayed here"))
    if freed:
        sites.append(site_at(freed.freed_at, HOST_CALL, "its last reference goes here"))
    if allocation.made_at:
        sites.append(site_at(allocation.made_at, BACKGROUND, "allocated here"))
    message = f"a graph is replayed after {name_of(allocation)} has been freed, which it uses"
    help = (
        "a graph keeps addresses, not tensors; keep the tensor, and give it new values with copy_"
    )
    return Finding("out-of-bounds", "error", message, tuple(sites), help)


def unwritten_copy(
    allocation: Allocation, offset: int, size: int, like: Array | None
) -> Finding | None:
    """The finding for a copy to the host of bytes that were never written, if there are any.

    `like` has the layout of the array that is copied, if that is known.
    """
    if allocation.defined is None or allocation.is_uncertain:
        return None
    defined = allocation.defined[offset : offset + size]
    is_all_written = defined.min() == 0xFF
    if is_all_written:
        return None
    if like is not None:  # gaps between elements, and padding, are nobody's to write
        shape = (*like.shape, like.itemsize)
        strides = (*like.strides, 1)
        start = address_of(like) - address_of(allocation.data)
        defined = np.ndarray(shape, np.uint8, allocation.defined.data, start, strides)
        if like.dtype.fields is not None:
            defined = defined[..., padding_of(like.dtype) == 0]
    unwritten = defined.size - np.count_nonzero(defined)
    if not unwritten:
        return None
    sites = [site_at(calling_line(), HOST_CALL, "copied to the host here")]
    if made_at := source_of(allocation).made_at:
        sites.append(site_at(made_at, HOST_CALL, "allocated here"))
    name = allocation.name or allocation.origin or "device memory"
    name = allocation.source.name if allocation.source else name
    if unwritten == defined.size:
        message = f"a copy to the host reads {name}, which was never written"
        help = "no launch stored to it: check the conditions around the store, or fill it first"
        return Finding("uninitialized", "error", message, tuple(sites), help)
    message = (
        f"a copy to the host reads {defined.size:,} bytes of {name},"
        f" of which {unwritten:,} were never written"
    )
    help = "this is harmless if the host uses only the rest; if so, copy only that slice"
    return Finding("uninitialized", "warning", message, tuple(sites), help)
