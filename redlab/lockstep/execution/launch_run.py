"""Set the machine up for one launch, run it, and collect what it recorded."""

import ctypes
import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from redlab.errors import RedlabError
from redlab.ir.layout import round_up
from redlab.ir.operands import LaunchValue, as_int64
from redlab.lockstep.engine import codes, entry
from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.structs import Struct, ctype, new, size_of
from redlab.lockstep.engine.machine.collectors import COLLECTORS
from redlab.lockstep.engine.machine.state import Fault, Launch, Worker
from redlab.lockstep.engine.probes.originals import Originals
from redlab.lockstep.execution.host_calls import HostCalls
from redlab.lockstep.execution.journal import Journal
from redlab.lockstep.execution.loader import load_engine
from redlab.lockstep.execution.memory_map import MemoryMap
from redlab.lockstep.execution.probe_results import depends_on_order
from redlab.lockstep.execution.read_only import mark_read_only_arrays
from redlab.lockstep.lower import LoweredKernel
from redlab.lockstep.lower.descriptor_addresses import ADDRESS_MASK, address_mask
from redlab.lockstep.lower.specials import BLOCKS_TOGETHER
from redlab.model.arrays import Array, EmptyArray, address_of
from redlab.model.footprints import Attachment
from redlab.model.launch import Schedule, Shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import Options

T = TypeVar("T")
_SEED_SPREAD = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, which sets nearby seeds far apart

# For each struct that a check attaches to the Launch: the fields to set before it starts
CheckSettings = Mapping[type[Struct], Mapping[str, int]]


@dataclass
class Run:
    """What the engine recorded."""

    program: LoweredKernel
    shape: Shape
    options: Options
    memory: MemoryMap
    status: int
    lost_threads: bool
    faults: list[Fault]  # their ctypes twins
    printed: bytes
    stack_peak: int
    journal: Journal  # empty unless the run may have to be repeated
    commit: Callable[[], None]  # makes its calls of malloc and free last
    _results: dict[Callable[..., Any], Any]

    def result_of(self, collector: Callable[[Any, Any], T]) -> T:
        """What one of the checks' `@collects` functions returned."""
        return self._results[collector]


def execute(
    program: LoweredKernel,
    shape: Shape,
    arguments: Sequence[Argument],
    options: Options,
    schedule: Schedule,
    *,
    allocations: Sequence[EmptyArray] = (),
    attachment: Attachment | None = None,
    accepted: Sequence[int] = (),
    element_types: Mapping[str, np.dtype] | None = None,
    settings: CheckSettings | None = None,
    stop: threading.Event | None = None,
    sample: Array | None = None,
    avoids_shortcuts: bool = False,
) -> Run:
    """Run a launch once, or twice if the guess at its read-only arrays proves wrong.

    `accepted` has the pcs whose races `ignore=` accepts. `element_types` has what the source
    declares each array or variable to hold. `sample` has the int64 numbers of the only blocks to
    run, which then run on copies. `avoids_shortcuts` is for tests: it runs each instruction alone,
    and records each access at once, lane by lane.
    """
    attempt = functools.partial(
        _attempt,
        program,
        shape,
        arguments,
        options,
        schedule,
        allocations,
        attachment or Attachment(),
        accepted,
        element_types or {},
        settings or {},
        stop,
        sample,
        avoids_shortcuts,
    )
    run = attempt(guesses_read_only=not (options.strict or avoids_shortcuts))
    if run.status != codes.UNFORESEEN_WRITE:
        return run
    run.journal.undo()
    return attempt(guesses_read_only=False)


def _attempt(
    program: LoweredKernel,
    shape: Shape,
    arguments: Sequence[Argument],
    options: Options,
    schedule: Schedule,
    allocations: Sequence[EmptyArray],
    attachment: Attachment,
    accepted: Sequence[int],
    element_types: Mapping[str, np.dtype],
    settings: CheckSettings,
    stop: threading.Event | None,
    sample: Array | None,
    avoids_shortcuts: bool,
    *,
    guesses_read_only: bool,
) -> Run:
    layout = program.layout
    sizes = {layout.stack.name: options.stack_bytes, layout.dynamic_shared.name: shape.shared_bytes}
    worker = new(Worker)
    launch = _launch(program, shape, options, schedule)
    memory = MemoryMap(
        layout,
        program.entry,
        arguments,
        allocations,
        sizes,
        attachment,
        worker.device,
        element_types=element_types,
        is_lazy=sample is not None,
    )
    if sample is not None:
        ranks = np.arange(len(sample)) % shape.cluster_blocks
        if len(sample) % shape.cluster_blocks or (sample % shape.cluster_blocks != ranks).any():
            raise RedlabError("a sample of a launch in clusters must have whole clusters")
        launch.sample = address_of(sample)
        launch.block_count = len(sample)
    attached(launch, Originals).is_wanted = sample is None
    for part, fields in settings.items():
        for name, value in fields.items():
            setattr(attached(launch, part), name, value)
    _describe_device(worker.device, program)
    worker.device.max_resident = _resident_blocks(shape, options)

    # The engine points into these, so they must outlive it.
    code = program.encoding.code_with(codes.ACCEPTED, accepted)
    rows = _initial_rows(program, _launch_values(program, shape, options, schedule), memory)
    launch.avoids_shortcuts = avoids_shortcuts
    launch.issues_singly = avoids_shortcuts
    if guesses_read_only:
        mark_read_only_arrays(program, memory, rows)
    slots = np.zeros(min(shape.blocks, worker.device.max_resident), np.int64)
    worker.program = program.encoding.program
    worker.launch = ctypes.addressof(launch)
    worker.random = launch.seed
    worker.program.code = address_of(code)
    launch.initial_rows = address_of(rows)
    launch.slots = address_of(slots)
    launch.slot_count = len(slots)

    drive = load_engine()
    host = HostCalls(worker.device, memory, attachment, options.gpu, stop)
    try:
        drive(ctypes.addressof(worker), entry.RUN)
        host.raise_failure()
        results = {collector: collector(launch, worker.program) for collector in COLLECTORS}
        faults = _faults(launch.faults)
        reads_place_on_gpu = BLOCKS_TOGETHER in program.rows.launch_values  # %smid or %warpid
        results[depends_on_order] |= shape.blocks > 1 and reads_place_on_gpu
        is_final = launch.status == codes.FINISHED and not (faults or results[depends_on_order])
        must_undo = schedule.is_extra or schedule.may_be_repeated
        is_only_run = not must_undo and options.schedules in (None, 1)
        return Run(
            program,
            shape,
            options,
            memory,
            codes.OUT_OF_MEMORY if launch.heap.is_exhausted else launch.status,
            bool(launch.lost_threads),
            faults,
            ctypes.string_at(launch.printed.items, launch.printed.count)[1:],
            launch.stack_peak,
            Journal() if is_final and is_only_run else Journal(launch, memory),
            host.commit,
            results,
        )
    except BaseException:
        if schedule.is_extra:
            Journal(launch).undo()
        raise
    finally:
        host.close()
        drive(ctypes.addressof(worker), entry.FREE)


def _resident_blocks(shape: Shape, options: Options) -> int:
    """How many blocks the GPU holds at once. A launch that needs more would hang there too."""
    gpu = options.gpu
    each = min(gpu.max_resident_warps // shape.block_warps, gpu.max_resident_blocks)
    blocks = shape.resident_blocks or gpu.multiprocessors * each
    return blocks - blocks % shape.cluster_blocks


def _launch(program: LoweredKernel, shape: Shape, options: Options, schedule: Schedule) -> Any:
    launch = new(Launch)
    layout = program.layout
    launch.grid[:] = shape.grid
    launch.block[:] = shape.block
    launch.block_count = shape.blocks
    launch.block_threads = shape.block_threads
    launch.cluster[:] = shape.cluster or (1, 1, 1)
    launch.cluster_blocks = shape.cluster_blocks
    launch.block_warps = shape.block_warps
    launch.shared_bytes = round_up(layout.dynamic_shared.offset + shape.shared_bytes, 16)
    launch.reserved_bytes = layout.reserved.size
    stack_bytes = options.stack_bytes if program.encoding.uses_stack else 0
    launch.local_bytes = round_up(layout.stack.offset + stack_bytes, 16)
    launch.entry_registers = shape.entry_registers
    launch.is_hostile = schedule.seed is not None
    launch.is_reversed = schedule.is_reversed
    launch.seed = as_int64((schedule.seed or 0) * _SEED_SPREAD)
    launch.max_steps = options.max_steps
    launch.heap.limit = options.max_memory
    return launch


def _describe_device(device: Any, program: LoweredKernel) -> None:
    layout = program.layout
    device.small_regions = len(layout.small)
    device.small_shift = layout.shift
    device.has_remote_addresses = layout.has_remote_addresses
    device.stack_region = layout.small.index(layout.stack)


def _launch_values(
    program: LoweredKernel, shape: Shape, options: Options, schedule: Schedule
) -> dict[LaunchValue, int]:
    """The values of the special registers that are fixed for a launch."""
    gpu = options.gpu
    # A GPU may spread blocks over its multiprocessors. The reverse schedule fills one at a time.
    that_fit = max(_resident_blocks(shape, options) // gpu.multiprocessors, 1)
    workspace = 0 if shape.is_cooperative is False else program.layout.workspace.address
    values: dict[LaunchValue, int] = {
        ("envreg1",): workspace >> 32,
        ("envreg2",): workspace & 0xFFFFFFFF,
        BLOCKS_TOGETHER: that_fit if schedule.is_reversed else 1,
        ADDRESS_MASK: address_mask(shape.cluster_blocks),
        ("block_warps",): shape.block_warps,
        ("nsmid",): gpu.multiprocessors,
        ("nwarpid",): gpu.max_resident_warps,
        ("cluster_nctarank",): shape.cluster_blocks,
        ("is_explicit_cluster",): shape.cluster is not None,
        ("dynamic_smem_size",): shape.shared_bytes,
        ("total_smem_size",): program.layout.dynamic_shared.offset + shape.shared_bytes,
    }
    for axis in range(3):
        values["ntid", axis] = shape.block[axis]
        values["nctaid", axis] = shape.grid[axis]
        values["cluster", axis] = shape.cluster[axis] if shape.cluster else 1
    return values


def _initial_rows(
    program: LoweredKernel, values: Mapping[LaunchValue, int], memory: MemoryMap
) -> Array:
    rows = np.zeros(program.rows.count, np.int64)
    constants = program.rows.constants
    rows[list(constants.values())] = list(constants)
    for key, row in program.rows.launch_values.items():
        match key:
            case "param", int() as offset, int() as size:
                rows[row] = as_int64(int.from_bytes(memory.parameters[offset:][:size], "little"))
            case _:
                rows[row] = values[key]
    return rows


def _faults(pool: Any) -> list[Fault]:
    size = size_of(Fault)
    content = bytearray(ctypes.string_at(pool.items, pool.count * size))
    return [ctype(Fault).from_buffer(content, number * size) for number in range(1, pool.count)]
