"""All the new bugs, the versions that have each, and reproducers to send upstream."""

from __future__ import annotations

import functools
import json
import re
import textwrap
from typing import TYPE_CHECKING, Any

from redlab.compilers.builds import Build
from redlab.errors import RedlabError
from redlab.studies.new_bugs import in_mlir, in_openmp
from redlab.studies.new_bugs.bug import FOLDER, Bug

if TYPE_CHECKING:
    import pandas as pd

BUGS = (
    in_mlir.LOOP_RACE,
    in_mlir.OPENACC_LOOP_RACE,
    in_mlir.NARROW_TYPE,
    in_mlir.WIDE_TYPE,
    in_mlir.CLUSTER_STRIDE,
    in_mlir.ROCDL,
    in_mlir.INITIAL_VALUE,
    in_mlir.ROWS_MIXED,
    in_mlir.BLOCKS_NOT_COMBINED,
    in_mlir.DROPPED_ACQUIRE,
    in_openmp.HALF_SUM,
    in_openmp.MISALIGNED_RECORD,
    in_openmp.MISALIGNED_SHUFFLE,
    in_openmp.BOOL_ARRAY,
    in_openmp.SMALL_BUFFER,
    in_openmp.NESTED_PARALLEL,
    in_openmp.NESTED_DO,
    in_openmp.FEWER_THREADS,
    in_openmp.LAST_TEAM,
)
HAS = "has the bug"
HAS_NOT = "does not"
UNTESTED = "could not be tested"
SURVEY = FOLDER / "versions.json"
# What a back end with upstream's fix makes of the dropped acquire's kernel
FIXED_ACQUIRE = FOLDER / "output" / "dropped_acquire_fixed.ptx"


def answer_for(bug: Bug, build: Build) -> tuple[str, str]:
    """Test a build for a bug. Returns HAS, HAS_NOT or UNTESTED, and what was seen."""
    try:
        sighting = bug.test(build)
    except RedlabError as error:
        reason = str(error).replace(str(build.folder), "the build").replace(str(bug.path), bug.file)
        return UNTESTED, textwrap.shorten(" ".join(reason.splitlines()[:2]), 200)
    return HAS if sighting.has_bug else HAS_NOT, sighting.seen


@functools.cache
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


def releases_text(bug: Bug) -> str:
    """The major versions that were tested for a bug, as in "20–22; not 23, 24"."""

    def spans(answer: str) -> str:
        majors = sorted({in_release_order(version)[0] for version in versions_with(bug, answer)})
        if len(majors) > 2 and majors[-1] - majors[0] == len(majors) - 1:
            return f"{majors[0]}–{majors[-1]}"
        return ", ".join(map(str, majors))

    return "; not ".join(filter(None, (spans(HAS), spans(HAS_NOT))))


def upstream_text(bug: Bug) -> str:
    """A sentence on what upstream has done, and whether a build of ours bears that out."""
    if not bug.fixed_by:
        return "We know of no report."
    if fixed := versions_with(bug, HAS_NOT):
        return (
            f"PR {bug.fixed_by} fixes it, and LLVM {fixed[0]} is our first build without the bug."
        )
    return f"PR {bug.fixed_by} fixes it, but none of our builds confirms that."


def facts(bug: Bug) -> dict[str, str]:
    """What is known of a bug besides its cause, as labelled sentences."""

    def listed(answer: str) -> str:
        return ", ".join(versions_with(bug, answer)) or "none that we found"

    known = {
        "Versions with it": listed(HAS),
        "Versions without it": listed(HAS_NOT),
        "Confidence": f"{bug.confidence}. {bug.grounds}",
    }
    return known | ({"Note": bug.remark} if bug.remark else {})


def versions_table() -> pd.DataFrame:
    """A row for each bug and version."""
    import pandas as pd

    recorded = survey()
    rows = [
        (bug.title, bug.file, version.removeprefix("LLVM "), *found)
        for bug in BUGS
        for version, found in recorded[bug.name]["versions"].items()
    ]
    return pd.DataFrame(rows, columns=["bug", "input", "LLVM", "answer", "seen"])


def answers_table(build: Build) -> pd.DataFrame:
    import pandas as pd

    rows = [(bug.title, *answer_for(bug, build)) for bug in BUGS]
    return pd.DataFrame(rows, columns=["bug", "answer", "seen"])


def reproducer(bug: Bug, evidence: str, workaround_evidence: str) -> str:
    """The text of a file to send upstream: the bug's input, and below it our report as comments.

    `evidence` is what the bug's runs showed, and `workaround_evidence` a sentence on the
    workaround's run.
    """
    labelled = {"Cause": bug.cause, **facts(bug), "Upstream": upstream_text(bug)}
    paragraphs = [bug.title, *(f"{label}: {fact}" for label, fact in labelled.items())]
    paragraphs.append("This was found without a GPU, by redlab, which runs PTX on a CPU. It saw:")
    parts = [
        *map(_filled, paragraphs),
        evidence,
        _filled(f"Workaround: {bug.workaround.advice} {workaround_evidence}"),
        "\n".join(bug.workaround_diff()),
    ]
    lines = "\n\n".join(parts).splitlines()
    report = "".join(f"{bug.comment} {line}".rstrip() + "\n" for line in lines)
    return f"{bug.path.read_text()}\n{report}"


def _filled(paragraph: str) -> str:
    return textwrap.fill(paragraph, 96, break_on_hyphens=False)
