"""The engine and the oracle find the same races with copies, mbarriers and clusters."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from redlab.model.launch import Schedule
from tests.lockstep.async_programs import RELAXED, WAIT, in_clusters, relay
from tests.lockstep.comparison import EXAMPLES, compare_in_clusters
from tests.lockstep.oracle import Op
from tests.lockstep.random_programs import anything, hand_overs, schedules, tickets


@settings(max_examples=EXAMPLES)
@given(
    in_clusters(st.one_of(hand_overs(), tickets(), st.lists(anything, min_size=2, max_size=9))),
    schedules,
)
def test_races_match_with_three_scopes(program, schedule):
    compare_in_clusters(program, schedule, clusters=2)


ONE = {"warps": 1, "lanes": 0b01}
TWO = {"warps": 1, "lanes": 0b10}
BOTH = {"warps": 1, "lanes": 0b11}
OTHER = {"warps": 2, "lanes": 0b01}
COPY = Op("copy", **BOTH, space="shared", is_spread=True)
OWN_WAIT = [Op("commit", **BOTH), Op("wait_group", **BOTH, value=0)]
READ = Op("ld", **BOTH, space="shared", is_spread=True)
TRACK = Op("copy_arrive", **BOTH, space="shared")
PHASE = Op("wait", **OTHER, space="shared", order="acquire", scope="cta")
FENCE = Op("fence", **TWO, order="acq_rel", scope="cta")

# Programs that random ones seldom hit, and whether each has a race
RARE = {
    "a group's wait covers a copy that another warp saw first": (
        [COPY, TRACK, PHASE, RELAXED, WAIT, *OWN_WAIT, READ],
        False,
    ),
    "a group's wait covers no other lane": (
        [COPY, TRACK, PHASE, RELAXED, WAIT, *OWN_WAIT, replace(READ, is_spread=False)],
        True,
    ),
    "a group's wait covers no newer group": (
        [COPY, TRACK, PHASE, RELAXED, WAIT, OWN_WAIT[0], replace(OWN_WAIT[1], value=1), READ],
        True,
    ),
    "an arrival covers no other lane": (
        [COPY, *OWN_WAIT, replace(TRACK, **ONE), PHASE, replace(READ, warps=2, lanes=1, offset=4)],
        True,
    ),
    "another lane's fence acquires nothing": (
        [COPY, TRACK, replace(PHASE, **ONE, order="relaxed"), FENCE, replace(READ, **TWO)],
        True,
    ),
    "a block's fence releases through a relaxed cluster barrier": (
        [replace(READ, kind="st", **TWO), FENCE, RELAXED, WAIT, replace(READ, warps=2)],
        False,
    ),
}


@pytest.mark.parametrize(("program", "has_race"), RARE.values(), ids=RARE)
def test_races_match_in_rare_orders(program, has_race):
    assert bool(compare_in_clusters(program, Schedule()).races) == has_race


@settings(max_examples=2 * EXAMPLES)
@given(st.builds(relay, st.randoms(use_true_random=True), st.sampled_from([1, 1, 2, 0])), schedules)
def test_races_match_in_relays_of_copies(program, schedule):
    compare_in_clusters(program, schedule)
