"""End a notebook's kernel, and all that it started."""

import contextlib
import os
import signal

import psutil


def kill_descendants(pid: int) -> None:
    """Kill all that a process has started.

    A Jupyter kernel has a session of its own, so it would otherwise outlive its parent.
    """
    try:
        descendants = psutil.Process(pid).children(recursive=True)
    except psutil.Error:
        return
    for process in descendants:
        with contextlib.suppress(psutil.Error, OSError):
            if hasattr(os, "killpg") and os.getpgid(process.pid) == process.pid:
                os.killpg(process.pid, signal.SIGKILL)  # the group includes any orphans
            process.kill()
