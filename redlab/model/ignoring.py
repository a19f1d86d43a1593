"""The `ignore=` option: accept known findings by kind or by line."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Protocol

from redlab.errors import RedlabError
from redlab.model.kinds import KINDS


class Located(Protocol):
    """What a rule needs to know of a finding."""

    @property
    def kind(self) -> str: ...

    @property
    def lines(self) -> Iterable[tuple[str, int]]: ...


@dataclass(frozen=True)
class Rule:
    kind: str | None = None
    file: str = ""
    line: int | None = None

    def accepts(self, finding: Located) -> bool:
        if self.kind not in (None, finding.kind):
            return False
        return self.line is None or any(self.names(file, line) for file, line in finding.lines)

    def names(self, file: str, line: int) -> bool:
        tail = PurePath(self.file).parts
        return line == self.line and (not tail or PurePath(file).parts[-len(tail) :] == tail)


def parse_rules(ignore: object) -> tuple[Rule, ...]:
    """The rules for the value of `ignore=`.

    Each item is a kind, a line number, "file:line", (file, line) or "kind@file:line".
    """
    items = ignore if isinstance(ignore, Iterable) and not isinstance(ignore, str) else [ignore]
    return tuple(_parse_rule(item) for item in items if item is not None)


def _parse_rule(item: object) -> Rule:
    match item:
        case Rule():
            return item
        case int() if item > 0 and not isinstance(item, bool):
            return Rule(line=item)
        case (str() | os.PathLike() as file, int() as line):
            return Rule(None, os.fspath(file), line)
        case str() if item.lower() in KINDS:
            return Rule(item.lower())
        case str():
            kind, _, place = item.partition("@")
            has_kind = kind in KINDS
            name, _, number = (place if has_kind else item).rpartition(":")
            if number.isdecimal():
                return Rule(kind if has_kind else None, name, int(number))
    raise RedlabError(
        f'cannot ignore {item!r}: give a line, "file.py:41", or one of {", ".join(KINDS)}'
    )
