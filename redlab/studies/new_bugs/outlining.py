"""From mapped `scf.parallel` loops to a kernel, and the launch that the passes choose for it."""

import re

from redlab.errors import CompileError
from redlab.model.launch import Dim3

OUTLINE = "canonicalize,gpu-launch-sink-index-computations,gpu-kernel-outlining"
LOOPS_TO_GPU = f"convert-parallel-loops-to-gpu,lower-affine,{OUTLINE}"


class LeftAsItWas(CompileError):
    """The pass left a loop unconverted, which it does without a diagnostic."""


def launch_of(outlined: str) -> tuple[Dim3, Dim3]:
    """The grid and the block that the passes chose, read from the outlined kernel."""

    def sizes(name: str) -> Dim3:
        found = re.search(rf"known_{name}_size = array<i32: (\d+), (\d+), (\d+)>", outlined)
        if not found:
            raise LeftAsItWas("error: convert-parallel-loops-to-gpu left the loops as they were")
        return int(found[1]), int(found[2]), int(found[3])

    return sizes("grid"), sizes("block")
