"""nvcc, which takes a whole file. It uses a host compiler to preprocess, and runs no host code."""

import functools
import os
import re
import shutil
import subprocess
import tempfile
from importlib import metadata
from pathlib import Path

from redlab._support.source_text import SourceText
from redlab.compilers.cpp.request import Compiled, CppRefusal, Flags, Request
from redlab.errors import CompileError
from redlab.model.gpus import DEFAULT_GPU
from redlab.ptx.locations import file_directive_text

# The variables that change what nvcc or the host compiler does
ENVIRONMENT = ("CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")

# These options make nvcc accept more code and change none, and most projects' builds pass them.
LENIENT = ("--expt-relaxed-constexpr", "--extended-lambda", "--disable-warnings")
_INSTANCE = "redlab_chosen_instance"
_INSTANCE_POINTER = re.compile(rf"^.*\b{_INSTANCE} = ([\w$]+);$", re.MULTILINE)


def find_nvcc() -> str:
    """The path of the nvcc that REDLAB_NVCC names, or else of the one that pip installed.

    The one on PATH is never taken, since its version may not match the other compilers and the
    headers.
    """
    if chosen := os.environ.get("REDLAB_NVCC"):
        if found := shutil.which(os.path.expanduser(chosen)):
            return os.path.abspath(found)
        raise CompileError(f"REDLAB_NVCC is {chosen!r}, which is no program; correct or unset it")
    if (installed := _installed_nvcc()) and os.path.isfile(installed):
        return installed
    raise CompileError(
        f"nvcc is not installed; run: pip install {toolkit_requirement('crt')}"
        f" 'nvidia-cuda-nvcc=={_series()}.*' (or set REDLAB_NVCC to a CUDA toolkit's nvcc)"
    )


@functools.cache
def _installed_nvcc() -> str | None:
    try:
        files = metadata.files("nvidia-cuda-nvcc") or []
    except metadata.PackageNotFoundError:
        return None
    programs = (file for file in files if file.match("nvidia/*/bin/*"))
    return next((str(f.locate()) for f in programs if f.name in ("nvcc", "nvcc.exe")), None)


def toolkit_requirement(part: str) -> str:
    """What to tell pip for one more part of the toolkit, in the version that is installed."""
    return f"'cuda-toolkit[{part}]=={_toolkit_version() or '13.*'}'"


def _series() -> str:
    return ".".join((_toolkit_version() or "13").split(".")[:2])


def _toolkit_version() -> str | None:
    try:
        return metadata.version("cuda-toolkit")
    except metadata.PackageNotFoundError:
        return None


def find_host_compiler(chosen: str | None = None) -> str:
    if chosen := chosen or os.environ.get("NVCC_CCBIN"):
        if found := (chosen if os.path.isdir(chosen) else shutil.which(chosen)):
            return os.path.abspath(found)
        raise CompileError(f"the host compiler {chosen!r} (from -ccbin or NVCC_CCBIN) is missing")
    for name in ("g++", "clang++", "c++"):
        if found := shutil.which(name):
            return os.path.abspath(found)
    raise CompileError(
        "nvcc needs a host C++ compiler, and neither g++ nor clang++ is on PATH;"
        " install one (Debian: apt install g++), or name yours in NVCC_CCBIN"
    )


def host_compiler_program() -> str:
    """The host compiler itself, where NVCC_CCBIN may name only its folder."""
    compiler = find_host_compiler()
    return os.path.join(compiler, "g++") if os.path.isdir(compiler) else compiler


def try_out(program: str) -> str:
    """Check that an nvcc works, with the host compiler if there is one, and return its version."""
    try:
        run = subprocess.run([program, "--version"], capture_output=True, text=True)
    except OSError as error:
        raise CompileError(f"cannot run {program}: {error.strerror}") from None
    if not (version := re.search(r"release .*, V([\d.]+)", run.stdout)):
        raise CompileError(f"{program} does not answer as nvcc does")
    source = SourceText("kernel.cu", "#include <vector>\n__global__ void kernel() {}")
    try:
        compile_to_ptx(Request(source, os.getcwd(), Flags(), DEFAULT_GPU.architecture))
    except CppRefusal as refusal:
        raise CompileError(f"{program} cannot compile an empty kernel:\n{refusal}") from None
    except CompileError:
        pass  # the host compiler is missing, which is reported on its own
    return version[1]


def compile_to_ptx(request: Request) -> Compiled:
    command = [find_nvcc(), "-ccbin", find_host_compiler(request.flags.host_compiler), "-ptx"]
    with tempfile.TemporaryDirectory(prefix="redlab-") as name:
        folder = Path(name)
        # nvcc runs its steps through a shell, and splits options at commas. Going through
        # files keeps the user's paths and macros as they are.
        (folder / "redlab_input.cu").write_text(input_text(request), "utf-8")
        (folder / "preprocessing").write_bytes(os.fsencode(_preprocessor_options(request)))
        command += [*LENIENT, *request.code_options, "-Xcompiler", "@preprocessing"]
        try:
            run = subprocess.run(
                [*command, "redlab_input.cu", "-o", "output.ptx"],
                cwd=folder,
                env=os.environ | {"LC_ALL": "C", "TMPDIR": name},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        except OSError as error:
            raise CompileError(f"cannot run {command[0]}: {error.strerror}") from None
        if run.returncode or not (folder / "output.ptx").exists():
            log = run.stdout.decode(errors="replace").strip()
            raise CppRefusal(
                log.replace("redlab_input.cu", request.source.name) or "nvcc wrote no PTX"
            )
        ptx = (folder / "output.ptx").read_text("utf-8", "replace")
        files = prerequisites(os.fsdecode((folder / "dependencies").read_bytes()))
    pointer = _INSTANCE_POINTER.search(ptx)
    return Compiled(_INSTANCE_POINTER.sub("", ptx), pointer[1] if pointer else None, files)


def input_text(request: Request) -> str:
    """The source under its own name, as nvcc is given it.

    For a template kernel it ends with a pointer, which makes nvcc instantiate the kernel and name
    it.
    """
    path = os.path.join(request.folder, request.source.name)
    text = f'#line 1 "{file_directive_text(path)}"\n{request.source.text}\n\n'
    if request.instance:
        text += f'#line 1 "(entry)"\n__device__ void *{_INSTANCE} = (void *){request.instance};\n'
    return text


def _preprocessor_options(request: Request) -> str:
    """The text of a response file for the preprocessor."""
    options = ["-MD", "-MF", "dependencies", "-MT", "input"]
    if request.flags.forced_includes:
        # nvcc's own forced include would come after the user's, which need it.
        for file in ("cuda_runtime.h", *request.flags.forced_includes):
            options += ["-include", file]
    return f"{search_options(request)}\n{_response_text(options)}"


def search_options(request: Request) -> str:
    """The folders of headers and the macros, as the text of a response file.

    The source's folder comes last for <...>, so that a project's "math.h" does not hide <math.h>.
    """
    options = ["-iquote", request.folder, "-idirafter", request.folder]
    options += [*(f"-I{folder}" for folder in request.flags.folders), *request.flags.macros]
    return _response_text(options)


def _response_text(options: list[str]) -> str:
    return "\n".join(re.sub(r"""[\s\\'"]""", r"\\\g<0>", option) for option in options)


def prerequisites(rule: str) -> tuple[str, ...]:
    """The files in a make rule, apart from our own temporary ones."""
    words = re.findall(r"(?:\\ |\S)+", rule.replace("\\\n", " "))
    paths = (re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words)
    return tuple(path for path in paths if os.path.isabs(path))
