"""The GPU that a compiler is told about when it asks for the current device."""

import contextlib
import contextvars
import re
from collections.abc import Iterator

from redlab.model.gpus import DEFAULT_GPU, Gpu

PORTABLE_TARGET = 80  # what MLIR and OpenMP are compiled for, whichever the GPU

_chosen: contextvars.ContextVar[Gpu | None] = contextvars.ContextVar("chosen_gpu", default=None)


@contextlib.contextmanager
def targeting(gpu: Gpu) -> Iterator[None]:
    outer = _chosen.set(gpu)
    try:
        yield
    finally:
        _chosen.reset(outer)


def ambient_gpu() -> Gpu:
    """The target outside `targeting`. While `checking()` is active, `hosts/` replaces this function."""
    return DEFAULT_GPU


def target_gpu() -> Gpu:
    return _chosen.get() or ambient_gpu()


def retargeted(ptx: str, architecture: int) -> str:
    """Portable PTX for a GPU that may be older. The assembler then refuses what that GPU lacks."""
    older = min(architecture, PORTABLE_TARGET)
    return re.sub(rf"(?m)^(\.target\s+sm_){PORTABLE_TARGET}\b", rf"\g<1>{older}", ptx)
