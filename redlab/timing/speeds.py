"""Each GPU's constants for the model. `python -m redlab.measure.fitting` works them out.

They are fitted to timings that the authors of gpu-benches measured and published
(https://github.com/te42kyfo/gpu-benches, commit 1c36d50). The clocks and latencies are theirs too.
The GH200 is given the L2 latency of the H100 PCIe.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Speeds:
    # Published
    clock_ghz: float
    l2_cycles: float  # the latency of a load
    float32_lanes: float  # of a multiprocessor
    memory_cycles: float  # the latency of a load while memory is idle; fitted for the GH200
    # Fitted
    memory_gb_per_s: float  # for reads alone, or writes alone
    mixed_efficiency: float  # the share of that which is left with as many writes as reads
    queueing_ns: float  # that a load waits while memory is half busy
    turnaround_ns: float  # that it waits on top, for memory that is fully busy and writes half
    turnover_cycles: float  # from a block's last instruction to the first of the next in its place
    warp_cycles: float  # that each of its warps adds to that
    # Fitted to the GH200, and the same for all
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
    float32_lanes=128,
    memory_cycles=619,
    memory_gb_per_s=3930,
    mixed_efficiency=0.936,
    queueing_ns=48,
    turnaround_ns=445,
    turnover_cycles=402,
    warp_cycles=8.04,
    l2_cycle_bytes=35.1,
    launch_ns=2060,
    start_ns=79,
)
H100_PCIE = replace(
    GH200,
    clock_ghz=1.755,
    memory_cycles=655,
    memory_gb_per_s=2030,
    mixed_efficiency=0.842,
    queueing_ns=13.2,
    turnaround_ns=354,
    turnover_cycles=390,
    warp_cycles=9.85,
)
A100 = replace(
    GH200,
    clock_ghz=1.41,
    l2_cycles=211,
    float32_lanes=64,
    memory_cycles=572,
    memory_gb_per_s=1900,
    mixed_efficiency=0.918,
    queueing_ns=19.1,
    turnaround_ns=218,
    turnover_cycles=325,
    warp_cycles=8.06,
)


def h100_from(gh200: Speeds) -> Speeds:
    """The speeds of the H100 SXM, for which no timings are published.

    It is the GH200's chip, with memory of 3,352 GB/s in place of 4,023.
    """
    return replace(gh200, memory_gb_per_s=gh200.memory_gb_per_s * 3352 / 4023)


SPEEDS = {"a100": A100, "h100-pcie": H100_PCIE, "gh200": GH200, "h100": h100_from(GH200)}
