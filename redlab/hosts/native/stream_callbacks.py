"""A stream's callbacks, which run in threads of the program while its other threads go on.

A callback starts a moment late, unless something needs it sooner. A host that reads results without
waiting for the callback is then seen to do so.
"""

import ctypes
import itertools
import threading
from dataclasses import dataclass

from redlab.hosts.native.process import Process
from redlab.hosts.native.status_codes import Lack
from redlab.runtime.work_clocks import Clock, Stream

_DELAY_SECONDS = 0.05
_PATIENCE_SECONDS = 20


@dataclass
class _Callback:
    stream: Stream
    number: int  # as a piece of work
    before: Clock
    is_needed: bool = False


class Callbacks:
    def __init__(self, process: Process, lock: threading.RLock) -> None:
        self._process = process
        self._device = process.device
        self._changed = threading.Condition(lock)
        self._numbers = itertools.count(1)
        self._unfinished: dict[int, _Callback] = {}
        self._is_closed = False

    def enqueue(self, stream: Stream, function: int, arguments: tuple[int, ...]) -> None:
        number = next(self._numbers)
        if self._process.start_callback(number, function, arguments):
            self._unfinished[number] = _Callback(stream, *self._device.enqueue_callback(stream))
            return
        call = ctypes.CFUNCTYPE(None, *[ctypes.c_uint64] * len(arguments))(function)
        self._device.call_back(stream, lambda: call(*arguments))

    def starts(self, number: int) -> None:
        callback = self._unfinished[number]
        self._changed.wait_for(lambda: callback.is_needed or self._is_closed, _DELAY_SECONDS)
        self._device.signal_host(callback.before)

    def ends(self, number: int) -> None:
        del self._unfinished[number]
        self._changed.notify_all()

    def are_done(self, work: Clock) -> bool:
        """Whether the callbacks among this work have returned. Those that have not are hurried."""
        awaited = [
            each for each in self._unfinished.values() if work.covers(each.stream, each.number)
        ]
        for callback in awaited:
            callback.is_needed = True
            self._changed.notify_all()
        return self._is_closed or not awaited

    def wait_for(self, work: Clock) -> None:
        self._changed.wait_for(lambda: self.are_done(work))

    def clear_way(self, stream: Stream) -> None:
        """Wait for the callbacks that a stream's next work comes after, since that work runs at once."""
        if not self._unfinished:
            return
        before = self._device.position(stream)
        if not self._changed.wait_for(lambda: self.are_done(before), _PATIENCE_SECONDS):
            self.close()  # the run is incomplete now, so no later call waits again
            raise Lack(
                f"a callback before this call has not returned in {_PATIENCE_SECONDS} s",
                "the checker runs work as it is queued, so a callback cannot hold a stream back"
                " until the host has queued more",
            )

    def close(self) -> None:
        self._is_closed = True
        self._changed.notify_all()
