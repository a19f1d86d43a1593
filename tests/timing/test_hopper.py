import pytest

import redlab
from tests.timing.support import OWN, floats, kernel

TILES = 1024
IDLE_LATENCY = 619 / 1.98e9


def estimate(name, grid, block, n, **options):
    compiled = kernel(name, OWN.with_name("hopper.cu"))
    return redlab.estimate(compiled, grid, block, (floats(1 << 28), floats(1 << 28), n), **options)


@pytest.mark.parametrize(
    ("name", "threads", "stages"), [("one_stage", 32, 1), ("four_stages", 32, 4), ("in_bulk", 1, 1)]
)
def test_asynchronous_copies_are_loads_in_flight(name, threads, stages):
    result = estimate(name, 264, threads, TILES)
    assert result.memory_bytes == pytest.approx(264 * TILES * 512, rel=0.01)
    assert result.limits["memory latency"] == pytest.approx(TILES * IDLE_LATENCY / stages, rel=0.15)


def test_whole_clusters_are_sampled():
    streaming, meeting = (estimate("cluster_meets", 1 << 18, 512, n, cluster=4) for n in (1, 50))
    assert streaming.sampled_blocks == 32 and streaming.memory_bytes == 8 << 27
    assert meeting.limited_by == "barriers" and meeting.seconds > 3 * streaming.seconds
    assert estimate("cluster_meets", 4, 32, 1, cluster=4).sampled_blocks == 4
