import math

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab import kernels
from redlab.kernels import thread_rank

SHAPES = [*range(1, 1025), (7, 5), (32, 3), (3, 3, 3), (16, 8, 8)]


@cuda.jit(device=True)
def compose(first, second):
    """Affine maps: associative, but not commutative."""
    return first[0] * second[0], first[1] * second[0] + second[1]


def composed(maps):
    scale = 1
    shift = 0
    for a, b in maps.tolist():
        scale = scale * a % 2**64
        shift = (shift * a + b) % 2**64
    return [scale, shift]


def arguments(grid, block):
    maps = np.random.default_rng(0).integers(1, 2**60, (math.prod(block), 2), np.uint64)
    maps |= np.uint64(1)  # odd, so that a long product never wraps to 0
    return maps, np.zeros((2, *maps.shape), np.uint64)


def is_clean_and_right(table):
    return (table.verdict == "clean").all() and table.correct.all()


@pytest.mark.parametrize("seed", [None, 1])
def test_block_reductions_in_a_loop_are_clean_and_right_at_every_size(seed):
    @cuda.jit
    def both(maps, out):
        rank = thread_rank()
        for _ in range(out.shape[0]):
            own = maps[rank, 0], maps[rank, 1]
            out[0, rank, 0], out[0, rank, 1] = kernels.block_all_reduce(own, compose)
        for _ in range(out.shape[0]):
            total = kernels.block_reduce((maps[rank, 0], maps[rank, 1]), compose)
            if rank == 0:
                out[1, 0, 0], out[1, 0, 1] = total

    def expected(maps, out):
        return (out[0] == np.uint64(composed(maps))).all() and out[1, 0].tolist() == composed(maps)

    assert is_clean_and_right(redlab.sweep(both, SHAPES, arguments, expected=expected, seed=seed))


@pytest.mark.parametrize(("size", "stride"), [(1, 1), (4, 1), (4, 2), (2, 16), (32, 1)])
def test_cluster_reduce_is_clean_and_right_in_partial_warps(size, stride):
    @cuda.jit
    def clustered(maps, out):
        rank = thread_rank()
        own = maps[rank, 0], maps[rank, 1]
        out[0, rank, 0], out[0, rank, 1] = kernels.cluster_reduce(own, compose, size, stride)

    def expected(maps, out):
        bits_within_cluster = (size - 1) * stride
        cluster = np.arange(len(maps)) & ~bits_within_cluster
        return all(
            out[0, t].tolist() == composed(maps[cluster == cluster[t]]) for t in range(len(maps))
        )

    table = redlab.sweep(clustered, range(1, 66), arguments, expected=expected, seed=1)
    assert is_clean_and_right(table)


def test_a_cluster_wider_than_a_warp_traps():
    @cuda.jit
    def too_wide(x):
        x[thread_rank()] = kernels.cluster_reduce(x[thread_rank()], kernels.add, 8, 8)

    assert redlab.check(too_wide, 1, 32, (np.ones(32),)).kinds == ["trap"]


@pytest.mark.parametrize(
    ("dtype", "gpu", "redux"),
    [
        ("int32", "h100", 2),
        ("uint32", "a100", 2),
        ("int32", "t4", 0),
        ("int8", "h100", 0),
        ("float16", "h100", 0),
    ],
)
def test_redux_runs_where_it_applies(dtype, gpu, redux):
    @cuda.jit
    def largest(x):
        x[thread_rank()] = kernels.warp_all_reduce(x[thread_rank()], kernels.maximum)

    x = np.arange(45).astype(dtype)
    report = redlab.check(largest, 1, 45, (x,), gpu=gpu)
    assert (report.verdict, report.counters["redux"], x.tolist()) == (
        "clean",
        redux,
        [31] * 32 + [44] * 13,
    )
    assert bool(report.counters["shuffles"]) != bool(redux)
