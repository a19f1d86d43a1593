"""A slow race detector, written straight from chapter 8 of the PTX ISA.

It keeps every event with the set of all that precede it, and compares every pair of accesses. It
shares no code or data structure with the engine, whose trace gives it only the schedule.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

WARPS = 2  # a block
BLOCKS = 2  # a cluster, if the launch has any
UNDEFINED = None


@dataclass(frozen=True)
class Op:
    kind: (
        str  # "ld", "st", "atom", "red", "cas", "fence", "bar", "syncwarp", or see async_oracle.py
    )
    warps: int = 0xFF  # a mask over all blocks
    lanes: int = 0xFFFFFFFF
    space: str = "global"  # or "shared", or "peer": that of the cluster's other block
    offset: int = 0
    size: int = 4  # of one element
    is_spread: bool = False  # lanes take consecutive places
    order: str = ""  # "", "nc", "volatile", "relaxed", "acquire", "release", "acq_rel" or "sc"
    scope: str = "gpu"
    value: int | None = 1  # in every byte; for "cas", what it expects
    count: int = 1  # elements of a vector, or halves of a packed value
    decides: bool = True  # whether what it reads is compared with anything
    gate: int = 0  # the number of its mbarrier
    source: int = 0  # the offset that a copy reads

    def runs_in(self, thread):
        return (self.warps >> (thread // 32)) & (self.lanes >> (thread % 32)) & 1

    @property
    def is_strong(self):
        return self.order not in ("", "nc")

    @property
    def acquires(self):
        return self.order in ("acquire", "acq_rel", "sc")

    @property
    def releases(self):
        return self.order in ("release", "acq_rel", "sc")


def block_of(thread):
    return thread // (32 * WARPS)


def cluster_of(thread):
    return block_of(thread) // BLOCKS


def memory_of(space, thread):
    return {"global": "global", "shared": block_of(thread), "peer": block_of(thread) ^ 1}[space]


@dataclass(eq=False)
class Event:
    """A fence, or one scalar access (8.2.4, 8.2.5)."""

    index: int
    op: Op
    thread: int
    bytes: tuple = ()  # (memory, offset) pairs
    reads: bool = False
    writes: bool = False
    before: set = field(default_factory=set)  # in base causality order
    observed: set = field(default_factory=set)  # the writes before it in observation order
    follows: set = field(default_factory=set)  # the strong accesses that it communicates with

    def covers(self, other):
        is_wide = self.op.scope == "gpu" or self.op.order == "volatile"
        group_of = cluster_of if self.op.scope == "cluster" else block_of
        return self.op.is_strong and (is_wide or group_of(self.thread) == group_of(other.thread))

    def is_morally_strong_with(self, other):
        """8.7"""
        overlap_is_complete = self.bytes == other.bytes or not (self.bytes and other.bytes)
        return self.covers(other) and other.covers(self) and overlap_is_complete

    def causally_precedes(self, other):
        """8.9.5. redlab counts an observation only if its value decides something."""
        observers = (z for z in other.before if z.reads and (z.op.decides or z.op.acquires))
        return self in other.before or any(self in z.observed for z in observers)


@dataclass(frozen=True)
class Race:
    indices: frozenset
    words: frozenset
    is_error: bool  # without `strict`, and leaving aside what a shuffle or a poll would excuse
    may_be_missed: bool
    may_be_excused: bool = False  # by values or idioms that the oracle does not know


class Oracle:
    def __init__(self, program):
        self.program = program
        self.races = []
        self.history = defaultdict(list)  # by thread
        self.past = defaultdict(set)  # by thread
        self.position = Counter()
        self.accesses = defaultdict(list)  # by byte
        self.last_write = {}  # by byte
        self.waiting = defaultdict(list)

    def replay(self, index, warp, lanes, swapped):
        """One event of the engine's trace. `swapped(thread)` says how a "cas" went."""
        op = self.program[index]
        threads = [32 * warp + lane for lane in lanes]
        for thread in threads:
            self.advance(thread, index)
            self.position[thread] = index + 1
        if op.kind == "bar":
            self.waiting[index, warp // WARPS] += threads
            threads = self.waiting[index, warp // WARPS]
        if op.kind == "syncwarp" or (op.kind == "bar" and len(threads) == 32 * WARPS):
            joint = set().union(*(self.past[thread] for thread in threads))
            self.past.update({thread: set(joint) for thread in threads})
        elif op.kind != "bar":
            # Of lanes that store to one place, the lowest goes last.
            for thread in threads[::-1] if op.kind == "st" else threads:
                self._access(index, op, thread, op.kind != "cas" or swapped(thread))

    def advance(self, thread, end):
        """Take a thread through the instructions that the trace does not show."""
        while (index := self.position[thread]) < end:
            self.position[thread] += 1
            if self.program[index].runs_in(thread):
                self._step(index, self.program[index], thread)

    def _step(self, index, op, thread):
        if op.kind == "fence":
            self._add(Event(index, op, thread))

    def _access(self, index, op, thread, succeeds):
        memory = memory_of(op.space, thread)
        first = op.offset + op.is_spread * (thread % 32) * op.size * op.count
        for start in range(first, first + op.size * op.count, op.size):
            place = tuple((memory, offset) for offset in range(start, start + op.size))
            reads = op.kind not in ("st", "red")
            writes = op.kind != "ld" and succeeds
            event = Event(index, op, thread, place, reads, writes)
            self._communicate(event)
            self._add(event)
            self._check(event)
            for byte in place:
                self.accesses[byte].append(event)
                if writes:
                    self.last_write[byte] = event

    def _communicate(self, event):
        """8.9.2, and the part of 8.9.7 that a read can tell."""
        source, *others = {self.last_write.get(byte) for byte in event.bytes}
        if event.op.kind != "st" and source and not others and source.is_morally_strong_with(event):
            event.observed = {source} | source.observed
        if event.reads:
            event.follows |= event.observed
        if event.writes:
            earlier = self.accesses[event.bytes[0]]
            event.follows |= {
                r for r in earlier if not r.writes and r.is_morally_strong_with(event)
            }

    def _add(self, event):
        self.history[event.thread].append(event)
        event.before = set(self.past[event.thread])
        if event.op.acquires:
            for head in self._release_heads(event):
                if head.is_morally_strong_with(event):
                    event.before |= head.before | {head}
        while event.op.order == "sc" and (forced := self._forced_fences(event) - event.before):
            event.before = event.before.union(forced, *(fence.before for fence in forced))
        self.past[event.thread] = event.before | {event}

    def _release_heads(self, tail):
        """The first operations of the release patterns that an acquire's reads observe (8.8)."""
        for read in self.history[tail.thread]:
            if read.reads and tail.bytes in ((), read.bytes):
                for write in read.observed:
                    own = self.history[write.thread]
                    for head in own[: own.index(write) + 1]:
                        if head.op.releases and head.bytes in ((), write.bytes):
                            yield head

    def _forced_fences(self, fence):
        """The fences that no Fence-SC order could put after this one (8.9.3)."""
        accesses = {first for second in fence.before for first in second.follows}
        earlier = {other for access in accesses for other in access.before}
        return {e for e in earlier if e.op.order == "sc" and e.is_morally_strong_with(fence)}

    def _check(self, second):
        neighbours = {first for byte in second.bytes for first in self.accesses[byte]}
        for first in neighbours:
            if first.writes or second.writes:
                self._compare(first, second, neighbours)

    def _compare(self, first, second, neighbours):
        a = first.op
        b = second.op
        is_volatile = a.order == b.order == "volatile" and first.bytes == second.bytes
        # A volatile read that nothing looks at is no poll, so it races even with an atomic.
        is_trusted = any(
            op.order == "volatile" and op.kind == "ld" and not op.decides for op in (a, b)
        )
        is_stale = b.order == "nc"  # 8.1: the model does not cover it
        if not is_stale:
            if first.causally_precedes(second):
                return
            if first.is_morally_strong_with(second) and not (is_volatile or is_trusted):
                return
        is_excused = a.kind == b.kind == "st" and a.value == b.value and a.value is not UNDEFINED
        # The oracle leaves the idioms of a volatile tail, and of a read after a signal, to the engine.
        is_tail = is_volatile and a.kind != b.kind and first.thread // 32 == second.thread // 32
        follows_signal = b.order == "volatile" and b.kind == "ld" and a.is_strong
        follows_signal &= b.space == "global" and self._is_released(first)
        # The engine lets a strong write stand for those before it. Coherence makes that harmless.
        is_overwritten = first.writes and a.is_strong and not is_stale and any(
            z.writes and first.causally_precedes(z) and z.causally_precedes(second)
            for z in neighbours
        )  # fmt: skip
        shared_bytes = set(first.bytes) & set(second.bytes)
        words = frozenset((memory, offset // 4) for memory, offset in shared_bytes)
        indices = frozenset((first.index, second.index))
        self.races.append(
            Race(indices, words, not is_excused, is_overwritten, is_tail or follows_signal)
        )

    def _is_released(self, event):
        fences = (e for events in self.history.values() for e in events if e.op.releases)
        return any(event is fence or event in fence.before for fence in fences)
