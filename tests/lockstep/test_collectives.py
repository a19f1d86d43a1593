"""Lanes at one instruction take a shorter path than lanes that meet from two. Both must agree."""

import numpy as np
import pytest

from tests.lockstep.arithmetic import execute

COUNT = 32 * 48

COLLECTIVES = [
    *(
        f"shfl.sync.{kind}.b32 %r5|%p3, %r2, %r3, %r4, %r6;"
        for kind in ("up", "down", "bfly", "idx")
    ),
    *(f"vote.sync.{kind}.pred %p3, %p2, %r6;" for kind in ("all", "any", "uni")),
    "vote.sync.ballot.b32 %r5, %p2, %r6;",
    "match.any.sync.b32 %r5, %r3, %r6;",
    "match.all.sync.b32 %r5|%p3, %r3, %r6;",
    "elect.sync %r5|%p3, %r6;",
]
REDUCTIONS = {"add.s32": np.add, "and.b32": np.bitwise_and, "or.b32": np.bitwise_or}
REDUCTIONS |= {"xor.b32": np.bitwise_xor, "min.s32": np.minimum, "max.s32": np.maximum}
REDUCTIONS |= {"min.u32": np.minimum, "max.u32": np.maximum}


def run(collective, *columns, is_split=False):
    """Run a collective on columns for %r2, %r3, %r4 and the mask. Lanes outside their mask give 0."""
    twice = f"@%p4 bra ODD; {collective} bra END; ODD: {collective}"
    code = f"""cvt.u32.u64 %r2, %rd1; cvt.u32.u64 %r3, %rd2; cvt.u32.u64 %r4, %rd3;
        cvt.u32.u64 %r6, %rd4; mov.b32 %r5, 0; setp.ne.u32 %p3, 0, 0; setp.ne.u32 %p2, %r3, 0;
        and.b32 %r7, %t, 1; setp.ne.u32 %p4, %r7, 0;
        bfe.u32 %r7, %r6, %t, 1; setp.eq.u32 %p1, %r7, 0; @%p1 bra END;
        {twice if is_split else collective}
        END: selp.b32 %r7, 1, 0, %p3; mov.b64 %rd0, {{%r5, %r7}};"""
    return execute(code, "u64", *(np.uint32(column) for column in columns))


def by_warp(values):
    return np.repeat(values, 32)


def some_masks(rng):
    return by_warp(np.r_[2**32 - 1, 1, 2**31, rng.integers(1, 2**32, COUNT // 32 - 3)])


@pytest.mark.parametrize("collective", COLLECTIVES)
def test_lanes_that_meet_from_two_instructions_get_what_they_would_at_one(collective):
    rng = np.random.default_rng(1)
    warps = COUNT // 32
    values = rng.integers(0, 2**32, COUNT)
    is_uniform = by_warp(rng.random(warps) < 0.5)
    lanes = np.where(
        is_uniform, by_warp(rng.integers(0, 4, warps) ** 3), rng.integers(0, 40, COUNT)
    )
    controls = by_warp((32 - 2 ** rng.integers(0, 6, warps)) << 8 | rng.choice([0, 5, 31], warps))
    masks = np.full(COUNT, 2**32 - 1) if "shfl" in collective else some_masks(rng)
    together = run(collective, values, lanes, controls, masks)
    assert together.any()
    apart = run(collective, values, lanes, controls, masks, is_split=True)
    np.testing.assert_array_equal(together, apart)


@pytest.mark.parametrize("is_split", [False, True])
@pytest.mark.parametrize("name", REDUCTIONS)
def test_redux_takes_only_the_lanes_of_its_mask(name, is_split):
    rng = np.random.default_rng(2)
    masks = some_masks(rng)
    values = rng.integers(0, 2**32, COUNT, np.uint32)
    values |= np.uint32(0x00FF0000)  # so that `and` leaves something
    got = run(f"redux.sync.{name} %r5, %r2, %r6;", values, values, values, masks, is_split=is_split)
    is_member = (masks >> np.arange(COUNT) % 32 & 1).astype(bool).reshape(-1, 32)
    typed = values.view(np.int32 if name.endswith("s32") else np.uint32).reshape(-1, 32)
    for given, members, results in zip(typed, is_member, got.reshape(-1, 32), strict=True):
        assert set(results[members].tolist()) == {
            int(REDUCTIONS[name].reduce(given[members])) % 2**32
        }
