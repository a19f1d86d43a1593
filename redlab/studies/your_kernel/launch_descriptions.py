"""Notebook 07's description of a launch, worked out for one block shape and one length of input."""

import functools
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.answers.operators.operator import Size
from redlab.answers.search.sizes import elements_of
from redlab.inputs.argument_descriptions import (
    cluster_of,
    launch_sizes,
    make_arguments,
    split_arguments,
)
from redlab.inputs.kernel_files import kernel_among, load_kernel
from redlab.model.arrays import Array
from redlab.model.launch import Dim3, launch_shape
from redlab.model.number_grammar import evaluate, plain_numbers
from redlab.model.typed_input import parse_dimensions
from redlab.studies.your_kernel.versions import SURVEY_SIZE, VersionParameters

_NAMES = ("size", "threads", "warps", "block_x", "block_y", "block_z")
_EXTENT_NAMES = ("rows", "columns", "cols")  # of a matrix
ONE_WARP = (32, 1, 1)


@dataclass(frozen=True)
class Roles:
    """Which arguments are the input and the output, and how the input grows with the grid."""

    input: int
    output: int | None
    dtype: np.dtype
    length: int  # with the grid as stated
    follows_grid: bool  # whether the length is given in terms of the grid
    step: int  # what a further block adds to the length, or 0 if the grid must stay as it is
    unjudged: str  # why this is no reduction that can be judged


class Description:
    def __init__(self, source: VersionParameters, names: dict[str, Any], gpu: str | None) -> None:
        self.source = source
        self._names = names
        self._gpu = gpu
        self._arguments = split_arguments(source.arguments or "")
        self.takes_size = any(_mentions(text, "size") for text in self._arguments)
        self.takes_extents = any(_mentions(t, n) for t in self._arguments for n in _EXTENT_NAMES)
        self._load = functools.cache(self._load_kernel)
        self.roles = functools.cache(self._find_roles)

    def _load_kernel(self, entry: str | None, flags: Any) -> Any:
        if self._names and not flags:
            return kernel_among(self._names, self.source.file, entry)
        return load_kernel(self.source.file, entry, options=flags, gpu=self._gpu)

    def kernel_key(self, shape: Dim3) -> tuple[str | None, Any]:
        """The entry and the compiler's options. Shapes that agree in them share a kernel."""
        entry = self.source.entry
        values = _values(shape, 0)
        if entry:
            name, bracket, rest = _filled_in(entry, values).partition("<")
            entry = name + bracket + _substituted(rest, values)
        return entry, _filled_in(self.source.options or "", values)

    def kernel(self, shape: Dim3) -> Any:
        return self._load(*self.kernel_key(shape))

    def cluster(self, shape: Dim3) -> Dim3:
        return cluster_of(self.kernel(shape), self.source.cluster)

    def stated_grid(self, shape: Dim3, size: Size) -> Dim3:
        """The grid that the user gave, or else two blocks."""
        given = 2 if self.source.grid is None else self.source.grid
        if isinstance(given, str) and any(_mentions(given, n) for n in (*_NAMES, *_EXTENT_NAMES)):
            values = _values(shape, size)
            return launch_shape([evaluate(part, values) for part in _parts(given)], 1, 0).grid
        return launch_shape(parse_dimensions(given, "grid"), 1, 0).grid

    def texts(self, shape: Dim3, size: Size) -> tuple[list[str], str]:
        """The arguments and the shared bytes, without the names that only this module knows."""
        values: dict[str, Any] = _values(shape, size)
        del values["threads"], values["warps"]
        # Without brackets, f32[rows,columns] could come out as f32[16,384], which is ambiguous.
        values |= {name: f"({values[name]})" for name in _EXTENT_NAMES if name in values}
        texts = [*self._arguments, str(self.source.shared_bytes or 0)]
        *arguments, shared_bytes = (
            text if text.lower().endswith(".npy") else _substituted(text, values) for text in texts
        )
        return arguments, shared_bytes

    def launch(
        self, grid: Dim3, shape: Dim3, size: Size, zeroed: int | None = None, *, n: int = 0
    ) -> tuple[list[Any], dict[str, Any]]:
        """The arguments, and the keywords of `check`. The array at index `zeroed` gets zeros.

        `n`, if given, takes the place of the launch's threads in the arguments.
        """
        texts, shared_bytes = self.texts(shape, size)
        if n:
            texts = _with_n(texts, str(n))
        if zeroed is not None:  # zeros are quicker to make than random numbers
            texts[zeroed] = re.sub(r"\].*", "]=0", texts[zeroed])
        keywords = {
            "shared_bytes": evaluate(shared_bytes, launch_sizes(grid, shape)),
            "cluster": None if self.source.cluster is None else self.cluster(shape),
        }
        return make_arguments(texts, grid, shape), keywords

    def _arrays(self, shape: Dim3, grid: Dim3) -> dict[int, Array]:
        arguments = make_arguments(self.texts(shape, SURVEY_SIZE)[0], grid, shape)
        return {i: a for i, a in enumerate(arguments) if isinstance(a, np.ndarray) and a.size}

    def _find_roles(self, shape: Dim3 = ONE_WARP) -> Roles | None:
        """The input is the first of the longest arrays, and the output the last of the others."""
        typical_grid = self.stated_grid(ONE_WARP, SURVEY_SIZE)
        if not (typical := self._arrays(ONE_WARP, typical_grid)):
            return None
        first = max(typical, key=lambda index: typical[index].size)
        output = next((index for index in reversed(typical) if index != first), None)
        others = [array for index, array in typical.items() if index not in (first, output)]
        unjudged = "it has no output array" if output is None else ""
        if any(array.size == typical[first].size for array in others):
            unjudged = "it has several inputs"
        grid = self.stated_grid(shape, SURVEY_SIZE)
        now = self._arrays(shape, grid)
        later = self._arrays(shape, (grid[0] + 1, *grid[1:]))
        growth = later[first].size - now[first].size
        # One block may be all that a kernel with a single result is written for.
        may_grow = all(
            later[index].size > array.size or (array.size == 1 and grid[0] > 1)
            for index, array in now.items()
        )
        dtype = typical[first].dtype
        return Roles(first, output, dtype, now[first].size, growth > 0, growth * may_grow, unjudged)

    def lengthen(self, times: int) -> None:
        """Make `n` in the arguments stand for this many elements a thread."""
        self._arguments = _with_n(self._arguments, f"({times}*n)")
        self.roles.cache_clear()

    def start_of(self, output: int) -> Any:
        """The value that the output's first element has before the launch."""
        return self._arrays(ONE_WARP, self.stated_grid(ONE_WARP, SURVEY_SIZE))[output].flat[0]

    def has_one_result(self, output: int) -> bool:
        return self._arrays(ONE_WARP, self.stated_grid(ONE_WARP, SURVEY_SIZE))[output].size == 1

    def has_one_result_a_block(self, output: int) -> bool:
        grid = self.stated_grid(ONE_WARP, SURVEY_SIZE)
        return self._arrays(ONE_WARP, grid)[output].size <= math.prod(grid)


def _values(shape: Dim3, size: Size) -> dict[str, int]:
    threads = math.prod(shape)
    numbers = (elements_of(size), threads, math.ceil(threads / 32), *shape)
    values = dict(zip(_NAMES, numbers, strict=True))
    if isinstance(size, tuple):
        values |= zip(_EXTENT_NAMES, (*size, size[1]), strict=True)
    return values


def _parts(text: str) -> list[str]:
    """The expressions of a grid, which commas separate, as in "(ceil(columns / 32), rows)"."""
    parts = [""]
    depth = 0
    for character in plain_numbers(text).strip():
        depth += (character in "([") - (character in ")]")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    is_enclosed = len(parts) == 1 and parts[0][:1] in "([" and parts[0][-1:] in ")]"
    inner = _parts(parts[0][1:-1]) if is_enclosed and parts[0] else []
    return inner if len(inner) > 1 else parts


def _mentions(text: str, name: str) -> bool:
    return not text.lower().endswith(".npy") and bool(re.search(rf"\b{name}\b", text))


def _with_n(texts: list[str], value: str) -> list[str]:
    return [re.sub(r"\bn\b", value, text) if _mentions(text, "n") else text for text in texts]


def _substituted(text: str, values: dict[str, Any]) -> str:
    return re.sub(r"\b[a-z_]+\b", lambda word: str(values.get(word[0], word[0])), text)


def _filled_in(text: Any, values: dict[str, int]) -> Any:
    """The text, with each {expression} in it worked out."""
    if not isinstance(text, str):
        return tuple(_filled_in(str(item), values) for item in text)
    return re.sub(r"\{([^{}]+)\}", lambda part: str(evaluate(part[1], values)), text)
