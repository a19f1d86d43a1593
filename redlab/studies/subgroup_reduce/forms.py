"""The forms that a `gpu.subgroup_reduce` takes, with an input and the right answer for each."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from redlab.errors import RedlabError
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.warp import WARP_SIZE
from redlab.model.launch import Dim3

__all__ = [
    "DTYPES",
    "OPERATORS",
    "cluster_results",
    "lane_values",
    "require_operator",
    "whole_warps",
]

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


def require_operator(op: str, dtype: str) -> None:
    """Raise RedlabError unless the type has this operator."""
    if op not in operators_for(dtype):
        raise RedlabError(f"bitwise {op} needs integers, not {dtype}")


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
        require_operator(self.op, self.dtype)

    @property
    def size_and_stride(self) -> tuple[int, int]:
        return self.cluster or (WARP_SIZE, 1)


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


def cluster_results(x: np.ndarray, op: str, size: int = 32, stride: int = 1) -> np.ndarray:
    """For each lane of whole warps, NumPy's result over its cluster, each member taken once."""
    lanes = np.arange(len(x))
    # The lanes of a cluster differ in these bits of their numbers, and share the others.
    varying_bits = ((size - 1) * stride) % WARP_SIZE
    first_members = lanes & ~varying_bits
    offsets = np.unique(np.arange(WARP_SIZE) & varying_bits)
    members = first_members[:, None] + offsets
    return NUMPY_REDUCTIONS[op](x[members], axis=1).astype(x.dtype)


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
