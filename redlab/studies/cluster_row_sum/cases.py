"""A row sum across a cluster with pipelined loads, whose synchronisation the reader may change."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from redlab._support.bundle import DATA
from redlab.compilers.cpp.front_end import compile_cuda
from redlab.compilers.kernel import Kernel
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import MAX_CLUSTER_BLOCKS
from redlab.model.typed_input import parse_integer, parse_integers
from redlab.runtime.launching import check
from redlab.views.charts import all_hold

__all__ = [
    "arguments",
    "describe",
    "is_right",
    "parse_clusters",
    "parse_columns",
    "record",
    "row_sum",
    "source",
]

_BEFORE_READ = (
    "    __pipeline_wait_prior(1);\n"
    "    __syncthreads();  // every thread's part of the tile has landed\n"
)
_BEFORE_EXIT = "  cluster_sync();  // no block exits while its memory is read\n"
_MOST_COLUMNS = 1 << 20  # so that float32 sums of digits are exact
_MOST_SCHEDULES = 16  # that `record` tries


def source() -> str:
    """The CUDA C++ of the correct row sum, in which a cluster of blocks sums each row."""
    return (DATA / "examples" / "cluster_row_sum.cu").read_text(encoding="utf-8")


def row_sum(
    text: str | None = None, *, before_read: str | None = None, before_exit: str | None = None
) -> Kernel:
    """Compile the row sum, with other statements in place of its synchronisation.

    Args:
        text: The source, by default that of `source()`.
        before_read: What replaces the wait and the barrier before a tile is read.
        before_exit: What replaces the cluster barrier at the kernel's end.
    """
    text = source() if text is None else text
    for old, new in ((_BEFORE_READ, before_read), (_BEFORE_EXIT, before_exit)):
        if new is None:
            continue
        if old not in text:
            raise RedlabError(f"the source no longer has the lines to replace: {old.strip()!r}")
        # Findings keep the line numbers of the listing.
        text = text.replace(old, new + "\n" * max(old.count("\n") - new.count("\n"), 1))
    return compile_cuda(text)


def parse_clusters(given: Any) -> list[int]:
    """Read the sizes of one-dimensional clusters, as in "2; 4" or "2, 4"."""
    return parse_integers(given, "clusters", 1, MAX_CLUSTER_BLOCKS)


def parse_columns(given: Any) -> int:
    """Read the length of a row, which the row sum needs to be a multiple of 4."""
    columns = parse_integer(given, "columns", 4, _MOST_COLUMNS)
    if columns % 4:
        raise RedlabError(f"columns must be a multiple of 4, for copies of 16 bytes, not {columns}")
    return columns


def arguments(rows: int, columns: int) -> tuple[np.ndarray, int, np.ndarray]:
    """The row sum's arguments: a matrix of digits, its width, and a zero for each row's sum."""
    x = np.random.default_rng(0).integers(1, 10, (rows, columns)).astype(np.float32)
    return x, columns, np.zeros(rows, np.float32)


def is_right(x: np.ndarray, columns: int, sums: np.ndarray) -> bool:
    """Whether the row sum's arguments hold NumPy's sums after a launch."""
    return np.array_equal(sums, x.sum(axis=1))


def record(kernel: Kernel, *, blocks: int, warps: int, seed: int | None = None) -> Report:
    """Trace one cluster as it sums a row that gives each of its blocks one tile.

    With a seed, this takes the first of 16 hostile schedules that gives a wrong sum, or the last.
    """
    threads = warps * WARP_LANES
    seeds: Iterable[int | None] = [None] if seed is None else range(seed, seed + _MOST_SCHEDULES)
    for each in seeds:
        args = arguments(1, 4 * threads * blocks)
        report = check(kernel, blocks, threads, args, cluster=blocks, seed=each, trace=True)
        if not is_right(*args):
            break
    return report


def describe(name: str, launches: pd.DataFrame, recorded: Report) -> str:
    """A sentence on how one version fared in a table of launches, and in a run from `record`."""
    if all_hold(launches) and recorded.verdict == "clean":
        return f"The bug is gone: {name} is clean and right in every launch."
    errors = (launches.verdict == "error").sum()
    wrong = launches.correct.eq(False).sum()
    unfinished = (~launches.verdict.isin(["clean", "error"])).sum()
    text = f"Of {len(launches)} launches of {name}, the checker finds an error in {errors}"
    text += f", and the sums are wrong in {wrong or 'none'}."
    return text + (f" It could not finish {unfinished}." if unfinished else "")
