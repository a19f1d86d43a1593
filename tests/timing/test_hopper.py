import pytest

import redlab
from tests.timing.support import OWN, floats, kernel

TILES = 1024


def estimate(name, grid, block, n, **options):
    compiled = kernel(name, OWN.with_name("hopper.cu"))
    return redlab.estimate(compiled, grid, block, (floats(1 << 28), floats(1 << 28), n), **options)


def test_a_pipeline_waits_for_each_copy_and_its_stages_overlap():
    """By Little's law, four copies in flight cut the time spent waiting to a quarter."""

    def waiting(name, threads, tiles=TILES):
        result = estimate(name, 264, threads, tiles)
        assert result.memory_bytes == pytest.approx(264 * tiles * 512, rel=0.01)
        return result.limits["memory latency"]

    one_stage = waiting("one_stage", 32)
    assert one_stage > 0
    assert waiting("one_stage", 32, 2 * TILES) == pytest.approx(2 * one_stage, rel=0.05)
    assert waiting("four_stages", 32) == pytest.approx(one_stage / 4, rel=0.15)
    assert waiting("in_bulk", 1) == pytest.approx(one_stage, rel=0.15)


def test_whole_clusters_are_sampled():
    streaming, meeting = (estimate("cluster_meets", 1 << 18, 512, n, cluster=4) for n in (1, 50))
    assert streaming.sampled_blocks == 32 and streaming.memory_bytes == 8 << 27
    assert meeting.limited_by == "barriers" and meeting.seconds > 3 * streaming.seconds
    assert estimate("cluster_meets", 4, 32, 1, cluster=4).sampled_blocks == 4
