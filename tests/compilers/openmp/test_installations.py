"""Finding the compilers, and finding or fetching the device runtime."""

import hashlib
import subprocess
import zipfile

import pytest

import redlab
from redlab.cli import main
from redlab.compilers.openmp import device_runtime as runtime
from redlab.compilers.openmp import programs, toolchain
from redlab.compilers.openmp.front_end import link_openmp
from redlab.errors import CompileError, RedlabError
from redlab.studies.shared import flang_output


@pytest.fixture
def index(tmp_path, monkeypatch):
    """An empty cache, and a folder that is all that pip can download from."""
    (tmp_path / "index").mkdir()
    monkeypatch.setenv("REDLAB_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "index"))
    monkeypatch.delenv(runtime.VARIABLE, raising=False)
    return tmp_path / "index"


def publish(index, content):
    with zipfile.ZipFile(index / "pyomp-0.6.0-py3-none-any.whl", "w") as wheel:
        for target in ("nvptx", "amdgpu"):
            wheel.writestr(f"numba/openmp/libs/openmp/lib/libomptarget-{target}.bc", content)
        about = "pyomp-0.6.0.dist-info"
        wheel.writestr(f"{about}/METADATA", "Metadata-Version: 2.1\nName: pyomp\nVersion: 0.6.0\n")
        wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")


def fake_compiler(path, banner):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\necho '{banner}'\n")
    path.chmod(0o755)
    return path


def test_fetching_takes_only_what_has_the_pinned_digest(index, monkeypatch, capsys):
    assert main(["fetch"]) == 2
    assert "could not fetch pyomp==0.6.0" in capsys.readouterr().err
    publish(index, b"bitcode")
    with pytest.raises(CompileError, match="has another"):
        runtime.fetch_runtime()
    assert not runtime.has_runtime()

    digest = hashlib.sha256(b"bitcode").hexdigest()
    monkeypatch.setattr(runtime, "_SHA256", {"nvptx": digest, "amdgpu": digest})
    path = runtime.require_runtime()
    assert path.read_bytes() == b"bitcode" and "fetching" in capsys.readouterr().err
    monkeypatch.setattr(runtime, "_download", None)
    assert main(["fetch"]) == 0 and str(path) in capsys.readouterr().out
    path.write_bytes(b"damaged")
    assert runtime.pinned_runtime() is None


def test_pip_that_hangs(index, monkeypatch):
    def hang(command, **options):
        raise subprocess.TimeoutExpired(command, 600)

    monkeypatch.setattr(subprocess, "run", hang)
    with pytest.raises(CompileError, match="pip did not finish"):
        runtime.fetch_runtime()


def test_a_named_runtime_comes_first_and_then_the_llvms_own(index, tmp_path, monkeypatch):
    own = tmp_path / "llvm/lib/nvptx64-nvidia-cuda/libomptarget-nvptx.bc"
    named = tmp_path / "libomptarget-nvptx.bc"
    own.parent.mkdir(parents=True)
    own.touch()
    assert runtime.require_runtime(tmp_path / "llvm/bin") == own
    assert runtime.version_of(own, 23) == 23
    monkeypatch.setenv(runtime.VARIABLE, str(tmp_path))
    with pytest.raises(CompileError, match="which is not a file"):
        runtime.require_runtime()
    named.touch()
    assert runtime.require_runtime(tmp_path / "llvm/bin") == named


def test_the_first_compiler_with_a_runtime_is_chosen(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("REDLAB_CLANG", raising=False)
    monkeypatch.setattr(toolchain, "_FOLDERS", ())
    with pytest.raises(CompileError, match="clang was not found: .*apt install clang-22"):
        toolchain.find_compiler("clang")
    fake_compiler(tmp_path / "clang", "clang version 14.0.6")
    assert toolchain.find_compiler("clang").version == "14.0.6"
    fake_compiler(tmp_path / "clang-24", "something else")
    fake_compiler(tmp_path / "clang-23", "clang version 23.1.0")
    fake_compiler(tmp_path / "clang-22", "Debian clang version 22.1.8 (1)")
    assert toolchain.find_compiler("clang").version == "22.1.8"
    monkeypatch.setenv("REDLAB_CLANG", "clang-23")
    assert toolchain.find_compiler("clang").version == "23.1.0"
    fake_compiler(tmp_path / "mine/bin/clang", "clang version 25.0.0git")
    assert str(toolchain.find_compiler("clang", tmp_path / "mine")) == "clang 25.0.0git"
    with pytest.raises(CompileError, match="is not LLVM's clang"):
        toolchain.find_compiler("clang", tmp_path / "clang-24")
    with pytest.raises(CompileError, match="there is no clang at"):
        toolchain.find_compiler("clang", tmp_path / "nowhere")


def test_doctor_says_what_to_do(index, monkeypatch, capsys):
    monkeypatch.setenv("REDLAB_FLANG", "nowhere")
    assert main(["doctor"]) == 0
    parts = {line.split()[0]: line for line in capsys.readouterr().out.splitlines()}
    assert "missing" in parts["OpenMP"] and "redlab fetch" in parts["OpenMP"]
    assert "missing" in parts["flang"] and "apt install flang-22" in parts["flang"]


def test_a_program_that_crashes_hangs_or_is_absent_is_an_error_that_says_so(monkeypatch):
    with pytest.raises(programs.Failure, match="^oops\nthe compiler crashed$"):
        programs.run(["sh", "-c", "printf 'oops\nStack dump:\n#0' >&2; exit 1"])
    with pytest.raises(programs.Failure, match="40\n... and 60 more lines$"):
        programs.run(["sh", "-c", "seq 100 >&2; exit 1"])
    with pytest.raises(CompileError, match="cannot run"):
        programs.run(["/no/such/program"])
    monkeypatch.setattr(programs, "TIMEOUT_SECONDS", 0.01)
    with pytest.raises(CompileError, match="did not finish"):
        programs.run(["sleep", "5"])


def test_ir_that_the_runtime_does_not_fit_is_refused(device_runtime):
    ir = flang_output.ir("one_element", flang_output.AFTER)
    newer = ir.replace("__kmpc_nvptx_teams_reduce_nowait_v2", "__kmpc_newer")
    with pytest.raises(CompileError, match="calls __kmpc_newer, which the device runtime"):
        link_openmp(newer, level=0)
    with pytest.raises(
        CompileError, match="llvmlite's LLVM 22 cannot read[^$]*of one LLVM version"
    ):
        link_openmp(ir.replace("version 22.", "version 25.") + "new syntax\n")


def test_a_missing_file_or_one_of_unknown_language_is_refused(tmp_path):
    (tmp_path / "a.txt").write_text("")
    with pytest.raises(RedlabError, match="cannot tell the language"):
        redlab.compile_openmp(tmp_path / "a.txt")
    with pytest.raises(RedlabError, match="no such file"):
        redlab.compile_openmp(tmp_path / "a.f90")
