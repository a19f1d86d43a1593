"""Bugs in clang's and flang's OpenMP code, and in the optimiser for it.

A front end's bug is judged from its LLVM IR, because a run needs the device runtime of the same
version, which few builds have. LLVM 22's stored IR is also run with that runtime.
"""

import dataclasses
import functools
import re
import uuid
from collections.abc import Callable

import numpy as np

from redlab._support.source_text import SourceText
from redlab.compilers.builds import Build
from redlab.compilers.cpp.request import parse_flags
from redlab.compilers.kernel import Kernel
from redlab.compilers.openmp import regions, toolchain
from redlab.compilers.openmp.front_end import compile_openmp, link_openmp
from redlab.compilers.openmp.linking import has_tools
from redlab.compilers.openmp.programs import run
from redlab.errors import CompileError
from redlab.runtime.launching import check
from redlab.studies.new_bugs.bug import (
    FOLDER,
    Bug,
    Sighting,
    function_in,
    require_compiled,
    sighting_in,
)
from redlab.studies.shared import flang_output
from redlab.studies.shared.case import CaseOutcome

MANY_TEAMS = "many_teams.c"  # shows what the dropped acquire does to OpenMP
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


def _judge_half(ir: str) -> Sighting:
    shuffle = function_in(ir, _SHUFFLE)
    for slot in re.findall(r"(%\S+) = alloca half", shuffle):
        if store := re.search(rf"store i32 \S+ ptr {re.escape(slot)},", shuffle):
            return Sighting(True, f"{store[0][:-1]}, where {slot} = alloca half")
    return Sighting(False, "nothing wider than a half is stored to its temporary")


def _judge_record(ir: str) -> Sighting:
    copy = re.search(r"llvm\.memcpy\S*\(ptr(?: align (\d+))?.*i64 7\b", function_in(ir, _COPY))
    if not copy:
        raise CompileError("the compiler copies the record in a way that redlab does not know")
    alignment = int(copy[1] or 1)
    return Sighting(alignment > 1, f"records of 7 bytes are copied with align {alignment}")


def _judge_shuffle(ir: str) -> Sighting:
    load = re.search(
        r"load i\d+, ptr \S+ align (\d+)[^\n]*\n(?:(?!.*load).*\n)*?.*__kmpc_shuffle",
        function_in(ir, _SHUFFLE),
    )
    if not load:
        raise CompileError("the compiler shuffles the value in a way that redlab does not know")
    return Sighting(int(load[1]) > 4, f"a value aligned to 4 bytes is loaded with align {load[1]}")


def _fortran_ir(build: Build, text: str) -> str:
    try:
        build.tool("flang")
    except CompileError:  # its translator gets flang 22's MLIR for another array of four integers
        return regions.without_file_ids(flang_output.ir_from(build, "histograms"))
    return front_end_ir(build, text, "small_buffer.f90")


def _judge_buffer(ir: str) -> Sighting:
    require_compiled(ir)
    if not (found := regions.regions_in(ir)):
        raise CompileError("the compiler's output has no kernel")
    size = regions.configuration_of(ir, found[0]).record_bytes
    if size == 0:  # as from MLIR 24, to which our older MLIR cannot say that the loop is parallel
        raise CompileError("the kernel states no size for its records")
    return Sighting(size < RECORD_BYTES, f"{size} bytes a team, for records of {RECORD_BYTES}")


def _host_ir(build: Build, text: str) -> str:
    options = ["-fopenmp", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"]
    return run([build.tool("clang"), *options], given=text)


def _judge_exchange(ir: str) -> Sighting:
    for exchange in re.finditer(r"cmpxchg ptr \S+ (\w+) \S+ (\w+) \S+", ir):
        if exchange[1] != exchange[2]:
            return Sighting(True, exchange[0])
    return Sighting(False, "each cmpxchg has operands of one type")


def _linked(file: str) -> Callable[[Build, str], Kernel]:
    """A bug's `compile` function that also links the device runtime, with the build's own tools."""

    def compile_with(build: Build, _: str) -> Kernel:
        compiler = toolchain.find_compiler(front_end_for(file), build.tool(front_end_for(file)))
        if not compiler.has_runtime:
            raise CompileError(f"there is no device runtime for {compiler}")
        # llvmlite would link it without OpenMPOpt, and so clear a build that has the bug.
        if not has_tools(compiler.bin_folder):
            raise CompileError(f"{compiler} has no llvm-link, opt and llc beside it")
        return compile_openmp(FOLDER / "inputs" / file, compiler=compiler.path)

    return compile_with


def launch(kernel: Kernel, teams: int, threads: int, wanted: np.ndarray) -> CaseOutcome:
    """Run a region whose one mapped variable starts at zero, and should end as `wanted`."""
    got = np.zeros_like(wanted)
    return CaseOutcome(check(kernel, teams, threads, (got,)), got, wanted)


def _judge_nested(kernel: Kernel) -> Sighting:
    outcome = launch(kernel, 1, 32, np.array([10], "int32"))
    if outcome.is_right:  # whatever else the checker finds in nested regions is another matter
        return Sighting(False, outcome.comparison, outcome)
    return sighting_in(outcome, True)


def _judge_barriers(kernel: Kernel, teams: int, total: int) -> Sighting:
    outcome = launch(kernel, teams, 128, np.array([total], "int32"))
    return sighting_in(outcome, "barrier-divergence" in outcome.report.kinds)


@functools.cache
def stored_kernel(file: str, level: int = 2) -> Kernel:
    """The stored IR of an input, linked with the device runtime."""
    source = FOLDER / "inputs" / file
    return link_openmp(FOLDER / "output" / f"{source.stem}.ll", source=source, level=level)


def _run_half() -> Sighting:
    outcome = launch(stored_kernel("half_sum.c"), 3, 64, np.array([150], "float16"))
    return Sighting(bool(np.isnan(outcome.got).all()), outcome.comparison, outcome)


def _run_record() -> Sighting:
    outcome = launch(stored_kernel("misaligned_record.c"), 3, 64, np.full(7, 10, "int8"))
    return sighting_in(outcome, "misaligned" in outcome.report.kinds)


def _run_shuffle() -> Sighting:
    outcome = launch(stored_kernel("misaligned_shuffle.c", 0), 1, 64, np.array([100], "complex64"))
    return sighting_in(outcome, "misaligned" in outcome.report.kinds)


def run_small_buffer(teams: int = 513) -> Sighting:
    """Run the stored IR of small_buffer.f90, and look for an access outside the teams' buffer.

    flang 22's output also has the bug of PR 178934, whose findings do not count here.
    """
    outcome = launch(stored_kernel("small_buffer.f90"), teams, 32, np.full(4, 250, "int32"))
    for finding in outcome.report.findings:
        if (finding.kind, finding.variable) == ("out-of-bounds", "reduction_buffer"):
            return Sighting(True, finding.message, outcome)
    return Sighting(False, "every access to the buffer is within it", outcome)


def run_many_teams(teams: int = 1025, *, is_edited: bool = False) -> Sighting:
    """Run the stored IR of many_teams.c. If `is_edited`, its atomics get their ordering back."""
    kernel = stored_kernel(MANY_TEAMS)
    outcome = launch(
        _with_acquire(kernel) if is_edited else kernel, teams, 32, np.array([40000], "int32")
    )
    return sighting_in(outcome, "race" in outcome.report.kinds)


def _with_acquire(kernel: Kernel) -> Kernel:
    """Our edit: each atomic that the back end left with no ordering gets one."""
    (ptx,) = kernel.sources
    edited = SourceText(ptx.name, re.sub(r"\batom\.(?!acq|rel)", "atom.acq_rel.", ptx.text))
    return dataclasses.replace(kernel, sources=(edited,), identity=uuid.uuid4())


HALF_SUM = Bug(
    file="half_sum.c",
    title="clang's _Float16 reduction returns NaN",
    cause="After each shuffle, the runtime's 4-byte result is stored whole into a 2-byte alloca."
    " That is undefined, and the optimiser discards the value. Arrays and structs that end in one or"
    " two odd bytes are hit too.",
    confidence="high",
    grounds="The store is in the front end's own IR, and upstream has since fixed it.",
    upstream="PR 215294",
    compile=functools.partial(front_end_ir, file="half_sum.c"),
    judge=_judge_half,
    stored_as=".ll",
    run_with_runtime=_run_half,
)
MISALIGNED_RECORD = Bug(
    file="misaligned_record.c",
    title="clang copies a 7-byte struct misaligned",
    cause="Each team's record is copied to and from the teams' buffer with align 8, whatever the"
    " struct's own alignment. The records lie 7 bytes apart.",
    confidence="high",
    grounds="The alignment is in the front end's own IR, and a GPU faults on a misaligned access.",
    compile=functools.partial(front_end_ir, file="misaligned_record.c"),
    judge=_judge_record,
    stored_as=".ll",
    run_with_runtime=_run_record,
)
MISALIGNED_SHUFFLE = Bug(
    file="misaligned_shuffle.c",
    title="clang shuffles a float _Complex with a misaligned load",
    cause="A value is shuffled in pieces of 8 bytes, which are loaded with align 8 even if the value"
    " is aligned to 4 or less.",
    confidence="high",
    grounds="The alignment is in the front end's own IR. It faults only where the variable happens"
    " to lie at such an address, as at -O0.",
    compile=functools.partial(front_end_ir, file="misaligned_shuffle.c", level=0),
    judge=_judge_shuffle,
    stored_as=".ll",
    run_with_runtime=_run_shuffle,
)
SMALL_BUFFER = Bug(
    file="small_buffer.f90",
    title="flang's buffer for the teams is too small",
    cause="For an array, each of the buffer's 1,024 records is given the size of a pointer, while"
    " the code that fills it steps by the size of the array.",
    confidence="high",
    grounds="Both sizes are in the front end's own IR, and upstream has since fixed it.",
    upstream="PR 185460",
    compile=_fortran_ir,
    judge=_judge_buffer,
    stored_as=".ll",
    run_with_runtime=run_small_buffer,
)
BOOL_ARRAY = Bug(
    file="bool_array.c",
    title="clang emits invalid IR for a reduction of a _Bool array",
    cause="The host's atomic combiner compares an i1 with an i8 in one cmpxchg. With offloading,"
    " clang then cannot read its own host IR, and stops with 'Invalid record'.",
    confidence="high",
    grounds="LLVM's own parser rejects the front end's output.",
    compile=_host_ir,
    judge=_judge_exchange,
    stored_as=".ll",
)
NESTED_PARALLEL = Bug(
    file="nested_parallel.c",
    title="OpenMPOpt loses the sum of a parallel loop inside another",
    cause="At link time, the outer reduction's private variable is replaced by its initial zero,"
    " although the inner region adds to it through a pointer. The first shuffle then sends a constant.",
    confidence="high",
    grounds="The constant is in the optimised IR, and -openmp-opt-disable removes it. LLVM's own"
    " clang-nvlink-wrapper gives the same wrong sum.",
    compile=_linked("nested_parallel.c"),
    judge=_judge_nested,
    stored_as=None,
)
FEWER_THREADS = Bug(
    file="fewer_threads.c",
    title="A reduction under num_threads meets the wrong barriers",
    cause="OpenMPOpt turns the kernel into one that all threads run. The reduction's barriers count"
    " the whole block, so the threads that num_threads leaves out meet them at other barriers.",
    confidence="medium",
    grounds="PTX leaves that undefined, and those threads go on to read a value that nobody has"
    " written yet. The sum was right in our runs.",
    compile=_linked("fewer_threads.c"),
    judge=functools.partial(_judge_barriers, teams=1, total=200),
    stored_as=None,
)
NESTED_DO = Bug(
    file="nested_do.f90",
    title="In Fortran, a parallel loop inside another gives a wrong sum",
    cause="flang passes a loop's body to the runtime as a callback. OpenMPOpt misses the region in it,"
    " and clears the kernel's flag for nested parallelism. The inner region then waits for the whole"
    " team, although only some threads reach it.",
    confidence="high",
    grounds="The flag is 1 in flang's IR and 0 in the PTX, also with LLVM's own clang-nvlink-wrapper."
    " A GPU may hang where the checker goes on to a wrong sum.",
    compile=_linked("nested_do.f90"),
    judge=_judge_nested,
    stored_as=None,
)
LAST_TEAM = Bug(
    file="last_team.f90",
    title="In Fortran, the last team's threads meet at different barriers",
    cause="flang calls the teams' reduction from inside the parallel region. With 64 teams or more,"
    " but too few to occupy a whole team, only some warps gather the records. Their barriers count"
    " the whole block, and the other warps meet them at the end of the region.",
    confidence="medium",
    grounds="PTX leaves that undefined. The sum was right in our runs.",
    compile=_linked("last_team.f90"),
    judge=functools.partial(_judge_barriers, teams=64, total=10000),
    stored_as=None,
)
