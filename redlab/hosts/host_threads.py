"""Follow how host threads hand work to each other, and wait for each other."""

import functools
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from concurrent.futures import _base as futures
from pathlib import Path
from types import FrameType
from typing import Any

from redlab._support.user_modules import is_users
from redlab.hosts.emulated import DEVICE
from redlab.runtime import sessions

# Queues, semaphores, barriers and futures are built on these.
_WAITS = (
    (threading.Thread, "join"),
    (threading.Thread, "is_alive"),
    (threading.Event, "is_set"),
    (threading.Condition, "__enter__"),
    (threading.Condition, "wait"),
    (futures._AcquireFutures, "__enter__"),
)
_PLUMBING = {"threading", "queue", "concurrent"}
_OURS = {"redlab", "numba", "numba_cuda", "numba_cuda_mlir"}


def thread_replacements() -> list[tuple[Any, str, Any]]:
    """Patches that record who started a thread, who submitted a task, and who waited."""
    start = threading.Thread.start
    submit = ThreadPoolExecutor.submit

    def start_from_here(thread: threading.Thread) -> None:
        sessions.note_origin(thread)
        if _runs_users_code(thread):
            DEVICE.host.keep_apart(thread, DEVICE.host.branch())
        start(thread)

    def submit_from_here(
        pool: ThreadPoolExecutor, function: Callable[..., Any], /, *args: Any, **keywords: Any
    ) -> Future[Any]:
        origin = sessions.origin_here()
        known = DEVICE.host.branch()

        def task() -> Any:
            thread = threading.current_thread()
            DEVICE.host.keep_apart(thread, DEVICE.host.own_clock(thread) | known)
            with sessions.working_for(origin):
                return function(*args, **keywords)

        return submit(pool, task)

    return [
        (threading.Thread, "start", start_from_here),
        (ThreadPoolExecutor, "submit", submit_from_here),
        *((owner, name, _noting_wait(getattr(owner, name))) for owner, name in _WAITS),
    ]


def _runs_users_code(thread: threading.Thread) -> bool:
    """Whether a thread is the user's. A library's thread gets its work in ways that cannot be seen."""
    target = getattr(thread, "_target", None) or type(thread).run
    while isinstance(target, functools.partial):
        target = target.func
    code = getattr(target, "__code__", None)
    return code is not None and is_users(Path(code.co_filename))


def _noting_wait(method: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(method)
    def wait(*args: Any, **keywords: Any) -> Any:
        result = method(*args, **keywords)
        if _is_asked_by_program(sys._getframe().f_back):
            DEVICE.host.catch_up()
        return result

    return wait


def _is_asked_by_program(frame: FrameType | None) -> bool:
    """Whether the program itself asked for this wait.

    Starting a thread, or compiling a kernel, also waits, but for nothing that orders launches.
    """
    while frame:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in _PLUMBING:
            return package not in _OURS
        frame = frame.f_back
    return False
