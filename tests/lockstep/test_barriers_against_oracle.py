"""The engine and the oracle find the same races with loops, counted barriers and grid barriers.

Each test also counts its programs' outcomes, so that a generator cannot drift into making only
programs in which the feature decides nothing.
"""

# ruff: noqa: E501 (a table with a program a row)

import random
from collections import Counter
from dataclasses import replace

import pytest

from redlab.model.launch import Schedule
from tests.lockstep.comparison import EXAMPLES, compare
from tests.lockstep.oracle import Op
from tests.lockstep.random_programs import SCHEDULES
from tests.lockstep.synchronized_programs import (
    BLOCK_WARPS,
    COUNTED,
    FLAGS,
    with_counted_barriers,
    with_grid_barriers,
    with_loop,
    with_reading_loop,
)

PROGRAMS = EXAMPLES // 4


def has_race(program, schedule):
    return bool(compare(program, schedule, BLOCK_WARPS).races)


def count_outcomes(generate, without_feature):
    """How many programs had each pair of verdicts: a race as they are, and without the feature."""
    outcomes = Counter()
    for seed in range(PROGRAMS):
        rng = random.Random(seed)
        program = generate(rng)
        schedule = rng.choice(SCHEDULES)
        if (stripped := without_feature(program)) != program:
            outcomes[has_race(program, schedule), has_race(stripped, schedule)] += 1
    return outcomes


@pytest.mark.parametrize(
    ("generate", "kinds"),
    [(with_counted_barriers, COUNTED), (with_grid_barriers, ("grid",))],
    ids=["counted", "grid"],
)
def test_races_match_where_a_barrier_prevents_them_and_where_it_does_not(generate, kinds):
    outcomes = count_outcomes(generate, lambda ops: [op for op in ops if op.kind not in kinds])
    assert outcomes[False, True] >= PROGRAMS // 10
    assert outcomes[True, True] >= PROGRAMS // 10


def test_races_match_where_only_a_later_round_has_them_and_where_none_does():
    def in_one_round(program):
        return [replace(op, value=1) if op.kind == "loop" else op for op in program]

    outcomes = count_outcomes(with_loop, in_one_round)
    assert outcomes[True, False] >= PROGRAMS // 10
    assert outcomes[False, False] >= PROGRAMS // 10


def test_races_match_where_a_write_follows_a_loop_of_reads():
    programs = (with_reading_loop(random.Random(seed)) for seed in range(PROGRAMS))
    outcomes = Counter(has_race(program, Schedule()) for program in programs)
    assert min(outcomes[True], outcomes[False]) >= PROGRAMS // 10


def store(warp, lane=0):
    return Op("st", 1 << warp, 1 << lane)


def load(warp, lane=0):
    return Op("ld", 1 << warp, 1 << lane)


def arrive(warp, barrier=1, warps=2):
    return Op("bar_arrive", 1 << warp, gate=barrier, value=warps)


def sync(warp, barrier=1, warps=2):
    return Op("bar_sync", 1 << warp, gate=barrier, value=warps)


def twice(*body):
    return [Op("loop", value=2), *body, Op("end")]


# Warp 1 lets warps 2 and 3 go on, by a flag that orders nothing.
LATER = [
    Op("red", 0b0010, 1, offset=FLAGS, order="relaxed"),
    Op("spin", 0b1100, 1, offset=FLAGS, order="relaxed"),
]

# Whether the ISA says that a program has a race, and the program. These check the oracle too.
BY_THE_ISA = {
    "an arrival releases": (False, [store(0), arrive(0), sync(1), load(1)]),
    "an arrival acquires nothing": (True, [store(0), sync(0), arrive(1), load(1)]),
    "an arrival releases nothing later": (True, [arrive(0), store(0), sync(1), load(1)]),
    "an arrival does not order its own lanes": (True, [store(0), arrive(0), sync(1), load(0, 1)]),
    "a wait orders its own lanes": (False, [store(0), sync(0, warps=1), load(0, 1)]),
    "a barrier leaves out other warps": (True, [store(0), sync(0), sync(1), load(2)]),
    "two barriers are transitive": (False, [store(0), sync(0), sync(1), sync(1, 2), sync(2, 2), load(2)]),
    "two barriers keep their order": (True, [store(0), sync(1, 2), sync(2, 2), sync(0), sync(1), load(2)]),
    "a barrier forgets its last opening": (True, [store(0), sync(0), sync(1), *LATER, sync(2), sync(3), load(3)]),
    "a wait with no count joins a counted barrier": (False, [store(0), arrive(0, warps=4), Op("bar_sync", 0b1110, gate=1, value=0), load(3)]),
    "a grid barrier orders blocks": (False, [store(0), Op("grid"), load(4)]),
    "a block barrier does not order blocks": (True, [store(0), Op("bar"), load(4)]),
    "a round races with the next": (True, twice(store(0), Op("bar"), load(1))),
    "a second barrier parts the rounds": (False, twice(store(0), Op("bar"), load(1), Op("bar"))),
    "a consumer frees the buffer after reading": (False, twice(store(0), arrive(0), sync(1), load(1), arrive(1, 2), sync(0, 2))),
    "a consumer frees the buffer before reading": (True, twice(store(0), arrive(0), sync(1), arrive(1, 2), load(1), sync(0, 2))),
}  # fmt: skip


@pytest.mark.parametrize(("races", "program"), BY_THE_ISA.values(), ids=BY_THE_ISA)
def test_both_detectors_give_the_verdict_of_the_isa(races, program):
    assert has_race(program, Schedule()) == races
