"""The order that streams, events and waits give to a GPU's work, as vector clocks.

Work runs as soon as it is queued, which is one of the orders that a GPU could choose. The clocks
say which orders it had to keep. They follow "Stream synchronization behavior" in the manual of the
CUDA driver API: work in the legacy default stream comes after all earlier work in blocking streams,
and before all later work in them.
"""

from redlab.runtime.work_clocks import LEGACY, Clock, HostClocks, Stream

_NO_WORK = Clock()


class Streams:
    def __init__(self) -> None:
        self._queued = 0
        self._clocks: dict[Stream, Clock] = {}
        self._newest: dict[Stream, int] = {}  # of the streams whose work a thread has not awaited
        # What the blocking streams have been given. None while that is all work, as under Numba.
        self._blocking: Clock | None = None
        # Where a stream's latest work is a launch: what is done when that lets the next one start
        self._at_release: dict[Stream, Clock] = {}
        self.host = HostClocks()

    def allow_all_kinds(self) -> None:
        """Prepare for non-blocking streams, and for launches that overlap within a stream."""
        if self._blocking is None:
            self._blocking = self.everything()

    @property
    def is_idle(self) -> bool:
        """Whether every thread of the host has waited for all work."""
        return not self._newest

    def everything(self) -> Clock:
        return Clock(self._queued)

    def position(self, stream: Stream) -> Clock:
        """The work that is done when a stream gets to this point."""
        return self._clocks.get(stream, _NO_WORK) | self._implied(stream)

    def mark(self, stream: Stream) -> Clock:
        """A stream's position, as an event or a wait takes it. That orders streams as work does."""
        self._at_release.pop(stream, None)
        self._clocks[stream] = self.position(stream)
        return self._clocks[stream]

    def early_position(self, stream: Stream) -> Clock:
        """The work that is done when a launch that may overlap with the one before it starts."""
        if stream not in self._at_release:
            return self.position(stream)
        return self._at_release[stream] | self._implied(stream)

    def enqueue(self, stream: Stream) -> tuple[int, Clock]:
        """Queue a piece of work. Returns its number, and the work that comes before it."""
        before = self.mark(stream)
        self._queued += 1
        self._newest[stream] = self._queued
        self._advance(stream, before.then(stream, self._queued))
        return self._queued, before

    def note_release(self, stream: Stream, done: Clock) -> None:
        """Note what is done when the launch that was just queued lets the next one start."""
        self._at_release[stream] = done

    def wait(self, stream: Stream, clock: Clock) -> None:
        self._advance(stream, self.position(stream) | clock)
        if stream in self._at_release:
            self._at_release[stream] |= clock

    def host_waits(self, clock: Clock) -> None:
        self.host.learn(clock)
        awaited = list(self._newest.items())
        for known in self.host.of_each():
            awaited = [pair for pair in awaited if known.covers(*pair)]
        for stream, _ in awaited:
            del self._newest[stream]
        if not self._newest:  # which keeps clocks small, however many streams come and go
            self.host.tell_everyone(self.everything())
            self._clocks.clear()
            self._at_release.clear()
            self._blocking = None if self._blocking is None else _NO_WORK

    def _implied(self, stream: Stream) -> Clock:
        """The work that a stream's next comes after, apart from its own and its events'."""
        if stream == LEGACY:
            return self.everything() if self._blocking is None else self._blocking | self.host.mine
        if stream.is_blocking:
            return self._clocks.get(LEGACY, _NO_WORK) | self.host.mine
        return self.host.mine

    def _advance(self, stream: Stream, clock: Clock) -> None:
        self._clocks[stream] = clock
        if self._blocking is not None and stream.is_blocking and stream != LEGACY:
            self._blocking |= clock
