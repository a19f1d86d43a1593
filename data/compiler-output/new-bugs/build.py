"""Rebuild output/ and versions.json with real compilers. README.md says what each file is.

    python build.py [BUILD ...]

LLVM_BIN names LLVM 22's bin folder, if it is not Debian's. WHEELS names the folder in which
flydsl-0.1.5 and flydsl-0.5.0 are unpacked. Each further build is tested for every bug, and the
answers of versions that are not given are kept.
"""

import json
import os
import re
import sys
from pathlib import Path

from redlab.compilers.builds import Build, find_build
from redlab.errors import RedlabError
from redlab.studies.new_bugs import catalogue, in_openmp
from redlab.studies.new_bugs.bug import FOLDER, Bug


def repeatable(output: str) -> str:
    """Zero the device and inode numbers of the temporary file that clang names a region after."""
    output = re.sub(r"(?<=;__omp_offloading_)\w+?_\w+?_", lambda ids: "0" * len(ids[0]), output)
    return re.sub(r'= !\{i32 0, i32 -?\d+, i32 -?\d+, !"', '= !{i32 0, i32 0, i32 0, !"', output)


def record(bug: Bug, earlier: dict, builds: list[Build]) -> dict:
    """Test each build, store the output of the first with the bug, and return the survey's entry."""
    answers = {build.version: catalogue.answer_for(bug, build) for build in builds}
    first = next((b for b in builds if answers[b.version][0] == catalogue.HAS), None)
    if first is None:
        raise RedlabError(f"no build shows {bug.name}: {answers}")
    if bug.stored_as:
        bug.stored_path.write_text(repeatable(bug.output_of(first)))
    answers = earlier.get("versions", {}) | answers
    order = sorted(answers, key=catalogue.in_release_order)
    return {"stored": first.version, "versions": {version: answers[version] for version in order}}


def main() -> None:
    wheels = Path(os.environ.get("WHEELS") or "wheels")
    places = [os.environ.get("LLVM_BIN") or "/usr/lib/llvm-22/bin"]
    places += [wheels / "flydsl-0.5.0", wheels / "flydsl-0.1.5", *sys.argv[1:]]
    builds = [find_build(place) for place in places]
    earlier = catalogue.survey() if catalogue.SURVEY.exists() else {}
    survey = {bug.name: record(bug, earlier.get(bug.name, {}), builds) for bug in catalogue.BUGS}
    catalogue.SURVEY.write_text(json.dumps(survey, indent=1) + "\n")

    source = FOLDER / "inputs" / in_openmp.MANY_TEAMS
    ir = in_openmp.front_end_ir(builds[0], source.read_text(), source.name)
    (FOLDER / "output" / f"{source.stem}.ll").write_text(repeatable(ir))


if __name__ == "__main__":
    try:
        main()
    except RedlabError as error:
        sys.exit(f"{error}\n\n{__doc__}")
