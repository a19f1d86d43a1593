"""Refuse what a GPU would refuse, and work out how many of a launch's blocks fit on it at once."""

import dataclasses
import math

from redlab.compilers.kernel import Kernel
from redlab.compilers.nvidia.assembler import (
    IGNORES_SETMAXNREG,
    assemble,
    entry_figures,
    require_valid,
)
from redlab.errors import LaunchError, PtxError
from redlab.ir.layout import round_up
from redlab.lockstep.lower.reach import Reach, find_reach
from redlab.model.gpus import DEFAULT_GPU, GPUS, WARP_LANES, Gpu, can_run
from redlab.model.launch import Shape, launch_shape
from redlab.model.occupancy import blocks_per_multiprocessor, max_warps
from redlab.ptx.syntax import Module, Variable

# Numba's grid sync calls these functions, and CUDA C++'s finds its workspace in these registers.
_COOPERATIVE_CALLS = {"cudaCGGetIntrinsicHandle", "cudaCGSynchronize"}
_COOPERATIVE_SPECIALS = {"envreg1", "envreg2"}
# A kernel's parameters have this lower limit in PTX older than _LARGE_PARAMETERS_VERSION.
_OLD_PARAMETER_BYTES = 4352
_LARGE_PARAMETERS_VERSION = (8, 1)
_REGISTER_STEP = 8  # a thread is given a multiple of this many


def gpu_for(kernel: Kernel, gpu: Gpu) -> Gpu:
    """The GPU whose limits apply. Raises PtxError if the user has named one that cannot run the PTX.

    The default gives way to the first GPU that can, or failing that to the nearest.
    """
    number, suffix = kernel.target
    if can_run(gpu.architecture, number, suffix):
        return gpu
    able = [other for other in GPUS.values() if can_run(other.architecture, number, suffix)]
    if gpu.is_default:
        nearest = min(able or GPUS.values(), key=lambda other: abs(other.architecture - number))
        return dataclasses.replace(nearest, is_default=True)
    choice = f", or choose a gpu that can: {', '.join(other.name for other in able)}"
    raise PtxError(
        f"{kernel.name} is PTX for {kernel.module.target}, which the {gpu.name} cannot run;"
        f" compile it for sm_{gpu.architecture}{choice if able else ''}"
    )


class Needs:
    """What one kernel needs of a GPU. Raises PtxError if that GPU would not load it."""

    def __init__(self, kernel: Kernel, gpu: Gpu = DEFAULT_GPU) -> None:
        self._gpu = gpu
        # The kernel itself is not kept, since it is the weak key under which this is cached.
        self._name = kernel.name
        self._sources = kernel.sources
        self._may_opt_in = kernel.may_opt_in
        self._max_registers = kernel.max_registers
        self._uses_assembler = kernel.uses_assembler
        module = kernel.module
        self._entry = module.functions[kernel.entry]
        self.reach = find_reach(module, self._entry)
        self.static_shared_bytes = _static_shared_bytes(self.reach)
        self._min_shared_bytes = kernel.min_shared_bytes
        self._extra_threads = kernel.extra_threads
        self._is_cooperative = kernel.is_cooperative or _synchronizes_grid(self.reach)
        self._require_loadable(module)
        self._is_loaded = kernel.loaded_module is not None  # and so has been validated
        self.is_valid = self._is_loaded or (
            self._uses_assembler and require_valid(self._sources, self._max_registers, self._gpu)
        )

    def fit(self, shape: Shape) -> Shape:
        """The shape with its residency. Raises LaunchError if the GPU would not start the launch."""
        dynamic_bytes = max(shape.shared_bytes, self._min_shared_bytes)
        shape = dataclasses.replace(shape, shared_bytes=dynamic_bytes)
        self._require_block(shape)
        if self._extra_threads:
            most = math.prod(self._entry.max_block or [self._gpu.max_block_threads])
            width = min(shape.block_threads + self._extra_threads, most)
            shape = dataclasses.replace(shape, block=(width, 1, 1))
        shape = self._in_clusters(shape)
        shared_bytes = self._require_shared(shape)
        threads = shape.block_threads
        figures = self._figures(shape, shared_bytes)
        registers = figures.get("registers", 0)
        resident = self._resident_blocks(shape, shared_bytes, registers, figures.get("barriers", 0))
        if resident == 0:
            raise LaunchError(
                f"{self._name} uses {registers} registers a thread, so a block of {threads:,}"
                f" threads does not fit in a multiprocessor's {self._gpu.multiprocessor_registers:,};"
                f" launch at most {max_warps(registers, self._gpu) * WARP_LANES} threads a block, or give"
                " the kernel launch bounds"
            )
        is_cooperative = (
            self._is_cooperative if shape.is_cooperative is None else shape.is_cooperative
        )
        if is_cooperative and shape.blocks > resident:
            raise LaunchError(
                f"{self._name} needs a cooperative launch, whose blocks must all fit on the GPU at"
                f" once: {resident:,} blocks of {threads:,} threads do, but not {shape.blocks:,}"
            )
        if self.reach.sets_registers and not figures.get(IGNORES_SETMAXNREG):
            at_entry = round_up(registers or self._entry.max_registers or 0, _REGISTER_STEP)
            shape = dataclasses.replace(shape, entry_registers=at_entry)
        return dataclasses.replace(shape, resident_blocks=resident)

    def _require_loadable(self, module: Module) -> None:
        is_old = module.version is not None and module.version < _LARGE_PARAMETERS_VERSION
        # Only code for one specific GPU, such as sm_90a, may declare more than the default.
        is_specific = module.target.endswith("a")
        limits = {
            "static shared memory": (
                self.static_shared_bytes,
                self._gpu.max_shared_bytes if is_specific else self._gpu.default_shared_bytes,
            ),
            "constant memory": (_constant_bytes(module), self._gpu.constant_bytes),
            "parameters": (
                self._parameter_bytes(),
                _OLD_PARAMETER_BYTES if is_old else self._gpu.parameter_bytes,
            ),
        }
        for what, (size, limit) in limits.items():
            if size > limit:
                raise PtxError(
                    f"{self._name} has {size:,} bytes of {what}; the limit is {_in_words(limit)}"
                )

    def _parameter_bytes(self) -> int:
        end = 0
        for parameter in self._entry.parameters:
            if isinstance(parameter, Variable):
                end = round_up(end, parameter.align) + parameter.size
        return end

    def _require_block(self, shape: Shape) -> None:
        required = self._entry.required_block
        bound = self._entry.max_block
        if required not in (None, shape.block):
            raise LaunchError(f"the kernel needs block {required}, not {shape.block}")
        if bound and shape.block_threads > math.prod(bound):
            raise LaunchError(f"block {shape.block} passes the kernel's launch bound {bound}")

    def _in_clusters(self, shape: Shape) -> Shape:
        """The shape, with the cluster that the kernel or the launch asks for."""
        entry = self._entry
        most = self._gpu.max_cluster_blocks
        required = entry.required_cluster
        if required and shape.cluster not in (None, required):
            raise LaunchError(f"the kernel needs cluster {required}, not {shape.cluster}")
        cluster = required or shape.cluster
        if cluster is None:
            if entry.has_explicit_cluster:
                raise LaunchError(f"{self._name} must be launched in clusters; give `cluster`")
            return shape
        if math.prod(cluster) > 1 and most == 1:
            raise LaunchError(f"the {self._gpu.name} has no clusters; choose a newer gpu")
        most = min(most, entry.max_cluster_blocks or most)
        if not 1 <= math.prod(cluster) <= most:
            raise LaunchError(f"the kernel's cluster {cluster} must have from 1 to {most} blocks")
        grid: tuple[int, ...] = shape.grid
        if entry.grid_counts_clusters:
            grid = tuple(size * part for size, part in zip(grid, cluster, strict=True))
        if any(size % part for size, part in zip(grid, cluster, strict=True)):
            raise LaunchError(f"grid {grid} is no multiple of the kernel's cluster {cluster}")
        checked = launch_shape(grid, shape.block, shape.shared_bytes, cluster)
        return dataclasses.replace(checked, is_cooperative=shape.is_cooperative)

    def _require_shared(self, shape: Shape) -> int:
        """Raise if a block has too much shared memory, and otherwise return how many bytes it has."""
        static = self.static_shared_bytes
        dynamic = shape.shared_bytes
        limit = self._gpu.max_shared_bytes if self._may_opt_in else self._gpu.default_shared_bytes
        if static + dynamic > limit:
            reason = "" if self._may_opt_in else "; more needs an opt-in, which Numba never makes"
            raise LaunchError(
                f"{static:,} bytes of static and {dynamic:,} of dynamic shared memory pass"
                f" the limit of {_in_words(limit)} a block{reason}"
            )
        return static + dynamic

    def _figures(self, shape: Shape, shared_bytes: int) -> dict[str, int]:
        """The assembler's figures for the kernel, or none if they are unknown or cannot matter."""
        at_worst = self._resident_blocks(
            shape, shared_bytes, self._gpu.max_thread_registers, self._gpu.max_block_barriers
        )
        can_matter = shape.blocks > at_worst or self.reach.sets_registers
        if not (self._uses_assembler and can_matter):
            return {}
        if self._is_loaded:
            return (
                entry_figures(self._sources, self._entry.name, self._max_registers, self._gpu) or {}
            )
        assembly = assemble(self._sources, self._max_registers, self._gpu)
        if assembly.refusal:
            raise PtxError(assembly.refusal)
        return assembly.figures.get(self._entry.name, {})

    def _resident_blocks(
        self, shape: Shape, shared_bytes: int, registers: int, barriers: int
    ) -> int:
        each = blocks_per_multiprocessor(
            registers, shape.block_threads, shared_bytes, self._gpu, barriers=barriers
        )
        return self._gpu.multiprocessors * each


def _synchronizes_grid(reach: Reach) -> bool:
    is_numbas = not reach.external_functions.isdisjoint(_COOPERATIVE_CALLS)
    return is_numbas or not reach.specials.isdisjoint(_COOPERATIVE_SPECIALS)


def _static_shared_bytes(reach: Reach) -> int:
    """The bytes of a kernel's shared variables, without the padding that the assembler adds.

    What a function declares counts even if it is unused.
    """
    declared = (v for function in (reach.entry, *reach.functions) for v in function.variables)
    variables = {*reach.variables, *declared}
    return sum(v.size for v in variables if v.space == "shared" and not v.external)


def _constant_bytes(module: Module) -> int:
    """The bytes of all constants, since the limit is the module's, whichever kernels use them."""
    return sum(v.size for v in module.all_variables if v.space == "const" and not v.external)


def _in_words(size: int) -> str:
    return f"{size:,} bytes" if size % 1024 else f"{size // 1024} KiB ({size:,} bytes)"
