#include <cuda.h>
#include <nvrtc.h>

#include <string>

#include "scenario.h"

const char *SOURCE = R"(
__device__ int offset = 5;
extern "C" __global__ void shift(int *x, char by) {
  x[threadIdx.x] = offset + by;
})";

std::string compiled(bool is_cubin, const char *source = SOURCE, const char *option = "-DNONE") {
  nvrtcProgram program;
  const char *options[] = {"-arch=sm_90", option};
  size_t size;
  OK(nvrtcCreateProgram(&program, source, "shift.cu", 0, nullptr, nullptr));
  OK(nvrtcCompileProgram(program, 2, options));
  OK((is_cubin ? nvrtcGetCUBINSize : nvrtcGetPTXSize)(program, &size));
  std::string image(size, 0);
  OK((is_cubin ? nvrtcGetCUBIN : nvrtcGetPTX)(program, image.data()));
  return image;
}

CUfunction loaded(const void *image, CUmodule *module = new CUmodule) {
  CUfunction function;
  OK(cuModuleLoadData(module, image));
  OK(cuModuleGetFunction(&function, *module, "shift"));
  return function;
}

CASE(a_cubin_from_nvrtc_runs) {
  CUmodule module;
  CUdeviceptr x, offset;
  char by = 1;
  int value = 40;
  CUfunction shift = loaded(compiled(true).data(), &module);
  OK(cuMemAlloc(&x, BYTES));
  OK(cuModuleGetGlobal(&offset, nullptr, module, "offset"));
  OK(cuMemcpyHtoD(offset, &value, 4));
  void *arguments[] = {&x, &by};
  OK(cuLaunchKernel(shift, 1, 1, 1, N, 1, 1, 0, nullptr, arguments, nullptr));
  OK(cuMemcpyDtoH(&value, x + 4, 4));
  CHECK(value == 41 && cuModuleGetFunction(&shift, module, "other") == CUDA_ERROR_NOT_FOUND);
  OK(cuModuleUnload(module));
}

CASE(a_finding_quotes_nvrtcs_source) {
  struct { int *x; char by; } buffer = {zeros(), 1};
  size_t size = sizeof buffer;
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &buffer, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  CUfunction shift = loaded(compiled(true).data());
  cuLaunchKernel(shift, 1, 1, 1, N + 1, 1, 1, 0, nullptr, nullptr, extra);  // error out-of-bounds: shift.cu:4   x[threadIdx.x] = offset + by;
  CHECK(first(buffer.x) == 6);
}

CASE(modules_are_linked) {
  const char *caller = R"(__device__ int seven(); extern "C" __global__ void shift(int *x) { *x = seven(); })";
  std::string parts[] = {compiled(false, caller, "-dc"), compiled(false, "__device__ int seven() { return 7; }", "-dc")};
  CUlinkState linker;
  void *image;
  int *x = zeros();
  void *arguments[] = {&x};
  OK(cuLinkCreate(0, nullptr, nullptr, &linker));
  for (std::string &ptx : parts) OK(cuLinkAddData(linker, CU_JIT_INPUT_PTX, ptx.data(), ptx.size(), "", 0, 0, 0));
  OK(cuLinkComplete(linker, &image, nullptr));
  OK(cuLaunchKernel(loaded(image), 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK(first(x) == 7);
}

CASE(bad_images_are_refused) {
  CUmodule module;
  const char *name;
  CUresult status = cuModuleLoadData(&module, ".version 8.0 nonsense");  // warning bad-call: CUDA_ERROR_INVALID_PTX
  OK(cuGetErrorName(status, &name));
  CHECK(!strcmp(name, "CUDA_ERROR_INVALID_PTX"));
  cuModuleLoad(&module, "absent.ptx");  // warning bad-call: cannot read absent.ptx
}

CASE(the_driver_is_used_before_any_call_has_set_it_up) {
  CUdeviceptr x;
  CUcontext context, popped;
  CHECK(cuMemAlloc(&x, 4) == CUDA_ERROR_NOT_INITIALIZED);  // warning bad-call: cuInit has not been called
  OK(cuInit(0));
  CHECK(cuMemAlloc(&x, 4) == CUDA_ERROR_INVALID_CONTEXT);  // warning bad-call: no current context
  OK(cuCtxCreate(&context, nullptr, 0, 0));
  OK(cuMemAlloc(&x, 4));
  fill<<<1, 1>>>((int *)x, 1);
  OK(cuCtxPopCurrent(&popped));
  CHECK(popped == context);
}

CASE(the_runtime_and_the_driver_share_streams_and_memory) {
  int *x = zeros(2 * BYTES), back[2][2];
  cudaStream_t stream = new_stream();
  OK(cuMemsetD32Async((CUdeviceptr)x, 70000, 2 * N, stream));
  add<<<1, N, 0, stream>>>(x, 1);
  CUDA_MEMCPY2D copy = {};
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = (CUdeviceptr)x;
  copy.srcPitch = BYTES;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST;
  copy.dstHost = back;
  copy.dstPitch = copy.WidthInBytes = 8;
  copy.Height = 2;
  OK(cuMemcpy2DAsync(&copy, stream));
  OK(cuStreamSynchronize(stream));
  CHECK(back[0][1] == 70001 && back[1][1] == 70000);
}

CASE(the_runtime_hands_out_the_drivers_functions) {
  CUresult (*count_devices)(int *);
  cudaDriverEntryPointQueryResult found;
  int count = 0;
  OK(cudaGetDriverEntryPointByVersion("cuDeviceGetCount", (void **)&count_devices, 13000, 0, &found));
  OK(count_devices(&count));
  OK(cudaGetDriverEntryPointByVersion("cuNothing", (void **)&count_devices, 13000, 0, &found));
  CHECK(count == 1 && !count_devices && found == cudaDriverEntryPointSymbolNotFound);
}

CASE(a_buffer_grows_by_mapping_memory) {
  CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle memory;
  CUdeviceptr x;
  size_t unit;
  OK(cuMemGetAllocationGranularity(&unit, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  OK(cuMemAddressReserve(&x, 4 * unit, 0, 0, 0));
  for (int piece = 0; piece < 2; ++piece) {
    OK(cuMemCreate(&memory, unit, &kind, 0));
    OK(cuMemMap(x + piece * unit, unit, 0, memory, 0));
    OK(cuMemSetAccess(x + piece * unit, unit, &access, 1));
    fill<<<1, N>>>((int *)(x + piece * unit), piece + 1);
  }
  CHECK(first((int *)x) == 1 && first((int *)(x + unit)) == 2);
  fill<<<1, N>>>((int *)(x + 2 * unit), 3);     // error out-of-bounds: lies outside
  cuMemMap(x + 3 * unit, unit, 0, memory, 0);   // warning unsupported: in order from the start
}
