"""What a program may ask about a kernel's occupancy, and about the device."""

import contextlib
import ctypes
import itertools
import shutil
import subprocess
from pathlib import Path
from string import Template

import numpy as np
import nvidia
import pytest
from numba import cuda
from numba.cuda.cudadrv import driver

import redlab
from redlab.errors import LaunchError
from redlab.model.gpus import GPUS
from redlab.model.occupancy import best_block_size, blocks_per_multiprocessor
from tests.support import kernel_text, load

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")


@cuda.jit
def heavy(x, rounds):
    i = cuda.grid(1)
    if i < x.shape[0]:
        state = cuda.local.array(48, np.float64)
        for k in range(48):
            state[k] = x[i, k]
        for _ in range(rounds):
            for k in range(48):
                state[k] = state[k] * state[(k + 1) % 48] + 1.0
        for k in range(48):
            x[i, k] = state[k]


def light(x):
    if cuda.grid(1) == 0:
        x[0] = 1


def overload_of(**options):
    (overload,) = cuda.jit("void(float64[:])", **options)(light).overloads.values()
    return overload


def suggestion(overload, shared_size=0, shared_bytes=0, limit=0):
    function = overload._codelibrary.get_cufunc()
    context = cuda.current_context()
    return context.get_max_potential_block_size(function, shared_size, shared_bytes, limit)


def test_forall_allows_for_registers():
    with redlab.checking() as reports:
        heavy.forall(64)(cuda.to_device(np.zeros((64, 48))), 2)
    (report,) = reports
    assert report.verdict == "clean" and report.resources["registers"] > 64
    assert report.resources["blocks_per_multiprocessor"] == 1


def test_forall_allows_for_launch_bounds():
    with redlab.checking() as reports:
        cuda.jit(light, launch_bounds=128).forall(200)(np.zeros(1))
    assert (reports[0].grid[0], reports[0].block[0]) == (2, 128)


def test_the_suggested_block_follows_its_limit_and_shared_memory():
    def bytes_of(threads):
        return 128 * threads

    in_c = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_int)(bytes_of)
    with redlab.checking():
        overload = overload_of()
        assert suggestion(overload) == (2 * 132, 1024)
        assert suggestion(overload, limit=300) == (8 * 132, 256)
        assert suggestion(overload, shared_bytes=49 << 10) == (0, 0)
        assert suggestion(overload, bytes_of) == (5 * 132, 352)
        assert suggestion(overload, ctypes.cast(in_c, ctypes.c_void_p).value) == (5 * 132, 352)
        with pytest.raises(driver.CudaAPIError, match="limited to -1"):
            suggestion(overload, limit=-1)


def test_a_block_that_cannot_be_launched_is_never_resident():
    with redlab.checking():
        blocks = overload_of().max_cooperative_grid_blocks
        assert [blocks(1024), blocks(1025)] == [2 * 132, 0]
        assert [blocks(32, 48 << 10), blocks(32, 49 << 10)] == [4 * 132, 0]
        with pytest.raises(driver.CudaAPIError, match="no block has 0 threads"):
            blocks(0)


def test_a_small_carveout_holds_fewer_blocks():
    with redlab.checking():
        overload = overload_of(shared_memory_carveout="MaxL1")
        assert overload.max_cooperative_grid_blocks(32, 3 << 10) == 2 * 132
        with pytest.raises(ValueError, match="between -1 and 100"):
            overload._codelibrary.get_cufunc().set_shared_memory_carveout(101)


@pytest.mark.parametrize(("gpu", "blocks"), [("h100", 4), ("a100", 32)])
def test_named_barriers_limit_occupancy_from_hopper_on(gpu, blocks):
    kernel = load(kernel_text("bar.sync 15, 32;").replace("sm_90", "sm_80"), assemble=True)
    report = redlab.check(kernel, 1, 32, (None, None), gpu=gpu)
    assert report.resources["blocks_per_multiprocessor"] == blocks


def test_named_barriers_limit_a_cooperative_grid():
    kernel = load(kernel_text("bar.sync 15, 32;"), assemble=True)
    kernel.is_cooperative = True
    redlab.check(kernel, 4 * 132, 32, (None, None)).require_clean()
    with pytest.raises(LaunchError, match="528 blocks of 32 threads do, but not 529"):
        redlab.check(kernel, 4 * 132 + 1, 32, (None, None))


CALCULATOR = Template("""
#include <cstdio>
#include <cuda_occupancy.h>

int main() {
  cudaOccDeviceProp gpu;
  gpu.computeMajor = $major;
  gpu.computeMinor = $minor;
  gpu.maxThreadsPerBlock = 1024;
  gpu.maxThreadsPerMultiprocessor = $threads;
  gpu.regsPerBlock = gpu.regsPerMultiprocessor = 65536;
  gpu.warpSize = 32;
  gpu.numSms = 1;
  gpu.sharedMemPerBlock = 48 << 10;
  gpu.sharedMemPerMultiprocessor = $shared;
  gpu.sharedMemPerBlockOptin = $shared - $reserved;
  gpu.reservedSharedMemPerBlock = $reserved;
  cudaOccFuncAttributes kernel;
  cudaOccDeviceState state;
  int threads, grid, best;
  size_t bytes;
  while (scanf("%d %d %zu %d %d", &kernel.numRegs, &threads, &bytes, &kernel.numBlockBarriers,
               &state.carveoutConfig) == 5) {
    cudaOccResult result;
    kernel.maxThreadsPerBlock = threads;
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, threads, bytes) ||
        cudaOccMaxPotentialOccupancyBlockSize(&grid, &best, &gpu, &kernel, &state, bytes))
      return 1;
    printf("%d %d\\n", result.activeBlocksPerMultiprocessor, best);
  }
}
""")


@pytest.mark.skipif(not shutil.which("g++"), reason="g++ is not installed")
@pytest.mark.parametrize("name", ["t4", "a100", "rtx3090", "l4", "h100", "b200", "rtx5090"])
def test_occupancy_agrees_with_cudas_calculator(name, tmp_path):
    gpu = GPUS[name]
    headers = (Path(folder).glob("*/include/cuda_occupancy.h") for folder in nvidia.__path__)
    header = next(itertools.chain(*headers))
    source = CALCULATOR.substitute(
        major=gpu.compute_capability[0],
        minor=gpu.compute_capability[1],
        threads=32 * gpu.max_resident_warps,
        shared=gpu.multiprocessor_shared_bytes,
        reserved=gpu.reserved_shared_bytes,
    )
    program = tmp_path / "calculator"
    command = ["g++", "-xc++", "-", "-I", header.parent, "-o", program]
    subprocess.run(command, input=source, text=True, check=True)
    cases = list(
        itertools.product(
            (8, 32, 33, 48, 56, 65, 100, 168, 255),
            (1, 32, 96, 100, 256, 800, 1024),
            (0, 1, 6300, 20_000, 48 << 10),
            (0, 1, 3, 16),
            (0, 30, 100),
        )
    )

    def answer(registers, threads, shared_bytes, barriers, carveout):
        def blocks(size):
            return blocks_per_multiprocessor(
                registers, size, shared_bytes, gpu, barriers=barriers, carveout=carveout
            )

        return f"{blocks(threads)} {best_block_size(threads, blocks)}"

    questions = "\n".join(" ".join(map(str, case)) for case in cases)
    wanted = subprocess.check_output([program], input=questions, text=True).splitlines()
    assert [answer(*case) for case in cases] == wanted


def test_an_attribute_is_true_or_refused():
    codes = driver.binding.CUdevice_attribute
    values = {}
    with redlab.checking():
        device = cuda.get_current_device()
        for member in codes.__members__:
            name = member.removeprefix("CU_DEVICE_ATTRIBUTE_")
            with contextlib.suppress(redlab.RedlabError):
                values[name] = getattr(device, name)
        with pytest.raises(redlab.RedlabError, match="attribute MAXIMUM_TEXTURE1D_WIDTH"):
            _ = device.MAXIMUM_TEXTURE1D_WIDTH
        assert driver.driver.cuDeviceGetAttribute(codes.CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0) == 32
    assert {name for name, value in values.items() if not value} == {
        *("COMPUTE_MODE", "INTEGRATED", "KERNEL_EXEC_TIMEOUT", "MULTI_GPU_BOARD"),
        *("PCI_DEVICE_ID", "PCI_DOMAIN_ID", "TCC_DRIVER", "COMPUTE_CAPABILITY_MINOR"),
    }


@pytest.mark.parametrize(
    ("gpu", "gb_per_s"), [("h100", 3352), ("h100-pcie", 2039), ("gh200", 4023), ("a100", 2039)]
)
def test_the_memorys_clock_and_bus_give_its_bandwidth(gpu, gb_per_s):
    with redlab.checking(gpu=gpu):
        device = cuda.get_current_device()
        bits_per_ms = 2 * device.MEMORY_CLOCK_RATE * device.GLOBAL_MEMORY_BUS_WIDTH
    assert round(bits_per_ms / 8e6) == gb_per_s
