"""The generator "gpu": `gpu.all_reduce` and `gpu.subgroup_reduce`, with inputs and NumPy's answers.

Stored campaigns resume with it, so what `generate` returns for a seed and an index never changes.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from redlab.findings.render import shape_text
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import Dim3
from redlab.studies.subgroup_reduce.forms import (
    OPERATORS,
    cluster_results,
    lane_values,
    operators_for,
)

DTYPES = ("int32", "float32", "uint32", "int64", "float64", "int16", "int8", "float16")
_WEIGHTS = (6, 5, 3, 2, 2, 1, 1, 1)  # compilers refuse many of the later types, which tests little
ROUNDS = {"once": 1, "branch": 1, "twice": 2, "loop": 3}  # by placement, simplest first


@dataclass(frozen=True)
class Spec:
    """A kernel with one of MLIR's two reductions, and its block."""

    scope: str  # "block" for gpu.all_reduce, "warp" for gpu.subgroup_reduce
    op: str
    dtype: str
    block: Dim3
    placement: str  # one of ROUNDS
    cluster: tuple[int, int] | None = None  # size, stride

    def __str__(self) -> str:
        cluster = f", cluster {self.cluster[0]} stride {self.cluster[1]}" if self.cluster else ""
        place = {"loop": "in a loop", "branch": "under a branch"}.get(
            self.placement, self.placement
        )
        return f"{self.scope} {self.op} of {self.dtype}{cluster}, {place}, block {shape_text(self.block)}"

    @property
    def subject(self) -> str:
        return "all_reduce" if self.scope == "block" else "subgroup_reduce"

    @property
    def size(self) -> int:
        return math.prod(self.block)

    @property
    def traits(self) -> tuple[str, ...]:
        return ()  # here the symptom is enough to tell causes apart

    def simpler(self) -> Iterator["Spec"]:
        placements = list(ROUNDS)
        yield from (
            replace(self, placement=p) for p in placements[: placements.index(self.placement)]
        )
        yield from (replace(self, op=op) for op in OPERATORS[: OPERATORS.index(self.op)])
        for dtype in DTYPES[: DTYPES.index(self.dtype)]:
            if self.op in operators_for(dtype):
                yield replace(self, dtype=dtype)
        if self.cluster:
            size, stride = self.cluster
            yield replace(self, cluster=None)
            if size > 1:
                yield replace(self, cluster=(size // 2, stride))
            if stride > 1:
                yield replace(self, cluster=(size, stride // 2))
        step = WARP_LANES if self.scope == "warp" else 1
        flat = ((size, 1, 1) for size in range(step, self.size + 1, step))
        yield from (replace(self, block=block) for block in flat if block != self.block)

    def inputs(self) -> np.ndarray:
        """The kernel's input, with a row for each round and a column for each thread."""
        threads = math.prod(self.block)
        values = lane_values((threads, ROUNDS[self.placement]), self.op, self.dtype).T.copy()
        if self.op == "sum" and self.dtype.startswith("float"):
            return np.abs(values) % 2 + 1  # exact even in float16
        return values

    def answers(self, x: np.ndarray) -> np.ndarray:
        if self.scope == "warp":
            return cluster_results(x.T, self.op, *(self.cluster or (WARP_LANES, 1))).T
        totals = NUMPY_REDUCTIONS[self.op](x, axis=1, keepdims=True).astype(x.dtype)
        return np.broadcast_to(totals, x.shape)


def generate(seed: int, index: int) -> Spec:
    """Draw a spec. It depends only on the seed and its index, so a campaign can be resumed."""
    rng = random.Random(f"{seed}/{index}")
    scope = rng.choice(("block", "block", "warp"))
    dtype = rng.choices(DTYPES, _WEIGHTS)[0]
    op = rng.choice(operators_for(dtype))
    # A subgroup reduction is uniform only in whole warps.
    is_whole = scope == "warp" or rng.random() < 0.5
    threads = WARP_LANES * rng.randint(1, 32) if is_whole else rng.randint(1, 1024)
    block = [threads, 1, 1]
    for axis in range(1, rng.choice((1, 1, 2, 3))):
        block[axis] = rng.choice([n for n in range(1, 17) if block[0] % n == 0])
        block[0] //= block[axis]
    cluster = None
    if scope == "warp" and rng.random() < 0.6:
        cluster = (rng.choice((1, 2, 4, 8, 16, 32)), rng.choice((1, 1, 1, 2, 4, 8)))
    return Spec(scope, op, dtype, (block[0], block[1], block[2]), rng.choice(list(ROUNDS)), cluster)


def generate_block_reduction(seed: int, index: int) -> Spec:
    return replace(generate(seed, index), scope="block", cluster=None)
