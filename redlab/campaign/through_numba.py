"""A spec as Numba source, built on our models of LLVM 22's lowerings."""

import functools
import hashlib
import linecache
import textwrap
from typing import Any

from redlab.campaign.runs import GeneratedRun, run_in_one_block
from redlab.campaign.specs import Spec

SUFFIX = ".py"
COMMENT = "#"

_MODULE = """\
from numba import cuda, types

from redlab.kernels import thread_rank
from redlab.kernels.reductions import COMBINERS
from redlab.studies.all_reduce import model as all_reduce
from redlab.studies.subgroup_reduce import model as subgroup_reduce

op = COMBINERS["{op}"]


@cuda.jit
def reduction(x, out, rounds):
    rank = thread_rank()
{body}
"""


def source(spec: Spec) -> str:
    size, stride = spec.cluster or (32, 1)

    def one_round(row: object) -> str:
        if spec.scope == "warp":
            return f"out[{row}, rank] = subgroup_reduce.scalar_butterfly(x[{row}, rank], op, {size}, {stride})"
        return (
            f"partials_{row} = cuda.shared.array(32, types.{spec.dtype})\n"
            f"out[{row}, rank] = all_reduce.buggy(x[{row}, rank], op, partials_{row})"
        )

    bodies = {
        "once": one_round(0),
        "twice": f"{one_round(0)}\n{one_round(1)}",
        "loop": f"for turn in range(rounds):\n{textwrap.indent(one_round('turn'), '    ')}",
        "branch": f"if rounds != 0:\n{textwrap.indent(one_round(0), '    ')}",
    }
    return _MODULE.format(op=spec.op, body=textwrap.indent(bodies[spec.placement], "    "))


def run(spec: Spec, tool: None) -> GeneratedRun:
    return run_in_one_block(spec, _define(source(spec)))


@functools.lru_cache(maxsize=1024)
def _define(text: str) -> Any:
    """Run generated source, and return its kernel. Findings quote its lines from `linecache`."""
    file = f"<generated {hashlib.sha256(text.encode()).hexdigest()[:8]}>"
    linecache.cache[file] = (len(text), None, text.splitlines(keepends=True), file)
    names: dict[str, Any] = {"__name__": __name__}
    exec(compile(text, file, "exec"), names)
    return names["reduction"]
