"""LLVM PR 235099 on real compilers: an int32 sum through the pass `acc-cg-to-gpu`."""

from typing import Any

import numpy as np

from redlab.compilers.builds import Build, Refusal
from redlab.compilers.kernel import Kernel
from redlab.compilers.loaded import load_ptx
from redlab.errors import CompileError
from redlab.model.launch import Dim3
from redlab.studies.atomics_by_destination.rules import (
    ARRAY_LENGTH,
    NOT_IMPLEMENTED,
    ReductionRegion,
    scenarios,
)
from redlab.studies.shared import recorded
from redlab.studies.shared.case import Case, whole_numbers

PASS = "func.func(acc-cg-to-gpu{device-type=nvidia})"
OUTLINE = "canonicalize,gpu-launch-sink-index-computations,gpu-kernel-outlining"
FORMS = {"scalar": False, "array": True}  # each with its `is_array`
SCENARIOS = scenarios(blocks=4, threads=64)
# With widths that are not known at compile time, one kernel serves every launch.
THREAD_ONLY = ReductionRegion(("thread",), {"block": None, "thread": None}, blocks=4)

_ADD = "#acc.reduction_operator<add>"


def source(region: ReductionRegion, is_array: bool = False) -> str:
    """The MLIR of a region, as input to the pass.

    Only the scalar form is fit to run. The array form is for seeing what the pass decides.
    """
    named = f"#acc<par_dims[{', '.join(f'{name}_x' for name in region.named)}]>"
    properties = f"<{{par_dims = {named}, reductionOperator = {_ADD}}}>"
    if is_array:
        array = f"memref<{ARRAY_LENGTH}xi32>"
        accumulate = [
            f"%partials = memref.alloca() : {array}",
            f"%length = arith.constant {ARRAY_LENGTH} : index",
            "%bounds = acc.bounds extent(%length : index)",
            f'"acc.reduction_accumulate_array"(%partials, %bounds) {properties}'
            f" : ({array}, !acc.data_bounds_ty) -> ()",
        ]
    else:
        accumulate = [
            f'"acc.reduction_accumulate"(%value, %partial) {properties} : (i32, memref<i32>) -> ()'
        ]
    loop = (
        "scf.parallel (%gang) = (%c0) to (%blocks) step (%c1) {",
        "scf.reduce } {acc.par_dims = #acc<par_dims[block_x]>}",
    )
    loop_start, loop_end = loop if region.has_block_context else ("", "")
    return recorded.fill(
        "acc_sum",
        widths="\n".join(_width(name, width) for name, width in region.widths.items()),
        launched=", ".join(f"%{name}_width" for name in region.widths),
        arguments=", ".join(f"%{name}s: index" for name in region.widths),
        indices=", ".join("index" for _ in region.widths),
        count=len(region.widths),
        accumulate="\n    ".join(accumulate),
        destination="%own_total" if region.is_private else "%total",
        loop_start=loop_start,
        loop_end=loop_end,
        named=named,
        add=_ADD,
    )


def _width(name: str, width: int | None) -> str:
    """The MLIR that declares a dimension's width: a constant, or for None a parameter."""
    value = f"%any_{name}s" if width is None else f"%{name}_count"
    constant = "" if width is None else f"  {value} = arith.constant {width} : index\n"
    dimension = f"<{{par_dim = #acc.par_dim<{name}_x>}}>"
    return f'{constant}  %{name}_width = "acc.par_width"({value}) {dimension} : (index) -> index'


def decide(build: Build, region: ReductionRegion, is_array: bool) -> dict[str, str]:
    """The accumulate and the combine that the pass emits, in the words of our model."""
    try:
        lowered = build.run_passes(source(region, is_array), PASS)
    except Refusal as refusal:
        if "not yet implemented" not in refusal.diagnostic:
            raise
        return {"accumulate": NOT_IMPLEMENTED, "diagnostic": refusal.diagnostic}
    if "acc.reduction_" in lowered:
        raise CompileError("its acc-cg-to-gpu left the reduction as it was")
    return {
        "accumulate": "all_reduce" if "gpu.all_reduce" in lowered else "nothing",
        "combine": "atomic" if "atomic" in lowered else "plain",
    }


def version() -> str:
    return recorded.record("acc_decisions")["compiler"]


def decision(scenario: str, form: str) -> dict[str, str]:
    """What `decide` gave for one of SCENARIOS when the output was recorded."""
    return recorded.record("acc_decisions")["decisions"][f"{scenario}; {form}"]


def emitted(combine: str) -> str:
    """The pass's MLIR from the all-reduce to the end of the "plain" or the "atomic" combine."""
    return recorded.record("acc_decisions")["excerpts"][combine]


def _case(kernel: Kernel, blocks: int) -> Case:
    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        return whole_numbers(blocks * block[0], np.int32), np.zeros(1, np.int32)

    return Case(kernel, arguments, lambda x, total: (total, x.sum()), blocks)


def compiled(form: str, blocks: int) -> Case:
    """A recorded kernel, for 1-D blocks. `form` is "plain", "atomic" or "atomic_guarded"."""
    return _case(recorded.kernel(f"acc_sum_{form}"), blocks)


def compile_plain(build: Build) -> str:
    return build.to_ptx(source(THREAD_ONLY), f"{PASS},{OUTLINE}")


def probe(build: Build) -> tuple[bool, str]:
    """Whether a build has the bug, and what was seen.

    No pass of MLIR lowers `acc.atomic.update`, so an atomic combine is seen but not run.
    """
    several = SCENARIOS["thread-only, several blocks"]
    faults = []
    if decide(build, several, is_array=False).get("combine") != "atomic":
        run = _case(load_ptx(compile_plain(build)), several.blocks).run(64)
        if "race" not in run.report.kinds:
            raise CompileError(f"its combine is not atomic, yet its kernel is {run.report.verdict}")
        faults.append("its plain combine races across blocks")
    if decide(build, several, is_array=True)["accumulate"] == NOT_IMPLEMENTED:
        faults.append('it answers an array reduction with "not yet implemented"')
    if faults:
        return True, f"{', and '.join(faults)}."
    return False, "its pass emits an atomic combine, and lowers the array reduction."
