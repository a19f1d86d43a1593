"""NumPy in the place of the libraries that CuPy has only as machine code.

Programs use them to make inputs and references: random numbers, sorting and matrix products.
"""

import ctypes
import functools
import math
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import cupy
import numpy as np

from redlab.hosts import reporting
from redlab.hosts.emulated import DEVICE
from redlab.hosts.native.own_process import own_context
from redlab.hosts.native.refused_calls import lack
from redlab.model.arrays import Array, address_of
from redlab.model.empty_arrays import byte_view
from redlab.model.footprints import Touch, runs_of
from redlab.model.unwritten import is_all_set
from redlab.runtime import host_findings

_AS_IT_IS, _TRANSPOSED = range(2)  # of cublasOperation_t
_DATA_TYPES = {0: np.float32, 1: np.float64, 2: np.float16, 4: np.complex64, 5: np.complex128}


class _Span:
    """An array in device memory. Strides count elements."""

    def __init__(
        self, address: int, dtype: Any, shape: Sequence[int], strides: Sequence[int] | None = None
    ) -> None:
        itemsize = np.dtype(dtype).itemsize
        self.allocation, self._offset = DEVICE.memory.locate(address, itemsize)
        steps = strides and [stride * itemsize for stride in strides]
        self.array: Array = np.ndarray(shape, dtype, self.allocation.data, self._offset, steps)

    @property
    def defined(self) -> Array | None:
        plane = self.allocation.defined
        return None if plane is None else byte_view(plane, self._offset, self.array)

    def touch(self, is_write: bool) -> Touch:
        starts, ends = np.subtract(runs_of(self.array), address_of(self.allocation.data))
        return Touch(self.allocation, starts, ends, is_write)


def _run(what: str, inputs: Sequence[_Span], output: _Span, compute: Callable[..., Any]) -> None:
    """Fill `output` from the arrays of `inputs`, as work in CuPy's current stream."""
    queue = own_context().queue(cupy.cuda.get_current_stream().ptr)
    if queue.capture:
        lack(f"{what} in a graph")
    touches = [*(each.touch(False) for each in inputs), output.touch(True)]
    with DEVICE.moving(what, queue.stream, touches):
        for each in inputs:
            defined = None if each.allocation.is_uncertain else each.defined
            if defined is not None and not is_all_set(defined):
                source = host_findings.source_of(each.allocation)
                reporting.report_finding(host_findings.unwritten_use(what, source))
        output.array[...] = compute(*(each.array for each in inputs))
        if (defined := output.defined) is not None:
            defined[...] = 0xFF


class _Library:
    """A module of CuPy's bindings. The checker lacks each function that is not given."""

    def __init__(self, title: str, **members: Any) -> None:
        self._title = title
        vars(self).update(members)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name.isupper():  # a constant, which only has to differ from the others
            return zlib.crc32(name.encode()) >> 2
        return lambda *args, **keywords: lack(f"{self._title}'s {name}")


def _nothing(*args: Any) -> int:
    return 0


# cuRAND

_generators: list[np.random.Generator] = []


def _new_generator(kind: int) -> int:
    _generators.append(np.random.default_rng(0))
    return len(_generators) - 1


def _seed(generator: int, seed: int) -> None:
    _generators[generator] = np.random.default_rng(int(seed))


def _drawing(dtype: Any, draw: Callable[..., Array]) -> Callable[..., None]:
    def generate(generator: int, address: int, count: int, *parameters: float) -> None:
        if count:
            numbers = functools.partial(draw, _generators[generator], *parameters, size=count)
            _run("cuRAND", [], _Span(address, dtype, [count]), numbers)

    return generate


def _uniform(dtype: Any) -> Callable[..., None]:
    """cuRAND's numbers are above 0, and may be 1."""
    return _drawing(dtype, lambda generator, size: 1 - generator.random(size, dtype))


_CURAND = _Library(
    "cuRAND",
    createGenerator=_new_generator,
    destroyGenerator=_nothing,
    setGeneratorOffset=_nothing,
    setPseudoRandomGeneratorSeed=_seed,
    generate=_drawing(np.uint32, lambda generator, size: generator.integers(1 << 32, size=size)),
    generateUniform=_uniform(np.float32),
    generateUniformDouble=_uniform(np.float64),
    generateNormal=_drawing(np.float32, np.random.Generator.normal),
    generateNormalDouble=_drawing(np.float64, np.random.Generator.normal),
    generateLogNormal=_drawing(np.float32, np.random.Generator.lognormal),
    generateLogNormalDouble=_drawing(np.float64, np.random.Generator.lognormal),
)


# Thrust


def _sort(dtype: Any, data: int, keys: int, shape: Sequence[int]) -> None:
    if math.prod(shape):
        values = _Span(data, dtype, shape)
        _run("a sort", [values], values, np.sort)


def _argsort(dtype: Any, indices: int, data: int, keys: int, shape: Sequence[int]) -> None:
    if math.prod(shape):
        order = functools.partial(np.argsort, kind="stable")
        _run("a sort", [_Span(data, dtype, shape)], _Span(indices, np.int64, shape), order)


def _lexsort(dtype: Any, indices: int, keys: int, count: int, length: int) -> None:
    if count and length:
        columns = _Span(keys, dtype, [count, length])
        _run("a sort", [columns], _Span(indices, np.int64, [length]), np.lexsort)


THRUST = {"sort": _sort, "argsort": _argsort, "lexsort": _lexsort}


# cuBLAS


def _matrices(batches: int, rows: int, columns: int, turn: int, *given: int) -> _Span:
    """`given` has cuBLAS's four arguments for them. It keeps a matrix by columns."""
    address, data_type, leading, batch_stride = given
    if data_type not in _DATA_TYPES or turn not in (_AS_IT_IS, _TRANSPOSED):
        lack("cuBLAS's products of integers, and of conjugates")
    strides = (leading, 1) if turn == _TRANSPOSED else (1, leading)
    return _Span(
        address, _DATA_TYPES[data_type], [batches, rows, columns], [batch_stride, *strides]
    )


def _batched_product(
    handle: int, turn_a: int, turn_b: int, m: int, n: int, k: int, *rest: int
) -> None:
    batches = rest[14]
    a = _matrices(batches, m, k, turn_a, *rest[1:5])
    b = _matrices(batches, k, n, turn_b, *rest[5:9])
    c = _matrices(batches, m, n, _AS_IT_IS, *rest[10:14])
    wide = np.promote_types(c.array.dtype, np.float32)
    alpha, beta = (np.frombuffer(ctypes.string_at(rest[i], wide.itemsize), wide)[0] for i in (0, 9))

    def multiply(left: Array, right: Array, earlier: Any = 0) -> Array:
        return alpha * np.matmul(left, right, dtype=wide) + beta * earlier

    _run("a matrix product", [a, b, c] if beta else [a, b], c, multiply)


def _product(*given: int) -> None:
    """One batch, with no stride after each of the three matrices."""
    _batched_product(*given[:10], 0, *given[10:13], 0, *given[13:17], 0, 1)


_CUBLAS = _Library(
    "cuBLAS",
    CUBLAS_OP_N=_AS_IT_IS,
    CUBLAS_OP_T=_TRANSPOSED,
    create=lambda: 1,
    destroy=_nothing,
    gemmEx=_product,
    gemmStridedBatchedEx=_batched_product,
)

LIBRARIES = {
    "curand": _CURAND,
    "cublas": _CUBLAS,
    "cusolver": _Library("cuSOLVER"),
    "cusparse": _Library("cuSPARSE"),
}
