"""An OpenMP spec as Fortran, compiled by the user's flang."""

import math

import numpy as np

from redlab.campaign.openmp_runs import directives, launch
from redlab.campaign.openmp_specs import ROWS, OpenMPSpec
from redlab.campaign.runs import GeneratedRun

SUFFIX = ".f90"
COMMENT = "!"

_TYPES = {"i": "integer", "f": "real", "c": "complex", "b": "logical"}
_OPERATORS = {"sum": "+", "prod": "*", "all": ".and.", "any": ".or.", "xor": ".neqv."}
_INTRINSICS = {"min": "min", "max": "max", "and": "iand", "or": "ior", "xor": "ieor"}

_SUBROUTINE = """\
subroutine reduction(n, x, s, counter)
  implicit none
  integer :: n, row, i, j1, j2, j3
  integer(8) :: counter
  {element} :: x({items}, {capacity})
  {element} :: s{extents}
{nest}
end subroutine
"""


def source(spec: OpenMPSpec) -> str:
    dtype = np.dtype(spec.dtype)
    extents = spec.shape[::-1]
    items = math.prod(spec.shape)
    kind = dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize  # the bytes of one part
    element = f"{_TYPES[dtype.kind]}({kind})"
    indices = [f"j{axis + 1}" for axis in range(len(extents))]
    is_intrinsic = spec.op in _INTRINSICS and dtype.kind != "b"
    identifier = (_INTRINSICS if is_intrinsic else _OPERATORS)[spec.op]
    item = f"s{_listed(indices)}"
    place = " + ".join(
        ["1"]
        + [f"({index} - 1) * {math.prod(extents[:axis])}" for axis, index in enumerate(indices)]
    )
    value = f"x({place}, i)"
    update = f"{identifier}({item}, {value})" if is_intrinsic else f"{item} {identifier} {value}"
    body = [f"{item} = {update}"]
    for index, extent in zip(indices, extents, strict=True):
        body = _loop(f"{index} = 1, {extent}", body)
    if spec.has_counter:
        body.append("counter = counter + 1")

    maps = "map(to: x)"
    if spec.construct == "split parallel":  # elsewhere the reduction clause implies it
        maps += " map(tofrom: s, counter)" if spec.has_counter else " map(tofrom: s)"
    levels = list(directives(spec, f"reduction({identifier}: s)", maps))
    has_rows = any(role == "rows" for _, _, role in levels)
    bounds = f"i = row, n, {ROWS}" if has_rows else "i = 1, n"
    for directive, clauses, role in reversed(levels):
        directive = directive.replace("for", "do")
        if role == "region":
            body = [*body, f"!$omp end {directive}"]
        else:
            body = _loop(bounds if role == "loop" else f"row = 1, {ROWS}", body)
        body = [f"!$omp {directive} &", f"!$omp {clauses}", *body]

    return _SUBROUTINE.format(
        element=element,
        items=items,
        capacity=spec.capacity,
        extents=_listed(list(map(str, extents))),
        nest="\n".join(f"  {line}" for line in body),
    )


def _listed(items: list[str]) -> str:
    return f"({', '.join(items)})" if items else ""


def _loop(control: str, body: list[str]) -> list[str]:
    return [f"do {control}", *(f"  {line}" for line in body), "end do"]


def run(spec: OpenMPSpec, tool: str) -> GeneratedRun:
    return launch(spec, source(spec), tool, spec.shape[::-1])
