"""The types that the debug information in LLVM IR describes, as NumPy's."""

import re

import numpy as np

from redlab.compilers.openmp.ir_text import Node, metadata_in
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

# NumPy's kinds by DW_ATE encoding, and the sizes that it has of those that are no integers
_KINDS = {"float": "f", "complex_float": "c", "unsigned": "u", "unsigned_char": "u"}
_SIZES = {"f": (2, 4, 8), "c": (8, 16)}


class TypeReader:
    def __init__(self, nodes: dict[str, Node]) -> None:
        self._nodes = nodes
        self._targets: dict[str | None, Pointee] = {}
        self._unread: list[str | None] = []

    def resolved(self, reference: str | None) -> Node:
        """The type behind any names and qualifiers. It is empty for `void`."""
        node = self._nodes.get(reference or "", {})
        while tag_of(node) in ALIAS_TAGS:
            node = self._nodes.get(node.get("baseType", ""), {})
        return node

    def elements(self, kind: Node) -> list[Node]:
        """An array's axes, or a struct's members."""
        items = self._nodes.get(kind.get("elements", ""), {}).get("items", "")
        return [self._nodes[item] for item in re.findall(r"!\d+", items)]

    def extents(self, array: Node) -> list[int | None]:
        counts = [axis.get("count", "") for axis in self.elements(array)]
        return [int(count) if count.isdigit() else None for count in counts]

    def dtype_of(self, kind: Node) -> np.dtype:
        """NumPy's type for a node. A type that NumPy cannot describe becomes plain bytes."""
        dtype = self._convert(kind)
        while self._unread:  # pointers' targets come last, since a struct may point to itself
            reference = self._unread.pop()
            self._targets[reference].dtype = self._convert(self.resolved(reference))
        return dtype

    def _convert(self, kind: Node) -> np.dtype:
        tag = tag_of(kind)
        size = int(kind.get("size", 0)) // 8
        if kind.get("kind") == "DIBasicType":
            return _basic_type(kind, size)
        if tag == "enumeration_type" and size in INTEGER_SIZES:
            return signless_type(size)
        if tag in POINTER_TAGS:
            reference = kind.get("baseType")
            if reference not in self._targets:
                self._targets[reference] = Pointee()
                self._unread.append(reference)
            return pointer_type(self._targets[reference])
        try:
            if tag == "array_type" and "dataLocation" not in kind:
                return self._array(kind)
            if tag in STRUCT_TAGS:
                return self._struct(kind, size)
            return opaque_type(size)
        except (TypeError, ValueError):  # NumPy has no type of 2 GiB or more
            return opaque_type(0)

    def _array(self, kind: Node) -> np.dtype:
        element = self._convert(self.resolved(kind.get("baseType")))
        return array_type(element, tuple(extent or 0 for extent in self.extents(kind)))

    def _struct(self, kind: Node, size: int) -> np.dtype:
        members = []
        for member in self.elements(kind):
            flags = member.get("flags", "")
            if tag_of(member) not in MEMBER_TAGS or "DIFlagStaticMember" in flags:
                continue
            dtype = self._convert(self.resolved(member.get("baseType")))
            offset = int(member.get("offset", 0)) // 8
            is_sized = 0 < dtype.itemsize <= size - offset
            if "DIFlagBitField" in flags or "DIFlagVirtual" in flags or not is_sized:
                return opaque_type(size)
            members.append(StructMember(member.get("name"), dtype, offset))
        return struct_type(members, size) if members else opaque_type(size)


def tag_of(node: Node) -> str:
    return node.get("tag", "").removeprefix("DW_TAG_")


def _basic_type(kind: Node, size: int) -> np.dtype:
    name = kind.get("name", "")
    encoding = kind.get("encoding", "").removeprefix("DW_ATE_")
    letter = _KINDS.get(encoding, "i")
    if "bf16" in name or name == "real(kind=3)":
        return narrow_float("bfloat16")
    if size not in _SIZES.get(letter, INTEGER_SIZES):
        return opaque_type(size)
    if encoding == "boolean" and size == 1:
        return np.dtype(bool)
    return signless_type(1) if name == "char" else np.dtype(f"{letter}{size}")


def global_types(ir: str, is_fortran: bool) -> DeclaredTypes:
    """The types of the `declare target` variables. A Fortran array counts as one row of elements."""
    nodes = metadata_in(ir)
    reader = TypeReader(nodes)
    types = DeclaredTypes()
    for symbol, reference in re.findall(r"^@([\w$.]+) = .*!dbg (!\d+)", ir, re.M):
        variable = nodes.get(nodes[reference].get("var", ""), {})
        dtype = reader.dtype_of(reader.resolved(variable.get("type")))
        if is_fortran and dtype.shape:
            dtype = np.dtype((dtype.base, dtype.itemsize // dtype.base.itemsize))
        if dtype.itemsize:
            types.variables[symbol] = dtype
    return types
