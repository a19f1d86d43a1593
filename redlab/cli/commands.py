"""The `redlab` command."""

import argparse
import contextlib
import gc
import io
import os
import shlex
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NoReturn

import redlab
from redlab._support.garbage import collector_paused
from redlab._support.signals import on_termination
from redlab._support.terminal import PrintableStream, printable, printable_line
from redlab.cli.status import (
    BAD_INPUT,
    CLEAN,
    FINDINGS,
    INCOMPLETE,
    INTERRUPTED,
    status_of,
    tell,
    telling_warnings,
)
from redlab.errors import RedlabError
from redlab.model.gpus import GPUS

_STATUS = "exit status: 0 clean, 1 findings, 2 bad input, 3 incomplete"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise RedlabError(f"{message} (see {self.prog} --help)")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status.

    Without `argv` this is the whole program, and the process ends with it.
    """
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding.lower() != "utf-8":
        sys.stdout.reconfigure(errors="backslashreplace")  # findings quote source lines
    try:
        words = list(sys.argv[1:] if argv is None else argv)
        given = _parse(words)
        given.words = words
        given.owns_process = argv is None
        return given.command(given)
    except (RedlabError, OSError) as error:
        tell(str(error))
        return BAD_INPUT
    except KeyboardInterrupt:
        tell("interrupted")
        return INTERRUPTED


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = _parser()
    # What follows a script is its own. argparse would drop a `--` there, and refuse a `--max`.
    for end in range(2, len(argv)) if argv[:1] == ["run"] else ():
        with contextlib.suppress(RedlabError):
            given = parser.parse_args(argv[:end])
            given.arguments = argv[end:]
            return given
    return parser.parse_args(argv)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="redlab", description="Check GPU kernels without a GPU.")
    parser.add_argument("--version", action="version", version=f"redlab {redlab.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Any, epilog: str = "") -> argparse.ArgumentParser:
        about = function.__doc__
        added = commands.add_parser(
            function.__name__[1:], help=about, description=about, epilog=epilog
        )
        added.set_defaults(command=function)
        return added

    check = command(_check, _STATUS)
    _add_launch(check)
    check.add_argument("--json", action="store_true", help="print the report as JSON")
    _add_page(check)
    _add_options(check)

    estimate = command(
        _estimate, "exit status: 0 estimated, 2 bad input or a launch that cannot run"
    )
    _add_launch(estimate)
    estimate.add_argument("--json", action="store_true", help="print the estimate as JSON")
    estimate.add_argument(
        "--clock-mhz", metavar="MHZ", help="the clock of the cores (default: the GPU's highest)"
    )
    _add_options(estimate)

    run = command(_run, _STATUS)
    run.add_argument("--json", type=Path, metavar="FILE", help="also write all reports here")
    _add_page(run)
    run.add_argument(
        "--baseline", type=Path, metavar="FILE", help="accept the findings listed here"
    )
    run.add_argument(
        "--update-baseline", action="store_true", help="write this run's findings to the baseline"
    )
    _add_options(run)
    run.add_argument(
        "--every-launch",
        action="store_true",
        help="also run the launches that repeat an earlier one",
    )
    _add_compiler_options(run.add_argument_group("for a source that is to be built"))
    run.add_argument(
        "script", metavar="FILE", help="a .py, .cu, .c, .cpp, .f90 or .mlir file, or an executable"
    )
    run.add_argument("arguments", nargs=argparse.REMAINDER, help="for the program")

    report = command(
        _report, "exit status: 0 passed, 1 a notebook failed, 2 bad input, 3 one named was not run"
    )
    report.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a path, or the name of one of redlab's (default: all of those)",
    )
    report.add_argument(
        "--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports"
    )
    report.add_argument(
        "-p",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="a parameter, for each notebook that has it",
    )
    report.add_argument(
        "-f", type=Path, action="append", default=[], metavar="YAML", help="a file of parameters"
    )

    command(_init).add_argument("folder", type=Path, metavar="DIR")
    command(_fetch)
    command(_doctor)
    return parser


def _add_page(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--html",
        type=Path,
        metavar="FILE",
        help="also write a page with the findings, on which to step through the run",
    )


def _add_launch(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--entry", "--kernel", metavar="NAME", help="which kernel, if there are several"
    )
    parser.add_argument("--grid", default="1", help="blocks, as 4 or 4x2 (default 1)")
    parser.add_argument("--block", default="32", help="threads a block, as 96 or 32x3 (default 32)")
    parser.add_argument("--cluster", help="blocks a cluster, as 4 or 2x2, unless the kernel says")
    parser.add_argument("--shared-bytes", default="0", metavar="N", help="dynamic shared memory")
    parser.add_argument(
        "--arg",
        "-a",
        action="append",
        default=[],
        help="once for each parameter: an array such as f32[1024], i32[4,threads]=arange or"
        " f64[n]=0; data.npy; or a scalar such as 7, 0.5 or i32=7. Sizes may use threads, warps,"
        " blocks and n (all threads). Fills are random (the default), zeros, ones, arange, a number,"
        " or empty (never written). A struct is {f32[n], i32=7}, a table of pointers &{f32[4], f32[4]}",
    )
    parser.add_argument(
        "--symbol",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="set a __constant__ or __device__ variable, as in weights=f32[4]=ones",
    )
    parser.add_argument("--pipeline", metavar="PASSES", help="for MLIR: passes to run first")
    _add_compiler_options(parser.add_argument_group("for CUDA C++ and OpenMP"))


def _add_compiler_options(group: Any) -> None:
    def add(flag: str, prefix: str, metavar: str, about: str) -> None:
        group.add_argument(
            flag,
            dest="compiler_options",
            action="append",
            default=[],
            type=lambda value: prefix + value,
            metavar=metavar,
            help=about,
        )

    add("-I", "-I", "DIR", "a folder of headers")
    add("-D", "-D", "NAME[=VALUE]", "a macro")
    add("--include", "--pre-include=", "FILE", "a header to read first")
    add("--compiler-option", "", "OPTION", "any other, as in --compiler-option=-std=c++20")


def _add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=_integer, metavar="N", help="use hostile schedule N")
    parser.add_argument(
        "--schedules",
        type=_integer,
        metavar="N",
        help="try N schedules in all (default: also the reverse, where it matters)",
    )
    parser.add_argument(
        "--strict",
        action="store_true",
        help="excuse nothing, and make every warning about a race or a barrier an error",
    )
    parser.add_argument(
        "--gpu", metavar="NAME", help=f"whose limits and compile target apply: {', '.join(GPUS)}"
    )
    parser.add_argument(
        "--stack-bytes", type=_integer, metavar="N", help="for alloca and recursion (default 1024)"
    )
    parser.add_argument(
        "--max-steps", type=_integer, metavar="N", help="instructions that a warp may run"
    )
    parser.add_argument(
        "--max-memory", type=_integer, metavar="BYTES", help="for the checker's own records"
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="WHAT",
        help="accept findings of a kind, or at file.py:line",
    )


def _integer(text: str) -> int:
    from redlab.model.typed_input import parse_integer

    try:
        return parse_integer(text, "the value", -(2**64), 2**64)
    except RedlabError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _options(given: argparse.Namespace) -> dict[str, Any]:
    from redlab.model.options import OPTION_NAMES

    return {name: getattr(given, name) for name in OPTION_NAMES}


@contextlib.contextmanager
def _quick_start(given: argparse.Namespace) -> Iterator[None]:
    """Spare a process that only loads modules, checks one launch and ends what it has no use for."""
    if not given.owns_process or Path(given.file).suffix == ".py":
        yield
        return
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its threads would spin on every core
    with collector_paused():
        yield
        gc.freeze()  # or Python's exit would walk all objects, several times


def _check(given: argparse.Namespace) -> int:
    """Check a kernel in a .py, .cu, .cuh, .c, .f90, .ptx or .mlir file."""
    if given.html is None:
        with _quick_start(given):
            return status_of([_launch(given, "check").verdict])

    from redlab.cli.page_file import PageFile
    from redlab.findings.report import summary

    page = PageFile(given.html, given.file, shlex.join(["redlab", *given.words]), {})
    with page.awaited():
        report = _launch(given, "check", str(page.recorder.folder))
        status = status_of([report.verdict])
        page.write(status, [summary(report)], [report])
    return status


def _estimate(given: argparse.Namespace) -> int:
    """Estimate a kernel's time on a GPU, from a sample of its blocks. It gives no verdict."""
    _launch(given, "estimate", clock_mhz=given.clock_mhz)
    return CLEAN


def _launch(given: argparse.Namespace, method: str, trace_folder: str = "", **settings: Any) -> Any:
    """Print and return what a method of `DescribedLaunch` gives."""
    from redlab.inputs.argument_descriptions import DescribedLaunch
    from redlab.inputs.kernel_files import load_kernel
    from redlab.model.typed_input import parse_shape
    from redlab.runtime.recording import recording_into

    block = parse_shape(given.block)
    # Whatever the file or the kernel prints must not spoil the JSON.
    output = PrintableStream(sys.stderr if given.json else sys.stdout)
    with contextlib.redirect_stdout(output), telling_warnings():
        kernel = load_kernel(
            given.file, given.entry, given.pipeline, options=given.compiler_options, gpu=given.gpu
        )
        launch = DescribedLaunch(
            kernel,
            given.arg,
            given.grid,
            given.shared_bytes,
            given.symbol,
            cluster=given.cluster,
            **_options(given),
        )
        with recording_into(trace_folder):
            result = getattr(launch, method)(block, **settings)
    print(result.to_json() if given.json else result)
    return result


def _run(given: argparse.Namespace) -> int:
    """Run a whole program, with every launch on the checker."""
    from redlab.cli.run_command import run

    return run(given, _options(given))


def _report(given: argparse.Namespace) -> int:
    """Run notebooks, and write an HTML page for each, with an index."""
    from redlab.batch.notebook_runs import build_report
    from redlab.batch.selection import select
    from redlab.batch.values import read_parameters

    tasks = select(given.notebooks, read_parameters(given.f, given.p))
    with on_termination(signal.default_int_handler):
        results = build_report(tasks, given.out)
    print(printable_line(f"wrote {given.out / 'index.html'}"))
    if any(result.failure for result in results):
        return FINDINGS
    was_asked_for = bool(given.notebooks)
    return INCOMPLETE if was_asked_for and any(result.lack for result in results) else CLEAN


def _init(given: argparse.Namespace) -> int:
    """Copy redlab's notebooks into a folder, for editing."""
    from redlab.batch.selection import copy_notebooks

    written, kept = copy_notebooks(given.folder)
    for path in kept:
        print(printable_line(f"kept {path}, which was there already"))
    command = printable_line(shlex.join(["jupyter", "lab", str(given.folder)]))
    print(f"copied {len(written)} notebooks; open them with: {command}")
    return CLEAN


def _fetch(given: argparse.Namespace) -> int:
    """Download LLVM's OpenMP device runtime into redlab's cache, with pip. It installs nothing."""
    from redlab.compilers.openmp.device_runtime import fetch_runtime

    print(printable_line(f"the OpenMP device runtime is at {fetch_runtime()}"))
    return CLEAN


def _doctor(given: argparse.Namespace) -> int:
    """Say which compilers and devices were found, and what to do about the rest."""
    from redlab.runtime.installation import examine, versions

    print(", ".join(f"{name} {version}" for name, version in versions().items()))
    for part in examine():
        state = "found" if part.is_found else "missing"
        print(printable(f"{part.name:<10} {state:<8} for {part.purpose}: {part.detail}"))
    return CLEAN
