// The calls from PyTorch's C++ into redlab's Python. `Services`, in services.py, answers them.
#pragma once
#include <ATen/core/Tensor.h>
#include <pybind11/pybind11.h>

#include <cstdint>

namespace redlab {
namespace py = pybind11;

inline const c10::Device gpu(c10::kCUDA, 0);

// Null before the module is set up, and once Python has begun to exit
inline py::handle services;

template <class Result = void, class... Arguments>
Result ask(const char *name, Arguments... arguments) {
  TORCH_CHECK(services, "the emulated GPU is gone, since Python is exiting");
  py::gil_scoped_acquire gil;
  py::object result = services.attr(name)(arguments...);
  if constexpr (!std::is_void_v<Result>) return result.cast<Result>();
}

// For destructors, which also run while a Python exception is on its way up
template <class... Arguments>
void tell(const char *name, Arguments... arguments) noexcept {
  if (!services) return;
  py::gil_scoped_acquire gil;
  py::error_scope pending;
  try {
    services.attr(name)(arguments...);
  } catch (py::error_already_set &error) {
    if (error.matches(PyExc_KeyboardInterrupt)) {
      PyErr_SetInterrupt();
    } else {
      error.discard_as_unraisable(name);
    }
  }
}

inline uintptr_t word(const void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline void *pointer(uintptr_t word) { return reinterpret_cast<void *>(word); }

}  // namespace redlab
