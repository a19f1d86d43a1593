// Random loops of launches, copies and the host's writes. Each prints what all its memory holds.
#include "scenario.h"

__device__ int calls;
__constant__ int scale;

__global__ void scaled(const int *x, int *y) { y[threadIdx.x] = scale * x[threadIdx.x] % 7; }
__global__ void total(const int *x, int *y) { atomicAdd(y, x[threadIdx.x] % 3); }
__global__ void clamp(const int *x, int *y) { atomicMax(y + threadIdx.x, x[0]); }
__global__ void some(const int *x, int *y) {
  if (x[threadIdx.x] % 2) y[threadIdx.x] = 5;
}
__global__ void gather(const int *x, int *y) { y[threadIdx.x] = x[N + (x[threadIdx.x] & 31)]; }
__global__ void counted(const int *x, int *y) {
  if (threadIdx.x == 0) *y = calls++ % 3;
}
__global__ void bytes(const int *x, int *y) { ((char *)y)[5 * threadIdx.x] = ((char *)x)[3]; }
__global__ void racy(const int *x, int *y) { y[N] = x[threadIdx.x]; }
__global__ void noisy(const int *x, int *y) {
  if (threadIdx.x == 0) printf("%d\n", x[1]);
}

void loops(unsigned seed) {
  constexpr int ARRAYS = 4, STEPS = 4;
  void (*kernels[])(const int *, int *) = {scaled, total, clamp, some, gather, counted, bytes, racy, noisy};
  int *arrays[ARRAYS], host[2 * N];
  srand(seed);
  for (int &value : host) value = rand() % 5;
  for (int i = 0; i < ARRAYS; ++i) {
    OK(i ? cudaMalloc(&arrays[i], sizeof host) : cudaMallocManaged(&arrays[i], sizeof host));
    OK(cudaMemcpy(arrays[i], host, sizeof host, cudaMemcpyDefault));
  }
  for (int loop = 0; loop < 6; ++loop) {
    int plan[STEPS][3];
    for (auto &step : plan) step[0] = rand() % 9, step[1] = rand() % ARRAYS, step[2] = 1 + rand() % 3;
    for (int round = 0; round < 8; ++round) {
      for (auto [kernel, from, gap] : plan) kernels[kernel]<<<1, N>>>(arrays[from], arrays[(from + gap) % ARRAYS]);
      OK(cudaDeviceSynchronize());
      int *one = arrays[rand() % ARRAYS] + rand() % (2 * N), value = rand() % 5;
      switch (rand() % 10) {
        case 0: OK(cudaMemcpy(one, &value, 4, cudaMemcpyDefault)); break;
        case 1: OK(cudaMemset(one, 0, 4)); break;
        case 2: arrays[0][rand() % N] = value; break;
        case 3: OK(cudaMemcpyToSymbol(scale, &value, 4)); break;
      }
      for (int *array : arrays) {
        int seen[2 * N];
        OK(cudaMemcpy(seen, array, sizeof seen, cudaMemcpyDefault));
        for (int each : seen) printf("%d ", each);
      }
    }
  }
}

CASE(seed_1) { loops(1); }
CASE(seed_2) { loops(2); }
CASE(seed_3) { loops(3); }

CASE(timing_loop) {
  int *x = zeros(), *y = zeros();
  for (int round = 0; round < 50; ++round) {
    fill<<<1, N>>>(x, 3);
    add<<<1, N>>>(x, 1);
    twice<<<1, N>>>(x, y);
  }
  CHECK(first(y) == 8);
}

CASE(equal_bytes_that_were_never_written) {
  int *x = zeros(), *y = zeros(), *fresh;
  for (int round = 0; round < 4; ++round) twice<<<1, N>>>(x, y);
  cudaMalloc(&fresh, BYTES);
  cudaMemcpy(x, fresh, BYTES, cudaMemcpyDeviceToDevice);
  twice<<<1, N>>>(x, y);  // error uninitialized: x[0]
}

CASE(a_repeat_still_races_with_other_streams) {
  int *x = zeros(), *y = zeros();
  for (int round = 0; round < 4; ++round) twice<<<1, N>>>(x, y);
  twice<<<1, N, 0, new_stream()>>>(x, y);  // error race: twice and the launch of twice
}
