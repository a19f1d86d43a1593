"""Run a user's function on all cores, in forked copies of this process.

Threads would gain nothing where most time goes to Python, and other processes cannot be given a
closure. A fork has everything already. But it is only ever a short cut: whatever a copy cannot do
as this process would, this process does itself.
"""

import contextlib
import gc
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, NoReturn

import psutil

from redlab._support.parallel import become_worker, core_share

WORTHWHILE_SECONDS = 0.5  # of work so far, before which a fork would cost more than it saves
STUCK_SECONDS = 5.0  # without using a processor, as when a copy waits for a thread that it lacks


@dataclass
class _Copy:
    pid: int
    connection: Connection
    job: int | None = None  # the index of the one that it is running
    seconds: float = -1  # of a processor's time, when it was last looked at


class ForkedWorkers:
    """Close it when done.

    Args:
        function: Runs one job. Jobs and results must pickle, but it need not.
        state: Sums up what the function must not change in a copy, where the change would be lost.
        is_trusted: Whether a copy's result can stand. An exception in one may be due to the fork.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        state: Callable[[], object],
        is_trusted: Callable[[Any], bool],
    ) -> None:
        self._function = function
        self._state = state
        self._is_trusted = is_trusted
        self._copies: list[_Copy] = []
        self._start = time.monotonic()
        self._may_fork = sys.platform == "linux" and core_share() > 1

    def run(self, jobs: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        """Yield the index and the result of each job, as it ends."""
        left = dict(enumerate(jobs))
        while left:
            is_worthwhile = len(left) > 1 and time.monotonic() - self._start >= WORTHWHILE_SECONDS
            if self._may_fork and (self._copies or is_worthwhile):
                yield from self._run_in_copies(left)
            else:
                index = next(iter(left))
                yield index, self._function(left.pop(index))

    def _run_in_copies(self, left: dict[int, Any]) -> Iterator[tuple[int, Any]]:
        """Take jobs out of `left` as they succeed. At the first that does not, stop forking."""
        waiting = list(left)[::-1]
        try:
            while len(self._copies) < min(core_share(), len(left)):
                self._copies.append(self._fork())
            while left:
                for copy in self._copies:
                    if copy.job is None and waiting:
                        copy.job = waiting.pop()
                        copy.connection.send(left[copy.job])
                copy = self._next_ready()
                result = copy.connection.recv()
                index = copy.job
                assert index is not None
                copy.job = None
                del left[index]
                yield index, result
        except (EOFError, OSError):
            self._may_fork = False
            self.close()

    def _next_ready(self) -> _Copy:
        busy = {copy.connection: copy for copy in self._copies if copy.job is not None}
        while not (ready := wait(list(busy), STUCK_SECONDS)):
            for copy in busy.values():
                if (seconds := _processor_seconds(copy.pid)) == copy.seconds:
                    raise TimeoutError
                copy.seconds = seconds
        return next(copy for connection, copy in busy.items() if connection in ready)

    def _fork(self) -> _Copy:
        ours, theirs = Pipe()
        _flush()  # or what is buffered would be written twice
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of other threads, for which `_next_ready` watches
            pid = os.fork()
        if pid == 0:
            for connection in (ours, *(copy.connection for copy in self._copies)):
                connection.close()
            self._serve(theirs)
        theirs.close()
        return _Copy(pid, ours)

    def _serve(self, connection: Connection) -> NoReturn:
        """Run jobs until there are no more, or one cannot be trusted. The parent sees only the end."""
        try:
            become_worker()
            signal.signal(signal.SIGTERM, lambda *_: sys.exit())
            gc.freeze()  # a collection would touch, and so copy, every page
            if torch := sys.modules.get("torch"):
                torch.set_num_threads(1)  # its pool's threads were not copied
            state = self._state()
            while True:
                result = self._function(connection.recv())
                if self._state() != state or not self._is_trusted(result):
                    break
                _flush()
                connection.send(result)
        finally:
            os._exit(0)

    def close(self) -> None:
        copies = self._copies
        self._copies = []
        for copy in copies:
            copy.connection.close()
            if copy.job is not None:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(copy.pid, signal.SIGTERM)  # so that it removes its temporary files
        for copy in copies:
            with contextlib.suppress(psutil.NoSuchProcess):
                process = psutil.Process(copy.pid)
                try:
                    process.wait(1)
                except psutil.TimeoutExpired:
                    process.kill()
                    process.wait()


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(AttributeError, OSError, ValueError):
            stream.flush()


def _processor_seconds(pid: int) -> float:
    """Those of a process and of the compilers that it has started."""
    seconds = 0.0
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        for each in (process, *process.children(recursive=True)):
            seconds += sum(each.cpu_times()[:4])
    return seconds
