// Takes the place of PyTorch's headers for CUDA's streams, guards and errors, in an extension.
// Theirs need libc10_cuda, which the CPU build lacks, and which calls the real runtime.
#pragma once
#include <ATen/Context.h>
#include <c10/core/Allocator.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/Event.h>
#include <c10/core/StreamGuard.h>
#include <c10/cuda/CUDAMacros.h>
#include <c10/util/Logging.h>
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime_api.h>

#define C10_CUDA_CHECK(call)                                                      \
  do {                                                                            \
    const cudaError_t redlab_status = (call);                                     \
    if (redlab_status != cudaSuccess) (void)cudaGetLastError();                   \
    TORCH_CHECK(redlab_status == cudaSuccess, "CUDA error: ", cudaGetErrorString(redlab_status)); \
  } while (0)
#define C10_CUDA_CHECK_WARN(call)                                                 \
  do {                                                                            \
    if ((call) != cudaSuccess) TORCH_WARN("CUDA warning: ", cudaGetErrorString(cudaGetLastError())); \
  } while (0)
#define C10_CUDA_ERROR_HANDLED(call) call
#define C10_CUDA_CLEAR_ERROR() ((void)cudaGetLastError())
#define C10_CUDA_IGNORE_ERROR(call) ((void)(call), C10_CUDA_CLEAR_ERROR())
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
#define AT_CUDA_CHECK(call) C10_CUDA_CHECK(call)
#define AT_CUDA_DRIVER_CHECK(call) TORCH_CHECK((call) == CUDA_SUCCESS, "CUDA driver error")
#define TORCH_CUDABLAS_CHECK(call) TORCH_CHECK((call) == CUBLAS_STATUS_SUCCESS, "cuBLAS error")

// The inner namespace keeps these apart from the functions of the same names in the CUDA build.
namespace c10::cuda {
inline namespace emulated {

inline const c10::impl::DeviceGuardImplInterface &backend() {
  return *c10::impl::getDeviceGuardImpl(kCUDA);
}
inline Device device_at(DeviceIndex index) { return Device(kCUDA, index < 0 ? 0 : index); }

inline DeviceIndex device_count() noexcept { return backend().deviceCount(); }
inline DeviceIndex current_device() { return backend().getDevice().index(); }
inline void set_device(DeviceIndex index) { backend().setDevice(device_at(index)); }
inline void device_synchronize() { backend().synchronizeDevice(0); }
inline cudaError_t GetDevice(DeviceIndex *index) {
  *index = current_device();
  return cudaSuccess;
}
inline cudaError_t SetDevice(DeviceIndex index) { return cudaSetDevice(index); }

class CUDAStream {
 public:
  explicit CUDAStream(Stream stream) : stream_(stream) {}

  cudaStream_t stream() const { return reinterpret_cast<cudaStream_t>(stream_.id()); }
  operator cudaStream_t() const { return stream(); }
  operator Stream() const { return stream_; }
  Stream unwrap() const { return stream_; }
  StreamId id() const { return stream_.id(); }
  Device device() const { return stream_.device(); }
  DeviceIndex device_index() const { return stream_.device_index(); }
  DeviceType device_type() const { return kCUDA; }
  bool query() const { return stream_.query(); }
  void synchronize() const { stream_.synchronize(); }
  bool operator==(const CUDAStream &other) const { return stream_ == other.stream_; }
  bool operator!=(const CUDAStream &other) const { return stream_ != other.stream_; }

 private:
  Stream stream_;
};

inline CUDAStream getCurrentCUDAStream(DeviceIndex index = -1) {
  return CUDAStream(backend().getStream(device_at(index)));
}
inline CUDAStream getDefaultCUDAStream(DeviceIndex index = -1) {
  return CUDAStream(backend().getDefaultStream(device_at(index)));
}
inline CUDAStream getStreamFromPool(bool is_urgent = false, DeviceIndex index = -1) {
  return CUDAStream(backend().getStreamFromGlobalPool(device_at(index), is_urgent));
}
inline CUDAStream getStreamFromExternal(cudaStream_t stream, DeviceIndex index) {
  return CUDAStream(Stream(Stream::UNSAFE, device_at(index), reinterpret_cast<StreamId>(stream)));
}
inline void setCurrentCUDAStream(CUDAStream stream) { backend().exchangeStream(stream); }
inline void stream_synchronize(cudaStream_t stream) { C10_CUDA_CHECK(cudaStreamSynchronize(stream)); }

// There is one GPU, so a guard only has to refuse other devices.
struct OptionalCUDAGuard {
  explicit OptionalCUDAGuard() = default;
  explicit OptionalCUDAGuard(std::optional<Device> device) {
    if (device) set_device(*device);
  }
  explicit OptionalCUDAGuard(std::optional<DeviceIndex> index) {
    if (index) set_index(*index);
  }
  void set_device(Device device) {
    TORCH_CHECK(device.is_cuda(), "CUDAGuardImpl initialized with non-CUDA DeviceType: ", device.type());
    backend().setDevice(device);
  }
  void reset_device(Device device) { set_device(device); }
  void set_index(DeviceIndex index) { set_device(device_at(index)); }
  void reset() {}
};

struct CUDAGuard : OptionalCUDAGuard {
  explicit CUDAGuard(Device device) { set_device(device); }
  explicit CUDAGuard(DeviceIndex index) { set_index(index); }
  Device original_device() const { return backend().getDevice(); }
  Device current_device() const { return backend().getDevice(); }
};

using CUDAStreamGuard = StreamGuard;
using OptionalCUDAStreamGuard = OptionalStreamGuard;

class CUDAEvent {
 public:
  CUDAEvent(unsigned flags = cudaEventDisableTiming)
      : event_(kCUDA, flags & cudaEventDisableTiming ? EventFlag::PYTORCH_DEFAULT : EventFlag::BACKEND_DEFAULT) {}

  cudaEvent_t event() const { return static_cast<cudaEvent_t>(event_.eventId()); }
  operator cudaEvent_t() const { return event(); }
  void record(const CUDAStream &stream = getCurrentCUDAStream()) { event_.record(stream); }
  void block(const CUDAStream &stream) { event_.block(stream); }
  bool query() const { return event_.query(); }
  void synchronize() const { event_.synchronize(); }
  float elapsed_time(const CUDAEvent &end) const { return event_.elapsedTime(end.event_); }

 private:
  Event event_;
};

namespace CUDACachingAllocator {
inline Allocator *get() { return GetAllocator(kCUDA); }
inline void *raw_alloc(size_t size) { return get()->raw_allocate(size); }
inline void raw_delete(void *address) { get()->raw_deallocate(address); }
inline void emptyCache() {}
inline void recordStream(const DataPtr &data, CUDAStream stream) {
  backend().recordDataPtrOnStream(data, stream);
}
}  // namespace CUDACachingAllocator

inline bool is_available() { return device_count() > 0; }
inline int64_t getNumGPUs() { return device_count(); }
inline int warp_size() { return 32; }
inline Allocator *getCUDADeviceAllocator() { return CUDACachingAllocator::get(); }

inline cudaDeviceProp *getDeviceProperties(DeviceIndex index) {
  static thread_local cudaDeviceProp properties;
  C10_CUDA_CHECK(cudaGetDeviceProperties(&properties, device_at(index).index()));
  return &properties;
}
inline cudaDeviceProp *getCurrentDeviceProperties() { return getDeviceProperties(current_device()); }

inline cublasHandle_t getCurrentCUDABlasHandle() {
  static cublasHandle_t handle = nullptr;
  if (!handle) TORCH_CUDABLAS_CHECK(cublasCreate(&handle));
  return handle;
}

}  // namespace emulated
}  // namespace c10::cuda

namespace at::cuda {
using namespace c10::cuda;
}
