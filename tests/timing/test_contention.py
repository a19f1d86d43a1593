"""Loops that retry an atomic, against the atomic that they imitate."""

import functools

import pytest

import redlab
from tests.timing.support import floats

SOURCE = """
__global__ void update(float *out, int *locks, const float *x, int places) {
  __shared__ float own;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float v = x[i] + 1;
  float *to = out + i %% places;
  %s
}"""
RETRY = """int old = *(int *)to, seen;
  do {
    seen = old;
    old = atomicCAS((int *)to, seen, __float_as_int(%s));
  } while (old != seen);"""
ADD = "atomicAdd(to, v);"
ADD_BY_SWAP = RETRY % "__int_as_float(seen) + v"
RELOADING = """for (;;) {
    int seen = *(volatile int *)to;
    if (atomicCAS((int *)to, seen, __float_as_int(__int_as_float(seen) + v)) == seen) break;
  }"""
LOCKED = """while (atomicCAS(locks + i % places, 0, 1)) {}
  *(volatile float *)to += v;
  __threadfence();
  atomicExch(locks + i % places, 0);"""
MAXIMUM_BY_SWAP = RETRY % "fmaxf(__int_as_float(seen), v)"
THREADS = 1 << 20
L2_SECONDS = 200 / 1.98e9  # less than the published latency of an H100's L2


@functools.cache
def seconds(body, places):
    args = floats(THREADS), floats(THREADS).view("i4"), floats(THREADS), places
    return redlab.estimate(
        redlab.compile_cuda(source=SOURCE % body), THREADS // 256, 256, args
    ).seconds


@pytest.mark.parametrize(
    ("body", "places"),
    [(ADD_BY_SWAP, 1), (ADD_BY_SWAP, 64), (RELOADING, 1), (RELOADING, 64), (LOCKED, 1024)],
    ids=["swap", "swaps", "reload", "reloads", "locks"],
)
def test_one_address_takes_one_retried_update_in_a_round_trip(body, places):
    assert seconds(body, places) > THREADS / places * L2_SECONDS > seconds(ADD, places)


def test_a_loop_without_rivals_costs_little_more_than_the_atomic():
    assert 1 <= seconds(ADD_BY_SWAP, THREADS) / seconds(ADD, THREADS) < 3


def test_a_running_maximum_soon_stops_failing():
    assert seconds(ADD, 1) <= seconds(MAXIMUM_BY_SWAP, 1) < seconds(ADD_BY_SWAP, 1) / 20


def test_a_loop_in_shared_memory_is_no_faster_than_the_atomic():
    def in_shared(body):
        return seconds(
            f"own = 0; __syncthreads(); to = &own; {body} __syncthreads(); out[i] = own;", THREADS
        )

    assert in_shared(ADD_BY_SWAP) >= 0.9 * in_shared(ADD)
