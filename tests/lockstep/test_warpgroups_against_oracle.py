"""The engine and the oracle find the same races with `wgmma` and tensor maps."""

import random

import numpy as np
import pytest

import redlab
from tests.lockstep.comparison import EXAMPLES
from tests.lockstep.warpgroup_oracle import WarpgroupOracle
from tests.lockstep.warpgroup_programs import FIRST_LINE, ROWS, TILE_WORDS, program_text, relay
from tests.support import load


def has_race(program, seed):
    oracle = WarpgroupOracle(program)
    races = oracle.races
    tensor = redlab.tensor_map(np.ones((ROWS, TILE_WORDS), "f4"), (1, TILE_WORDS))
    args = tensor, np.zeros(ROWS, "u4")
    report = redlab.check(load(program_text(program)), 1, 256, args, strict=True, seed=seed)
    assert report.is_complete, report
    for finding in report.findings:
        steps = frozenset(site.line - FIRST_LINE for site in finding.sites[:2])
        assert finding.kind == "race" and steps in races | oracle.hidden_races, (finding, program)
    assert bool(report.findings) == bool(races), (races, program)
    return bool(races)


@pytest.mark.parametrize("flaws", [0, 1, 2])
def test_races_match_in_relays_of_products_and_boxes(flaws):
    rng = random.Random(flaws)
    share = np.mean(
        [has_race(relay(rng, flaws), rng.choice([None, 1, 2])) for _ in range(EXAMPLES)]
    )
    assert 0.15 < share < 0.85 if flaws else share < 0.05
