"""Each GPU's limits, stated once. The figures are from NVIDIA's tables of compute capabilities."""

from dataclasses import dataclass, field, replace

WARP_LANES = 32


def can_run(architecture: int, number: int, suffix: str) -> bool:
    """Whether a GPU can run PTX for a target, such as 90 and "a" for sm_90a.

    With "a", PTX is for that architecture alone, and with "f" also for later ones of its family.
    """
    last = {"a": number, "f": number // 10 * 10 + 9}.get(suffix, architecture)
    return number <= architecture <= last


@dataclass(frozen=True)
class Gpu:
    name: str
    compute_capability: tuple[int, int]
    multiprocessors: int
    memory_bytes: int
    l2_bytes: int
    float32_per_float64: int  # the ratio of their throughputs
    clock_khz: int  # the highest
    memory_clock_khz: int
    memory_bus_bits: int
    # One multiprocessor
    max_resident_blocks: int
    multiprocessor_shared_bytes: int
    multiprocessor_barriers: int | None  # for all its blocks; None where they limit nothing
    max_resident_warps: int = 64
    schedulers: int = 4
    multiprocessor_registers: int = 65536
    register_unit: int = 256  # a warp's registers are allocated in multiples of this
    shared_unit: int = 128  # a block's shared memory is allocated in multiples of this many bytes
    # The sizes at which shared memory can be split from L1, below the largest
    shared_steps_kib: tuple[int, ...] = (8, 16, 32, 64, 100, 132, 164, 196)
    # One launch
    max_block: tuple[int, int, int] = (1024, 1024, 64)
    max_block_threads: int = 1024
    max_grid: tuple[int, int, int] = (2**31 - 1, 65535, 65535)
    max_block_barriers: int = 16
    max_cluster_blocks: int = 16  # more than 8 needs the host's opt-in
    has_ecc: bool = True
    max_thread_registers: int = 255
    heap_bytes: int = 8 << 20  # for malloc in kernels, unless the host raises the limit
    parameter_bytes: int = 32764
    constant_bytes: int = 64 << 10
    default_shared_bytes: int = 48 << 10  # a block's, unless the host opts in to more
    reserved_shared_bytes: int = 1 << 10  # the driver's, in each block
    is_default: bool = field(default=False, compare=False)  # whether the user has named none

    @property
    def architecture(self) -> int:
        """The number in a PTX target: 90 for sm_90."""
        major, minor = self.compute_capability
        return 10 * major + minor

    @property
    def is_for_graphics(self) -> bool:
        """Whether its chip is one for graphics, with GDDR memory and few float64 units."""
        return self.float32_per_float64 > 2

    @property
    def has_tensor_maps(self) -> bool:
        return self.compute_capability >= (9, 0)

    @property
    def max_shared_bytes(self) -> int:
        """What a block may use once the host has opted in."""
        return self.multiprocessor_shared_bytes - self.reserved_shared_bytes


H100 = Gpu(
    name="h100",
    compute_capability=(9, 0),
    multiprocessors=132,
    memory_bytes=80 << 30,
    l2_bytes=50 << 20,
    float32_per_float64=2,
    clock_khz=1_980_000,
    memory_clock_khz=2_619_000,
    memory_bus_bits=5120,
    max_resident_blocks=32,
    multiprocessor_shared_bytes=228 << 10,
    multiprocessor_barriers=64,
)
H100_PCIE = replace(
    H100, name="h100-pcie", multiprocessors=114, clock_khz=1_755_000, memory_clock_khz=1_593_000
)
GH200 = replace(H100, name="gh200", memory_bytes=96 << 30, l2_bytes=60 << 20, memory_bus_bits=6144)
A100 = replace(
    H100,
    name="a100",
    compute_capability=(8, 0),
    multiprocessors=108,
    l2_bytes=40 << 20,
    clock_khz=1_410_000,
    memory_clock_khz=1_593_000,
    multiprocessor_shared_bytes=164 << 10,
    multiprocessor_barriers=None,
    max_cluster_blocks=1,  # it has no clusters
)

H200 = replace(
    GH200, name="h200", memory_bytes=141 << 30, memory_clock_khz=3_201_000, memory_bus_bits=6016
)
B200 = replace(
    H100,
    name="b200",
    compute_capability=(10, 0),
    multiprocessors=148,
    memory_bytes=180 << 30,
    l2_bytes=126 << 20,
    clock_khz=1_965_000,
    memory_clock_khz=3_996_000,
    memory_bus_bits=7680,
)
T4 = Gpu(
    name="t4",
    compute_capability=(7, 5),
    multiprocessors=40,
    memory_bytes=16 << 30,
    l2_bytes=4 << 20,
    float32_per_float64=32,
    clock_khz=1_590_000,
    memory_clock_khz=5_001_000,
    memory_bus_bits=256,
    max_resident_blocks=16,
    multiprocessor_shared_bytes=64 << 10,
    multiprocessor_barriers=None,
    max_resident_warps=32,
    shared_unit=256,
    shared_steps_kib=(32,),
    max_cluster_blocks=1,
    reserved_shared_bytes=0,
)
RTX3090 = Gpu(
    name="rtx3090",
    compute_capability=(8, 6),
    multiprocessors=82,
    memory_bytes=24 << 30,
    l2_bytes=6 << 20,
    float32_per_float64=64,
    clock_khz=1_695_000,
    memory_clock_khz=9_751_000,
    memory_bus_bits=384,
    max_resident_blocks=16,
    multiprocessor_shared_bytes=100 << 10,
    multiprocessor_barriers=None,
    max_resident_warps=48,
    max_cluster_blocks=1,
    has_ecc=False,
)
RTX4090 = replace(
    RTX3090,
    name="rtx4090",
    compute_capability=(8, 9),
    multiprocessors=128,
    l2_bytes=72 << 20,
    clock_khz=2_520_000,
    memory_clock_khz=10_501_000,
    max_resident_blocks=24,
)
L4 = replace(
    RTX4090,
    name="l4",
    multiprocessors=58,
    l2_bytes=48 << 20,
    clock_khz=2_040_000,
    memory_clock_khz=6_251_000,
    memory_bus_bits=192,
    has_ecc=True,
)
RTX5090 = replace(
    RTX4090,
    name="rtx5090",
    compute_capability=(12, 0),
    multiprocessors=170,
    memory_bytes=32 << 30,
    l2_bytes=96 << 20,
    clock_khz=2_407_000,
    memory_clock_khz=14_001_000,
    memory_bus_bits=512,
    multiprocessor_barriers=24,
    max_cluster_blocks=8,
)

_ALL = T4, A100, RTX3090, L4, RTX4090, H100, H100_PCIE, GH200, H200, B200, RTX5090
GPUS = {gpu.name: gpu for gpu in _ALL}
DEFAULT_GPU = replace(H100, is_default=True)
