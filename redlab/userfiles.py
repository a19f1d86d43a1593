"""A user's kernel file, and arguments for it that are described in words."""

import ast
import contextlib
import math
import operator
import re
import sys
import traceback
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import redlab
from redlab.errors import RedlabError
from redlab.findings.finding import Dim3
from redlab.launching import is_numba_kernel
from redlab.parameters import parse_name
from redlab.sources import read_text

ARGUMENT_FORMS = (
    "an array as TYPE[SIZES] or TYPE[SIZES]=FILL, like f32[1024], i32[4,threads]=arange or f64[n]=2.5;"
    " a saved array as data.npy; or a scalar as 7, 0.5 or i32=7"
)
_DTYPES = ["bool", "complex64", "complex128", "float16", "float32", "float64"]
_DTYPES += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}
_MAX_ARRAY_BYTES = 8 << 30


def load_kernel(path: Path, entry: str | None = None) -> Any:
    """A kernel from a .py, .cu, .ptx or .mlir file."""
    loaders = {".py": _from_python, ".cu": redlab.compile_cuda, ".ptx": redlab.load_ptx}
    loader: Any = (loaders | {".mlir": redlab.compile_mlir}).get(path.suffix.lower())
    if loader is None:
        read_text(path)
        raise RedlabError(
            f"cannot tell the language of {path}: it must end in .py, .cu, .ptx or .mlir"
        )
    return loader(path, entry)


def compile_python(path: Path) -> types.CodeType:
    text = read_text(path)
    try:
        return compile(text, str(path.resolve()), "exec", dont_inherit=True)
    except SyntaxError as error:
        raise RedlabError(f"{path}, line {error.lineno}: {error.msg}") from None


@contextlib.contextmanager
def module_for(path: Path, name: str) -> Iterator[dict[str, Any]]:
    """The namespace for a Python file to run in, as a script beside its own imports."""
    import linecache

    module = types.ModuleType(name)
    module.__file__ = file = str(path.resolve())
    linecache.cache[file] = (0, None, read_text(path).splitlines(keepends=True), file)
    previous, sys.modules[name] = sys.modules.get(name), module
    sys.path.insert(0, str(path.resolve().parent))
    try:
        yield vars(module)
    finally:
        sys.path.remove(str(path.resolve().parent))
        if previous is not None:
            sys.modules[name] = previous


def _from_python(path: Path, entry: str | None) -> Any:
    code = compile_python(path)
    # Kernels with explicit signatures compile as they are defined.
    with redlab.checking(), module_for(path, "redlab_user_kernels") as names:
        try:
            exec(code, names)
        except (Exception, SystemExit) as error:
            frames = [
                f
                for f in traceback.extract_tb(error.__traceback__)
                if f.filename == code.co_filename
            ]
            raise RedlabError(
                f"{path}, line {frames[-1].lineno}: {type(error).__name__}: {error}"
            ) from None
    kernels = {
        n: k for n, k in names.items() if is_numba_kernel(k) and not k.targetoptions.get("device")
    }
    own = {n: k for n, k in kernels.items() if k.py_func.__globals__ is names} or kernels
    if entry in kernels or (entry is None and len(own) == 1):
        return kernels[entry or next(iter(own))]
    if not kernels:
        raise RedlabError(f"{path} defines no @cuda.jit kernel")
    problem = "several kernels" if entry is None else f"no kernel named {entry!r}"
    raise RedlabError(f"{path} has {problem}; choose one of: {', '.join(kernels)}")


def split_arguments(value: str | Sequence[Any]) -> list[str]:
    """A list, or one string with spaces, commas or semicolons between the arguments."""
    if isinstance(value, list | tuple):
        return [str(item) for item in value]
    text = re.sub(r"\s*=\s*", "=", str(value))
    return re.findall(r"(?:\[[^\]]*\]|[^\s;,\[])+", text)


def launch_sizes(grid: Dim3, block: Dim3) -> dict[str, int]:
    """The names that an array's sizes may use."""
    threads, blocks = math.prod(block), math.prod(grid)
    return {"threads": threads, "warps": -(-threads // 32), "blocks": blocks, "n": threads * blocks}


def make_arguments(descriptions: Sequence[str], grid: Dim3, block: Dim3) -> list[Any]:
    sizes = launch_sizes(grid, block)
    return [_argument(text.strip(), sizes, position) for position, text in enumerate(descriptions)]


def evaluate(expression: object, sizes: Mapping[str, int]) -> Any:
    """A number, or sums and products of numbers and the launch's sizes."""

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
                return value_of(left) ** power
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](value_of(left), value_of(right))
        raise ValueError

    try:
        return value_of(ast.parse(str(expression).strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, ArithmeticError, RecursionError):
        raise RedlabError(
            f"cannot read {expression!r} as a number; it may use {', '.join(sizes)}"
        ) from None


def _argument(text: str, sizes: Mapping[str, int], position: int) -> Any:
    try:
        if text.lower().endswith(".npy"):
            return np.load(text)
        match = re.fullmatch(r"(\w+)\s*(?:\[([^\]]*)\])?\s*(?:[=:]\s*(.+))?", text)
        if not match or (match[2] is None and match[3] is None):
            return evaluate(text, sizes)
        dtype = np.dtype(parse_name(match[1], "type", _DTYPES))
        if match[2] is None:
            return _filled((), dtype, match[3], sizes, position)[()]
        extents = re.sub(r"(?<=\d)x(?=\d)", ",", match[2]).split(",")
        shape = tuple(evaluate(extent, sizes) for extent in extents if extent.strip())
        if math.prod(shape) * dtype.itemsize > _MAX_ARRAY_BYTES:
            raise RedlabError(f"it passes the limit of {_MAX_ARRAY_BYTES >> 30} GiB")
        return _filled(shape, dtype, match[3] or "random", sizes, position)
    except (RedlabError, OSError, ValueError, TypeError, OverflowError, EOFError) as error:
        raise RedlabError(f"argument {text!r}: {error}. Describe {ARGUMENT_FORMS}") from None


def _filled(shape: Any, dtype: np.dtype, fill: str, sizes: Mapping[str, int], position: int) -> Any:
    if fill.lower() == "random":  # small and varied, so that lanes differ
        values = np.random.default_rng(position).integers(1, 10, shape)
        return np.asarray(values % 2 if dtype.kind == "b" else values).astype(dtype)
    if fill.lower() == "arange":
        return np.arange(math.prod(shape)).astype(dtype).reshape(shape)
    number = evaluate({"zeros": 0, "ones": 1}.get(fill.lower(), fill), sizes)
    if dtype.kind in "iu" and number != int(number):
        raise RedlabError(f"{number} is not an integer")
    return np.full(shape, dtype.type(number))
