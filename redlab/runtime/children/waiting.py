"""Wait for processes that may yet launch a kernel, but not for ever: one may be a server."""

import contextlib
import time
from collections.abc import Callable, Iterable

import psutil

from redlab.runtime.children.mailbox import live_process

IDLE_SECONDS = 5.0
MOST_SECONDS = 120.0

_POLL_SECONDS = 0.05
_BUSY_SECONDS = 0.25  # of a processor's time, which is more than polling takes
# Processes with these words in their command launch nothing, and live as long as their parent.
_HELPERS = ("resource_tracker", "multiprocessing.forkserver")


def wait_while_busy(pids: Callable[[], Iterable[int]]) -> None:
    """Wait until these processes have ended, or have all been idle for a while."""
    started = time.monotonic()
    last_busy = started
    seen_seconds = 0.0
    while seconds := _processor_seconds(pids()):
        now = time.monotonic()
        if abs(sum(seconds) - seen_seconds) > _BUSY_SECONDS:
            seen_seconds = sum(seconds)
            last_busy = now
        if now - last_busy > IDLE_SECONDS or now - started > MOST_SECONDS:
            return
        time.sleep(_POLL_SECONDS)


def is_helper(pid: int) -> bool:
    """Whether the process is one of multiprocessing's servers, which are not worth waiting for."""
    try:
        command = " ".join(psutil.Process(pid).cmdline())
    except psutil.Error:
        return False
    return any(helper in command for helper in _HELPERS)


def _processor_seconds(pids: Iterable[int]) -> list[float]:
    seconds = []
    for process in filter(None, map(live_process, pids)):
        with contextlib.suppress(psutil.Error):
            times = process.cpu_times()
            seconds.append(times.user + times.system)
    return seconds
