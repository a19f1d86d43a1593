"""CPU tensors: those from `torch.empty` hold the pattern of `redlab.empty`, and are never written."""

from typing import Any

import numpy as np
import torch

from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.tensor_operands import Tensor, TensorOperand
from redlab.model.empty_arrays import find_pattern, pattern_for
from redlab.model.global_memory import Allocation, host_bytes, zeroed
from redlab.model.tensors import as_dtype
from redlab.model.unwritten import MOST_RECORDED_BYTES
from redlab.runtime.host_findings import calling_line

# Not bool, since a byte of the pattern is neither true nor false to PyTorch
_PATTERNED = {
    getattr(torch, name): as_dtype(name)
    for name in "float64 float32 float16 bfloat16 int64 int32 int16 int8 uint8".split()
}
_PAGEABLE = Allocation(0, zeroed(0), None, is_on_host=True, is_pageable=True)  # and all written


def set_patterns(backend: Any) -> None:
    periods = {theirs: pattern_for(ours).tobytes() for theirs, ours in _PATTERNED.items()}
    backend.set_patterns(periods, MOST_RECORDED_BYTES)


def pageable_operand_of(tensor: Tensor, is_read: bool) -> TensorOperand:
    """One end of a copy, in the host's ordinary memory."""
    address, start, size, is_dense = load_backend().locate(tensor)
    allocation = _PAGEABLE
    dtype = _PATTERNED.get(tensor.dtype)
    total = tensor.untyped_storage().nbytes()
    if (
        is_read
        and dtype is not None
        and total <= MOST_RECORDED_BYTES
        and total % dtype.itemsize == 0
    ):
        data = host_bytes(address, total)
        if (undefined := find_pattern(data, dtype)) is not None:
            allocation = Allocation(address, data, ~undefined, is_on_host=True, is_pageable=True)
            allocation.origin = f"the CPU tensor that is copied at line {calling_line().number}"
    return TensorOperand(tensor, allocation, start, size, is_dense)


def paint_unwritten(tensor: Tensor, mask: Tensor) -> None:
    if (dtype := _PATTERNED.get(tensor.dtype)) is not None:
        pattern = np.array(pattern_for(dtype, tensor.nbytes))
        values = torch.from_numpy(pattern).view(tensor.dtype).reshape(tensor.shape)
        tensor.copy_(torch.where(mask, values, tensor))
