"""A bug: its input, its workaround, and the test that tells whether a compiler has it."""

import difflib
import gzip
import itertools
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

_COMMENTS = {".mlir": "//", ".c": "//", ".ll": ";", ".f90": "!"}


@dataclass(frozen=True)
class Sighting:
    """What a look at one compiler's output showed."""

    has_bug: bool
    seen: str  # in one line
    outcome: CaseOutcome | None = None  # if a kernel was run


@dataclass(frozen=True, kw_only=True)
class Workaround:
    """A change of a bug's input that avoids the bug. The changed input is in `workarounds/`."""

    advice: str
    run: Callable[[Any], CaseOutcome]  # from the compiler's output for the changed input
    # The suffix of that output's file, or None as for a bug. LLVM IR is long, and is compressed.
    stored_as: str | None = ".ptx"
    compile: Callable[[Build, str], Any] | None = None  # if it is not the bug's own

    @property
    def needs_runtime(self) -> bool:
        return self.stored_as != ".ptx"


@dataclass(frozen=True, kw_only=True)
class Bug:
    """A compiler bug, with the functions that compile its input and judge the output.

    In its texts, backticks mark code.
    """

    file: str  # of its input
    title: str  # in plain words. It is also the bug's heading in the notebook
    part: str  # of LLVM
    cause: str  # in two sentences
    confidence: str  # "high" or "medium", that upstream would call it a bug
    grounds: str  # for that confidence, and what has not been shown
    remark: str = ""  # on what may surprise a reader of the diagnosis
    fixed_by: int | None = None  # upstream's pull request
    rests_on: str = "compiler"  # as for a claim
    compile: Callable[[Build, str], Any]  # the input's text to the compiler's output
    judge: Callable[[Any], Sighting]  # raises CompileError if the output does not tell
    # The suffix of that output's file. None if it holds LLVM's runtime, and so cannot be stored.
    stored_as: str | None
    # What the bug does to a whole OpenMP kernel, from stored IR. It needs the device runtime.
    run_with_runtime: Callable[[], Sighting] | None = None
    runtime_input: str = ""  # the file of that kernel, if it is not the bug's input
    workaround: Workaround

    @property
    def name(self) -> str:
        return Path(self.file).stem

    @property
    def comment(self) -> str:
        """What begins a comment in the input's language."""
        return _COMMENTS[self.path.suffix]

    @property
    def path(self) -> Path:
        return FOLDER / "inputs" / self.file

    @property
    def stored_path(self) -> Path:
        return FOLDER / "output" / f"{self.name}{self.stored_as}"

    @property
    def workaround_path(self) -> Path:
        return FOLDER / "workarounds" / self.file

    @property
    def stored_workaround_path(self) -> Path:
        return FOLDER / "output" / "workarounds" / f"{self.name}{self.workaround.stored_as}"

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
        return self.judge(read_output(self.stored_path))

    def workaround_output_of(self, build: Build) -> Any:
        compile_with = self.workaround.compile or self.compile
        return compile_with(build, self.workaround_path.read_text())

    def run_stored_workaround(self) -> CaseOutcome:
        return self.workaround.run(read_output(self.stored_workaround_path))

    def workaround_diff(self) -> list[str]:
        """The lines of a diff from the input, less its opening comments, to the workaround."""
        lines = self.path.read_text().splitlines()
        before = list(itertools.dropwhile(lambda line: line.startswith(self.comment), lines))
        after = self.workaround_path.read_text().splitlines()
        diff = list(difflib.unified_diff(before, after, lineterm="", n=1))[3:]
        return [" ..." if line.startswith("@@") else line for line in diff]


def read_output(path: Path) -> str:
    content = path.read_bytes()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()


def refusal_in(output: object) -> str | None:
    """The diagnostic, if that is all that the compiler gave."""
    is_refusal = isinstance(output, str) and output.startswith(REFUSED)
    return str(output).strip() if is_refusal else None


def require_compiled(output: object) -> None:
    if refusal := refusal_in(output):
        raise CompileError(f"the compiler refuses the input ({refusal})")


def seen_in(outcome: CaseOutcome) -> str:
    """A run in one line: the kinds of its errors or its verdict, and its answer."""
    kinds = ", ".join(outcome.report.kinds) or outcome.report.verdict
    return f"{kinds}; {outcome.comparison}"


def sighting_in(outcome: CaseOutcome, has_bug: bool) -> Sighting:
    """Describe a run that does or does not show the bug.

    A run that fails in some other way does not clear the compiler, and raises CompileError.
    """
    seen = seen_in(outcome)
    if not (has_bug or outcome.holds):
        raise CompileError(f"the kernel fails in another way ({seen})")
    return Sighting(has_bug, seen, outcome)


def function_in(ir: str, name: str) -> str:
    """The text of the first function whose name begins with `name`."""
    if found := re.search(rf"^define [^@\n]*@{name}(?s:.*?)^\}}", ir, re.MULTILINE):
        return found[0]
    raise CompileError(f"the compiler's output has no {name}")
