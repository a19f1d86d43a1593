"""Compile, run and judge the inputs of the OpenMP bugs.

A front end's bug is judged from its LLVM IR, because a run needs the device runtime of the same
version, which few builds have. LLVM 22's stored IR is also run with that runtime.
"""

import dataclasses
import functools
import re
import uuid
from collections.abc import Callable
from pathlib import Path

import numpy as np

from redlab._support.source_text import SourceText
from redlab.compilers.builds import Build
from redlab.compilers.cpp.request import parse_flags
from redlab.compilers.kernel import Kernel
from redlab.compilers.openmp import regions, toolchain
from redlab.compilers.openmp.front_end import link_openmp
from redlab.compilers.openmp.linking import has_tools
from redlab.compilers.openmp.programs import run
from redlab.errors import CompileError
from redlab.findings.finding import Finding
from redlab.runtime.launching import check
from redlab.studies.new_bugs.bug import (
    FOLDER,
    Sighting,
    function_in,
    require_compiled,
    sighting_in,
)
from redlab.studies.shared import flang_output
from redlab.studies.shared.case import CaseOutcome

MANY_TEAMS = "many_teams.c"  # shows what the dropped acquire does to OpenMP
BUFFER = "reduction_buffer"  # in which each team leaves its result, as one record
BUFFER_RECORDS = 1024
RECORD_BYTES = 16  # of small_buffer.f90's array

_SHUFFLE = "_omp_reduction_shuffle_and_reduce_func"
_COPY = "_omp_reduction_list_to_global_copy_func"


def front_end_for(file: str) -> str:
    return "flang" if file.endswith(".f90") else "clang"


def front_end_ir(build: Build, text: str, file: str, level: int = 2) -> str:
    """The LLVM IR that a build's clang or flang makes of a source. clang's is not yet optimised."""
    source = SourceText(file, text)
    name = front_end_for(file)
    extra = ["-Xclang", "-disable-llvm-passes"] if name == "clang" else []
    compiler = toolchain.find_compiler(name, build.tool(name))
    ir = toolchain.emit_ir(compiler, source, parse_flags(f"-O{level}"), extra=extra)
    return regions.without_file_ids(ir)


def judge_half(ir: str) -> Sighting:
    shuffle = function_in(ir, _SHUFFLE)
    for slot in re.findall(r"(%\S+) = alloca half", shuffle):
        if store := re.search(rf"store i32 \S+ ptr {re.escape(slot)},", shuffle):
            return Sighting(True, f"{store[0][:-1]}, where {slot} = alloca half")
    return Sighting(False, "nothing wider than a half is stored to its temporary")


def judge_record(ir: str) -> Sighting:
    copy = re.search(r"llvm\.memcpy\S*\(ptr(?: align (\d+))?.*i64 7\b", function_in(ir, _COPY))
    if not copy:
        raise CompileError("the compiler copies the record in a way that redlab does not know")
    alignment = int(copy[1] or 1)
    return Sighting(alignment > 1, f"records of 7 bytes are copied with align {alignment}")


def judge_shuffle(ir: str) -> Sighting:
    load = re.search(
        r"load i\d+, ptr \S+ align (\d+)[^\n]*\n(?:(?!.*load).*\n)*?.*__kmpc_shuffle",
        function_in(ir, _SHUFFLE),
    )
    if not load:
        raise CompileError("the compiler shuffles the value in a way that redlab does not know")
    return Sighting(int(load[1]) > 4, f"a value aligned to 4 bytes is loaded with align {load[1]}")


def fortran_ir(build: Build, text: str) -> str:
    try:
        build.tool("flang")
    except CompileError:  # its translator gets flang 22's MLIR for another array of four integers
        return regions.without_file_ids(flang_output.ir_from(build, "histograms"))
    return front_end_ir(build, text, "small_buffer.f90")


def judge_buffer(ir: str) -> Sighting:
    require_compiled(ir)
    if not (found := regions.regions_in(ir)):
        raise CompileError("the compiler's output has no kernel")
    size = regions.configuration_of(ir, found[0]).record_bytes
    if size == 0:  # as from MLIR 24, to which our older MLIR cannot say that the loop is parallel
        raise CompileError("the kernel states no size for its records")
    return Sighting(size < RECORD_BYTES, f"{size} bytes a team, for records of {RECORD_BYTES}")


def host_ir(build: Build, text: str) -> str:
    options = ["-fopenmp", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"]
    return run([build.tool("clang"), *options], given=text)


def judge_exchange(ir: str) -> Sighting:
    for exchange in re.finditer(r"cmpxchg ptr \S+ (\w+) \S+ (\w+) \S+", ir):
        if exchange[1] != exchange[2]:
            return Sighting(True, exchange[0])
    return Sighting(False, "each cmpxchg has operands of one type")


def linked(path: Path) -> Callable[[Build, str], Kernel]:
    """A `compile` function for one file that also links the runtime, with the build's own tools."""

    def compile_with(build: Build, text: str) -> Kernel:
        name = front_end_for(path.name)
        compiler = toolchain.find_compiler(name, build.tool(name))
        if not compiler.has_runtime:
            raise CompileError(f"there is no device runtime for {compiler}")
        # llvmlite would link it without OpenMPOpt, and so clear a build that has the bug.
        if not has_tools(compiler.bin_folder):
            raise CompileError(f"{compiler} has no llvm-link, opt and llc beside it")
        ir = toolchain.emit_ir(compiler, SourceText(path.name, text), parse_flags("-O2"))
        # The link is cached, but only for the very same IR.
        return link_openmp(regions.without_file_ids(ir), source=path, tools=compiler.bin_folder)

    return compile_with


def launch(
    kernel: Kernel, teams: int, threads: int, wanted: np.ndarray, *, trace: bool = False
) -> CaseOutcome:
    """Run a region whose one mapped variable starts at zero, and should end as `wanted`."""
    got = np.zeros_like(wanted)
    return CaseOutcome(check(kernel, teams, threads, (got,), trace=trace), got, wanted)


def count(kernel: Kernel, teams: int, threads: int, total: int) -> CaseOutcome:
    """Run a region that should count to `total`."""
    return launch(kernel, teams, threads, np.array([total], "int32"))


def judge_nested(kernel: Kernel) -> Sighting:
    outcome = count(kernel, 1, 32, 10)
    if outcome.is_right:  # whatever else the checker finds in nested regions is another matter
        return Sighting(False, outcome.comparison, outcome)
    return sighting_in(outcome, True)


def judge_barriers(kernel: Kernel, teams: int, total: int) -> Sighting:
    outcome = count(kernel, teams, 128, total)
    return sighting_in(outcome, "barrier-divergence" in outcome.report.kinds)


@functools.cache
def stored_kernel(file: str, level: int = 2) -> Kernel:
    """The stored IR of an input, linked with the device runtime."""
    source = FOLDER / "inputs" / file
    return link_openmp(FOLDER / "output" / f"{source.stem}.ll", source=source, level=level)


def run_half() -> Sighting:
    outcome = launch(stored_kernel("half_sum.c"), 3, 64, np.array([150], "float16"))
    return Sighting(bool(np.isnan(outcome.got).all()), outcome.comparison, outcome)


def launch_record(threads: int, *, trace: bool = False) -> CaseOutcome:
    kernel = stored_kernel("misaligned_record.c")
    return launch(kernel, 3, threads, np.full(7, 10, "int8"), trace=trace)


def run_record() -> Sighting:
    outcome = launch_record(64)
    return sighting_in(outcome, "misaligned" in outcome.report.kinds)


def run_shuffle() -> Sighting:
    outcome = launch(stored_kernel("misaligned_shuffle.c", 0), 1, 64, np.array([100], "complex64"))
    return sighting_in(outcome, "misaligned" in outcome.report.kinds)


def launch_small_buffer(teams: int, *, trace: bool = False) -> CaseOutcome:
    kernel = stored_kernel("small_buffer.f90")
    return launch(kernel, teams, 32, np.full(4, 250, "int32"), trace=trace)


def overrun_in(outcome: CaseOutcome) -> Finding | None:
    """The finding of an access outside the teams' buffer, if there is one."""
    for finding in outcome.report.findings:
        if (finding.kind, finding.variable) == ("out-of-bounds", BUFFER):
            return finding
    return None


def run_small_buffer(teams: int = 513) -> Sighting:
    """Run the stored IR of small_buffer.f90, and look for an access outside the teams' buffer.

    flang 22's output also has the bug of PR 178934, whose findings do not count here.
    """
    outcome = launch_small_buffer(teams)
    if overrun := overrun_in(outcome):
        return Sighting(True, overrun.message, outcome)
    return Sighting(False, "every access to the buffer is within it", outcome)


def run_many_teams(teams: int = 1025, *, is_edited: bool = False) -> Sighting:
    """Run the stored IR of many_teams.c. If `is_edited`, its atomics get their ordering back."""
    kernel = stored_kernel(MANY_TEAMS)
    outcome = count(_with_acquire(kernel) if is_edited else kernel, teams, 32, 40000)
    return sighting_in(outcome, "race" in outcome.report.kinds)


def _with_acquire(kernel: Kernel) -> Kernel:
    """Our edit: each atomic that the back end left with no ordering gets one."""
    (ptx,) = kernel.sources
    edited = SourceText(ptx.name, re.sub(r"\batom\.(?!acq|rel)", "atom.acq_rel.", ptx.text))
    return dataclasses.replace(kernel, sources=(edited,), identity=uuid.uuid4())


def _changed_kernel(ir: str, file: str, level: int = 2) -> Kernel:
    """The IR of a workaround, linked with the device runtime."""
    return link_openmp(ir, source=FOLDER / "workarounds" / file, level=level)


def run_float_sum(ir: str) -> CaseOutcome:
    return launch(_changed_kernel(ir, "half_sum.c"), 3, 64, np.array([150], "float32"))


def run_aligned_record(ir: str) -> CaseOutcome:
    counts = np.array([10] * 7 + [0], "int8")  # the last byte is padding
    return launch(_changed_kernel(ir, "misaligned_record.c"), 3, 64, counts)


def run_aligned_complex(ir: str) -> CaseOutcome:
    kernel = _changed_kernel(ir, "misaligned_shuffle.c", 0)
    return launch(kernel, 1, 64, np.array([100], "complex64"))


def run_scalar_bins(ir: str) -> CaseOutcome:
    bins = [np.zeros(1, "int32") for _ in range(4)]
    report = check(_changed_kernel(ir, "small_buffer.f90"), 513, 32, bins)
    return CaseOutcome(report, np.concatenate(bins), np.full(4, 250))


def run_int_array(ir: str) -> CaseOutcome:
    x = np.arange(64) != 33
    got = np.ones(2, "int32")
    report = check(_changed_kernel(ir, "bool_array.c"), 1, 64, (got, x))
    return CaseOutcome(report, got, x.reshape(-1, 2).all(axis=0))
