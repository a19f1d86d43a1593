"""A launch whose arguments are described in words, as on the command line."""

import functools
import math
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import redlab
from redlab._support.error_places import placing_compile_errors
from redlab.compilers.front_ends import require_front_end
from redlab.compilers.kernel import Kernel
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.finding import Dim3
from redlab.model.empty_arrays import empty
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import launch_shape
from redlab.model.number_grammar import evaluate, split_sizes
from redlab.model.tensors import as_dtype
from redlab.model.typed_input import parse_dimensions, parse_integer, parse_name

ARGUMENT_FORMS = (
    "an array as TYPE[SIZES] or TYPE[SIZES]=FILL, like f32[1024], i32[4,threads]=arange or f64[n]=2.5;"
    " a saved array as data.npy; a scalar as 7, 0.5 or i32=7; a struct as {f32[n], i32=7};"
    " a table of pointers as &{f32[4], f32[4]};"
    " a tensor map as map{f16[256,512], box=[64,64], swizzle=128}; or null"
)
_DTYPES = ["bool", "complex64", "complex128", "float16", "float32", "float64"]
_DTYPES += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_DTYPES += ["bfloat16", "float8_e4m3fn", "float8_e5m2"]
_SHORT_NAMES = {"bf16": "bfloat16"}
_SHORT_NAMES |= {f"{start}e4m3": "float8_e4m3fn" for start in ("", "f8", "fp8", "float8")}
_SHORT_NAMES |= {f"{start}e5m2": "float8_e5m2" for start in ("", "f8", "fp8")}
_MAX_DEPTH = 16  # of braces
_MAX_ARRAY_BYTES = 8 << 30
_TYPED = re.compile(r"(?P<type>\w+)\s*(?:\[(?P<extents>[^\]]*)\])?\s*(?:[=:]\s*(?P<fill>.+))?")
# The comma of 1,000 or 16,384 may mark thousands, so the number stays one word, to be refused.
_THOUSANDS_COMMA = r"(?<=\d)(?<!\d{4}),(?=\d{3}(?!\d))"
_WORD = re.compile(rf"(?:\[[^\]]*\]|{_THOUSANDS_COMMA}|[^\s;,\[])+")


class DescribedLaunch:
    def __init__(
        self,
        kernel: Any,
        arguments: str | Sequence[Any],
        grid: Any,
        shared_bytes: Any,
        symbols: Sequence[str] = (),
        *,
        cluster: Any = None,
        **options: Any,
    ) -> None:
        self._kernel = kernel
        self._descriptions = split_arguments(arguments)
        self._grid = launch_shape(parse_dimensions(grid, "grid"), 1, 0).grid
        self._shared_bytes = shared_bytes
        self._options = options
        self._symbols = symbols
        if cluster is not None:
            self._options = options | {"cluster": parse_dimensions(cluster, "cluster")}

    def _arguments(self, grid: Dim3, block: Dim3) -> list[Any]:
        arguments = make_arguments(self._descriptions, grid, block)
        if require_front_end(self._kernel).PASSES_STRIDES:
            return arguments
        return _in_order(arguments, "F" if getattr(self._kernel, "is_fortran", False) else "C")

    def _shared(self, grid: Dim3, block: Dim3) -> int:
        sizes = launch_sizes(grid, block)
        return parse_integer(str(self._shared_bytes), "shared_bytes", names=sizes)

    def check(self, block: Dim3, grid: Dim3 | None = None) -> Report:
        return self._launch(redlab.check, block, grid)

    def estimate(self, block: Dim3, clock_mhz: float | None = None) -> Any:
        return self._launch(functools.partial(redlab.estimate, clock_mhz=clock_mhz), block, None)

    @placing_compile_errors()
    def _launch(self, function: Any, block: Dim3, grid: Dim3 | None) -> Any:
        grid = launch_shape(grid or self._grid, block, 0).grid  # before any array is made for it
        args = self._arguments(grid, block)
        shared = self._shared(grid, block)
        launch: dict[str, Any] = {
            "shared_bytes": shared,
            "symbols": make_symbols(self._symbols, grid, block),
        }
        return function(self._kernel, grid, block, args, **launch, **self._options)

    @placing_compile_errors()
    def sweep(self, blocks: Sequence[Dim3]) -> Any:
        """Raises the reason if no launch can run at all, which means that the description is off."""
        launch: dict[str, Any] = {
            "grid": self._grid,
            "shared_bytes": lambda block: self._shared(self._grid, block),
            "symbols": lambda grid, block: make_symbols(self._symbols, grid, block),
        }
        table = redlab.sweep(self._kernel, blocks, self._arguments, **launch, **self._options)
        if (table.verdict == "failed").all():
            raise RedlabError(table.error.iloc[0])
        return table

    def smallest_failure(self, block: Dim3) -> Report | None:
        """The report of the smallest grid at which this block is not clean, if there is one."""
        x, y, z = cluster_of(self._kernel, self._options.get("cluster"))
        fewer = ((n * x, y, z) for n in range(1, min(self._grid[0] // x, 4) + 1))
        reports = (self.check(block, grid) for grid in dict.fromkeys([*fewer, self._grid]))
        return next((report for report in reports if report.verdict != "clean"), None)


def cluster_of(kernel: Any, given: Any) -> Dim3:
    """Return what a grid must be a multiple of: the cluster that is given, or else the kernel's own."""
    if given is not None:
        given = parse_dimensions(given, "cluster")
    elif isinstance(kernel, Kernel):
        given = kernel.module.functions[kernel.entry].required_cluster
    return launch_shape(1, 1, 0, given).cluster or (1, 1, 1)


def _in_order(value: Any, order: Any = "C") -> Any:
    """Put arrays in C or Fortran order. A pointer has no strides, so others would arrive transposed."""
    if isinstance(value, list | tuple):
        return type(value)(_in_order(item, order) for item in value)
    return np.asarray(value, order=order) if isinstance(value, np.ndarray) else value


def split_arguments(value: str | Sequence[Any]) -> list[str]:
    """Return each argument's description. In a string, spaces, commas or semicolons separate them."""
    if isinstance(value, list | tuple):
        return [str(item) for item in value]
    text = re.sub(r"\s*=\s*", "=", str(value))
    descriptions: list[str] = []
    depth = 0
    for word in _WORD.findall(text):  # what stands in braces is one argument
        if depth > 0:
            descriptions[-1] += f" {word}"
        else:
            descriptions.append(word)
        depth += word.count("{") - word.count("}")
    return descriptions


def launch_sizes(grid: Dim3, block: Dim3) -> dict[str, int]:
    """Return the names that an array's sizes may use, with their values."""
    threads = math.prod(block)
    blocks = math.prod(grid)
    warps = math.ceil(threads / WARP_LANES)
    return {"threads": threads, "warps": warps, "blocks": blocks, "n": threads * blocks}


def make_arguments(descriptions: Sequence[str], grid: Dim3, block: Dim3) -> list[Any]:
    sizes = launch_sizes(grid, block)
    return [_argument(text.strip(), sizes, [seed]) for seed, text in enumerate(descriptions)]


def make_symbols(descriptions: Sequence[str], grid: Dim3, block: Dim3) -> dict[str, Any]:
    """Make the values of a module's variables from descriptions such as `lut=f32[8]=ones`."""
    symbols = {}
    for seed, text in enumerate(descriptions):
        name, _, value = map(str.strip, text.partition("="))
        if not (name and value) or name in symbols:
            raise RedlabError(
                f"symbol {text!r}: give each once, as NAME=VALUE, like lut=f32[8]=ones"
            )
        symbols[name] = _in_order(_argument(value, launch_sizes(grid, block), [seed, 0, 1]))
    return symbols


def _require_size(size: int) -> None:
    if size > _MAX_ARRAY_BYTES:
        raise RedlabError(f"it passes the limit of {_MAX_ARRAY_BYTES >> 30} GiB")


def _saved_array(file: str) -> np.ndarray:
    """Load a .npy file, in this machine's byte order."""
    saved = np.lib.format.open_memmap(os.path.expanduser(file), mode="r")
    _require_size(saved.nbytes)
    return np.array(saved, saved.dtype.newbyteorder("="))


def _argument(text: str, sizes: Mapping[str, int], seed: list[int]) -> Any:
    """Make one argument from its description.

    `seed` gives each array other random values: it is the argument's position, and then the
    position within each pair of braces.
    """
    if (group := re.fullmatch(r"(&?)\s*\{(.*)\}", text, re.DOTALL)) and len(seed) <= _MAX_DEPTH:
        members = enumerate(split_arguments(group[2]), start=1)
        values = [_argument(member, sizes, [*seed, number]) for number, member in members]
        is_table_of_pointers = group[1] == "&"
        return values if is_table_of_pointers else tuple(values)
    if text.lower() in ("null", "nullptr", "none"):
        return None
    described = re.fullmatch(r"(?i)map\{(.+)\}", text, re.DOTALL)
    if described and len(seed) <= _MAX_DEPTH:
        array, *settings = split_arguments(described[1]) or ["null"]
        return _tensor_map(_in_order(_argument(array, sizes, [*seed, 1])), settings, sizes)
    try:
        if text.lower().endswith(".npy"):
            return _saved_array(text)
        match = _TYPED.fullmatch(text)
        if not match or (match["extents"] is None and match["fill"] is None):
            return evaluate(text, sizes)
        type_name = _SHORT_NAMES.get(match["type"].lower().replace("_", ""), match["type"])
        dtype = as_dtype(parse_name(type_name, "type", _DTYPES))
        if match["extents"] is None:
            return _filled((), dtype, match["fill"], sizes, seed)[()]
        extents = filter(None, split_sizes(match["extents"]))
        shape = tuple(parse_integer(extent, "a size", names=sizes) for extent in extents)
        _require_size(math.prod(shape) * dtype.itemsize)
        return _filled(shape, dtype, match["fill"] or "random", sizes, seed)
    except (RedlabError, OSError, ValueError, TypeError, OverflowError, EOFError) as error:
        raise RedlabError(f"argument {text!r}: {error}. Describe {ARGUMENT_FORMS}") from None


def _tensor_map(array: Any, settings: Sequence[str], sizes: Mapping[str, int]) -> Any:
    options: dict[str, Any] = {"box": ()}
    for setting in settings:
        given, _, value = setting.partition("=")
        name = parse_name(given, "a tensor map's setting", ["box", "swizzle", "fill", "steps"])
        if name == "fill":
            options[name] = value
        elif name == "swizzle":
            options[name] = parse_integer(value, name)
        else:
            extents = filter(None, split_sizes(value.strip("[]")))
            options[name] = [parse_integer(extent, name, names=sizes) for extent in extents]
    return redlab.tensor_map(array, **options)


def _filled(
    shape: Any, dtype: np.dtype, fill: str, sizes: Mapping[str, int], seed: list[int]
) -> Any:
    if fill.lower() == "random":  # small and varied, so that lanes differ
        values = np.random.default_rng(seed).integers(1, 10, shape)
        return np.asarray(values % 2 if dtype.kind == "b" else values).astype(dtype)
    if fill.lower() == "empty":
        if shape == ():
            raise RedlabError("only an array can be empty")
        return empty(shape, dtype)
    if fill.lower() == "arange":
        return np.arange(math.prod(shape)).astype(dtype).reshape(shape)
    number = evaluate({"zeros": 0, "ones": 1}.get(fill.lower(), fill), sizes)
    if dtype.kind in "iu" and number != int(number):
        raise RedlabError(f"{number} is not an integer")
    return np.full(shape, dtype.type(number))
