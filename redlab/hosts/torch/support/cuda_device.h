// What PyTorch's core asks of a CUDA backend: allocators, a generator, streams and events.
#pragma once
#include <ATen/EmptyTensor.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/core/GeneratorImpl.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <cstring>

#include "services.h"

namespace redlab {

inline bool is_open = false;  // false while only tensors from an ended block are served
inline thread_local c10::StreamId current_stream = 0;

// A pointer is the emulated GPU's address, so C++ that follows one crashes, as with a real GPU.
struct DeviceAllocator final : c10::Allocator {
  static void release(void *address) { tell("free", word(address)); }

  static c10::DataPtr owning(uintptr_t address) {
    return {pointer(address), pointer(address), &release, gpu};
  }
  c10::DataPtr allocate(size_t size) override {
    return owning(size ? ask<uintptr_t>("allocate", size, current_stream) : 0);
  }
  c10::DeleterFnPtr raw_deleter() const override { return &release; }
  void copy_data(void *target, const void *source, size_t size) const override {
    ask("copy_bytes", word(target), word(source), size);
  }
};
inline DeviceAllocator device_allocator;

struct PinnedAllocator final : c10::Allocator {
  static void release(void *address) { tell("free_pinned", word(address)); }

  c10::DataPtr allocate(size_t size) override {
    TORCH_CHECK(is_open, "Pinned memory requires CUDA, and the checking() block has ended");
    void *address = size ? pointer(ask<uintptr_t>("allocate_pinned", size)) : nullptr;
    return {address, address, &release, c10::kCPU};
  }
  void copy_data(void *target, const void *source, size_t size) const override {
    default_copy_data(target, source, size);
  }
};
inline PinnedAllocator pinned_allocator;

// Its state is a seed and an offset, as that of CUDA's is, since kernels take those for their own.
struct Generator final : c10::GeneratorImpl {
  Generator() : GeneratorImpl(gpu, c10::DispatchKeySet(c10::DispatchKey::CUDA)) {}

  void set_current_seed(uint64_t seed) override { state = {seed, 0}; }
  uint64_t current_seed() const override { return state.seed; }
  void set_offset(uint64_t offset) override {
    TORCH_CHECK(offset % 4 == 0, "offset must be a multiple of 4");
    state.offset = offset;
  }
  uint64_t get_offset() const override { return state.offset; }
  uint64_t seed() override {
    set_current_seed(c10::detail::getNonDeterministicRandom(true));
    return state.seed;
  }
  void set_state(const c10::TensorImpl &given) override {
    at::detail::check_rng_state(given);
    TORCH_CHECK(given.numel() == sizeof state, "RNG state is wrong size");
    std::memcpy(&state, given.data(), sizeof state);
  }
  c10::intrusive_ptr<c10::TensorImpl> get_state() const override {
    auto bytes = at::detail::empty_cpu({sizeof state}, c10::kByte);
    std::memcpy(bytes.data_ptr(), &state, sizeof state);
    return bytes.getIntrusivePtr();
  }
  GeneratorImpl *clone_impl() const override {
    auto *copy = new Generator;
    copy->state = state;
    return copy;
  }

  struct {
    uint64_t seed = c10::default_rng_seed_val;
    uint64_t offset = 0;
  } state;
};

// A stream's id and an event are the handles that the stand-in for CUDA's runtime knows them by.
struct Guard final : c10::impl::DeviceGuardImplInterface {
  using Device = c10::Device;
  using Stream = c10::Stream;
  using Index = c10::DeviceIndex;

  static Stream stream(c10::StreamId id) { return Stream(Stream::UNSAFE, gpu, id); }

  c10::DeviceType type() const override { return c10::kCUDA; }
  Index deviceCount() const noexcept override { return is_open; }
  Device getDevice() const override { return gpu; }
  void uncheckedSetDevice(Device) const noexcept override {}
  void setDevice(Device device) const override {
    TORCH_CHECK(device.index() <= 0, "CUDA error: invalid device ordinal (the checker has one GPU)");
  }
  Device exchangeDevice(Device device) const override {
    setDevice(device);
    return gpu;
  }
  void synchronizeDevice(Index) const override { ask("wait_for_device"); }

  Stream getStream(Device) const override { return stream(current_stream); }
  Stream getDefaultStream(Device) const override { return stream(0); }
  Stream getNewStream(Device, int priority) const override {
    return stream(ask<c10::StreamId>("new_stream", priority));
  }
  Stream getStreamFromGlobalPool(Device device, bool is_urgent) const override {
    return getNewStream(device, -is_urgent);
  }
  Stream exchangeStream(Stream next) const override {
    return stream(std::exchange(current_stream, next.id()));
  }
  void *getStreamNativeHandle(Stream given) const override { return pointer(given.id()); }
  bool queryStream(const Stream &given) const override {
    return ask<bool>("is_stream_done", given.id());
  }
  void synchronizeStream(const Stream &given) const override { ask("wait_for_stream", given.id()); }
  bool isStreamCapturing(const Stream &given) const override {
    return ask<bool>("is_capturing", given.id());
  }
  void recordDataPtrOnStream(const c10::DataPtr &data, const Stream &given) const override {
    ask("record_stream", word(data.get()), given.id());
  }

  void record(void **event, const Stream &given, Index, c10::EventFlag flag) const override {
    if (!*event) *event = pointer(ask<uintptr_t>("new_event", flag != c10::EventFlag::PYTORCH_DEFAULT));
    ask("record_event", word(*event), given.id());
  }
  void block(void *event, const Stream &given) const override {
    if (event) ask("make_stream_wait", given.id(), word(event));
  }
  bool queryEvent(void *event) const override {
    return !event || ask<bool>("is_event_done", word(event));
  }
  void synchronizeEvent(void *event) const override {
    if (event) ask("wait_for_event", word(event));
  }
  double elapsedTime(void *start, void *end, Index) const override {
    return std::numeric_limits<double>::quiet_NaN();  // the checker's time is no GPU's
  }
  void destroyEvent(void *event, Index) const noexcept override {
    if (event) tell("drop_event", word(event));
  }
};
inline Guard guard;

// It must have no data of its own. See `Displaced`, in backend.cpp.
struct Hooks final : at::CUDAHooksInterface {
  void init() const override { TORCH_CHECK(is_open, "Found no GPU outside a checking() block"); }
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return is_open; }
  bool hasCUDA() const override { return is_open; }
  bool hasCUDART() const override { return true; }
  long versionCUDART() const override { return 13000; }
  std::string showConfig() const override { return "  - CUDA is emulated by redlab\n"; }
  bool hasPrimaryContext(c10::DeviceIndex) const override { return true; }
  int getNumGPUs() const override { return is_open; }
  c10::DeviceIndex deviceCount() const override { return is_open; }
  c10::DeviceIndex current_device() const override { return 0; }
  c10::DeviceIndex getCurrentDevice() const override { return 0; }
  c10::Device getDeviceFromPtr(void *) const override { return gpu; }
  void deviceSynchronize(c10::DeviceIndex index) const override { guard.synchronizeDevice(index); }
  c10::Allocator *getCUDADeviceAllocator() const override { return &device_allocator; }
  c10::Allocator *getPinnedMemoryAllocator() const override { return &pinned_allocator; }
  bool isPinnedPtr(const void *data) const override { return ask<bool>("is_pinned", word(data)); }
  at::Generator getNewGenerator(c10::DeviceIndex) const override {
    return at::make_generator<Generator>();
  }
  const at::Generator &getDefaultGenerator(c10::DeviceIndex) const override {
    static const auto *generator = new at::Generator(getNewGenerator(0));
    return *generator;
  }
};
inline const Hooks hooks;

}  // namespace redlab
