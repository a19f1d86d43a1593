"""CUB, cooperative groups and other features of CUDA C++ run, and their misuse is caught."""

import numpy as np
import pytest

import redlab

SOURCE = r"""
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_store.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
#define T threadIdx.x
#define KERNEL(name) __global__ void name(const int *x, int *out)

template <cub::BlockReduceAlgorithm A> __device__ void reduce(const int *x, int *out, int valid) {
  using Reduce = cub::BlockReduce<double, 128, A>;
  __shared__ typename Reduce::TempStorage storage;
  double total = Reduce(storage).Sum(double(x[T]), valid);
  if (T == 0) out[0] = total;
}
KERNEL(reduce_warps) { reduce<cub::BLOCK_REDUCE_WARP_REDUCTIONS>(x, out, 77); }
KERNEL(reduce_raking) { reduce<cub::BLOCK_REDUCE_RAKING>(x, out, 77); }
KERNEL(reduce_commutative) { reduce<cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>(x, out, 128); }

template <cub::BlockScanAlgorithm A> __device__ void scan(const int *x, int *out) {
  using Scan = cub::BlockScan<int, 128, A>;
  __shared__ typename Scan::TempStorage storage;
  Scan(storage).InclusiveSum(x[T], out[T]);
}
KERNEL(scan_raking) { scan<cub::BLOCK_SCAN_RAKING>(x, out); }
KERNEL(scan_warps) { scan<cub::BLOCK_SCAN_WARP_SCANS>(x, out); }

KERNEL(sort) {
  using Load = cub::BlockLoad<int, 128, 2, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, 128, 2>;
  __shared__ union { Load::TempStorage load; Sort::TempStorage sort; } storage;
  int items[2];
  Load(storage.load).Load(x, items);
  __syncthreads();
  Sort(storage.sort).Sort(items);
  cub::StoreDirectBlocked(T, out, items);
}
KERNEL(histogram) {
  using Histogram = cub::BlockHistogram<int, 128, 2, 100>;
  __shared__ Histogram::TempStorage storage;
  __shared__ int counts[100];
  int items[2] = {x[T], x[T + 128]};
  Histogram(storage).Histogram(items, counts);
  __syncthreads();
  if (T < 100) out[T] = counts[T];
}
KERNEL(warp_of_seven) {
  using Reduce = cub::WarpReduce<int, 7>;
  __shared__ Reduce::TempStorage storage;
  if (T >= 7) return;
  int total = Reduce(storage).Sum(x[T]);
  if (T == 0) out[0] = total;
}
KERNEL(warp_scan) {
  using Scan = cub::WarpScan<int>;
  __shared__ Scan::TempStorage storage[4];
  Scan(storage[T / 32]).InclusiveSum(x[T], out[T]);
}
template <int N> __device__ void tiles(const int *x, int *out) {
  out[T] = cg::reduce(cg::tiled_partition<N>(cg::this_thread_block()), float(x[T]), cg::plus<float>());
}
KERNEL(tiles_of_16) { tiles<16>(x, out); }
KERNEL(tiles_of_64) { tiles<64>(x, out); }
KERNEL(coalesced) {
  if (T % 3 == 0 && T < 32) out[T / 3] = cg::reduce(cg::coalesced_threads(), float(x[T]), cg::plus<float>());
}

KERNEL(grid_sync) {
  out[blockIdx.x * 128 + T] = x[T];
  cg::this_grid().sync();
  int other = out[(1 - blockIdx.x) * 128 + 127 - T];
  cg::this_grid().sync();
  out[blockIdx.x * 128 + T] = other;
}
KERNEL(storage_reused) {
  using Reduce = cub::BlockReduce<int, 128>;
  __shared__ Reduce::TempStorage storage;
  for (int turn = 0; turn < 2; ++turn) {
    int total = Reduce(storage).Sum(x[turn * 128 + T]);  // fault
    if (T == 0) out[turn] = total;
  }
}
KERNEL(too_few_threads) {
  using Reduce = cub::BlockReduce<int, 256>;
  __shared__ Reduce::TempStorage storage;
  int total = Reduce(storage).Sum(x[T]);  // fault
  if (T == 0) out[0] = total;
}
KERNEL(asserting) { assert(x[T] < 0); }  // fault
"""

X = np.random.default_rng(0).integers(1, 100, 256, np.int32)
ANSWERS = {
    "reduce_warps": [X[:77].sum()],
    "reduce_raking": [X[:77].sum()],
    "reduce_commutative": [X[:128].sum()],
    "scan_raking": X[:128].cumsum(),
    "scan_warps": X[:128].cumsum(),
    "sort": np.sort(X),
    "histogram": np.bincount(X, minlength=100),
    "warp_of_seven": [X[:7].sum()],
    "warp_scan": X[:128].reshape(4, 32).cumsum(axis=1).ravel(),
    "tiles_of_16": X[:128].reshape(8, 16).sum(axis=1).repeat(16),
    "tiles_of_64": X[:128].reshape(2, 64).sum(axis=1).repeat(64),
    "coalesced": [X[:32:3].sum()] * 11,
    "grid_sync": np.tile(X[127::-1], 2),
}


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("entry", ANSWERS)
def test_cub_and_cooperative_groups_are_clean(entry, seed):
    out = np.zeros(256, np.int32)
    grid = 2 if entry == "grid_sync" else 1
    redlab.check(redlab.compile_cuda(SOURCE, entry), grid, 128, (X, out), seed=seed).require_clean()
    np.testing.assert_array_equal(out[: len(ANSWERS[entry])], ANSWERS[entry])


@pytest.mark.parametrize(
    ("entry", "kind"),
    [("storage_reused", "race"), ("too_few_threads", "uninitialized"), ("asserting", "trap")],
)
def test_misuse_is_caught_at_the_users_line(entry, kind):
    report = redlab.check(redlab.compile_cuda(SOURCE, entry), 1, 128, (X, np.zeros(2, np.int32)))
    assert report.kinds == [kind]
    assert report.findings[0].sites[0].source.endswith("// fault")


def test_a_kernel_with_templates_printf_structs_and_virtual_calls_runs(capsys):
    source = r"""
    struct Pair { char tag; double value; };
    struct Shape { __device__ virtual int sides() const = 0; };
    struct Triangle : Shape { __device__ int sides() const { return 3; } };
    struct Square : Shape { __device__ int sides() const { return 4; } };
    template <int N> __global__ void show(Pair given, Pair *out) {
      Triangle triangle; Square square;
      const Shape *shape = threadIdx.x ? (Shape *)&square : &triangle;
      printf("%s %d %5.2f %lld\n", "sides", shape->sides(), given.value, -1LL * N);
      __shared__ Pair staged[2];
      staged[threadIdx.x].tag = given.tag; staged[threadIdx.x].value = given.value;
      __syncthreads();
      out[threadIdx.x] = staged[1 - threadIdx.x];
    }"""
    pairs = np.zeros(3, np.dtype([("tag", "i1"), ("value", "f8")], align=True))
    pairs[2] = (5, 1.5)
    redlab.check(
        redlab.compile_cuda(source, "show<7>"), 1, 2, (pairs[2], pairs[:2])
    ).require_clean()
    assert capsys.readouterr().out == "sides 3  1.50 -7\nsides 4  1.50 -7\n"
    assert pairs[0] == pairs[2]


def test_a_compile_error_carries_the_diagnostic():
    with pytest.raises(redlab.RedlabError, match=r'kernel.cu\(1\): error: identifier "y"'):
        redlab.compile_cuda("__global__ void k(int *x) { x[0] = y; }")
