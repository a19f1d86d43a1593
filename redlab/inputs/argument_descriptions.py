"""A launch whose arguments are described in words, as on the command line."""

import ast
import math
import operator
import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

import redlab
from redlab.compilers.front_ends import require_front_end
from redlab.compilers.kernel import Kernel
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.finding import Dim3
from redlab.findings.report import shapes_of
from redlab.model.empty_arrays import empty
from redlab.model.launch import parse_block, parse_shape
from redlab.model.tensors import as_dtype
from redlab.model.typed_input import (
    POINTED_THOUSANDS,
    parse_dimensions,
    parse_integer,
    parse_name,
    plain_numbers,
    refuse_ambiguous_commas,
)

ARGUMENT_FORMS = (
    "an array as TYPE[SIZES] or TYPE[SIZES]=FILL, like f32[1024], i32[4,threads]=arange or f64[n]=2.5;"
    " a saved array as data.npy; a scalar as 7, 0.5 or i32=7; a struct as {f32[n], i32=7};"
    " a table of pointers as &{f32[4], f32[4]}; or null"
)
_DTYPES = ["bool", "complex64", "complex128", "float16", "float32", "float64"]
_DTYPES += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_DTYPES += ["bfloat16", "float8_e4m3fn", "float8_e5m2"]
_SHORT_NAMES = {"bf16": "bfloat16"}
_SHORT_NAMES |= {f"{start}e4m3": "float8_e4m3fn" for start in ("", "f8", "fp8", "float8")}
_SHORT_NAMES |= {f"{start}e5m2": "float8_e5m2" for start in ("", "f8", "fp8")}
_MAX_DEPTH = 16  # of braces
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}
_MAX_ARRAY_BYTES = 8 << 30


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
        self._grid = parse_shape(parse_dimensions(grid, "grid"), 1, 0).grid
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
        return _size(str(self._shared_bytes), "shared_bytes", launch_sizes(grid, block))

    def check(self, block: Dim3, grid: Dim3 | None = None) -> Report:
        return self._launch(redlab.check, block, grid)

    def estimate(self, block: Dim3) -> Any:
        return self._launch(redlab.estimate, block, None)

    def _launch(self, function: Any, block: Dim3, grid: Dim3 | None) -> Any:
        grid = parse_shape(grid or self._grid, block, 0).grid  # before any array is made for it
        args = self._arguments(grid, block)
        shared = self._shared(grid, block)
        launch: dict[str, Any] = {
            "shared_bytes": shared,
            "symbols": make_symbols(self._symbols, grid, block),
        }
        return function(self._kernel, grid, block, args, **launch, **self._options)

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

    def smallest_failure(self, table: Any) -> Report:
        """The report of a sweep's smallest launch that is not clean, or else of its largest."""
        ran = table[table.verdict != "failed"].sort_values("threads", kind="stable")
        failing = ran[ran.verdict != "clean"]
        if failing.empty:
            return self.check(parse_block(ran.block.iloc[-1]))
        x, y, z = cluster_of(self._kernel, self._options.get("cluster"))
        fewer = ((n * x, y, z) for n in range(1, min(self._grid[0] // x, 4) + 1))
        grids = dict.fromkeys([*fewer, self._grid])
        reports = (self.check(parse_block(failing.block.iloc[0]), grid) for grid in grids)
        return next(report for report in reports if report.verdict != "clean")

    @staticmethod
    def verdict_text(report: Report) -> str:
        if report.verdict == "clean":
            return "Every launch that could run is clean"
        problem = ", ".join(report.kinds) or report.verdict
        return f"The smallest launch that fails is {shapes_of(report)}: {problem}"


def cluster_of(kernel: Any, given: Any) -> Dim3:
    """What a grid must be a multiple of: the cluster that is given, or else the kernel's own."""
    if given is not None:
        given = parse_dimensions(given, "cluster")
    elif isinstance(kernel, Kernel):
        given = kernel.module.functions[kernel.entry].required_cluster
    return parse_shape(1, 1, 0, given).cluster or (1, 1, 1)


def _in_order(value: Any, order: Any = "C") -> Any:
    """A pointer carries no strides, so a file saved in the other order would arrive transposed."""
    if isinstance(value, list | tuple):
        return type(value)(_in_order(item, order) for item in value)
    return np.asarray(value, order=order) if isinstance(value, np.ndarray) else value


def split_arguments(value: str | Sequence[Any]) -> list[str]:
    """A list, or one string with spaces, commas or semicolons between the arguments."""
    if isinstance(value, list | tuple):
        return [str(item) for item in value]
    text = re.sub(r"\s*=\s*", "=", str(value))
    # The comma of 1,000 or 16,384 may mark thousands, so the number stays whole, to be refused.
    words = re.findall(r"(?:\[[^\]]*\]|(?<=\d)(?<!\d{4}),(?=\d{3}(?!\d))|[^\s;,\[])+", text)
    descriptions: list[str] = []
    depth = 0
    for word in words:  # what stands in braces is one argument
        if depth > 0:
            descriptions[-1] += f" {word}"
        else:
            descriptions.append(word)
        depth += word.count("{") - word.count("}")
    return descriptions


def launch_sizes(grid: Dim3, block: Dim3) -> dict[str, int]:
    """The names that an array's sizes may use."""
    threads = math.prod(block)
    blocks = math.prod(grid)
    return {"threads": threads, "warps": -(-threads // 32), "blocks": blocks, "n": threads * blocks}


def make_arguments(descriptions: Sequence[str], grid: Dim3, block: Dim3) -> list[Any]:
    sizes = launch_sizes(grid, block)
    return [_argument(text.strip(), sizes, [seed]) for seed, text in enumerate(descriptions)]


def make_symbols(descriptions: Sequence[str], grid: Dim3, block: Dim3) -> dict[str, Any]:
    """Each is NAME=ARGUMENT."""
    symbols = {}
    for seed, text in enumerate(descriptions):
        name, _, value = map(str.strip, text.partition("="))
        if not (name and value) or name in symbols:
            raise RedlabError(
                f"symbol {text!r}: give each once, as NAME=VALUE, like lut=f32[8]=ones"
            )
        symbols[name] = _in_order(_argument(value, launch_sizes(grid, block), [seed, 0, 1]))
    return symbols


def evaluate(expression: object, sizes: Mapping[str, int]) -> Any:
    """Arithmetic on numbers and the launch's sizes, with ceil(a / b), min(a, b) and max(a, b)."""

    def value_of(node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() | complex() as number):
                return number
            case ast.Name(name) if name in sizes:
                return sizes[name]
            case ast.Name("inf" | "nan" as name):
                return float(name)
            case ast.UnaryOp(ast.USub(), operand):
                return -value_of(operand)
            case ast.BinOp(left, ast.Pow(), ast.Constant(int() as power)) if 0 <= power <= 64:
                if abs(base := value_of(left)) <= 2**64:
                    return base**power
            case ast.Call(ast.Name("ceil"), [ast.BinOp(left, ast.Div(), right)], []):
                return -(-value_of(left) // value_of(right))
            case ast.Call(ast.Name("min" | "max" as name), [left, right], []):
                return (min if name == "min" else max)(value_of(left), value_of(right))
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value_of(left), value_of(right))
        raise ValueError

    text = str(expression).strip()
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        raise RedlabError(
            f"the comma in {text!r:.60} is ambiguous; write {text.replace(',', ''):.60} for one"
            " number, a point for a fraction, or a space between two arguments"
        )
    if re.search(r"\d,\d", text) and not re.search(r"\b(min|max)\(", text):
        raise RedlabError(
            f"the comma in {text!r:.60} is ambiguous; write 1000 for a thousand, and 0.5 for a half"
        )
    # Python refuses leading zeros, and means something else by ^.
    text = re.sub(r"(?<![\w.])0+(?=\d)", "", text).replace("^", "**")
    try:
        return value_of(ast.parse(text, mode="eval").body)
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError):
        raise RedlabError(
            f"cannot read {expression!r} as a number; it may use {', '.join(sizes)}"
        ) from None


def _size(text: str, name: str, sizes: Mapping[str, int]) -> int:
    text = text.strip()
    is_grouped = POINTED_THOUSANDS.fullmatch(text) or re.fullmatch(r"\d+(,\d{3})+", text)
    return parse_integer(text if is_grouped else evaluate(plain_numbers(text), sizes), name)


def _require_size(size: int) -> None:
    if size > _MAX_ARRAY_BYTES:
        raise RedlabError(f"it passes the limit of {_MAX_ARRAY_BYTES >> 30} GiB")


def _saved_array(file: str) -> np.ndarray:
    """A copy in this machine's byte order."""
    saved = np.lib.format.open_memmap(os.path.expanduser(file), mode="r")
    _require_size(saved.nbytes)
    return np.array(saved, saved.dtype.newbyteorder("="))


def _argument(text: str, sizes: Mapping[str, int], seed: list[int]) -> Any:
    """`seed` is its position, and then that within each pair of braces."""
    if (group := re.fullmatch(r"(&?)\s*\{(.*)\}", text, re.DOTALL)) and len(seed) <= _MAX_DEPTH:
        members = enumerate(split_arguments(group[2]), start=1)
        values = [_argument(member, sizes, [*seed, number]) for number, member in members]
        return values if group[1] else tuple(values)
    if text.lower() in ("null", "nullptr", "none"):
        return None
    try:
        if text.lower().endswith(".npy"):
            return _saved_array(text)
        match = re.fullmatch(r"(\w+)\s*(?:\[([^\]]*)\])?\s*(?:[=:]\s*(.+))?", text)
        if not match or (match[2] is None and match[3] is None):
            return evaluate(text, sizes)
        type_name = _SHORT_NAMES.get(match[1].lower().replace("_", ""), match[1])
        dtype = as_dtype(parse_name(type_name, "type", _DTYPES))
        if match[2] is None:
            return _filled((), dtype, match[3], sizes, seed)[()]
        refuse_ambiguous_commas(match[2])
        extents = re.split(r"[,×]|(?<=\d)\s*[xX]|\s[xX]\s", plain_numbers(match[2]))
        shape = tuple(_size(extent, "a size", sizes) for extent in extents if extent.strip())
        _require_size(math.prod(shape) * dtype.itemsize)
        return _filled(shape, dtype, match[3] or "random", sizes, seed)
    except (RedlabError, OSError, ValueError, TypeError, OverflowError, EOFError) as error:
        raise RedlabError(f"argument {text!r}: {error}. Describe {ARGUMENT_FORMS}") from None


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
