"""Small edits to PTX text, each of a kind that a person or a compiler gets wrong.

An edit takes one line and the text after it. It returns what replaces the line, which is empty to
delete it, or None if it does not apply there.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_ATOMIC = re.compile(r"atom((?:\.\w+)*?)\.(add|exch|cas)\.([a-z]\d+)\s+(\S+), (\[.*\]), (.*);")
_CLUSTER_WAIT = re.compile(r"barrier\.cluster\.wait[^;]*;")
_MASKED = re.compile(r"((?:shfl|vote|redux)\.sync\S*\s.*,|bar\.warp\.sync)\s*[^\s,]+;")


@dataclass(frozen=True)
class Mutant:
    kind: str
    line: int  # of the PTX, from 1
    text: str


def _dropping(pattern: str) -> Callable[[str, str], str | None]:
    return lambda line, rest: "" if re.match(pattern, line) else None


def _drop_guard(line: str, rest: str) -> str | None:
    """Delete a conditional branch that goes forward. A backward one closes a loop, and stays."""
    branch = re.match(r"@\S+\s+bra\S*\s+(\S+);", line)
    return "" if branch and f"{branch[1]}:" in rest else None


def _drop_initialiser(line: str, rest: str, constants: frozenset[str] = frozenset()) -> str | None:
    store = re.match(r"st\.shared\S*\s+\[.*\], (\S+);", line)
    stores_constant = store and (store[1] in constants or store[1].isdigit())
    return "" if stores_constant else None


def _make_plain(line: str, rest: str) -> str | None:
    """Replace an atomic by a load, its arithmetic and a store."""
    if not (atomic := _ATOMIC.match(line)):
        return None
    space, operation, kind, old, place, operands = atomic.groups()
    space = "".join(re.findall(r"\.shared|\.global", space))
    first, _, second = operands.partition(", ")
    change = {
        "add": f"add.{kind} new, {old}, {first};",
        "exch": f"mov.{kind} new, {first};",
        "cas": f"setp.eq.{kind} same, {old}, {first}; selp.{kind} new, {second}, {old}, same;",
    }[operation]
    registers = f".reg .{kind} new; .reg .pred same;"
    return f"{{ {registers} ld{space}.{kind} {old}, {place}; {change} st{space}.{kind} {place}, new; }}"


def _drop_wait(line: str, rest: str) -> str | None:
    """Delete a wait for copies or products, or make a test of an mbarrier's phase succeed at once."""
    if test := re.match(r"mbarrier\.(?:try|test)_wait\S*\s+(\S+),", line):
        return f"mov.pred {test[1]}, 1;"
    return "" if re.match(r"(cp\.async(\.bulk)?|wgmma)\.wait_", line) else None


def _narrow_mask(line: str, rest: str) -> str | None:
    return f"{match[1]} 0xffff;" if (match := _MASKED.match(line)) else None


def _narrow_scope(line: str, rest: str) -> str | None:
    if line.startswith("atom.global"):
        return line.replace("atom.", "atom.cta.", 1)
    return "membar.cta;" if re.match(r"membar\.(gl|sys)|fence\.\w+\.(gpu|sys)", line) else None


def mutants_of(ptx: str) -> Iterator[Mutant]:
    lines = ptx.split("\n")
    constants = frozenset(re.findall(r"mov\.\w+\s+(%\w+), (?:0|0f0+);", ptx))
    edits: dict[str, Callable[[str, str], str | None]] = {
        "drop a barrier": _dropping(r"bar(rier)?\.(warp\.)?sync"),
        "drop a fence": _dropping(r"membar|fence(?!\.proxy)"),
        "make an atomic plain": _make_plain,
        "drop a guard": _drop_guard,
        "drop an initialising store": lambda line, rest: _drop_initialiser(line, rest, constants),
        "narrow a mask": _narrow_mask,
        "narrow a scope": _narrow_scope,
        "drop a wait": _drop_wait,
        "drop a commit": _dropping(r"(cp\.async(\.bulk)?|wgmma)\.commit_group"),
        "drop a wgmma.fence": _dropping(r"wgmma\.fence"),
        "drop a proxy fence": _dropping(r"fence\.proxy"),
        "drop a cluster barrier": _dropping(r"barrier\.cluster\.arrive"),
    }
    for index, line in enumerate(lines):
        rest = "\n".join(lines[index + 1 :])
        for kind, edit in edits.items():
            if (changed := edit(line.strip(), rest)) is not None:
                # A cluster's barrier is an arrival and a wait.
                after = _CLUSTER_WAIT.sub("", rest, 1) if "cluster" in kind else rest
                yield Mutant(kind, index + 1, "\n".join([*lines[:index], changed, after]))
