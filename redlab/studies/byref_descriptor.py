"""LLVM PR 178934: a helper's new descriptor got its base pointer, and nothing else."""

from __future__ import annotations

import difflib
import inspect
import math
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from numba import cuda
from numba.cuda.types import int64

from redlab.compilers.builds import Build
from redlab.compilers.openmp.device_runtime import has_runtime
from redlab.compilers.openmp.ir_text import functions_in
from redlab.compilers.openmp.regions import without_file_ids
from redlab.errors import CompileError, RedlabError
from redlab.findings import Report
from redlab.kernels.intrinsics import pointer
from redlab.studies.shared import flang_output, openmp_model
from redlab.studies.shared.case import EXTREMES, Case, whole_numbers
from redlab.studies.shared.flang_output import AFTER, BEFORE
from redlab.studies.shared.openmp_model import BASE, HELPERS, RANK, WORD_BYTES, WORD_NAMES, describe

if TYPE_CHECKING:
    import pandas as pd

ITERATIONS = 200

# What LLVM calls the functions that HELPERS stand for
_IN_LLVM = {
    "shuffle-and-reduce": "_omp_reduction_shuffle_and_reduce_func",
    "list-to-global": "_omp_reduction_list_to_global_reduce_func",
    "global-to-list": "_omp_reduction_global_to_list_reduce_func",
}


@cuda.jit(device=True)
def describe_base_only(descriptor: int, data: int, like: int) -> None:
    pointer(descriptor, int64)[BASE] = data


def model(
    broken: str | None,
    extents: Sequence[int] = (3, 2),
    op: str = "sum",
    dtype: str = "int32",
    teams: int = 3,
) -> Case:
    """Our model of the reduction. `broken` is the one of HELPERS with the bug, or None."""
    has_valid_rank = 1 <= len(extents) <= 3
    has_valid_size = 1 <= math.prod(extents) <= openmp_model.MAX_ELEMENTS
    if not (has_valid_rank and has_valid_size):
        raise RedlabError(
            f"an array has rank 1 to 3 and 1 to {openmp_model.MAX_ELEMENTS} elements, not {extents}"
        )
    describers = tuple(describe_base_only if helper == broken else describe for helper in HELPERS)
    x = whole_numbers((ITERATIONS, math.prod(extents)), dtype, 99)
    x[1] = EXTREMES.get(op, x[1])  # an extreme that only a shuffle brings to lane 0
    kernel = openmp_model.kernel(describers, openmp_model.combine_arrays, op, dtype)
    return openmp_model.case(kernel, x, extents, op, teams)


def model_source() -> str:
    return inspect.getsource(openmp_model.kernel)


def survey(make: Callable[..., Case], seed: int) -> pd.DataFrame:
    """A row for each helper's bug, and for the fix, at each rank.

    `make` is `model`, with its operator, type and teams already given.
    """
    import pandas as pd

    rows = []
    for helper in (*HELPERS, None):
        for extents in ((5,), (3, 2), (2, 3, 2)):
            outcome = make(helper, extents=extents).run(48, seed)
            findings = outcome.report.findings
            rows.append(
                {
                    "bug_in": helper or "none",
                    "rank": len(extents),
                    "verdict": outcome.report.verdict,
                    "kinds": tuple(outcome.report.kinds),
                    "first_loaded_by": findings[0].sites[0].source if findings else "",
                    "right": outcome.is_right,
                }
            )
    return pd.DataFrame(rows)


def descriptor_words(report: Report) -> dict[tuple[str, int], str]:
    """Names for the frame's words that hold the new descriptor, in a traced run of the model.

    The combiner asks for the rank first, so that is the first unwritten word to be read.
    """
    events = report.trace.events if report.trace else ()
    reads = (e for e in events if (e.kind, e.variable) == ("read", "frame") and e.lanes[0] == 0)
    if (rank := next((event for event in reads if event.values[0] is None), None)) is None:
        return {}
    start = rank.places[0] * rank.itemsize - WORD_BYTES * RANK
    return {
        ("frame", start + WORD_BYTES * word): f"new descriptor: {name}"
        for word, name in enumerate(WORD_NAMES)
    }


def copied_bytes(ir: str) -> dict[str, int]:
    """How much of a descriptor each helper copies, in unoptimised IR. LLVM 24 has only two."""
    functions = functions_in(ir)
    bodies = {
        helper: functions[name].body for helper, name in _IN_LLVM.items() if name in functions
    }
    return {
        helper: sum(map(int, re.findall(r"@llvm\.memcpy.*, i\d+ (\d+), i1 ", body)))
        for helper, body in bodies.items()
    }


def helpers_table() -> pd.DataFrame:
    """The bytes of a descriptor that each helper copies, before and after the fix."""
    import pandas as pd

    copied = {c: copied_bytes(flang_output.ir("one_element", c)) for c in (BEFORE, AFTER)}
    return pd.DataFrame(copied).rename_axis("bytes of the descriptor copied by").reset_index()


def helper_diff(helper: str) -> str:
    """A diff of one helper's IR before and after the fix. Renumbered values count as unchanged."""
    texts = (without_file_ids(flang_output.ir("one_element", c)) for c in (BEFORE, AFTER))
    before, after = (functions_in(text)[_IN_LLVM[helper]].body.splitlines() for text in texts)
    old, new = ([re.sub(r"%\d+", "%", line) for line in lines] for lines in (before, after))
    shown = []
    for group in difflib.SequenceMatcher(None, old, new).get_grouped_opcodes():
        for change, start, end, new_start, new_end in group:
            if change == "equal":
                shown += [f" {line}" for line in after[new_start:new_end]]
            else:
                shown += [f"-{line}" for line in before[start:end]]
                shown += [f"+{line}" for line in after[new_start:new_end]]
    return "\n".join(shown)


def ranks_table(teams: int, seed: int) -> pd.DataFrame:
    """A row for each run of flang's whole kernels: by compiler, rank and schedule."""
    import pandas as pd

    rows = []
    for compiler in (BEFORE, AFTER):
        for rank in flang_output.EXTENTS:
            case = flang_output.histogram(flang_output.ir("histograms", compiler), rank, teams)
            for schedule in (None, seed):
                outcome = case.run(64, schedule)
                rows.append(
                    {
                        "compiler": compiler,
                        "rank": rank,
                        "schedule": "friendly" if schedule is None else "hostile",
                        "verdict": outcome.report.verdict,
                        "kinds": tuple(outcome.report.kinds),
                        "wrong_bins": int((outcome.got != outcome.wanted).sum()),
                        "right": outcome.is_right,
                    }
                )
    return pd.DataFrame(rows)


def probe(build: Build) -> tuple[bool, str]:
    """Whether a build has the bug: by a run where it can be linked, and else by reading its IR."""
    ir = flang_output.ir_from(build, "histograms")
    if not (copied := copied_bytes(ir)):
        raise CompileError("its IR has none of the helpers that the PR changed")
    lacking = [helper for helper, size in copied.items() if not size]
    seen = (
        f"the descriptor is not copied in {', '.join(lacking)}"
        if lacking
        else f"the descriptor is copied in {', '.join(copied)}"
    )
    if not has_runtime():
        return bool(lacking), f"{seen}. Without the device runtime, its kernel was not run"
    try:
        outcome = flang_output.histogram(ir, 1, 3).run(64)
    except CompileError:
        return bool(lacking), f"{seen}. Its kernel does not link with {flang_output.RUNTIME}"
    found = ", ".join(outcome.report.kinds) or outcome.report.verdict
    has_bug = bool(lacking) or "uninitialized" in outcome.report.kinds
    return has_bug, f"{seen}. Its kernel runs ({found}), with the {outcome.comparison}"
