// Correct sums by wgmma and tensor maps. redlab/campaign/subjects.py explains the comments.
#include <cuda_fp16.h>

constexpr int BLOCK = 128, STEPS = 4;

struct alignas(64) TensorMap { unsigned long long opaque[16]; };

__device__ unsigned address(const void *shared) { return __cvta_generic_to_shared(shared); }

// Multiplies tiles of 128 half floats by ones, and fills one tile while the other is being read.
__global__ void product_sum(const int *x, int n, int *out) {
  __shared__ alignas(128) __half tiles[2][BLOCK];
  int t = threadIdx.x;
  float d[4] = {};
#pragma unroll 1
  for (int step = 0; step < STEPS; step++) {
    tiles[step % 2][t] = x[(blockIdx.x * STEPS + step) * BLOCK + t];
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    unsigned long long descriptor = (address(tiles[step % 2]) & 0x3FFFF) >> 4 | 8 << 16;
    asm volatile("wgmma.fence.sync.aligned;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, {%4, %4, %4, %4}, %5, 1, 1, 1, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(0x3C003C00), "l"(descriptor) : "memory");
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
  if (t < 4) atomicAdd(out, int(d[0] + d[1]));  // only wrong: every row of the product is added
}

// Each block points a copy of a tensor map at its own part, loads that as one box, and sums it.
__global__ void mapped_sum(const int *x, int n, int *out, const __grid_constant__ TensorMap model, TensorMap *maps) {
  __shared__ alignas(128) int tile[BLOCK];
  __shared__ unsigned long long arrived;
  int t = threadIdx.x;
  TensorMap *map = maps + blockIdx.x;
  if (t == 0) {
    *map = model;
    asm volatile("tensormap.replace.tile.global_address.b1024.b64 [%0], %1;" ::"l"(map), "l"(x + blockIdx.x * BLOCK) : "memory");
    asm volatile("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
    asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(address(&arrived)) : "memory");
  }
  __syncthreads();
  if (t == 32) {
    asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 512;" ::"r"(address(&arrived)) : "memory");
    asm volatile("cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0}], [%2];"
                 ::"r"(address(tile)), "l"(map), "r"(address(&arrived)) : "memory");
  }
  asm volatile("{ .reg .pred done; again:\n"
               "mbarrier.try_wait.parity.shared.b64 done, [%0], 0;\n"
               "@!done bra again; }" ::"r"(address(&arrived)) : "memory");
  atomicAdd(out, tile[t]);
}
