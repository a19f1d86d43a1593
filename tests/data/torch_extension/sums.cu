#include <ATen/Dispatch.h>
#include <ATen/cuda/CUDAContext.h>
#include <ATen/ops/zeros.h>
#include <c10/cuda/CUDAGuard.h>
#include <torch/library.h>

#include <ATen/cuda/Atomic.cuh>

template <class T>
__global__ void add_up(const T *x, float *total, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) gpuAtomicAdd(total, float(x[i]));  // read
}

// Like many extensions, it can be told to launch in the default stream, whichever is current.
at::Tensor total(const at::Tensor &x, int64_t count, bool in_default_stream) {
  TORCH_CHECK(x.is_cuda(), "x must be a CUDA tensor");
  const at::cuda::OptionalCUDAGuard guard(at::device_of(x));
  auto result = at::zeros({1}, x.options().dtype(at::kFloat));
  int threads = at::cuda::getCurrentDeviceProperties()->maxThreadsPerBlock;
  cudaStream_t stream = in_default_stream ? nullptr : at::cuda::getCurrentCUDAStream().stream();
  AT_DISPATCH_FLOATING_TYPES_AND_HALF(x.scalar_type(), "total", [&] {
    add_up<<<(count + threads - 1) / threads, threads, 0, stream>>>(
        x.data_ptr<scalar_t>(), result.data_ptr<float>(), count);
  });
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return result;
}

TORCH_LIBRARY(sums, library) { library.def("total(Tensor x, int count, bool in_default_stream) -> Tensor"); }
TORCH_LIBRARY_IMPL(sums, CUDA, library) { library.impl("total", total); }
