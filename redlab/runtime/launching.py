"""Check one launch of a kernel."""

import dataclasses
import functools
import os
import threading
import weakref
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from redlab.compilers.front_ends import require_front_end
from redlab.compilers.kernel import Kernel
from redlab.compilers.nvidia.resources import resources
from redlab.compilers.symbols import bind_symbols
from redlab.errors import RedlabError
from redlab.findings import Finding, Report, Site
from redlab.lockstep.checker import Checker, Outcome
from redlab.lockstep.schedules import extra_schedules, merge_into, uncover_races
from redlab.model.arrays import EmptyArray
from redlab.model.empty_arrays import allocations_of
from redlab.model.footprints import Attachment
from redlab.model.gpus import DEFAULT_GPU, Gpu
from redlab.model.launch import Dimensions, Schedule, Shape, launch_shape
from redlab.model.launch_arguments import Argument, pointed_arrays
from redlab.model.options import AMBIENT, Ambient, Ignore, Options, takes_options
from redlab.runtime.constructors import checker_type
from redlab.runtime.launch_limits import Needs, gpu_for
from redlab.runtime.recording import current_recorder
from redlab.runtime.sessions import ambient_options
from redlab.runtime.watching import WatchedLaunch, current_watcher

_prepared: weakref.WeakKeyDictionary[Kernel, dict[Gpu, tuple[Needs, Checker]]]
_prepared = weakref.WeakKeyDictionary()


@takes_options
def check(
    kernel: Any,
    grid: Dimensions,
    block: Dimensions,
    args: Sequence[Any],
    *,
    shared_bytes: int = 0,
    cluster: Dimensions | None = None,
    symbols: Mapping[str, Any] | None = None,
    trace: bool = False,
    seed: int | None | Ambient = AMBIENT,
    schedules: int | None | Ambient = AMBIENT,
    strict: bool | Ambient = AMBIENT,
    gpu: str | Ambient = AMBIENT,
    stack_bytes: int | Ambient = AMBIENT,
    ignore: Ignore | Ambient = AMBIENT,
    max_steps: int | Ambient = AMBIENT,
    max_memory: int | Ambient = AMBIENT,
) -> Report:
    """Run one launch of a kernel in the checker, and report what it found.

    The options are the parameters from `seed` on. One that is left out takes its value from the
    open `checking()` block, or outside one the default that is given here.

    Args:
        kernel: A `@cuda.jit` or `@triton.jit` function, or a `Kernel` from one of the loaders.
        grid: The number of blocks, as an integer or a tuple of up to three.
        block: The number of threads in a block, in the same form.
        args: The kernel's arguments. NumPy arrays and CPU tensors stand for device arrays, and are
            updated in place. For a loaded kernel, a tuple fills a struct and a list is a table of
            pointers.
        shared_bytes: The dynamic shared memory of each block.
        cluster: The number of blocks in a cluster, for a kernel that does not say.
        symbols: Values for `__constant__` and `__device__` variables, by name. Arrays among them
            are read back after the launch.
        trace: Whether to record the run, for the explorer and for pictures.
        seed: None (the default) for the friendly schedule, or an integer for a repeatable hostile
            one.
        schedules: How many schedules to try. With None (the default), the reverse order follows
            the given one where findings can depend on it. Findings are merged; arrays and counters
            come from the first.
        strict: True excuses nothing, and makes every warning about a race or a barrier an error.
            The default is False.
        gpu: The GPU whose limits apply, and that kernels are compiled for: "h100" (the default),
            "h100-pcie", "gh200", "h200", "a100", "b200", "t4", "l4", "rtx3090", "rtx4090" or
            "rtx5090". If none is named, PTX for a newer GPU gets that one's limits.
        stack_bytes: A thread's stack for `alloca` and recursion. The default is 1024.
        ignore: Known findings to accept, by kind, by line number or as "file.py:41".
        max_steps: The instructions that a warp may run. The default is 20 million.
        max_memory: The bytes that the checker may use for its own records. The default is 8 GiB.

    Returns:
        The launch's verdict, findings and counters.

    Raises:
        RedlabError: An argument is bad, or a GPU would refuse the kernel or the launch. No array
            has been touched.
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
    shape = launch_shape(grid, block, shared_bytes, cluster)
    compiled, arguments = bind(kernel, args, options.gpu, shape=shape)
    arguments += bind_symbols(compiled, symbols)
    return launch(compiled, shape, arguments, options, trace=trace)[0]


def bind(
    kernel: Any, args: Sequence[Any], gpu: Gpu = DEFAULT_GPU, *, shape: Shape
) -> tuple[Kernel, list[Argument]]:
    """Compile if need be, and turn the arguments into the kernel's parameters."""
    front_end = require_front_end(kernel)
    if isinstance(args, Mapping) and getattr(front_end, "TAKES_NAMES", False):
        args = (args,)
    if not isinstance(args, tuple | list):
        raise RedlabError(
            f"args must be a tuple of the kernel's arguments, not {type(args).__name__}"
        )
    compiled, arguments = front_end.bind(kernel, args, shape, gpu)
    return compiled.for_gpu(gpu), arguments


def launch(
    kernel: Kernel,
    shape: Shape,
    arguments: Sequence[Argument],
    options: Options,
    *,
    allocations: Sequence[EmptyArray] = (),
    attachment: Attachment | None = None,
    trace: bool = False,
    stop: threading.Event | None = None,
    on_copies: bool = False,
    prints: bool = True,
) -> tuple[Report, BaseException | None]:
    """Run a bound kernel under each schedule that its options ask for.

    Returns the report, and the exception that a kernel compiled with `debug=True` raised, if any.
    A launch `on_copies` leaves the arrays as they are, and prints nothing.
    """
    if (gpu := gpu_for(kernel, options.gpu)) is not options.gpu:
        options = dataclasses.replace(options, gpu=gpu)
    needs, checker = prepare(kernel, gpu)
    own = Schedule(options.seed, is_extra=on_copies)
    watcher = current_watcher()
    given_shape = shape
    shape = needs.fit(shape)
    if watcher and not on_copies:
        own = watcher.schedule or own
    if watcher and (watcher.sees_copies or not on_copies):
        watcher.starts(WatchedLaunch(kernel, given_shape, arguments, options, attachment))
    recorder = current_recorder()
    if recorder or (attachment and attachment.wants_undoing):
        own = dataclasses.replace(own, may_be_repeated=True)
    allocations = [*allocations, *allocations_of(array for _, array in pointed_arrays(arguments))]

    def run(
        schedule: Schedule, known_races: Collection[tuple[str, int]] = (), trace: bool = False
    ) -> tuple[Outcome, BaseException | None]:
        outcome = checker.launch(
            shape,
            arguments,
            options,
            schedule,
            allocations=allocations,
            attachment=attachment,
            trace=trace,
            stop=stop,
            follower=watcher.follower if watcher and not schedule.is_extra else None,
            known_races=known_races,
        )
        return outcome, _note_exception(kernel, outcome.variables, outcome.report, options)

    def run_again(schedule: Schedule, known_races: Collection[tuple[str, int]] = ()) -> Report:
        return run(dataclasses.replace(schedule, is_extra=True), known_races)[0].report

    def trace_again(schedule: Schedule) -> Report:
        return run(dataclasses.replace(schedule, is_extra=True), trace=True)[0].report

    outcome, exception = run(own, trace=trace and not own.is_extra)
    report = outcome.report
    # A run that was cut short is not clean anyway, and may have taken all of `max_steps`.
    others = extra_schedules(options, own, outcome.depends_on_order and report.is_complete)
    if (
        others
        or (options.has_baseline and report.findings)
        or (recorder and recorder.wants(report))
    ):
        with outcome.journal.undone():
            merge_into(report, [(schedule, run_again(schedule)) for schedule in others])
            if options.has_baseline and report.is_complete:
                for schedule in (own, *others):
                    uncover_races(report, functools.partial(run_again, schedule))
            if recorder and recorder.wants(report):
                recorder.record(report, [own, *others], trace_again)
    if not on_copies:
        outcome.commit()
        if attachment and attachment.wants_undoing:
            attachment.undone = outcome.journal.undone
    _note_omissions(kernel, report, options)
    report._resources = functools.partial(
        resources,
        kernel.sources,
        kernel.entry,
        shape.block_threads,
        shape.shared_bytes,
        kernel.max_registers,
        options.gpu,
        is_one_of_many=kernel.loaded_module is not None,
    )
    if watcher:
        watcher.ends(report, on_copies)
    if report.output and prints and not on_copies:
        print(report.output, end="", flush=True)
    return report, exception


def _note_omissions(kernel: Kernel, report: Report, options: Options) -> None:
    for finding in kernel.context.omissions:
        is_ignored = any(rule.accepts(finding) for rule in options.ignore)
        (report.ignored if is_ignored else report.findings).append(finding)
        report.is_complete = False


def _note_exception(
    kernel: Kernel, variables: dict[str, bytes], report: Report, options: Options
) -> BaseException | None:
    raised = _raised(kernel, variables) if kernel.exceptions else None
    if raised is None:
        return None
    finding, exception = raised
    is_ignored = any(rule.accepts(finding) for rule in options.ignore)
    (report.ignored if is_ignored else report.findings).insert(0, finding)
    report.is_complete = False
    return exception


def prepare(kernel: Kernel, gpu: Gpu) -> tuple[Needs, Checker]:
    gpu = gpu_for(kernel, gpu)
    by_gpu = _prepared.setdefault(kernel, {})
    if gpu not in by_gpu:
        needs = Needs(kernel, gpu)
        module = dataclasses.replace(kernel.module, is_valid=needs.is_valid)
        checker = checker_type(module)(
            kernel.name, module, kernel.entry, kernel.context, needs.reach
        )
        by_gpu[gpu] = needs, checker
    return by_gpu[gpu]


def _raised(kernel: Kernel, variables: dict[str, bytes]) -> tuple[Finding, BaseException] | None:
    """The kernel's first exception, whose code and thread Numba leaves in global variables."""

    def read(name: str) -> int:
        return int.from_bytes(variables.get(f"{kernel.entry}__{name}__", b""), "little")

    variable = kernel.error_variable or f"{kernel.entry}__errcode__"
    code = int.from_bytes(variables.get(variable, b""), "little")
    if not code:
        return None
    kind, args, place = kernel.exceptions.get(code, (SystemError, ("unknown error",), None))
    kind = kind or Exception
    args = args or ()
    thread, block = ((read(f"{n}x"), read(f"{n}y"), read(f"{n}z")) for n in ("tid", "ctaid"))
    function, file, line = place or kernel.exceptions[0][2] or ("", "", 0)
    file = file if file.startswith("<") else os.path.abspath(file)
    site = Site(file, line, kernel.context.text_of(file, line), access="trap")
    if not kernel.error_variable:
        note = f"thread {thread} of block {block} raises it"
        site = dataclasses.replace(site, thread=thread, block=block, note=note)
    message = f"the kernel raises {kind.__name__}{f': {args[0]}' if args else ''}"
    finding = Finding("trap", "error", message, (site,), "a launch on a GPU raises this exception")
    if kernel.error_variable:  # nothing but the code is recorded
        return finding, kind(f"raised in kernel {function!r}")

    # The same words as Numba's, because tests of unchanged programs match them.
    prefix = f"In function {function!r}, file {file}, line {line}, " if place else ""
    prefix += f"tid={list(thread[::-1])} ctaid={list(block[::-1])}"
    return finding, kind(f"{prefix}: {args[0]}" if args else prefix, *args[1:])
