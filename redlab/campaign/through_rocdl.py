"""A `gpu.all_reduce` spec, lowered for AMD and run with NVIDIA's intrinsics."""

import functools
from dataclasses import replace

from redlab._support.source_text import SourceText
from redlab.campaign.runs import GeneratedRun, run_in_one_block
from redlab.campaign.specs import Spec
from redlab.campaign.through_mlir import COMMENT, SUFFIX, source
from redlab.compilers.kernel import Kernel
from redlab.compilers.mlir.front_end import finish_lowering, run_pipeline
from redlab.studies.new_bugs.rocdl import TO_ROCDL, with_nvidia_intrinsics

__all__ = ["COMMENT", "SUFFIX", "run", "source"]

_PIPELINE = TO_ROCDL.format(options="")


def run(spec: Spec, tool: str) -> GeneratedRun:
    done = run_in_one_block(spec, _compile(SourceText("<mlir>", source(spec)), tool))
    return replace(
        done,
        launch=f"{done.launch} redlab ran it with NVIDIA's intrinsics in place of AMD's.",
        command=f"mlir-opt FILE --pass-pipeline='builtin.module({_PIPELINE})'",
    )


@functools.lru_cache(maxsize=256)
def _compile(mlir: SourceText, tool: str) -> Kernel:
    swapped = with_nvidia_intrinsics(run_pipeline(mlir, _PIPELINE, tool))
    return finish_lowering(mlir, swapped, None, tool)
