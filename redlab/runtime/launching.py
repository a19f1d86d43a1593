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
from redlab.model.arrays import Argument, EmptyArray
from redlab.model.empty_arrays import allocations_of
from redlab.model.footprints import Attachment
from redlab.model.gpus import DEFAULT_GPU, Gpu
from redlab.model.launch import Options, Schedule, Shape, parse_options, parse_shape
from redlab.model.launch_arguments import pointed_arrays
from redlab.runtime.constructors import checker_type
from redlab.runtime.launch_limits import Needs
from redlab.runtime.watching import WatchedLaunch, current_watcher, with_defaults

Dimensions = int | Sequence[int]

_prepared: weakref.WeakKeyDictionary[Kernel, dict[Gpu, tuple[Needs, Checker]]]
_prepared = weakref.WeakKeyDictionary()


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
    **options: Any,
) -> Report:
    """Run a `@cuda.jit` function or a loaded kernel in the checker, and report what it found.

    NumPy arrays and CPU tensors stand for device arrays, and are updated in place. For a loaded
    kernel, a tuple fills a struct and a list is a table of pointers. `symbols` sets `__constant__`
    and `__device__` variables by name, and reads them back. `cluster` groups the blocks, for a
    kernel that does not say how. `trace=True` records the run, for pictures. The options are:

    seed: None for the friendly schedule, or an integer for a repeatable hostile one.
    schedules: how many schedules to try. By default the reverse order follows the given one
        where findings can depend on it. Findings are merged; arrays and counters are the first's.
    strict: if True, nothing is excused, and warnings about races and barriers are errors.
    gpu: "h100" (the default), "h100-pcie", "gh200" or "a100": the limits and the compile target.
    stack_bytes: a thread's stack for `alloca` and recursion (1024).
    ignore: known findings to accept, by kind, by line number or as "file.py:41".
    max_steps: instructions that a warp may run (20 million).
    max_memory: bytes that the checker may use for its own records (8 GiB).

    A kernel or a launch that a GPU would refuse raises a RedlabError, and no array is touched.
    """
    options = with_defaults(options)
    shape = parse_shape(grid, block, shared_bytes, cluster)
    settings = parse_options(options)
    compiled, arguments = bind(kernel, args, settings.gpu, shape=shape)
    arguments += bind_symbols(compiled, symbols)
    return launch(compiled, shape, arguments, settings, trace=trace)[0]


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
    return front_end.bind(kernel, args, shape, gpu)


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
) -> tuple[Report, BaseException | None]:
    """Also returns the exception that a kernel compiled with `debug=True` raised.

    A launch `on_copies` leaves the arrays as they are, and prints nothing.
    """
    needs, checker = prepare(kernel, options.gpu)
    own = Schedule(options.seed, is_extra=on_copies)
    watcher = current_watcher()
    given_shape = shape
    shape = needs.fit(shape)
    if watcher and not on_copies:
        own = watcher.schedule or own
        watcher.starts(WatchedLaunch(kernel, given_shape, arguments, options, attachment))
    allocations = [*allocations, *allocations_of(array for _, array in pointed_arrays(arguments))]

    def run(
        schedule: Schedule, known_races: Collection[tuple[str, int]] = ()
    ) -> tuple[Outcome, BaseException | None]:
        outcome = checker.launch(
            shape,
            arguments,
            options,
            schedule,
            allocations=allocations,
            attachment=attachment,
            trace=trace and not schedule.is_extra,
            stop=stop,
            follower=watcher.follower if watcher and not schedule.is_extra else None,
            known_races=known_races,
        )
        return outcome, _note_exception(kernel, outcome.variables, outcome.report, options)

    def run_again(schedule: Schedule, known_races: Collection[tuple[str, int]] = ()) -> Report:
        return run(dataclasses.replace(schedule, is_extra=True), known_races)[0].report

    outcome, exception = run(own)
    report = outcome.report
    # A run that was cut short is not clean anyway, and may have taken all of `max_steps`.
    others = extra_schedules(options, own, outcome.depends_on_order and report.is_complete)
    if others or (options.has_baseline and report.findings):
        with outcome.journal.undone():
            merge_into(report, [(schedule, run_again(schedule)) for schedule in others])
            for schedule in (own, *others) if options.has_baseline and report.is_complete else ():
                uncover_races(report, functools.partial(run_again, schedule))
    if not on_copies:
        outcome.commit()
    _note_omissions(kernel, report, options)
    report._resources = functools.partial(
        resources,
        kernel.sources,
        kernel.entry,
        shape.block_threads,
        shape.shared_bytes,
        kernel.max_registers,
        options.gpu,
    )
    if watcher:
        watcher.ends(report, on_copies)
    if report.output and not on_copies:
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
    """Numba leaves the first exception's code and thread in global variables."""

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
