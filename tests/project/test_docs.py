"""The examples in the README and docs/ run, and print what their page says."""

import linecache
import re
import runpy
import shlex
from pathlib import Path

import pytest

from redlab.cli import main
from redlab.model.kinds import KINDS
from tests.project.pages import DOCS, PAGES, ROOT, examples, name_of, read


def written_in(language):
    return [
        pytest.param(example, id=f"{name_of(page)}-{number}")
        for page in PAGES
        for number, example in enumerate(examples(read(page)))
        if example.language == language
    ]


def run(command):
    program, *arguments = shlex.split(command)
    assert program == "redlab"
    return main(arguments)


@pytest.mark.parametrize("example", written_in("python"))
def test_python_examples_print_what_is_shown(example, tmp_path, monkeypatch, capsys, request):
    if "compile_mlir" in example.code:
        request.getfixturevalue("mlir_opt")
    if "compile_openmp" in example.code:
        request.getfixturevalue("openmp_compilers")
    extras = r"^(?:import|from) (triton|torch|cupy|numba_cuda_mlir)\b"
    for extra in re.findall(extras, example.code, re.MULTILINE):
        pytest.importorskip(extra)
    monkeypatch.chdir(tmp_path)
    Path("example.py").write_text(example.code)
    linecache.cache.pop("example.py", None)  # which has the last example's lines
    runpy.run_path("example.py")
    assert capsys.readouterr().out == example.shown


@pytest.mark.parametrize("example", written_in("cuda"))
def test_cuda_examples_print_what_is_shown(example, tmp_path, monkeypatch, capfd):
    """The first line of each is a comment with the command that checks it."""
    monkeypatch.chdir(tmp_path)
    Path("example.cu").write_text(example.code)
    run(example.code.splitlines()[0].removeprefix("//"))
    assert "".join(capfd.readouterr()) == example.shown


@pytest.mark.parametrize("example", written_in("sh"))
def test_commands_succeed(example, monkeypatch, request):
    if re.search(r"\.(c|f90) ", example.code):
        request.getfixturevalue("openmp_compilers")
    monkeypatch.chdir(ROOT)
    assert run(example.code) == 0


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_finding_has_a_broken_and_a_fixed_example(kind):
    """This reads what the page shows. The tests above compare that with what redlab prints."""
    sections = re.split(r"^#+ ", read(DOCS / "reference" / "findings.md"), flags=re.MULTILINE)
    (section,) = (section for section in sections if section.startswith(f"`{kind}`\n"))
    broken, fixed = examples(section)
    assert broken.language == fixed.language and broken.language in ("python", "cuda")
    assert set(re.findall(r"^(?:error|warning)\[(.*?)\]", broken.shown, re.MULTILINE)) == {kind}
    assert re.fullmatch(
        r"(clean: .*: no findings|redlab: 1 launch checked: 1 clean)\n", fixed.shown
    )
