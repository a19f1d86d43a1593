"""Sets of a GPU's work, as vector clocks, and the work that each host thread knows to be done."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Stream(NamedTuple):
    name: str
    owner: object = None  # tells streams of one name apart
    is_blocking: bool = True  # whether it waits for the legacy stream, and that for it


LEGACY = Stream("the default stream")


_NO_STREAMS: Mapping[Stream, int] = {}


class Clock(NamedTuple):
    """A set of work, which is numbered from 1 in the order that it was queued."""

    floor: int = 0  # all work up to this number
    latest: Mapping[Stream, int] = _NO_STREAMS  # and each stream's, up to this one

    def covers(self, stream: Stream, number: int) -> bool:
        return number <= self.latest.get(stream, self.floor)

    def __or__(self, other: "Clock") -> "Clock":
        if self is other or (not other.latest and other.floor <= self.floor):
            return self
        if not self.latest and self.floor <= other.floor:
            return other
        floor = max(self.floor, other.floor)
        latest: dict[Stream, int] = {}
        for stream, number in (*self.latest.items(), *other.latest.items()):
            if number > latest.get(stream, floor):
                latest[stream] = number
        return Clock(floor, latest)

    def then(self, stream: Stream, number: int) -> "Clock":
        """This work, and a stream's up to a later number."""
        return Clock(self.floor, {**self.latest, stream: number})


class HostClocks:
    """The work that each thread of the host knows to be done.

    A thread whose waits for other threads can be seen is "kept apart", with a clock of its own. If
    it synchronizes a stream, the other such threads do not learn of that until they wait for some
    thread, and then they learn all that any thread knows.

    The remaining threads may signal in ways that cannot be seen. So they are taken to know
    everything, and every thread learns what they wait for.
    """

    def __init__(self) -> None:
        self.anyone = Clock()  # what some thread, or a stream's callback, knows
        self._everyone = Clock()
        self._apart: dict[threading.Thread, Clock] = {}  # a running thread changes only its own

    @property
    def mine(self) -> Clock:
        """The work that the running thread knows to be done."""
        own = self._apart.get(threading.current_thread()) if self._apart else None
        return self.anyone if own is None else own | self._everyone

    def of_each(self) -> list[Clock]:
        """The clock of each living thread, after one for all threads that are not kept apart."""
        if not self._apart:
            return [self.anyone]
        for thread in list(self._apart):
            if thread.ident is not None and not thread.is_alive():
                self._apart.pop(thread, None)
        return [self.anyone, *(own | self._everyone for own in list(self._apart.values()))]

    def learn(self, clock: Clock) -> None:
        """Note that the running thread has waited for this work."""
        self.anyone |= clock
        if self._apart and (thread := threading.current_thread()) in self._apart:
            self._apart[thread] |= clock
        else:
            self._everyone |= clock

    def tell_everyone(self, clock: Clock) -> None:
        self.anyone |= clock
        self._everyone |= clock

    def catch_up(self) -> None:
        """Let the running thread learn all that any thread knows, as it has waited for one."""
        thread = threading.current_thread()
        if thread in self._apart:
            self._apart[thread] = self.anyone

    def keep_apart(self, thread: threading.Thread, knowing: Clock) -> None:
        self._apart[thread] = knowing

    def own_clock(self, thread: threading.Thread) -> Clock:
        """What a thread has learned since it was kept apart, if it has been."""
        return self._apart.get(thread, Clock())

    def branch(self) -> Clock:
        """Keep this thread apart, as it hands work to another. Returns what both know."""
        known = self.mine
        self.keep_apart(threading.current_thread(), known)
        return known

    @contextlib.contextmanager
    def in_callback(self, done: Clock) -> Iterator[None]:
        """Run a stream's callback, which knows of the work `done`.

        On a GPU a callback runs in the driver's thread, so the running thread forgets that
        afterwards.
        """
        known = self.branch()
        self.learn(done)
        try:
            yield
        finally:
            self.keep_apart(threading.current_thread(), known)
