"""Read the types of variables and kernel parameters from the DWARF in a debug build's PTX."""

import collections
import contextlib
import functools
import inspect
import io
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from redlab.model.declared_types import DeclaredTypes, Pointee, pointer_type, signless_type
from redlab.model.dwarf_types import (
    ALIAS_TAGS,
    INTEGER_SIZES,
    MEMBER_TAGS,
    POINTER_TAGS,
    STRUCT_TAGS,
    StructMember,
    array_type,
    opaque_type,
    struct_type,
)
from redlab.model.tensors import narrow_float
from redlab.ptx.names import demangle
from redlab.ptx.syntax import Module, Offset, Variable

_DATA = re.compile(r"\.b(8|16|32|64)\s+([^\n/]+)")
_ADDRESS_BYTES = 8
_DW_OP_ADDR = 0x03
_DW_OP_PLUS_UCONST = 0x23
_KINDS = {2: "b", 4: "f", 5: "i", 6: "i", 7: "u", 8: "u"}  # NumPy's, by DW_ATE encoding

# CUDA's narrow floats are structs around an integer.
_NARROW_FLOATS = {
    b"__nv_bfloat16": "bfloat16",
    b"__nv_fp8_e4m3": "float8_e4m3fn",
    b"__nv_fp8_e5m2": "float8_e5m2",
}


@dataclass
class _Described:
    """The types that DWARF describes, by demangled name, which other builds of the source share."""

    # A function may have several variables of one name.
    variables: dict[str, set[np.dtype]] = field(default_factory=dict)
    parameters: dict[str, tuple[np.dtype, ...]] = field(default_factory=dict)


def read_types(debug_ptx: str, module: Module, entry: str) -> DeclaredTypes:
    """The types for `module`, which may be an optimised build of the source of `debug_ptx`."""
    described = _describe(debug_ptx)
    types = DeclaredTypes()
    if not (described.variables or described.parameters):
        return types
    for variable in (*module.all_variables, *_external_variables(module)):
        candidates = described.variables.get(demangle(variable.name), ())
        fitting = [dtype for dtype in candidates if dtype.itemsize == variable.size]
        if len(fitting) == 1:
            types.variables[variable.name] = fitting[0]
    declared = described.parameters.get(demangle(entry), ())
    sizes = [getattr(parameter, "size", None) for parameter in module.functions[entry].parameters]
    if [dtype.itemsize for dtype in declared] == sizes:
        types.parameters.update(enumerate(declared))
    return types


def _external_variables(module: Module) -> set[Variable]:
    """The external variables that instructions name, which is how dynamic shared memory is found."""
    bodies = (statement for function in module.functions.values() for statement in function.body)
    operands = (o for statement in bodies for o in getattr(statement, "operands", ()))
    bases = (operand.base if isinstance(operand, Offset) else operand for operand in operands)
    return {base for base in bases if isinstance(base, Variable) and base.external}


@functools.lru_cache(maxsize=8)
def _describe(ptx: str) -> _Described:
    if ".debug_info" not in ptx:
        return _Described()
    from elftools.common.exceptions import DWARFError, ELFError

    symbols: list[str] = []
    sections = {name: _assemble(ptx, name, symbols) for name in ("debug_info", "debug_abbrev")}
    try:
        return _Reader(symbols).read(_dwarf(sections))
    except (
        DWARFError,
        ELFError,
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
        RecursionError,
    ):
        # People cut these sections short, and the kernel runs without them.
        return _Described()


def _assemble(ptx: str, section: str, symbols: list[str]) -> bytes:
    """The bytes of a debug section.

    A symbol's address becomes its position in `symbols`, and a section's address becomes 0.
    """
    content = bytearray()
    for body in re.findall(rf"\.section\s+\.{section}\s*\{{([^}}]*)", ptx):
        for bits, values in _DATA.findall(body):
            for value in map(str.strip, values.split(",")):
                if value.isdecimal():
                    number = int(value)
                elif bits == "64":
                    number = len(symbols)
                    symbols.append(value)
                else:
                    number = 0
                content += (number % 2 ** int(bits)).to_bytes(int(bits) // 8, "little")
    return bytes(content)


def _dwarf(sections: dict[str, bytes]) -> Any:
    from elftools.dwarf.dwarfinfo import DebugSectionDescriptor, DwarfConfig, DWARFInfo

    # Each section that the library knows of is a required argument.
    arguments: dict[str, Any] = dict.fromkeys(inspect.signature(DWARFInfo).parameters)
    arguments["config"] = DwarfConfig(
        little_endian=True, machine_arch="", default_address_size=_ADDRESS_BYTES
    )
    for name, content in sections.items():
        stream = io.BytesIO(content)
        arguments[f"{name}_sec"] = DebugSectionDescriptor(stream, name, 0, len(content), 0)
    return DWARFInfo(**arguments)


class _Reader:
    def __init__(self, symbols: list[str]) -> None:
        self._symbols = symbols
        self._dtypes: dict[int, np.dtype] = {}
        # The targets of pointers that are still to be filled in, each with its pointer's entry
        self._targets: list[tuple[Pointee, Any]] = []
        self._children: dict[int, list[Any]] = collections.defaultdict(list)

    def read(self, dwarf: Any) -> _Described:
        entries = [e for unit in dwarf.iter_CUs() for e in unit.iter_DIEs() if not e.is_null()]
        for entry in entries:
            if parent := entry.get_parent():
                self._children[parent.offset].append(entry)
        types = _Described()
        for entry in entries:
            if _tag(entry) == "variable" and (name := self._variable_name(entry)):
                types.variables.setdefault(name, set()).add(self._type_of(entry))
            elif _tag(entry) == "subprogram" and _value(entry, "low_pc") is not None:
                parameters = self._inside(entry, "formal_parameter")
                types.parameters[_function_name(entry)] = tuple(map(self._type_of, parameters))
        while self._targets:
            target, pointer = self._targets.pop()
            with contextlib.suppress(ValueError):  # NumPy has no type of 2 GiB or more
                target.dtype = self._type_of(pointer)
        return types

    def _variable_name(self, entry: Any) -> str | None:
        location = _value(entry, "location")
        name = _value(entry, "name")
        if _is_fixed_address(location):
            return demangle(self._symbols[int.from_bytes(bytes(location[1:]), "little")])
        function = entry.get_parent()
        while function is not None and _tag(function) != "subprogram":
            function = function.get_parent()
        if function is None or not name:
            return None
        return f"{_function_name(function)}::{name.decode(errors='replace')}"

    def _inside(self, entry: Any, *tags: str) -> list[Any]:
        return [child for child in self._children[entry.offset] if _tag(child) in tags]

    def _type_of(self, entry: Any) -> np.dtype:
        if "DW_AT_type" not in entry.attributes:
            return opaque_type(0)
        kind = entry.get_DIE_from_attribute("DW_AT_type")
        if kind.offset not in self._dtypes:
            self._dtypes[kind.offset] = self._convert(kind)
        return self._dtypes[kind.offset]

    def _convert(self, kind: Any) -> np.dtype:
        tag = _tag(kind)
        size = _value(kind, "byte_size") or 0
        if tag in ALIAS_TAGS:
            return self._type_of(kind)
        if tag in POINTER_TAGS:
            target = Pointee()
            self._targets.append((target, kind))
            return pointer_type(target)
        if tag == "array_type":
            element = self._type_of(kind)
            shape = tuple(map(_length, self._inside(kind, "subrange_type"))) or (0,)
            return array_type(element, shape)
        if _value(kind, "name") == b"__half":
            return np.dtype("f2")
        if _value(kind, "name") in _NARROW_FLOATS:
            return narrow_float(_NARROW_FLOATS[_value(kind, "name")])
        if tag in STRUCT_TAGS and size:  # a struct that is only declared has no size
            return self._struct(kind, size)
        if tag in ("base_type", "enumeration_type") and size in INTEGER_SIZES:
            if tag == "enumeration_type" or _value(kind, "name") == b"char":
                return signless_type(size)
            return np.dtype(f"{_KINDS.get(_value(kind, 'encoding'), 'i')}{size}")
        return opaque_type(size)

    def _struct(self, kind: Any, size: int) -> np.dtype:
        members = []
        for member in self._inside(kind, *MEMBER_TAGS):
            if (location := _value(member, "data_member_location")) is None:
                continue  # a static member
            offset = _offset(location)
            dtype = self._type_of(member)
            is_bit_field = bool(_value(member, "bit_size"))
            if offset is None or is_bit_field or offset + dtype.itemsize > size:
                return opaque_type(size)
            name = _value(member, "name")
            members.append(StructMember(name and name.decode(errors="replace"), dtype, offset))
        return struct_type(members, size)


def _is_fixed_address(location: Any) -> bool:
    """Whether a variable's location is an expression of one operation, which gives an address."""
    is_expression = isinstance(location, list)
    return is_expression and len(location) == 1 + _ADDRESS_BYTES and location[0] == _DW_OP_ADDR


def _function_name(entry: Any) -> str:
    names = (_value(entry, each) for each in ("MIPS_linkage_name", "linkage_name", "name"))
    return demangle(next(filter(None, names), b"").decode(errors="replace"))


def _tag(entry: Any) -> str:
    return str(entry.tag).removeprefix("DW_TAG_")


def _value(entry: Any, attribute: str) -> Any:
    found = entry.attributes.get(f"DW_AT_{attribute}")
    return None if found is None else found.value


def _length(subrange: Any) -> int:
    last = _value(subrange, "upper_bound")
    return _value(subrange, "count") or (0 if last is None else last + 1)


def _offset(location: int | list[int]) -> int | None:
    """A member's offset, from a number or an expression that adds one. None for a virtual base."""
    if isinstance(location, int):
        return location
    if location[0] != _DW_OP_PLUS_UCONST:
        return None
    # In LEB128 each byte holds seven bits of the number, lowest first.
    return sum((byte & 0x7F) << (7 * place) for place, byte in enumerate(location[1:]))
