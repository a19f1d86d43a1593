"""The generators of OpenMP reductions. C and Fortran share the spec, but not all of its values."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from redlab.campaign.exact_inputs import operands, reduce_rows
from redlab.campaign.shrinking import smaller_numbers, with_defaults

# Each level of a nest is a directive, in C's spelling, and what it does with the iterations:
# "rows" shares out ROWS runs of them, "loop" shares them out, and "region" does neither.
CONSTRUCTS = {
    "combined": (("target teams distribute parallel for", "loop"),),
    "one team": (("target parallel for", "loop"),),
    "teams alone": (("target teams distribute", "loop"),),
    "simd": (("target teams distribute parallel for simd", "loop"),),
    "teams loop": (("target teams loop", "loop"),),
    "split teams": (("target teams", "region"), ("distribute parallel for", "loop")),
    "split parallel": (("target parallel", "region"), ("for", "loop")),
    "parallel in teams": (("target teams distribute", "rows"), ("parallel for", "loop")),
    "parallel in parallel": (
        ("target teams distribute parallel for", "rows"),
        ("parallel for", "loop"),
    ),
}
_CONSTRUCT_WEIGHTS = (8, 3, 2, 1, 1, 2, 2, 4, 1)
# The weights of plain, struct and pointer storage. flang refuses an array whose shape it does not
# know, and for a derived type it calls a library of its own, which redlab has no stand-in for.
_STORAGE_WEIGHTS = {"c": (7, 1, 1), "fortran": (1, 0, 0)}
ROWS = 5
DEFAULT_THREAD_LIMIT = 128

DTYPES = (
    "int32",
    "float32",
    "int64",
    "float64",
    "int16",
    "int8",
    "float16",
    "bool",
    "complex64",
    "complex128",
)
_OPERATORS = {
    "i": ("sum", "prod", "min", "max", "and", "or", "xor"),
    "f": ("sum", "prod", "min", "max"),
    "c": ("sum", "prod"),
    "b": ("any", "all", "xor"),
}


@dataclass(frozen=True)
class OpenMPSpec:
    """An OpenMP target region with a reduction, and its launch."""

    op: str = "sum"
    dtype: str = "int32"
    shape: tuple[int, ...] = ()  # of the variable, in C's order
    storage: str = "plain"  # in C also "struct", with a declared reduction, or "pointer"
    has_counter: bool = False  # a second variable in the same directives, which counts iterations
    construct: str = "combined"
    inner_threads: int = 0  # a num_threads clause on the inner directive of "parallel in teams"
    level: int = 2  # of optimisation
    teams: int = 1
    threads: int = 1

    subject = "OpenMP"

    def __str__(self) -> str:
        extents = f"[{','.join(map(str, self.shape))}]" if self.shape else ""
        details = {
            self.storage: self.storage != "plain",
            "with a counter": self.has_counter,
            self.construct: True,
            f"num_threads({self.inner_threads})": self.inner_threads,
            f"-O{self.level}": True,
            f"{self.teams} team(s) of {self.threads}": True,
        }
        return ", ".join([f"{self.op} of {self.dtype}{extents}", *filter(details.get, details)])

    @property
    def size(self) -> int:
        return self.teams * self.threads

    @property
    def traits(self) -> tuple[str, ...]:
        traits = {
            self.op: self.op != "sum",
            self.dtype: self.dtype != "int32",
            "an array": self.shape and self.storage != "struct",
            f"a {self.storage}": self.storage != "plain",
            "a second variable": self.has_counter,
            f"the construct '{self.construct}'": self.construct != "combined",
            "num_threads": self.inner_threads,
            f"-O{self.level}": self.level != 2,
        }
        return tuple(filter(traits.get, traits))

    @property
    def is_valid(self) -> bool:
        """Whether the fields make a kernel together."""
        if self.op not in _OPERATORS[np.dtype(self.dtype).kind]:
            return False
        if self.inner_threads and self.construct != "parallel in teams":
            return False
        if self.storage == "struct":
            return self.op == "sum" and len(self.shape) == 1
        return self.storage != "pointer" or len(self.shape) <= 1

    def simpler(self) -> Iterator["OpenMPSpec"]:
        """Variants to try when shrinking. Smaller launches need no compiling, and come first."""
        fields = ("level", "has_counter", "inner_threads", "construct", "storage", "shape", "op")
        variants = [
            *(replace(self, teams=teams) for teams in smaller_numbers(self.teams)),
            *(replace(self, threads=threads) for threads in smaller_numbers(self.threads)),
            *with_defaults(self, (*fields, "dtype")),
            *with_defaults(self, ("op", "dtype")),
            *with_defaults(self, ("storage", "shape")),
            *([replace(self, shape=(math.prod(self.shape),))] if len(self.shape) > 1 else []),
        ]
        return (variant for variant in variants if variant.is_valid)

    @property
    def iterations(self) -> int:
        """The loop's length, which gives every thread work and leaves a few iterations over."""
        return (self.teams if self.construct == "teams alone" else self.size) + 3

    @property
    def capacity(self) -> int:
        """The iterations that the input has room for, rounded up so that launches share kernels."""
        return 2**12 if self.iterations <= 2**12 else 2**16

    def inputs(self) -> np.ndarray:
        """A row for each item of the variable: its first value, and then each iteration's."""
        return operands(math.prod(self.shape), 1 + self.iterations, self.op, self.dtype)

    def answers(self, x: np.ndarray) -> np.ndarray:
        return reduce_rows(x, self.op)


def generate(language: str, seed: int, index: int) -> OpenMPSpec:
    rng = random.Random(f"{language}/{seed}/{index}")
    while not (spec := _draw(rng, _STORAGE_WEIGHTS[language])).is_valid:
        pass
    return spec


def _draw(rng: random.Random, storage_weights: tuple[int, ...]) -> OpenMPSpec:
    dtype = rng.choice(DTYPES)
    construct = rng.choices(list(CONSTRUCTS), _CONSTRUCT_WEIGHTS)[0]
    storage = rng.choices(("plain", "struct", "pointer"), storage_weights)[0]
    rank = 1 if storage == "struct" else rng.choices(range(4), (6, 2, 1, 1))[0]
    teams = rng.choice((rng.randint(1, 8), rng.randint(1, 8), rng.randint(9, 70)))
    threads = rng.choice((32 * rng.randint(1, 4), rng.randint(1, 128), rng.randint(1, 300)))
    if rng.random() < 0.08:  # many teams, kept narrow so that they are cheap to check
        teams = rng.randint(256, 1500)
        threads = rng.choice((1, 3, 32))
    outermost_directive, _ = CONSTRUCTS[construct][0]
    if "teams" not in outermost_directive:  # flang allows thread_limit only with teams
        teams = 1
        threads = 1 + (threads - 1) % DEFAULT_THREAD_LIMIT
    has_inner_limit = construct == "parallel in teams" and rng.random() < 0.5
    return OpenMPSpec(
        op="sum" if storage == "struct" else rng.choice(_OPERATORS[np.dtype(dtype).kind]),
        dtype=dtype,
        shape=tuple(rng.randint(1, 7 if rank == 1 else 3) for _ in range(rank)),
        storage=storage,
        has_counter=rng.random() < 0.2,
        construct=construct,
        inner_threads=rng.randint(1, threads) if has_inner_limit else 0,
        level=rng.choices((2, 0), (9, 1))[0],
        teams=teams,
        threads=threads,
    )
