"""Findings merged across a run, and the baseline, through `redlab run` and pytest."""

import json
from pathlib import Path

import pytest

from redlab.cli import main
from redlab.findings import Finding, Site
from redlab.findings.baseline import Baseline
from redlab.findings.causes import Causes
from redlab.findings.report import host_report

STORED = Path(__file__).parents[1] / "data" / "stored" / "baseline-1.json"
PROGRAM = """
import warnings
import numpy as np
from numba import cuda
warnings.simplefilter("ignore")

@cuda.jit
def count(x):
    x[0] += 1
    # more

def test_few():
    count[2, 1](np.zeros(1))

def test_many():
    for blocks in range(2, 12):
        count[blocks, 1](np.zeros(1))

if __name__ == "__main__":
    test_many()
"""
SHIFTED = "\n\n# A new comment" + PROGRAM
WORSE = SHIFTED.replace("# more", "x[1] = 0")


def run(folder, text, *flags):
    folder.mkdir(exist_ok=True)
    (folder / "program.py").write_text(text)
    return main(["run", *map(str, flags), str(folder / "program.py")])


def test_a_run_shows_each_cause_once(tmp_path, capsys):
    assert run(tmp_path, PROGRAM) == 1
    shown = capsys.readouterr().err
    assert shown.count("error[race]") == 1
    assert "seen in 10 launches, first in count (grid 2, block 1, friendly schedule)" in shown


def test_only_new_findings_fail_a_run(tmp_path, capsys):
    path = tmp_path / "known.json"
    assert run(tmp_path, PROGRAM, "--baseline", path, "--update-baseline") == 0
    assert json.loads(path.read_text()) == json.loads(STORED.read_text()) | {"version": 2}
    capsys.readouterr()
    assert run(tmp_path / "elsewhere", SHIFTED, "--baseline", STORED) == 0
    assert "knows 1 finding, of which this run had 1" in capsys.readouterr().err
    assert run(tmp_path / "worse", WORSE, "--baseline", STORED) == 1
    shown = capsys.readouterr().err
    assert "error[out-of-bounds]" in shown and "error[race]" not in shown


HIDING = """
import warnings
import numpy as np
from numba import cuda
warnings.simplefilter("ignore")

@cuda.jit
def kernel(x, y):
    t = cuda.threadIdx.x
    s = cuda.shared.array(64, np.float64)
{}

def test_it():
    kernel[1, 64](np.zeros(64), np.zeros(64))

if __name__ == "__main__":
    test_it()
"""
# Each kernel has a known finding, and gets a new one when its comment is turned into code.
COVERS = {
    "barriers that differ, and a race after them": """
    if t < 32:
        x[t] = 1
        cuda.syncthreads()
        x[t] += 2
    else:
        y[t] = 3
        cuda.syncthreads()
        y[t] *= y[t]
    cuda.syncthreads()
    # y[t] = y[63 - t] + 1""",
    "more lines than a finding shows": """
    if t == 0:
        x[0] = 1
    if t == 40:
        y[0] = x[0]
        y[1] = x[0] + 1
        y[2] = x[0] + 2
        y[3] = x[0] + 3
        y[4] = x[0] + 4
        # y[5] = x[0] + 5""",
    "a store that another overwrites": """
    if t == 0:
        # x[int(y[1])] = 2
        x[int(y[2])] = 1
    if t == 40:
        y[0] = x[0]""",
    "a race, and a read of what was never written": """
    if t == 40:
        s[0] = 1
    if t == 63:
        y[0] = s[t - 63]
    # if t == 40: x[0] = s[1]""",
}


@pytest.mark.parametrize("body", COVERS.values(), ids=COVERS)
def test_a_known_finding_hides_no_new_one(body, tmp_path, capsys):
    flags = "--baseline", tmp_path / "known.json"
    assert run(tmp_path, HIDING.format(body)) == 1
    assert run(tmp_path, HIDING.format(body), *flags, "--update-baseline") == 0
    assert run(tmp_path / "again", HIDING.format(body), *flags) == 0
    capsys.readouterr()
    assert run(tmp_path / "worse", HIDING.format(body.replace("# ", "")), *flags) == 1
    assert body.partition("# ")[2].splitlines()[0] in capsys.readouterr().err


def test_a_stored_baseline_of_version_2_knows_its_hidden_findings(tmp_path):
    body = COVERS["more lines than a finding shows"]
    flags = "--baseline", STORED.with_name("baseline-2.json")
    assert run(tmp_path, HIDING.format(body), *flags) == 0
    assert run(tmp_path / "worse", HIDING.format(body.replace("# ", "")), *flags) == 1


def test_only_version_1_takes_a_hidden_finding_on_known_lines_for_an_echo(tmp_path):
    path = tmp_path / "known.json"
    echoed = race(1, 2)
    echoed.hidden = [Finding("uninitialized", "error", "", echoed.findings[0].sites[1:])]
    Baseline.of([race(1, 2)]).write(path)
    assert Baseline.read(path).apply(echoed).kinds == ["uninitialized"]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 1}))
    assert not Baseline.read(path).apply(echoed).findings


def test_a_run_that_stops_early_updates_nothing(tmp_path, capsys):
    path = tmp_path / "known.json"
    assert run(tmp_path, "raise SystemExit(4)", "--baseline", path, "--update-baseline") == 3
    assert not path.exists() and "left as it was" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "flags", "problem"),
    [
        (None, [], "there is no baseline"),
        ("<<<<<<< HEAD", [], "not a whole baseline"),
        ('{"format": "redlab-baseline", "version": 1, "findings": [3]}', [], "not a whole"),
        ('{"format": "redlab-baseline", "version": 99}', [], "version 99 is unknown"),
        ("mine", ["--update-baseline"], "replaces only its own"),
    ],
)
def test_a_bad_baseline_is_refused_before_the_run(tmp_path, capsys, content, flags, problem):
    path = tmp_path / "known.json"
    if content:
        path.write_text(content)
    assert run(tmp_path, "print('ran')", "--baseline", path, *flags) == 2
    shown = capsys.readouterr()
    assert problem in shown.err and not shown.out


def test_an_update_needs_a_file(tmp_path, capsys):
    assert run(tmp_path, "", "--update-baseline") == 2
    assert "name its file" in capsys.readouterr().err


def race(write, read, text="y = x[0]", severity="error", kernel="k"):
    sites = Site("a.py", write, "x[0] = 1", access="write"), Site("a.py", read, text, access="read")
    report = host_report()
    report.kernel = kernel
    report.findings = [Finding("race", severity, "", sites, variable="x")]
    return report


@pytest.mark.parametrize(
    "new",
    [
        race(1, 5, "z = x[0]"),
        race(8, 9),
        race(1, 2, kernel="other"),
        race(1, 2, severity="warning"),
    ],
)
def test_what_only_resembles_a_known_finding_is_new(new, tmp_path):
    Baseline.of([race(3, 4)]).write(tmp_path / "known.json")
    baseline = Baseline.read(tmp_path / "known.json")
    assert not baseline.apply(race(1, 2)).findings
    assert baseline.apply(new).findings


def test_a_merged_cause_keeps_every_line():
    causes = Causes([race(1, 2), race(1, 5, "z = x[0]"), race(7, 2)])
    assert len(causes) == 2 and "z = x[0]" in str(causes)


def test_pytest_writes_a_baseline_and_then_fails_only_on_new_findings(
    pytester, monkeypatch, engine_cache
):
    monkeypatch.setenv("REDLAB_CACHE_DIR", engine_cache)  # pytester moves the home folder
    flags = "--redlab", "--redlab-baseline=known.json", pytester.makepyfile(test_program=PROGRAM)
    result = pytester.runpytest_subprocess(*flags, "--redlab-update-baseline", "-n", "1")
    result.assert_outcomes(passed=2)
    assert result.stdout.str().count("error[race]") == 1
    result.stdout.fnmatch_lines(["*seen in 11 launches*", "*by 2 tests*", "*with 1 known finding"])
    pytester.makepyfile(test_program=WORSE)
    result = pytester.runpytest_subprocess(*flags)
    result.assert_outcomes(failed=2)
    assert "error[race]" not in result.stdout.str()


def test_hidden_findings_reach_the_baseline_from_a_worker(pytester, monkeypatch, engine_cache):
    monkeypatch.setenv("REDLAB_CACHE_DIR", engine_cache)
    body = next(iter(COVERS.values()))
    pytester.makepyfile(test_program=HIDING.format(body.replace("# ", "")))
    flags = "--redlab", "--redlab-baseline=known.json"
    pytester.runpytest_subprocess(*flags, "--redlab-update-baseline", "-n1")
    pytester.runpytest_subprocess(*flags).assert_outcomes(passed=1)
    pytester.makepyfile(test_program=HIDING.format(body.replace("# y[t] = y[", "x[t] = x[")))
    pytester.runpytest_subprocess(*flags).assert_outcomes(failed=1)
