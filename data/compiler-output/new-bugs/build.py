"""Rebuild output/ and versions.json with real compilers. README.md says what each file is.

    python build.py [BUILD ...]

LLVM_BIN names LLVM 22's bin folder, if it is not Debian's. WHEELS names the folder in which
flydsl-0.1.5 and flydsl-0.5.0 are unpacked. Each further build is tested for every bug, and the
answers of versions that are not given are kept.
"""

import gzip
import json
import os
import sys
from pathlib import Path

from redlab.compilers.builds import Build, find_build
from redlab.compilers.openmp.regions import without_file_ids
from redlab.errors import RedlabError
from redlab.studies.new_bugs import catalogue, in_mlir, openmp_checks
from redlab.studies.new_bugs.bug import FOLDER, Bug, read_output


def store(path: Path, output: str) -> None:
    text = without_file_ids(output)
    if path.exists() and read_output(path) == text:
        return  # another zlib would compress the same text to other bytes
    content = text.encode()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(content, mtime=0) if path.suffix == ".gz" else content)


def record(bug: Bug, earlier: dict, builds: list[Build]) -> dict:
    """Test each build, and return the survey's entry.

    The first build with the bug gives the stored output, and that of the workaround.
    """
    answers = {build.version: catalogue.answer_for(bug, build) for build in builds}
    first = next((b for b in builds if answers[b.version][0] == catalogue.HAS), None)
    if first is None:
        raise RedlabError(f"no build shows {bug.name}: {answers}")
    if bug.stored_as:
        store(bug.stored_path, bug.output_of(first))
    if bug.workaround.stored_as:
        store(bug.stored_workaround_path, bug.workaround_output_of(first))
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

    acquire = in_mlir.DROPPED_ACQUIRE
    newest = builds[1]
    store(catalogue.FIXED_ACQUIRE, acquire.output_of(newest))
    survey[acquire.name]["stored_fix"] = newest.version
    catalogue.SURVEY.write_text(json.dumps(survey, indent=1) + "\n")

    source = FOLDER / "inputs" / openmp_checks.MANY_TEAMS
    ir = openmp_checks.front_end_ir(builds[0], source.read_text(), source.name)
    store(FOLDER / "output" / f"{source.stem}.ll", ir)


if __name__ == "__main__":
    try:
        main()
    except RedlabError as error:
        sys.exit(f"{error}\n\n{__doc__}")
