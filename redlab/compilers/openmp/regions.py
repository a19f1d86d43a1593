"""The target regions in a front end's LLVM IR, and what each asks of its launch."""

import collections
import re
from dataclasses import dataclass

from redlab.compilers.entries import undecided
from redlab.errors import CompileError, EntryError
from redlab.ptx.names import readable_name

# The two numbers stand for the file's device and inode.
_FILE_ID = re.compile(r"(?<!;)__omp_offloading_[0-9a-f]+_[0-9a-f]+_")
_PREFIX = "__omp_offloading_0_0_"
_KERNEL = re.compile(rf'^define weak[^@\n]* void @"?({_PREFIX}(\S+?)_l(\d+)(_\d+)?)"?\(', re.M)


@dataclass(frozen=True)
class TargetRegion:
    symbol: str
    function: str  # the host's function that has the region
    line: int  # of its directive
    name: str  # as `entry` takes it


@dataclass(frozen=True)
class Configuration:
    """What a region's kernel environment says of its launch. None stands for no limit."""

    max_threads: int | None
    max_teams: int | None
    record_bytes: int  # a team's part of the reduction buffer
    records: int | None  # how many parts the buffer has, where that is not one for each team


def without_file_ids(ir: str) -> str:
    """Take the file's device and inode out of the IR, so that it depends on the source alone."""
    ir = _FILE_ID.sub(_PREFIX, ir)
    # In a string constant, whose length is part of its type
    ir = re.sub(r"(?<=;__omp_offloading_)[\da-f]+_[\da-f]+_", lambda ids: "0" * len(ids[0]), ir)
    return re.sub(r'= !\{i32 0, i32 -?\d+, i32 -?\d+, !"', '= !{i32 0, i32 0, i32 0, !"', ir)


def regions_in(ir: str) -> list[TargetRegion]:
    found = [
        (symbol, _function_name(function, is_fortran(ir)), int(line), repeat)
        for symbol, function, line, repeat in _KERNEL.findall(ir)
    ]
    found.sort(key=lambda region: region[2])
    counts = collections.Counter(function for _, function, _, _ in found)
    places = collections.Counter((function, line) for _, function, line, _ in found)
    regions = []
    for symbol, function, line, _ in found:
        name = function if counts[function] == 1 else f"{function}:{line}"
        # The instances of a template share their line.
        regions.append(
            TargetRegion(symbol, function, line, name if places[function, line] == 1 else symbol)
        )
    return regions


def is_fortran(ir: str) -> bool:
    return bool(re.search(r"flang version|DW_LANG_Fortran|FIRModule", ir))


def front_end_version(ir: str) -> int:
    """The major version of the clang or flang that wrote the IR, or 0 if the IR does not say."""
    match = re.search(r"(?:clang|flang) version (\d+)", ir)
    return int(match[1]) if match else 0


def region_name(symbol: str) -> str | None:
    """What to call a whole program's kernel, as in "main:12", or None if it is no target region."""
    match = re.fullmatch(r"__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\d+)(?:_\d+)?", symbol)
    return match and f"{_function_name(match[1], match[1].startswith('_Q'))}:{match[2]}"


def _function_name(symbol: str, is_fortran: bool) -> str:
    if not is_fortran:
        return readable_name(symbol)
    if symbol == "_QQmain":
        return "main"
    # flang marks the parts of a name with capitals, and the procedure's own comes last.
    return symbol.rpartition("P")[2] if symbol.startswith("_Q") else symbol.removesuffix("_")


def choose_region(ir: str, wanted: str | None, file: str, text: str = "") -> TargetRegion:
    """The region that `wanted` names: by its function, its directive's line, or both ("main:12")."""
    regions = regions_in(ir)
    if not regions:
        raise EntryError(f"{file} has no OpenMP target region")
    matches = regions
    if wanted is not None:
        key = re.sub(r"\s+", "", wanted)
        if is_fortran(ir) and key not in (region.symbol for region in regions):
            key = key.lower()
            if program := re.search(r"^\s*program\s+(\w+)", text, re.I | re.M):
                key = re.sub(rf"^{program[1].lower()}(?=:|$)", "main", key)
        matches = [
            r
            for r in regions
            if key in (r.symbol, r.function, str(r.line), f"{r.function}:{r.line}")
        ]
    if len(matches) == 1:
        return matches[0]
    problem = "several target regions" if matches else "no target region"
    names = [region.name for region in matches or regions]
    raise undecided(file, problem, wanted, names, are_matches=bool(matches))


def configuration_of(ir: str, region: TargetRegion) -> Configuration:
    pattern = rf'^@"?{re.escape(region.symbol)}_kernel_environment"? = .*?{{ (i8 -?\d[^}}]*)}}'
    match = re.search(pattern, ir, re.M)
    fields = [int(number) for number in re.findall(r"i32 (-?\d+)", match[1])] if match else []
    if len(fields) not in (5, 6):
        raise CompileError(f"{region.name} has no kernel environment of a form that redlab knows")
    _, threads, min_teams, teams, record_bytes, *records = fields
    if min_teams == -1:  # it has no teams construct
        teams = 1
    return Configuration(
        threads if threads > 0 else None,
        teams if teams > 0 else None,
        record_bytes,
        records[0] if records else None,
    )
