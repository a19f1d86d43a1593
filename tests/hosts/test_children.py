"""The launches of child processes are checked, and reported to the parent's blocks."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import redlab
from redlab import Report
from redlab.runtime.children import waiting
from redlab.runtime.children.family import FAMILY

KERNELS = """\
import multiprocessing, os, signal, subprocess, sys, time
from concurrent.futures import ProcessPoolExecutor
import numpy as np
from numba import cuda

@cuda.jit
def clash(x):
    x[0] = cuda.threadIdx.x

def launch(threads):
    clash[1, threads](np.zeros(1))

def die_in_a_launch():
    from redlab.hosts.numba import launches
    launches.launch = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
    launch(1)
"""
RACE = [sys.executable, "-W", "ignore", "-c", "import kernels; kernels.launch(2)"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("kernels.py").write_text(KERNELS)


def run(body, *flags):
    """The exit status, the verdicts and the messages of a script that begins with a clean launch."""
    main = textwrap.indent(f"launch(1)\n{textwrap.dedent(body)}", "    ")
    Path("s.py").write_text(f"{KERNELS}\nif __name__ == '__main__':\n{main}")
    command = [sys.executable, "-m", "redlab", "run", "--json", "r.json", *flags, "s.py"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    reports = Report.list_from_json(Path("r.json").read_text())
    return done.returncode, [report.verdict for report in reports], done.stderr


def test_every_way_to_start_a_worker_is_checked():
    status, verdicts, _ = run("""
        for method in ("fork", "spawn", "forkserver"):
            with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
                list(pool.map(launch, [1, 2]))
    """)
    assert (status, verdicts) == (1, ["clean"] + 3 * ["clean", "error"])


def test_children_that_launch_nothing_change_nothing():
    status, verdicts, said = run("""
        assert subprocess.run([sys.executable, "-c", "exit(4)"]).returncode == 4
        if os.fork() == 0:
            sys.exit(7)
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
        if os.fork():
            assert os.wait()[1] == 0
    """)
    assert (status, verdicts, said.count("checked")) == (0, ["clean"], 1)


def test_a_run_waits_for_a_grandchild_that_nobody_waits_for():
    status, verdicts, _ = run("""
        if os.fork() == 0:
            if os.fork() == 0:
                time.sleep(0.5)
                launch(2)
            os._exit(0)
        os.wait()
    """)
    assert (status, verdicts) == (1, ["clean", "error"])


def test_a_child_that_dies_in_a_launch_leaves_the_run_incomplete():
    body = """
        child = multiprocessing.get_context("fork").Process(target=die_in_a_launch)
        child.start()
        child.join()
    """
    status, verdicts, said = run(body, "--baseline", "known.json", "--update-baseline")
    assert (status, verdicts) == (3, ["clean", "incomplete"])
    assert "did not finish its launch" in said and not Path("known.json").exists()


def test_a_subprocess_has_each_blocks_options():
    with redlab.checking(ignore=["store-conflict"]) as outer, redlab.checking(seed=3) as inner:
        subprocess.run(RACE, check=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)})
    assert [(report.verdict, report.seed) for report in outer + inner] == [
        ("clean", 3),
        ("error", 3),
    ]


def test_a_child_with_a_block_of_its_own_reports_to_both():
    code = """if True:
        import redlab
        with redlab.checking() as reports:
            from kernels import cuda, launch
            launch(1)
        cuda.device_array(1).copy_to_host()
        assert len(reports) == 1
    """
    with redlab.checking() as reports:
        subprocess.run([sys.executable, "-c", code], check=True)
    assert [report.kinds for report in reports] == [["uninitialized"]]


def test_a_worker_serves_the_blocks_that_are_open():
    code = (
        "import kernels, sys\nfor line in sys.stdin: kernels.launch(int(line)); print(flush=True)"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    def launch(threads):
        print(threads, file=worker.stdin, flush=True)
        worker.stdout.readline()

    with redlab.checking() as first:
        worker = subprocess.Popen([sys.executable, "-c", code], text=True, **pipes)
        launch(1)
    with redlab.checking() as second:
        launch(2)
    assert "outlived the checking() block" in worker.communicate("1\n")[1]
    assert [[report.verdict for report in each] for each in (first, second)] == [
        ["clean"],
        ["error"],
    ]


def test_a_child_that_cannot_be_checked_is_incomplete():
    with redlab.checking() as reports:
        environment = os.environ | {"NUMBA_ENABLE_CUDASIM": "1"}
        subprocess.run(RACE, check=True, env=environment)
    assert [report.verdict for report in reports] == ["incomplete"]
    assert "cannot be checked" in str(reports[0])


def test_a_launch_that_stalls_past_the_block_is_incomplete(monkeypatch):
    monkeypatch.setattr(waiting, "IDLE_SECONDS", 0)
    code = """if True:
        import kernels
        from redlab.hosts.numba import launches
        launches.launch = lambda *_, **__: input("launching\\n")
        kernels.launch(1)
    """
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with redlab.checking() as reports:
        child = subprocess.Popen([sys.executable, "-c", code], **pipes)
        child.stdout.readline()
    child.communicate()
    assert [report.verdict for report in reports] == ["incomplete"]


def test_a_child_sees_its_own_path_and_sitecustomize(monkeypatch, tmp_path):
    Path("sitecustomize.py").write_text("print('customized')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    command = [sys.executable, "-c", "import sys; print(sys.path, 'redlab' in sys.modules)"]
    environment = dict(os.environ)
    with redlab.checking():
        inside = subprocess.check_output(command)
        mailbox = FAMILY.own.folder
    assert inside == subprocess.check_output(command) and inside.startswith(b"customized")
    assert os.environ == environment and not mailbox.exists()
