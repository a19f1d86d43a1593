"""Put the emulated GPU in Numba's way, and take it out again."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from cuda.core._utils.cuda_utils import CUDAError
from numba.cuda import codegen, dispatcher
from numba.cuda.core import config

from redlab.compilers.driverless import driverless
from redlab.compilers.patching import SharedPatches
from redlab.dropin.device import device_replacements
from redlab.dropin.launches import Function, launch_overload
from redlab.errors import LaunchError, RedlabError
from redlab.findings import Report
from redlab.lockstep.settings import Options, parse_shape

_open: list[tuple[Options, list[Report]]] = []  # innermost last


class _InvalidLaunch(LaunchError, CUDAError):
    """Unchanged programs may catch what the driver would raise."""


def is_checking() -> bool:
    return bool(_open)


@contextlib.contextmanager
def session(options: Options) -> Iterator[list[Report]]:
    if config.ENABLE_CUDASIM:
        raise RedlabError(
            "Numba's simulator is on, and compiles nothing; unset NUMBA_ENABLE_CUDASIM"
        )
    reports: list[Report] = []
    with driverless(), _emulation():
        _open.append((options, reports))
        try:
            yield reports
        finally:
            _open[:] = [entry for entry in _open if entry[1] is not reports]


def _launch(
    overload: Any, args: Sequence[Any], grid: Any, block: Any, stream: Any = 0, sharedmem: int = 0
) -> None:
    try:
        launch_overload(overload, args, parse_shape(grid, block, sharedmem), *_open[-1])
    except LaunchError as error:
        raise _InvalidLaunch(f"{error} (on a GPU: CUDA_ERROR_INVALID_VALUE)") from None


def _function_of(library: Any) -> Function:
    return Function(library.redlab_overload())


def _replacements() -> list[tuple[Any, str, Any]]:
    return [
        *device_replacements(),
        (dispatcher._Kernel, "launch", _launch),
        (codegen.CUDACodeLibrary, "get_cufunc", _function_of),
    ]


_emulation = SharedPatches(_replacements)
