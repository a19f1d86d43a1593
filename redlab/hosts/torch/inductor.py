"""Have Inductor launch its kernels through Triton, and check each configuration that it would time.

It sees CUDA tensors and the emulated GPU's properties, so it generates what it would for that GPU.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._inductor import codecache, compile_fx, config
from torch._inductor.runtime import benchmarking, hints, triton_helpers
from torch._inductor.utils import clear_caches

from redlab._support.patching import SharedPatches
from redlab.hosts.torch.backend import torch_cache
from redlab.hosts.torch.patches import prepared_backend

_SETTINGS = {
    "use_static_cuda_launcher": False,  # it would hand machine code to the driver
    "compile_threads": 1,  # its workers would look for a real GPU
    "shape_padding": False,  # it decides by timing
    # Or a later run would check only the configuration that an earlier one has chosen
    "autotune_local_cache": False,
    "autotune_remote_cache": False,
    # Its tables would show times that nothing has measured.
    "autotune_num_choices_displayed": 0,
    "max_autotune_report_choices_stats": False,
}
_ANY_TIME = 1.0


@contextlib.contextmanager
def _apart_from_other_runs() -> Iterator[None]:
    """Keep what is compiled for the checker from a real GPU's runs, and the reverse."""
    folder = str(torch_cache() / "inductor")
    own = {name: os.environ.get(name) for name in ("TORCHINDUCTOR_CACHE_DIR", "TRITON_CACHE_DIR")}
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
    _forget_compiled(has_graphs=bool(torch._dynamo.utils.counters["stats"]["unique_graphs"]))
    try:
        yield
    finally:
        _forget_compiled(has_graphs=True)
        for name, value in own.items():
            os.environ.pop(name, None)
            os.environ.update({} if value is None else {name: value})


def _forget_compiled(has_graphs: bool) -> None:
    if has_graphs:
        torch._dynamo.reset()
        clear_caches()
    codecache.CacheBase.get_system.cache_clear()
    hints.DeviceProperties.create.cache_clear()


def _run_once(benchmarker: Any, function: Callable[[], Any], *args: Any, **keywords: Any) -> float:
    """All choices tie, so Inductor takes its first."""
    function()
    return _ANY_TIME


def _replacements() -> list[tuple[Any, str, Any]]:
    return [
        *((config._config[name], "default", value) for name, value in _SETTINGS.items()),
        (triton_helpers, "set_driver_to_gpu", lambda: None),
        (type(benchmarking.benchmarker), "benchmark_gpu", _run_once),
        # Its graphs need the real caching allocator, and would replay the same launches.
        (compile_fx, "cudagraphify", lambda model, *args, **keywords: model),
    ]


_generating = SharedPatches(_replacements, around=_apart_from_other_runs)


def patches() -> contextlib.AbstractContextManager[None]:
    prepared_backend()
    return _generating()
