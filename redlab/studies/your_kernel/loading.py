"""Turn notebook 07's parameters into the one or two versions that it checks."""

import dataclasses
import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from redlab._support.bundle import DATA
from redlab.answers.operators.choosing import OPERATORS, parse_dtype
from redlab.inputs.kernel_files import run_python
from redlab.model.typed_input import parse_name
from redlab.runtime.sessions import ambient_options
from redlab.studies.your_kernel.described_kernels import KernelVersion
from redlab.studies.your_kernel.versions import HostVersion, Version, VersionParameters

__all__ = ["load_versions"]

_EXAMPLES = DATA / "examples"


def load_versions(
    first: VersionParameters,
    second: VersionParameters,
    operator: Any,
    dtype: Any,
    size: int | None = None,
    **options: Any,
) -> dict[str, Version]:
    """Load one or two versions of a reduction, by name. With no file, they are two examples.

    Args:
        first: The first version.
        second: What differs in the second. If nothing does, there is none.
        operator: A name that `reduce` takes, a reference function in the file, or "none".
        dtype: The type of a host function's input.
        size: The longest input that a kernel's grid must cover, if that is known.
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
    source: VersionParameters, operator: Any, dtype: Any, size: int | None = None, **options: Any
) -> Version:
    names = run_python(source.file) if source.file.suffix.lower() == ".py" else {}
    op = _parse_operator(operator, names)
    function = names.get(source.entry or "reduction")
    if inspect.isfunction(function):
        return HostVersion(source.file, function, op, parse_dtype(dtype), options)
    return KernelVersion(source, names, op, size, options)


def _parse_operator(given: Any, names: dict[str, Any]) -> Any:
    if given is None or callable(given):
        return given
    text = str(given).strip()
    if text not in OPERATORS and inspect.isfunction(names.get(text)):
        return names[text]
    name = parse_name(text or "none", "operator", (*OPERATORS, "none"))
    return None if name == "none" else name
