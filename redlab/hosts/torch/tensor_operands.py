"""A tensor in the emulated GPU's memory, as PyTorch's CPU kernels and the checker see it."""

import functools
from typing import Any

import numpy as np
import torch

from redlab.hosts.emulated import DEVICE
from redlab.hosts.native.handles import Queue
from redlab.hosts.native.refused_calls import lack
from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.cuda_calls import ALLOCATOR
from redlab.model.arrays import Array
from redlab.model.footprints import Offsets, Touch, strided_runs
from redlab.model.global_memory import Allocation, HostLine, zeroed
from redlab.model.tensors import as_dtype
from redlab.model.unwritten import is_all_set

Tensor = Any

_NOTHING = Allocation(0, zeroed(0), None)  # where the tensors with no elements lie
_WIDEST_WORD = 8
_FEW_BYTES = 1 << 16


class TensorOperand:
    """It does not keep the CUDA tensor alive, so that a free is seen even if a graph holds this."""

    __slots__ = ("on_cpu", "allocation", "start", "size", "is_dense")

    def __init__(
        self, on_cpu: Tensor, allocation: Allocation, start: int, size: int, is_dense: bool
    ) -> None:
        self.on_cpu = on_cpu  # a tensor over the same bytes
        self.allocation = allocation
        self.start = start  # of the first element, in the allocation
        self.size = size  # up to the end of the last
        self.is_dense = is_dense  # whether the elements fill that span

    def touch(self, is_write: bool) -> Touch:
        if self.is_dense:
            return Touch(self.allocation, *_one_run(self.start, self.size), is_write)
        tensor = self.on_cpu
        find = _few_runs if self.size < _FEW_BYTES else strided_runs
        runs = find(self.start, tensor.shape, self._strides(), tensor.itemsize)
        return Touch(self.allocation, *runs, is_write)

    def as_array(self, dtype: np.dtype) -> Array:
        shape = self.on_cpu.shape
        if not self.size:
            return np.empty(shape, dtype)
        return np.ndarray(shape, dtype, self.allocation.data, self.start, self._strides())

    def unwritten(self) -> Tensor | None:
        """A mask of the elements that were never written, or None if there are none."""
        allocation = self.allocation
        if allocation.defined is None or allocation.is_uncertain or not self.size:
            return None
        if self.is_dense and is_all_set(allocation.defined[self.start : self.start + self.size]):
            self._drop_record_if_whole()
            return None
        words = self._record()
        mask = np.asarray((words != np.iinfo(words.dtype).max).any(axis=-1))
        return torch.from_numpy(mask) if mask.any() else None

    def note_written(self, except_for: Tensor | None = None) -> None:
        allocation = self.allocation
        if not self.size or (except_for is None and allocation.defined is None):
            return
        if except_for is None and self._drop_record_if_whole():
            return
        if allocation.defined is None:
            allocation.defined = np.full(allocation.size, 0xFF, np.uint8)
        words = self._record()
        words[...] = np.iinfo(words.dtype).max
        if except_for is not None:
            words[except_for.numpy()] = 0

    def record_as_tensor(self) -> Tensor:
        """The defined bits of each element as one signed integer, for elements of up to 8 bytes."""
        return torch.from_numpy(self._record().view(f"i{self.on_cpu.itemsize}"))[..., 0]

    def _drop_record_if_whole(self) -> bool:
        """For an operand that is all written. Without a record, later operators have less to do."""
        allocation = self.allocation
        is_whole = allocation.has_lazy_record and self.is_dense and self.size == allocation.size
        if is_whole:
            allocation.defined = None
            allocation.source = None
        return is_whole

    def _record(self) -> Array:
        """The defined bits in the tensor's shape, with one more axis for the words of an element."""
        itemsize = self.on_cpu.itemsize
        width = min(itemsize, _WIDEST_WORD)
        shape = *self.on_cpu.shape, itemsize // width
        strides = *self._strides(), width
        return np.ndarray(shape, f"u{width}", self.allocation.defined, self.start, strides)

    def _strides(self) -> tuple[int, ...]:
        itemsize = self.on_cpu.itemsize
        return tuple([stride * itemsize for stride in self.on_cpu.stride()])


_few_runs = functools.lru_cache(maxsize=256)(strided_runs)


@functools.lru_cache(maxsize=4096)
def _one_run(start: int, size: int) -> tuple[Offsets, Offsets]:
    return np.array([start]), np.array([start + size])


def operand_of(tensor: Tensor) -> TensorOperand:
    """For a CUDA tensor, which may also lie in the memory of CuPy or Numba."""
    backend = load_backend()
    address, start, size, is_dense = backend.locate(tensor)
    if block := ALLOCATOR.blocks.get(address):
        allocation = block.allocation
        return TensorOperand(
            backend.on_cpu(tensor, allocation.host_address), allocation, start, size, is_dense
        )
    if not size:
        return TensorOperand(backend.on_cpu(tensor, 0), _NOTHING, 0, 0, True)
    allocation, offset = DEVICE.memory.locate(address + start, size)
    on_cpu = backend.on_cpu(tensor, allocation.host_address + offset - start)
    return TensorOperand(on_cpu, allocation, offset, size, is_dense)


def pinned_operand_of(tensor: Tensor) -> TensorOperand | None:
    """For a CPU tensor. None if its memory is pageable."""
    address, start, size, is_dense = load_backend().locate(tensor)
    allocation = DEVICE.memory.pinned(address + start, size) if size else None
    if allocation is None:
        return None
    return TensorOperand(tensor, allocation, address + start - allocation.address, size, is_dense)


def array_on_device(value: Any) -> Array | None:
    """The bytes of a CUDA tensor or a pinned one, as a kernel's argument. None for any other value."""
    if not isinstance(value, torch.Tensor) or not (value.is_cuda or value.is_cpu):
        return None
    operand = operand_of(value) if value.is_cuda else pinned_operand_of(value)
    return None if operand is None else operand.as_array(as_dtype(value.dtype))


def adopt(result: Tensor, queue: Queue, line: HostLine) -> tuple[Tensor, TensorOperand]:
    """Turn the result of a CPU kernel into a CUDA tensor, without a copy."""
    backend = load_backend()
    owned = backend.bytes_to_adopt(result)
    if owned is None:
        if result.layout is not torch.strided or result.is_quantized or result.is_nested:
            lack("sparse, nested and quantized CUDA tensors")
        return adopt(result.clone(), queue, line)
    buffer, host_address, start, size, is_dense = owned
    allocation = _NOTHING
    if host_address:
        allocation = ALLOCATOR.adopt(np.frombuffer(buffer, np.uint8), host_address, queue, line)
    on_gpu = backend.on_gpu(result, allocation.address)
    return on_gpu, TensorOperand(result, allocation, start, size, is_dense)
