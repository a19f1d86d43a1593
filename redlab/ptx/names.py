"""Readable names for mangled C++ and Fortran symbols."""

import re
from dataclasses import dataclass

_PART = re.compile(r"L?(\d{1,4})")
_FORTRAN_VARIABLE = re.compile(r"_QM([a-z0-9_]+)E([a-z0-9_]+)")  # flang's module variables
# The namespaces that a compiler makes up, which differ from one build to the next
_MADE_UP = re.compile(r"(?:_INTERNAL_\w+|\(anonymous namespace\))::")


@dataclass(frozen=True)
class Signature:
    name: str  # with namespaces and template arguments
    parameters: tuple[str, ...] | None = None  # their types, where those are known

    def __str__(self) -> str:
        return (
            self.name if self.parameters is None else f"{self.name}({', '.join(self.parameters)})"
        )


def demangle(symbol: str) -> str:
    """A symbol's full name, such as `void ns::sum<float, 8>(float*)`. Plain names stay as they are."""
    if in_module := _FORTRAN_VARIABLE.fullmatch(symbol):
        return f"{in_module[1]}::{in_module[2]}"
    if not symbol.startswith("_Z"):
        return symbol
    import pycxxfilt  # late, since Numba kernels do not need it and `make gpu` installs nothing

    try:
        return _MADE_UP.sub("", pycxxfilt.demangle(symbol) or symbol)
    except ValueError:
        return readable_name(symbol)


def signature_of(symbol: str) -> Signature:
    return parse_signature(demangle(symbol))


def parse_signature(text: str) -> Signature:
    """Parse a kernel's name, with or without `void` before it and parameter types after it."""
    text = re.sub(r"^void\s+", "", _MADE_UP.sub("", text.strip()))
    if not text.endswith(")"):
        return Signature(text)
    # Read backwards, since template arguments before the parameters may have parentheses too.
    depth = 0
    cuts: list[int] = []
    for position in reversed(range(len(text))):
        mark = text[position]
        depth += (mark in ")>]}") - (mark in "(<[{")
        if depth == 0:
            starts = [position, *reversed(cuts)]
            ends = [*reversed(cuts), len(text) - 1]
            types = (text[start + 1 : end].strip() for start, end in zip(starts, ends, strict=True))
            parameters = tuple(kind for kind in types if kind not in ("", "void"))
            return Signature(text[:position].strip(), parameters)
        if depth == 1 and mark == ",":
            cuts.append(position)
    return Signature(text)


def readable_name(symbol: str) -> str:
    """A symbol's name without argument types and template arguments. Plain names stay as they are.

    `_ZN2ns3sumEPf` is `ns::sum`, and the static local `_ZZ3sumPfE4tile` is `tile`.
    """
    if in_module := _FORTRAN_VARIABLE.fullmatch(symbol):
        return in_module[2]
    if symbol.startswith("_ZZ"):
        for match in reversed(list(re.finditer(r"E(\d{1,4})", symbol))):
            name = symbol[match.end() :][: int(match[1])]
            rest = symbol[match.end() + int(match[1]) :]
            if len(name) == int(match[1]) and re.fullmatch(r"(_+\d+_?)?(\$\w*)?", rest):
                return name
    is_nested = symbol.startswith("_ZN")
    position = 3 if is_nested else 2
    parts = []
    while symbol.startswith("_Z") and (part := _PART.match(symbol, position)):
        position = part.end() + int(part[1])
        parts.append(symbol[part.end() : position])
        if not is_nested:
            break
    return "::".join(p for p in parts if not p.startswith(("_GLOBAL__N", "_INTERNAL"))) or symbol
