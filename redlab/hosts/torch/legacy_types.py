"""`torch.cuda.FloatTensor` and its kin, which PyTorch's CPU build refuses to call."""

from typing import Any

import torch

_NAMES = "BFloat16 Bool Byte Char Double Float Half Int Long Short".split()


class _LegacyType(type):
    dtype: Any

    def __call__(cls, *args: Any, **keywords: Any) -> Any:
        return torch.empty(0, dtype=cls.dtype, device="cuda").new(*args, **keywords)

    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, torch.Tensor) and value.is_cuda and value.dtype == cls.dtype


def legacy_types() -> dict[str, type]:
    """By their names in `torch.cuda`. `Tensor.type` goes by a class's full name."""
    dtypes = {f"{name}Tensor": getattr(torch, f"{name}Tensor").dtype for name in _NAMES}
    return {
        name: _LegacyType(f"torch.cuda.{name}", (), {"dtype": dtype, "is_cuda": True})
        for name, dtype in dtypes.items()
    }
