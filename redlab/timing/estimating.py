"""Estimate how long one launch of a kernel would take on a GPU."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from redlab.compilers.kernel import Kernel
from redlab.compilers.symbols import bind_symbols
from redlab.errors import RedlabError
from redlab.ir.functions import IrKernel
from redlab.lockstep.sampled_blocks import Sampler
from redlab.model.footprints import Attachment
from redlab.model.launch import Dimensions, Shape, launch_shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import AMBIENT, Ambient, Ignore, Options, takes_options
from redlab.runtime.constructors import ConstructingChecker
from redlab.runtime.launch_limits import gpu_for
from redlab.runtime.launching import bind, prepare
from redlab.runtime.sessions import ambient_options
from redlab.timing.contention import turn_rules
from redlab.timing.estimate import Estimate
from redlab.timing.machine_code import machine_code
from redlab.timing.queueing import predict
from redlab.timing.resident_blocks import BlockPlacement, place
from redlab.timing.sampling import Sample, last_to_finish, take_sample
from redlab.timing.speeds import SPEEDS, basis_of, parse_clock
from redlab.timing.work import Work, work_of

_MOSTLY = 0.9  # if a smaller share of the blocks is busy, those are also modelled by themselves


@takes_options
def estimate(
    kernel: Any,
    grid: Dimensions,
    block: Dimensions,
    args: Sequence[Any],
    *,
    shared_bytes: int = 0,
    symbols: Mapping[str, Any] | None = None,
    cluster: Dimensions | None = None,
    clock_mhz: float | None = None,
    seed: int | None | Ambient = AMBIENT,
    schedules: int | None | Ambient = AMBIENT,
    strict: bool | Ambient = AMBIENT,
    gpu: str | Ambient = AMBIENT,
    stack_bytes: int | Ambient = AMBIENT,
    ignore: Ignore | Ambient = AMBIENT,
    max_steps: int | Ambient = AMBIENT,
    max_memory: int | Ambient = AMBIENT,
) -> Estimate:
    """Model the time of one launch on a GPU. This is an estimate, and not a measurement.

    The parameters are those of `check`. Of the options, `gpu`, `stack_bytes`, `max_steps` and
    `max_memory` matter. A sample of the blocks runs on copies, so the arrays stay as they are.

    Args:
        clock_mhz: The clock of the cores, if it is not the GPU's highest. Profilers and power
            limits often hold it lower. Memory keeps its own clock.

    Returns:
        The time, and what limits it. There is no verdict.

    Raises:
        RedlabError: A GPU would refuse the launch, or its blocks do not run to their end.
    """
    options = ambient_options(
        seed=seed,
        schedules=schedules,
        strict=strict,
        gpu=gpu,
        stack_bytes=stack_bytes,
        ignore=ignore,
        max_steps=max_steps,
        max_memory=max_memory,
    )
    clock_mhz = None if clock_mhz is None else parse_clock(clock_mhz)
    shape = launch_shape(grid, block, shared_bytes, cluster)
    compiled, arguments = bind(kernel, args, options.gpu, shape=shape)
    arguments += bind_symbols(compiled, symbols)
    return estimate_launch(compiled, shape, arguments, options, clock_mhz=clock_mhz)


def estimate_launch(
    kernel: Kernel,
    shape: Shape,
    arguments: Sequence[Argument],
    options: Options,
    attachment: Attachment | None = None,
    clock_mhz: float | None = None,
) -> Estimate:
    """Estimate a launch whose arguments are bound, as `runtime.launching.launch` takes it."""
    gpu = gpu_for(kernel, options.gpu)
    speeds = SPEEDS[gpu.name].at_clock(clock_mhz / 1000) if clock_mhz else SPEEDS[gpu.name]
    work = measure_work(kernel, shape, arguments, options, attachment)
    prediction = predict(work, speeds)
    return Estimate(
        kernel.name,
        shape.grid,
        shape.block,
        gpu.name,
        float(prediction.seconds),
        max(prediction.limits, key=prediction.limits.__getitem__),
        {limit: float(seconds) for limit, seconds in prediction.limits.items()},
        occupancy=work.resident * work.block_warps / gpu.max_resident_warps,
        waves=work.blocks / (work.resident * gpu.multiprocessors),
        memory_bytes=work.traffic.read_bytes + work.traffic.written_bytes,
        sampled_blocks=work.sampled_blocks,
        uncertainty=work.uncertainty,
        clock_mhz=round(1000 * speeds.clock_ghz, 3),
        basis=basis_of(gpu.name),
    )


def measure_work(
    kernel: Kernel,
    shape: Shape,
    arguments: Sequence[Argument],
    options: Options,
    attachment: Attachment | None = None,
) -> Work:
    gpu = gpu_for(kernel, options.gpu)
    if kernel.context.omissions:
        raise RedlabError(f"{kernel.name} cannot be estimated:\n{kernel.context.omissions[0]}")
    needs, checker = prepare(kernel, gpu)
    if isinstance(checker, ConstructingChecker):
        attachment = Attachment()
        if (report := checker.construct(arguments, options, attachment).report).verdict != "clean":
            raise RedlabError(
                f"{kernel.name} cannot be estimated, as a constructor fails:\n{report}"
            )
    shape = needs.fit(shape)
    program = checker.listing.program
    placement = place(kernel, shape, program.layout.dynamic_shared.offset, gpu)
    fitted = min(shape.resident_blocks or 0, placement.resident * gpu.multiprocessors)
    shape = dataclasses.replace(shape, resident_blocks=fitted)
    rules = turn_rules(program.kernel)
    sampler = Sampler(checker.listing, shape, arguments, options, attachment, rules)
    sample = take_sample(sampler, kernel.name)
    return _work_of_launch(program.kernel, sample, last_to_finish(sampler, sample), placement)


def _work_of_launch(
    kernel: IrKernel,
    sample: Sample,
    endings: tuple[Sample, Sample] | None,
    placement: BlockPlacement,
) -> Work:
    code = machine_code(kernel, has_frame=placement.frame_bytes != 0)
    work = work_of(code, sample, placement)
    busy = sample.without_light_blocks()
    if busy.total_blocks < _MOSTLY * sample.total_blocks:
        work = dataclasses.replace(work, busy_blocks=work_of(code, busy, placement))
    if endings:
        usual, last = (work_of(code, one, placement).longest_path for one in endings)
        work = dataclasses.replace(work, tail=last.beyond(usual))
    return work
