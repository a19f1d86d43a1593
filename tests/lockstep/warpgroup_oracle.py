"""A slow race detector for `wgmma` and tensor maps, written from PTX ISA 8.9, 9.7.13.4 and 9.7.15.

A program is a list of steps for one block of two warpgroups. A warp's first lane acts for it. Every
signal comes before its wait in the list, so the list gives the order, and no trace is needed. It
applies the rules of `strict=True`.
"""

from collections import defaultdict
from dataclasses import dataclass, field

WARPS = range(8)
MAP = "map"  # in place of a tile's number
GROUP_KINDS = ("fence", "product", "commit", "product_wait", "touch")


@dataclass(frozen=True)
class Step:
    """The kinds are those of `WarpgroupOracle`'s methods. `who` is a warp, or else a warpgroup."""

    kind: str
    who: int = 0
    tile: int = 0
    number: int = 0  # of a gate, or of the groups that a wait leaves


@dataclass(eq=False)
class Event:
    kind: str
    index: int
    before: list = field(default_factory=list)  # the past of each warp that carries it out
    writes: bool = False
    is_async: bool = False


def warps_of(group):
    return WARPS[4 * group :][:4]


class WarpgroupOracle:
    def __init__(self, program):
        self.races = set()  # each is the indices of its steps
        self.hidden_races = set()  # with an access that a copy has since replaced
        self.replaced = set()
        self.past = {warp: {Event("acquire", -1, [set()])} for warp in WARPS}
        self.accesses = defaultdict(list)  # by tile
        self.gates = defaultdict(set)
        self.bulk_reads = defaultdict(set)  # by warp: what its next bulk wait completes
        self.groups = {group: [[]] for group in (0, 1)}  # of products in flight; the last is open
        self.unfenced = {0: set(), 1: set()}  # the touches since each warpgroup's last fence
        self.has_fence = set()
        for self.index, step in enumerate(program):
            getattr(self, step.kind)(step)

    def _event(self, kind, warps, **traits):
        return Event(kind, self.index, [set(self.past[warp]) for warp in warps], **traits)

    def _do(self, kind, warp, **traits):
        event = self._event(kind, [warp], **traits)
        self.past[warp].add(event)
        return event

    def _access(self, event, tile):
        for earlier in self.accesses[tile]:
            if earlier.writes or event.writes:
                needs_fence = event.is_async and not earlier.is_async
                is_ordered = all(
                    _is_fenced(earlier, "proxy", past) if needs_fence else earlier in past
                    for past in event.before
                )
                if not is_ordered:
                    races = self.hidden_races if earlier in self.replaced else self.races
                    races.add(frozenset((earlier.index, event.index)))
        if event.is_async and event.writes:  # whoever waits for a copy follows what it replaced
            self.replaced.update(self.accesses[tile])
        self.accesses[tile].append(event)
        return event

    def _read_map(self, warp):
        writes = [event for event in self.accesses[MAP] if event.writes]
        acquires = (event for event in self.past[warp] if event.kind == "acquire")
        if not any(all(_is_fenced(w, "release", a.before[0]) for w in writes) for a in acquires):
            self.races |= {frozenset((write.index, self.index)) for write in writes}
        read = self._access(self._event("map", [warp]), MAP)
        self.bulk_reads[warp].add(read)
        return read

    def load(self, step):
        self._access(self._do("load", step.who), step.tile)

    def store(self, step):
        self._access(self._do("store", step.who, writes=True), step.tile)

    def replace(self, step):
        self._access(self._do("replace", step.who, writes=True), MAP)

    def proxy(self, step):
        self._do(step.kind, step.who)

    release = acquire = proxy

    def bar(self, step):
        joint = set().union(*self.past.values())
        self.past = {warp: set(joint) for warp in WARPS}

    def arrive(self, step):
        self.gates[step.number] |= self.past[step.who]

    def wait(self, step):
        self.past[step.who] |= self.gates[step.number]

    def box_load(self, step):
        write = self._event("box", [step.who], writes=True, is_async=True)
        self.gates[step.number] |= {self._read_map(step.who), self._access(write, step.tile)}

    def box_store(self, step):
        self._read_map(step.who)
        read = self._event("box", [step.who], is_async=True)
        self.bulk_reads[step.who].add(self._access(read, step.tile))

    def bulk_wait(self, step):
        self.past[step.who] |= self.bulk_reads[step.who]

    def fence(self, step):
        self.has_fence.add(step.who)
        self.unfenced[step.who].clear()

    def product(self, step):
        if step.who not in self.has_fence:
            self.races.add(frozenset([self.index]))
        self.races |= {frozenset((touch, self.index)) for touch in self.unfenced[step.who]}
        read = self._event("product", warps_of(step.who), is_async=True)
        self.groups[step.who][-1].append(self._access(read, step.tile))

    def commit(self, step):
        self.groups[step.who].append([])

    def product_wait(self, step):
        for group in self.groups[step.who][: -1 - step.number]:
            for warp in warps_of(step.who):
                self.past[warp].update(group)
            group.clear()

    def touch(self, step):
        in_flight = (product for group in self.groups[step.who] for product in group)
        self.races |= {frozenset((product.index, self.index)) for product in in_flight}
        self.unfenced[step.who].add(self.index)


def _is_fenced(event, kind, past):
    return any(fence.kind == kind and event in fence.before[0] for fence in past)
