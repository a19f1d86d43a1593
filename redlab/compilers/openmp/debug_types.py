"""The types that the debug information in LLVM IR describes, as NumPy's."""

import re

import numpy as np

from redlab.compilers.openmp.ir_text import Node, metadata_in
from redlab.model.declared_types import (
    DeclaredTypes,
    Pointee,
    pointer_type,
    signless_type,
)
from redlab.model.tensors import narrow_float

_ALIASES = ("typedef", "const_type", "volatile_type", "restrict_type", "atomic_type")
_POINTERS = ("pointer_type", "reference_type", "rvalue_reference_type")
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
        while tag_of(node) in _ALIASES:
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
        """What NumPy cannot describe is plain bytes."""
        dtype = self._convert(kind)
        while self._unread:  # only now, since a struct may point to its own kind
            reference = self._unread.pop()
            self._targets[reference].dtype = self._convert(self.resolved(reference))
        return dtype

    def _convert(self, kind: Node) -> np.dtype:
        tag = tag_of(kind)
        size = int(kind.get("size", 0)) // 8
        if kind.get("kind") == "DIBasicType":
            return _basic_type(kind, size)
        if tag == "enumeration_type" and size in (1, 2, 4, 8):
            return signless_type(size)
        if tag in _POINTERS:
            reference = kind.get("baseType")
            if reference not in self._targets:
                self._targets[reference] = Pointee()
                self._unread.append(reference)
            return pointer_type(self._targets[reference])
        try:
            if tag == "array_type" and "dataLocation" not in kind:
                return self._array(kind)
            if tag in ("structure_type", "class_type"):
                return self._struct(kind, size)
            return np.dtype(f"V{size}")
        except (TypeError, ValueError):  # NumPy has no type of 2 GiB or more
            return np.dtype("V0")

    def _array(self, kind: Node) -> np.dtype:
        element = self._convert(self.resolved(kind.get("baseType")))
        shape = tuple(extent or 0 for extent in self.extents(kind))
        return np.dtype((element.base, shape + element.shape)) if element.itemsize else element

    def _struct(self, kind: Node, size: int) -> np.dtype:
        fields = {}
        for member in self.elements(kind):
            flags = member.get("flags", "")
            if tag_of(member) not in ("member", "inheritance") or "DIFlagStaticMember" in flags:
                continue
            dtype = self._convert(self.resolved(member.get("baseType")))
            offset = int(member.get("offset", 0)) // 8
            is_sized = 0 < dtype.itemsize <= size - offset
            if "DIFlagBitField" in flags or "DIFlagVirtual" in flags or not is_sized:
                return np.dtype(f"V{size}")
            if "name" in member or dtype.fields is None:
                fields[member.get("name", f"(union at {offset})")] = dtype, offset
            else:  # a base class, or an anonymous struct
                for name, (inner, start, *_) in dtype.fields.items():
                    fields[name] = inner, offset + start
        if not fields:
            return np.dtype(f"V{size}")
        formats, offsets = zip(*fields.values(), strict=True)
        return np.dtype(
            {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
        )


def tag_of(node: Node) -> str:
    return node.get("tag", "").removeprefix("DW_TAG_")


def _basic_type(kind: Node, size: int) -> np.dtype:
    name = kind.get("name", "")
    encoding = kind.get("encoding", "").removeprefix("DW_ATE_")
    letter = _KINDS.get(encoding, "i")
    if "bf16" in name or name == "real(kind=3)":
        return narrow_float("bfloat16")
    if size not in _SIZES.get(letter, (1, 2, 4, 8)):
        return np.dtype(f"V{size}")
    if encoding == "boolean" and size == 1:
        return np.dtype(bool)
    return signless_type(1) if name == "char" else np.dtype(f"{letter}{size}")


def global_types(ir: str, is_fortran: bool) -> DeclaredTypes:
    """Those of the `declare target` variables. A Fortran array counts as one row of elements."""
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
