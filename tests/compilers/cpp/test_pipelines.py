"""NVIDIA's own libraries for asynchronous copies are clean when used rightly, and only then."""

from pathlib import Path

import numpy as np
import pytest

import redlab

SOURCE = Path(__file__).parents[2] / "data" / "cuda" / "pipelines.cu"
ENTRIES = ["barrier_4", "barrier_16", "pipeline_4", "pipeline_16", "partitioned", "group"]


@pytest.mark.parametrize("gpu", ["h100", "a100"])
@pytest.mark.parametrize("entry", ENTRIES)
def test_a_pipeline_is_clean_and_right_but_races_when_misused(entry, gpu):
    kernel = redlab.compile_cuda(SOURCE, entry)
    x = np.random.default_rng(0).integers(1, 99, (7, 64), np.int32)
    for options in ({"schedules": 4}, {"seed": 9}):
        sums = np.zeros(64, np.int32)
        redlab.check(kernel, 1, 64, (x, 7, sums, True), gpu=gpu, **options).require_clean()
        assert list(sums) == list(x.sum(axis=0))
    assert "race" in redlab.check(kernel, 1, 64, (x, 7, sums, False), gpu=gpu).kinds


def test_the_group_kernel_compiles_to_both_bulk_and_plain_asynchronous_copies():
    ptx = redlab.compile_cuda(SOURCE, "group").ptx
    assert "cp.async.bulk" in ptx
    assert "cp.async.mbarrier.arrive" in ptx


@pytest.mark.parametrize("gpu", ["h100", "a100"])
def test_a_barrier_that_lacks_a_thread_hangs(gpu):
    (finding,) = redlab.check(
        redlab.compile_cuda(SOURCE, "one_short"), 500, 64, (), gpu=gpu
    ).findings
    assert (finding.kind, finding.severity) == ("hang", "error")
    assert "the mbarrier shared gate can" in finding.message
    assert "lacks 1 of 65 arrivals" in finding.message
    assert finding.sites[0].source == "gate.arrive_and_wait();"
