"""Find the front end for a kernel object.

A front end is a module with the members of `FrontEnd`. To add one, write that module and
give it a row in `_FRONT_ENDS`.
"""

import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol, cast

from redlab.compilers.kernel import Kernel
from redlab.errors import CompileError, RedlabError
from redlab.model.gpus import Gpu
from redlab.model.launch import Shape
from redlab.model.launch_arguments import Argument


class FrontEnd(Protocol):
    PASSES_STRIDES: bool  # whether an array arrives with its strides, or as a bare pointer

    def bind(
        self, kernel: Any, args: Sequence[Any], shape: Shape, gpu: Gpu, /
    ) -> tuple[Kernel, list[Argument]]:
        """Compile as this launch would, and turn the arguments into PTX parameters."""

    def python_function(self, kernel: Any, /) -> Callable[..., Any] | None:
        """The Python function that a launch would run, or None if there is none to launch."""


# The class of a compiler's kernels, and the front end for them. Classes are looked up among the
# loaded modules, so no compiler is imported unless the user already holds one of its kernels.
_FRONT_ENDS = {
    "redlab.compilers.openmp.region_kernel.OpenMPKernel": "openmp.arguments",
    "redlab.compilers.mlir.arguments.MlirKernel": "mlir.arguments",
    "redlab.compilers.kernel.Kernel": "loaded",
    "numba.cuda.dispatcher.CUDADispatcher": "numba_cuda.front_end",
    "numba_cuda_mlir.descriptor.MLIRDispatcher": "numba_mlir.front_end",
    "triton.runtime.jit.KernelInterface": "triton.front_end",
}


def find_front_end(candidate: object) -> FrontEnd | None:
    for path, front_end in _FRONT_ENDS.items():
        module, _, name = path.rpartition(".")
        if isinstance(candidate, getattr(sys.modules.get(module), name, ())):
            try:
                return cast(FrontEnd, importlib.import_module(f"redlab.compilers.{front_end}"))
            except ImportError as error:
                compiler = module.partition(".")[0]
                raise CompileError(
                    f"redlab cannot use this install of {compiler}: {error}"
                ) from None
    return None


def require_front_end(kernel: object) -> FrontEnd:
    if front_end := find_front_end(kernel):
        return front_end
    remedy = (
        "pass a @cuda.jit or @triton.jit function, or what load_ptx, compile_cuda, compile_mlir or"
        " compile_openmp returns"
    )
    if type(kernel).__name__ == "FakeCUDAKernel":
        remedy = "Numba's simulator is on, and compiles nothing; unset NUMBA_ENABLE_CUDASIM"
    raise RedlabError(f"{type(kernel).__name__} {kernel!r:.60} is not a kernel: {remedy}")


def python_function(candidate: object) -> Callable[..., Any] | None:
    """The function behind a kernel that is written in Python, or None for anything else."""
    front_end = find_front_end(candidate)
    return front_end.python_function(candidate) if front_end else None
