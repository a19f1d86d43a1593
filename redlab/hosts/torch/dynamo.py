"""Let Dynamo, the front of `torch.compile`, see the emulated GPU.

It keeps copies of some of `torch.cuda`'s names, from when it was imported.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch._dynamo import device_interface, trace_rules
from torch.utils import _triton

from redlab._support.once import once
from redlab._support.patching import SharedPatches
from redlab.hosts.torch.patches import prepared_backend


@contextlib.contextmanager
def _forgetting_the_gpu() -> Iterator[None]:
    _forget()
    try:
        yield
    finally:
        _forget()


def _forget() -> None:
    for cached in (_triton.has_triton, _triton.triton_backend, _triton.triton_hash_with_backend):
        cached.cache_clear()
    device_interface.caching_worker_device_properties.pop("cuda", None)


def _empty_strided(size: Any, stride: Any, dtype: Any) -> Any:
    return torch.empty_strided(size, stride, dtype=dtype, device="cuda")


@once
def _exempt_the_checker() -> None:
    """Where a graph breaks, Dynamo would compile the checker's own functions."""
    trace_rules.add("redlab")


def _replacements() -> list[tuple[Any, str, Any]]:
    interface = device_interface.CudaInterface
    device_interface.register_interface_for_device("cuda:0", interface)
    _exempt_the_checker()
    return [
        (interface, "Stream", torch.cuda.Stream),
        (interface, "Event", torch.cuda.Event),
        (interface, "get_raw_stream", staticmethod(torch._C._cuda_getCurrentRawStream)),
        (interface, "exchange_device", staticmethod(torch.cuda._exchange_device)),
        (interface, "maybe_exchange_device", staticmethod(torch.cuda._maybe_exchange_device)),
        (torch._C._dynamo.guards, "_empty_strided_cuda", _empty_strided),
    ]


_tracing = SharedPatches(_replacements, around=_forgetting_the_gpu)


def patches() -> contextlib.AbstractContextManager[None]:
    prepared_backend()
    return _tracing()
