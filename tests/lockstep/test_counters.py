"""The counters of a launch, on kernels small enough to count by hand."""

import numpy as np
import pytest

from redlab.model.occupancy import blocks_per_multiprocessor
from tests.support import run


@pytest.mark.parametrize(
    ("stride", "start", "sectors", "least"),
    [(4, 0, 4, 4), (4, 4, 5, 4), (8, 0, 8, 4), (32, 0, 32, 4), (0, 0, 1, 1), (-4, 124, 4, 4)],
)
def test_a_global_load_counts_the_sectors_that_it_touches_and_needs(stride, start, sectors, least):
    body = f"mad.wide.s32 %rd1, %t, {stride}, %a; ld.global.u32 %r1, [%rd1+{start}];"
    counters = run(body)[0].counters
    assert (counters["global_sectors"], counters["least_sectors"]) == (sectors, least)


def test_a_view_keeps_its_offset():
    report, *_ = run("ld.global.u32 %r1, [%at];", a=np.zeros(40, np.int32)[1:])
    assert report.counters["global_sectors"] == 5


@pytest.mark.parametrize(
    ("stride", "kind", "conflicts"),
    [
        (4, "u32", 0),
        (0, "u32", 0),
        (8, "u32", 1),
        (128, "u32", 31),
        (132, "u32", 0),
        (8, "u64", 0),
        (16, "u64", 2),
        (1, "u8", 0),
    ],
)
def test_a_shared_load_counts_its_bank_conflicts(stride, kind, conflicts):
    body = f"mad.wide.u32 %rd1, %t, {stride}, tile; ld.shared.{kind} %rd2, [%rd1];"
    assert run(body)[0].counters["bank_conflicts"] == conflicts


def test_instructions_are_counted_by_warp_by_lane_and_by_line():
    report = run(
        """bar.sync 0;
        shfl.sync.bfly.b32 %r1, %t, 1, 31, -1; redux.sync.add.u32 %r1, %t, -1;
        and.b32 %r1, %t, 3; mad.wide.u32 %rd1, %r1, 4, %a; red.global.add.u32 [%rd1], 1;
        add.f64 %rd2, 0d3FF0000000000000, 0d3FF0000000000000;""",
        block=40,
    )[0]
    wanted = {"barriers": 2, "shuffles": 2, "redux": 2, "atomics": 40, "atomic_conflicts": 28 + 4}
    wanted |= {"hottest_atomic": 10, "float64_instructions": 2, "warp_instructions": 2 * 14}
    assert {name: report.counters[name] for name in wanted} == wanted
    assert report.counters["lane_utilisation"] == 40 / 64
    lines = report.counters.by_line()
    assert lines.warp_instructions.sum() == 28
    assert lines[lines.atomics > 0].source.str.contains("red.global").tolist() == [True]


@pytest.mark.parametrize(
    ("registers", "threads", "shared", "blocks"),
    [(32, 256, 0, 8), (64, 256, 0, 4), (33, 1024, 0, 1), (16, 32, 0, 32), (16, 128, 48 << 10, 4)],
)
def test_registers_threads_and_shared_memory_limit_the_resident_blocks(
    registers, threads, shared, blocks
):
    assert blocks_per_multiprocessor(registers, threads, shared) == blocks
