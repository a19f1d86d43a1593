"""NumPy's reductions, on a GPU or in the checker."""

import functools
from collections.abc import Sequence
from types import ModuleType
from typing import Any

from redlab.compilers.nvidia.packages import needing
from redlab.errors import RedlabError
from redlab.hosts.checking import emulating
from redlab.model.options import Options
from redlab.model.typed_input import parse_name
from redlab.runtime import sessions
from redlab.runtime.detection import has_gpu

BACKENDS = ("auto", "gpu", "lockstep")


def reduce(
    x: Any,
    op: str = "sum",
    axis: int | Sequence[int] | None = None,
    *,
    block: int | Sequence[int] | None = None,
    backend: str = "auto",
    out: Any = None,
) -> Any:
    """Reduce an array as NumPy would, with kernels that are clean in the checker.

    On a GPU, the work is queued in the stream that `out` names, or without `out` in that of `x`.

    Args:
        x: A NumPy array, or anything with `__cuda_array_interface__`.
        op: "sum", "prod", "min", "max", "argmin", "argmax", "any", "all", or the bitwise "and",
            "or" or "xor".
        axis: The axes to reduce. None reduces all of them.
        block: The block shape to launch with, in place of the tuned one.
        backend: "gpu", "lockstep" (the checker), or "auto" for a GPU if there is one.
        out: A C-contiguous device array to leave the result in, without waiting for it.

    Returns:
        `out` if it was given, and otherwise a NumPy array or scalar.
    """
    numpy_style, workspaces = _modules()
    if backend not in BACKENDS:  # parsing is slow
        backend = parse_name(backend, "backend", BACKENDS)
    if covering := sessions.covering():
        reports = covering[-1].reports
        earlier = len(reports)
        result = numpy_style.reduce_on_device(x, op, axis, block, out)
        if not all(report.is_complete for report in reports[earlier:]):
            workspaces.discard_all()  # a launch that was cut short leaves its tickets in use
        return result
    if backend != "lockstep" and has_gpu():
        return numpy_style.reduce_on_device(x, op, axis, block, out)
    if backend == "gpu":
        raise RedlabError('no GPU was found; use backend="lockstep" or "auto"')
    with emulating(Options(max_steps=2**62), is_private=True) as reports:
        result = numpy_style.reduce_on_device(x, op, axis, block, out)
    for report in reports:
        report.require_clean()
    return result


@functools.cache
def _modules() -> tuple[ModuleType, ...]:
    """Import the kernels late, as some hosts lack numba-cuda, and once, as imports take time."""
    with needing("numba-cuda"):
        from redlab.kernels import numpy_style, workspaces

    return numpy_style, workspaces
