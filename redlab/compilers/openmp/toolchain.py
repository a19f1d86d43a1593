"""Find the user's flang or clang, and have it compile a file's target regions to LLVM IR."""

import functools
import glob
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from redlab._support.source_text import SourceText
from redlab.compilers.cpp.request import Flags
from redlab.compilers.openmp import device_runtime
from redlab.compilers.openmp.programs import Failure, run
from redlab.compilers.openmp.suffixes import CPP_SUFFIXES, FIXED_FORM_SUFFIXES, FORTRAN_SUFFIXES
from redlab.errors import CompileError, RedlabError

SUPPORT = Path(__file__).with_name("support")
# Targets, as a triple and a processor. For an older GPU, the PTX is retargeted.
NVIDIA = "nvptx64-nvidia-cuda", "sm_80"
AMD = "amdgcn-amd-amdhsa", "gfx90a"

_FOLDERS = ("/usr/lib/llvm-*/bin", "/usr/lib64/llvm*/bin", "/opt/homebrew/opt/llvm*/bin")


@dataclass(frozen=True)
class Compiler:
    name: str  # "flang" or "clang"
    path: Path
    version: str

    @property
    def bin_folder(self) -> Path:
        """The folder that has the other tools of this compiler's LLVM."""
        return self.path.resolve().parent

    @property
    def has_runtime(self) -> bool:
        is_pinned = self.version.startswith(f"{device_runtime.MAJOR_VERSION}.")
        return is_pinned or device_runtime.own_runtime(self.bin_folder) is not None

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


def suffix_of(source: SourceText) -> str:
    """The suffix that gives a source's language.

    Text with no file and no suffix is free-form Fortran if it has Fortran's directives, and
    otherwise C.
    """
    if source.suffix:
        return source.suffix
    if source.path is None:
        return ".f90" if re.search(r"^\s*!\$omp", source.text, re.I | re.M) else ".c"
    suffix = source.path.suffix.lower()
    if suffix not in (*FORTRAN_SUFFIXES, ".c", *CPP_SUFFIXES):
        raise RedlabError(
            f"cannot tell the language of {source.path}: it must end in .c, .cpp,"
            f" or one of Fortran's suffixes ({', '.join(FORTRAN_SUFFIXES)})"
        )
    return suffix


def compiler_name(source: SourceText) -> str:
    return "flang" if suffix_of(source) in FORTRAN_SUFFIXES else "clang"


def find_compiler(name: str, named: str | os.PathLike[str] | None = None) -> Compiler:
    """The flang or clang that is named here or in the environment.

    If none is named, it is the first installed one for which there is a device runtime.
    """
    variable = f"REDLAB_{name.upper()}"
    advice = (
        f"install it (Debian and Ubuntu: apt install {name}-22; conda-forge: {name}=22),"
        f" or name it with compiler= or {variable}"
    )
    if named := named or os.environ.get(variable, "").strip():
        start = Path(named).expanduser()
        places = (start, start / name, start / "bin" / name)
        if path := next(filter(None, map(shutil.which, map(str, places))), None):
            return _compiler_at(name, os.path.abspath(path))
        raise CompileError(f"there is no {name} at {named}: {advice}")
    others = []
    for compiler in _installed(name):
        if compiler.has_runtime:
            return compiler
        others.append(compiler)
    if not others:
        raise CompileError(f"{name} was not found: {advice}")
    return others[0]


def _installed(name: str) -> Iterator[Compiler]:
    """The installed compilers: the one on PATH, then those with a version in their path, newest first."""
    patterns = [
        os.path.join(glob.escape(folder), f"{name}-[0-9]*") for folder in os.get_exec_path()
    ]
    patterns += [f"{folder}/{name}" for folder in _FOLDERS]
    versioned = [path for pattern in patterns for path in glob.glob(pattern)]
    versioned.sort(key=lambda path: -int(re.findall(r"\d+", f"0 {path}")[-1]))
    for path in filter(None, map(shutil.which, [name, *versioned])):
        try:
            yield _compiler_at(name, os.path.abspath(path))
        except CompileError:
            continue


@functools.cache
def _compiler_at(name: str, path: str) -> Compiler:
    banner = run([path, "--version"])
    if not (version := re.search(rf"{name}(?:-new)? version (\d[\w.]*)", banner)):
        raise CompileError(f"{path} is not LLVM's {name}: it says {banner.strip()[:80]!r}")
    return Compiler(name, Path(path), version[1])


def level_of(flags: Flags) -> int:
    """The level of optimisation, from 0 to 3. As on a command line, the last option wins."""
    levels = [option[2:] for option in flags.others if re.fullmatch(r"-O(\d|fast|[szg]?)", option)]
    level = levels[-1] if levels else "2"
    return min(int(level), 3) if level.isdigit() else {"fast": 3, "g": 1, "": 1}.get(level, 2)


def emit_ir(
    compiler: Compiler,
    source: SourceText,
    flags: Flags,
    *,
    describes_variables: bool = False,
    target: tuple[str, str] = NVIDIA,
    extra: Sequence[str] = (),
) -> str:
    """The LLVM IR of a file's device code, with line numbers.

    With `describes_variables` it is unoptimised, and has all debug information.
    """
    home = (
        os.path.dirname(os.path.abspath(source.path.expanduser())) if source.path else os.getcwd()
    )
    own = [f"-I{folder}" for folder in (home, *flags.folders)]
    own += [*flags.macros, *(word for file in flags.forced_includes for word in ("-include", file))]
    own += [*flags.others, f"-O{0 if describes_variables else level_of(flags)}", *extra]
    options = _flang_options if compiler.name == "flang" else _clang_options
    with tempfile.TemporaryDirectory() as made:
        folder = os.path.realpath(made)
        copy = write_copy(compiler, source, Path(folder))
        command = [
            str(compiler.path),
            *options(target, describes_variables),
            *own,
            copy.name,
            "-o",
            "-",
        ]
        try:
            return run(command, folder).replace(f'directory: "{folder}"', 'directory: ""')
        except Failure as failure:
            raise CompileError(failure_text(compiler, source, copy, str(failure))) from None


def write_copy(compiler: Compiler, source: SourceText, folder: Path) -> Path:
    """A copy is compiled, since the file may be in any encoding, and flang leaves modules behind."""
    suffix = suffix_of(source)
    copy = folder / f"input{'.f' if suffix in FIXED_FORM_SUFFIXES else suffix}"
    copy.write_text(
        f'#line 1 "{_told_name(compiler, source)}"\n{source.text}\n', "utf-8", "replace"
    )
    if source.path is None:
        # Unless clang finds a file of this name, it names a region by the copy's line.
        Path(folder, source.name).touch()
    return copy


def _told_name(compiler: Compiler, source: SourceText) -> str:
    if compiler.name == "flang":
        # It would join a relative name to its folder's, and its output would differ each time.
        return quotable(os.path.join("/", source.name))
    return _escaped(source.name)


def preprocess(clang: Compiler, source: SourceText, flags: Flags) -> str:
    """The preprocessed source, in which the macros in directives are expanded too."""
    return emit_ir(clang, source, flags, extra=["-E"])


def quotable(name: str) -> str:
    """A file's name as flang is told it, since it knows no escapes in `#line`."""
    return re.sub(r'["\\\n]', "_", name)


def _escaped(name: str) -> str:
    return name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def describe(compiler: Compiler, source: SourceText, flags: Flags) -> tuple[str, str]:
    """The IR with all debug information, and the MLIR that flang made it from ("" for clang)."""
    if compiler.name != "flang":
        return emit_ir(compiler, source, flags, describes_variables=True), ""
    return emit_ir_and_mlir(compiler, source, flags, describes_variables=True)


def emit_ir_and_mlir(
    flang: Compiler, source: SourceText, flags: Flags, extra: Sequence[str] = (), **options: Any
) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        ir = emit_ir(flang, source, flags, extra=[*extra, f"-save-temps={folder}"], **options)
        saved = Path(folder, "input-llvmir.mlir")
        return ir, saved.read_text("utf-8", "replace") if saved.is_file() else ""


def _flang_options(target: tuple[str, str], describes_variables: bool) -> list[str]:
    """The options that call flang's front end itself. Its driver would look for a linker."""
    triple, processor = target
    options = ["-fc1", "-triple", triple, "-target-cpu", processor, "-cpp", "-emit-llvm"]
    detail = "standalone" if describes_variables else "line-tables-only"
    return [*options, "-fopenmp", "-fopenmp-is-target-device", f"-debug-info-kind={detail}"]


def _clang_options(target: tuple[str, str], describes_variables: bool) -> list[str]:
    options = ["-fopenmp", f"--offload-arch={target[1]}", "--offload-device-only", "-nogpulib"]
    options += ["-S", "-emit-llvm", "-idirafter", str(SUPPORT)]
    if target == NVIDIA:  # a clang that finds no CUDA may assume a PTX too old for this GPU
        options.append("--cuda-feature=+ptx78")
    return [*options, "-g" if describes_variables else "-gline-tables-only"]


def failure_text(compiler: Compiler, source: SourceText, copy: Path, log: str) -> str:
    log = log.replace(_told_name(compiler, source), source.name)

    # Where the compiler names the copy after all, its lines are one further down.
    def place(match: re.Match[str]) -> str:
        return source.name + (f":{int(match[1]) - 1}" if match[1] else "")

    log = re.sub(rf"(?:{re.escape(str(copy.parent))}/|\./)?\b{copy.name}(?::(\d+))?", place, log)
    advice = ""
    if module := re.search(r"Cannot (?:parse|read) module file for module '(\w+)'", log):
        advice = (
            f"compile the module {module[1]} with flang, and pass the folder of its .mod with -I"
        )
    elif re.search(r"file not found|(#include|INCLUDE): .*not found", log):
        advice = "pass the folder that holds that file with -I"
    elif re.search(r"#error|(undeclared identifier|declared for) '[A-Z][A-Z0-9_]*'", log):
        advice = "if the project's build defines macros, pass them with -D NAME=VALUE"
    ending = f"\nhelp: {advice}" if advice else ""
    return f"{source.name} does not compile with {compiler}:\n{log}{ending}"
