"""What each parameter of a target region stands for, according to debug information.

LLVM passes every variable in eight bytes: an address, or the bits of a scalar.
"""

import enum
import re
from dataclasses import dataclass, replace

import numpy as np

from redlab.compilers.openmp.clauses import expression_at
from redlab.compilers.openmp.debug_types import TypeReader, tag_of
from redlab.compilers.openmp.flang_maps import MapEntry, entries_for
from redlab.compilers.openmp.ir_text import VALUE, LlvmFunction, Node, functions_in, metadata_in
from redlab.compilers.openmp.regions import TargetRegion, is_fortran
from redlab.errors import CompileError
from redlab.model.declared_types import target_of

_CLAUSE = ".capture_expr."  # clang's name for each value that the host works out for a clause


class Passing(enum.Enum):
    ENVIRONMENT = "the launch environment"
    ADDRESS = "by address"
    VALUE = "by value"
    DESCRIPTOR = "as a Fortran descriptor"
    UNKNOWN = "either way"  # in IR that does not describe it


@dataclass(frozen=True)
class MappedVariable:
    name: str
    passing: Passing
    dtype: np.dtype | None = None  # of an element, if that is known
    shape: tuple[int | None, ...] = ()  # None stands for an extent that only the run knows
    is_implicit: bool = False  # private, or an extent: callers need not pass it
    extent_of: tuple[str, int] | None = None  # an array, and an axis counted from the fastest
    has_default_bounds: bool = True  # whether its indices start where its language's do
    is_allocated: bool = False  # whether an `allocate` statement gives its bounds
    is_clause: bool = False  # the value of a clause's expression, which is also its name

    def __str__(self) -> str:
        sizes = ", ".join(":" if size is None else str(size) for size in self.shape)
        is_number = self.dtype is not None and self.dtype.type is not np.void
        element = self.dtype if is_number and not target_of(self.dtype) else ""
        kind = f"{element}{f'[{sizes}]' if sizes else ''}"
        notes = [kind] if kind else []
        if self.passing is Passing.VALUE:
            notes.append("by value")
        return f"{self.name} ({', '.join(notes)})" if notes else self.name


def variables_of(
    ir: str, region: TargetRegion, lines: list[str], mlir: str = ""
) -> tuple[MappedVariable, ...]:
    """A variable for each parameter of a region. `lines` are the source's, and `mlir` is flang's."""
    functions = functions_in(ir)
    nodes = metadata_in(ir)
    kernel = functions[region.symbol]
    # With debug information, clang's kernel calls a twin whose parameters have their true types.
    described = functions.get(f"{region.symbol}_debug__", kernel)
    declared = {
        int(node["arg"]) - 1: reference
        for reference, node in nodes.items()
        if "arg" in node and node.get("scope") == described.subprogram
    }
    environment = _environment_position(described, region)
    is_flangs = is_fortran(ir)
    types = TypeReader(nodes)
    variables = []
    for position, (kind, _) in enumerate(kernel.parameters):
        if position == environment:
            variables.append(MappedVariable("launch environment", Passing.ENVIRONMENT))
        elif position in declared:
            is_copied = is_flangs and _is_copied(kernel, declared[position])
            is_value = is_copied or not kind.startswith("ptr")
            # clang describes a reference as a pointer, and only this attribute tells them apart.
            is_reference = not is_flangs and "dereferenceable" in kind
            variable = _declared(types, nodes[declared[position]], is_value, is_reference)
            if variable.name == _CLAUSE:
                expression = _expression_of(described, declared[position], nodes, lines)
                variable = replace(variable, name=expression or f"clause{position}", is_clause=True)
            variables.append(variable)
        else:
            number = position - 1 if position > environment else position
            variables.append(MappedVariable(f"arg{number}", Passing.UNKNOWN))
    if not is_flangs:
        return _with_c_extents(variables)
    _name_the_rest(variables, mlir, _fortran_extents(kernel, nodes, declared))
    private = _private_variables(nodes, region, lines)
    return tuple(
        replace(v, is_implicit=True) if v.passing is Passing.VALUE and v.name in private else v
        for v in variables
    )


def _name_the_rest(
    variables: list[MappedVariable], mlir: str, extents: dict[int, tuple[str, int]]
) -> None:
    """Name the parameters that flang's debug information leaves out.

    Parameters that stand for the same variable get its name, and so its value.
    """
    passed = {p: v for p, v in enumerate(variables) if v.passing is not Passing.ENVIRONMENT}
    names = [None if v.passing is Passing.UNKNOWN else v.name for v in passed.values()]
    entries = entries_for(mlir, names) or [MapEntry("")] * len(names)
    for (position, variable), entry in zip(passed.items(), entries, strict=True):
        if variable.passing is not Passing.UNKNOWN:
            continue
        extent_of = extents.get(position)
        if entry.is_copy or extent_of:
            name = entry.name or variable.name
            dtype = entry.dtype or np.dtype("i8")
            variables[position] = MappedVariable(
                name, Passing.VALUE, dtype, is_implicit=bool(extent_of), extent_of=extent_of
            )
        elif entry.name:
            variables[position] = next(v for v in passed.values() if v.name == entry.name)


def _environment_position(kernel: LlvmFunction, region: TargetRegion) -> int:
    """The position of the launch environment: first up to LLVM 22, and last from 23 on."""
    call = re.search(rf"@__kmpc_target_init\(.*, ptr[^%\n]*({VALUE})\)", kernel.body)
    values = [value for _, value in kernel.parameters]
    if not call or call[1] not in values:
        raise CompileError(f"{region.name} does not start the OpenMP runtime as redlab expects")
    return values.index(call[1])


def _definition(kernel: LlvmFunction, value: str) -> str:
    match = re.search(rf"^\s*{re.escape(value)} = (.*)", kernel.body, re.M)
    return match[1] if match else ""


def _is_copied(kernel: LlvmFunction, variable: str) -> bool:
    """Whether flang passes a variable by value.

    It types every parameter as a pointer, but such a variable lives on the kernel's own stack.
    """
    place = re.search(rf"#dbg_declare\(ptr[^%\n]*({VALUE}), {variable},", kernel.body)
    return not place or _definition(kernel, place[1]).startswith(("alloca", "addrspacecast"))


def _declared(
    types: TypeReader, variable: Node, is_value: bool, is_reference: bool
) -> MappedVariable:
    name = variable.get("name", "this")
    kind = types.resolved(variable.get("type"))
    while tag_of(kind) == "reference_type":
        kind = types.resolved(kind.get("baseType"))
    passing = Passing.DESCRIPTOR if "dataLocation" in kind else Passing.ADDRESS
    is_allocated = "allocated" in kind or "associated" in kind
    shape: list[int | None] = []
    has_default_bounds = True
    if tag_of(kind) == "pointer_type":
        shape = [] if is_reference else [None]
        kind = types.resolved(kind.get("baseType"))
    while tag_of(kind) == "array_type":
        shape += types.extents(kind)
        has_default_bounds &= all("lowerBound" not in axis for axis in types.elements(kind))
        kind = types.resolved(kind.get("baseType"))
    element = types.dtype_of(kind)
    dtype = element if element.itemsize else None
    if is_value and not shape:
        is_made_up = "DIFlagArtificial" in variable.get("flags", "")
        return MappedVariable(name, Passing.VALUE, dtype, is_implicit=is_made_up)
    return MappedVariable(
        name,
        passing,
        dtype,
        tuple(shape),
        has_default_bounds=has_default_bounds,
        is_allocated=is_allocated,
    )


def _expression_of(
    kernel: LlvmFunction, variable: str, nodes: dict[str, Node], lines: list[str]
) -> str | None:
    """A clause's expression in the source, such as the `chunk + 1` of `schedule(static, chunk + 1)`."""
    declaration = re.search(rf"#dbg_declare\(.*, {variable}, .*(!\d+)\)", kernel.body)
    place = nodes[declaration[1]] if declaration else {}
    line = int(place.get("line", 0))
    if not 0 < line <= len(lines):
        return None
    return expression_at(lines[line - 1], int(place.get("column", 1)))


def _with_c_extents(variables: list[MappedVariable]) -> tuple[MappedVariable, ...]:
    """Mark the parameters that are the extents of a variable-length array.

    clang passes them just before the array, slowest first. The array's own type keeps only the
    constant extents that follow those.
    """
    array = len(variables)
    axis = 0
    for position, variable in reversed(list(enumerate(variables))):
        if not (variable.is_implicit and variable.name == "vla"):
            array = position
            axis = sum(size is not None for size in variable.shape)
            continue
        name = variables[array].name
        shape = variables[array].shape
        variables[position] = replace(
            variable, name=f"{name}'s extent {axis}", extent_of=(name, axis)
        )
        axis += 1
        variables[array] = replace(variables[array], shape=(None,) * (axis - len(shape)) + shape)
    return tuple(variables)


def _fortran_extents(
    kernel: LlvmFunction, nodes: dict[str, Node], declared: dict[int, str]
) -> dict[int, tuple[str, int]]:
    """The parameters that are an array's extent, as the `n` of `a(n, 3)` is."""
    extents = {}
    types = TypeReader(nodes)
    for array in (nodes[reference] for reference in declared.values()):
        for axis, bounds in enumerate(types.elements(types.resolved(array.get("type")))):
            pattern = rf"#dbg_value\(i\d+ ({VALUE}), {re.escape(bounds.get('count', '?'))},"
            value = re.search(pattern, kernel.body)
            if value and (position := _copied_from(kernel, value[1])) is not None:
                extents[position] = array["name"], axis
    return extents


def _copied_from(kernel: LlvmFunction, value: str) -> int | None:
    """The parameter that a value is, apart from widening and from clamping at 0."""
    parameters = [name for _, name in kernel.parameters]
    while value not in parameters:
        definition = _definition(kernel, value)
        if definition.startswith("alloca"):
            origin = re.search(rf"store ptr ({VALUE}), ptr {re.escape(value)},", kernel.body)
        else:
            origin = re.match(rf"(?:load|sext|select|icmp sgt) [^%]*({VALUE})", definition)
        if not origin:
            return None
        value = origin[1]
    return parameters.index(value)


def _private_variables(nodes: dict[str, Node], region: TargetRegion, lines: list[str]) -> set[str]:
    """The names of loop counters and of the variables in `private` clauses.

    flang passes them, though nothing reads their values.
    """
    last = region.line
    for node in nodes.values():
        scope = node if node["kind"] == "DILocation" else {}
        while scope and scope["kind"] != "DISubprogram":
            scope = nodes.get(scope.get("scope", ""), {})
        if scope.get("name", "").partition("..")[0] == region.symbol:
            last = max(last, int(node["line"]))
    text = "\n".join(lines[region.line - 1 : last]).lower()
    counters = re.findall(r"(?:^|;)\s*(?:\d+\s+)?(?:\w+\s*:\s*)?do[\s\d,]+(\w+)\s*=", text, re.M)
    # Only the first directive counts: under an inner one, the rest of the region needs the value.
    directive = re.match(r"(?:.*&\s*\n)*.*(?:\n[!c*]\$omp\S.*)*", text)
    clauses = re.findall(r"\bprivate\s*\(([^)]*)\)", directive[0] if directive else "")
    return {*counters, *re.findall(r"\w+", " ".join(clauses))}
