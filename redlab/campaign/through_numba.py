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
from numba import cuda

from redlab.kernels import thread_rank
from redlab.kernels.reductions import COMBINERS
from redlab.studies.all_reduce import model as all_reduce
from redlab.studies.subgroup_reduce import model as subgroup_reduce

op = COMBINERS["{op}"]
{all_reduces}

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
        return f"all_reduce_{0 if row == 'turn' else row}(x[{row}], out[{row}])"

    bodies = {
        "once": one_round(0),
        "twice": f"{one_round(0)}\n{one_round(1)}",
        "loop": f"for turn in range(rounds):\n{textwrap.indent(one_round('turn'), '    ')}",
        "branch": f"if rounds != 0:\n{textwrap.indent(one_round(0), '    ')}",
    }
    # As in LLVM's output, each all-reduce in the text has a shared array of its own.
    count = 0 if spec.scope == "warp" else 2 if spec.placement == "twice" else 1
    all_reduces = "".join(
        f'all_reduce_{n} = all_reduce.kernel("broken", "{spec.op}", "{spec.dtype}", instance={n})\n'
        for n in range(count)
    )
    body = textwrap.indent(bodies[spec.placement], "    ")
    return _MODULE.format(op=spec.op, all_reduces=all_reduces, body=body)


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
