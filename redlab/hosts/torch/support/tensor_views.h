// Tensors over the same bytes, one on the emulated GPU and one on the CPU.
#pragma once
#include <ATen/EmptyTensor.h>
#include <c10/core/CPUAllocator.h>

#include "cuda_device.h"

namespace redlab {

inline at::Tensor laid_out_as(const at::Tensor &like, c10::Storage storage, c10::DispatchKey key) {
  auto tensor = at::detail::make_tensor<c10::TensorImpl>(
      std::move(storage), c10::DispatchKeySet(key), like.dtype());
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(
      like.sizes(), like.strides(), like.storage_offset());
  if (like.is_conj()) tensor._set_conj(true);
  if (like.is_neg()) tensor._set_neg(true);
  return tensor;
}

inline c10::Storage storage_over(c10::DataPtr data, size_t size, c10::Allocator *allocator) {
  return {c10::Storage::use_byte_size_t(), size, std::move(data), allocator, /*resizable=*/true};
}

// A CPU tensor like a CUDA one, whose storage's bytes lie at `host`. It does not keep them alive.
inline at::Tensor on_cpu(const at::Tensor &tensor, uintptr_t host) {
  c10::DataPtr data(pointer(host), c10::kCPU);
  auto storage = storage_over(std::move(data), tensor.storage().nbytes(), c10::GetCPUAllocator());
  return laid_out_as(tensor, std::move(storage), c10::DispatchKey::CPU);
}

// A CUDA tensor like a CPU one, which owns the allocation at `address`
inline at::Tensor on_gpu(const at::Tensor &tensor, uintptr_t address) {
  size_t size = tensor.storage().nbytes();
  auto storage = storage_over(DeviceAllocator::owning(address), size, &device_allocator);
  return laid_out_as(tensor, std::move(storage), c10::DispatchKey::CUDA);
}

// The bytes of a CPU tensor's storage, as a buffer that keeps them alive
struct StorageBytes {
  c10::Storage storage;

  py::buffer_info buffer() {
    return {static_cast<uint8_t *>(storage.mutable_data()), py::ssize_t(storage.nbytes())};
  }
};

}  // namespace redlab
