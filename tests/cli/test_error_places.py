"""A typo is reported against the file and line that have it, also if that file is imported."""

import re

import pytest

from redlab import RedlabError
from redlab.cli import main
from redlab.studies.your_kernel.loading import load_version
from redlab.studies.your_kernel.versions import VersionParameters

MAIN = """import numpy as np
from numba import cuda
from typo_helper import twice
@cuda.jit
def kernel(x, out):
    out[0] = twice(x[0])
def reduction(x, block):
    kernel[1, block](x, np.zeros(1, np.float32))
"""
DEVICE = "@cuda.jit(device=True)\ndef twice(v):\n    return {}\n"
# The helper's text from its line 21 on, the line at fault, and a word of the cause
TYPOS = {
    "syntax": ("def twice(v)\n    return v\n", 21, "SyntaxError"),
    "name at import": ("@cdua.jit\ndef twice(v):\n    return v\n", 21, "cdua"),
    "module": ("import nupmy\n", 21, "nupmy"),
    "name in a device function": (DEVICE.format("2 * vv"), 23, "'vv'"),
    "attribute of a module": (DEVICE.format("cuda.thredIdx.x"), 23, "thredIdx"),
    "attribute of a value": (DEVICE.format("v.shpe"), 23, "shpe"),
    "type": (DEVICE.format("v[0]"), 23, "getitem"),
}


def check(file, capsys):
    assert main(["check", str(file), "--block", "32", "-a", "f32[1]", "-a", "f32[1]"]) != 0
    return capsys.readouterr().err


@pytest.mark.parametrize("typo", TYPOS)
def test_a_typo_in_an_imported_file(typo, tmp_path, capsys):
    text, line, cause = TYPOS[typo]
    (tmp_path / "typo_helper.py").write_text("from numba import cuda" + "\n" * 20 + text)
    file = tmp_path / "main.py"
    file.write_text(MAIN)
    messages = [check(file, capsys)]
    for entry in ("kernel", "reduction"):
        source = VersionParameters(file, entry, "f32[n] f32[1]")
        with pytest.raises(RedlabError) as caught:
            load_version(source, "sum", "float32").sweep([(32, 1, 1)])
        messages.append(str(caught.value))
    for message in messages:
        assert re.search(r"(\w+)\.py(?::|, line )(\d+)", message).groups() == (
            "typo_helper",
            str(line),
        )
        assert cause in message and "x1b" not in message


def test_a_typo_in_the_file_itself(tmp_path, capsys):
    (tmp_path / "main.py").write_text("import json\n\njson.loads('{')\n")
    assert "main.py, line 3: JSONDecodeError" in check(tmp_path / "main.py", capsys)


def test_a_fault_that_python_gives_no_line_is_said_without_one(tmp_path, capsys):
    (tmp_path / "main.py").write_text("length = 1  # of each row\n" * 40 + "end = '\0'\n")
    message = check(tmp_path / "main.py", capsys)
    assert "null bytes" in message and "None" not in message


def test_a_typo_in_a_file_that_a_host_function_imports_late(tmp_path):
    (tmp_path / "late_helper.py").write_text("\n\ndef twice(v)\n")
    (tmp_path / "main.py").write_text("def reduction(x, block):\n    import late_helper\n")
    version = load_version(VersionParameters(tmp_path / "main.py"), "sum", "float32")
    with pytest.raises(RedlabError, match="SyntaxError at late_helper.py:3"):
        version.sweep([(size, 1, 1) for size in range(1, 257)])


def test_a_typo_in_an_included_header(tmp_path, capsys):
    (tmp_path / "twice.cuh").write_text("\n\n__device__ float twice(float v) { return 2 * vv; }\n")
    file = tmp_path / "main.cu"
    file.write_text(
        '#include "twice.cuh"\n__global__ void k(float *x, float *y) { *y = twice(*x); }'
    )
    assert "twice.cuh(3): error" in check(file, capsys)
    version = load_version(VersionParameters(file, None, "f32[n] f32[1]"), "sum", None)
    with pytest.raises(RedlabError, match=r"twice.cuh\(3\): error"):
        version.sweep([(32, 1, 1)])
