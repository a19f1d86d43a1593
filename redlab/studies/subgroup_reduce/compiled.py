"""LLVM PR 209098 on real compilers: `gpu.subgroup_reduce` in each of its forms."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from redlab.compilers.builds import Build, Refusal
from redlab.compilers.kernel import Kernel
from redlab.compilers.loaded import load_ptx
from redlab.errors import CompileError
from redlab.model.launch import MAX_BLOCK_THREADS, Dim3
from redlab.runtime.shape_table import ShapeRow, shape_table
from redlab.studies.shared import recorded
from redlab.studies.shared.case import Case
from redlab.studies.subgroup_reduce import forms
from redlab.studies.subgroup_reduce.forms import REFUSED, SubgroupReduce

if TYPE_CHECKING:
    import pandas as pd

# The PR calls these patterns from convert-gpu-to-nvvm. Until then only this test pass does.
PATTERNS = "test-gpu-subgroup-reduce-lowering{expand-to-shuffles},convert-vector-to-llvm"
WRONG = "wrong answer"
FOLDED = "folded away"


def _operation(request: SubgroupReduce) -> str:
    if request.op in ("min", "max"):
        return request.op + {"i": "si", "u": "ui", "f": "imumf"}[request.dtype[0]]
    return {"sum": "add", "prod": "mul"}.get(request.op, request.op)


def _element(request: SubgroupReduce) -> str:
    return ("f" if request.dtype[0] == "f" else "i") + str(8 * np.dtype(request.dtype).itemsize)


def name_of(request: SubgroupReduce) -> str:
    """The name of a request's kernel, as in add_i32_size8_stride1.

    Requests that are one operation to MLIR, such as int8 and uint8 sums, have one name.
    """
    parts = [
        _operation(request),
        _element(request) + (f"x{request.length}" if request.length > 1 else ""),
        "size{}_stride{}".format(*request.cluster) if request.cluster else "",
        "" if request.is_uniform else "not_uniform",
        "" if request.has_redux else "no_redux",
    ]
    return "_".join(filter(None, parts))


def source(*requests: SubgroupReduce) -> str:
    """A `gpu.module` with a kernel for each request."""
    kernels = textwrap.indent("".join(map(_kernel_source, requests)), "  ")
    return f"gpu.module @subgroup_reduce {{\n{kernels}}}\n"


def _kernel_source(request: SubgroupReduce) -> str:
    element = _element(request)
    is_vector = request.length > 1
    memref = f"memref<{MAX_BLOCK_THREADS}x{request.length}x{element}>"
    value = f"vector<{request.length}x{element}>" if is_vector else element
    cluster = "cluster(size = {}, stride = {})".format(*request.cluster) if request.cluster else ""
    return recorded.fill(
        "subgroup_reduce",
        name=name_of(request),
        operation=_operation(request),
        form=f"{'uniform' if request.is_uniform else ''} {cluster}".strip(),
        type=value,
        memref=memref,
        dialect="vector" if is_vector else "memref",
        access=f"{memref}, {value}" if is_vector else memref,
    )


def compile_with(build: Build, *requests: SubgroupReduce, passes: str = "") -> str:
    has_redux = all(request.has_redux for request in requests)
    return build.to_ptx(source(*requests), f"lower-affine,{passes}".strip(","), has_redux=has_redux)


def refusal_by(build: Build, request: SubgroupReduce, passes: str = "") -> str:
    """What the build says if it has no lowering for the request, else an empty string."""
    try:
        compile_with(build, request, passes=passes)
    except Refusal as refusal:
        if "failed to legalize operation 'gpu.subgroup_reduce'" not in refusal.diagnostic:
            raise
        return refusal.diagnostic.splitlines()[0].partition(": %")[0]
    return ""


def all_requests() -> list[SubgroupReduce]:
    """The requests whose output is recorded, one for each kernel."""
    grid = forms.grid_of_requests(forms.OPERATORS, forms.DTYPES)
    requests = [*grid, *forms.OTHER_FORMS.values(), *forms.all_clusters()]
    return list({name_of(request): request for request in requests}.values())


def version() -> str:
    return recorded.version_of("subgroup_patterns")


def refusals() -> dict[str, str]:
    """What each compiler said of a float32 sum, by its version."""
    return recorded.record("subgroup_refusals")["float32 sum"]


def _case(kernel: Kernel, request: SubgroupReduce) -> Case:
    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        x = forms.lane_values((math.prod(block), request.length), request.op, request.dtype)
        return x, np.zeros_like(x)

    def answers(x: np.ndarray, out: np.ndarray) -> tuple[Any, Any]:
        return out, forms.cluster_results(x, request.op, *request.size_and_stride)

    return Case(kernel, arguments, answers)


def compiled(request: SubgroupReduce, with_patterns: bool) -> Case | None:
    """The recorded kernel, for blocks of whole warps. None if the compiler refused."""
    name = name_of(request)
    lowering = recorded.record("subgroup_refusals")["lowered by"][name]
    is_lowered = lowering == "unaided" or (lowering == "patterns" and with_patterns)
    if not is_lowered:
        return None
    return _case(recorded.kernel(f"subgroup_{lowering}", name), request)


def sweep(
    request: SubgroupReduce, with_patterns: bool, shapes: list[Dim3], seed: int
) -> pd.DataFrame:
    case = compiled(request, with_patterns)
    if case is None:
        return shape_table(ShapeRow(shape, REFUSED, correct=False) for shape in shapes)
    return case.sweep(shapes, seed)


def verify(requests: Iterable[SubgroupReduce], seed: int) -> pd.DataFrame:
    """A row for each request, with the path that one warp was seen to take, before and after."""
    import pandas as pd

    rows = []
    for request in requests:
        size, stride = request.size_and_stride
        row: dict[str, Any] = {"operator": request.op, "dtype": request.dtype}
        row |= {"length": request.length, "size": size, "stride": stride}
        row |= {"before": REFUSED, "after": REFUSED, "holds": None}
        if case := compiled(request, with_patterns=True):
            run = case.run(32, seed)
            counts = {name: run.report.counters[name] for name in ("redux", "shuffles")}
            path_taken = next((name for name in counts if counts[name]), FOLDED)
            path = path_taken if run.is_right else WRONG
            row |= counts | {"after": path, "verdict": run.report.verdict, "holds": run.holds}
            row["before"] = path if compiled(request, with_patterns=False) else REFUSED
        rows.append(row)
    return pd.DataFrame(rows)


def probe(build: Build) -> tuple[bool, str]:
    """Whether a build has the bug, and what was seen."""
    requests = {
        "float32": SubgroupReduce(dtype="float32"),
        "clustered int32": SubgroupReduce(cluster=(8, 1)),
    }
    if refused := [name for name, request in requests.items() if refusal_by(build, request)]:
        return True, f"it refuses a sum of {' and of '.join(refused)}."
    for name, request in requests.items():
        run = _case(load_ptx(compile_with(build, request)), request).run(32, seed=1)
        if not run.holds:
            raise CompileError(
                f"its sum of {name} is {run.report.verdict}, with the {run.comparison}"
            )
    return False, f"its sums of {' and of '.join(requests)} are clean and right."
