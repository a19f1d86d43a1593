// The kernels of `make bench`, for blocks of 256. Oclgrind takes this text as OpenCL C, and redlab
// as CUDA C++. Each has an input and an output, of 4-byte words unless it says otherwise.
#ifdef __OPENCL_VERSION__
#define KERNEL kernel void
#define GLOBAL global
#define SHARED local
#define RANK ((int)get_local_id(0))
#define X ((int)get_local_id(0))
#define Y ((int)get_local_id(1))
#define BLOCK_X ((int)get_group_id(0))
#define BLOCK_Y ((int)get_group_id(1))
#define BLOCKS_X ((int)get_num_groups(0))
#define BLOCKS_Y ((int)get_num_groups(1))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define LOAD_HALF(x, i) vload_half(i, x)
// Oclgrind has no shuffle, so it exchanges through shared memory.
#define SHUFFLE_XOR(value, gap, spare) \
  (spare[RANK] = value, BARRIER, other = spare[RANK ^ gap], BARRIER, other)
#else
#include <cuda_fp16.h>
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define SHARED __shared__
#define RANK ((int)threadIdx.x)
#define X ((int)threadIdx.x)
#define Y ((int)threadIdx.y)
#define BLOCK_X ((int)blockIdx.x)
#define BLOCK_Y ((int)blockIdx.y)
#define BLOCKS_X ((int)gridDim.x)
#define BLOCKS_Y ((int)gridDim.y)
#define BARRIER __syncthreads()
#define ATOMIC_ADD atomicAdd
#define LOAD_HALF(x, i) __half2float(x[i])
#define SHUFFLE_XOR(value, gap, spare) __shfl_xor_sync(0xffffffff, value, gap)
#endif
#define INDEX (BLOCK_X * 256 + RANK)

#define SUM_TREE(tree, out)                         \
  BARRIER;                                          \
  for (int gap = 128; gap > 0; gap /= 2) {          \
    if (RANK < gap) tree[RANK] += tree[RANK + gap]; \
    BARRIER;                                        \
  }                                                 \
  if (RANK == 0) out[BLOCK_X] = tree[0]

KERNEL tree_sum(GLOBAL const float *x, GLOBAL float *out) {
  SHARED float tree[256];
  tree[RANK] = x[INDEX];
  SUM_TREE(tree, out);
}

KERNEL row_sums(GLOBAL const float *x, GLOBAL float *out) {
  float sum = 0;
  for (int i = 0; i < 16; ++i) sum += x[INDEX * 16 + i];
  out[INDEX] = sum;
}

// All threads read one vector of 4,096.
KERNEL scattered_reads(GLOBAL const float *x, GLOBAL float *out) {
  float sum = 0;
  unsigned state = INDEX;
  for (int i = 0; i < 8; ++i) {
    state = state * 1664525u + 1013904223u;
    sum += x[state >> 20];
  }
  out[INDEX] = sum;
}

// The input has a border of one.
KERNEL stencil(GLOBAL const float *x, GLOBAL float *out) {
  int column = BLOCK_X * 16 + X, row = BLOCK_Y * 16 + Y, width = BLOCKS_X * 16;
  int i = (row + 1) * (width + 2) + column + 1;
  out[row * width + column] = x[i - 1] + x[i + 1] + x[i - width - 2] + x[i + width + 2] - 4 * x[i];
}

// The input holds A, with 64 columns, and then B, with 64 rows.
KERNEL matmul(GLOBAL const float *x, GLOBAL float *out) {
  SHARED float a[16][16], b[16][16];
  int column = BLOCK_X * 16 + X, row = BLOCK_Y * 16 + Y, width = BLOCKS_X * 16;
  float sum = 0;
  for (int start = 0; start < 64; start += 16) {
    a[Y][X] = x[row * 64 + start + X];
    b[Y][X] = x[BLOCKS_Y * 16 * 64 + (start + Y) * width + column];
    BARRIER;
    for (int k = 0; k < 16; ++k) sum += a[Y][k] * b[k][X];
    BARRIER;
  }
  out[row * width + column] = sum;
}

KERNEL histogram(GLOBAL const int *x, GLOBAL int *out) {
  SHARED int bins[64];
  if (RANK < 64) bins[RANK] = 0;
  BARRIER;
  ATOMIC_ADD(&bins[x[INDEX] & 63], 1);
  BARRIER;
  if (RANK < 64) ATOMIC_ADD(&out[RANK], bins[RANK]);
}

KERNEL hash(GLOBAL const unsigned *x, GLOBAL float *out) {
  unsigned h = x[INDEX];
  for (int i = 0; i < 4; ++i) h = (h ^ (h >> 15)) * 0x2c1b3c6du + INDEX;
  out[INDEX] = (float)h;
}

KERNEL shuffle_max(GLOBAL const float *x, GLOBAL float *out) {
  SHARED float spare[256];
  float best = x[INDEX], other;
  for (int gap = 16; gap > 0; gap /= 2) best = fmax(best, SHUFFLE_XOR(best, gap, spare));
  if (RANK % 32 == 0) out[INDEX / 32] = best;
}

KERNEL float16_sum(GLOBAL const half *x, GLOBAL float *out) {
  SHARED float tree[256];
  tree[RANK] = LOAD_HALF(x, INDEX);
  SUM_TREE(tree, out);
}

KERNEL transpose(GLOBAL const float *x, GLOBAL float *out) {
  SHARED float tile[16][17];
  tile[Y][X] = x[(BLOCK_Y * 16 + Y) * BLOCKS_X * 16 + BLOCK_X * 16 + X];
  BARRIER;
  out[(BLOCK_X * 16 + Y) * BLOCKS_Y * 16 + BLOCK_Y * 16 + X] = tile[X][Y];
}
