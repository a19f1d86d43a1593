"""Edit a region's PTX, so that it runs constructors and takes variables that were left out."""

import re
from collections.abc import Collection

from redlab.compilers.kernel import CONSTRUCTOR_SWITCH

# LLVM leaves a pointer to each constructor, whose name ends in its priority.
_CONSTRUCTOR = re.compile(r"__init_array_object_[\w$]*_(\d+) = ([\w$]+);")


def with_constructors(ptx: str, entry: str) -> str:
    """Give the entry a switch, with which it calls the global constructors and does nothing else.

    The plugin launches `nvptx$device$init` for them. The checker lays memory and code out for each
    entry, so the addresses that another entry stored would mean nothing to the region.
    """
    constructors = sorted(_CONSTRUCTOR.findall(ptx), key=lambda found: int(found[0]))
    if not constructors:
        return ptx
    prologue = [
        "{",
        ".reg .b32 %switch;",
        ".reg .pred %is_region;",
        f"ld.const.b32 %switch, [{CONSTRUCTOR_SWITCH}];",
        "setp.eq.b32 %is_region, %switch, 0;",
        "@%is_region bra $L__region;",
        *(f"call.uni {function}, ();" for _, function in constructors),
        "ret;",
        "}",
        "$L__region:",
    ]
    # A register's declaration may follow an instruction, so the prologue can go first.
    opening = rf"^[^\n]*\.entry {re.escape(entry)}\((?s:.*?)^\{{\n(?:\s*\.loc\b.*\n)?"
    declaration = f".visible .const .align 4 .b32 {CONSTRUCTOR_SWITCH};\n"

    def edited(start: re.Match[str]) -> str:
        return declaration + start[0] + "".join(f"\t{line}\n" for line in prologue)

    return re.sub(opening, edited, ptx, count=1, flags=re.M)


def is_loaded(ptx: str, entry: str, position: int) -> bool:
    """Whether the entry reads its parameter at this position."""
    return bool(re.search(rf"\[{re.escape(entry)}_param_{position}[]+]", ptx))


def with_indirect_parameters(ptx: str, entry: str, positions: Collection[int]) -> str:
    """Make each of these parameters a pointer to its value.

    The checker can then treat the value as memory that was never written.
    """
    numbers = "|".join(map(str, positions))
    load = rf"ld\.param(\S+)\s+([^;]+), \[({re.escape(entry)}_param_(?:{numbers}))(\+\d+)?\];"
    indirect = r"{ .reg .b64 %place; ld.param.b64 %place, [\3]; ld\1 \2, [%place\4]; }"
    return re.sub(load, indirect, ptx)
