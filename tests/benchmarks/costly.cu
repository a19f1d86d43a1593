// Kinds of work that cost the checker more than everyday.cl's. `make bench` launches each on
// blocks of 256, with 16 words a thread in both arrays.
#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * 256 + threadIdx.x)
#define THREADS (gridDim.x * 256)

KERNEL local_array(const int *x, int *out) {
  int items[256], sum = 0;
  for (int i = 0; i < 256; ++i) items[i] = x[INDEX] + i;
  for (int i = 0; i < 256; ++i) sum += items[(i * x[0] + threadIdx.x) % 256];
  out[INDEX] = sum;
}

KERNEL scattered_stores(const int *x, int *out) { out[INDEX * 40503ull % THREADS] = x[INDEX]; }

KERNEL release(const int *x, int *out) {
  out[INDEX + 1] = x[INDEX];
  __threadfence();
  atomicAdd(out, 1);
}

KERNEL update_rows(const int *x, int *out) {
  for (int i = 0; i < 16; ++i) out[INDEX * 16 + i] = 3 * out[INDEX * 16 + i] + i;
}

// Reads go all over the upper half of the array, and writes to the lower.
KERNEL scattered_reads(const int *x, int *out) {
  unsigned state = INDEX, sum = 0;
  for (int i = 0; i < 8; ++i) {
    state = state * 1664525u + 1013904223u;
    sum += out[8 * THREADS + __umulhi(state, 8 * THREADS)];
  }
  out[INDEX] = sum;
}

KERNEL swap_loops(const int *x, int *out) {
  int *word = out + INDEX % 8, seen = *word, guess;
  do {
    guess = seen;
    seen = atomicCAS(word, guess, guess + x[INDEX]);
  } while (seen != guess);
}

KERNEL byte_counters(const int *x, int *out) {
  __shared__ unsigned char counts[64 * 256];
  int place = (threadIdx.x & ~63) | (threadIdx.x & 15) << 2 | (threadIdx.x & 48) >> 4;
  for (int i = 0; i < 16; ++i) ((int *)counts)[256 * i + threadIdx.x] = 0;
  __syncthreads();
  for (int i = 0; i < 16; ++i) {
    unsigned bits = (x[i * THREADS + INDEX] + INDEX * 16 + i) * 2654435761u;
    for (int shift = 2; shift < 32; shift += 8) ++counts[(bits >> shift & 63) * 256 + place];
  }
  __syncthreads();
  if (threadIdx.x >= 64) return;
  int sum = 0;
  for (int i = 0; i < 256; ++i) sum += counts[threadIdx.x * 256 + (i + 4 * threadIdx.x) % 256];
  out[blockIdx.x * 64 + threadIdx.x] = sum;
}

// Blelloch's scan of 512 items
KERNEL scan(const int *x, int *out) {
  __shared__ int tree[512];
  int t = threadIdx.x, gap = 1;
  for (int i = 0; i < 2; ++i) tree[2 * t + i] = x[2 * INDEX + i];
  for (int busy = 256; busy > 0; busy /= 2, gap *= 2) {
    __syncthreads();
    if (t < busy) tree[gap * (2 * t + 2) - 1] += tree[gap * (2 * t + 1) - 1];
  }
  if (t == 0) tree[511] = 0;
  for (int busy = 1; busy < 512; busy *= 2) {
    gap /= 2;
    __syncthreads();
    if (t < busy) {
      int *left = tree + gap * (2 * t + 1) - 1, before = *left;
      *left = left[gap];
      left[gap] += before;
    }
  }
  __syncthreads();
  for (int i = 0; i < 2; ++i) out[2 * INDEX + i] = tree[2 * t + i];
}

// A bitonic sort of 512 keys
KERNEL sort(const int *x, int *out) {
  __shared__ unsigned keys[512];
  int t = threadIdx.x;
  for (int i = t; i < 512; i += 256) keys[i] = (x[INDEX] + blockIdx.x * 512 + i) * 2654435761u;
  for (int size = 2; size <= 512; size *= 2) {
    for (int gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      unsigned *low = keys + 2 * t - (t & (gap - 1)), a = *low, b = low[gap];
      if ((a > b) == !(t & size / 2)) *low = b, low[gap] = a;
    }
  }
  __syncthreads();
  for (int i = t; i < 512; i += 256) out[blockIdx.x * 512 + i] = keys[i];
}

// Every thread releases its result, and the last one to do so reads all of them.
KERNEL hand_over(const int *x, int *out) {
  int first = x[0];  // both arrays start alike
  out[INDEX + 64] = x[INDEX];
  __threadfence();
  if (atomicAdd(out, 1) != first + THREADS - 1) return;
  __threadfence();
  int sum = 0;
  for (int i = 0; i < THREADS; i += 64) sum += out[i + 64];
  out[32] = sum;
}

KERNEL print(const int *x, int *out) { printf("thread %d has %d\n", INDEX, x[INDEX]); }

// These two wait for other threads, and are timed as their grids grow.
KERNEL lock(const int *x, int *out) {
  while (atomicCAS(out, 0, 1)) {}
  __threadfence();
  out[1] += 1;
  __threadfence();
  atomicExch(out, 0);
}

// Each block has a state (1 with its own sum, 2 with its prefix), its sum and its prefix.
KERNEL look_back(const int *x, int *out) {
  if (threadIdx.x) return;
  int *mine = out + 3 * blockIdx.x, before = 0;
  mine[1] = x[blockIdx.x];
  __threadfence();
  atomicExch(mine, 1);
  for (int *other = mine - 3, state = 0; other >= out && state != 2; other -= 3) {
    while (!(state = atomicAdd(other, 0))) {}
    __threadfence();
    before += other[state];
  }
  mine[2] = before + x[blockIdx.x];
  __threadfence();
  atomicExch(mine, 2);
}
