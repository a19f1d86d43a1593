"""How a launch's blocks sit on a multiprocessor, from what the assembler reports."""

import math
from dataclasses import dataclass

from redlab.compilers.kernel import Kernel
from redlab.compilers.nvidia.resources import assembled_figures
from redlab.model.gpus import Gpu
from redlab.model.launch import Shape
from redlab.model.occupancy import blocks_per_multiprocessor, configured_shared_bytes

_L1_ONLY_BYTES = 28 << 10  # L1 has these, and the shared memory that is not set aside
_USUAL_REGISTERS = 32  # of a thread, where there is no assembler to ask


@dataclass(frozen=True)
class BlockPlacement:
    gpu: Gpu
    block_warps: int
    resident: int  # blocks that fit on a multiprocessor
    shared_bytes: int  # of a block
    # Of a thread
    registers: int
    frame_bytes: int | None  # of local memory, spills included; None if there is no assembler
    spill_load_bytes: int  # summed over the instructions, however often each runs
    spill_store_bytes: int

    def together(self, blocks: int) -> int:
        """How many blocks of a grid are on one multiprocessor at once."""
        return min(math.ceil(blocks / self.gpu.multiprocessors), self.resident)

    def running(self, blocks: int) -> int:
        """How many blocks of a grid are on the GPU at once."""
        return min(blocks, self.resident * self.gpu.multiprocessors)

    @property
    def l1_bytes(self) -> int:
        gpu = self.gpu
        each = self.shared_bytes + gpu.reserved_shared_bytes if self.shared_bytes else 0
        set_aside = configured_shared_bytes(self.resident * each, 0, gpu) if each else 0
        return _L1_ONLY_BYTES + gpu.multiprocessor_shared_bytes - set_aside


def place(kernel: Kernel, shape: Shape, static_shared_bytes: int, gpu: Gpu) -> BlockPlacement:
    """`shape` has been fitted to the GPU, without regard to registers."""
    assert shape.resident_blocks
    figures = assembled_figures(kernel.sources, kernel.entry, kernel.max_registers, gpu) or {}
    registers = figures.get("registers", _USUAL_REGISTERS)
    shared_bytes = figures.get("static_shared_bytes", static_shared_bytes) + shape.shared_bytes
    fitting = blocks_per_multiprocessor(registers, shape.block_threads, shared_bytes, gpu)
    return BlockPlacement(
        gpu=gpu,
        block_warps=shape.block_warps,
        resident=max(min(shape.resident_blocks // gpu.multiprocessors, fitting), 1),
        shared_bytes=shared_bytes,
        registers=registers,
        frame_bytes=figures.get("frame_bytes"),
        spill_load_bytes=figures.get("spill_load_bytes", 0),
        spill_store_bytes=figures.get("spill_store_bytes", 0),
    )
