"""How many blocks fit on one multiprocessor at once, by the rules of CUDA's occupancy calculator."""

import math
from collections.abc import Callable

from redlab.model.gpus import DEFAULT_GPU, WARP_LANES, Gpu


def warps_of(threads: int) -> int:
    return math.ceil(threads / WARP_LANES)


def max_warps(registers: int, gpu: Gpu = DEFAULT_GPU) -> int:
    """How many warps fit on a multiprocessor if each thread has this many registers.

    Each scheduler has its own part of the register file, and a warp cannot span two.
    """
    warp_registers = _round_up(max(registers, 1) * WARP_LANES, gpu.register_unit)
    scheduler_warps = gpu.multiprocessor_registers // gpu.schedulers // warp_registers
    return min(scheduler_warps * gpu.schedulers, gpu.max_resident_warps)


def blocks_per_multiprocessor(
    registers: int,
    threads: int,
    shared_bytes: int,
    gpu: Gpu = DEFAULT_GPU,
    *,
    barriers: int = 0,
    carveout: int = 100,
) -> int:
    """How many blocks fit on a multiprocessor at once.

    `carveout` is the percentage of its shared memory that the multiprocessor is asked to keep.
    """
    block_shared = _round_up(max(shared_bytes + gpu.reserved_shared_bytes, 1), gpu.shared_unit)
    limits = [
        gpu.max_resident_blocks,
        max_warps(registers, gpu) // warps_of(threads),
        configured_shared_bytes(block_shared, carveout, gpu) // block_shared,
    ]
    if barriers and gpu.multiprocessor_barriers:
        limits.append(gpu.multiprocessor_barriers // barriers)
    return min(limits)


def best_block_size(most_threads: int, blocks_that_fit: Callable[[int], int]) -> int:
    """The largest of the sizes that keep the most threads resident, or 0 if none fits."""
    sizes = [
        min(warps * WARP_LANES, most_threads) for warps in range(warps_of(most_threads), 0, -1)
    ]
    resident = {threads: threads * blocks_that_fit(threads) for threads in sizes}
    best = max(resident, key=resident.__getitem__)
    return best if resident[best] else 0


def configured_shared_bytes(block_shared: int, carveout: int, gpu: Gpu) -> int:
    """A multiprocessor's bytes of shared memory at a carveout.

    Shared memory is split from L1 in steps, and the split grows if one block needs more.
    """
    most = gpu.multiprocessor_shared_bytes
    wanted = max(carveout * most // 100, block_shared)
    steps = (1024 * kib for kib in gpu.shared_steps_kib)
    return min([most, *(step for step in steps if step >= wanted)])


def _round_up(value: int, unit: int) -> int:
    return math.ceil(value / unit) * unit
