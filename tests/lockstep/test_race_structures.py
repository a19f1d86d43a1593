"""The race detector's clocks and histories, called directly."""

import ctypes
import random

import pytest

from redlab.lockstep.engine.codes import STRONG, UPDATES, WRITES
from redlab.lockstep.engine.dialect import heap as heaps
from redlab.lockstep.engine.dialect.structs import clock_offsets, ctype
from redlab.lockstep.engine.races import clocks as trees
from redlab.lockstep.engine.races.detector import BlockOrder, Detector, History, Thread, WarpOrder
from redlab.lockstep.engine.races.shadow import histories


@pytest.fixture
def heap():
    heap = ctype(heaps.Heap)(limit=1 << 24)
    yield heap
    heaps.release_all(heap)
    assert (heap.charged, heap.newest) == (0, 0)


@pytest.fixture
def clocks(heap):
    clocks = ctype(trees.Clocks)(heap=ctypes.addressof(heap))
    trees.set_heights(clocks, 7)
    return clocks


@pytest.mark.parametrize("warps", [1, 7, 1 << 32])
def test_clocks_act_as_dictionaries_across_collections(clocks, warps):
    trees.set_heights(clocks, warps)
    sequences = {(1 << bits) - less for bits in range(32) for less in (0, 1)} - {1 << 31}
    keys = [trees.sequence_key(sequence) for sequence in sorted(sequences)]
    keys += [trees.thread_key(warp, slot) for warp in {0, warps - 1} for slot in range(34)]
    assert len(set(keys)) == len(keys)
    rng = random.Random(1)
    live = [(0, {})]
    for step in range(1, 400):
        a, first = rng.choice(live)
        b, second = rng.choice(live)
        key = rng.choice(keys)
        time = rng.randrange(1, 99)
        live.append(
            (trees.with_time(clocks, a, key, time), first | {key: max(time, first.get(key, 0))})
        )
        joined = {k: max(first.get(k, 0), second.get(k, 0)) for k in first | second}
        live.append((trees.join(clocks, a, b), joined))
        if step % 100 == 0:
            live = rng.sample(live, 8)
            before = clocks.in_use
            marks = trees.new_marks(clocks)
            marked = sum(trees.mark(clocks, marks, clock) for clock, _ in live)
            trees.sweep(clocks, marks)
            assert clocks.in_use == marked < before
    for clock, times in live:
        assert [trees.time_in(clocks, clock, k) for k in keys] == [times.get(k, 0) for k in keys]


def test_a_join_that_adds_nothing_makes_no_node(clocks):
    earlier = trees.with_time(clocks, 0, 7, 5)
    later = trees.with_time(clocks, earlier, 200, 9)
    before = clocks.in_use
    assert (trees.join(clocks, earlier, later), clocks.in_use) == (later, before)


def test_the_collector_finds_clocks_in_embedded_structs():
    thread = ctype(Thread)()
    thread.fences[2].built = 5
    thread.seen[1] = 6
    thread.polls[1].offered = 7
    thread.fences[0].time = 8
    words = (ctypes.c_int64.from_buffer(thread, offset).value for offset in clock_offsets(Thread))
    assert sorted(filter(None, words)) == [5, 6, 7]


class Word:
    """One history, and two blocks of two warps that access it."""

    def __init__(self, heap, kind=0):
        self.races = ctype(Detector)(heap=ctypes.addressof(heap))
        self.races.shape.block_warps = 2
        self.blocks = [ctype(BlockOrder)(number, 2 * number) for number in range(2)]
        self.warps = [
            ctype(WarpOrder)(ctypes.addressof(self.blocks[n // 2]), n, now=1) for n in range(4)
        ]
        self.history = ctype(History)()
        histories.begin(self.history, kind, 0)

    def access(self, warp, lane, pc=0, **fields):
        assert histories.reserve_for_access(self.races)
        current = self.races.scratch.word_access
        current.warp = ctypes.addressof(self.warps[warp])
        current.lane = lane
        current.pc = pc
        current.time = self.warps[warp].now
        for name, value in fields.items():
            setattr(current, name, value)
        histories.remember(self.races, current, self.history)

    def barrier(self, time):
        self.blocks[0].epoch = time
        self.warps[0].now = time
        self.warps[1].now = time

    def records(self):
        found = [self.history.newest]
        while found[-1].older:
            found.append(
                type(found[0]).from_address(histories.record_at(self.races, found[-1].older))
            )
        return [(record.warp, record.lanes) for record in found]


def test_lanes_share_a_record_and_unordered_warps_keep_theirs(heap):
    word = Word(heap)
    for warp, lane in ((0, 0), (0, 3), (1, 1)):
        word.access(warp, lane)
    assert word.records() == [(1, 0b10), (0, 0b1001)]


def test_a_history_stays_short_across_barriers(heap):
    word = Word(heap)
    for time in range(2, 200):
        word.access(0, 0)
        word.access(1, 0)
        word.barrier(time)
    assert word.records()[:2] == [(1, 1), (0, 1)] and len(word.records()) <= 10


@pytest.mark.parametrize(("has_releases", "kept"), [(False, 2), (True, 3)])
def test_two_blocks_are_enough_unless_blocks_can_be_ordered(heap, has_releases, kept):
    word = Word(heap)
    word.races.kernel.has_device_releases = has_releases
    for warp in (0, 2, 3):
        word.access(warp, 0)
    assert len(word.records()) == kept


@pytest.mark.parametrize(("observes", "kept"), [(True, [3, 0]), (False, [3, 2, 1, 0])])
def test_an_atomic_stands_only_for_the_writes_that_it_observes(heap, observes, kept):
    word = Word(heap, STRONG | WRITES | UPDATES)
    word.races.kernel.has_sequences = True
    for warp, sequence in enumerate((1, 2, 2)):
        word.access(warp, 0, sequence=sequence)
    word.access(3, 0, observes=observes)
    assert [warp for warp, _ in word.records()] == kept
