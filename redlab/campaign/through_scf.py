"""A loop spec as MLIR, which the user's mlir-opt maps to a launch and lowers."""

import numpy as np

from redlab._support.source_text import SourceText
from redlab.campaign.loop_specs import MAPPINGS, LoopSpec
from redlab.campaign.runs import GeneratedRun, check_with_defaults
from redlab.campaign.through_mlir import element_type, extreme_suffix
from redlab.compilers.mlir.front_end import finish_lowering, run_pipeline
from redlab.findings.render import shape_text
from redlab.studies.new_bugs.outlining import LOOPS_TO_GPU, launch_of
from redlab.studies.shared.case import CaseOutcome

SUFFIX = ".mlir"
COMMENT = "//"

_FUNCTION = """\
func.func @reduction(%in: {array}, %out: {results}) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant {rows} : index
  %height = arith.constant {height} : index
  %start = arith.constant {spec.start} : index
  %end = arith.constant {end} : index
  %step = arith.constant {spec.step} : index
  %initial = arith.constant {initial} : {element}
  scf.parallel (%row) = (%c0) to (%rows) step (%c1) {{
    %total = scf.parallel {ranges} init (%initial) -> {element} {{
      %value = memref.load %in[%row, {second}, %i] : {array}
      scf.reduce(%value : {element}) {{
      ^bb0(%a: {element}, %b: {element}):
        %both = arith.{op} %a, %b : {element}
        scf.reduce.return %both : {element}
      }}
    }}{inner}
    memref.store %total, %out[%row] : {results}
    scf.reduce
  }}{outer}
  return
}}
"""


def source(spec: LoopSpec) -> str:
    element = element_type(spec.dtype)
    rows, height, end = spec.shape
    outer, inner = MAPPINGS[spec.mapping]
    ranges = "(%i) = (%start) to (%end) step (%step)"
    if height > 1:
        ranges = "(%i, %j) = (%start, %c0) to (%end, %height) step (%step, %c1)"
    stem = {"sum": "add", "prod": "mul"}.get(spec.op, spec.op)
    return _FUNCTION.format(
        spec=spec,
        element=element,
        array=f"memref<{rows}x{height}x{end}x{element}>",
        results=f"memref<{rows}x{element}>",
        rows=rows,
        height=height,
        end=end,
        initial=f"{spec.initial_value:.17e}" if element[0] == "f" else spec.initial_value,
        ranges=ranges,
        second="%j" if height > 1 else "%c0",
        op=stem + (extreme_suffix(spec.dtype) if stem in ("min", "max") else element[0]),
        inner=_mapping(*inner),
        outer=_mapping(outer),
    )


def _mapping(*processors: str | None) -> str:
    maps = [
        f"#gpu.loop_dim_map<processor = {name}, map = (d0) -> (d0), bound = (d0) -> (d0)>"
        for name in processors
        if name
    ]
    return f" {{mapping = [{', '.join(maps)}]}}" if maps else ""


def run(spec: LoopSpec, tool: str) -> GeneratedRun:
    text = SourceText("<mlir>", source(spec))
    pipeline = LOOPS_TO_GPU
    if spec.mapping == "automatic":
        pipeline = f"func.func(gpu-map-parallel-loops),{pipeline}"
    outlined = run_pipeline(text, pipeline, tool)
    grid, block = launch_of(outlined)
    x = spec.inputs()
    out = np.zeros(spec.rows, spec.dtype)
    report = check_with_defaults(finish_lowering(text, outlined, None, tool), grid, block, (x, out))
    launch = (
        "Each item of `out` should be the reduction of the initial value and of the items that the"
        " inner loop visits in its row. The grid and the block are those that the passes choose."
    )
    command = (
        f"redlab check FILE --grid {shape_text(grid)} --block {shape_text(block)}"
        f" -a '{spec.dtype}[{'x'.join(map(str, x.shape))}]' -a '{spec.dtype}[{spec.rows}]=0'"
        f" --pipeline='{pipeline}'"
    )
    return GeneratedRun(CaseOutcome(report, out, spec.answers(x)), launch, command)
