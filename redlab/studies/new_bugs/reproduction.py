"""Run each of the further bugs and its workaround, as far as this machine can."""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from redlab._support.files import write_beside
from redlab.compilers.builds import Build
from redlab.compilers.openmp import device_runtime, toolchain
from redlab.compilers.openmp.linking import has_tools
from redlab.errors import CompileError, RedlabError
from redlab.model.launch import Dim3
from redlab.studies.new_bugs import catalogue, further_runs, in_mlir
from redlab.studies.new_bugs.bug import Bug, Sighting, seen_in
from redlab.studies.new_bugs.openmp_checks import front_end_for
from redlab.studies.shared.case import CaseOutcome
from redlab.views import page
from redlab.views.claims import Claim, basis_text

__all__ = ["Reproduction", "reproduce_bugs"]

NO_RUNTIME = "LLVM's OpenMP device runtime is missing, which `redlab fetch` gets"


@dataclass
class Reproduction:
    """What the runs of one bug showed on this machine.

    Attributes:
        bug: Its `title`, its `cause`, and the paths of its input (`path`) and of the changed input
            (`workaround_path`).
        sightings: What the compiler's output, and each run of it, showed.
        workaround_run: The report and the results of the workaround's run, or None.
        swept: For the all-reduce for AMD, a row for each block size.
        claims: The rows for `page.evidence`. There are none for what could not be run.
        missing: Why some runs could not be made, or "".
        reproducer: The saved file that holds the bug's input and our report, or None.
    """

    bug: Bug
    sightings: list[Sighting] = field(default_factory=list)
    workaround_run: CaseOutcome | None = None
    swept: pd.DataFrame | None = None
    claims: list[Claim] = field(default_factory=list)
    missing: str = ""
    reproducer: Path | None = None

    @property
    def is_reproduced(self) -> bool:
        """Whether a run, or the compiler's output, showed the bug."""
        return bool(self.sightings) and all(sighting.has_bug for sighting in self.sightings)

    @property
    def is_worked_around(self) -> bool:
        """Whether the workaround ran, was clean, and gave the right answer."""
        return self.workaround_run is not None and self.workaround_run.holds


def reproduce_bugs(
    sizes: Sequence[Dim3], reproducers: str | os.PathLike[str] | None = None
) -> dict[str, Reproduction]:
    """Run each of the further bugs in LLVM, and its workaround.

    Args:
        sizes: The blocks at which to run the all-reduce for AMD.
        reproducers: A folder beside the page, in whose `new-bugs` each bug's reproducer is saved.

    Returns:
        What each bug showed, by the name of its input.
    """
    folder = _folder_for(reproducers)
    found = {bug.name: reproduce(bug, folder) for bug in catalogue.BUGS}
    rocdl = found[in_mlir.ROCDL.name]
    rocdl.swept = further_runs.sweep_rocdl(sizes)
    rocdl.claims.append(further_runs.rocdl_claim(rocdl.swept))
    return found


def reproduce(bug: Bug, folder: Path | None = None) -> Reproduction:
    has_runtime = device_runtime.has_runtime()
    found = Reproduction(bug)
    if bug.stored_as:
        _run_stored(found, has_runtime)
    else:
        _compile_and_run(found, has_runtime)
    if found.sightings:
        found.claims = [_main_claim(found), *further_runs.further_claims(bug, found.sightings)]
    if folder:
        found.reproducer = _save(found, folder)
    return found


def _run_stored(found: Reproduction, has_runtime: bool) -> None:
    bug = found.bug
    found.sightings.append(bug.reproduce())
    if has_runtime and bug.run_with_runtime:
        found.sightings.append(bug.run_with_runtime())
    if has_runtime or not bug.workaround.needs_runtime:
        found.workaround_run = bug.run_stored_workaround()
    if not has_runtime and (bug.run_with_runtime or bug.workaround.needs_runtime):
        found.missing = NO_RUNTIME


def _compile_and_run(found: Reproduction, has_runtime: bool) -> None:
    """Use the installed LLVM, if it is the version in which the bug was recorded.

    This is for bugs that show only in linked code, which holds the runtime and cannot be stored.
    """
    bug = found.bug
    version = catalogue.stored_version(bug)
    front_end = front_end_for(bug.file)
    build = _installed_build(front_end)
    if build is None or build.version != version:
        found.missing = f"it needs {front_end}, opt and llc of {version}"
    elif not has_runtime:
        found.missing = NO_RUNTIME
    else:
        found.sightings.append(bug.test(build))
        found.workaround_run = bug.workaround.run(bug.workaround_output_of(build))


def _installed_build(front_end: str) -> Build | None:
    try:
        folder = toolchain.find_compiler(front_end).bin_folder
    except CompileError:
        return None
    return _build_in(folder) if has_tools(folder) else None


@functools.cache
def _build_in(folder: Path) -> Build:
    """One `Build` for each folder, which then asks for its version only once."""
    return Build(folder)


def _main_claim(found: Reproduction) -> Claim:
    """One claim for a bug and its workaround."""
    bug = found.bug
    # A run says more than a look at the IR.
    told = next((s for s in found.sightings if s.outcome), found.sightings[0])
    statement = f"{bug.title}. Seen: {told.seen}."
    holds = found.is_reproduced
    if found.workaround_run:
        statement += " The workaround is clean and right."
        holds = holds and found.is_worked_around
    return Claim(holds, statement, rests_on=bug.rests_on, via=catalogue.stored_version(bug))


def _folder_for(reproducers: object) -> Path | None:
    if reproducers is None or reproducers == "":
        return None
    if not isinstance(reproducers, str | os.PathLike):
        raise RedlabError(f"reproducers must be a folder's name or None, not {reproducers!r:.60}")
    return page.output_folder() / os.path.expanduser(reproducers) / "new-bugs"


def _save(found: Reproduction, folder: Path) -> Path:
    bug = found.bug
    recorded = catalogue.survey()[bug.name]["versions"][catalogue.stored_version(bug)][1]
    evidence = "\n\n".join(repr(s.outcome) if s.outcome else s.seen for s in found.sightings)
    if found.workaround_run:
        basis = basis_text(found.claims[0])
        confirmation = f"A run of it gave: {seen_in(found.workaround_run)} ({basis})."
    else:
        confirmation = "It could not be run where this file was written."
    text = catalogue.reproducer(bug, evidence or recorded, confirmation)
    try:
        return write_beside(folder / bug.file, text)
    except OSError as error:
        raise RedlabError(f"cannot save the reproducers in {folder}: {error.strerror}") from None
