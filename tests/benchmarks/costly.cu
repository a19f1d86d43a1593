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

KERNEL scattered_stores(const int *x, int *out) { out[INDEX * 40503 % THREADS] = x[INDEX]; }

KERNEL rows_in_place(const int *x, int *out) {
  int sum = 0;
  for (int i = 0; i < 16; ++i) sum += out[INDEX * 16 + i];
  out[INDEX * 16] = sum;
}

KERNEL fence(const int *x, int *out) {
  out[INDEX] = x[INDEX];
  __threadfence();
}

KERNEL release(const int *x, int *out) {
  out[INDEX + 1] = x[INDEX];
  __threadfence();
  atomicAdd(out, 1);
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
