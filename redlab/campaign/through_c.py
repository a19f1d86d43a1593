"""An OpenMP spec as C, compiled by the user's clang."""

import math

from redlab.campaign.openmp_runs import directives, launch
from redlab.campaign.openmp_specs import ROWS, OpenMPSpec
from redlab.campaign.runs import GeneratedRun

SUFFIX = ".c"
COMMENT = "//"

_TYPES = {
    "int8": "signed char",
    "int16": "short",
    "int32": "int",
    "int64": "long",
    "float16": "_Float16",
    "float32": "float",
    "float64": "double",
    "complex64": "float _Complex",
    "complex128": "double _Complex",
    "bool": "_Bool",
}
_SYMBOLS = {"sum": "+", "prod": "*", "and": "&", "or": "|", "xor": "^", "all": "&&", "any": "||"}

_STRUCT = """\
typedef struct {{ T item[{items}]; }} Record;
static void add(Record *to, const Record *from) {{
  for (int j = 0; j < {items}; j++) to->item[j] += from->item[j];
}}
#pragma omp declare reduction(add : Record : add(&omp_out, &omp_in)) initializer(omp_priv = {{{{0}}}})
"""
_FUNCTION = """\
typedef {element} T;
{struct}
void reduction(int n, const T *x, void *result, long *count) {{
  {declaration}
  long counter = 0;
{nest}
  {copy_out}*count = counter;
}}
"""


def source(spec: OpenMPSpec) -> str:
    items = math.prod(spec.shape)
    extents = "".join(f"[{size}]" for size in spec.shape)
    identifier = _SYMBOLS.get(spec.op, spec.op)
    variable = "s"
    item = "s" + "".join(f"[{index}]" for index in _indices(spec.shape))
    declaration = f"T s{extents};"
    if spec.storage == "struct":
        identifier = "add"
        declaration = "Record s;"
        item = "s.item[j]"
    if spec.storage == "pointer":
        declaration = f"T (*s){extents.partition(']')[2]} = result;"
        copy_out = ""
        variable = f"s[:{spec.shape[0] if spec.shape else 1}]"
        item = item if spec.shape else "*s"
    else:
        declaration += "\n  __builtin_memcpy(&s, result, sizeof s);"
        copy_out = "__builtin_memcpy(result, &s, sizeof s);\n  "

    mapped = f"{variable}, counter" if spec.has_counter else variable
    maps = f"map(to: x[:n * {items}]) map(tofrom: {mapped})"
    lines = []
    bounds = "int i = 0; i < n; i++"
    for directive, clauses, role in directives(spec, f"reduction({identifier}: {variable})", maps):
        lines.append(f"#pragma omp {directive} {clauses}")
        if role == "rows":
            lines.append(f"  for (int row = 0; row < {ROWS}; row++)")
            bounds = f"int i = row; i < n; i += {ROWS}"
    update = _update(spec.op, item, f"x[i * {items} + j]" if spec.shape else "x[i]")
    lines.append(f"  for ({bounds}) {{")
    lines.append(
        f"    for (int j = 0; j < {items}; j++) {update}" if spec.shape else f"    {update}"
    )
    if spec.has_counter:
        lines.append("    counter++;")
    lines.append("  }")
    return _FUNCTION.format(
        element=_TYPES[spec.dtype],
        struct=_STRUCT.format(items=items) if spec.storage == "struct" else "",
        declaration=declaration,
        nest="\n".join(lines),
        copy_out=copy_out,
    )


def _indices(shape: tuple[int, ...]) -> list[str]:
    """The C expressions for the indices of item number j, one for each axis."""
    if len(shape) == 1:
        return ["j"]
    return [f"j / {math.prod(shape[axis + 1 :])} % {size}" for axis, size in enumerate(shape)]


def _update(op: str, item: str, value: str) -> str:
    if op in ("min", "max"):
        return f"if ({value} {'<' if op == 'min' else '>'} {item}) {item} = {value};"
    return f"{item} = {item} {_SYMBOLS[op]} {value};"


def run(spec: OpenMPSpec, tool: str) -> GeneratedRun:
    return launch(spec, source(spec), tool, spec.shape)
