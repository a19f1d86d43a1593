"""`redlab run`: a script runs as under Python, and its findings survive however it ends."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from redlab import Report
from redlab.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")

PRELUDE = """\
import atexit, os, signal, sys, threading, time
import numpy as np
from numba import cuda

@cuda.jit
def kernel(x):
    x[0] = cuda.threadIdx.x

def launch(threads=2):
    kernel[1, threads](np.zeros(1))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(body, target="r.json"):
    Path("s.py").write_text(PRELUDE + body)
    return main(["run", "--json", target, "s.py"])


def run_apart(body, target="r.json", **streams):
    Path("s.py").write_text(PRELUDE + body)
    command = [sys.executable, "-m", "redlab", "run", "--json", target, "s.py"]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=300, **streams)


def saved(file="r.json"):
    return [report.verdict for report in Report.list_from_json(Path(file).read_text())]


@pytest.mark.parametrize(
    ("body", "status", "said"),
    [
        ("", 3, "launched no kernel"),
        ("launch(1); sys.exit(0)", 0, "1 clean"),
        ("launch(1); sys.exit('')", 3, "exited with ''"),
        ("launch(1); raise GeneratorExit", 3, "raised GeneratorExit"),
        ("launch(); sys.exit(5)", 1, "exited with 5"),
        ("launch(); raise KeyboardInterrupt", 130, "store-conflict"),
        ("launch(); os.mkdir('o'); os.chdir('o'); sys.path.clear()", 1, "x[0] = cuda.threadIdx.x"),
        ("launch(); sys.stderr = open(os.devnull, 'w')", 1, "store-conflict"),
        ("threading.Timer(0.2, launch).start()", 1, "store-conflict"),
        ("launch(1); threading.Thread(target=launch, args=[0]).start()", 3, "its threads raised"),
        ("import redlab\nwith redlab.checking(): launch()", 1, "store-conflict"),
    ],
)
@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_each_way_for_a_script_to_end_has_its_status(body, status, said, capsys):
    assert run(body) == status
    assert said in capsys.readouterr().err
    assert len(saved()) == (1 if body else 0)


@pytest.mark.parametrize(
    ("ending", "status"),
    [("sys.stderr.close(); os._exit(0)", 1), ("signal.raise_signal(15)", -signal.SIGTERM)],
)
def test_findings_are_shown_and_saved_after_a_sudden_end(ending, status):
    process = run_apart(f"launch(); {ending}")
    assert (process.returncode, saved()) == (status, ["error"])
    assert "store-conflict" in process.stderr


LATE_WORK = """
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

child = multiprocessing.get_context("fork").Process(target=int)
child.start()
child.join()
pool = ThreadPoolExecutor()
pool.submit(lambda: (time.sleep(0.5), launch(1)))
threading.Thread(target=lambda: (threading.main_thread().join(), launch(1))).start()
atexit.register(launch)
"""


def test_work_after_the_last_line_is_checked():
    process = run_apart(LATE_WORK)
    assert (process.returncode, saved()) == (1, ["clean", "clean", "error"])
    assert process.stderr.count("checked") == 1


SELF_PORTRAIT = """\
# coding: cp1251
import sys, __main__
print(ascii("ядро"), __name__, __file__, __package__, __spec__, sys.argv, sys.path[0])
print(vars(__main__) is globals(), sorted(globals().keys() - {"__annotations__"}))
"""


def test_a_script_sees_what_it_sees_under_python(capsys):
    Path("s.py").write_text(SELF_PORTRAIT, "cp1251")
    command = ["./s.py", "--", "--max", "--json", "-h"]
    expected = subprocess.check_output([sys.executable, *command], text=True)
    main(["run", *command])
    assert capsys.readouterr().out == expected.replace("/./", "/")


def test_a_folder_runs_its_main_module():
    Path("tool").mkdir()
    Path("tool/__main__.py").write_text(PRELUDE + "launch()")
    assert main(["run", "tool"]) == 1


@pytest.mark.parametrize("content", ["print('my work')", '{"lr": 0.1}', '["redlab-run"]', "{"])
def test_someone_elses_file_is_refused_before_the_script_runs(content, capsys):
    Path("mine").write_text(content)
    Path("link").symlink_to("mine")
    assert [run("open('ran', 'w')", target) for target in ("mine", "link")] == [2, 2]
    assert "replaces only its own" in capsys.readouterr().err
    assert Path("mine").read_text() == content and not Path("ran").exists()


@pytest.mark.parametrize("target", [".", "s.py/r.json", "loop", "/dev/fd/999"])
def test_a_place_that_cannot_be_written_is_refused_before_the_script_runs(target):
    Path("loop").symlink_to("loop")
    assert run("open('ran', 'w')", target) == 2 and not Path("ran").exists()


def test_a_file_that_the_script_wrote_is_kept():
    assert run("with open('r.json', 'w') as file: file.write('mine')") == 2
    assert Path("r.json").read_text() == "mine"


def test_a_report_is_replaced_through_links():
    Path("r.json").touch(0o600)
    Path("link").symlink_to("r.json")
    run("", "link")
    assert Path("link").is_symlink() and Path("r.json").stat().st_mode & 0o777 == 0o600
    Path("twin").hardlink_to("r.json")
    run("launch()", "twin")
    assert saved() == ["error"]


def test_a_named_pipe_is_written_to():
    os.mkfifo("pipe")
    with ThreadPoolExecutor(1) as pool:
        verdicts = pool.submit(saved, "pipe")
        run("launch()", "pipe")
    assert verdicts.result() == ["error"] and Path("pipe").is_fifo()


def test_standard_output_keeps_what_it_holds():
    Path("log").write_text("earlier\n")
    with open("log", "a") as log:
        run_apart("print('script')", "/dev/stdout", stdout=log)
    assert Path("log").read_text().startswith('earlier\nscript\n{\n "format": "redlab-run"')
