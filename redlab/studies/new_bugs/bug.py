"""A bug: its input, what we know of it, and the test that tells whether a compiler has it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from redlab._support.bundle import COMPILER_OUTPUT
from redlab.compilers.builds import Build, Refusal
from redlab.errors import CompileError
from redlab.studies.shared.case import CaseOutcome

FOLDER = COMPILER_OUTPUT / "new-bugs"
REFUSED = "error: "  # how a compiler's output begins if it is only a diagnostic


@dataclass(frozen=True)
class Sighting:
    """What a look at one compiler's output showed."""

    has_bug: bool
    seen: str  # in one line
    outcome: CaseOutcome | None = None  # if a kernel was run


@dataclass(frozen=True, kw_only=True)
class Bug:
    """A compiler bug, with the functions that compile its input and judge the output."""

    file: str  # of its input
    title: str
    cause: str
    confidence: str  # "high" or "medium", that upstream would call it a bug
    grounds: str  # for that confidence, and what has not been shown
    upstream: str = ""  # a change or a release that fixes it
    compile: Callable[[Build, str], Any]  # the input's text to the compiler's output
    judge: Callable[[Any], Sighting]  # raises CompileError if the output does not tell
    # The suffix of that output's file. None if it holds LLVM's runtime, and so cannot be stored.
    stored_as: str | None
    # What the bug does to a whole OpenMP kernel, from stored IR. It needs the device runtime.
    run_with_runtime: Callable[[], Sighting] | None = None

    @property
    def name(self) -> str:
        return Path(self.file).stem

    @property
    def path(self) -> Path:
        return FOLDER / "inputs" / self.file

    @property
    def stored_path(self) -> Path:
        return FOLDER / "output" / f"{self.name}{self.stored_as}"

    def output_of(self, build: Build) -> Any:
        try:
            return self.compile(build, self.path.read_text())
        except Refusal as refusal:
            first_line = refusal.diagnostic.partition("\n")[0]
            return f"{REFUSED}{first_line}\n"

    def test(self, build: Build) -> Sighting:
        return self.judge(self.output_of(build))

    def reproduce(self) -> Sighting:
        """Judge the stored output, which needs no compiler."""
        return self.judge(self.stored_path.read_text())


def refusal_in(output: object) -> str | None:
    """The diagnostic, if that is all that the compiler gave."""
    is_refusal = isinstance(output, str) and output.startswith(REFUSED)
    return str(output).strip() if is_refusal else None


def require_compiled(output: object) -> None:
    if refusal := refusal_in(output):
        raise CompileError(f"the compiler refuses the input ({refusal})")


def sighting_in(outcome: CaseOutcome, has_bug: bool) -> Sighting:
    """Describe a run that does or does not show the bug.

    A run that fails in some other way does not clear the compiler, and raises CompileError.
    """
    kinds = ", ".join(outcome.report.kinds) or outcome.report.verdict
    seen = f"{kinds}; {outcome.comparison}"
    if not (has_bug or outcome.holds):
        raise CompileError(f"the kernel fails in another way ({seen})")
    return Sighting(has_bug, seen, outcome)


def function_in(ir: str, name: str) -> str:
    """The text of the first function whose name begins with `name`."""
    if found := re.search(rf"^define [^@\n]*@{name}(?s:.*?)^\}}", ir, re.MULTILINE):
        return found[0]
    raise CompileError(f"the compiler's output has no {name}")
