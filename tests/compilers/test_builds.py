import pytest

from redlab.compilers.builds import Build, Refusal, find_build
from redlab.errors import CompileError, RedlabError


def write_tool(path, script="echo LLVM version 25.1.0"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("form", ["{}", "{}/bin", "{}/bin/mlir-opt", ' "{}/bin/" ', "~"])
def test_a_build_is_found_from_any_of_its_paths(form, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "my llvm"))
    tool = write_tool(tmp_path / "my llvm" / "bin" / "mlir-opt")
    build = find_build(form.format(tmp_path / "my llvm"))
    assert (build.tool("mlir-opt"), build.version) == (str(tool), "LLVM 25.1.0")
    assert find_build(build) is build
    with pytest.raises(CompileError, match="has no flang"):
        build.tool("flang")


def test_a_versioned_name_finds_its_own_siblings(tmp_path, monkeypatch):
    for name in ("mlir-opt-25", "flang-25", "flang"):
        write_tool(tmp_path / name)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_build("mlir-opt-25").tool("flang") == str(tmp_path / "flang-25")


def test_bindings_are_found_in_an_unpacked_wheel(tmp_path):
    (tmp_path / "dsl" / "_mlir" / "_mlir_libs").mkdir(parents=True)
    build = find_build(tmp_path)
    assert build == Build(tmp_path / "dsl" / "_mlir", has_bindings=True)
    assert build.version == "LLVM of unknown version"
    with pytest.raises(CompileError, match="status 1: ModuleNotFoundError"):
        build.run_passes("", "cse")


def test_no_path_gives_no_build_and_a_wrong_path_is_refused(tmp_path):
    assert [find_build(nothing) for nothing in (None, "", "  ", "Numba")] == [None] * 4
    wrong = {tmp_path / "gone": "there is no compiler at", tmp_path: "is not a bin", 23: "must be"}
    for path, message in wrong.items():
        with pytest.raises(RedlabError, match=message):
            find_build(path)


@pytest.mark.parametrize(
    ("script", "kind", "message"),
    [
        ("echo 'x:1: error: not yet implemented' >&2", Refusal, "input: not yet implemented"),
        ("echo 'x:1: error: failed' >&2; exit 1", Refusal, "input: failed"),
        ("echo 'error: a crash' >&2; exit 134", CompileError, "status 134"),
        ("true", CompileError, "made no PTX"),
    ],
)
def test_a_refusal_is_told_from_a_crash(script, kind, message, tmp_path):
    with pytest.raises(CompileError, match=message) as caught:
        find_build(write_tool(tmp_path / "mlir-opt", script)).to_ptx("")
    assert caught.type is kind


def test_ptx_is_unescaped_and_loses_its_terminator(tmp_path):
    tool = write_tool(tmp_path / "mlir-opt", r"""printf %s 'assembly = "a\09\22b\22\0A\00"'""")
    assert find_build(tool).to_ptx("") == 'a\t"b"\n'
