// Prints the wall time of one call of each kind, in microseconds: the median of many.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <vector>

__global__ void add(float *x, float value) { x[threadIdx.x] += value; }
__global__ void twice(const float *x, float *y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }

int repeats;

using Call = std::function<void()>;

// `before` and `after` run around each call, and are not timed.
void measure(const char *name, Call call, Call before = [] {}, Call after = [] {}) {
  std::vector<double> times(repeats);
  for (double &time : times) {
    before();
    auto start = std::chrono::steady_clock::now();
    call();
    time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    after();
  }
  std::sort(times.begin(), times.end());
  printf("%s: %f\n", name, times[repeats / 2]);
}

int main(int, char **arguments) {
  repeats = atoi(arguments[1]);
  float host[32] = {}, *pinned, *x, *y, step = 0;
  int device;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaMalloc(&x, sizeof host);
  cudaMalloc(&y, sizeof host);
  cudaMallocHost(&pinned, sizeof host);
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  void *room;
  Call allocate = [&] { cudaMalloc(&room, 1024); };
  Call release = [&] { cudaFree(room); };
  Call fetch = [&] { cudaMemcpyAsync(pinned, x, sizeof host, cudaMemcpyDefault, stream); };
  Call wait = [&] { cudaStreamSynchronize(stream); };
  Call nothing = [] {};
  measure("cudaGetDevice", [&] { cudaGetDevice(&device); });
  measure("cudaEventRecord", [&] { cudaEventRecord(event, stream); });
  measure("cudaMalloc", allocate, nothing, release);
  measure("cudaFree", release, allocate);
  measure("cudaMemsetAsync", [&] { cudaMemsetAsync(x, 0, sizeof host, stream); });
  measure("cudaMemcpy to the device", [&] { cudaMemcpy(x, host, sizeof host, cudaMemcpyDefault); });
  measure("cudaMemcpy to the host", [&] { cudaMemcpy(host, x, sizeof host, cudaMemcpyDefault); });
  measure("cudaMemcpyAsync to pinned memory", fetch, nothing, wait);
  measure("cudaStreamSynchronize", wait, fetch);
  measure("a one-warp launch", [&] { add<<<1, 32>>>(x, ++step); });
  measure("a repeated launch", [&] { twice<<<1, 32>>>(x, y); });
  return cudaDeviceSynchronize();
}
