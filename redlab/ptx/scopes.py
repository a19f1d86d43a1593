"""Resolve names to what their declarations made."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from redlab.ptx.syntax import (
    SINK,
    TYPE_BITS,
    Group,
    Name,
    Number,
    Offset,
    Operand,
    PtxLocation,
    PtxRegister,
    Special,
    Variable,
    malformed,
)

AXES = "xyzw"

_AXIS_OF = dict(zip(AXES + "rgba", AXES + AXES, strict=True))
_MAX_DIGITS = 9
_SPECIAL_VECTOR = re.compile(r"%(n?(tid|ctaid|clusterid)|cluster_n?ctaid)")
_SPECIAL = re.compile(
    r"%(cluster_n?ctarank|is_explicit_cluster"
    r"|laneid|n?warpid|n?smid|gridid|lanemask_(eq|le|lt|ge|gt)|clock(_hi|64)?|pm\d(_64)?"
    r"|envreg\d+|globaltimer(_lo|_hi)?|(total|dynamic|aggr)_smem_size|reserved_smem_offset_\w+"
    r"|current_graph_exec)"
)


@dataclass
class NameScope:
    number: int
    parent: NameScope | None
    names: dict[str, Operand] = field(default_factory=dict)
    # `%r<5>` is kept as "%r": (5, a function that makes the register of a name).
    ranges: dict[str, tuple[int, Callable[[str], Operand]]] = field(default_factory=dict)
    numbered_variables: int = 0  # how many the module declares as `a<5>`; kept in its top scope

    def resolve(self, operand: Operand, position: PtxLocation) -> Operand:
        if isinstance(operand, Name):
            return self.look_up(operand.text, position)
        if isinstance(operand, Offset):
            return Offset(self.resolve(operand.base, position), operand.offset, operand.bracketed)
        if isinstance(operand, Group):
            items = tuple(self.resolve(item, position) for item in operand.items)
            return simplified(Group(operand.kind, items))
        return operand

    def look_up(self, name: str, position: PtxLocation, sink: str = SINK.text) -> Operand:
        if name == sink:
            return SINK
        scope: NameScope | None = self
        while scope is not None:
            found = scope.names.get(name) or (scope._numbered(name) if scope.ranges else None)
            if found is not None:
                return found
            scope = scope.parent
        if _SPECIAL.fullmatch(name):
            return Special(name[1:])
        if _SPECIAL_VECTOR.fullmatch(name):  # its fourth element is always zero
            return Group("{", (*(Special(f"{name[1:]}.{axis}") for axis in AXES[:3]), Number(0)))
        stem, dot, selector = name.partition(".")
        if not dot:
            raise malformed(position, f"{name[:60]} is not declared")
        vector = self.look_up(stem, position, sink="")  # `_.x` is no sink
        if not isinstance(vector, Group):  # a byte or half selector of a video instruction
            return Group(".", (vector, Name(selector)))
        elements = dict(zip(AXES, vector.items, strict=False))
        if _AXIS_OF.get(selector) not in elements:
            raise malformed(position, f"{stem[:60]} has no element .{selector[:60]}")
        return elements[_AXIS_OF[selector]]

    def _numbered(self, name: str) -> Operand | None:
        # The prefix may itself end in digits, so try each split.
        first_digit = max(len(name.rstrip("0123456789")), len(name) - _MAX_DIGITS)
        for split in range(first_digit, len(name)):
            prefix = name[:split]
            index = int(name[split:])
            if prefix in self.ranges and index < self.ranges[prefix][0]:
                plain = f"{prefix}{index}"  # without leading zeros
                return self.names.setdefault(plain, self.ranges[prefix][1](plain))
        return None


def simplified(group: Group) -> Operand:
    """Turn `array[index]` into an address, and a call's vector arguments into their elements."""
    match group.kind, group.items:
        case "index", (Variable() as array, Number(value=int() as index)):
            return Offset(array, index * element_bytes(array), True)
        case "index", (Variable(), PtxRegister()):
            return Offset(group, 0, True)
        case "index", (Variable() as array, Offset(PtxRegister() as register, index, False)):
            return Offset(Group("index", (array, register)), index * element_bytes(array), True)
        case "(", items:
            parts = (i.items if isinstance(i, Group) and i.kind == "{" else (i,) for i in items)
            return Group("(", tuple(element for part in parts for element in part))
    return group


def element_bytes(array: Variable) -> int:
    """The bytes that an index steps by: those of the base type, even in an array of vectors or rows."""
    return TYPE_BITS[array.type] // 8
