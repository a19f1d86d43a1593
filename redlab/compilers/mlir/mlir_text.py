"""Read kernels' parameters, and the launches that were outlined, from MLIR's text."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from redlab.compilers.brackets import IN_MLIR_TYPES, items_of, up_to

_SYMBOL = r'@("[^"]*"|[\w$.]+)'
_LAUNCH = re.compile(rf"\bgpu\.launch_func\b[^@\n]*{_SYMBOL}::@.*")
_PLACE = re.compile(r'loc\((?:"<stdin>":(\d+):(\d+)|(#\w+))\)')


class Parameter(NamedTuple):
    name: str
    type: str


@dataclass(frozen=True)
class KernelHeader:
    """What a kernel's `gpu.func` declares before its body."""

    parameters: tuple[Parameter, ...]
    known_sizes: dict[str, tuple[int, ...]]  # of the "grid" and the "block", if it is bound to them


@dataclass(frozen=True)
class OutlinedLaunch:
    function: str  # the host's function that has the `gpu.launch`
    line: int  # in the source, or 0
    names: tuple[str, ...]  # of the values that it passes
    order: tuple[int, ...]  # their positions, sorted by where each value is defined


def has_launch(text: str) -> bool:
    """Whether there is a `gpu.launch`, whose body is no kernel until it is outlined."""
    return bool(re.search(r"\bgpu\.launch\b", _without_comments(text)))


def has_module(text: str, module: str) -> bool:
    return _module_start(_without_comments(text), module) is not None


def _module_start(text: str, module: str) -> int | None:
    start = re.search(rf'gpu\.module\s+@"?{re.escape(module)}(?![\w$.])', text)
    return start.end() if start else None


def header_of(text: str, module: str, function: str) -> KernelHeader | None:
    text = _without_comments(text)
    aliases = dict(re.findall(r"^\s*([!#][\w.]+)\s*=\s*(.*)$", text, re.MULTILINE))
    text = text[_module_start(text, module) :]
    opening = re.search(rf'func\s+@"?{re.escape(function)}"?\s*\(', text)
    if not opening:
        return None
    declared = up_to(text, opening.end(), ")", IN_MLIR_TYPES)
    items = filter(None, items_of(declared, IN_MLIR_TYPES))
    end = opening.end() + len(declared)
    parameters = []
    for name, _, kind in (item.partition(":") for item in items):
        kind = re.sub(r"[!#][\w.]+", lambda word: aliases.get(word[0], word[0]), kind)
        parameters.append(Parameter(name.strip().lstrip("%"), kind.strip()))
    attributes = re.match(r"[^{]*\battributes\s*\{([^}]*)", text[end:])
    pattern = r"known_(grid|block)_size\s*=\s*array<i32:([\d\s,]+)>"
    known = re.findall(pattern, attributes[1]) if attributes else []
    sizes = {name: tuple(map(int, numbers.split(","))) for name, numbers in known}
    return KernelHeader(tuple(parameters), sizes)


def launches_in(outlined: str, source: str) -> dict[str, OutlinedLaunch]:
    """The launches, by the module of their kernel.

    `outlined` is what mlir-opt prints after outlining, with locations that point into `source`.
    """
    launches = {}
    lines = source.split("\n")
    for launch in _LAUNCH.finditer(outlined):
        hosts = list(re.finditer(rf"\.func [^@\n]*{_SYMBOL}", outlined[: launch.start()]))
        if not hosts:
            continue
        before = outlined[hosts[-1].start() : launch.start()]
        values = re.findall(r"(%[\w$.#-]+) :", launch[0].partition(" args(")[2])
        starts = [_definition(before, value) for value in values]
        names = []
        for value, start in zip(values, starts, strict=True):
            place = _place(before[start:].partition("\n")[0], outlined)
            names.append(_name_at(lines, *place) or value.lstrip("%"))
        order = sorted(range(len(values)), key=lambda index: (starts[index], values[index]))
        line, _ = _place(launch[0], outlined)
        function = hosts[-1][1].strip('"')
        launches[launch[1].strip('"')] = OutlinedLaunch(function, line, tuple(names), tuple(order))
    return launches


def _definition(before: str, value: str) -> int:
    """The position at which a value is defined. Regions reuse names, so the nearest one counts."""
    pattern = rf"{re.escape(value.partition('#')[0])}(?::| =)"
    return max((match.start() for match in re.finditer(pattern, before)), default=0)


def _place(line: str, text: str) -> tuple[int, int]:
    """The source line and column of the first location on a printed line, or zeros."""
    place = _PLACE.search(line)
    if place and place[3]:
        alias = re.search(rf"^{place[3]} = (.*)", text, re.MULTILINE)
        place = _PLACE.match(alias[1]) if alias else None
    return (int(place[1]), int(place[2])) if place and place[1] else (0, 0)


def _name_at(lines: list[str], line: int, column: int) -> str | None:
    """The source's name for the value that is defined at a location.

    A block's argument is located at its name, and a result at the operation after its name.
    """
    text = lines[line - 1] if 0 < line <= len(lines) else ""
    argument = re.match(r"%([\w$.-]+)", text[column - 1 :])
    name = argument or re.fullmatch(r"\s*%([\w$.-]+)\s*=\s*", text[: column - 1])
    return name[1] if name else None


def without_locations(text: str) -> str:
    """Blank each `loc(...)` and each alias of one, so that an operation is located at its own line."""
    # Strings are masked too, since the name of a file may hold a bracket.
    masked = re.sub(r'"(?:\\.|[^"\\\n])*"|//[^\n]*', lambda match: "_" * len(match[0]), text)
    characters = list(text)
    for opening in re.finditer(r"(?:^[ \t]*#[\w.]+\s*=\s*|(?<![\w$.@%-]))loc\(", masked, re.M):
        end = opening.end() + len(up_to(masked, opening.end(), ")")) + 1
        if end <= len(text):
            characters[opening.start() : end] = re.sub(r".", " ", text[opening.start() : end])
    return "".join(characters)


def _without_comments(text: str) -> str:
    return re.sub(r'("(?:\\.|[^"\\\n])*")|//[^\n]*', lambda match: match[1] or "", text)
