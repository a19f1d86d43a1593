"""A spec as MLIR, lowered by the user's mlir-opt."""

import functools
import textwrap

import numpy as np

from redlab.campaign.runs import GeneratedRun, run_in_one_block
from redlab.campaign.specs import Spec
from redlab.compilers.kernel import Kernel
from redlab.compilers.mlir.front_end import compile_mlir
from redlab.errors import CompileError

SUFFIX = ".mlir"
COMMENT = "//"

# Before PR 209098, only this test pass applies the patterns that expand a subgroup reduction.
_PATTERNS = ("--test-gpu-subgroup-reduce-lowering=expand-to-shuffles",)

_MODULE = """\
gpu.module @campaign {{
  gpu.func @reduction(%in: {array}, %out: {array}, %rounds: index) kernel {{
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %width = gpu.block_dim x
    %height = gpu.block_dim y
    %plane = arith.muli %z, %height : index
    %row = arith.addi %plane, %y : index
    %start = arith.muli %row, %width : index
    %thread = arith.addi %start, %x : index
{body}
    gpu.return
  }}
}}
"""


def element_type(dtype: str) -> str:
    return f"{'f' if dtype.startswith('float') else 'i'}{8 * np.dtype(dtype).itemsize}"


def extreme_suffix(dtype: str) -> str:
    """The suffix of MLIR's min and max for a type. It says how to compare signless integers."""
    return {"f": "numf", "i": "si", "u": "ui"}[np.dtype(dtype).kind]


def source(spec: Spec) -> str:
    element = element_type(spec.dtype)
    suffix = extreme_suffix(spec.dtype)
    array = f"memref<?x?x{element}>"
    op = {"sum": "add", "prod": "mul", "min": f"min{suffix}", "max": f"max{suffix}"}.get(
        spec.op, spec.op
    )
    cluster = " cluster(size = {}, stride = {})".format(*spec.cluster) if spec.cluster else ""
    name, tail = ("all_reduce", " {}") if spec.scope == "block" else ("subgroup_reduce", cluster)

    def one_round(row: str) -> str:
        return (
            f"%value_{row} = memref.load %in[%{row}, %thread] : {array}\n"
            f"%total_{row} = gpu.{name} {op} %value_{row} uniform{tail} : ({element}) -> {element}\n"
            f"memref.store %total_{row}, %out[%{row}, %thread] : {array}"
        )

    def nested(head: str, row: str) -> str:
        return f"{head} {{\n{textwrap.indent(one_round(row), '  ')}\n}}"

    bodies = {
        "once": one_round("c0"),
        "twice": f"{one_round('c0')}\n{one_round('c1')}",
        "loop": nested("scf.for %turn = %c0 to %rounds step %c1", "turn"),
        "branch": nested("%taken = arith.cmpi ne, %rounds, %c0 : index\nscf.if %taken", "c0"),
    }
    return _MODULE.format(array=array, body=textwrap.indent(bodies[spec.placement], "    "))


def run(spec: Spec, tool: str) -> GeneratedRun:
    return run_in_one_block(spec, *_compile(source(spec), tool))


@functools.lru_cache(maxsize=1024)
def _compile(text: str, tool: str) -> tuple[Kernel, tuple[str, ...]]:
    """Compile MLIR. Returns the kernel, and the passes that had to run before the usual ones."""
    try:
        return compile_mlir(text, mlir_opt=tool), ()
    except CompileError as refusal:
        if "subgroup_reduce" not in text:
            raise
        try:
            return compile_mlir(text, pipeline=_PATTERNS, mlir_opt=tool), _PATTERNS
        except CompileError:
            raise refusal from None
