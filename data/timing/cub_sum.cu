// A sum with the shape of CUB's own: 256 threads, 16 items each a tile, float4 loads.
// `count` must be a multiple of the tile. Each block leaves one partial sum.
#include <cub/block/block_reduce.cuh>

constexpr int THREADS = 256, VECTORS = 4, TILE = THREADS * VECTORS * 4;

__global__ void __launch_bounds__(THREADS)
cub_sum(const float4 *__restrict__ x, int count, float *partials) {
  using Reduce = cub::BlockReduce<float, THREADS>;
  __shared__ Reduce::TempStorage storage;
  float total = 0;
#pragma unroll 1
  for (int tile = blockIdx.x; tile < count / TILE; tile += gridDim.x) {
    const float4 *own = x + tile * (TILE / 4) + threadIdx.x;
#pragma unroll
    for (int k = 0; k < VECTORS; ++k) {
      float4 v = own[k * THREADS];
      total += (v.x + v.y) + (v.z + v.w);
    }
  }
  total = Reduce(storage).Sum(total);
  if (threadIdx.x == 0) partials[blockIdx.x] = total;
}
