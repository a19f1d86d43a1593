"""Choose the CUDA kernel of each of PyTorch's operators.

Most run their CPU kernel. Those that are made of other operators need none. The rest are written
here, or are taken from PyTorch's decompositions.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table

from redlab.hosts.native.refused_calls import lack
from redlab.hosts.torch import services, tensor_copies
from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.operator_calls import run_operator
from redlab.hosts.torch.operator_facts import OperatorFacts
from redlab.hosts.torch.recurrent_cells import CELLS
from redlab.hosts.torch.tensor_operands import Tensor

Kernel = Callable[[list[Any]], Any]

# Their CPU kernels touch no data, so they work on CUDA tensors as they are.
VIEWS = ["as_strided", "view", "_reshape_alias", "unfold", "view_as_real", "view_as_complex"]
VIEWS += ["is_set_to"]
_IN_BACKEND = {"empty.memory_format", "empty_strided", *VIEWS}
# They choose a kernel by the device, and would choose cuDNN's.
_WHOLE_ON_CPU = {"convolution", "_convolution", "convolution_backward"}
_MATH_ATTENTION = 0  # an SDPBackend


def cuda_kernels(
    names: list[str], has_kernel: Callable[[str, str], bool], can_run: Callable[[str, str], bool]
) -> dict[str, Kernel]:
    """A kernel for each operator that needs one.

    `has_kernel` says whether one was written for a device, and `can_run` whether any will do there.
    """
    kernels: dict[str, Kernel] = {}
    for name in set(names) - _IN_BACKEND:
        if name in _OWN:
            kernels[name] = functools.partial(_call_own, _OWN[name])
        elif name in _WHOLE_ON_CPU or has_kernel(name, "CPU"):
            kernels[name] = _on_cpu(name)
        elif has_kernel(name, "CUDA") or not can_run(name, "CUDA"):
            is_portable = can_run(name, "CPU")
            kernels[name] = _on_cpu(name) if is_portable else functools.partial(_decomposed, name)
    return kernels


_facts_of = functools.cache(OperatorFacts)  # on first use, since most are never called


def _on_cpu(name: str) -> Kernel:
    return lambda arguments: run_operator(_facts_of(name), arguments)


def _call_own(function: Callable[..., Any], arguments: list[Any]) -> Any:
    return function(*arguments)


def _decomposed(name: str, arguments: list[Any]) -> Any:
    facts = _facts_of(name)
    if facts.overload not in decomposition_table:
        lack(f"PyTorch's operator {name} on CUDA tensors")
    return facts.call_with(decomposition_table[facts.overload], arguments)


def _strides_for(size: list[int], memory_format: Any = None) -> tuple[int, ...]:
    return torch.ops.aten.empty(size, device="meta", memory_format=memory_format).stride()


def _resize(tensor: Tensor, size: list[int], memory_format: Any) -> Tensor:
    if list(tensor.shape) != size or memory_format is not None:
        strides = _strides_for(size, memory_format)
        _set_layout(tensor, tensor.untyped_storage(), tensor.storage_offset(), size, strides)
    return tensor


def _set_layout(tensor: Tensor, storage: Any, offset: int, size: Any, strides: Any) -> Tensor:
    load_backend().lay_out(tensor, storage, offset, size, strides or _strides_for(size))
    return tensor


def _set_to_tensor(tensor: Tensor, source: Tensor) -> Tensor:
    layout = source.storage_offset(), source.shape, source.stride()
    return _set_layout(tensor, source.untyped_storage(), *layout)


def _set_to_storage(tensor: Tensor, storage: Any) -> Tensor:
    return _set_layout(tensor, storage, 0, [storage.nbytes() // tensor.itemsize], [1])


def _record_stream(tensor: Tensor, stream: Any) -> None:
    services.record_stream(tensor.untyped_storage().data_ptr(), stream.stream_id)


def _dropout(tensor: Tensor, probability: float, is_training: bool | None) -> tuple[Tensor, Tensor]:
    """The CPU's kernel would draw from the CPU's generator."""
    if is_training is False:
        return tensor.clone(), torch.ones_like(tensor, dtype=torch.bool)
    mask = torch.empty_like(tensor, dtype=torch.bool).bernoulli_(1 - probability)
    return tensor * mask * (1 / (1 - probability) if probability < 1 else 0), mask


def _with_result_type(product: Callable[..., Tensor], count: int) -> Callable[..., Tensor]:
    """A matrix product of `count` tensors that takes the type of its result after them."""

    def multiply(*arguments: Any) -> Tensor:
        dtype, *factors = arguments[count:]
        wide = [each if each.itemsize > 2 else each.float() for each in arguments[:count]]
        return product(*wide, **dict(zip(("beta", "alpha"), factors, strict=False))).to(dtype)

    return multiply


def _into_last(function: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def write(*arguments: Any) -> Tensor:
        result = function(*arguments[:-1])
        return arguments[-1].resize_(result.shape).copy_(result)

    return write


def _zero_tensor(size: list[int], dtype: Any, *options: Any) -> Tensor:
    return torch.zeros(size, dtype=dtype, device="cuda")


_PRODUCTS = {
    f"{name}.dtype": _with_result_type(getattr(torch, name), count)
    for name, count in (("mm", 2), ("bmm", 2), ("addmm", 3), ("baddbmm", 3))
}
_OWN: dict[str, Callable[..., Any]] = {
    "copy_": tensor_copies.copy,
    "resize_": _resize,
    "set_": lambda tensor: _set_to_tensor(tensor, tensor.new_empty(0)),
    "set_.source_Tensor": _set_to_tensor,
    "set_.source_Storage": _set_to_storage,
    "set_.source_Storage_storage_offset": _set_layout,
    "record_stream": _record_stream,
    "native_dropout": _dropout,
    "_efficientzerotensor": _zero_tensor,
    "_fused_sdp_choice": lambda *arguments: _MATH_ATTENTION,
    "_use_cudnn_ctc_loss": lambda *arguments: False,
    "_use_cudnn_ctc_loss.Tensor": lambda *arguments: False,
    "_use_miopen_ctc_loss": lambda *arguments: False,
    "_use_miopen_ctc_loss.Tensor": lambda *arguments: False,
    **CELLS,
    **_PRODUCTS,
    **{f"{name}_out": _into_last(product) for name, product in _PRODUCTS.items()},
}
