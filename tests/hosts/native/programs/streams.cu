#include <cooperative_groups.h>
#include <cublas_v2.h>
#include <pthread.h>
#include <semaphore.h>

#include <cassert>
#include <cmath>

#include "scenario.h"

struct Shape {
  __device__ virtual int corners() const = 0;
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};
using Step = int (*)(int);
__device__ __noinline__ int doubled(int x) { return 2 * x; }
__device__ __noinline__ int negated(int x) { return -x; }
__device__ Step steps[] = {doubled, negated};

__global__ void make(Shape **shape) { *shape = new Square; }
__global__ void ask(Shape **shape, int *y) { *y = (*shape)->corners(); }
__global__ void apply(Step step, int *x) { *x = step(*x); }
__global__ void insist(int value) { assert(value); }
__global__ void greet(int number) { printf("kernel %d\n", number); }
__global__ void use_shared(int *y) {
  extern __shared__ int room[];
  room[20000] = 3;
  *y = room[20000];
}
__global__ void meet() { cooperative_groups::this_grid().sync(); }
__global__ void rank_blocks(int *y) { y[blockIdx.x] = cooperative_groups::this_cluster().block_rank(); }
__global__ void wait_cycles(long long cycles, int *y) {
  long long start = clock64();
  while (clock64() - start < cycles) continue;
  *y = 100 * (clock64() - start) / cycles;
}

__global__ void await_flag(volatile int *flag) {
  while (!*flag) continue;
}

// Flags for what the two kernels of a programmatic dependent launch do
enum { WAITS = 1, RELEASES_FIRST = 2, RELEASES_LAST = 4, ONE_WAITS = 8, MEETS = 16 };
__global__ void stage(const int *x, int *y, int flags) {
  if (flags & RELEASES_FIRST) cudaTriggerProgrammaticLaunchCompletion();
  if ((flags & WAITS) || (flags & ONE_WAITS && threadIdx.x == 0)) cudaGridDependencySynchronize();
  if (flags & MEETS) __syncthreads();
  y[threadIdx.x] = x[threadIdx.x] + 1;
  if (flags & RELEASES_LAST) cudaTriggerProgrammaticLaunchCompletion();
}

cudaLaunchConfig_t with(cudaLaunchAttributeID id, int value, int blocks = 1) {
  static cudaLaunchAttribute attribute;
  attribute.id = id;
  attribute.val.clusterDim = {unsigned(value), 1, 1};
  return {dim3(blocks), dim3(N), 0, 0, &attribute, 1};
}
#define OVERLAPPING(...)                                                         \
  {                                                                              \
    auto config = with(cudaLaunchAttributeProgrammaticStreamSerialization, 1);   \
    OK(cudaLaunchKernelEx(&config, stage, __VA_ARGS__));                         \
  }

CASE(blocking_streams_wait_for_the_default_one) {
  int *x = zeros();
  fill<<<1, N>>>(x, 1);
  add<<<1, N, 0, new_stream(cudaStreamDefault)>>>(x, 1);
  add<<<1, N>>>(x, 1);
  CHECK(first(x) == 3);
}

CASE(a_non_blocking_stream_does_not) {
  int *x = zeros();
  cudaMemset(x, 1, BYTES);                // named
  add<<<1, N, 0, new_stream()>>>(x, 1);   // error race: does not wait for the default one
}

CASE(the_default_stream_does_not_wait_for_it_either) {
  int host[N], *x = zeros();
  fill<<<1, N, 0, new_stream()>>>(x, 1);
  cudaStreamSynchronize(0);
  cudaMemcpy(host, x, BYTES, cudaMemcpyDeviceToHost);  // error race: the launch of fill and a copy
}

CASE(a_copy_from_pageable_memory_returns_early) {
  int host[N] = {}, *x = zeros();
  cudaMemcpy(x, host, BYTES, cudaMemcpyHostToDevice);
  add<<<1, N, 0, new_stream()>>>(x, 1);  // error race: may return before its bytes arrive
}

CASE(streams_may_share_an_array_by_halves) {
  int *x = zeros(2 * BYTES);
  fill<<<1, N, 0, new_stream()>>>(x, 1);
  fill<<<1, N, 0, new_stream()>>>(x + N, 2);
}

CASE(an_event_orders_two_streams) {
  int *x = zeros();
  cudaStream_t one = new_stream(), other = new_stream();
  cudaEvent_t start = new_event(), done = new_event();
  float time = 0;
  OK(cudaEventRecord(start, one));
  fill<<<1, N, 0, one>>>(x, 1);
  OK(cudaEventRecord(done, one) | cudaStreamWaitEvent(other, done));
  add<<<1, N, 0, other>>>(x, 1);
  OK(cudaEventSynchronize(done) | cudaEventElapsedTime(&time, start, done));
  CHECK(first(x) == 2 && std::isnan(time));
}

CASE(an_event_stands_for_the_work_before_it) {
  int *x = zeros();
  cudaStream_t one = new_stream(), other = new_stream();
  cudaEvent_t event = new_event();
  cudaEventRecord(event, one);
  fill<<<1, N, 0, one>>>(x, 1);
  cudaStreamWaitEvent(other, event);
  add<<<1, N, 0, other>>>(x, 1);  // error race: fill and the launch of add
}

CASE(a_query_is_first_not_ready) {
  int *x;
  cudaMallocManaged(&x, BYTES);
  fill<<<1, N>>>(x, 1);
  CHECK(cudaStreamQuery(0) == cudaErrorNotReady && cudaGetLastError() == cudaSuccess);
  OK(cudaStreamQuery(0));
  CHECK(x[0] == 1);
}

CASE(a_query_is_no_wait) {
  int *x;
  cudaEvent_t event = new_event();
  cudaMallocManaged(&x, BYTES);
  fill<<<1, N>>>(x, 1);
  cudaEventRecord(event);
  cudaEventQuery(event);
  printf("%d\n", x[0]);  // error race: a read by the host
}

CASE(a_kernel_waits_for_one_that_comes_after_it) {
  int *flag = zeros();
  await_flag<<<1, 1>>>(flag);  // error hang: no thread can make progress
  fill<<<1, 1, 0, new_stream(cudaStreamDefault)>>>(flag, 1);
}

CASE(a_kernel_waits_for_one_that_may_run_beside_it) {
  int *flag = zeros();
  await_flag<<<1, 1>>>(flag);  // warning unsupported: a later launch in another stream
  fill<<<1, 1, 0, new_stream()>>>(flag, 1);
}

CASE(a_destroyed_stream_loses_a_launch) {
  cudaStream_t stream = new_stream();
  cudaStreamDestroy(stream);
  nothing<<<1, 1, 0, stream>>>();  // error bad-call: is no stream
}

static void *fill_in_own_stream(void *x) {
  fill<<<1, N, 0, cudaStreamPerThread>>>((int *)x, 1);
  return nullptr;
}

CASE(each_thread_has_a_default_stream) {
  int *x = zeros();
  pthread_t thread;
  pthread_create(&thread, nullptr, fill_in_own_stream, x);
  pthread_join(thread, nullptr);
  add<<<1, N, 0, cudaStreamPerThread>>>(x, 1);  // error race: fill and the launch of add
}

CASE(threads_work_side_by_side) {
  pthread_t threads[8];
  auto work = [](void *) -> void * {
    cudaStream_t stream = new_stream();
    int *pinned, *x = zeros();
    OK(cudaMallocHost(&pinned, BYTES));
    for (int round = 1; round <= 10; ++round) {
      add<<<1, N, 0, stream>>>(x, 1);
      OK(cudaMemcpyAsync(pinned, x, BYTES, cudaMemcpyDeviceToHost, stream));
      OK(cudaStreamSynchronize(stream));
      CHECK(pinned[N - 1] == round);
    }
    return nullptr;
  };
  for (pthread_t &thread : threads) pthread_create(&thread, nullptr, work, nullptr);
  for (pthread_t thread : threads) pthread_join(thread, nullptr);
}

CASE(a_callback_runs_between_its_streams_work) {
  int *x;
  cudaMallocManaged(&x, BYTES);
  cudaStream_t stream = new_stream();
  fill<<<1, N, 0, stream>>>(x, 1);
  OK(cudaLaunchHostFunc(stream, [](void *x) { *(int *)x *= 10; }, x));
  add<<<1, N, 0, stream>>>(x, 1);
  OK(cudaStreamSynchronize(stream));
  CHECK(x[0] == 11);
}

CASE(a_callback_may_wait_for_its_caller_and_signal_it) {
  static sem_t go, done;
  int *x;
  cudaMallocManaged(&x, BYTES);
  fill<<<1, N>>>(x, 1);
  auto callback = [](cudaStream_t, cudaError_t, void *) { sem_wait(&go), sem_post(&done); };
  OK(cudaStreamAddCallback(0, callback, nullptr, 0));
  sem_post(&go);
  sem_wait(&done);
  CHECK(x[0] == 1);
}

CASE(a_callback_must_not_call_cuda) {
  static cudaError_t status;
  cudaLaunchHostFunc(0, [](void *) { status = cudaDeviceSynchronize(); }, nullptr);  // warning bad-call: must not call CUDA
  OK(cudaDeviceSynchronize());
  CHECK(status == cudaErrorNotPermitted);
}

CASE(a_dependent_launch_waits) {
  int *x = zeros(), *y = zeros(), *z = zeros();
  stage<<<1, N>>>(x, y, RELEASES_FIRST);
  OVERLAPPING(y, z, WAITS)
  OVERLAPPING(z, x, ONE_WAITS | MEETS)
  CHECK(first(x) == 3);
}

CASE(a_dependent_launch_never_waits) {
  int *x = zeros(), *y = zeros(), *z = zeros();
  stage<<<1, N>>>(x, y, RELEASES_LAST);  // named
  OVERLAPPING(y, z, 0)                   // error race: cudaGridDependencySynchronize
}

CASE(only_one_thread_of_a_dependent_launch_waits) {
  int *x = zeros(), *y = zeros(), *z = zeros();
  stage<<<1, N>>>(x, y, 0);
  OVERLAPPING(y, z, ONE_WAITS)  // error race: byte 4 of
}

CASE(a_dependent_launch_may_overwrite_what_was_read_before_the_release) {
  int *x = zeros(), *y = zeros(), *z = zeros();
  stage<<<1, N>>>(x, y, RELEASES_LAST);
  OVERLAPPING(z, x, 0)
}

CASE(a_dependent_launch_overwrites_what_is_read_after_the_release) {
  int *x = zeros(), *y = zeros(), *z = zeros();
  stage<<<1, N>>>(x, y, RELEASES_FIRST);
  OVERLAPPING(z, x, 0)  // error race: launched to overlap
}

CASE(a_wait_before_the_release_ends_the_launch_before_last) {
  int *x = zeros(), *y = zeros(), *z = zeros(), *w = zeros();
  stage<<<1, N>>>(x, y, 0);
  OVERLAPPING(x, z, WAITS | RELEASES_LAST)
  OVERLAPPING(y, w, 0)
}

CASE(a_release_before_the_wait_does_not) {
  int *x = zeros(), *y = zeros(), *z = zeros(), *w = zeros();
  stage<<<1, N>>>(x, y, 0);  // named
  OVERLAPPING(x, z, WAITS | RELEASES_FIRST)
  OVERLAPPING(y, w, 0)  // error race: launched to overlap
}

CASE(functions_and_vtables_keep_their_addresses) {
  Shape **shape;
  Step chosen[2];
  int *y = zeros();
  cudaMalloc(&shape, sizeof *shape);
  make<<<1, 1>>>(shape);
  ask<<<1, 1>>>(shape, y);
  OK(cudaMemcpyFromSymbol(chosen, steps, sizeof chosen));
  apply<<<1, 1>>>(chosen[1], y);
  apply<<<1, 1>>>(chosen[0], y);
  CHECK(first(y) == -8);
}

CASE(a_kernel_calls_the_hosts_function) {
  apply<<<1, 1>>>([](int x) { return x; }, zeros());  // error out-of-bounds: which is no function
}

CASE(a_failed_launch_that_nobody_asks_about) {
  nothing<<<1, 2048>>>();  // error bad-call: cudaErrorInvalidConfiguration
  OK(cudaDeviceSynchronize());
}

CASE(a_failed_launch_that_is_handled) {
  nothing<<<0, 1>>>();  // warning bad-call: grid.x must be from 1
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidConfiguration);
  CHECK(!strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidConfiguration"));
  OK(cudaGetLastError());
  CHECK(!strcmp(cudaGetErrorString(cudaSuccess), "no error"));
}

CASE(a_failed_call_that_ends_the_program) {
  if (cudaSetDevice(1)) exit(1);  // error bad-call: there is no device 1
}

CASE(an_assertion_sticks_until_a_reset) {
  int *x;
  insist<<<1, 1>>>(0);  // error trap: assertion failed: value
  OK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize() == cudaErrorAssert);
  CHECK(cudaGetLastError() == cudaErrorAssert && cudaMalloc(&x, 4) == cudaErrorAssert);
  OK(cudaDeviceReset());
  OK(cudaMalloc(&x, 4));
}

CASE(much_shared_memory_needs_an_opt_in) {
  int *y = zeros(), blocks;
  use_shared<<<1, 1, 100000>>>(y);  // warning bad-call: MaxDynamicSharedMemorySize
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  OK(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
  use_shared<<<1, 1, 100000>>>(y);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 32, 100000));
  CHECK(first(y) == 3 && blocks == 2);
}

CASE(a_grid_barrier_needs_a_cooperative_launch) {
  OK(cudaLaunchCooperativeKernel((void *)meet, 4, N, nullptr));
  CHECK(cudaLaunchCooperativeKernel((void *)meet, 99999, N, nullptr) == 720);  // warning bad-call: must all fit
  cudaGetLastError();
  meet<<<4, N>>>();  // error trap: a trap was reached
}

CASE(a_launch_gives_its_cluster) {
  int *y = zeros();
  auto config = with(cudaLaunchAttributeClusterDimension, 4, 8);
  config.blockDim = 1;
  OK(cudaLaunchKernelEx(&config, rank_blocks, y));
  CHECK(first(y + 7) == 3);
  config = with(cudaLaunchAttributeClusterDimension, 16, 16);
  cudaLaunchKernelEx(&config, rank_blocks, y);  // error bad-call: NonPortableClusterSizeAllowed
}

CASE(the_device_describes_itself) {
  cudaDeviceProp about;
  cudaFuncAttributes kernel;
  int warp, grid, block;
  OK(cudaGetDeviceProperties(&about, 0) | cudaDeviceGetAttribute(&warp, cudaDevAttrWarpSize, 0));
  CHECK(about.major == 9 && about.multiProcessorCount == 132 && warp == 32);
  CHECK(about.sharedMemPerBlockOptin == 232448 && about.maxGridSize[1] == 65535);
  CHECK(about.clusterLaunch && about.totalGlobalMem == 80ul << 30);
  OK(cudaFuncGetAttributes(&kernel, fill) | cudaOccupancyMaxPotentialBlockSize(&grid, &block, fill));
  CHECK(kernel.maxThreadsPerBlock == 1024 && kernel.numRegs > 0 && kernel.ptxVersion == 90);
  CHECK(kernel.maxDynamicSharedSizeBytes == 49152 && grid == 264 && block == 1024);
}

CASE(a_long_wait_for_the_clock_takes_few_steps) {
  int *percent = zeros();
  wait_cycles<<<1, 1>>>(20'000'000'000, percent);
  CHECK(first(percent) >= 100 && first(percent) <= 113);
}

CASE(kernels_print_at_the_next_wait) {
  printf("before\n");
  greet<<<1, 1>>>(1);
  printf("meanwhile\n");
  cudaDeviceSynchronize();
  printf("after\n");
  greet<<<1, 1>>>(2);
}

CASE(a_cublas_handle_works_and_a_product_is_named) {
  cublasHandle_t handle;
  float one = 1, *y;
  cudaMalloc(&y, BYTES);
  OK(cublasCreate(&handle) | cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
  CHECK(cublasSscal(handle, N, &one, y, 1) == CUBLAS_STATUS_NOT_SUPPORTED);  // warning unsupported: lacks cublasSscal
  add<<<1, N>>>((int *)y, 1);
  OK(cublasDestroy(handle));
}

CASE(a_texture_is_named) {
  cudaArray_t array;
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  CHECK(format.x == 32 && format.f == cudaChannelFormatKindFloat);
  cudaMallocArray(&array, &format, 8, 8);  // warning unsupported: the checker lacks cudaMallocArray
}
