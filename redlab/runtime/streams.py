"""The order that streams, events and waits give to a GPU's work, as vector clocks.

Work runs as soon as it is queued, which is one of the orders that a GPU could choose. The clocks
say which orders it had to keep. They follow "Stream synchronization behavior" in the manual of the
CUDA driver API. Every stream is a blocking one, as Numba's are: work in the legacy default stream
comes after all earlier work, and before all later work.
"""

from redlab.runtime.work_clocks import LEGACY, Clock, HostClocks, Stream


class Streams:
    def __init__(self) -> None:
        self._queued = 0
        self._clocks: dict[Stream, Clock] = {}
        self._newest: dict[Stream, int] = {}  # of the streams whose work a thread has not awaited
        self._legacy = Clock()  # what the last action in the legacy stream has put before all else
        self.host = HostClocks()

    def position(self, stream: Stream) -> Clock:
        """The work that is done when a stream gets to this point.

        In the legacy stream this also orders all earlier work before all later work.
        """
        if stream == LEGACY:
            self._legacy = Clock(self._queued)
            return self._legacy
        return self._clocks.get(stream, self._legacy) | self._legacy | self.host.mine

    def enqueue(self, stream: Stream) -> tuple[int, Clock]:
        """Queue a piece of work. Returns its number, and the work that comes before it."""
        before = self.position(stream)
        self._queued += 1
        self._newest[stream] = self._queued
        self.wait(stream, Clock(0, {stream: self._queued}))
        return self._queued, before

    def wait(self, stream: Stream, clock: Clock) -> None:
        self._clocks[stream] = self.position(stream) | clock

    def host_waits(self, clock: Clock) -> None:
        self.host.learn(clock)
        threads = self.host.of_each()
        self._newest = {
            stream: number
            for stream, number in self._newest.items()
            if not all(known.covers(stream, number) for known in threads)
        }
        if not self._newest:  # which keeps clocks small, however many streams come and go
            self.host.tell_everyone(Clock(self._queued))
            self._clocks.clear()
