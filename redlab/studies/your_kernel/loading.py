"""Turn notebook 07's parameters into the one or two versions that it checks."""

import dataclasses
import importlib
import inspect
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from redlab._support.bundle import DATA
from redlab.answers.operators.choosing import OPERATORS, parse_axis, parse_dtype
from redlab.answers.operators.operator import Size
from redlab.answers.search.sizes import elements_of, parse_sizes
from redlab.compilers.front_ends import find_front_end, python_function
from redlab.errors import RedlabError
from redlab.inputs.kernel_files import run_python
from redlab.model.typed_input import parse_dimensions, parse_integer, parse_integers, parse_name
from redlab.runtime.sessions import ambient_options
from redlab.studies.your_kernel.described_kernels import KernelVersion
from redlab.studies.your_kernel.host_versions import HostVersion
from redlab.studies.your_kernel.matrix_kernels import MatrixKernelVersion
from redlab.studies.your_kernel.versions import Version, VersionParameters, WantedInputs

__all__ = ["load_versions", "parse_size"]

_MOST_TIMED = 2**28  # elements
_LIBRARIES = {"np": "numpy", "numpy": "numpy", "scipy": "scipy", "torch": "torch"}
_EXAMPLES = DATA / "examples"


def load_versions(
    first: VersionParameters,
    second: VersionParameters,
    operator: Any,
    dtype: Any,
    size: Size | None = None,
    *,
    axis: Any = None,
    sizes: Any = None,
    **options: Any,
) -> dict[str, Version]:
    """Load one or two versions of a reduction, by name. With no file, they are two examples.

    Args:
        first: The first version.
        second: What differs in the second. If nothing does, there is none.
        operator: A name that `verify` takes, a reference function, or "none". A function is given
            by its name in the file, as "other.py:name", or as in "np.std".
        dtype: The type of a host function's input.
        size: The longest input that a kernel's grid must cover, if that is known.
        axis: The axis to reduce, if the input is a matrix.
        sizes: The lengths or shapes to verify, as in "33; 1000" or "3x33; 64x1000".
        options: Those of `check`.
    """
    ambient_options(**options)  # a bad one is refused here, and not blamed on the file
    sources = [dataclasses.replace(first, file=Path(first.file or _EXAMPLES / "tree_sum.py"))]
    if changes := {name: value for name, value in vars(second).items() if value is not None}:
        base = sources[0]
        changes["file"] = Path(second.file or base.file)
        if changes["file"].suffix != base.file.suffix:  # these two mean nothing in another language
            base = dataclasses.replace(base, entry=None, options="")
        sources.append(dataclasses.replace(base, **changes))
    elif not first.file:
        sources.append(VersionParameters(_EXAMPLES / "strided_sum.py"))
    if not first.file:
        operator = "sum"
    options |= {"axis": axis, "sizes": sizes}
    if axis is not None and not first.file:
        raise RedlabError("the examples reduce a vector, so 'axis' needs a 'file' of your own")
    versions = [load_version(sources[0], operator, dtype, size, **options)]
    for source in sources[1:]:  # the first one's file may hold the reference function
        op = versions[0].op if callable(versions[0].op) else operator
        versions.append(load_version(source, op, versions[0].dtype, size, **options))
    return dict(zip(_names_of(sources), versions, strict=True))


def _names_of(sources: Sequence[VersionParameters]) -> list[str]:
    for names in (
        [source.file.name for source in sources],
        [source.entry or source.file.name for source in sources],
    ):
        if len(set(names)) == len(names):
            return names
    return [f"{name} ({which})" for name, which in zip(names, ("first", "second"), strict=True)]


def load_version(
    source: VersionParameters,
    operator: Any,
    dtype: Any,
    size: Size | None = None,
    *,
    axis: Any = None,
    sizes: Any = None,
    **options: Any,
) -> Version:
    axis = _parse_axis(axis)
    inputs = WantedInputs(axis, _parse_sizes(sizes, axis), size)
    names = run_python(source.file) if source.file.suffix.lower() == ".py" else {}
    op = _parse_operator(operator, names, source.file)
    function = names.get(source.entry or "reduction")
    if _is_host_function(function):
        return HostVersion(source.file, function, op, parse_dtype(dtype), inputs, options)
    if axis is None:
        return KernelVersion(source, names, op, inputs, options)
    return MatrixKernelVersion(source, names, op, inputs, options)


def _is_host_function(value: Any) -> bool:
    is_kernel = find_front_end(value) or python_function(value)
    return callable(value) and not (is_kernel or inspect.isclass(value))


def _parse_axis(given: Any) -> int | None:
    if isinstance(given, str):
        words = {"rows": 1, "row": 1, "columns": 0, "column": 0, "none": None}
        text = given.strip().lower()
        given = int(text) if re.fullmatch(r"-?\d", text) else words.get(text, given)
    return parse_axis(given)


def parse_size(size: Any, axis: Any = None) -> Size | None:
    """Read the timed input's length, or with an axis its shape, as in "1024x4096"."""
    if size is None:
        return None
    if _parse_axis(axis) is None:
        return parse_integer(size, "size", 1, _MOST_TIMED)
    shape = _parse_shape(size, "size")
    if elements_of(shape) > _MOST_TIMED:
        raise RedlabError(f"size passes the limit of {_MOST_TIMED:,} elements")
    return shape


def _parse_shape(given: Any, name: str) -> tuple[int, ...]:
    shape = parse_dimensions(given, "matrix's shape")
    if len(shape) != 2 or not all(shape):
        raise RedlabError(
            f"with an axis, {name} must have rows and columns, as in 64x1000; it has {given!r:.60}"
        )
    return shape


def _parse_sizes(given: Any, axis: int | None) -> list[Size] | None:
    if given is None:
        return None
    if isinstance(given, range):
        given = list(given)
    if axis is None:
        return parse_sizes(parse_integers(given, "sizes", 1, _MOST_TIMED), is_matrix=False)
    if isinstance(given, str):
        text = re.sub(r"\s*([x×])\s*", r"\1", given)
        between = r"[;,\s\[\]]+" if re.search("[x×]", text) else ";"
        given = re.findall(r"[(\[][^()\[\]x×]+[)\]]", text) or list(
            filter(None, re.split(between, text))
        )
    elif not isinstance(given, list | tuple) or all(isinstance(item, int) for item in given):
        given = [given]
    return parse_sizes([_parse_shape(item, "sizes") for item in given], is_matrix=True)


def _parse_operator(given: Any, names: dict[str, Any], file: Path) -> Any:
    if given is None or callable(given):
        return given
    text = str(given).strip()
    if text not in OPERATORS and _is_host_function(names.get(text)):
        return names[text]
    if in_file := re.fullmatch(r"(.+\.py)(?::+(\w+))?", text, re.IGNORECASE):
        return _function_in(Path(in_file[1]).expanduser(), in_file[2], file)
    library, _, rest = text.partition(".")
    is_named = _LIBRARIES.get(library) == "numpy" and rest in OPERATORS
    if library in _LIBRARIES and rest and not is_named:
        return _library_function(f"{_LIBRARIES[library]}.{rest}")
    try:
        name = parse_name(text or "none", "operator", (*OPERATORS, "none"))
    except RedlabError as error:
        raise RedlabError(
            f"{error}; or name a reference function, as in reference.py:norm"
        ) from None
    return None if name == "none" else name


def _function_in(path: Path, name: str | None, kernel_file: Path) -> Any:
    """The function of this name in a file, or else its `reference`, or else its only one."""
    beside_kernel = kernel_file.parent / path
    names = run_python(beside_kernel if beside_kernel.exists() and not path.exists() else path)
    own = [key for key, value in names.items() if getattr(value, "__globals__", None) is names]
    name = name or (own[0] if len(own) == 1 else "reference")
    if not _is_host_function(names.get(name)):
        choices = f"; name one of {', '.join(own)}, as in {path.name}:{own[0]}" if own else ""
        raise RedlabError(f"{path} has no function named {name!r}{choices}")
    return names[name]


def _library_function(dotted: str) -> Any:
    module, _, name = dotted.rpartition(".")
    try:
        function = getattr(importlib.import_module(module), name)
    except (ImportError, AttributeError, ValueError) as error:
        raise RedlabError(f"operator {dotted!r:.60} was not found: {error}") from None
    if not callable(function):
        raise RedlabError(f"operator {dotted!r:.60} is not a function")
    return function
