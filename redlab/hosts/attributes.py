"""The emulated GPU's attributes, by the driver's names for them."""

from redlab.model.gpus import WARP_LANES, Gpu

_PRESENT = (
    "CAN_MAP_HOST_MEMORY",
    "CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM",
    "COMPUTE_PREEMPTION_SUPPORTED",
    "CONCURRENT_KERNELS",
    "CONCURRENT_MANAGED_ACCESS",
    "COOPERATIVE_LAUNCH",
    "GLOBAL_L1_CACHE_SUPPORTED",
    "GPU_OVERLAP",
    "HOST_REGISTER_SUPPORTED",
    "LOCAL_L1_CACHE_SUPPORTED",
    "MANAGED_MEMORY",
    "STREAM_PRIORITIES_SUPPORTED",
    "UNIFIED_ADDRESSING",
)
# These are truly 0 for a card that has a Linux machine to itself, and drives no display.
_ZERO = (
    "COMPUTE_MODE",
    "INTEGRATED",
    "KERNEL_EXEC_TIMEOUT",
    "MULTI_GPU_BOARD",
    "PCI_DEVICE_ID",
    "PCI_DOMAIN_ID",
    "TCC_DRIVER",
)


def attributes_of(gpu: Gpu) -> dict[str, int]:
    """The attributes of a GPU whose true value is known."""
    return {
        "WARP_SIZE": WARP_LANES,
        "MULTIPROCESSOR_COUNT": gpu.multiprocessors,
        "MAX_THREADS_PER_BLOCK": gpu.max_block_threads,
        "MAX_THREADS_PER_MULTIPROCESSOR": WARP_LANES * gpu.max_resident_warps,
        "MAX_BLOCKS_PER_MULTIPROCESSOR": gpu.max_resident_blocks,
        **{f"MAX_BLOCK_DIM_{axis}": n for axis, n in zip("XYZ", gpu.max_block, strict=True)},
        **{f"MAX_GRID_DIM_{axis}": n for axis, n in zip("XYZ", gpu.max_grid, strict=True)},
        "SHARED_MEMORY_PER_BLOCK": gpu.default_shared_bytes,
        "MAX_SHARED_MEMORY_PER_BLOCK": gpu.default_shared_bytes,
        "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN": gpu.max_shared_bytes,
        "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR": gpu.multiprocessor_shared_bytes,
        "RESERVED_SHARED_MEMORY_PER_BLOCK": gpu.reserved_shared_bytes,
        "REGISTERS_PER_BLOCK": gpu.multiprocessor_registers,
        "MAX_REGISTERS_PER_BLOCK": gpu.multiprocessor_registers,
        "MAX_REGISTERS_PER_MULTIPROCESSOR": gpu.multiprocessor_registers,
        "TOTAL_CONSTANT_MEMORY": gpu.constant_bytes,
        "L2_CACHE_SIZE": gpu.l2_bytes,
        "CLOCK_RATE": gpu.clock_khz,
        "MEMORY_CLOCK_RATE": gpu.memory_clock_khz,
        "GLOBAL_MEMORY_BUS_WIDTH": gpu.memory_bus_bits,
        "COMPUTE_CAPABILITY_MAJOR": gpu.compute_capability[0],
        "COMPUTE_CAPABILITY_MINOR": gpu.compute_capability[1],
        "SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO": gpu.float32_per_float64,
        "CLUSTER_LAUNCH": int(gpu.max_cluster_blocks > 1),
        "TENSOR_MAP_ACCESS_SUPPORTED": int(gpu.has_tensor_maps),
        "ECC_ENABLED": int(gpu.has_ecc),
        "MAX_PITCH": 2**31 - 1,
        "TEXTURE_ALIGNMENT": 512,
        "TEXTURE_PITCH_ALIGNMENT": 32,
        "SURFACE_ALIGNMENT": 512,
        "ASYNC_ENGINE_COUNT": 3,
        "PCI_BUS_ID": 1,
        **dict.fromkeys(_PRESENT, 1),
        **dict.fromkeys(_ZERO, 0),
    }
