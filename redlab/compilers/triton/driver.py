"""What Triton asks of a GPU's driver, answered from the GPU's description."""

import functools
import re
import subprocess
import sys
from typing import Any

from triton import knobs
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase
from triton.backends.nvidia.driver import ty_to_cpp
from triton.runtime.driver import DriverConfig
from triton.runtime.errors import OutOfResources

from redlab._support.patching import SharedPatches
from redlab.compilers.target import target_gpu
from redlab.compilers.triton.refusals import as_ours
from redlab.errors import LaunchError, RedlabError
from redlab.model.gpus import WARP_LANES, Gpu
from redlab.model.occupancy import max_warps

DEVICE = 0


class _Driver(DriverBase):
    @classmethod
    def is_active(cls) -> bool:
        return True

    @property
    def utils(self) -> "_Driver":
        return self

    def get_current_device(self) -> int:
        return DEVICE

    def set_current_device(self, device: Any) -> None:
        pass

    def get_current_stream(self, device: Any = None) -> int:
        torch = sys.modules.get("torch")
        is_on_gpu = torch is not None and torch.cuda.is_initialized()
        return torch.cuda.current_stream().cuda_stream if torch and is_on_gpu else 0

    def get_device_capability(self, device: Any = None) -> tuple[int, int]:
        return target_gpu().compute_capability

    def get_current_target(self) -> GPUTarget:
        return GPUTarget("cuda", target_gpu().architecture, WARP_LANES)

    def get_device_properties(self, device: Any) -> dict[str, int]:
        gpu = target_gpu()
        return {
            "max_shared_mem": gpu.max_shared_bytes,
            "max_num_regs": gpu.multiprocessor_registers,
            "multiprocessor_count": gpu.multiprocessors,
            "warpSize": WARP_LANES,
            "sm_clock_rate": gpu.clock_khz,
            "mem_clock_rate": gpu.memory_clock_khz,
            "mem_bus_width": gpu.memory_bus_bits,
        }

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cuda", DEVICE) if torch.cuda.is_available() else torch.device("cpu")

    def map_python_to_cpp_type(self, ty: str) -> str:
        return ty_to_cpp(ty)

    def get_benchmarker(self) -> Any:
        raise RedlabError("the checker's time is no GPU time, so Triton can time nothing here")

    get_device_interface = get_benchmarker


def _replacements() -> list[tuple[Any, str, Any]]:
    driver = _Driver()
    return [(DriverConfig, "active", driver), (DriverConfig, "default", driver)]


driverless = SharedPatches(_replacements)


def require_resources(compiled: Any, gpu: Gpu) -> None:
    """Raise as Triton does if a kernel is too big to load, and set `n_regs` and the like on it."""
    if not hasattr(compiled, "n_regs"):
        cubin = next(path for path in compiled.metadata_group.values() if path.endswith(".cubin"))
        compiled.n_regs, compiled.n_spills = _registers_and_spills(cubin)
    compiled.n_max_threads = min(
        gpu.max_block_threads, max_warps(compiled.n_regs, gpu) * WARP_LANES
    )
    for resource, needed, limit in (
        ("shared memory", compiled.metadata.shared, gpu.max_shared_bytes),
        ("threads", compiled.metadata.num_warps * WARP_LANES, compiled.n_max_threads),
    ):
        if needed > limit:
            error = OutOfResources(needed, limit, resource)
            raise as_ours(
                error, LaunchError, f"{compiled.name} does not fit the {gpu.name}: {error}"
            )


@functools.lru_cache(maxsize=1024)
def _registers_and_spills(cubin: str) -> tuple[int, int]:
    """The registers and the spilled words of a thread in Triton's own machine code.

    Programs size their grids by these figures, so those of our assembler would not do.
    """
    command = [knobs.nvidia.cuobjdump.path, "--dump-resource-usage", cubin]
    usage = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    pairs = re.findall(r"REG:(\d+) STACK:(\d+)", usage)
    registers, stack_bytes = max((int(registers), int(stack)) for registers, stack in pairs)
    return registers, stack_bytes // 4
