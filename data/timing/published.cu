// Kernels with the shapes of those whose timings others have published, for fitting and testing
// redlab.estimate. docs/reference/timing-model.md names the sources.
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

// One thread for each float64 element
#define STREAM(name)                                                                   \
  extern "C" __global__ void name(double *a, const double *__restrict__ b,             \
                                  const double *__restrict__ c, int n)

STREAM(fill) {
  int i = INDEX;
  if (i < n) a[i] = 0.5;
}

STREAM(read) {
  int i = INDEX;
  if (i < n && b[i] == 77.0) a[i] = 1.0;
}

STREAM(scale) {
  int i = INDEX;
  if (i < n) a[i] = 1.5 * b[i];
}

STREAM(triad) {
  int i = INDEX;
  if (i < n) a[i] = 1.5 * b[i] + c[i];
}

STREAM(stencil3) {
  int i = INDEX;
  if (i >= 1 && i < n - 1) a[i] = 0.3 * b[i - 1] + 0.4 * b[i] + 0.3 * b[i + 1];
}

STREAM(stencil5) {
  int i = INDEX;
  if (i >= 2 && i < n - 2)
    a[i] = 0.1 * b[i - 2] + 0.2 * b[i - 1] + 0.4 * b[i] + 0.2 * b[i + 1] + 0.1 * b[i + 2];
}

// Caches: the blocks read the same n elements again and again, 64 for each thread.
STREAM(reread) {
  int tiles = n / (64 * blockDim.x), i = blockIdx.x % tiles * blockDim.x + threadIdx.x;
  double total = 0;
  for (int k = 0; k < 64; ++k) total += b[i + k * tiles * blockDim.x];
  if (total == 77.0) a[i] = total;
}

// Latency: each load gives the index of the next.
extern "C" __global__ void chase(int *out, const int *next, int steps) {
  int at = 0;
  for (int step = 0; step < steps; ++step) at = next[at];
  *out = at;
}

// The classic steps of a sum. Each block leaves its own result.
#define SUM(name) extern "C" __global__ void name(float *out, const float *x, int n)
#define SHARE(value)                                                                   \
  extern __shared__ float s[];                                                         \
  unsigned t = threadIdx.x;                                                            \
  s[t] = value;                                                                        \
  __syncthreads()
#define FINISH if (t == 0) out[blockIdx.x] = s[0]
#define TWO_ELEMENTS x[INDEX + blockIdx.x * blockDim.x] + x[INDEX + (blockIdx.x + 1) * blockDim.x]

__device__ __forceinline__ void halve(float *s, unsigned t, unsigned threads, unsigned last) {
  for (unsigned gap = threads / 2; gap > last; gap /= 2) {
    if (t < gap) s[t] += s[t + gap];
    __syncthreads();
  }
}

__device__ __forceinline__ void last_warp(volatile float *s, unsigned t) {
  if (t < 32)
    for (int gap = 32; gap; gap /= 2) s[t] += s[t + gap];
}

__device__ __forceinline__ void last_warp_in_step(volatile float *s, unsigned t) {
  for (int gap = 32; gap; gap /= 2) {
    if (t < gap) s[t] += s[t + gap];
    __syncwarp();
  }
}

SUM(divergent) {
  SHARE(x[INDEX]);
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    if (t % (2 * gap) == 0) s[t] += s[t + gap];
    __syncthreads();
  }
  FINISH;
}

SUM(interleaved) {
  SHARE(x[INDEX]);
  for (unsigned gap = 1; gap < blockDim.x; gap *= 2) {
    unsigned left = 2 * gap * t;
    if (left < blockDim.x) s[left] += s[left + gap];
    __syncthreads();
  }
  FINISH;
}

SUM(sequential) {
  SHARE(x[INDEX]);
  halve(s, t, blockDim.x, 0);
  FINISH;
}

SUM(two_loads) {
  SHARE(TWO_ELEMENTS);
  halve(s, t, blockDim.x, 0);
  FINISH;
}

SUM(last_warp_unrolled) {
  SHARE(TWO_ELEMENTS);
  halve(s, t, blockDim.x, 32);
  last_warp(s, t);
  FINISH;
}

SUM(unrolled_256) {
  SHARE(TWO_ELEMENTS);
  halve(s, t, 256, 32);
  last_warp(s, t);
  FINISH;
}

SUM(grid_stride_512) {
  float total = 0;
  for (size_t i = INDEX; i < n; i += 512 * gridDim.x) total += x[i];
  SHARE(total);
  halve(s, t, 512, 0);
  FINISH;
}

template <int LOADS, bool ARE_ADJACENT>
__device__ __forceinline__ void batch(float *out, const float *x, int n) {
  float total = 0;
#pragma unroll
  for (int k = 0; k < LOADS; ++k) {
    int i = ARE_ADJACENT ? INDEX * LOADS + k : (blockIdx.x * LOADS + k) * 512 + threadIdx.x;
    if (i < n) total += x[i];
  }
  SHARE(total);
  halve(s, t, 512, 32);
  last_warp_in_step(s, t);
  if (t == 0) atomicAdd(out, s[0]);
}

SUM(one_load_512) { batch<1, true>(out, x, n); }
SUM(adjacent_12_512) { batch<12, true>(out, x, n); }
SUM(strided_20_512) { batch<20, false>(out, x, n); }
