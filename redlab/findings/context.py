"""What a compiler knows that PTX does not say: source text, and the names of arrays."""

import functools
import linecache
from collections.abc import Callable
from dataclasses import dataclass, field

from redlab.findings.finding import Finding
from redlab.model.declared_types import DeclaredTypes


@dataclass(frozen=True)
class ArrayName:
    name: str
    dtype: str | None = None
    shape: tuple[int, ...] = ()


@dataclass
class SourceContext:
    texts: dict[str, list[str]] = field(default_factory=dict)  # lines, by file
    arrays: dict[str, ArrayName] = field(default_factory=dict)  # by PTX symbol
    libraries: tuple[str, ...] = ()  # folders whose inlined lines are shown at their caller
    # What a GPU's loader would do to the kernel, and we cannot. Each leaves a launch incomplete.
    omissions: tuple[Finding, ...] = ()
    picks_by_gpu: bool = False  # whether its compiler uses older instructions for an older GPU
    quotes_libraries: bool = False  # as in a whole program, which may launch their kernels
    describe_types: Callable[[], DeclaredTypes] = DeclaredTypes

    @functools.cached_property
    def types(self) -> DeclaredTypes:
        """The types of C++ variables and parameters. Finding them out may take a compilation."""
        return self.describe_types()

    def text_of(self, file: str, line: int, longest: int = 200) -> str:
        lines = self.texts.get(file, ())
        if self.quotes_libraries and not lines:
            lines = linecache.getlines(file)
        text = " ".join(lines[line - 1].split()) if 0 < line <= len(lines) else ""
        return text[:longest]
