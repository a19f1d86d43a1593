"""Set the machine up for one launch, run it, and collect what it recorded."""

import ctypes
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from redlab._support.parallel import borrowed_cores
from redlab.errors import RedlabError
from redlab.ir.layout import round_up
from redlab.ir.operands import LaunchValue, as_int64
from redlab.lockstep.engine import codes, entry
from redlab.lockstep.engine.dialect.extensions import attached
from redlab.lockstep.engine.dialect.structs import Struct, new
from redlab.lockstep.engine.machine.collectors import COLLECTORS
from redlab.lockstep.engine.machine.state import Fault, Launch, Worker
from redlab.lockstep.engine.probes.originals import Originals
from redlab.lockstep.engine.races.detector import Detector
from redlab.lockstep.engine.races.screen.exact_lines import Suspicions
from redlab.lockstep.execution import helpers
from redlab.lockstep.execution.host_calls import HostCalls
from redlab.lockstep.execution.journal import Journal
from redlab.lockstep.execution.machines import NEVER, Machine
from redlab.lockstep.execution.memory_map import MemoryMap
from redlab.lockstep.execution.probe_results import depends_on_order
from redlab.lockstep.execution.read_only import mark_read_only_arrays
from redlab.lockstep.execution.supervisor import Supervisor
from redlab.lockstep.execution.suspects import ExactLines, has_suspects, lines_needed
from redlab.lockstep.lower import LoweredKernel
from redlab.lockstep.lower.descriptor_addresses import ADDRESS_MASK, address_mask
from redlab.lockstep.lower.specials import BLOCKS_TOGETHER
from redlab.model.arrays import Array, EmptyArray, address_of
from redlab.model.footprints import Attachment
from redlab.model.launch import Schedule, Shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import Options
from redlab.ptx.names import readable_name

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
    exact: ExactLines  # what another run of this launch is likely to need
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
    exact: ExactLines | None = None,
    avoids_shortcuts: bool = False,
) -> Run:
    """Run a launch, and again as long as a guess that makes it faster proves wrong.

    `accepted` has the pcs whose races `ignore=` accepts. `element_types` has what the source
    declares each array or variable to hold. `sample` has the int64 numbers of the only blocks to
    run, which then run on copies and are not checked for races. `exact` is from an earlier run.
    `avoids_shortcuts` is for tests: it runs each instruction alone, on one core, and gives each
    access to the exact detector, lane by lane.
    """
    job = _Job(
        program,
        shape,
        arguments,
        options,
        schedule,
        allocations,
        attachment or Attachment(),
        program.encoding.code_with(codes.ACCEPTED, accepted),
        element_types or {},
        settings or {},
        sample,
        avoids_shortcuts,
    )
    guesses = _Guesses(
        has_read_only=not (options.strict or avoids_shortcuts),
        has_independent_blocks=schedule.seed is None and sample is None,
        exact=ExactLines(is_everything=True) if avoids_shortcuts else exact or ExactLines(),
    )
    supervisor = Supervisor(readable_name(program.entry.name), shape.blocks, stop)
    try:
        while isinstance(outcome := _attempt(job, guesses, supervisor), _Guesses):
            guesses = outcome
        return outcome
    finally:
        supervisor.close()


@dataclass(frozen=True)
class _Job:
    """The arguments of `execute`."""

    program: LoweredKernel
    shape: Shape
    arguments: Sequence[Argument]
    options: Options
    schedule: Schedule
    allocations: Sequence[EmptyArray]
    attachment: Attachment
    code: Array
    element_types: Mapping[str, np.dtype]
    settings: CheckSettings
    sample: Array | None
    avoids_shortcuts: bool


@dataclass(frozen=True)
class _Guesses:
    """What one run takes for granted. The engine notices if any of it is wrong."""

    has_read_only: bool  # the arrays that read_only.py names
    has_independent_blocks: bool
    exact: ExactLines  # no other line may race
    corrections: int = 0  # of `exact`


def _attempt(job: _Job, guesses: _Guesses, supervisor: Supervisor) -> Run | _Guesses:
    """Run a launch. If a guess was wrong, undo that, and return better ones."""
    program = job.program
    layout = program.layout
    worker = _worker(job)
    memory = MemoryMap(
        layout,
        program.entry,
        job.arguments,
        job.allocations,
        {
            layout.stack.name: job.options.stack_bytes,
            layout.dynamic_shared.name: job.shape.shared_bytes,
        },
        job.attachment,
        worker.device,
        element_types=job.element_types,
        exact=guesses.exact,
        is_lazy=job.sample is not None,
    )
    values = _launch_values(program, job.shape, job.options, job.schedule)
    rows = _initial_rows(program, values, memory)
    if guesses.has_read_only:
        mark_read_only_arrays(program, memory, rows)
    main = _machine(job, guesses, worker, rows)
    launch = main.launch
    host = HostCalls(
        worker.device,
        memory,
        job.attachment,
        job.options.gpu,
        lambda: supervisor.look(launch.admitted - launch.resident),
    )
    try:
        launch.pause_after = helpers.STEPS_ALONE if guesses.has_independent_blocks else NEVER
        main.drive(entry.START)
        main.resume()
        is_whole = launch.status != codes.PAUSED or _run_rest(
            main, lambda: _machine(job, guesses, _worker(job), rows), supervisor
        )
        host.callback.raise_failure()
        main.drive(entry.END)
        if better := _corrected(job, guesses, launch, memory, is_whole):
            Journal(main).undo()
            return better
        return _collect(job, main, memory, host)
    except BaseException:
        if job.schedule.is_extra and not main.has_lent_pages:
            Journal(main).undo()
        raise
    finally:
        host.callback.close()
        main.free()


def _run_rest(main: Machine, new_machine: Callable[[], Machine], supervisor: Supervisor) -> bool:
    """Run a paused launch on the cores that are free. Returns False if it needs one after all."""
    main.launch.pause_after = NEVER
    with borrowed_cores() as cores:
        if cores == 1:
            main.resume()
            return True
        main.take_faults(main)
        return helpers.Team(main, new_machine, supervisor).finish(cores)


def _corrected(
    job: _Job, guesses: _Guesses, launch: Any, memory: MemoryMap, is_whole: bool
) -> _Guesses | None:
    if not is_whole:
        return replace(guesses, has_independent_blocks=False)
    if launch.status == codes.UNFORESEEN_WRITE:
        return replace(guesses, has_read_only=False)
    if job.sample is not None or not has_suspects(launch):
        return None
    # One correction follows the first blocks, and one the whole grid. A third is rare.
    is_last = guesses.corrections == 2
    exact = ExactLines(is_everything=True) if is_last else lines_needed(launch, memory.buffers)
    return replace(guesses, exact=exact, corrections=guesses.corrections + 1)


def _collect(job: _Job, main: Machine, memory: MemoryMap, host: HostCalls) -> Run:
    launch = main.launch
    main.take_faults(main)
    results = {collector: collector(launch, main.worker.program) for collector in COLLECTORS}
    reads_place_on_gpu = BLOCKS_TOGETHER in job.program.rows.launch_values  # %smid or %warpid
    results[depends_on_order] |= job.shape.blocks > 1 and reads_place_on_gpu
    is_final = launch.status == codes.FINISHED and not (main.faults or results[depends_on_order])
    must_undo = job.schedule.is_extra or job.schedule.may_be_repeated
    is_only_run = not must_undo and job.options.schedules in (None, 1)
    needed_exact = attached(launch, Suspicions).has_exact
    return Run(
        job.program,
        job.shape,
        job.options,
        memory,
        codes.OUT_OF_MEMORY if launch.heap.is_exhausted else launch.status,
        bool(launch.lost_threads),
        main.faults,
        ctypes.string_at(launch.printed.items, launch.printed.count)[1:],
        launch.stack_peak,
        Journal() if is_final and is_only_run else Journal(main, memory),
        host.commit,
        lines_needed(launch, memory.buffers) if needed_exact else ExactLines(),
        results,
    )


def _worker(job: _Job) -> Any:
    worker = new(Worker)
    worker.program = job.program.encoding.program
    worker.program.code = address_of(job.code)
    _describe_device(worker.device, job.program)
    worker.device.max_resident = _resident_blocks(job.shape, job.options)
    return worker


def _machine(job: _Job, guesses: _Guesses, worker: Any, rows: Array) -> Machine:
    launch = _launch(job.program, job.shape, job.options, job.schedule)
    if (sample := job.sample) is not None:
        size = job.shape.cluster_blocks
        if len(sample) % size or (sample % size != np.arange(len(sample)) % size).any():
            raise RedlabError("a sample of a launch in clusters must have whole clusters")
        launch.sample = address_of(sample)
        launch.block_count = len(sample)
    attached(launch, Originals).is_wanted = sample is None
    attached(launch, Detector).is_off = sample is not None
    attached(launch, Suspicions).may_stop_early = sample is None and guesses.corrections == 0
    for part, fields in job.settings.items():
        for name, value in fields.items():
            setattr(attached(launch, part), name, value)
    launch.avoids_shortcuts = job.avoids_shortcuts
    launch.issues_singly = job.avoids_shortcuts
    launch.initial_rows = address_of(rows)
    return Machine(worker, launch, (rows, guesses.exact.mark_launch(launch)))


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
