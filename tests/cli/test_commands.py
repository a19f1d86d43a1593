import io
import json
import sys

import pytest

from redlab import Report
from redlab._support.bundle import COMPILER_OUTPUT, DATA
from redlab.cli import main
from redlab.model.options import Options
from tests.support import kernel_text

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")

TREE = [str(DATA / "examples" / "tree_sum.py"), "-a", "f32[n]", "-a", "f32[blocks]=0"]
SCRIPT = """
import sys
import numpy as np
from numba import cuda

@cuda.jit
def count(x):
    x[0] += 1

if __name__ == "__main__":
    count[int(sys.argv[1]), 1](np.zeros(1))
    assert len(sys.argv) == 2
"""


def test_check_gives_its_verdict_as_a_status(capsys):
    assert main(["check", *TREE, "--block", "64"]) == 0
    assert main(["check", *TREE, "--block", "64", "--max-steps", "9"]) == 3
    capsys.readouterr()
    assert main(["check", *TREE, "--block", "48", "--json"]) == 1
    assert Report.from_json(capsys.readouterr().out).kinds == ["uninitialized"]


def test_check_takes_cuda_and_ptx(tmp_path, capsys):
    (tmp_path / "à b.cu").write_text(
        "__global__ void fill(float *out, int n) { out[n] = 1; }", encoding="utf-16"
    )
    assert main(["check", str(tmp_path / "à b.cu"), "-a", "f32[4]", "-a", "4"]) == 1
    assert "à b.cu:1   __global__ void fill" in capsys.readouterr().out
    (tmp_path / "k.ptx").write_text(kernel_text("st.global.u32 [%at], 1;"))
    assert main(["check", str(tmp_path / "k.ptx"), "-a", "i32[threads]", "-a", "0"]) == 0


def test_check_takes_mlir(mlir_opt, capsys):
    arguments = ["--entry", "loop_race", "--block", "64", "-a", "i32[8x64]"]
    path = COMPILER_OUTPUT / "new-bugs" / "inputs" / "loop_race.mlir"
    assert main(["check", str(path), *arguments]) == 1
    assert "gpu.all_reduce add" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["check", "missing.ptx"], "no such file"),
        (["check", *TREE, "--entry", "other"], "choose one of: tree_sum"),
        (["check", *TREE, "--block", "33x33"], "1,089 threads"),
        (["check", TREE[0], "-a", "f33[4]", "-a", "1"], "unknown type 'f33'"),
        (["check", TREE[0], "-a", "f32[size]", "-a", "1"], "cannot read 'size'"),
        (["check", TREE[0]], "takes 2 arguments, not 0"),
        (["check", *TREE, "--block", "2,048"], "not 2048"),
        (["check", *TREE, "--grid", "1.024"], "point in 1.024 is ambiguous"),
        (["check", *TREE, "--schedules", "0"], "schedules must be from 1"),
        (["check", *TREE, "--max-steps", "many"], "--max-steps: the value must be an integer"),
        (["check", "\x1b[2J.ptx"], r"no such file: \x1b[2J.ptx"),
        (["run", "missing.py"], "no such file"),
        (["report", "-p", "shaeps", "96"], "did you mean 'shapes'"),
        (["report", "nothing"], "no such notebook"),
        (["frobnicate"], "invalid choice"),
    ],
)
def test_bad_input_is_one_message_and_status_2(arguments, problem, capsys):
    assert main(arguments) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert problem in message


def test_run_gives_the_exit_status_and_saves_the_reports(tmp_path):
    script = tmp_path / "script.py"
    stored = tmp_path / "reports.json"
    script.write_text(SCRIPT)
    assert main(["run", str(script), "1"]) == 0
    assert main(["run", "--json", str(stored), str(script), "2"]) == 1
    assert json.loads(stored.read_text())["reports"][0]["verdict"] == "error"
    assert main(["run", str(script), "0"]) == 2
    assert main(["run", str(script), "1", "and then the script fails"]) == 3


def test_options_reach_the_launch(tmp_path, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "redlab.hosts.numba.patches.launch_overload", lambda *args: seen.append(args[3])
    )
    (tmp_path / "script.py").write_text(SCRIPT)
    flags = ["--strict", "--schedules", "3", "--max-steps", "1,000"]
    main(["run", *flags, str(tmp_path / "script.py"), "1"])
    assert seen == [Options(strict=True, schedules=3, max_steps=1000)]


def test_a_comma_before_a_leading_zero_marks_thousands(capsys):
    assert main(["check", TREE[0], "--block", "1,024", "-a", "f32[1,024]", "-a", "f32[1]"]) == 0
    assert "block 1024," in capsys.readouterr().out


@pytest.mark.parametrize("command", ["check", "estimate"])
@pytest.mark.parametrize(
    ("flag", "value", "spellings"),
    [
        ("--grid", "16,384", "16384 for one size, or 16x384"),
        ("--block", "1,128", "1128 for one size, or 1x128"),
        ("--cluster", "2,100", "2100 for one size, or 2x100"),
        ("--arg", "f32[131,272]", "131272 for one size, or 131x272"),
        ("--symbol", "lut=f32[4,256]", "4256 for one size, or 4x256"),
    ],
)
def test_an_ambiguous_comma_is_refused(capsys, command, flag, value, spellings):
    assert main([command, *TREE, flag, value]) == 2
    assert spellings in capsys.readouterr().err


def test_control_characters_are_spelled_out(tmp_path, capsys):
    file = tmp_path / "a\x1b[8m\nb.py"
    file.write_text(
        "from numba import cuda\n@cuda.jit\ndef k(x):\n    print('\\x1b[1m')\n"
        "    x[0] = cuda.threadIdx.x  # \x1b[2J \x9b \x07 \u202e é\n"
    )
    assert main(["check", str(file), "-a", "f32[1]"]) == 1
    shown = capsys.readouterr().out
    assert shown.replace("\n", "").isprintable()
    assert r"# \x1b[2J \x9b \x07 \u202e é" in shown and r"\x1b[1m" in shown


def test_a_finding_can_be_shown_in_an_ascii_locale(tmp_path, monkeypatch):
    (tmp_path / "k.cu").write_text("__global__ void k(int *x) { *x = threadIdx.x; /* café */ }")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["check", str(tmp_path / "k.cu"), "-a", "i32[1]"]) == 1
    assert rb"caf\xe9" in sys.stdout.buffer.getvalue()


def test_init_keeps_edited_notebooks(tmp_path):
    (tmp_path / "00_tour.ipynb").write_text("mine")
    assert main(["init", str(tmp_path)]) == 0
    assert (tmp_path / "00_tour.ipynb").read_text() == "mine" and (
        tmp_path / "01_all_reduce.ipynb"
    ).exists()


def test_doctor_says_what_is_found_and_what_is_missing(capsys, monkeypatch):
    monkeypatch.setenv("REDLAB_MLIR_OPT", "nowhere")
    assert main(["doctor"]) == 0
    parts = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert (
        "found" in parts["NVVM"]
        and "missing" in parts["mlir-opt"]
        and "apt install" in parts["mlir-opt"]
    )
