"""Lanes may store values that differ only in how they rounded the same inputs."""

import numpy as np
import pytest

import redlab
from tests.support import found

SOURCE = """#include <cuda_bf16.h>
#include <cuda_fp16.h>
template <class T> __device__ T other(T value, int lanes) { return __shfl_xor_sync(-1, value, lanes); }
template <class T> __device__ T finish(T sum, int first = 8, int last = 1) {
  for (int lanes = first; lanes >= last; lanes /= 2) sum = sum + other(sum, lanes);
  return sum;
}
__device__ float fused(float a, float b) { return fmaf(a, b, other(__fmul_rn(a, b), 16)); }
__global__ void k(const float *x, float *y, int n) {
  int t = threadIdx.x;
  float a = x[64 * blockIdx.x + t % 32], b = x[64 * blockIdx.x + 32 + t % 32], *out = y + 2 * blockIdx.x;
  BODY
}"""
WELFORD = """float mean = a, squares = 0, weight = 1 + (b > 0);
    for (int lanes = 16; lanes >= LAST; lanes /= 2) {
      float delta = other(mean, lanes) - mean, theirs = other(weight, lanes), share = theirs / (weight + theirs);
      squares += other(squares, lanes) + delta * delta * weight * share;
      mean += delta * share;
      weight += theirs;
    }
    out[0] = mean; out[1] = squares;"""

FINISHED = {
    "a dot product": "*out = finish(fused(a, b));",
    "a norm": "*out = rsqrtf(finish(fused(a, a)) / n + 1e-6f);",
    "through library functions": "*out = logf(expf(finish(fused(a, b))) + 1);",
    "doubles": "double c = a / 3., d = b / 7.; *(double *)out = finish(fma(c, d, other(__dmul_rn(c, d), 16)));",
    "halves": "__half c = a, d = b; *(__half *)out = finish(__hfma(c, d, other(__hmul_rn(c, d), 16)));",
    "packed pairs": "__nv_bfloat162 c = {a, b}, d = {b, b}; *(__nv_bfloat162 *)out = finish(__hfma2(c, d, other(__hmul2_rn(c, d), 16)));",
    "a vector of two": "*(float2 *)out = {finish(fused(a, b)), finish(fused(b, b))};",
    "a negated product": "*out = finish(fmaf(-a, b, other(-__fmul_rn(a, b), 16)));",
    "a loop that is not unrolled": "*out = finish(fused(a, b), n / 4);",
    "two halves of a warp": "out[t / 16 % 2] = finish(fmaf(a, b, other(__fmul_rn(a, b), 8)), 4);",
    "mean and variance": WELFORD.replace("LAST", "1"),
    "each lane in its own order": "float sum = 0; for (int i = 0; i < 32; i++) sum += __shfl_sync(-1, a, t + i); *out = sum;",
    "through shared memory": "__shared__ float s; s = finish(fused(a, b)); __syncthreads(); if (!t) *out = s;",
}  # fmt: skip

UNFINISHED = {
    "a step is missing": "*out = finish(fused(a, b), 8, 2);",
    "a step is missing, and adds almost nothing": "*out = finish(fused(a, t % 2 ? b * 1e-7f : b), 8, 2) + finish(fused(a, t % 2 ? 0 : b), 1);",
    "a shuffle down": "float sum = fused(a, b); for (int d = 8; d; d /= 2) sum += __shfl_down_sync(-1, sum, d); *out = sum;",
    "one lane adds a last place": "*out = finish(fused(a, a)) * (t == 3 ? 1 + 0x1p-23f : 1);",
    "a lane's own value is added": "*out = finish(fused(a, a)) + a * 1e-6f;",
    "the fused product is another": "*out = finish(fmaf(a, b, other(__fmul_rn(a, b * (1 + 0x1p-23f)), 16)));",
    "mean and variance of half the lanes": WELFORD.replace("LAST", "2"),
    "neighbouring floats": "*out = other(t ? a * 0 + 1 : nextafterf(1, 2), 1) * 1.0f;",
    "two warps differ": "*out = finish(fused(a + t / 32 * 1e-5f, a));",
}  # fmt: skip


def launch(body, **options):
    kernel = redlab.compile_cuda(SOURCE.replace("BODY", body))
    x = np.random.default_rng(0).standard_normal(64 * 40).astype("f4")
    y = np.zeros(80, "f4")
    return redlab.check(kernel, 40, 64, (x, y, 32), **options), y


@pytest.mark.parametrize("body", FINISHED.values(), ids=FINISHED)
def test_a_finished_butterfly_is_excused_and_counted(body):
    strict, unexcused = launch(body, strict=True)
    assert "store-conflict" in strict.kinds
    report, y = launch(body)
    assert (found(report), "finished-butterfly" in report.excused) == ([], True)
    assert y.tobytes() == unexcused.tobytes()
    assert report.counters == strict.counters
    assert found(launch(body, seed=1)[0]) == []


@pytest.mark.parametrize("body", UNFINISHED.values(), ids=UNFINISHED)
def test_a_difference_beyond_rounding_is_an_error_however_small(body):
    assert launch(body)[0].verdict == "error"


def test_each_launch_is_judged_by_itself():
    kernel = redlab.compile_cuda(SOURCE.replace("BODY", "*out = finish(fused(a, b), n);"))
    x = np.random.default_rng(0).standard_normal(64 * 40).astype("f4")
    y = np.zeros(80, "f4")
    verdicts = [redlab.check(kernel, 40, 32, (x, y, n)).verdict for n in (8, 4, 8)]
    assert verdicts == ["clean", "error", "clean"]
