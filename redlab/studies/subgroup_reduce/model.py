"""LLVM PR 209098: our model of how `gpu.subgroup_reduce` is lowered for NVIDIA GPUs."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numba import cuda
from numba.cuda.np.numpy_support import from_dtype
from numba.cuda.np.unsafe.ndarray import to_fixed_tuple

from redlab.errors import RedlabError
from redlab.kernels.intrinsics import redux
from redlab.kernels.operators import REDUX_NAMES
from redlab.kernels.reductions import COMBINERS, NUMPY_REDUCTIONS
from redlab.kernels.warp import FULL_MASK, WARP_SIZE, shuffle_xor, thread_rank
from redlab.model.launch import Dim3
from redlab.studies.shared.case import Case

if TYPE_CHECKING:
    import pandas as pd

_ARITHMETIC = ("sum", "prod", "min", "max")
OPERATORS = (*_ARITHMETIC, "and", "or", "xor")
DTYPES = (
    *(f"{kind}{bits}" for bits in (8, 16, 32, 64) for kind in ("int", "uint")),
    *("float16", "float32", "float64"),
)
REFUSED = "refused"


def operators_for(dtype: str) -> tuple[str, ...]:
    """The operators that a type has. Floats have no bitwise ones."""
    return _ARITHMETIC if dtype.startswith("float") else OPERATORS


@dataclass(frozen=True)
class SubgroupReduce:
    """One `gpu.subgroup_reduce`. MLIR's integers have no sign; its min and max do."""

    op: str = "sum"
    dtype: str = "int32"
    length: int = 1  # of a vector
    cluster: tuple[int, int] | None = None  # size, stride
    is_uniform: bool = True
    has_redux: bool = True

    def __post_init__(self) -> None:
        if self.op not in operators_for(self.dtype):
            raise RedlabError(f"bitwise {self.op} needs integers, not {self.dtype}")

    @property
    def fits_redux(self) -> bool:
        is_signless = self.op in ("sum", "and", "or", "xor") and self.dtype in ("int32", "uint32")
        is_signed_extreme = self.op in ("min", "max") and self.dtype == "int32"
        return (is_signless or is_signed_extreme) and self.length == 1 and self.cluster is None

    @property
    def size_and_stride(self) -> tuple[int, int]:
        return self.cluster or (WARP_SIZE, 1)


def path_before(request: SubgroupReduce) -> str:
    if not request.is_uniform:
        return REFUSED
    if request.has_redux and request.fits_redux:
        return "redux"
    return REFUSED


def path_after(request: SubgroupReduce) -> str:
    if not request.is_uniform:
        return REFUSED
    if request.has_redux and request.fits_redux:
        return "redux"
    return "shuffles"


def our_path(request: SubgroupReduce) -> str:
    """The PR's rule, except that a cluster must fit in the warp."""
    return REFUSED if math.prod(request.size_and_stride) > WARP_SIZE else path_after(request)


@cuda.jit(device=True)
def cluster_butterfly(values: Any, as_tuple: Any, op: Any, size: int, stride: int) -> None:
    """Reduce a vector over each cluster. All 32 lanes call, and get the result in `values`."""
    offset = stride
    while offset < size * stride:
        others = shuffle_xor(as_tuple(values), offset, 32)[0]  # packed into 32-bit pieces
        for item in range(len(others)):
            values[item] = op(values[item], others[item])
        offset *= 2


@cuda.jit(device=True)
def scalar_butterfly(value: Any, op: Any, size: int, stride: int) -> Any:
    """Reduce a number over each cluster. All 32 lanes call, and get their cluster's result."""
    offset = stride
    while offset < size * stride:
        value = op(value, shuffle_xor(value, offset, 32)[0])
        offset *= 2
    return value


@functools.cache
def kernel(path: str, operator: str, dtype: str, length: int) -> Any:
    op = COMBINERS[operator]
    element = from_dtype(np.dtype(dtype))
    redux_name = REDUX_NAMES.get(op)
    as_tuple = cuda.jit(lambda v: to_fixed_tuple(v, length), device=True)

    @cuda.jit
    def by_redux(x: Any, out: Any, size: int, stride: int) -> None:
        out[thread_rank(), 0] = redux(redux_name, FULL_MASK, x[thread_rank(), 0])

    @cuda.jit
    def by_shuffles(x: Any, out: Any, size: int, stride: int) -> None:
        values = cuda.local.array(length, element)
        for item in range(length):
            values[item] = x[thread_rank(), item]
        cluster_butterfly(values, as_tuple, op, size, stride)
        for item in range(length):
            out[thread_rank(), item] = values[item]

    return by_redux if path == "redux" else by_shuffles


def lane_values(shape: tuple[int, ...], op: str, dtype: str) -> np.ndarray:
    """Random values, a row for each thread, whose reduction no order of operations rounds.

    Stored campaigns were run on these values, so they must not change.
    """
    rng = np.random.default_rng(1)
    element = np.dtype(dtype)
    threads = shape[0]
    if element.kind == "f":
        is_doubled = rng.random(shape) < 4 / threads  # so few that a product cannot overflow
        if op == "prod":
            return (rng.choice([-1, 1], shape) * (1 + is_doubled)).astype(dtype)
        return rng.integers(-30, 31, shape).astype(dtype)
    bits = rng.integers(0, 2**64, shape, np.uint64)
    # About eight threads set or clear one bit each, so that the result is not all ones or zeros.
    has_a_bit = np.uint64(rng.random(shape) < 8 / threads)
    one_bit = has_a_bit << (bits % np.uint64(8 * element.itemsize))
    odd = bits | np.uint64(1)  # a product of odd numbers never wraps to 0
    return {"prod": odd, "or": one_bit, "and": ~one_bit}.get(op, bits).astype(dtype)


def cluster_results(x: np.ndarray, op: str, size: int, stride: int) -> np.ndarray:
    """For each lane of whole warps, NumPy's result over its cluster, each member taken once."""
    lanes = np.arange(len(x))
    # The lanes of a cluster differ in these bits of their numbers, and share the others.
    varying_bits = ((size - 1) * stride) % WARP_SIZE
    first_members = lanes & ~varying_bits
    offsets = np.unique(np.arange(WARP_SIZE) & varying_bits)
    members = first_members[:, None] + offsets
    return NUMPY_REDUCTIONS[op](x[members], axis=1).astype(x.dtype)


def model(request: SubgroupReduce, rule: Any = our_path) -> Case:
    """Our kernel for a request, for blocks of whole warps. Raises RedlabError if `rule` refuses."""
    path = rule(request)
    size, stride = request.size_and_stride
    if path == REFUSED:
        raise RedlabError(f"no lowering for {request}")

    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        x = lane_values((math.prod(block), request.length), request.op, request.dtype)
        return x, np.zeros_like(x), size, stride

    def answers(x: np.ndarray, out: np.ndarray, *_: int) -> tuple[Any, Any]:
        return out, cluster_results(x, request.op, size, stride)

    return Case(kernel(path, request.op, request.dtype, request.length), arguments, answers)


def verify(requests: Iterable[SubgroupReduce], seed: int) -> pd.DataFrame:
    """A row for each request: what each rule decides, and what ran on one warp."""
    import pandas as pd

    rows = []
    for request in requests:
        size, stride = request.size_and_stride
        row: dict[str, Any] = {
            "operator": request.op,
            "dtype": request.dtype,
            "length": request.length,
            "size": size,
            "stride": stride,
            "before": path_before(request),
            "after": our_path(request),
        }
        if row["after"] != REFUSED:
            run = model(request).run(WARP_SIZE, seed)
            counts = {name: run.report.counters[name] for name in ("redux", "shuffles")}
            row |= counts | {"holds": run.holds and counts == _expected_counts(request)}
        rows.append(row)
    return pd.DataFrame(rows)


def _expected_counts(request: SubgroupReduce) -> dict[str, int]:
    """The instructions that one warp should run: a redux, or a butterfly for each 32-bit piece."""
    if our_path(request) == "redux":
        return {"redux": 1, "shuffles": 0}
    size, _ = request.size_and_stride
    pieces = math.ceil(request.length * np.dtype(request.dtype).itemsize / 4)
    return {"redux": 0, "shuffles": pieces * int(math.log2(size))}


def whole_warps(shapes: Iterable[Dim3]) -> list[Dim3]:
    """The shapes whose threads fill their warps. Raises RedlabError if there is none."""
    kept = [shape for shape in shapes if math.prod(shape) % WARP_SIZE == 0]
    if not kept:
        raise RedlabError("a subgroup reduction needs a block shape of whole warps, such as 32")
    return kept


def grid_of_requests(operators: Iterable[str], dtypes: Iterable[str]) -> list[SubgroupReduce]:
    """A request for each pair of an operator and a type that has it."""
    pairs = ((op, dtype) for dtype in dtypes for op in operators)
    requests = [SubgroupReduce(op, dtype) for op, dtype in pairs if op in operators_for(dtype)]
    if not requests:
        raise RedlabError(
            "bitwise operators need integers; add an integer type or another operator"
        )
    return requests


def all_clusters() -> list[SubgroupReduce]:
    """An int32 sum for each cluster size and stride, including those too wide for a warp."""
    powers = (1, 2, 4, 8, 16, 32)
    return [SubgroupReduce(cluster=(size, stride)) for size in powers for stride in powers]


OTHER_FORMS = {
    "int32": SubgroupReduce(),
    "int32 without has-redux": SubgroupReduce(has_redux=False),
    "int32, cluster of 8": SubgroupReduce(cluster=(8, 1)),
    "float32": SubgroupReduce(dtype="float32"),
    "float64": SubgroupReduce(dtype="float64"),
    "vector of 4 int8": SubgroupReduce(dtype="int8", length=4),
    "vector of 3 int16": SubgroupReduce("max", "int16", length=3),
    "vector of 4 float16": SubgroupReduce(dtype="float16", length=4),
    "vector of 3 float32": SubgroupReduce(dtype="float32", length=3),
    "int32, not uniform": SubgroupReduce(is_uniform=False),
}
