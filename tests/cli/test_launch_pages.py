"""`--html`: what the page of `redlab check` and `redlab run` says, and which files it may replace."""

import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from redlab import Report
from redlab.cli import main
from redlab.lockstep import checker
from redlab.runtime import recording
from tests.support import kernel_text
from tests.views.exported import pictures_of, runs_in, visible_text

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")

# The scripts import this, so that each kernel is compiled once for all tests.
KERNELS = """\
from numba import cuda

@cuda.jit
def count(x):
    x[cuda.threadIdx.x] += 1000

@cuda.jit
def clash(x):
    x[0] = cuda.threadIdx.x
"""
PRELUDE = """\
import os, signal, sys
import numpy as np
from numba import cuda
sys.path.insert(0, {folder!r})
from paged_kernels import clash, count
x = np.zeros(2)
"""
# The second warp traps only if it runs before the first has set the flag.
BY_ORDER = """
setp.eq.u32 %p1, %t, 0; @%p1 atom.global.exch.b32 %r1, [%a], 1;
setp.ne.u32 %p1, %t, 32; @%p1 ret;
atom.global.add.u32 %r1, [%a], 0; setp.eq.u32 %p2, %r1, 0; @%p2 trap;
"""
PAGE = Path("page.html")
ARRAYS = ["-a", "i32[64]=0", "-a", "i32[64]=0", "--block", "64"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    yield
    assert not list(tmp_path.glob("temporary/redlab-traces-*"))


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    (library / "paged_kernels.py").write_text(KERNELS)

    def write(body):
        Path("s.py").write_text(PRELUDE.format(folder=str(library)) + body)
        return "s.py"

    yield write
    sys.modules.pop("paged_kernels", None)


def check(body, *flags, page=PAGE):
    Path("k.ptx").write_text(kernel_text(body))
    return main(["check", "k.ptx", *ARRAYS, "--html", str(page), *flags])


def run(file, *flags):
    return main(["run", "--html", str(PAGE), *flags, file])


def text():
    return visible_text(PAGE.read_text())


def runs():
    return runs_in(PAGE.read_text())


@pytest.mark.parametrize(
    ("body", "flags", "status", "words"),
    [
        ("st.global.u32 [%at], %t;", [], 0, "k.ptx: clean .* Step 1 of 2"),
        ("st.global.u32 [%a], %t;", [], 1, r"k.ptx: error .* See step 1\..* error\[store-conf"),
        ("L: st.global.u32 [%at], %t; bra L;", ["--max-steps", "40"], 3, "k.ptx: incomplete"),
        ("", [], 0, "k.ptx: clean .* The run made no memory access"),
        ("st.global.u32 [%at+256], 1;", ["--ignore", "out-of-bounds"], 0, "accepts: 1 error"),
    ],
)
def test_check_prints_and_exits_as_it_does_without_a_page(body, flags, status, words, capsys):
    assert check(body, "--json", *flags) == status
    printed = capsys.readouterr()
    assert main(["check", "k.ptx", *ARRAYS, "--json", *flags]) == status
    assert capsys.readouterr() == printed
    assert re.search(words, text())


def test_a_finding_of_another_schedule_is_stepped_under_that_schedule():
    assert check(BY_ORDER, "--schedules", "2") == 1
    (first, reverse), (second, friendly) = runs()
    assert (first, second) == ("reverse schedule", "friendly schedule")
    assert "error[trap]" in pictures_of(reverse)[reverse["stops"][0]] and not friendly["stops"]
    assert "under the reverse schedule" in text() and "the instruction trap" in text()


def test_a_launch_that_cannot_be_recorded_keeps_its_verdict(monkeypatch):
    def fail(*arguments):
        raise MemoryError("no room")

    monkeypatch.setattr(checker, "read_trace", fail)
    assert check("st.global.u32 [%a], %t;") == 1
    assert "could not be recorded in full: MemoryError: no room" in text()
    assert "error[store-conflict]" in text() and "No step on this page shows it" in text()


def test_a_recording_that_is_lost_is_said_to_be(script):
    body = """import glob, tempfile
clash[1, 2](x)
os.remove(*glob.glob(tempfile.gettempdir() + "/redlab-traces-*/*.traces"))"""
    assert run(script(body)) == 1
    assert "its recording was lost" in text()


def test_bad_input_makes_no_page_and_leaves_no_earlier_verdict_standing():
    assert check("no such instruction") == 2 and not PAGE.exists()
    assert check("") == 0
    assert check("no such instruction") == 2
    assert "could not be checked" in text() and "clean" not in text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--html", "mine.html"], "replaces only its own"),
        (["--html", "quotes.py"], "replaces only its own"),
        (["--html", "s.py"], "both --html and the input"),
        (["--html", "link"], "both --html and the input"),
        (["--html", "."], "is a folder"),
        (["--html", "mine.html/page.html"], "is not a folder"),
        (["--html", "out", "--json", "./out"], "both --html and --json"),
        (["--html", "out", "--baseline", "out", "--update-baseline"], "and --baseline"),
    ],
)
def test_a_bad_path_is_refused_before_the_run(flags, words, capsys):
    files = {
        "s.py": "open('ran', 'w').close()",
        "mine.html": "<!doctype html><p>my own page",
        "quotes.py": '# <meta name="generator" content="redlab">',
    }
    for name, content in files.items():
        Path(name).write_text(content)
    Path("link").symlink_to("s.py")
    assert main(["run", *flags, "s.py"]) == 2
    assert words in capsys.readouterr().err
    if len(flags) == 2:
        assert main(["check", "s.py", *flags]) == 2
        assert words in capsys.readouterr().err
    assert not Path("ran").exists()
    assert {name: Path(name).read_text() for name in files} == files


def test_a_file_that_the_script_writes_there_is_kept_and_so_is_the_json(script):
    body = "count[1, 2](x); open('page.html', 'w').write('mine')"
    assert run(script(body), "--json", "r.json") == 2
    assert PAGE.read_text() == "mine"
    assert len(Report.list_from_json(Path("r.json").read_text())) == 1


def test_many_launches_give_one_explorer_for_each_cause_and_each_clean_kernel(script):
    body = """
for _ in range(20):
    count[1, 2](x)
    clash[1, 2](np.zeros(2))
assert list(x) == [20000, 20000]
import redlab
with redlab.checking():
    count[1, 3](x)
"""
    assert main(["run", "--html", str(PAGE), script(body), "--token", "hunter2"]) == 1
    links = re.findall(r'<li[^>]*><a href="#(launch-\d+)">([^<]*)', PAGE.read_text())
    assert links == [
        ("launch-2", "Launch 2: clash, store-conflict"),
        ("launch-41", "Launch 41: count, out-of-bounds"),
        ("launch-1", "Launch 1: count, clean"),
    ]
    assert "41 launches checked: 20 clean, 21 error" in text() and "seen in 20 launches" in text()
    assert "Of 41 launches, 3 can be stepped" in text() and "hunter2" not in PAGE.read_text()
    # The clean launch is drawn from the memory that it began with.
    read, written = pictures_of(runs()[2][1]).values()
    assert "<b>0</b>" in read and "<b>1000</b>" in written


def test_accepted_findings_take_no_room_from_a_new_one(script, monkeypatch):
    monkeypatch.setitem(recording.MOST_LAUNCHES, "error", 1)
    assert run(script("clash[1, 2](x)"), "--baseline", "known.json", "--update-baseline") == 0
    assert "s.py: clean" in text() and not runs()[0][1]["stops"]

    both = script("clash[1, 2](x); count[1, 3](x)")
    assert run(both) == 1
    assert len(runs()) == 1 and "No step on this page shows it" in text()
    assert run(both, "--baseline", "known.json") == 1
    assert "See step 1 of launch 2" in text() and "a baseline accepts: 1" in text()
    assert "the baseline knows 1 finding" in text()


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("", 3, "s.py: incomplete .* launched no kernel"),
        ("count[1, 2](x); 1 / 0", 3, "s.py: incomplete .* ZeroDivisionError.* Step 1 of"),
        ("clash[1, 2](x); raise KeyboardInterrupt", 130, "s.py: interrupted .* See step 1"),
        ("count[1, 2000](x)", 2, "s.py: could not be checked"),
        ("os.mkdir('o'); os.chdir('o'); count[1, 2](x); sys.path.clear()", 0, "s.py: clean"),
        (
            "x = cuda.to_device(x); count[1, 2, cuda.stream()](x); count[1, 2, cuda.stream()](x)",
            1,
            r"s.py: error .*\[race\].* the order of the host's calls",
        ),
    ],
)
def test_the_page_says_how_the_script_ended(script, body, status, words):
    assert run(script(body)) == status
    assert re.search(words, text())


def test_a_child_process_is_recorded_and_a_signal_still_leaves_the_page(script):
    body = """import multiprocessing
child = multiprocessing.get_context("fork").Process(target=lambda: clash[1, 2](x))
child.start()
child.join()
print(*sorted({"matplotlib", "IPython", "nbconvert"} & sys.modules.keys()), flush=True)
os.kill(os.getpid(), signal.SIGTERM)
"""
    command = [sys.executable, "-m", "redlab", "run", "--html", PAGE, script(body)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (ended.returncode, ended.stdout) == (-signal.SIGTERM, "\n"), ended.stderr
    assert re.search(r"it got SIGTERM.* Step 1 of 1: write of global x", text())
