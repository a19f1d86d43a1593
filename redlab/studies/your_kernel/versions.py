"""A user's file as a host function, `reduction(x, block)`, for notebook 07.

The file may define that function itself. Otherwise it has a kernel, and the function is put
together from a description of the launch.
"""

import abc
import dataclasses
import functools
import inspect
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import redlab
from redlab.answers.operator import widened
from redlab.answers.surveying import survey
from redlab.answers.verifying import DTYPES, OPERATORS, operator_for, parse_dtype
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.inputs.argument_descriptions import (
    DescribedLaunch,
    cluster_of,
    launch_sizes,
    make_arguments,
    split_arguments,
)
from redlab.inputs.kernel_files import beside, kernel_among, load_kernel, run_python
from redlab.model.arrays import Array
from redlab.model.launch import Dim3, launch_shape, parse_block
from redlab.model.number_grammar import evaluate
from redlab.model.typed_input import parse_dimensions, parse_name
from redlab.runtime.shape_table import FAILED, ShapeRow, shape_table

SURVEY_SIZE = 1031  # a prime, and more than a block has threads

_NAMES = ("size", "threads", "warps", "block_x", "block_y", "block_z")


@dataclass(frozen=True)
class VersionParameters:
    """The notebook's parameters for one version."""

    file: Any
    entry: str | None
    arguments: Any
    grid: Any
    shared_bytes: Any
    options: Any = ""
    cluster: Any = None

    def changed(self, **given: Any) -> "VersionParameters":
        """A copy with the given fields, except for those that are given as None."""
        return dataclasses.replace(self, **{k: v for k, v in given.items() if v is not None})


class Version(abc.ABC):
    op: Any  # a name, a reference function, or None if the answer cannot be judged
    unjudged = ""  # why not
    dtype: np.dtype
    sizes: Callable[[Any], list[int]] | None = None  # for `verify`, unless any will do

    @abc.abstractmethod
    def reduction(self, x: Array, block: Any) -> Any: ...

    @abc.abstractmethod
    def sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame: ...

    @abc.abstractmethod
    def smallest_failure(self, table: pd.DataFrame) -> Report | None:
        """The report of a sweep's smallest launch that is not clean, or else of its largest."""

    def fixed_size(self, shape: Dim3) -> int | None:
        """The input's length, if the description allows no other."""
        return None


def load_version(source: VersionParameters, operator: Any, dtype: Any, **options: Any) -> Version:
    """Load one version. `dtype` is for a host function, and the options are those of `check`."""
    names = run_python(source.file) if source.file.suffix.lower() == ".py" else {}
    op = _parse_operator(operator, names)
    function = names.get(source.entry or "reduction")
    if inspect.isfunction(function):
        return _HostVersion(source.file, function, op, parse_dtype(dtype), options)
    return _KernelVersion(source, names, op, options)


def _parse_operator(given: Any, names: dict[str, Any]) -> Any:
    if given is None or callable(given):
        return given
    text = str(given).strip()
    if text not in OPERATORS and inspect.isfunction(names.get(text)):
        return names[text]
    name = parse_name(text or "none", "operator", (*OPERATORS, "none"))
    return None if name == "none" else name


class _HostVersion(Version):
    def __init__(
        self, file: Path, function: Any, op: Any, dtype: np.dtype, options: dict[str, Any]
    ) -> None:
        self._file = file
        self._function = function
        self._options = options
        self.op = op
        self.dtype = dtype
        self.unjudged = "" if op else "no operator was given"

    def reduction(self, x: Array, block: Any) -> Any:
        with beside(self._file):
            return self._function(x, block)

    def sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        def sizes(block: Any) -> list[int]:
            return [SURVEY_SIZE, 8 * math.prod(parse_block(block))]

        table = survey(self.reduction, self.op or "sum", shapes, sizes, self.dtype, **self._options)
        return table if self.op else table.assign(correct=None)

    def smallest_failure(self, table: pd.DataFrame) -> Report | None:
        ran = table[table.verdict != "failed"].sort_values("threads", kind="stable")
        failing = ran[ran.verdict != "clean"]
        return ran.report.iloc[-1] if failing.empty else failing.report.iloc[0]


@dataclass(frozen=True)
class _Roles:
    """Which arguments are the input and the output, and how the input grows with the grid."""

    input: int
    output: int | None
    dtype: np.dtype
    length: int  # with the grid as described
    step: int  # what a further block adds to that, or 0 if the grid must stay as it is
    unjudged: str


class _KernelVersion(Version):
    def __init__(
        self, source: VersionParameters, names: dict[str, Any], op: Any, options: dict[str, Any]
    ) -> None:
        self._source = source
        self._names = names
        self._options = options
        self._descriptions = split_arguments(source.arguments)
        self._takes_size = any(_mentions(text, "size") for text in self._descriptions)
        self._load = functools.cache(self._load_kernel)
        self._roles = functools.cache(self._find_roles)
        roles = self._roles((32, 1, 1))
        self.dtype = roles.dtype if roles else np.dtype(np.float32)
        self.unjudged = roles.unjudged if roles else "no argument is an array"
        if not op:
            self.unjudged = "no operator was given"
        elif self.dtype.name not in DTYPES:
            self.unjudged = f"its input is of type {self.dtype}"
        elif roles and roles.output is not None and not callable(op):
            self.unjudged = self.unjudged or self._why_no_total(roles.output)
        self.op = None if self.unjudged else op
        if not self._takes_size and (callable(op) or not (roles and roles.step)):
            self.sizes = self._whole_sizes

    def _load_kernel(self, entry: str | None, flags: Any) -> Any:
        if self._names and not flags:
            return kernel_among(self._names, self._source.file, entry)
        return load_kernel(self._source.file, entry, options=flags, gpu=self._options.get("gpu"))

    def _kernel_key(self, shape: Dim3) -> tuple[str | None, Any]:
        entry = self._source.entry
        values = _values(shape, 0)
        if entry:
            name, bracket, rest = _filled_in(entry, values).partition("<")
            entry = name + bracket + _substituted(rest, values)
        return entry, _filled_in(self._source.options or "", values)

    def _grid(self, shape: Dim3, size: int) -> Dim3:
        given = self._source.grid
        if isinstance(given, str) and any(_mentions(given, name) for name in _NAMES):
            return launch_shape(evaluate(given, _values(shape, size)), 1, 0).grid
        return launch_shape(parse_dimensions(given, "grid"), 1, 0).grid

    def _described(self, shape: Dim3, size: int) -> tuple[list[str], str]:
        """The arguments and the shared bytes, without the names that only this module knows."""
        values = {k: v for k, v in _values(shape, size).items() if k not in ("threads", "warps")}
        texts = [*self._descriptions, str(self._source.shared_bytes)]
        *arguments, shared_bytes = (
            text if text.lower().endswith(".npy") else _substituted(text, values) for text in texts
        )
        return arguments, shared_bytes

    def _launch(self, shape: Dim3, size: int = SURVEY_SIZE) -> DescribedLaunch:
        arguments, shared_bytes = self._described(shape, size)
        kernel = self._load(*self._kernel_key(shape))
        grid = self._grid(shape, size)
        return DescribedLaunch(
            kernel, arguments, grid, shared_bytes, cluster=self._source.cluster, **self._options
        )

    def _cluster(self, shape: Dim3) -> Dim3:
        return cluster_of(self._load(*self._kernel_key(shape)), self._source.cluster)

    def _arrays(self, shape: Dim3, grid: Dim3) -> dict[int, Array]:
        arguments = make_arguments(self._described(shape, SURVEY_SIZE)[0], grid, shape)
        return {i: a for i, a in enumerate(arguments) if isinstance(a, np.ndarray) and a.size}

    def _find_roles(self, shape: Dim3) -> _Roles | None:
        """The input is the first of the longest arrays, and the output the last of the others."""
        grid = self._grid(shape, SURVEY_SIZE)
        if not (typical := self._arrays((32, 1, 1), self._grid((32, 1, 1), SURVEY_SIZE))):
            return None
        first = max(typical, key=lambda index: typical[index].size)
        output = next((index for index in reversed(typical) if index != first), None)
        others = [array for index, array in typical.items() if index not in (first, output)]
        unjudged = "it has no output array" if output is None else ""
        if any(array.size == typical[first].size for array in others):
            unjudged = "it has several inputs"
        now, later = (self._arrays(shape, (grid[0] + more, *grid[1:])) for more in (0, 1))
        # One block may be all that a kernel with a single result is written for.
        may_grow = all(
            later[index].size > array.size or (array.size == 1 and grid[0] > 1)
            for index, array in now.items()
        )
        step = (later[first].size - now[first].size) * may_grow
        return _Roles(first, output, typical[first].dtype, now[first].size, step, unjudged)

    def _why_no_total(self, output: int) -> str:
        grid = self._grid((32, 1, 1), SURVEY_SIZE)
        is_short = self._arrays((32, 1, 1), grid)[output].size <= math.prod(grid)
        return "" if is_short else "its last array has more than one element a block"

    def _whole_sizes(self, block: Any) -> list[int]:
        shape = parse_block(block)
        roles = self._roles(shape)
        blocks = self._grid(shape, 0)[0]
        assert roles is not None
        counts = (clusters * self._cluster(shape)[0] for clusters in (1, 2, 33))
        return sorted({roles.length + (count - blocks) * roles.step for count in counts})

    def fixed_size(self, shape: Dim3) -> int | None:
        roles = self._roles(shape)
        return None if self._takes_size or (roles and roles.step) else roles.length if roles else 1

    def reduction(self, x: Array, block: Any) -> Any:
        shape = parse_block(block)
        roles = self._roles(shape)
        grid = self._grid(shape, x.size)
        if roles and roles.step and not self._takes_size:
            blocks = max(grid[0] + math.ceil((x.size - roles.length) / roles.step), 1)
            grid = (blocks + -blocks % self._cluster(shape)[0], *grid[1:])
        descriptions, shared_bytes = self._described(shape, x.size)
        roles = roles if self.op else None  # otherwise the input stays as it is described
        if roles:  # zeros are quicker to make than random numbers
            descriptions[roles.input] = re.sub(r"\].*", "]=0", descriptions[roles.input])
        args = make_arguments(descriptions, grid, shape)
        if roles:
            args[roles.input] = self._padded(x, args[roles.input].size).reshape(
                args[roles.input].shape
            )
        kernel = self._load(*self._kernel_key(shape))
        shared = evaluate(shared_bytes, launch_sizes(grid, shape))
        cluster = None if self._source.cluster is None else self._cluster(shape)
        redlab.check(kernel, grid, shape, args, shared_bytes=shared, cluster=cluster)
        if roles is None or roles.output is None:
            return None
        return self._finish(x, args[roles.output].ravel())

    def _padded(self, x: Array, length: int) -> Array:
        """Pad the input up to whole blocks, with a value that changes nothing."""
        if length < x.size:
            raise NotImplementedError
        if self.op in ("min", "argmin", "max", "argmax"):
            filler = x.max() if self.op.endswith("min") else x.min()
        else:
            filler = operator_for(self.op, self.dtype).background(1)[0]
        return np.append(x, np.full(length - x.size, filler, x.dtype)).astype(self.dtype)

    def _finish(self, x: Array, out: Array) -> Any:
        """Combine the results of the blocks on the host."""
        if callable(self.op) or out.size == 1:
            return out
        if not self.op.startswith("arg"):
            return operator_for(self.op, out.dtype).expected(out)
        indices = np.sort(out[(out >= 0) & (out < x.size)]).astype(int)
        return indices[getattr(np, self.op)(widened(x)[indices])] if indices.size else out[0]

    def sweep(self, shapes: Sequence[Dim3]) -> pd.DataFrame:
        groups: dict[str, list[Dim3]] = {}
        for shape in shapes:  # those that share a launch's description are checked in parallel
            key = self._kernel_key(shape), self._described(shape, SURVEY_SIZE)
            groups.setdefault(repr((key, self._grid(shape, SURVEY_SIZE))), []).append(shape)
        table = pd.concat(map(self._sweep_alike, groups.values()), ignore_index=True)
        table["correct"] = None
        ran = table[table.verdict != "failed"]
        if self.op and len(ran):
            sizes = self.sizes or (lambda shape: [SURVEY_SIZE])
            answers = survey(
                self.reduction, self.op, list(ran.block), sizes, self.dtype, **self._options
            )
            table.loc[ran.index, "correct"] = list(answers.correct)
        return table

    def _sweep_alike(self, shapes: list[Dim3]) -> pd.DataFrame:
        try:
            return self._launch(shapes[0]).sweep(shapes)
        except RedlabError as error:
            return shape_table(ShapeRow(shape, FAILED, error=str(error)) for shape in shapes)

    def smallest_failure(self, table: pd.DataFrame) -> Report:
        ran = table[table.verdict != "failed"].sort_values("threads", kind="stable")
        failing = ran[ran.verdict != "clean"]
        row = ran.tail(1) if failing.empty else failing.head(1)
        return self._launch(parse_block(row.block.iloc[0])).smallest_failure(row)


def _values(shape: Dim3, size: int) -> dict[str, int]:
    threads = math.prod(shape)
    return dict(zip(_NAMES, (size, threads, math.ceil(threads / 32), *shape), strict=True))


def _mentions(text: str, name: str) -> bool:
    return not text.lower().endswith(".npy") and bool(re.search(rf"\b{name}\b", text))


def _substituted(text: str, values: dict[str, int]) -> str:
    return re.sub(r"\b[a-z_]+\b", lambda word: str(values.get(word[0], word[0])), text)


def _filled_in(text: Any, values: dict[str, int]) -> Any:
    """The text, with each {expression} in it worked out."""
    if not isinstance(text, str):
        return tuple(_filled_in(str(item), values) for item in text)
    return re.sub(r"\{([^{}]+)\}", lambda part: str(evaluate(part[1], values)), text)
