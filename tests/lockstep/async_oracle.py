"""The slow race detector's rules for copies, mbarriers and the barrier of a cluster (PTX ISA 9.1).

Each mbarrier (a *gate*) has one phase, which expects all that the program sends it. So what a wait
orders does not depend on the schedule, and the trace need not show any of these instructions. For the
same reason, these programs have no loops.
"""

from collections import defaultdict
from dataclasses import replace

from tests.lockstep.oracle import (
    WARPS,
    Event,
    Oracle,
    Race,
    block_of,
    cluster_of,
    memory_of,
)

BULK_BYTES = 32
# The space that each kind of copy reads. It writes the op's own.
SOURCES = {
    "copy": "global",
    "bulk_load": "global",
    "bulk_send": "shared",
    "bulk_store": "shared",
    "st_async": None,
}
BULK = ("bulk_load", "bulk_send", "bulk_store")
BYTES = {"bulk_load": BULK_BYTES, "bulk_send": BULK_BYTES, "st_async": 4}  # that a gate is told of
SIGNALS = ("arrive", "copy_arrive", *BYTES)
# The kind of copy whose groups these close, and wait for
COMMITS = {"commit": "copy", "bulk_commit": "bulk_store"}
GROUP_WAITS = {"wait_group": "copy", "bulk_wait": "bulk_store", "bulk_wait_read": "bulk_store"}
CLUSTER_BARRIER = ("cluster_arrive", "cluster_wait")
ASYNCHRONOUS = {*SOURCES, *SIGNALS, *COMMITS, *GROUP_WAITS, *CLUSTER_BARRIER, "wait", "proxy"}


def expected_by_gates(program, blocks):
    """The arrivals and bytes of each block's mbarriers."""
    gates = defaultdict(lambda: [0, 0])
    for op in (op for op in program if op.kind in (*SIGNALS, "wait")):
        for thread in filter(op.runs_in, range(32 * WARPS * blocks)):
            counts = gates[memory_of(op.space, thread), op.gate]
            counts[0] += op.kind in ("arrive", "copy_arrive")
            counts[1] += BYTES.get(op.kind, 0)
    return gates


class AsyncOracle(Oracle):
    """The oracle for launches in clusters.

    With `only_timing`, every wait orders all that was done before what it waits for.
    """

    def __init__(self, program, blocks, only_timing=False):
        super().__init__(program)
        self.only_timing = only_timing
        # A thread that only takes part in barriers adds nothing to them.
        work = [op for op in program if op.kind not in ("bar", *CLUSTER_BARRIER)]
        self.threads = [
            thread
            for thread in range(32 * WARPS * blocks)
            if thread % 32 == 0 or any(op.runs_in(thread) for op in work)
        ]
        self.groups = defaultdict(lambda: [[]])  # by thread and kind of copy; the last is open
        self.arrivals = defaultdict(list)  # by gate
        self.tracked = defaultdict(set)  # by gate: the ends of the copies that signal it
        self.unfenced = defaultdict(set)  # by thread: the copies that its relaxed waits have seen

    def finish(self):
        """Take every thread through the steps after its last one in the trace."""
        for thread in self.threads:
            self.advance(thread, len(self.program))

    def outliving_accesses(self):
        """The loads and stores of another block's memory that none of its threads waits for."""
        known = defaultdict(set)
        for thread in self.threads:
            known[block_of(thread)] |= self.past[thread]
        events = (event for thread in self.threads for event in self.history[thread])
        remote = (e for e in events if e.op.space == "peer" and e.op.kind in ("ld", "st"))
        return {e.index for e in remote if e not in known[memory_of("peer", e.thread)]}

    def _step(self, index, op, thread):
        if thread not in self.threads:
            return
        if op.kind in SOURCES:
            self._issue(index, op, thread)
        elif op.kind in COMMITS:
            self.groups[thread, COMMITS[op.kind]].append([])
        elif op.kind in GROUP_WAITS:
            for group in self.groups[thread, GROUP_WAITS[op.kind]][: -1 - op.value]:
                ends = {end for end in group if end.reads or op.kind != "bulk_wait_read"}
                self._see_complete(thread, ends)
        elif op.kind == "copy_arrive":
            self.tracked[self._gate(index, op, thread)].update(*self.groups[thread, "copy"])
        elif op.kind in ("arrive", "cluster_arrive"):
            op = replace(op, order="release", scope="cluster") if self.only_timing else op
            arrival = Event(index, op, thread, self._gate(index, op, thread), writes=True)
            self._add(arrival)
            self.arrivals[arrival.bytes].append(arrival)
        elif op.kind in ("wait", "cluster_wait"):
            op = replace(op, order="acquire", scope="cluster") if self.only_timing else op
            self._wait(index, op, thread)
        elif op.kind in ("fence", "proxy"):
            if op.acquires:
                self._see_complete(thread, self.unfenced[thread])
            self._add(Event(index, op, thread))

    def _gate(self, index, op, thread):
        """The location that an op arrives or waits at. Each use of a cluster's barrier has its own."""
        if op.kind in CLUSTER_BARRIER:
            phase = sum(earlier.kind == "cluster_wait" for earlier in self.program[:index])
            return (("cluster", cluster_of(thread), phase),)
        return (("gate", memory_of(op.space, thread), op.gate),)

    def _issue(self, index, op, thread):
        """Start a copy. It follows its thread's past, but is not in its program order (8.9.1.1)."""
        size = BULK_BYTES if op.kind in BULK else op.size
        skip = op.is_spread * (thread % 32) * size
        ends = []
        for space, start, writes in (
            (SOURCES[op.kind], op.source, False),
            (op.space, op.offset, True),
        ):
            if space:
                offsets = range(start + skip, start + skip + size)
                place = tuple((memory_of(space, thread), offset) for offset in offsets)
                end = Event(index, op, thread, place, not writes, writes, set(self.past[thread]))
                self._check(end)
                ends.append(end)
                for byte in place:
                    self.accesses[byte].append(end)
        if op.kind in BYTES:
            self.tracked[self._gate(index, op, thread)].update(ends)
        else:
            self.groups[thread, op.kind][-1] += ends

    def _see_complete(self, thread, ends):
        """Order these ends of copies before a thread, but nothing that came before them (8.9.1.1)."""
        pasts = [end.before for end in ends if self.only_timing]
        self.past[thread] = self.past[thread].union(ends, *pasts)

    def _wait(self, index, op, thread):
        gate = self._gate(index, op, thread)
        signals = SIGNALS if op.kind == "wait" else ["cluster_arrive"]
        for other in (other for other in self.threads if cluster_of(other) == cluster_of(thread)):
            for number, signal in enumerate(self.program[:index]):
                is_sent = signal.kind in signals and signal.runs_in(other)
                if is_sent and self._gate(number, signal, other) == gate:
                    self.advance(other, number + 1)
        wait = Event(index, op, thread, gate, reads=True)
        wait.observed = {one for one in self.arrivals[gate] if one.is_morally_strong_with(wait)}
        self._add(wait)
        self.unfenced[thread] |= self.tracked[gate]
        if op.acquires:
            self._see_complete(thread, self.tracked[gate])

    def _compare(self, first, second, neighbours):
        shared_bytes = set(first.bytes) & set(second.bytes)
        is_ordered = first.causally_precedes(second)
        # The engine lets a copy's write stand for the accesses before it.
        copies = (z for z in neighbours if z.op.kind in SOURCES and z.writes)
        is_overwritten = any(first in copy.before for copy in copies)
        if first.op.kind not in SOURCES and second.op.kind not in SOURCES:
            count = len(self.races)
            super()._compare(first, second, neighbours)
            if is_overwritten:
                self.races[count:] = [replace(r, may_be_missed=True) for r in self.races[count:]]
        elif not is_ordered or self._lacks_proxy_fence(first, second):
            words = frozenset((memory, offset // 4) for memory, offset in shared_bytes)
            indices = frozenset((first.index, second.index))
            is_error = first.writes or not is_ordered  # else `read-before-copy` excuses it
            are_stores = first.writes and second.writes and not is_ordered
            self.races.append(Race(indices, words, is_error, is_overwritten, are_stores))

    @staticmethod
    def _lacks_proxy_fence(first, second):
        """Whether a bulk copy follows a generic access with no proxy fence between them (8.9.5).

        A copy's completion has the fence for the other direction (9.7.9.25.2).
        """
        if second.op.kind not in BULK or first.op.kind in BULK:
            return False
        is_global = first.bytes[0][0] == "global"
        fences = (e for e in second.before if e.op.kind == "proxy")
        return not any(
            first in fence.before and (fence.op.space == "global") == is_global for fence in fences
        )
