"""Whole programs with many scenarios each, so that one build serves them all.

A scenario starts with `CASE(name)`. A comment on one of its lines says what a run must find there:

    // error race: both touch      a finding of this severity and kind, with these words
    // named                       a line that some finding must name too

A scenario with no such comment must be clean, have no findings, and pass its own checks.
"""

import functools
import re
import tempfile
from pathlib import Path

import pytest

from redlab.compilers.programs.building import prepare_program
from redlab.findings.causes import Causes
from redlab.findings.run_verdicts import judge_run
from redlab.hosts.native.supervision import run_executable
from redlab.model.options import parse_options

PROGRAMS = Path(__file__).with_name("programs")
_MARK = re.compile(r"// (?:(error|warning) ([\w-]+): (.*)|named)$")


def names_in(file):
    return re.findall(r"(?m)^CASE\((\w+)\)", (PROGRAMS / file).read_text())


def each_scenario(file):
    return pytest.mark.parametrize("name", names_in(file))


@functools.cache
def built(file, *options):
    folder = tempfile.TemporaryDirectory()
    gpu = parse_options({}).gpu
    return prepare_program(str(PROGRAMS / file), options, gpu, Path(folder.name)), folder


def run(file, name, *compiler_options, skips_repeats=True, **options):
    """Returns how the scenario ended, and its output."""
    output = bytearray()
    executable, _ = built(file, *compiler_options)
    ending = run_executable(
        executable, [name], parse_options(options), skips_repeats=skips_repeats, show=output.extend
    )
    return ending, output.decode()


def marks_of(file, name):
    lines = (PROGRAMS / file).read_text().splitlines()
    first = next(n for n, text in enumerate(lines) if text.startswith(f"CASE({name})"))
    last = next(n for n in range(first, len(lines)) if lines[n].startswith("}"))
    found = ((number + 1, _MARK.search(lines[number])) for number in range(first, last))
    return [(number, *match.groups()) for number, match in found if match]


def require_as_marked(file, name, *compiler_options):
    ending, output = run(file, name, *compiler_options)
    findings = [cause.finding for cause in Causes(ending.reports)]
    verdict, summary = judge_run(ending.reports, ending.failure, "program")
    shown = "\n".join([output, *map(str, findings), summary])
    marks = marks_of(file, name)
    explained = set()
    for line, severity, kind, words in marks:
        there = [each for each in findings if (str(PROGRAMS / file), line) in each.lines]
        if severity:
            there = [
                f for f in there if (f.severity, f.kind) == (severity, kind) and words in str(f)
            ]
            explained.update(there)
        assert there, f"line {line} lacks its finding:\n{shown}"
    assert explained == set(findings), shown
    kinds = {(severity, kind) for _, severity, kind, _ in marks}
    if any(severity == "error" for severity, _ in kinds):
        assert verdict == "error", shown
    else:
        assert verdict == ("incomplete" if ("warning", "unsupported") in kinds else "clean"), shown
    assert "CHECK failed" not in output, shown
