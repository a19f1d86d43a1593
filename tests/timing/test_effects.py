"""Each effect of the model, against the hardware's specification or a ratio between launches.

No expected value here may come from one of the model's own constants.
"""

import numpy as np
import pytest

import redlab
from redlab.measure import modelled
from redlab.timing.estimate import LIMITS, combined
from tests.timing.support import PUBLISHED, estimate, floats, kernel, stream

# From the specification of the H100
MULTIPROCESSORS = 132
HERTZ = 1.98e9
BYTES_PER_SECOND = 3.35e12
TWO_BLOCKS = {"shared_bytes": 80 << 10}


def about(value, tolerance=0.15):
    return pytest.approx(value, rel=tolerance)


def test_cubs_sum_of_a_gibibyte_takes_its_published_time():
    """ashvardanian/ParallelReductionsBenchmark measured 3.01 TB/s. No constant is fitted to it."""
    seconds, limit = combined(modelled.of_cub(1 << 30, "h100"))
    assert (2**30 / seconds, limit) == (about(3.01e12, 0.1), "memory bandwidth")


def test_a_short_kernel_is_limited_by_its_launch_whatever_its_size():
    short, longer = (stream("scale", elements, 256) for elements in (1024, 8192))
    assert short.limited_by == "launch" and longer.seconds == about(short.seconds, 0.05)
    assert set(short.limits) <= set(LIMITS)


def test_small_blocks_start_too_slowly():
    small, usual = (stream("scale", 1 << 24, block, gpu="gh200") for block in (32, 256))
    assert (small.limited_by, usual.limited_by) == ("block starts", "memory bandwidth")
    assert small.seconds / usual.seconds > 2


def test_occupancy_hides_latency():
    low, twice = (stream("read", 1 << 27, block, **TWO_BLOCKS) for block in (64, 128))
    assert (low.occupancy, low.limited_by) == (1 / 16, "memory latency")
    assert low.seconds / twice.seconds == about(2, 0.05)


def test_loads_in_flight_hide_memory_latency():
    one, four = (estimate(f"{n}_in_flight", 132, 64, 132 << 16) for n in ("one", "four"))
    assert one.limited_by == "memory latency" and 3 < one.seconds / four.seconds <= 4


def test_loads_under_short_branches_overlap():
    guarded = estimate("guarded_loads", 1 << 18, 32, 1 << 28)
    single = estimate("strided", 1 << 20, 32, 1)
    assert guarded.limits["memory latency"] * 4 == about(single.limits["memory latency"])


def test_each_load_of_a_chain_waits():
    direct, indirect = (estimate(name, 1, 32, 1) for name in ("strided", "gather"))
    # With indices of 0, the second load hits the line that the first has brought.
    assert indirect.limits["memory latency"] == about(direct.limits["memory latency"], 0.01)
    x = np.arange(1024, dtype="f4")[::-1].copy()
    missing = redlab.estimate(kernel("gather"), 1, 32, (floats(32), x, 0))
    assert missing.limits["memory latency"] == about(2 * direct.limits["memory latency"], 0.01)


def test_one_block_more_takes_another_wave():
    full, over = (
        estimate("barriers", blocks, 1024, 2000, shared_bytes=200 << 10) for blocks in (132, 133)
    )
    assert (full.waves, full.limited_by) == (1, "barriers")
    assert over.seconds / full.seconds == about(2, 0.05)


def test_data_that_fits_stays_in_l2():
    cached, streamed = (stream("scale", elements, 256) for elements in (1 << 20, 1 << 26))
    assert (cached.memory_bytes, cached.limited_by) == (0, "L2 bandwidth")
    assert streamed.memory_bytes == 16 << 26
    assert streamed.seconds == about((16 << 26) / BYTES_PER_SECOND, 0.25)


def test_a_stride_wastes_what_memory_delivers():
    assert estimate("strided", 1 << 14, 256, 32).memory_bytes == about((64 + 4) << 22, 0.01)


def test_each_random_element_costs_two_sectors():
    x = floats(1 << 27)
    x[: 1 << 20] = np.random.default_rng(0).integers(0, x.size - 64, 1 << 20)
    result = redlab.estimate(kernel("gather"), 1 << 12, 256, (floats(1 << 20), x, 0))
    assert result.memory_bytes == about((64 + 4 + 4) << 20, 0.02)


def test_neighbouring_rows_come_from_memory_once():
    stencil = estimate("neighbours", 1 << 18, 256, 8192)
    assert stencil.memory_bytes == about(2 * (4 << 26), 0.01)


@pytest.mark.parametrize(("mebibytes", "limit"), [(16, "L2 bandwidth"), (512, "memory bandwidth")])
def test_an_array_that_every_block_reads_comes_from_l2_only_if_it_fits(mebibytes, limit):
    array = floats(mebibytes << 18).view(np.float64)
    args = np.zeros(1), array, array, array.size
    assert redlab.estimate(kernel("reread", PUBLISHED), 20_000, 1024, args).limited_by == limit


@pytest.mark.parametrize(
    ("stride", "passes", "limit"), [(1, 1, "L1 bandwidth"), (32, 32, "bank conflicts")]
)
def test_shared_memory_serves_a_pass_a_cycle(stride, passes, limit):
    result = estimate("banks", MULTIPROCESSORS * 1000, 256, stride)
    assert (result.seconds, result.limited_by) == (about(1000 * 8 * 64 * passes / HERTZ), limit)


@pytest.mark.parametrize(
    ("name", "gpu", "teraflops"),
    [
        ("single", "h100", 67),
        ("double", "h100", 34),
        ("single", "a100", 19.5),
        ("double", "a100", 9.7),
    ],
)
def test_arithmetic_reaches_the_published_peak(name, gpu, teraflops):
    result = estimate(f"{name}_precision", 1 << 15, 256, 1024, gpu=gpu)
    flops = (256 << 15) * 1024 * 4 * 2
    assert (flops / result.seconds / 1e12, result.limited_by) == (
        about(teraflops),
        "instruction issue",
    )


def test_atomics_queue_on_one_address():
    one, many = (estimate("float_atomics", 1 << 14, 256, bins) for bins in (1, 1 << 22))
    # One address takes at most one atomic a cycle.
    assert one.limited_by == "atomics" and one.seconds >= 2**22 / HERTZ
    assert many.seconds < one.seconds / 100
    assert estimate("own_atomics", 1 << 14, 256).seconds < one.seconds / 10
    # A warp makes one integer atomic for all its lanes.
    assert 2**17 / HERTZ <= estimate("integer_atomics", 1 << 14, 256).seconds < one.seconds / 16


def test_one_slow_block_sets_the_time():
    alone, among_many = (estimate("slow_last", grid, 64, 10_000) for grid in (1, 10_000))
    assert among_many.seconds == about(alone.seconds, 0.05)


def test_the_block_with_the_last_ticket_is_seen():
    result = estimate("last_combines", 4096, 32, 4096)
    assert result.limited_by == "last block" and result.seconds > 4096 * 200 / HERTZ


def test_work_from_a_queue_is_shared():
    alone, shared = (estimate("work_queue", grid, 32, 1 << 14) for grid in (1, 132))
    assert shared.seconds < alone.seconds / 4


def test_the_classic_steps_get_faster():
    def seconds(name, each=1):
        args = floats(1 << 17), floats(1 << 25), 1 << 25
        launch = kernel(name, PUBLISHED), (1 << 17) // each, 256, args
        return redlab.estimate(*launch, shared_bytes=1024).seconds

    steps = [seconds("divergent"), seconds("sequential")]
    steps += [seconds(name, 2) for name in ("two_loads", "last_warp_unrolled")]
    assert all(earlier > 1.2 * later for earlier, later in zip(steps, steps[1:], strict=False))
