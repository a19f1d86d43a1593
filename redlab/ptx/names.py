"""Readable names for mangled C++ symbols."""

import re

_PART = re.compile(r"L?(\d{1,4})")


def readable_name(symbol: str) -> str:
    """`_ZN2ns3sumEPf` is `ns::sum`, and the static local `_ZZ3sumPfE4tile` is `tile`.

    Argument types and template arguments are left out. Other symbols stay as they are.
    """
    if symbol.startswith("_ZZ"):
        for match in reversed(list(re.finditer(r"E(\d{1,4})", symbol))):
            name, rest = (
                symbol[match.end() :][: int(match[1])],
                symbol[match.end() + int(match[1]) :],
            )
            if len(name) == int(match[1]) and re.fullmatch(r"(_+\d+_?)?(\$\w*)?", rest):
                return name
    is_nested = symbol.startswith("_ZN")
    position, parts = 3 if is_nested else 2, []
    while symbol.startswith("_Z") and (part := _PART.match(symbol, position)):
        position = part.end() + int(part[1])
        parts.append(symbol[part.end() : position])
        if not is_nested:
            break
    return "::".join(p for p in parts if not p.startswith(("_GLOBAL__N", "_INTERNAL"))) or symbol
