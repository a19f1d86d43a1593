"""All the new bugs, the versions that have each, and reproducers to send upstream."""

from __future__ import annotations

import json
import re
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redlab._support.files import write_beside
from redlab.compilers.builds import Build
from redlab.errors import RedlabError
from redlab.studies.new_bugs import in_mlir, in_openmp
from redlab.studies.new_bugs.bug import FOLDER, Bug

if TYPE_CHECKING:
    import pandas as pd

BUGS = (
    in_mlir.LOOP_RACE,
    in_mlir.OPENACC_LOOP_RACE,
    in_openmp.HALF_SUM,
    in_openmp.MISALIGNED_RECORD,
    in_mlir.INITIAL_VALUE,
    in_mlir.ROCDL,
    in_mlir.DROPPED_ACQUIRE,
    in_openmp.SMALL_BUFFER,
    in_mlir.NARROW_TYPE,
    in_mlir.WIDE_TYPE,
    in_mlir.CLUSTER_STRIDE,
    in_mlir.ROWS_MIXED,
    in_mlir.BLOCKS_NOT_COMBINED,
    in_openmp.MISALIGNED_SHUFFLE,
    in_openmp.BOOL_ARRAY,
    in_openmp.NESTED_PARALLEL,
    in_openmp.FEWER_THREADS,
    in_openmp.NESTED_DO,
    in_openmp.LAST_TEAM,
)
HAS = "has the bug"
HAS_NOT = "does not"
UNTESTED = "could not be tested"
SURVEY = FOLDER / "versions.json"

_COMMENTS = {".mlir": "//", ".c": "//", ".ll": ";", ".f90": "!"}


def answer_for(bug: Bug, build: Build) -> tuple[str, str]:
    """Test a build for a bug. Returns HAS, HAS_NOT or UNTESTED, and what was seen."""
    try:
        sighting = bug.test(build)
    except RedlabError as error:
        reason = str(error).replace(str(build.folder), "the build").replace(str(bug.path), bug.file)
        return UNTESTED, textwrap.shorten(" ".join(reason.splitlines()[:2]), 200)
    return HAS if sighting.has_bug else HAS_NOT, sighting.seen


def survey() -> dict[str, Any]:
    """What `build.py` found: for each bug, whose output is stored, and each version's answer."""
    return json.loads(SURVEY.read_text())


def in_release_order(version: str) -> list[int]:
    """A key that sorts versions from the oldest to the newest."""
    return [int(number) for number in re.findall(r"\d+", version)]


def stored_version(bug: Bug) -> str:
    return survey()[bug.name]["stored"]


def versions_with(bug: Bug, answer: str) -> list[str]:
    answers = survey()[bug.name]["versions"]
    return [version.removeprefix("LLVM ") for version, (a, _) in answers.items() if a == answer]


def facts(bug: Bug) -> dict[str, str]:
    """What is known of a bug, as labelled sentences."""

    def listed(answer: str) -> str:
        return ", ".join(versions_with(bug, answer)) or "none that we found"

    return {
        "Cause": bug.cause,
        "Versions with it": listed(HAS),
        "Versions without it": listed(HAS_NOT),
        "Confidence": f"{bug.confidence}. {bug.grounds}",
        "Upstream": f"fixed by {bug.upstream}" if bug.upstream else "we know of no report",
    }


def versions_table() -> pd.DataFrame:
    """A row for each bug and version."""
    import pandas as pd

    recorded = survey()
    rows = [
        (bug.name, version.removeprefix("LLVM "), *found)
        for bug in BUGS
        for version, found in recorded[bug.name]["versions"].items()
    ]
    return pd.DataFrame(rows, columns=["bug", "LLVM", "answer", "seen"])


def answers_table(build: Build) -> pd.DataFrame:
    import pandas as pd

    rows = [(bug.name, *answer_for(bug, build)) for bug in BUGS]
    return pd.DataFrame(rows, columns=["bug", "answer", "seen"])


def reproducer(bug: Bug, evidence: str) -> str:
    """The text of a file to send upstream: the bug's input, and below it our report as comments."""
    paragraphs = [bug.title, *(f"{label}: {fact}" for label, fact in facts(bug).items())]
    paragraphs.append("This was found without a GPU, by redlab, which runs PTX on a CPU. It saw:")
    report = "\n\n".join(textwrap.fill(paragraph, 96) for paragraph in paragraphs)
    lines = f"{report}\n\n{evidence}".splitlines()
    comment = _COMMENTS[bug.path.suffix]
    return "".join([bug.path.read_text(), "\n", *(f"{comment} {x}".rstrip() + "\n" for x in lines)])


def save_reproducer(bug: Bug, evidence: str, folder: Path) -> Path:
    return write_beside(folder / bug.file, reproducer(bug, evidence))
