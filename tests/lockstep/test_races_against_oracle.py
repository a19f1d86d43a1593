"""On random programs, the engine and the oracle find races on the same words."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from redlab.model.launch import Schedule
from tests.lockstep.comparison import EXAMPLES, compare
from tests.lockstep.oracle import Op
from tests.lockstep.random_programs import (
    accesses,
    anything,
    barriers,
    hand_overs,
    schedules,
    tickets,
)


@settings(max_examples=EXAMPLES)
@given(st.lists(anything, min_size=2, max_size=9), schedules)
def test_races_match_in_random_programs(program, schedule):
    compare(program, schedule)


@settings(max_examples=EXAMPLES)
@given(
    st.lists(
        st.one_of(accesses(warps=st.sampled_from([1, 1, 2])), barriers), min_size=3, max_size=12
    ),
    schedules,
)
def test_races_match_within_one_block(program, schedule):
    compare(program, schedule)


@settings(max_examples=2 * EXAMPLES)
@given(hand_overs(), schedules)
def test_races_match_in_hand_overs_by_a_flag(program, schedule):
    compare(program, schedule)


# Observing a write orders nothing that came before it, so the last store races with the first load.
READ_BEFORE_AN_OBSERVED_WRITE = [
    Op("ld", 1, 1, order="acquire"),
    Op("st", 1, 1, order="release"),
    Op("ld", 2, 1, order="relaxed"),
    Op("st", 2, 1, value=3),
]


@settings(max_examples=2 * EXAMPLES)
@given(tickets(), schedules)
@example(READ_BEFORE_AN_OBSERVED_WRITE, Schedule())
def test_races_match_after_strong_accesses_to_one_word(program, schedule):
    compare(program, schedule)
