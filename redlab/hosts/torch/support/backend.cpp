// Put the emulated GPU behind PyTorch's device "cuda". backend.py builds this for the installed PyTorch.
#include <ATen/Context.h>
#include <ATen/PythonTorchFunctionTLS.h>
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/transformers/attention.h>
#include <ATen/ops/empty_native.h>
#include <ATen/ops/empty_strided_native.h>
#include <pybind11/stl.h>
#include <torch/csrc/autograd/python_variable.h>
#include <torch/csrc/utils/device_lazy_init.h>
#include <torch/library.h>

#include "philox.h"
#include "tensor_views.h"

namespace redlab {
using c10::DispatchKey;
using c10::DispatchKeySet;

// Python runs an operator's CPU kernel inside this scope, where no mode and no autograd sees it.
struct BelowAutograd {
  static inline thread_local bool is_entered = false;

  static DispatchKeySet upper_keys() {
    DispatchKeySet kept({DispatchKey::Conjugate, DispatchKey::Negative, DispatchKey::ZeroTensor});
    auto all = DispatchKeySet(DispatchKeySet::FULL);
    auto lower = DispatchKeySet(DispatchKeySet::FULL_AFTER, DispatchKey::Python);
    return (all - lower - kept) | c10::python_ks;
  }

  BelowAutograd() {
    at::impl::PythonTorchFunctionTLS::set_disabled_state(at::impl::ALL_DISABLED);
  }
  ~BelowAutograd() {
    at::impl::PythonTorchFunctionTLS::set_disabled_state(modes);
    is_entered = was_entered;
  }

  bool was_entered = std::exchange(is_entered, true);
  at::impl::TorchFunctionDisabledState modes = at::impl::PythonTorchFunctionTLS::get_disabled_state();
  c10::impl::ExcludeDispatchKeyGuard keys{upper_keys()};
  c10::AutoGradMode no_gradients{false};
};

// Replacing a kernel is what this module is for, so PyTorch's warning about it is dropped.
struct Quietly : c10::WarningHandler {
  void process(const c10::Warning &) override {}
  c10::WarningUtils::WarningHandlerGuard scope{this};
};

// The CUDA kernel of one operator, which is a Python function
struct PythonKernel final : c10::OperatorKernel {
  explicit PythonKernel(py::object given) : function(given.release()) {}

  void operator()(const c10::OperatorHandle &op, DispatchKeySet, torch::jit::Stack *stack);

  py::handle function;  // kept for good, since kernels outlive Python
};

}  // namespace redlab

// From torch/csrc/jit/python/pybind_utils.h, which would double the time of the build
namespace torch::jit {
py::object toPyObject(c10::IValue value);
c10::IValue toIValue(py::handle value, const c10::TypePtr &type, std::optional<int32_t> size);
}  // namespace torch::jit

namespace redlab {

// PyTorch turns a number that stands for a tensor back into a number, which operators then refuse.
static py::object to_python(c10::IValue value) {
  if (value.isTensor() && value.toTensor().defined()) return py::cast(value.toTensor());
  return torch::jit::toPyObject(std::move(value));
}

void PythonKernel::operator()(const c10::OperatorHandle &op, DispatchKeySet, torch::jit::Stack *stack) {
  const auto &schema = op.schema();
  size_t count = schema.arguments().size();
  TORCH_CHECK(services, "the emulated GPU is gone, since Python is exiting");
  BelowAutograd scope;
  py::gil_scoped_acquire gil;
  py::list arguments(count);
  for (size_t i = 0; i < count; i++) {
    auto &value = torch::jit::peek(*stack, i, count);
    // The stack has these enumerations as plain integers.
    auto type = schema.arguments()[i].real_type();
    if (auto optional = type->cast<c10::OptionalType>()) type = optional->getElementType();
    if (value.isInt() && type->kind() == c10::TypeKind::ScalarTypeType) {
      arguments[i] = py::cast(value.toScalarType());
    } else {
      arguments[i] = to_python(value);
    }
  }
  py::object result = function(arguments);
  torch::jit::drop(*stack, count);
  const auto &returns = schema.returns();
  for (size_t i = 0; i < returns.size(); i++) {
    py::object item = returns.size() == 1 ? result : py::object(result[py::int_(i)]);
    stack->push_back(torch::jit::toIValue(item, returns[i].real_type(), std::nullopt));
  }
}

// The CPU's kernels for views read no data, and give their result the device of their input.
static void as_on_cpu(const c10::OperatorHandle &op, torch::jit::Stack *stack) {
  op.redispatchBoxed(DispatchKeySet(DispatchKey::CPU), stack);
}

using OptionalType = std::optional<c10::ScalarType>;
using OptionalLayout = std::optional<c10::Layout>;
using OptionalDevice = std::optional<c10::Device>;

static at::Tensor empty(c10::IntArrayRef size, OptionalType dtype, OptionalLayout, OptionalDevice device,
                        std::optional<bool> is_pinned, std::optional<c10::MemoryFormat> format) {
  TORCH_CHECK(!is_pinned.value_or(false), "Only dense CPU tensors can be pinned");
  guard.setDevice(device.value_or(gpu));
  return at::detail::empty_generic(
      size, &device_allocator, DispatchKeySet(DispatchKey::CUDA), c10::dtype_or_default(dtype), format);
}

static at::Tensor empty_strided(c10::IntArrayRef size, c10::IntArrayRef stride, OptionalType dtype,
                                OptionalLayout, OptionalDevice device, std::optional<bool> is_pinned) {
  TORCH_CHECK(!is_pinned.value_or(false), "Only dense CPU tensors can be pinned");
  guard.setDevice(device.value_or(gpu));
  return at::detail::empty_strided_generic(
      size, stride, &device_allocator, DispatchKeySet(DispatchKey::CUDA), c10::dtype_or_default(dtype));
}

// The pattern of `redlab.empty`, for CPU tensors that a kernel takes in the place of CUDA ones
static std::map<c10::ScalarType, std::string> patterns;
static size_t most_painted_bytes = 0;

static at::Tensor painted(at::Tensor tensor, std::optional<bool> is_pinned) {
  size_t size = tensor.storage().nbytes();
  auto found = patterns.find(tensor.scalar_type());
  bool has_own_filling = is_pinned.value_or(false) || at::globalContext().deterministicAlgorithms();
  if (BelowAutograd::is_entered || has_own_filling || found == patterns.end() || size > most_painted_bytes)
    return tensor;
  const std::string &pattern = found->second;
  auto *bytes = static_cast<char *>(tensor.storage().mutable_data());
  for (size_t done = 0; done < size; done += pattern.size())
    std::memcpy(bytes + done, pattern.data(), std::min(pattern.size(), size - done));
  return tensor;
}

static at::Tensor empty_cpu(c10::IntArrayRef size, OptionalType dtype, OptionalLayout layout,
                            OptionalDevice device, std::optional<bool> is_pinned,
                            std::optional<c10::MemoryFormat> format) {
  return painted(at::native::empty_cpu(size, dtype, layout, device, is_pinned, format), is_pinned);
}

static at::Tensor empty_strided_cpu(c10::IntArrayRef size, c10::IntArrayRef stride, OptionalType dtype,
                                    OptionalLayout layout, OptionalDevice device, std::optional<bool> is_pinned) {
  return painted(at::native::empty_strided_cpu(size, stride, dtype, layout, device, is_pinned), is_pinned);
}

// Kernels for one dispatch key, which hide the earlier ones until `close`
struct Kernels {
  explicit Kernels(DispatchKey key) : library(torch::Library::IMPL, "aten", key, __FILE__, __LINE__) {}

  template <class Function>
  void add(const std::string &name, Function &&function) {
    Quietly quietly;
    library.impl(name.c_str(), std::forward<Function>(function));
  }

  torch::Library library;
};

// Holds what PyTorch had for CUDA, while ours is in its place.
struct Displaced {
  // PyTorch makes its hooks once, and has no way to replace them. So the object is given our methods.
  static const void *&methods_of(const at::CUDAHooksInterface &object) {
    return *reinterpret_cast<const void **>(const_cast<at::CUDAHooksInterface *>(&object));
  }
  static std::atomic<const c10::impl::DeviceGuardImplInterface *> &guard_slot() {
    return c10::impl::device_guard_impl_registry[size_t(c10::kCUDA)];
  }
  // With none, attention is computed by the operators that it is made of.
  static void *&attention_chooser() {
    auto &stub = reinterpret_cast<at::native::DispatchStubImpl &>(at::native::_fused_sdp_choice_stub);
    return stub.cuda_dispatch_ptr;
  }

  // Whether the hooks' `init` has run, which it does once in a process
  static c10::once_flag &init_flag() { return at::globalContext().init_[size_t(c10::kCUDA)]; }

  Displaced() { c10::SetAllocator(c10::kCUDA, &device_allocator); }
  ~Displaced() {
    methods_of(at::detail::getCUDAHooks()) = methods;
    guard_slot() = device_guard;
    attention_chooser() = chooser;
    c10::SetAllocator(c10::kCUDA, allocator);
  }

  bool had_init = init_flag().test_once();
  const void *methods = std::exchange(methods_of(at::detail::getCUDAHooks()), methods_of(hooks));
  const c10::impl::DeviceGuardImplInterface *device_guard = guard_slot().exchange(&guard);
  void *chooser = std::exchange(attention_chooser(), nullptr);
  c10::Allocator *allocator = c10::GetAllocator(c10::kCUDA);
};

static Displaced *displaced = nullptr;  // not destroyed at exit, when PyTorch may be gone
static Kernels *cuda_kernels = nullptr;
static Kernels *cpu_kernels = nullptr;

static void serve(const py::dict &functions, const std::vector<std::string> &views) {
  cuda_kernels = new Kernels(DispatchKey::CUDA);
  for (auto [name, function] : functions) {
    auto kernel = std::make_unique<PythonKernel>(py::reinterpret_borrow<py::object>(function));
    cuda_kernels->add(py::str(name), torch::CppFunction::makeFromBoxedFunctor(std::move(kernel)));
  }
  for (const auto &name : views)
    cuda_kernels->add(name, torch::CppFunction::makeFromBoxedFunction<&as_on_cpu>());
  cuda_kernels->add("empty.memory_format", TORCH_FN(empty));
  cuda_kernels->add("empty_strided", TORCH_FN(empty_strided));
}

static void open(const py::dict &functions, const std::vector<std::string> &views) {
  if (!displaced) {
    displaced = new Displaced;
    serve(functions, views);
  }
  is_open = true;
  at::globalContext().lazyInitDevice(c10::kCUDA);
  cpu_kernels = new Kernels(DispatchKey::CPU);
  cpu_kernels->add("empty.memory_format", TORCH_FN(empty_cpu));
  cpu_kernels->add("empty_strided", TORCH_FN(empty_strided_cpu));
}

static void close(bool keeps_serving) {
  is_open = false;
  current_stream = 0;
  if (!displaced->had_init) std::construct_at(&Displaced::init_flag());
  torch::utils::set_requires_device_init(c10::kCUDA, true);
  delete std::exchange(cpu_kernels, nullptr);
  if (keeps_serving) return;
  delete std::exchange(cuda_kernels, nullptr);
  delete std::exchange(displaced, nullptr);
}

// Where a tensor lies: its storage's address, its first byte and its span there, and whether it fills the span
static py::tuple locate(const at::Tensor &tensor) {
  TORCH_CHECK(tensor.has_storage(), "the checker's GPU holds only dense tensors");
  size_t start = tensor.storage_offset() * tensor.itemsize();
  size_t size = at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), tensor.itemsize());
  TORCH_CHECK(!size || start + size <= tensor.storage().nbytes(), "a tensor reaches past its storage");
  return py::make_tuple(word(tensor.storage().data()), start, size, tensor.is_non_overlapping_and_dense());
}

// The bytes of an operator's result and where it lies, or None unless it is dense and has them alone
static py::object bytes_to_adopt(const at::Tensor &tensor) {
  if (tensor.layout() != c10::kStrided || tensor.is_quantized() || tensor.is_nested()) return py::none();
  const auto &storage = tensor.storage();
  if (storage.use_count() > 1 || (storage.nbytes() && !storage.data_ptr().get_context())) return py::none();
  return py::make_tuple(StorageBytes{storage}) + locate(tensor);
}

// Give a storage new memory, with as much of its content as fits.
static void reallocate(const c10::Storage &storage, size_t size) {
  TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
  auto data = device_allocator.allocate(size);
  if (size_t kept = std::min(size, storage.nbytes()))
    device_allocator.copy_data(data.get(), storage.data(), kept);
  storage.set_data_ptr_noswap(std::move(data));
  storage.set_nbytes(size);
}

static void lay_out(const at::Tensor &tensor, const c10::Storage &storage, int64_t offset,
                    const std::vector<int64_t> &sizes, const std::vector<int64_t> &strides) {
  TORCH_CHECK(storage.device_type() == c10::kCUDA, "Attempted to set the storage of a tensor on device ",
              "\"cuda:0\" to a storage on different device \"", storage.device(), "\"");
  size_t size = at::detail::computeStorageNbytes(sizes, strides, tensor.itemsize(), offset);
  if (size > storage.nbytes()) reallocate(storage, size);
  auto *impl = tensor.unsafeGetTensorImpl();
  if (!tensor.storage().is_alias_of(storage)) impl->set_storage_keep_dtype(storage);
  impl->set_sizes_and_strides(c10::IntArrayRef(sizes), c10::IntArrayRef(strides), offset);
}

}  // namespace redlab

PYBIND11_MODULE(redlab_torch_backend, module) {
  using namespace redlab;
  py::class_<StorageBytes>(module, "StorageBytes", py::buffer_protocol(), py::module_local())
      .def_buffer(&StorageBytes::buffer);
  module.def("set_services", [](py::object given) { services = given.is_none() ? py::handle() : given.release(); });
  module.def("set_patterns", [](std::map<c10::ScalarType, std::string> given, size_t most_bytes) {
    patterns = std::move(given);
    most_painted_bytes = most_bytes;
  });
  module.def("has_real_gpu", [] { return !displaced && at::detail::getCUDAHooks().hasCUDA(); });
  module.def("open", &redlab::open);
  module.def("close", &redlab::close);
  module.def("below_autograd", [](py::function function) {
    BelowAutograd scope;
    return function();
  });
  module.def("default_generator", [] { return hooks.getDefaultGenerator(0); });
  module.def("current_stream", [] { return current_stream; });
  module.def("set_current_stream", [](c10::StreamId id) { current_stream = id; });
  module.def("draw", &draw);
  module.def("locate", &locate);
  module.def("on_cpu", &on_cpu);
  module.def("on_gpu", &on_gpu);
  module.def("bytes_to_adopt", &bytes_to_adopt);
  module.def("reallocate", &reallocate);
  module.def("lay_out", &lay_out);
}
