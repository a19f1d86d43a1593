"""A build of LLVM that the user names by a path: its tools, or its MLIR Python bindings."""

import functools
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from redlab.errors import CompileError, RedlabError

TIMEOUT_SECONDS = 120

_TOOL_NAMES = ("mlir-opt", "mlir-translate", "flang", "clang", "llc")
_TOOL = re.compile(rf"({'|'.join(_TOOL_NAMES)})(-\d+)?")
_BINDINGS = ("_mlir_libs", "*/_mlir_libs", "*/*/_mlir_libs", "*/*/*/_mlir_libs")
_BINDINGS_SCRIPT = Path(__file__).with_name("bindings_process.py")
# `redlab report` gives every notebook the parameter `compiler`, and these are meant for the campaign.
_CAMPAIGN_CHOICES = ("auto", "mlir", "numba")
_FORMS = "a bin folder, a tool in it such as mlir-opt, or an unpacked wheel with MLIR's bindings"


class Refusal(CompileError):
    """The compiler ran, and reported an error in its input. `diagnostic` is what it printed."""

    def __init__(self, message: str, diagnostic: str = "") -> None:
        super().__init__(message)
        self.diagnostic = diagnostic


@dataclass(frozen=True)
class Build:
    folder: Path  # of the tools, or of the Python package that holds `_mlir_libs`
    suffix: str = ""  # of the tools' names, as in mlir-opt-23
    has_bindings: bool = False

    def tool(self, name: str) -> str:
        if found := shutil.which(self.folder / f"{name}{self.suffix}"):
            return str(found)
        raise CompileError(f"{self.folder} has no {name}{self.suffix}")

    @functools.cached_property
    def version(self) -> str:
        """The version, such as "LLVM 22.1.8". Bindings have theirs only in their libraries' names."""
        if self.has_bindings:
            names = " ".join(sorted(os.listdir(self.folder / "_mlir_libs")))
            match = re.search(r"\.(\d\d\.\d[\d.]*(?:git)?)", names)
        else:
            match = re.search(r"version (\S+)", _run([_tools_in(self)[0], "--version"], ""))
        return f"LLVM {match[1].rstrip('.') if match else 'of unknown version'}"

    def run_passes(self, mlir: str, passes: str) -> str:
        """Transform MLIR as `mlir-opt --pass-pipeline=builtin.module(PASSES)` does."""
        pipeline = f"builtin.module({passes})"
        if self.has_bindings:
            return self._run_bindings(pipeline, mlir)
        return _run([self.tool("mlir-opt"), f"--pass-pipeline={pipeline}"], mlir)

    def to_llvm_ir(self, mlir: str) -> str:
        """Translate MLIR as `mlir-translate --mlir-to-llvmir` does."""
        if self.has_bindings:
            return self._run_bindings("llvmir", mlir)
        return _run([self.tool("mlir-translate"), "--mlir-to-llvmir"], mlir)

    def to_ptx(self, mlir: str, passes: str = "", *, has_redux: bool = True) -> str:
        """The PTX of a `gpu.module`, after `passes`. A memref parameter is a bare pointer."""
        options = f"has-redux={int(has_redux)} use-bare-ptr-memref-call-conv=1"
        lowering = (
            "convert-scf-to-cf",
            f"gpu.module(convert-gpu-to-nvvm{{{options}}})",
            "reconcile-unrealized-casts",
            "nvvm-attach-target{chip=sm_80 features=+ptx78}",
            "gpu-module-to-binary{format=isa}",
        )
        lowered = self.run_passes(mlir, ",".join(filter(None, (passes, *lowering))))
        if not (assembly := re.search(r'assembly = "([^"]*)"', lowered)):
            raise CompileError(f"{self.version} made no PTX")
        ptx = assembly[1].removesuffix(r"\00")  # LLVM 20 ends it with a NUL
        return ptx.replace(r"\0A", "\n").replace(r"\09", "\t").replace(r"\22", '"')

    def _run_bindings(self, action: str, mlir: str) -> str:
        # -P keeps the script's folder, which has a package named mlir too, off the search path.
        return _run([sys.executable, "-P", str(_BINDINGS_SCRIPT), str(self.folder), action], mlir)


def find_build(path: Any) -> Build | None:
    """The build at `path`, which is a notebook's parameter. None or empty text names none."""
    if isinstance(path, Build):  # the notebook's cell is run again
        return path
    if path is not None and not isinstance(path, str | os.PathLike):
        raise RedlabError(f"compiler must be the path of {_FORMS}, not {path!r:.60}")
    text = os.fspath(path or "").strip().strip("\"'")
    if not text or text.lower() in _CAMPAIGN_CHOICES:
        return None
    place = Path(os.path.expanduser(text))
    if not os.path.exists(place):
        place = Path(shutil.which(text) or place)
    if not os.path.exists(place):
        raise RedlabError(f"there is no compiler at {text}; give {_FORMS}")
    place = place.absolute()
    if place.is_file() and (name := _TOOL.fullmatch(place.name)):
        candidates = [Build(place.parent, name[2] or "")]
    else:
        candidates = [Build(place), Build(place / "bin")]
    for build in candidates:
        if _tools_in(build):
            return build
    for pattern in _BINDINGS:
        if found := sorted(place.glob(pattern)):
            return Build(found[0].parent, has_bindings=True)
    raise RedlabError(f"{text} is not {_FORMS}")


def _tools_in(build: Build) -> list[str]:
    paths = (build.folder / f"{name}{build.suffix}" for name in _TOOL_NAMES)
    return [str(path) for path in paths if shutil.which(path)]


def _run(command: list[str], text: str) -> str:
    try:
        done = subprocess.run(
            command,
            input=text,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CompileError(f"{command[0]} did not run to its end: {error}") from None
    if done.returncode == -signal.SIGINT:  # Ctrl-C reaches the whole process group
        raise KeyboardInterrupt
    # "not yet implemented" is an error that does not fail its pass.
    errors = re.findall(r"\berror: (.*)", done.stderr)
    if errors and done.returncode in (0, 1):
        raise Refusal(f"the compiler refused its input: {errors[0][:400]}", "\n".join(errors))
    if done.returncode:
        said = done.stderr.strip().rpartition("\n")[2][:400]
        raise CompileError(f"the compiler ended with status {done.returncode}: {said}")
    return done.stdout
