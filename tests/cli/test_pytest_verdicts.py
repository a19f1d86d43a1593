"""`pytest --redlab` succeeds only if it has checked something, and nothing hides a finding."""

import json

import pytest

PRELUDE = """
import multiprocessing, os, subprocess, sys, threading, time, unittest
import numpy as np
import pytest
from numba import cuda
import redlab

@cuda.jit
def clash(x):
    x[0] = cuda.threadIdx.x

def launch(threads=2):
    clash[1, threads](np.zeros(1))
"""
CLEAN = "def test_clean(): launch(1)\n"
IDLE = "def test_idle(): pass\n"
UPDATE = "--redlab-baseline=known.json", "--redlab-update-baseline"

# What pytest-forked does
FORKING = """
import os, pickle, pytest
from _pytest.runner import runtestprotocol

@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item):
    reader, writer = os.pipe()
    if os.fork() == 0:
        reports = runtestprotocol(item, log=False)
        os.write(writer, pickle.dumps([report._to_json() for report in reports]))
        os._exit(0)
    os.wait()
    for stored in pickle.loads(os.read(reader, 1 << 16)):
        item.ihook.pytest_runtest_logreport(report=pytest.TestReport._from_json(stored))
    return True
"""


@pytest.fixture
def run(pytester, monkeypatch, engine_cache):
    monkeypatch.setenv("REDLAB_CACHE_DIR", engine_cache)  # pytester moves the home folder

    def run(tests, *flags):
        pytester.makepyfile(test_it=PRELUDE + tests)
        return pytester.runpytest_subprocess("--redlab", "-Wignore", "-v", *flags, timeout=300)

    return run


@pytest.mark.parametrize(
    ("tests", "flags", "status"),
    [
        (IDLE, [], 1),
        (IDLE, ["-n1"], 1),
        (IDLE, ["--collect-only"], 0),
        (IDLE, ["--redlab=warn"], 0),
        (IDLE + "launch(1)", ["-n1"], 0),
        ("def test_check(): assert redlab.check(clash, 1, 2, (np.zeros(1),)).kinds", [], 0),
    ],
)
def test_a_run_must_check_something(run, tests, flags, status):
    result = run(tests, *flags)
    assert result.ret == status
    is_told = "no launch was checked" in result.stdout.str()
    assert is_told == (status == 1 or "--redlab=warn" in flags)


OUTCOMES = """
@pytest.fixture
def skipping():
    launch()
    pytest.skip()

@pytest.fixture(scope="class")
def shared():
    launch()

@pytest.fixture(scope="class")
def shared_at_its_end():
    yield
    launch()

def test_FAILED_skip(): launch(); pytest.skip()
def test_FAILED_xfail(): launch(); pytest.xfail()
def test_ERROR_setup(skipping): pass
def test_SKIPPED_clean(): launch(1); pytest.skip()

def test_FAILED_subtest(subtests):
    with subtests.test():
        launch()
        pytest.skip()

def test_FAILED_child():
    child = multiprocessing.get_context("fork").Process(target=launch)
    child.start()
    child.join()

@pytest.mark.xfail(strict=True)
def test_XFAIL_strict(): launch()

@pytest.mark.xfail(strict=True)
def test_FAILED_mended(): launch(1)

@pytest.mark.xfail(raises=AssertionError)
def test_XFAIL_raises(): launch()

@pytest.mark.xfail(raises=ValueError)
def test_FAILED_other_reason(): launch(); raise ValueError

@pytest.mark.xfail(False, reason="elsewhere")
def test_FAILED_condition(): launch()

class TestFirstUser:
    @pytest.mark.xfail
    def test_ERROR_shared_setup(self, shared): pass

class TestLastUser:
    @pytest.mark.xfail
    def test_ERROR_shared_teardown(self, shared_at_its_end): pass

class Case(unittest.TestCase):
    def test_FAILED_unittest_skip(self): launch(); self.skipTest("")

    @unittest.expectedFailure
    def test_XFAIL_unittest(self): launch()
"""


@pytest.mark.parametrize("flags", [[], ["-n1"]])
def test_each_test_has_the_outcome_in_its_name(run, flags):
    lines = run(OUTCOMES, *flags).outlines
    names = [word.partition("(")[0] for word in OUTCOMES.split() if word.startswith("test_")]
    for name in names:
        outcome = name.split("_")[1]
        assert any(name in line and outcome in line.split() for line in lines), name


@pytest.mark.parametrize(
    "tests",
    [
        "launch(); pytest.skip(allow_module_level=True)",
        CLEAN + "def test_exit(): launch(); pytest.exit('', returncode=0)",
        CLEAN + "def test_exit(): launch(); os._exit(0)",
        CLEAN + "def test_thread(): threading.Timer(0.5, launch).start()",
        "@pytest.fixture(scope='session')\ndef late(): yield; launch()\n"
        "def test_exit(late): launch(1); pytest.exit('', returncode=0)",
    ],
)
def test_no_way_to_end_hides_a_finding(run, pytester, tests):
    pytester.makepyfile(test_other=IDLE)
    result = run(tests, "-s")
    assert (
        result.ret in (1, 2)
        and "error[store-conflict]" in result.stdout.str() + result.stderr.str()
    )


def test_a_test_in_a_forked_process_is_judged_once(run, pytester):
    pytester.makeconftest(FORKING)
    result = run("def test_racing(): launch()\n" + CLEAN)
    result.assert_outcomes(passed=1, failed=1)
    assert "2 launches" not in result.stdout.str()


def test_findings_at_import_reach_the_baseline_from_a_worker(run, pytester):
    assert run("launch()\n" + IDLE, *UPDATE, "-n1").ret == 0
    assert len(json.loads((pytester.path / "known.json").read_text())["findings"]) == 1
    assert run("launch()\n" + IDLE, UPDATE[0]).ret == 0


def test_what_a_test_expects_stays_out_of_the_baseline(run, pytester):
    result = run("@pytest.mark.xfail(strict=True)\ndef test_known(): launch()", *UPDATE)
    result.assert_outcomes(xfailed=1)
    assert json.loads((pytester.path / "known.json").read_text())["findings"] == []


@pytest.mark.parametrize(
    ("tests", "flags"),
    [
        (CLEAN + "def test_crash(): os.kill(os.getpid(), 9)", ["-n1"]),
        (CLEAN + "def test_exit(): pytest.exit('', returncode=0)", []),
        ("launch(1); raise ImportError", ["--continue-on-collection-errors"]),
        (IDLE, []),
    ],
)
def test_a_run_that_has_not_seen_everything_leaves_the_baseline(run, pytester, tests, flags):
    result = run(tests, *UPDATE, *flags)
    assert "left as it was" in result.stdout.str() and not (pytester.path / "known.json").exists()
