"""Resolve names to what their declarations made."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from redlab.ptx.syntax import (
    SINK,
    TYPE_BITS,
    Group,
    Location,
    Name,
    Number,
    Offset,
    Operand,
    Register,
    Special,
    Variable,
    malformed,
)

_NUMBERED = re.compile(r"(.*?)(0|[1-9]\d{0,8})")
_SPECIAL = re.compile(
    r"%(n?(tid|ctaid|clusterid)(\.[xyzw])?|cluster_n?cta(id\.[xyzw]|rank)|is_explicit_cluster"
    r"|laneid|n?warpid|n?smid|gridid|lanemask_(eq|le|lt|ge|gt)|clock(_hi|64)?|pm\d(_64)?"
    r"|envreg\d+|globaltimer(_lo|_hi)?|(total|dynamic|aggr)_smem_size|reserved_smem_offset_\w+"
    r"|current_graph_exec)"
)


@dataclass
class Scope:
    number: int
    parent: Scope | None
    names: dict[str, Operand] = field(default_factory=dict)
    ranges: dict[str, tuple[int, int]] = field(default_factory=dict)  # %r<5>: "%r": (5, bits)

    def resolve(self, operand: Operand, position: Location) -> Operand:
        if isinstance(operand, Name) and operand != SINK:
            return self._look_up(operand.text, position)
        if isinstance(operand, Offset):
            return Offset(self.resolve(operand.base, position), operand.offset, operand.bracketed)
        if isinstance(operand, Group):
            items = tuple(self.resolve(item, position) for item in operand.items)
            match operand.kind, items:
                case "index", (Variable() as array, Number(value=int() as index)):
                    return Offset(array, index * TYPE_BITS[array.type] // 8, True)
            return Group(operand.kind, items)
        return operand

    def _look_up(self, name: str, position: Location) -> Operand:
        scope: Scope | None = self
        while scope is not None:
            if (found := scope._own(name)) is not None:
                return found
            scope = scope.parent
        if _SPECIAL.fullmatch(name):
            return Special(name[1:])
        register, dot, _ = name.partition(".")
        if dot:  # a byte or half selector of a video instruction
            self._look_up(register, position)
            return Special(name)
        raise malformed(position, f"{name[:60]} is not declared")

    def _own(self, name: str) -> Operand | None:
        if name in self.names:
            return self.names[name]
        if self.ranges and (match := _NUMBERED.fullmatch(name)):
            # The prefix may itself end in digits, so try each split.
            for split in range(match.start(2), len(name)):
                count, bits = self.ranges.get(name[:split], (0, 0))
                if int(name[split:]) < count:
                    self.names[name] = Register(name, bits, self.number)
                    return self.names[name]
        return None
