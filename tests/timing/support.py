import functools
import math
from pathlib import Path

import numpy as np

import redlab
from redlab._support.bundle import DATA
from redlab.model.global_memory import zeroed

OWN = Path(__file__).parents[1] / "data" / "timing" / "kernels.cu"
PUBLISHED = DATA / "timing" / "published.cu"


@functools.cache
def kernel(name, path=OWN):
    return redlab.compile_cuda(path, name)


def floats(count):
    """Zeros that cost no memory."""
    return zeroed(4 * count).view(np.float32)


def estimate(name, grid, block, n=0, size=1 << 28, **options):
    return redlab.estimate(kernel(name), grid, block, (floats(size), floats(size), n), **options)


def stream(name, elements, block, **options):
    arrays = (floats(2 * elements).view(np.float64) for _ in range(3))
    grid = math.ceil(elements / block)
    return redlab.estimate(kernel(name, PUBLISHED), grid, block, (*arrays, elements), **options)
