"""LLVM PR 178934 on real compilers: which of flang's helpers copy a descriptor."""

import difflib
import re

from redlab.compilers.builds import Build
from redlab.compilers.openmp.device_runtime import has_runtime
from redlab.compilers.openmp.ir_text import functions_in
from redlab.compilers.openmp.regions import without_file_ids
from redlab.errors import CompileError
from redlab.studies.shared import flang_output
from redlab.studies.shared.flang_output import AFTER, BEFORE

# The helpers that make a descriptor, and what LLVM calls them
_IN_LLVM = {
    "shuffle-and-reduce": "_omp_reduction_shuffle_and_reduce_func",
    "list-to-global": "_omp_reduction_list_to_global_reduce_func",
    "global-to-list": "_omp_reduction_global_to_list_reduce_func",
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
