"""A kernel as the driver describes it once it is loaded: its resources and its occupancy."""

import ctypes
import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.cuda.cudadrv import driver

from redlab.compilers.kernel import Kernel
from redlab.compilers.nvidia.resources import assembled_figures
from redlab.errors import RedlabError
from redlab.model.gpus import WARP_LANES, Gpu
from redlab.model.occupancy import best_block_size, blocks_per_multiprocessor, max_warps

_DEFAULT_CARVEOUT = -1  # the driver's number for no preference
_SharedSize = ctypes.CFUNCTYPE(ctypes.c_size_t, ctypes.c_int)


class LoadedFunction:
    """Stands in for the function that Numba gets from the driver.

    If the assembler cannot measure the kernel, its registers limit nothing, here as at its launch.
    """

    def __init__(self, kernel: Kernel, gpu: Gpu, carveout: int | None = None) -> None:
        self._kernel = kernel
        self._gpu = gpu
        self._figures = (
            assembled_figures(kernel.sources, kernel.entry, kernel.max_registers, gpu) or {}
        )
        self.set_shared_memory_carveout(_DEFAULT_CARVEOUT if carveout is None else carveout)

    @property
    def attrs(self) -> SimpleNamespace:
        if not self._figures:
            raise RedlabError(f"ptxas cannot assemble {self._kernel.name} to measure it")
        variables = self._kernel.module.variables.values()
        return SimpleNamespace(
            regs=self._figures["registers"],
            shared=self._figures["static_shared_bytes"],
            local=self._figures["frame_bytes"],
            const=sum(variable.size for variable in variables if variable.space == "const"),
            maxthreads=self._max_threads(),
        )

    def active_blocks(self, threads: int, dynamic_bytes: int) -> int:
        """How many blocks fit on one multiprocessor: 0 if such a block could not be launched."""
        if threads <= 0 or dynamic_bytes < 0:
            raise _invalid(f"no block has {threads} threads and {dynamic_bytes} shared bytes")
        gpu = self._gpu
        shared_bytes = self._figures.get("static_shared_bytes", 0) + dynamic_bytes
        limit = gpu.max_shared_bytes if self._kernel.may_opt_in else gpu.default_shared_bytes
        if threads > gpu.max_block_threads or shared_bytes > limit:
            return 0
        return blocks_per_multiprocessor(
            self._figures.get("registers", 0),
            threads,
            shared_bytes,
            gpu,
            barriers=self._figures.get("barriers", 0),
            carveout=self._carveout,
        )

    def potential_block_size(
        self, bytes_of_block: Any, dynamic_bytes: int, limit: int
    ) -> tuple[int, int]:
        """The smallest grid that fills the GPU, and its block. A `limit` of 0 is none.

        `bytes_of_block` is a function from threads to dynamic shared memory, the address of one
        in C, or 0.
        """
        if limit < 0:
            raise _invalid(f"a block cannot be limited to {limit} threads")
        shared_size = _as_function(bytes_of_block, dynamic_bytes)

        def blocks_that_fit(threads: int) -> int:
            return self.active_blocks(threads, shared_size(threads))

        most = self._max_threads()
        threads = best_block_size(min(limit or most, most), blocks_that_fit)
        if not threads:
            return 0, 0
        return blocks_that_fit(threads) * self._gpu.multiprocessors, threads

    def set_shared_memory_carveout(self, percent: int) -> None:
        if not -1 <= percent <= 100:
            raise ValueError("Carveout must be between -1 and 100")
        self._carveout = 100 if percent == _DEFAULT_CARVEOUT else percent

    def cache_config(self, **preferences: bool) -> None:
        pass

    def _max_threads(self) -> int:
        entry = self._kernel.module.functions[self._kernel.entry]
        bound = entry.required_block or entry.max_block or [self._gpu.max_block_threads]
        by_registers = max_warps(self._figures.get("registers", 0), self._gpu) * WARP_LANES
        return min(math.prod(bound), by_registers, self._gpu.max_block_threads)


def _as_function(given: Any, constant: int) -> Callable[[int], int]:
    if not given:
        return lambda threads: constant
    return given if callable(given) else _SharedSize(int(given))


def _invalid(reason: str) -> Exception:
    return driver.CudaAPIError(driver.binding.CUresult.CUDA_ERROR_INVALID_VALUE, reason)
