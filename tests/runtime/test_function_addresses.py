"""A function's address means the same in every kernel of its module."""

import numpy as np
import pytest

import redlab

SOURCE = """
typedef int (*Function)(int);
__device__ __noinline__ int twice(int x) { return 2 * x; }
__device__ __noinline__ int negated(int x) { return -x; }

__global__ void store(Function *table, int which) { table[0] = which ? negated : twice; }
__global__ void call(Function *table, int *x) { x[0] = table[0](x[0]); }
"""


def call(table):
    x = np.int32([21])
    report = redlab.check(redlab.compile_cuda(SOURCE, "call"), 1, 1, (table, x))
    return report.verdict, x[0]


@pytest.mark.parametrize(("which", "result"), [(0, 42), (1, -21)])
def test_a_pointer_that_one_kernel_stores_calls_its_function_in_the_next(which, result):
    table = np.zeros(1, np.uint64)
    redlab.check(redlab.compile_cuda(SOURCE, "store"), 1, 1, (table, which)).require_clean()
    assert call(table) == ("clean", result)


@pytest.mark.parametrize("address", [0, 1, 2, 4096])
def test_a_pointer_to_no_function_is_not_clean(address):
    assert call(np.uint64([address]))[0] != "clean"
