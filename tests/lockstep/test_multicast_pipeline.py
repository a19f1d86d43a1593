"""Two blocks each load half of a stage for both, and free it as CUTLASS does."""

import numpy as np
import pytest

import redlab

SOURCE = r"""
#include <cooperative_groups.h>
#define PTX(text, ...) asm volatile(text :: __VA_ARGS__ : "memory")
#define AT(pointer) "r"((unsigned)__cvta_generic_to_shared(pointer))

__device__ void wait_for(unsigned long long *gate, int parity) {
  PTX("{ .reg .pred p; AGAIN: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra AGAIN; }",
      AT(gate), "r"(parity));
}

__global__ void __cluster_dims__(2) add_stages(const int *x, int *sums, int rounds) {
  __shared__ alignas(16) int stage[64];
  __shared__ unsigned long long full, empty;
  int t = threadIdx.x, half = 32 * blockIdx.x, sum = 0;
  if (t == 0) {
    PTX("mbarrier.init.shared.b64 [%0], 1;", AT(&full));
    PTX("mbarrier.init.shared.b64 [%0], 2;", AT(&empty));
  }
  cooperative_groups::this_cluster().sync();
  for (int round = 0; round < rounds; ++round) {
    if (t == 0) {
      PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 256;", AT(&full));
      PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
          " [%0], [%1], 128, [%2], 3;", AT(stage + half), "l"(x + 64 * round + half), AT(&full));
    }
    wait_for(&full, round % 2);
    sum += stage[t];
    ALL_HAVE_READ;
    if (t < 2)
      PTX("{ .reg .b32 peer; mapa.shared::cluster.u32 peer, %0, %1;"
          " mbarrier.arrive.shared::cluster.b64 _, [peer]; }", AT(&empty), "r"(t));
    wait_for(&empty, round % 2);
  }
  sums[64 * blockIdx.x + t] = sum;
}"""


def check(barrier="__syncthreads()", **options):
    x = np.arange(192, dtype="i4")
    sums = np.zeros((2, 64), "i4")
    kernel = redlab.compile_cuda(SOURCE.replace("ALL_HAVE_READ", barrier))
    report = redlab.check(kernel, 2, 64, (x, sums, 3), **options)
    return report, (sums == x.reshape(3, 64).sum(axis=0)).all()


@pytest.mark.parametrize("seed", [None, 1])
def test_the_pipeline_is_clean_and_right(seed):
    report, is_right = check(seed=seed)
    assert not report.findings and is_right and "remote-arrival" in report.excused


def test_the_pipeline_is_a_race_by_the_letter_of_the_isa():
    assert check(strict=True)[0].kinds == ["race"]


def test_a_stage_that_is_freed_before_all_have_read_it_is_a_race():
    assert "race" in check(barrier="")[0].kinds
