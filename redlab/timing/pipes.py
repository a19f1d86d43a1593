"""How many lanes each kind of unit in a multiprocessor serves in a cycle.

The figures are those of "Arithmetic Instructions" in the CUDA C++ Programming Guide, and of
NVIDIA's white papers on the architectures.
"""

from dataclasses import dataclass

from redlab.model.gpus import WARP_LANES, Gpu
from redlab.timing.instruction_costs import Cost

_INTEGER_LANES = 64
_SPECIAL_LANES = 16

# The dense 16-bit rate of a tensor core that sums in float32, over that of the A100's `mma`
_TENSOR_RATES = {"t4": 0.5, "l4": 0.5, "rtx3090": 0.25, "rtx4090": 0.25, "rtx5090": 0.25}


@dataclass(frozen=True)
class Pipes:
    schedulers: int
    float32_lanes: float
    float64_lanes: float
    access_lanes: int  # of the unit for loads, stores and shuffles
    tensor_rate: float

    @property
    def access_cycles(self) -> float:
        """The least for which a warp's access holds the data path of L1 and shared memory."""
        return WARP_LANES / self.access_lanes

    def cycles(self, counts: Cost) -> float:
        """How long these instructions keep the busiest unit busy."""
        return max(
            counts.issues / self.schedulers,
            counts.float32 * WARP_LANES / self.float32_lanes,
            counts.float64 * WARP_LANES / self.float64_lanes,
            counts.integer * WARP_LANES / _INTEGER_LANES,
            counts.special * WARP_LANES / _SPECIAL_LANES,
            counts.tensor / self.tensor_rate / self.schedulers,
        )


def pipes_of(gpu: Gpu) -> Pipes:
    float32_lanes = 64 if gpu.compute_capability <= (8, 0) else 128
    return Pipes(
        schedulers=gpu.schedulers,
        float32_lanes=float32_lanes,
        float64_lanes=float32_lanes / gpu.float32_per_float64,
        access_lanes=16 if gpu.is_for_graphics else 32,
        tensor_rate=_TENSOR_RATES.get(gpu.name, 1),
    )
