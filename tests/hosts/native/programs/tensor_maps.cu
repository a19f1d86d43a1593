#include <cuda.h>
#include <cudaTypedefs.h>

#include "scenario.h"

__device__ unsigned address(const void *shared) { return __cvta_generic_to_shared(shared); }

// Copies the box of 2 by 8 at row 1, column 4.
__device__ void fetch_box(const CUtensorMap &map, int *out) {
  __shared__ alignas(128) int box[16];
  __shared__ unsigned long long gate;
  asm volatile("mbarrier.init.shared.b64 [%0], 1; mbarrier.arrive.expect_tx.shared.b64 _, [%0], 64;\n"
               "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2, {4, 1}], [%0];\n"
               "{ .reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], 0; @!done bra again; }"
               ::"r"(address(&gate)), "r"(address(box)), "l"(&map) : "memory");
  for (int i = 0; i < 16; i++) out[i] = box[i];
}

__global__ void fetch(const __grid_constant__ CUtensorMap map, int *out) { fetch_box(map, out); }

__global__ void fetch_from(const CUtensorMap *map, int *out, bool acquires) {
  if (acquires) asm volatile("fence.proxy.tensormap::generic.acquire.sys [%0], 128;" ::"l"(map) : "memory");
  fetch_box(*map, out);
}

struct Request {
  void *tensor = zeros();
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_INT32;
  cuuint32_t rank = 2;
  cuuint64_t sizes[2] = {8, 4}, strides[1] = {32};
  cuuint32_t box[2] = {8, 2}, steps[2] = {1, 1};
  CUtensorMapSwizzle swizzle = CU_TENSOR_MAP_SWIZZLE_NONE;
  CUtensorMapFloatOOBfill fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE;
};
#define ARGUMENTS(r)                                                                       \
  r.type, r.rank, r.tensor, r.sizes, r.strides, r.box, r.steps, CU_TENSOR_MAP_INTERLEAVE_NONE, \
      r.swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, r.fill
#define REFUSED(change) \
  { Request r; CUtensorMap map; r.change; CHECK(cuTensorMapEncodeTiled(&map, ARGUMENTS(r)) == CUDA_ERROR_INVALID_VALUE); }

CASE(a_map_from_the_entry_point_follows_its_new_address) {
  PFN_cuTensorMapEncodeTiled_v12000 encode;
  OK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, 0));
  Request r;
  CUtensorMap map;
  int *sevens = zeros(), *out = zeros();
  fill<<<1, N>>>(sevens, 7);
  OK(encode(&map, ARGUMENTS(r)));
  OK(cuTensorMapReplaceAddress(&map, sevens));
  fetch<<<1, 1>>>(map, out);
  CHECK(first(out + 11) == 7 && first(out + 12) == 0);
}

CASE(the_driver_numbers_bfloat16_in_its_own_way) {
  Request r;
  CUtensorMap map;
  r.type = CU_TENSOR_MAP_DATA_TYPE_FLOAT64, r.box[0] = 2;
  OK(cuTensorMapEncodeTiled(&map, ARGUMENTS(r)));
  r.type = CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, r.box[0] = 4;
  CHECK(cuTensorMapEncodeTiled(&map, ARGUMENTS(r)));  // warning bad-call: its box has 8 bytes
}

CASE(bad_maps_are_refused) {
  REFUSED(rank = 6)  // warning bad-call: 6 dimensions
  REFUSED(tensor = (char *)zeros() + 4)  // warning bad-call: starts 4 bytes past
  REFUSED(strides[0] = 40)  // warning bad-call: a stride is 40
  REFUSED(swizzle = CUtensorMapSwizzle(7))  // warning bad-call: does not exist
  REFUSED(fill = CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA)  // warning bad-call: only floats
  Request r;
  CUtensorMap maps[2];
  CHECK(cuTensorMapEncodeTiled((CUtensorMap *)((char *)maps + 8), ARGUMENTS(r)));  // warning bad-call: multiple of 64
  OK(cuTensorMapEncodeTiled(maps, ARGUMENTS(r)));
  CHECK(cuTensorMapReplaceAddress(maps, (char *)r.tensor + 8));  // warning bad-call: starts 8 bytes past
}

void upload(CUtensorMap *target) {
  Request r;
  CUtensorMap map;
  OK(cuTensorMapEncodeTiled(&map, ARGUMENTS(r)));
  OK(cudaMemcpy(target, &map, sizeof map, cudaMemcpyDefault));
}

CASE(a_map_that_the_host_replaces_needs_its_fence) {
  CUtensorMap *map = (CUtensorMap *)zeros();
  upload(map);
  for (int again = 0; again < 2; again++) fetch_from<<<1, 1>>>(map, zeros(), false);
  upload(map);
  fetch_from<<<1, 1>>>(map, zeros(), true);
  fetch_from<<<1, 1>>>(map, zeros(), false);  // error race: may be stale
  OK(cudaDeviceSynchronize());
}

CASE(a_map_of_freed_memory) {
  Request r;
  CUtensorMap map;
  OK(cuTensorMapEncodeTiled(&map, ARGUMENTS(r)));
  int *out = zeros();
  OK(cudaFree(r.tensor));
  fetch<<<1, 1>>>(map, out);  // error out-of-bounds: has been freed
}

CASE(a_load_through_a_map_races_with_another_stream) {
  Request r;
  CUtensorMap map;
  OK(cuTensorMapEncodeTiled(&map, ARGUMENTS(r)));
  int *out = zeros();
  fill<<<1, N, 0, new_stream()>>>((int *)r.tensor, 7);  // named
  fetch<<<1, 1, 0, new_stream()>>>(map, out);  // error race: nothing orders
  OK(cudaDeviceSynchronize());
}
