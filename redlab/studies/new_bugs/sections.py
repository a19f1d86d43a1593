"""One of the new bugs on a notebook's page: its input, what it does, and what we know of it."""

from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import HTML, display
from matplotlib.figure import Figure

from redlab.compilers.builds import Build
from redlab.compilers.openmp import device_runtime, toolchain
from redlab.errors import CompileError
from redlab.studies.new_bugs import catalogue
from redlab.studies.new_bugs.bug import Bug, Sighting
from redlab.studies.new_bugs.in_openmp import front_end_for
from redlab.views import charts, page, style

_LEXERS = {".c": "c", ".f90": "fortran", ".ll": "llvm", ".mlir": "text"}
_COLOURS = {
    catalogue.HAS: style.RED,
    catalogue.HAS_NOT: style.BLUE,
    catalogue.UNTESTED: style.PALE,
}


class Reporter:
    """Shows bugs, and saves a reproducer of each in `folder`, if there is one."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self.reproduced: list[Bug] = []

    def show(self, bug: Bug, rests_on: str = "compiler") -> None:
        page.listing(bug.path.read_text(), _LEXERS[bug.path.suffix])
        version = catalogue.stored_version(bug)
        sightings = {"": bug.reproduce()} if bug.stored_as else _compile_here(bug)
        if bug.run_with_runtime and has_runtime_or_says_so():
            sightings["Run with LLVM's device runtime: "] = bug.run_with_runtime()
        for how, sighting in sightings.items():
            if sighting.outcome:
                display(sighting.outcome)
            statement = f"{how}{sighting.seen}." if how else f"{bug.title}: {sighting.seen}."
            page.claim(sighting.has_bug, statement, rests_on=rests_on, via=version)
        if sightings:
            self.reproduced.append(bug)

        display(_as_html(catalogue.facts(bug)))
        if self._folder:
            recorded = catalogue.survey()[bug.name]["versions"][version][1]
            evidence = "\n\n".join(map(_evidence, sightings.values())) or recorded
            path = catalogue.save_reproducer(bug, evidence, self._folder)
            page.fold(f"{self._folder.name}/{path.name}", path.read_text())


def has_runtime_or_says_so() -> bool:
    if not (has_runtime := device_runtime.has_runtime()):
        page.note(
            "LLVM's OpenMP device runtime is missing, so no OpenMP kernel was run here:"
            f" {device_runtime.ADVICE}."
        )
    return has_runtime


def _compile_here(bug: Bug) -> dict[str, Sighting]:
    """Test the installed LLVM for a bug, if it is the version in which the bug was recorded.

    This is for bugs that show only in linked code, which holds the runtime and cannot be stored.
    """
    version = catalogue.stored_version(bug)
    front_end = front_end_for(bug.file)
    try:
        build = Build(toolchain.find_compiler(front_end).bin_folder)
        build.tool("opt")
    except CompileError:
        build = None
    if build is None or build.version != version:
        page.note(
            f"This was not reproduced here, because it needs {front_end} and opt of {version}."
        )
        return {}
    return {"": bug.test(build)} if has_runtime_or_says_so() else {}


def _as_html(facts: dict[str, str]) -> HTML:
    lines = (f"<b>{label}:</b> {escape(fact)}" for label, fact in facts.items())
    return HTML(f"<p>{'<br>'.join(lines)}</p>")


def _evidence(sighting: Sighting) -> str:
    return repr(sighting.outcome) if sighting.outcome else sighting.seen


def versions_chart() -> tuple[Figure, pd.DataFrame]:
    table = catalogue.versions_table()
    newest = table[table.answer != catalogue.UNTESTED].groupby("bug").tail(1)
    title = (
        f"{(newest.answer == catalogue.HAS).sum()} of {len(newest)} bugs are in the newest version"
        " that could be tested for them (recorded by make data)"
    )
    figure, _ = charts.matrices(table, "bug", "LLVM", ["answer"], _COLOURS, title)
    figure.axes[0].set_title("")
    return figure, table
