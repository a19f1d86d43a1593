"""A row sum across a cluster with pipelined loads, and two classic ways to get it wrong."""

import difflib
import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from redlab._support.bundle import DATA
from redlab.compilers.cpp.front_end import compile_cuda
from redlab.compilers.kernel import Kernel
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.model.launch import MAX_CLUSTER_BLOCKS, Dim3
from redlab.model.typed_input import parse_integer
from redlab.studies.shared.case import Case, whole_numbers

FIXED = "fixed"
LATE_WAIT = "barrier before the wait"
EARLY_EXIT = "exit while read"

_WAIT = "    __pipeline_wait_prior(1);\n"
_BARRIER = "    __syncthreads();  // every thread's part of the tile has landed\n"
_EDITS = {
    LATE_WAIT: (_WAIT + _BARRIER, "    __syncthreads();\n" + _WAIT),
    EARLY_EXIT: ("  cluster_sync();  // no block exits while its memory is read\n", ""),
}
_MOST_COLUMNS = 1 << 20  # so that float32 sums of digits are exact
VERSIONS = (*_EDITS, FIXED)


def source(version: str) -> str:
    text = (DATA / "examples" / "cluster_row_sum.cu").read_text(encoding="utf-8")
    return text if version == FIXED else text.replace(*_EDITS[version])


@functools.cache
def kernel(version: str) -> Kernel:
    return compile_cuda(source(version))


def parse_clusters(given: Any) -> list[int]:
    """Parse cluster sizes, as in "2; 4" or "2, 4". The kernel's clusters have one dimension."""
    items = given if isinstance(given, list | tuple) else re.findall(r"[^\s,;\[\]]+", str(given))
    if not items:
        raise RedlabError("clusters must have at least one size")
    return sorted({parse_integer(item, "clusters", 1, MAX_CLUSTER_BLOCKS) for item in items})


def parse_columns(given: Any) -> int:
    columns = parse_integer(given, "columns", 4, _MOST_COLUMNS)
    if columns % 4:
        raise RedlabError(f"columns must be a multiple of 4, for copies of 16 bytes, not {columns}")
    return columns


def case(version: str, cluster: int, rows: int, columns: int) -> Case:
    def arguments(*launch: Dim3) -> tuple[Any, ...]:
        return whole_numbers((rows, columns), np.float32), columns, np.zeros(rows, np.float32)

    def answers(x: np.ndarray, columns: int, sums: np.ndarray) -> tuple[Any, Any]:
        return sums, x.sum(axis=1)

    return Case(kernel(version), arguments, answers, rows * cluster, {"cluster": cluster})


def survey(
    clusters: Sequence[int], shapes: Sequence[Dim3], rows: int, columns: int, seed: int
) -> pd.DataFrame:
    """A table of block shapes, with a row for each version's `name`, `cluster` size and shape."""
    sweeps = (
        case(version, size, rows, columns).sweep(shapes, seed).assign(name=version, cluster=size)
        for version in VERSIONS
        for size in clusters
    )
    return pd.concat(sweeps, ignore_index=True)


def change_from(version: str) -> str:
    """The diff from a broken version to the fixed one."""
    before, after = (source(name).splitlines() for name in (version, FIXED))
    lines = list(difflib.unified_diff(before, after, lineterm=""))
    return "\n".join(lines[3:])  # without the names of the files and the line numbers


def breaks_a_rule(version: str, cluster: int, threads: int) -> bool:
    """Whether a launch should be an error.

    The late wait needs a second thread to read the tile, and the early exit a second block.
    """
    return {LATE_WAIT: threads > 1, EARLY_EXIT: cluster > 1, FIXED: False}[version]


def element_read_early(report: Report) -> int:
    """The first element of the tiles that a traced run read before its copy landed."""
    events = report.trace.events if report.trace else ()
    reads = (e for e in events if (e.kind, e.variable) == ("read", "tiles") and e.values[0] is None)
    return next(reads).places[0]
