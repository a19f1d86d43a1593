"""The emulated GPU's calls and its allocator, with the errors that PyTorch would raise."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch

from redlab.hosts.caching_allocator import CachingAllocator
from redlab.hosts.native import headers
from redlab.hosts.native.own_process import own_context
from redlab.hosts.native.status_codes import CallRefusal

F = TypeVar("F", bound=Callable[..., Any])


def cuda_call(function: F) -> F:
    """Run a function as one call of CUDA's runtime."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        context = own_context()
        try:
            with context.lock:
                context.thread.is_driver_call = False
                context.thread.has_own_default = False
                return function(*args, **keywords)
        except CallRefusal as refusal:
            name = headers.runtime_error_name(refusal.status)
            raise torch.AcceleratorError(f"CUDA error: {refusal.reason or name} ({name})") from None

    return cast(F, call)


def _out_of_memory(size: int, total: int) -> Exception:
    return torch.OutOfMemoryError(
        f"CUDA out of memory. Tried to allocate {size / 2**30:.2f} GiB."
        f" GPU 0 has a total capacity of {total / 2**30:.2f} GiB"
    )


ALLOCATOR = CachingAllocator(_out_of_memory)
