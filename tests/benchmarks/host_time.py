"""The host's time for one call of `reduce`, beside that of a plain Numba launch.

All of Numba's own work is done, down to the flat list of a kernel's parameters. Only the calls
into the driver do nothing, so no GPU is needed, and no time here is a GPU's.
"""

import contextlib
import time
import timeit
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any
from unittest import mock

import numpy as np
from numba import cuda
from numba.cuda import codegen, dispatcher
from numba.cuda.cudadrv.driver import driver

import redlab

PLAIN = "a plain Numba launch with two arrays"

_NUMBAS_LAUNCH = dispatcher._Kernel.launch  # this module must first be imported outside checking()
_CALLS = 200
_ROUNDS = 25
_SIZE = 1 << 16


@cuda.jit
def _plain(x: Any, out: Any) -> None:
    out[0] = x[0]


@contextlib.contextmanager
def stubbed_driver(on_launch: Callable[..., None]) -> Iterator[None]:
    """Inside `checking()`: launch as on a GPU, and give `on_launch` what the driver would get."""
    function = SimpleNamespace(kernel=None)
    with (
        mock.patch.object(dispatcher._Kernel, "launch", _NUMBAS_LAUNCH),
        mock.patch.object(dispatcher, "launch", on_launch),
        mock.patch.object(codegen.CUDACodeLibrary, "get_cufunc", lambda _: function),
        mock.patch.object(driver, "cuMemcpyDtoHAsync", lambda *_: None),
    ):
        yield


def microseconds() -> dict[str, float]:
    """CPU time a call. The kinds of call take turns, and the fastest round of each counts."""
    with redlab.checking():
        x = cuda.to_device(np.ones(_SIZE, np.float32))
        out = cuda.device_array(1, np.float32)
        matrix = x.reshape(256, -1)
        sums = cuda.device_array(_SIZE // 256, np.float32)
        on_a_stream = x.bind(cuda.stream())
        calls: dict[str, Callable[[], object]] = {
            PLAIN: lambda: _plain[256, 256](x, out),
            "reduce into out": lambda: redlab.reduce(x, out=out),
            "reduce columns into out": lambda: redlab.reduce(matrix, axis=0, out=sums),
            "reduce into out, in two streams": lambda: redlab.reduce(on_a_stream, out=out),
            "reduce to a NumPy scalar": lambda: redlab.reduce(x),
        }
        for call in calls.values():
            call()  # compiles
        best = dict.fromkeys(calls, float("inf"))
        with stubbed_driver(lambda *_: None):
            for _ in range(_ROUNDS):
                for name, call in calls.items():
                    seconds = timeit.timeit(call, number=_CALLS, timer=time.process_time)
                    best[name] = min(best[name], seconds / _CALLS * 1e6)
    return best
