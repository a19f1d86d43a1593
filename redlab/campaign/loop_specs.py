"""The generator of `scf.parallel` reductions: an outer loop over rows, and an inner one that reduces."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from redlab.campaign.exact_inputs import operands, reduce_rows
from redlab.campaign.shrinking import smaller_numbers, with_defaults
from redlab.campaign.specs import DTYPES
from redlab.studies.subgroup_reduce.forms import operators_for

# The processors of the outer loop, and of each dimension of the inner one
MAPPINGS = {
    "threads": ("block_x", ("thread_x",)),
    "automatic": (None, (None,)),  # left to gpu-map-parallel-loops
    "a plane of threads": ("block_x", ("thread_x", "thread_y")),
    "rows of threads": ("thread_y", ("thread_x",)),
    "blocks": ("block_y", ("block_x",)),
    "sequential": ("block_x", ("sequential",)),
}
_MAPPING_WEIGHTS = (8, 4, 3, 2, 2, 1)
_DTYPE_WEIGHTS = (6, 5, 3, 3, 3, 1, 1, 1)
PLANE_HEIGHT = 3

# For each operator, an initial value that changes the reduction of `operands`
_INITIAL_VALUES = {"sum": 7, "prod": 3, "min": 5, "max": -5, "and": 0, "or": -1, "xor": 7}


@dataclass(frozen=True)
class LoopSpec:
    """A nest of two `scf.parallel` loops, whose inner one reduces."""

    op: str = "sum"
    dtype: str = "int32"
    mapping: str = "threads"
    has_initial_value: bool = False  # one that is not the operator's identity
    start: int = 0
    step: int = 1
    rows: int = 1
    trips: int = 1  # of the inner loop's first dimension

    subject = "scf.parallel"

    def __str__(self) -> str:
        initial = f" from {self.initial_value}" if self.has_initial_value else ""
        return (
            f"{self.op} of {self.dtype}{initial}, {self.rows} row(s) of {self.trips} trips"
            f" (start {self.start}, step {self.step}), mapping: {self.mapping}"
        )

    @property
    def size(self) -> int:
        return self.rows * self.trips

    @property
    def traits(self) -> tuple[str, ...]:
        traits = {
            self.op: self.op != "sum",
            self.dtype: self.dtype != "int32",
            f"a mapping to {self.mapping}": self.mapping != "threads",
            "an initial value": self.has_initial_value,
            "a start": self.start != 0,
            "a step": self.step != 1,
        }
        return tuple(trait for trait, applies in traits.items() if applies)

    def simpler(self) -> Iterator["LoopSpec"]:
        fields = ("op", "mapping", "has_initial_value", "start", "step", "rows")
        yield from with_defaults(self, fields)
        for dtype in DTYPES[: DTYPES.index(self.dtype)]:
            if self.op in operators_for(dtype):
                yield replace(self, dtype=dtype)
        yield from (replace(self, rows=rows) for rows in range(2, self.rows))
        yield from (replace(self, trips=trips) for trips in smaller_numbers(self.trips))

    @property
    def initial_value(self) -> Any:
        element = np.dtype(self.dtype)
        if self.has_initial_value:
            value = _INITIAL_VALUES[self.op]
        elif self.op in ("min", "max"):
            limits = np.finfo(element) if element.kind == "f" else np.iinfo(element)
            return element.type(limits.max if self.op == "min" else limits.min)
        else:
            value = {"prod": 1, "and": -1}.get(self.op, 0)
        return np.array(value).astype(element)[()]

    @property
    def shape(self) -> tuple[int, int, int]:
        """The input's shape. Its axes are the outer loop, and the inner one's second and first."""
        height = PLANE_HEIGHT if len(MAPPINGS[self.mapping][1]) == 2 else 1
        return self.rows, height, self.start + self.step * (self.trips - 1) + 1

    def inputs(self) -> np.ndarray:
        x = np.full(self.shape, 3, self.dtype)  # the 3s remain where the loop should skip an item
        visited = x[:, :, self.start :: self.step]
        visited.flat[:] = operands(self.rows, visited[0].size, self.op, self.dtype).ravel()
        return x

    def answers(self, x: np.ndarray) -> np.ndarray:
        visited = x[:, :, self.start :: self.step].reshape(self.rows, -1)
        return reduce_rows(np.insert(visited, 0, self.initial_value, axis=1), self.op)


def generate(seed: int, index: int) -> LoopSpec:
    rng = random.Random(f"scf/{seed}/{index}")
    dtype = rng.choices(DTYPES, _DTYPE_WEIGHTS)[0]
    mapping = rng.choices(list(MAPPINGS), _MAPPING_WEIGHTS)[0]
    most = 1024 if mapping in ("threads", "automatic") else 256  # up to 4 rows share a block
    return LoopSpec(
        op=rng.choice(operators_for(dtype)),
        dtype=dtype,
        mapping=mapping,
        has_initial_value=rng.random() < 0.3,
        start=rng.choice((0, 0, 1, 5)),
        step=rng.choice((1, 1, 2, 3)),
        rows=rng.randint(1, 4),
        trips=rng.randint(1, rng.choice((32, 64, most))),
    )
