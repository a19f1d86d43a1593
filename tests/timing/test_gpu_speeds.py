"""Each GPU's estimate, another clock, and what the assembler reports."""

import json

import numpy as np
import pytest

import redlab
from redlab._support.bundle import DATA
from redlab.cli import main
from tests.timing.support import estimate, floats, stream

# NVIDIA's data sheets: GB/s, and float32 TFLOPS
SPECIFIED = {
    "t4": (320, 8.1),
    "l4": (300, 30.3),
    "rtx3090": (936, 35.6),
    "rtx4090": (1008, 82.6),
    "rtx5090": (1792, 104.8),
    "h200": (4800, 67),
    "b200": (7700, 75),
}


@pytest.mark.parametrize("gpu", SPECIFIED)
def test_each_gpu_comes_near_its_data_sheet_and_says_that_it_rests_on_it(gpu):
    gb_per_s, teraflops = SPECIFIED[gpu]
    read = estimate("four_in_flight", 1 << 12, 512, 1 << 28, gpu=gpu)
    assert 0.7 < (4 << 28) / read.seconds / 1e9 / gb_per_s < 1
    computed = estimate("single_precision", 1 << 15, 256, 1024, gpu=gpu)
    assert 0.8 < (256 << 15) * 1024 * 8 / computed.seconds / 1e12 / teraflops < 1.01
    assert read.gpu == gpu and "its specification" in read.basis and read.basis in str(read)


def test_a_gpu_that_was_timed_says_so():
    assert stream("scale", 1024, 256, gpu="a100").basis == "published timings of this GPU"


def test_ptx_for_another_architecture_is_estimated_wholly_for_its_own_gpu():
    ptx = ".version 8.7\n.target sm_120\n.address_size 64\n.visible .entry k() { ret; }"
    launch = redlab.load_ptx(source=ptx), 10_000, 1024, ()
    assert redlab.estimate(*launch) == redlab.estimate(*launch, gpu="rtx5090")


def test_the_clock_slows_the_cores_and_not_memory():
    usual, slow = (
        estimate("single_precision", 1 << 15, 256, 1024, gpu="a100", clock_mhz=mhz)
        for mhz in (None, 705)
    )
    assert (usual.clock_mhz, slow.clock_mhz) == (1410, 705) and "at 705 MHz" in str(slow)
    assert slow.seconds / usual.seconds == pytest.approx(2, rel=0.02)
    assert slow.limits["memory bandwidth"] == usual.limits["memory bandwidth"]


@pytest.mark.parametrize("clock", [1410.0, np.int32(1410), "1410", "1,410", " 1410 MHz"])
def test_a_clock_as_people_give_it(clock):
    usual = stream("scale", 1024, 256, gpu="a100")
    assert stream("scale", 1024, 256, gpu="a100", clock_mhz=clock) == usual


@pytest.mark.parametrize("clock", [0, -765, 1.41, 1_410_000, float("nan"), True, "fast", [765]])
def test_a_clock_that_is_not_in_mhz_is_refused(clock):
    with pytest.raises(redlab.RedlabError, match="clock_mhz must be a number of MHz from"):
        stream("scale", 1024, 256, clock_mhz=clock)


def test_the_command_takes_a_clock(capsys):
    launch = ["--block", "256", "--grid", "64", "-a", "f32[n]", "-a", "f32[blocks]=0", "--json"]
    command = ["estimate", str(DATA / "examples" / "tree_sum.py"), *launch, "--clock-mhz"]
    assert main([*command, "765"]) == 0
    assert json.loads(capsys.readouterr().out)["clock_mhz"] == 765
    assert main([*command, "1.4"]) == 2
    assert "number of MHz" in capsys.readouterr().err


def test_spills_cost_time():
    source = """
    __global__ void __maxnreg__(%d) mix(float *x, int steps) {
      float v[64];
      x += blockIdx.x * blockDim.x * 64 + threadIdx.x;
      for (int i = 0; i < 64; i++) v[i] = x[i * blockDim.x];
      while (steps--)
        for (int i = 0; i < 64; i++) v[i] = v[i] * v[(i + 7) %% 64] + 1;
      for (int i = 0; i < 64; i++) x[i * blockDim.x] = v[i];
    }"""
    args = floats(1 << 25), 100
    roomy, tight = (redlab.compile_cuda(source=source % registers) for registers in (128, 32))
    assert redlab.check(tight, 1, 32, (floats(1 << 11), 1)).resources["spill_store_bytes"]
    kept, spilled = (redlab.estimate(each, 4096, 128, args) for each in (roomy, tight))
    assert spilled.occupancy > kept.occupancy and spilled.seconds > 2 * kept.seconds
