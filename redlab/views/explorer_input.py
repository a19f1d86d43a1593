"""What the explorer takes, and what to tell someone who gives it something else."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from redlab.compilers.front_ends import find_front_end
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.trace import Trace
from redlab.model.launch import Dim3

# (block, seed) -> a report made with trace=True
Launcher = Callable[[Dim3, int | None], Report]

_COMPILERS = ("numba", "numba_cuda_mlir", "triton")


def by_name(kernels: Any) -> dict[str, Report | Launcher]:
    """The entries of the explorer's menu. Raises if one of them could never give a recorded run."""
    if not isinstance(kernels, Mapping):
        _require_source(kernels, "this")
        name = kernels.kernel if isinstance(kernels, Report) else _name_of(kernels)
        return {name: kernels}
    if not kernels:
        raise RedlabError(f"the dictionary is empty. Type Explorer({{'name': {_call()}}})")
    for name, source in kernels.items():
        _require_source(source, f"the entry {str(name)!r:.60}", "Put {} in its place")
    named = {str(name): source for name, source in kernels.items()}
    if len(named) < len(kernels):
        raise RedlabError("two of the dictionary's keys read the same; give each its own name")
    return named


def trace_of(report: object, name: str) -> Trace:
    """The recorded run in what a function of `(block, seed)` has returned."""
    if isinstance(report, Report) and report.trace is not None:
        return report.trace
    call = "redlab.check(kernel, grid, block, args, seed=seed, trace=True)"
    raise RedlabError(f"{name} returned {_description(report)}. End it with: return {call}")


def _require_source(source: object, subject: str, remedy: str = "Type Explorer({})") -> None:
    if isinstance(source, Report) and source.trace is not None:
        return
    if _is_kernel(source):
        what = "a kernel, and the explorer needs a launch of it"
        remedy = remedy.format(_call(_name_of(source)))
        raise RedlabError(f"{subject} is {what}. {remedy}")
    if not (callable(source) and _takes_block_and_seed(source)):
        raise RedlabError(f"{subject} is {_description(source)}. {remedy.format(_call())}")


def _description(wrong: object) -> str:
    if isinstance(wrong, Report):
        return "a report that was made without trace=True"
    if _is_kernel(wrong):
        return "a kernel, not a report"
    if inspect.isroutine(wrong):
        return "a function, but not one from (block, seed) to a report"
    kind = "None" if wrong is None else f"an object of type {type(wrong).__name__}"
    return f"{kind}, not a report"


def _call(kernel: str = "kernel") -> str:
    name = kernel if kernel.isidentifier() else "kernel"
    return f"redlab.check({name}, grid, block, args, trace=True)"


def _name_of(source: object) -> str:
    return str(getattr(source, "__name__", "kernel"))


def _is_kernel(source: object) -> bool:
    """Whether it is a kernel, or what a compiler makes of one, such as `kernel[grid, block]`."""
    homes = (type(source).__module__, getattr(source, "__module__", None))
    is_compilers = any(str(home).partition(".")[0] in _COMPILERS for home in homes)
    return (is_compilers and callable(source)) or find_front_end(source) is not None


def _takes_block_and_seed(function: Callable[..., object]) -> bool:
    try:
        inspect.signature(function).bind("block", "seed")
    except (TypeError, ValueError):
        return False
    return True
