"""Each GPU's constants for the model. `python -m redlab.measure.fitting` works them out.

They are fitted to timings that the authors of gpu-benches measured and published
(https://github.com/te42kyfo/gpu-benches, commit 1c36d50). The clocks and latencies are theirs too.
The GH200 is given the L2 latency of the H100 PCIe. Any other GPU has its specified clock and
bandwidth, and for the rest the constants of the fitted GPU that is most like it.
"""

import numbers
from collections.abc import Mapping
from dataclasses import dataclass, replace

from redlab.errors import RedlabError
from redlab.model.gpus import GPUS, Gpu
from redlab.model.number_grammar import read_number


@dataclass(frozen=True)
class Speeds:
    # Published
    clock_ghz: float
    l2_cycles: float  # the latency of a load
    memory_cycles: float  # the latency of a load while memory is idle; fitted where not published
    # Fitted
    memory_gb_per_s: float  # for reads alone, or writes alone
    mixed_efficiency: float  # the share of that which is left with as many writes as reads
    queueing_ns: float  # that a load waits while memory is half busy
    turnaround_ns: float  # that it waits on top, for memory that is fully busy and writes half
    turnover_cycles: float  # from a block's last instruction to the first of the next in its place
    warp_cycles: float  # that each of its warps adds to that
    # Fitted where small launches were timed, and else the GH200's
    l2_cycle_bytes: float  # that L2 delivers in a cycle, for each multiprocessor
    launch_ns: float
    start_ns: float  # between two starts of blocks on a multiprocessor

    def at_clock(self, clock_ghz: float) -> "Speeds":
        """These speeds with the cores and L2 at another clock. Memory keeps its own clock."""
        ratio = clock_ghz / self.clock_ghz
        return replace(
            self,
            clock_ghz=clock_ghz,
            memory_cycles=self.l2_cycles + (self.memory_cycles - self.l2_cycles) * ratio,
            start_ns=self.start_ns / ratio,
        )


GH200 = Speeds(
    clock_ghz=1.98,
    l2_cycles=266,
    memory_cycles=619,
    memory_gb_per_s=3910,
    mixed_efficiency=0.924,
    queueing_ns=42,
    turnaround_ns=446,
    turnover_cycles=404,
    warp_cycles=7.84,
    l2_cycle_bytes=34.8,
    launch_ns=2060,
    start_ns=79,
)
H100_PCIE = replace(
    GH200,
    clock_ghz=1.755,
    memory_cycles=655,
    memory_gb_per_s=2020,
    mixed_efficiency=0.839,
    queueing_ns=11,
    turnaround_ns=358,
    turnover_cycles=390,
    warp_cycles=9.78,
)
A100 = replace(
    GH200,
    clock_ghz=1.41,
    l2_cycles=211,
    memory_cycles=572,
    memory_gb_per_s=1890,
    mixed_efficiency=0.913,
    queueing_ns=15.5,
    turnaround_ns=225,
    turnover_cycles=326,
    warp_cycles=7.92,
)
A40 = Speeds(
    clock_ghz=1.74,
    l2_cycles=240,
    memory_cycles=568,
    memory_gb_per_s=679,
    mixed_efficiency=0.93,
    queueing_ns=2.04,
    turnaround_ns=108,
    turnover_cycles=326,
    warp_cycles=12,
    l2_cycle_bytes=27.9,
    launch_ns=1590,
    start_ns=59.2,
)
L40 = Speeds(
    clock_ghz=2.49,
    l2_cycles=277,
    memory_cycles=559,
    memory_gb_per_s=844,
    mixed_efficiency=0.912,
    queueing_ns=0.654,
    turnaround_ns=99.2,
    turnover_cycles=517,
    warp_cycles=11.1,
    l2_cycle_bytes=20.8,
    launch_ns=1260,
    start_ns=76.4,
)

FITTED = {"a100": A100, "h100-pcie": H100_PCIE, "gh200": GH200, "a40": A40, "l40": L40}

# A GPU with no table of timings is modelled on the fitted one that is most like it.
_MODELS = {
    "h100": "gh200",
    "h200": "gh200",
    "b200": "gh200",
    "t4": "a40",
    "rtx3090": "a40",
    "l4": "l40",
    "rtx4090": "l40",
    "rtx5090": "l40",
}
_CLOCKS_MHZ = (100, 5000)
_OF_PEAK = 0.977  # of its specified bandwidth, which the GH200, the A40 and the L40 each reach
_INLINE_ECC = 7 / 8  # what check bits leave of it in GDDR memory, which has no room apart for them


def from_specification(gpu: Gpu, model: Speeds) -> Speeds:
    """A GPU's clock and bandwidth as NVIDIA specifies them, and the other speeds of `model`."""
    peak_gb_per_s = 2 * gpu.memory_clock_khz * gpu.memory_bus_bits / 8e6
    has_inline_ecc = gpu.has_ecc and gpu.is_for_graphics
    bandwidth = peak_gb_per_s * _OF_PEAK * (_INLINE_ECC if has_inline_ecc else 1)
    return replace(model.at_clock(gpu.clock_khz / 1e6), memory_gb_per_s=bandwidth)


def all_speeds(fitted: Mapping[str, Speeds]) -> dict[str, Speeds]:
    specified = {name: from_specification(GPUS[name], fitted[m]) for name, m in _MODELS.items()}
    return {**fitted, **specified}


def parse_clock(given: object) -> float:
    """Read a clock in MHz. The bounds catch one that is given in GHz, kHz or Hz."""
    lowest, highest = _CLOCKS_MHZ
    mhz = given
    if isinstance(given, str):
        mhz = read_number(given.lower().strip().removesuffix("mhz"), "clock_mhz")
    if not isinstance(mhz, numbers.Real) or not lowest <= float(mhz) <= highest:
        raise RedlabError(
            f"clock_mhz must be a number of MHz from {lowest} to {highest}, not {given!r:.60}"
        )
    return float(mhz)


def basis_of(gpu: str) -> str:
    """Where a GPU's speeds come from."""
    if gpu in _MODELS:
        return f"its specification, and published timings of the {_MODELS[gpu]}"
    return "published timings of this GPU"


SPEEDS = all_speeds(FITTED)
