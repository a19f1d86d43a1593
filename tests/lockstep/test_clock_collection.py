"""Both oracles still agree with the engine when it collects its clocks after every turn.

Small programs never reach the usual threshold, so a clock that the collector overlooks would not
show in any other test.
"""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redlab.model.launch import Schedule
from tests.lockstep.async_programs import relay
from tests.lockstep.comparison import EXAMPLES, compare, compare_in_clusters
from tests.lockstep.random_programs import hand_overs
from tests.lockstep.synchronized_programs import (
    BLOCK_WARPS,
    with_counted_barriers,
    with_flags,
    with_loop,
)

PROGRAMS = EXAMPLES // 8


@settings(max_examples=PROGRAMS)
@given(hand_overs(), st.builds(Schedule, st.integers(1, 9)))
def test_collecting_keeps_the_clocks_of_fences_and_flags(program, schedule):
    compare(program, schedule, collects_every_turn=True)


@pytest.mark.parametrize("generate", [with_counted_barriers, with_flags, with_loop])
def test_collecting_keeps_the_clocks_of_barriers_and_spin_waits(generate):
    freed = 0
    for seed in range(PROGRAMS):
        program = generate(random.Random(seed))
        outcome = compare(program, Schedule(seed), BLOCK_WARPS, collects_every_turn=True)
        freed += outcome.freed_clock_nodes
    assert freed


def test_collecting_keeps_the_clocks_of_copies_and_mbarriers():
    freed = 0
    for seed in range(PROGRAMS):
        program = relay(random.Random(seed), flaws=seed % 2)
        outcome = compare_in_clusters(program, Schedule(seed), collects_every_turn=True)
        freed += outcome.freed_clock_nodes
    assert freed
