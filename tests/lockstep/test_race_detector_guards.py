"""What keeps the race detector's shortcuts from hiding a race."""

import ctypes
from dataclasses import replace
from types import SimpleNamespace

import pytest

from redlab.lockstep.engine.dialect.structs import ctype
from redlab.lockstep.engine.races.detector import (
    BlockOrder,
    History,
    KnownHistory,
    WarpOrder,
    WordAccess,
)
from redlab.lockstep.engine.races.search import is_known, note_known
from redlab.model.launch import Schedule
from tests.lockstep.comparison import compare
from tests.lockstep.oracle import Op
from tests.lockstep.synchronized_programs import BLOCK_WARPS, FLAGS
from tests.support import found, run


def test_a_postponed_load_is_recorded_with_the_time_at_which_it_was_made():
    """Lane 0 loads a word and lane 1 stores to it. A vote excuses that only if it is in between."""
    start = "setp.eq.u32 %p1, %t, 0; setp.eq.u32 %p2, %t, 1; st.shared.u32 [tile], 0; bar.sync 0;"
    load = "@%p1 ld.shared.u32 %r1, [tile]; @%p1 st.global.u32 [%c], %r1;"
    vote = "vote.sync.all.pred %p3, %p1, -1;"
    store = "@%p2 st.shared.u32 [tile], 1;"
    assert found(run(start + load + vote + store)[0]) == [("race", "warning")]
    assert found(run(start + vote + load + store)[0]) == [("race", "error")]


A = {"warps": 0b001, "lanes": 1}
B = {"warps": 0b010, "lanes": 1}
C = {"warps": 0b100, "lanes": 1}
LOAD = Op("ld", space="shared")
STORE = Op("st", space="shared")


def signal(thread, flag, order):
    return Op("red", **thread, offset=FLAGS + 4 * flag, order=order)


def wait(thread, flag, order):
    return Op("spin", **thread, offset=FLAGS + 4 * flag, order=order)


# Threads A and B load a word. B synchronizes with C, and only then learns of A's load. So C's store
# races with A's load, which B's would replace if it were recorded too late.
TOO_LATE = {
    "warp barrier": [
        replace(LOAD, warps=1, lanes=0b001),
        replace(LOAD, warps=1, lanes=0b010),
        Op("syncwarp", lanes=0b110),
        Op("syncwarp", lanes=0b011),
        replace(STORE, warps=1, lanes=0b100),
    ],
    "counted barrier": [
        replace(LOAD, **A),
        replace(LOAD, **B),
        Op("bar_arrive", A["warps"], gate=2, value=2),
        Op("bar_arrive", B["warps"], gate=1, value=2),
        Op("bar_sync", B["warps"], gate=2, value=2),
        Op("bar_sync", C["warps"], gate=1, value=2),
        replace(STORE, **C),
    ],
    "strong access": [
        replace(LOAD, **A),
        signal(A, 0, "release"),
        replace(LOAD, **B),
        signal(B, 1, "release"),
        wait(B, 0, "acquire"),
        wait(C, 1, "acquire"),
        replace(STORE, **C),
    ],
    "fence": [
        replace(LOAD, **A),
        signal(A, 0, "release"),
        wait(B, 0, "relaxed"),
        replace(LOAD, **B),
        Op("fence", **B, order="release"),
        Op("fence", **B, order="acquire"),
        signal(B, 1, "relaxed"),
        wait(C, 1, "acquire"),
        replace(STORE, **C),
    ],
}


@pytest.mark.parametrize("program", TOO_LATE.values(), ids=TOO_LATE)
def test_a_postponed_load_is_recorded_before_the_order_changes(program):
    # Two lanes that read one word make their line keep histories, in which records replace others.
    opening = replace(LOAD, warps=1, lanes=0b11, offset=4)
    assert compare([opening, *program], Schedule(), BLOCK_WARPS).races


@pytest.fixture
def cached():
    """A history that is noted in a slot of the search's cache, and the access that noted it."""
    block = ctype(BlockOrder)()
    warp = ctype(WarpOrder)(block=ctypes.addressof(block))
    current = ctype(WordAccess)(warp=ctypes.addressof(warp))
    history = ctype(History)()
    slot = ctype(KnownHistory)()
    note_known(slot, current, history)
    assert is_known(slot, current, history)
    return SimpleNamespace(
        block=block, warp=warp, current=current, history=history, newest=history.newest, slot=slot
    )


@pytest.mark.parametrize(
    ("part", "field"),
    [
        ("block", "number"),
        ("current", "buffer"),
        ("history", "updates"),
        *(("newest", field) for field in ("warp", "lanes", "time", "sequence", "older")),
    ],
)
def test_a_history_is_searched_again_after_any_change(cached, part, field):
    setattr(getattr(cached, part), field, 1)
    assert not is_known(cached.slot, cached.current, cached.history)


def test_another_history_in_the_same_slot_is_searched(cached):
    assert not is_known(cached.slot, cached.current, ctype(History)())
