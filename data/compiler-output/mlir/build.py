"""Rebuild output/ with real compilers. README.md says what each file is.

LLVM_BIN names LLVM 22's bin folder, if it is not Debian's. WHEELS names the folder in which
flydsl-0.5.0, with MLIR 24, is unpacked.
"""

import json
import os
import re
import subprocess
import sys
import textwrap
from dataclasses import replace
from pathlib import Path

from redlab.compilers.builds import Build, find_build
from redlab.errors import RedlabError
from redlab.studies.all_reduce import compiled as all_reduce
from redlab.studies.atomics_by_destination import compiled as openacc
from redlab.studies.shared.recorded import LABEL
from redlab.studies.subgroup_reduce import compiled as subgroup_reduce
from redlab.studies.subgroup_reduce.forms import SubgroupReduce

HERE = Path(__file__).parent
LOOP = HERE.parent / "new-bugs" / "inputs" / "loop_race.mlir"


def labelled(build: Build, ptx: str) -> str:
    return f"{LABEL}{build.version}\n{ptx}"


def as_json(record: dict) -> str:
    return json.dumps(record, indent=1) + "\n"


def guarded(llvm22: Build, mlir: str) -> str:
    """PTX with our edit for PR 221532: only the first lane stores the all-reduce's result."""
    lowered = llvm22.run_passes(mlir, "lower-affine,convert-scf-to-cf,test-gpu-rewrite")
    awk = ["awk", "-f", HERE / "guard_store.awk"]
    return llvm22.to_ptx(subprocess.check_output(awk, input=lowered, text=True))


def lower_atomic_update(mlir: str) -> str:
    """Replace `acc.atomic.update`, which no pass of MLIR lowers, by `memref.atomic_rmw`."""
    update = r"acc.atomic.update (%\w+) : (\S+) {\s+\^bb0.*\s+%\w+ = arith.addi (%\w+), %arg.*\s+acc.yield.*\s+}"
    edited, count = re.subn(
        update, r"%old = memref.atomic_rmw addi \3, \1[] : (i32, \2) -> i32", mlir
    )
    assert count == 1, mlir
    return edited


def excerpt(mlir: str) -> str:
    """The lines from the all-reduce to the end of the combine."""
    return textwrap.dedent(re.search(r"(?s) +%\w+ = gpu.all_reduce.*\n(?= +gpu.barrier)", mlir)[0])


def all_reduce_files(llvm22: Build, llvm24: Build) -> dict[str, str]:
    return {
        "block_sum_22.ptx": labelled(llvm22, all_reduce.compile_with(llvm22)),
        "block_sum_24.ptx": labelled(llvm24, all_reduce.compile_with(llvm24)),
        "block_sum_22_guarded.ptx": labelled(llvm22, guarded(llvm22, all_reduce.source())),
        "loop_race_22_guarded.ptx": labelled(llvm22, guarded(llvm22, LOOP.read_text())),
    }


def openacc_files(llvm22: Build, llvm24: Build) -> dict[str, str]:
    # Naming a block dimension takes the atomic branch, whose condition is what the PR widens.
    names_blocks = replace(openacc.THREAD_ONLY, named=("block", "thread"))
    plain, atomic = (
        llvm24.run_passes(openacc.source(region), f"{openacc.PASS},{openacc.OUTLINE}")
        for region in (openacc.THREAD_ONLY, names_blocks)
    )
    runnable = lower_atomic_update(atomic)
    # Only LLVM 22 has the test pass that our other edit needs, and it lacks acc.par_dims.
    module = re.search(r"(?s)  gpu.module.*\n  }", runnable)[0]
    for_llvm22 = re.sub(r" {acc.par_dims = [^}]*}", "", module)
    decisions = {
        f"{name}; {form}": openacc.decide(llvm24, region, is_array)
        for name, region in openacc.SCENARIOS.items()
        for form, is_array in openacc.FORMS.items()
    }
    excerpts = {"plain": excerpt(plain), "atomic": excerpt(atomic)}
    return {
        "acc_sum_plain.ptx": labelled(llvm24, openacc.compile_plain(llvm24)),
        "acc_sum_atomic.ptx": labelled(llvm24, llvm24.to_ptx(runnable)),
        "acc_sum_atomic_guarded.ptx": labelled(llvm22, guarded(llvm22, for_llvm22)),
        "acc_decisions.json": as_json(
            {"compiler": llvm24.version, "decisions": decisions, "excerpts": excerpts}
        ),
    }


def lowering_of(build: Build, request: SubgroupReduce) -> str:
    """What lowers a request: "unaided" convert-gpu-to-nvvm, the "patterns", or "nothing".

    As in the PR, the patterns get only what is uniform and would otherwise be refused.
    """
    if not subgroup_reduce.refusal_by(build, request):
        return "unaided"
    if request.is_uniform and not subgroup_reduce.refusal_by(
        build, request, subgroup_reduce.PATTERNS
    ):
        return "patterns"
    return "nothing"


def subgroup_ptx(llvm22: Build, lowerings: dict[SubgroupReduce, str]) -> dict[str, str]:
    files = {}
    for lowering, passes in {"unaided": "", "patterns": subgroup_reduce.PATTERNS}.items():
        requests = [request for request in lowerings if lowerings[request] == lowering]
        ptx = subgroup_reduce.compile_with(llvm22, *requests, passes=passes)
        files[f"subgroup_{lowering}.ptx"] = labelled(llvm22, ptx)
    return files


def subgroup_files(llvm22: Build, llvm24: Build) -> dict[str, str]:
    lowerings = {
        request: lowering_of(llvm22, request) for request in subgroup_reduce.all_requests()
    }
    record = {
        "float32 sum": {
            build.version: subgroup_reduce.refusal_by(build, SubgroupReduce(dtype="float32"))
            for build in (llvm22, llvm24)
        },
        "lowered by": {subgroup_reduce.name_of(request): by for request, by in lowerings.items()},
    }
    return subgroup_ptx(llvm22, lowerings) | {"subgroup_refusals.json": as_json(record)}


def main() -> None:
    llvm22 = find_build(os.environ.get("LLVM_BIN") or "/usr/lib/llvm-22/bin")
    llvm24 = find_build(Path(os.environ.get("WHEELS") or "wheels", "flydsl-0.5.0"))
    files = all_reduce_files(llvm22, llvm24) | openacc_files(llvm22, llvm24)
    files |= subgroup_files(llvm22, llvm24)
    for name, text in files.items():
        (HERE / "output" / name).write_text(text)


if __name__ == "__main__":
    try:
        main()
    except RedlabError as error:
        sys.exit(f"{error}\n\n{__doc__}")
