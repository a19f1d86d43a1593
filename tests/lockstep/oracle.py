"""A slow race detector, written straight from chapter 8 of the PTX ISA.

It keeps every event with the set of all that precede it, and compares every pair of accesses. It
shares no code or data structure with the engine, whose trace gives it only the schedule. It unrolls
loops itself, and counts the arrivals at each barrier itself.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import takewhile

WARPS = 2  # in a block, unless a test says otherwise
BLOCKS = 2  # in a cluster, or in a launch that has no clusters
ALL_LANES = 0xFFFFFFFF
UNDEFINED = None
BARRIERS = ("bar", "bar_sync", "bar_arrive", "grid")


@dataclass(frozen=True)
class Op:
    """One line of a program. These are its kinds, and async_oracle.py has more:

    - "ld", "st", "atom", "red", "cas", "fence" and "syncwarp" are those instructions.
    - "spin" loads a word until it is above the number of the loop's round, or outside a loop above 0.
    - "bar" is a barrier of the whole block, and "grid" one of the whole grid.
    - "bar_sync" and "bar_arrive" are at barrier number `gate`, which expects `value` warps. A
      `value` of 0 names no count, and so expects the whole block.
    - "loop" and "end" enclose a body that runs `value` times. The threads that do not run the
      "loop" run the body only once. Loops do not nest.
    """

    kind: str
    warps: int = 0xFF  # a mask over all blocks
    lanes: int = ALL_LANES
    space: str = "global"  # or "shared", or "peer": that of the cluster's other block
    offset: int = 0
    size: int = 4  # of one element
    is_spread: bool = False  # lanes take consecutive places
    order: str = ""  # "", "nc", "volatile", "relaxed", "acquire", "release", "acq_rel" or "sc"
    scope: str = "gpu"
    value: int | None = 1  # in every byte; for "cas", what it expects
    count: int = 1  # elements of a vector, or halves of a packed value
    decides: bool = True  # whether what it reads is compared with anything
    gate: int = 0  # the number of its barrier or mbarrier
    source: int = 0  # the offset that a copy reads
    stride: int = 0  # what each round of a loop adds to its offset
    value_step: int = 0  # what each round of a loop adds to the value that it stores

    def runs_in(self, thread):
        warp, lane = divmod(thread, 32)
        return bool(self.warps & (1 << warp) and self.lanes & (1 << lane))

    @property
    def is_strong(self):
        return self.order not in ("", "nc")

    @property
    def acquires(self):
        return self.order in ("acquire", "acq_rel", "sc")

    @property
    def releases(self):
        return self.order in ("release", "acq_rel", "sc")


@dataclass(frozen=True)
class Step:
    """One op of a program, as it runs in one round of its loop."""

    index: int  # in the program
    op: Op
    round: int = 0


def unrolled(program):
    steps = []
    ops = enumerate(program)
    for index, op in ops:
        if op.kind != "loop":
            steps.append(Step(index, op))
            continue
        body = list(takewhile(lambda item: item[1].kind != "end", ops))
        for number in range(op.value):
            steps += [Step(line, in_round(inner, op, number), number) for line, inner in body]
    return steps


def in_round(op, loop, number):
    """What an op of a loop's body does in one round, counted from 0."""
    if number == 0:
        return op
    return replace(
        op,
        warps=op.warps & loop.warps,
        lanes=op.lanes & loop.lanes,
        offset=op.offset + number * op.stride,
        value=op.value + number * op.value_step if op.value_step else op.value,
    )


def lowest(mask):
    """The mask with only its lowest bit."""
    return mask & -mask


def repeated(byte, size=8):
    """The number that has this value in each of its bytes."""
    return int.from_bytes(bytes([byte] * size))


def block_of(thread, block_warps=WARPS):
    return thread // (32 * block_warps)


def cluster_of(thread):
    return block_of(thread) // BLOCKS


def memory_of(space, thread, block_warps=WARPS):
    """Which memory a thread reaches in a space: "global", or the number of the block that owns it."""
    block = block_of(thread, block_warps)
    return {"global": "global", "shared": block, "peer": block ^ 1}[space]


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
    block_warps: int = WARPS

    def covers(self, other):
        """Whether this event is strong, with a scope that holds the other's thread (8.5)."""
        if not self.op.is_strong:
            return False
        if self.op.scope == "gpu" or self.op.order == "volatile":
            return True
        if self.op.scope == "cluster":
            return cluster_of(self.thread) == cluster_of(other.thread)
        return block_of(self.thread, self.block_warps) == block_of(other.thread, self.block_warps)

    def is_morally_strong_with(self, other):
        """Whether each is in the other's scope and, if both are accesses, of the same bytes (8.7)."""
        overlap_is_complete = self.bytes == other.bytes or not (self.bytes and other.bytes)
        return self.covers(other) and other.covers(self) and overlap_is_complete

    def causally_precedes(self, other):
        """Causality order (8.9.5). redlab counts an observation only if it decides something."""
        observers = (z for z in other.before if z.reads and (z.op.decides or z.op.acquires))
        return self in other.before or any(self in z.observed for z in observers)


@dataclass(frozen=True)
class Race:
    indices: frozenset  # of the two ops
    words: frozenset  # (memory, word) pairs
    is_error: bool  # without `strict`, and leaving aside what a shuffle or a poll would excuse
    may_be_missed: bool  # because the engine lets a later write stand for the first access
    may_be_excused: bool = False  # by values or idioms that the oracle does not know


@dataclass
class Barrier:
    """What has come to a barrier since it last opened."""

    warps: int = 0
    past: set = field(default_factory=set)
    waiting: list = field(default_factory=list)  # threads


class Oracle:
    def __init__(self, program, block_warps=WARPS):
        self.program = program
        self.steps = unrolled(program)
        self.block_warps = block_warps
        self.races = []
        self.history = defaultdict(list)  # by thread
        self.past = defaultdict(set)  # by thread. Threads share these sets, so none is ever changed
        self.position = Counter()  # by thread: its next step
        self.accesses = defaultdict(list)  # by byte
        self.last_write = {}  # by byte
        self.barriers = defaultdict(Barrier)

    def replay(self, index, warp, found, elements):
        """Run one op in one warp, as the engine's trace says that it ran.

        `found` has an item for each lane that took part: the value that its "cas" or "spin" read.
        `elements` are those of its vector that it accessed at this point.
        """
        op = self.program[index]
        threads = [32 * warp + lane for lane in found]
        steps = {thread: self._reach(thread, index) for thread in threads}
        for thread, step in steps.items():
            spins_on = op.kind == "spin" and found[thread % 32] <= repeated(step.round, op.size)
            if op.count - 1 in elements and not spins_on:
                self.position[thread] += 1
        if op.kind == "syncwarp":
            self.past.update(dict.fromkeys(threads, self._joint_past(threads)))
        elif op.kind in BARRIERS:
            self._arrive(op, threads)
        else:
            # Of lanes that store to one place, the lowest goes last.
            for thread in threads[::-1] if op.kind == "st" else threads:
                fails = op.kind == "cas" and found[thread % 32] != repeated(op.value, op.size)
                self._access(index, steps[thread].op, thread, elements, not fails)

    def _reach(self, thread, index):
        """Take a thread up to its next step at this index of the program, and return that step."""
        position = self.position[thread]
        while self.steps[position].index != index:
            position += 1
        self.advance(thread, position)
        return self.steps[position]

    def advance(self, thread, end):
        """Take a thread through the steps before `end`, which the trace does not show."""
        while self.position[thread] < end:
            step = self.steps[self.position[thread]]
            self.position[thread] += 1
            if step.op.runs_in(thread):
                self._step(step.index, step.op, thread)

    def _joint_past(self, threads):
        distinct = {id(self.past[thread]): self.past[thread] for thread in threads}
        return set().union(*distinct.values())

    def _arrive(self, op, threads):
        """Bring one warp to a barrier (9.7.13.1).

        Each arrival synchronizes with each `bar.sync` of the same opening, and a `bar.arrive` learns
        nothing (8.9.4). A grid's barrier is not in the ISA: CUDA promises the same for all threads.
        """
        if op.kind == "grid":
            name = "grid"
            expected = BLOCKS * self.block_warps
        else:
            name = block_of(threads[0], self.block_warps), op.gate
            expected = self.block_warps if op.kind == "bar" or op.value == 0 else op.value
        barrier = self.barriers[name]
        barrier.warps += 1
        barrier.past |= self._joint_past(threads)
        if op.kind != "bar_arrive":
            barrier.waiting += threads
        if barrier.warps == expected:
            self.past.update(dict.fromkeys(barrier.waiting, barrier.past))
            del self.barriers[name]

    def _step(self, index, op, thread):
        if op.kind == "fence":
            self._add(Event(index, op, thread, block_warps=self.block_warps))

    def _access(self, index, op, thread, elements, succeeds):
        memory = memory_of(op.space, thread, self.block_warps)
        first = op.offset + op.is_spread * (thread % 32) * op.size * op.count
        for start in (first + op.size * element for element in elements):
            place = tuple((memory, offset) for offset in range(start, start + op.size))
            reads = op.kind not in ("st", "red")
            writes = op.kind not in ("ld", "spin") and succeeds
            event = Event(index, op, thread, place, reads, writes, block_warps=self.block_warps)
            self._communicate(event)
            self._add(event)
            self._check(event)
            for byte in place:
                self.accesses[byte].append(event)
                if writes:
                    self.last_write[byte] = event

    def _communicate(self, event):
        """Note what an access observes (8.9.2), and which accesses it must follow (8.9.7)."""
        source, *others = {self.last_write.get(byte) for byte in event.bytes}
        sees_one_write = event.op.kind != "st" and source and not others
        if sees_one_write and source.is_morally_strong_with(event):
            event.observed = {source} | source.observed
        if event.reads:
            event.follows |= event.observed
        if event.writes:
            earlier = self.accesses[event.bytes[0]]
            event.follows |= {
                r for r in earlier if not r.writes and r.is_morally_strong_with(event)
            }

    def _add(self, event):
        """Put an event after its thread's past, and after all that it synchronizes with (8.9.4)."""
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
        stores_same_bits = (
            a.kind == b.kind == "st" and a.value == b.value and a.value is not UNDEFINED
        )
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
            Race(indices, words, not stores_same_bits, is_overwritten, is_tail or follows_signal)
        )

    def _is_released(self, event):
        fences = (e for events in self.history.values() for e in events if e.op.releases)
        return any(event is fence or event in fence.before for fence in fences)
