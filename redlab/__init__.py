"""Check GPU kernels without a GPU, and reduce arrays with kernels that pass the check."""

import importlib
from typing import TYPE_CHECKING, Any

from redlab._support import numpy_compatibility
from redlab._support.version import VERSION
from redlab.errors import (
    CompileError,
    EntryError,
    LaunchError,
    PtxError,
    RedlabError,
    RedlabWarning,
)

if TYPE_CHECKING:
    from redlab.answers.comparing import compare
    from redlab.answers.verifying import verify
    from redlab.compilers.c_language.array_maps import tensor_map
    from redlab.compilers.cpp.front_end import compile_cuda
    from redlab.compilers.kernel import Kernel
    from redlab.compilers.loaded import load_ptx
    from redlab.compilers.mlir.front_end import compile_mlir
    from redlab.compilers.openmp.front_end import compile_openmp
    from redlab.findings import Counters, Finding, Report, Site
    from redlab.findings.trace import Trace
    from redlab.hosts.checking import checking
    from redlab.kernels.reducing import reduce
    from redlab.model.empty_arrays import empty
    from redlab.runtime.launching import check
    from redlab.runtime.sweeping import sweep
    from redlab.timing.estimate import Estimate
    from redlab.timing.estimating import estimate

__version__ = VERSION
__all__ = [
    "CompileError",
    "Counters",
    "EntryError",
    "Estimate",
    "Finding",
    "Kernel",
    "LaunchError",
    "PtxError",
    "RedlabError",
    "RedlabWarning",
    "Report",
    "Site",
    "Trace",
    "check",
    "checking",
    "compare",
    "compile_cuda",
    "compile_mlir",
    "compile_openmp",
    "empty",
    "estimate",
    "load_ptx",
    "reduce",
    "sweep",
    "tensor_map",
    "verify",
]

numpy_compatibility.install()

# Loaded on first use: pytest imports this package at every start, and some hosts lack numba-cuda.
_HOMES = {
    "Counters": "findings",
    "Estimate": "timing.estimate",
    "Finding": "findings",
    "Kernel": "compilers.kernel",
    "Report": "findings",
    "Site": "findings",
    "Trace": "findings.trace",
    "check": "runtime.launching",
    "checking": "hosts.checking",
    "compare": "answers.comparing",
    "compile_cuda": "compilers.cpp.front_end",
    "compile_mlir": "compilers.mlir.front_end",
    "compile_openmp": "compilers.openmp.front_end",
    "empty": "model.empty_arrays",
    "estimate": "timing.estimating",
    "load_ptx": "compilers.loaded",
    "reduce": "kernels.reducing",
    "sweep": "runtime.sweeping",
    "tensor_map": "compilers.c_language.array_maps",
    "verify": "answers.verifying",
}


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext redlab` calls this, to add `%%cuda`, `%%mlir`, `%%openmp` and `%%ptx`."""
    importlib.import_module("redlab.inputs.cells.magics").register(shell)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'redlab' has no attribute {name!r}")
    return getattr(importlib.import_module(f"redlab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
