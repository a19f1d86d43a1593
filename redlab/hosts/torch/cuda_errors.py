"""Raise what PyTorch would where CUDA refuses a call, and report what the checker lacks."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

import torch

from redlab.hosts.native import headers
from redlab.hosts.native.own_process import own_context
from redlab.hosts.native.refused_calls import report_lack
from redlab.hosts.native.status_codes import CallRefusal, Lack

F = TypeVar("F", bound=Callable[..., Any])

_SCRIPT_STOPS = "the call raises an error, so the rest of the program may not have run"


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


def lack(feature: str) -> NoReturn:
    """Leave the run incomplete, even if the program catches the error."""
    message = f"the checker lacks {feature}"
    report_lack("the call", Lack(message, _SCRIPT_STOPS))
    raise NotImplementedError(message)
