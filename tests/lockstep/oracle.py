"""A slow race detector that is plainly right: whole vector clocks, and every pair of accesses."""

from collections import Counter, defaultdict
from dataclasses import dataclass

WARPS = 2  # a block


@dataclass(frozen=True)
class Op:
    kind: str  # "ld", "st", "atom", "fence", "bar" or "syncwarp"
    warps: int = 15  # a mask over both blocks
    lanes: int = 0xFFFFFFFF
    space: str = "global"
    offset: int = 0
    size: int = 4
    is_spread: bool = False  # lane l is at offset + l * size
    order: str = ""  # "", "volatile", "relaxed", "acquire", "release" or "acq_rel"
    scope: str = "gpu"
    value: int = 1  # in every byte

    def runs_in(self, thread):
        return self.warps >> thread // 32 & self.lanes >> thread % 32 & 1

    @property
    def is_wide(self):
        return self.scope == "gpu" or self.order == "volatile"


@dataclass(frozen=True)
class Access:
    index: int
    op: Op
    thread: int
    place: tuple
    stamps: tuple  # (key, time) pairs: knowing any one of them orders this access

    def overlaps(self, other):
        (space, start), (other_space, other_start) = self.place, other.place
        return space == other_space and -self.op.size < start - other_start < other.op.size


def block_of(thread):
    return thread // (32 * WARPS)


class Oracle:
    def __init__(self, program):
        self.program, self.accesses, self.races = program, [], set()
        self.clock = defaultdict(Counter)
        self.position = Counter()
        self.fenced = defaultdict(Counter)  # by (thread, is_wide): the clock at its last fence
        self.seen = defaultdict(Counter)  # likewise: what waits for its next fence
        self.own_release = {}
        self.chain = defaultdict(lambda: defaultdict(Counter))  # [place][a block, or "device"]
        self.strong_writes = Counter()
        self.waiting = defaultdict(list)

    def replay(self, index, warp, lanes):
        """One event of the engine's trace, which settles the schedule and nothing else."""
        op, threads = self.program[index], [32 * warp + lane for lane in lanes]
        for thread in threads:
            for earlier in self.program[self.position[thread] : index]:
                if earlier.kind == "fence" and earlier.runs_in(thread):
                    self._fence(thread, earlier)
            self.position[thread] = index + 1
        if op.kind == "bar":
            self.waiting[index, warp // WARPS] += threads
            threads = self.waiting[index, warp // WARPS]
        if op.kind == "syncwarp" or (op.kind == "bar" and len(threads) == 32 * WARPS):
            joint = Counter()
            for thread in threads:
                joint |= self.clock[thread]
            self.clock.update({thread: joint.copy() for thread in threads})
        elif op.kind != "bar":
            for thread in threads:
                self._access(index, op, thread)

    def _fence(self, thread, op):
        for is_wide in {False, op.is_wide}:
            self.clock[thread] |= self.seen[thread, is_wide]
        for is_wide in {False, op.is_wide}:
            self.fenced[thread, is_wide] = self.clock[thread].copy()

    def _access(self, index, op, thread):
        space = block_of(thread) if op.space == "shared" else "global"
        place = space, op.offset + op.is_spread * (thread % 32) * op.size
        if op.order and op.kind != "st":
            self._observe(op, thread, place)
        stamps = ()
        if op.kind == "st":
            self.chain.pop(place, None)
        if op.order and op.kind != "ld":
            self._publish(op, thread, place)
            self.strong_writes[place] += 1
            stamps = ((place, self.strong_writes[place]),)
        self.clock[thread][thread] += 1
        access = Access(index, op, thread, place, (*stamps, (thread, self.clock[thread][thread])))
        self.races |= {frozenset((index, a.index)) for a in self.accesses if self._race(a, access)}
        self.accesses.append(access)

    def _observe(self, op, thread, place):
        near = self.chain[place][block_of(thread)]
        far = self.chain[place]["device"] if op.is_wide else Counter()
        writes = Counter({place: self.strong_writes[place]})
        for is_wide, clock in ((False, near), (True, far)):
            if clock and op.order in ("acquire", "acq_rel"):
                self.clock[thread] |= clock | writes
            elif clock:
                self.seen[thread, is_wide] |= clock | writes

    def _publish(self, op, thread, place):
        targets = {False: block_of(thread), True: "device"}
        is_wide = op.is_wide and op.space == "global"
        if op.order in ("release", "acq_rel"):
            if self.own_release.get(thread, {}).get("place") != place:
                self.own_release[thread] = {"place": place}
            for scope in {False, is_wide}:
                self.own_release[thread][scope] = self.clock[thread] | Counter(release=1)
        own = self.own_release.get(thread, {})
        for scope in {False, is_wide}:
            if (thread, scope) in self.fenced:
                self.chain[place][targets[scope]] |= self.fenced[thread, scope] | Counter(release=1)
            if own.get("place") == place:
                self.chain[place][targets[scope]] |= own.get(scope, Counter())

    def _race(self, first, second):
        a, b = first.op, second.op
        if not first.overlaps(second) or a.kind == b.kind == "ld":
            return False
        if a.kind == b.kind == "st" and a.value == b.value:
            return False
        is_covered = (a.is_wide and b.is_wide) or block_of(first.thread) == block_of(second.thread)
        if a.order and b.order and a.size == b.size and is_covered:
            return False
        return all(self.clock[second.thread][key] < time for key, time in first.stamps)
