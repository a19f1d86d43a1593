"""Build a CUDA program from its source, with nvcc."""

import base64
import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from redlab._support.source_text import SourceText
from redlab.compilers.cpp import nvcc
from redlab.compilers.cpp.cache import cached
from redlab.compilers.cpp.diagnostics import failure_text
from redlab.compilers.cpp.includes import with_specific_target
from redlab.compilers.cpp.request import Compiled, Flags, Request
from redlab.compilers.programs.nvcc_wrapper import nvcc_command
from redlab.compilers.programs.sources import folder_of, split_options
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.errors import CompileError

# Only those that the program calls are linked.
_LIBRARIES = ("-Xlinker=--as-needed", "-lcuda", "-lnvrtc", "-lcublas", "-lcublasLt", "-lpthread")
_DEVICE_CODE = re.compile(r"__global__|<<<|include\s*[<\"](?:cub|thrust)/")


def build_cuda(source: SourceText, flags: Flags, architecture: int, target: Path) -> None:
    """Write the executable to `target`. Other sources and objects may be among the options."""
    toolkit = require_toolkit()
    request = with_specific_target(Request(source, folder_of(source), flags, architecture))
    others, options = split_options(request.flags)

    def build(request: Request) -> Compiled:
        files = _compile([source, *others], options, request, target)
        return Compiled(base64.b64encode(target.read_bytes()).decode(), None, files)

    # The cache cannot tell when another source's headers, or a library, have changed.
    if others or any(option.startswith(("-L", "-l", "/")) for option in options):
        build(request)
        return
    environment = [os.environ.get(name) for name in nvcc.ENVIRONMENT]
    compiler = nvcc.find_host_compiler(flags.host_compiler)
    built = cached(request, ("program", str(toolkit.root), compiler, environment), build)
    target.write_bytes(base64.b64decode(built.ptx))
    target.chmod(0o700)


def _compile(
    sources: Sequence[SourceText], options: Sequence[str], request: Request, target: Path
) -> tuple[str, ...]:
    """Run nvcc beside `target`. Returns the files that it read."""
    folder = target.parent
    flags = request.flags
    # nvcc runs its steps through a shell, so the user's paths and macros go through files.
    (folder / "preprocessing").write_bytes(os.fsencode(nvcc.search_options(request)))
    copies = {}
    for number, source in enumerate(sources):
        copy = f"redlab_input{number}{_suffix_for(source)}"
        forced = "".join(f'#include "{file}"\n' for file in flags.forced_includes)
        text = nvcc.input_text(Request(source, folder_of(source), flags, request.architecture))
        (folder / copy).write_text(forced + text, "utf-8")
        copies[copy] = source.name
    words = ["-ccbin", nvcc.find_host_compiler(flags.host_compiler), *nvcc.LENIENT, *options]
    if any(re.search(r"#\s*(pragma\s+omp|include\s*<omp\.h>)", each.text) for each in sources):
        words.append("-Xcompiler=-fopenmp")
    if len(sources) == 1:
        words += ["-MD", "-MF", "dependencies"]
    words += ["-Xcompiler=@preprocessing", *copies, *_LIBRARIES, "-o", target.name]
    done = subprocess.run(
        nvcc_command(require_toolkit(), words, request.architecture),
        cwd=folder,
        env=os.environ | {"LC_ALL": "C", "TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if done.returncode or not target.exists():
        log = done.stdout.decode(errors="replace").strip() or "nvcc wrote no program"
        for copy, name in copies.items():
            log = log.replace(copy, name)
        raise CompileError(failure_text(request, log, _linking_advice(log)))
    rule = folder / "dependencies"
    return nvcc.prerequisites(os.fsdecode(rule.read_bytes())) if rule.exists() else ()


def _suffix_for(source: SourceText) -> str:
    """Projects keep kernels in .cpp files too, and compile those with `-x cu`."""
    suffix = source.suffix or Path(source.name).suffix.lower()
    if suffix == ".c" or (suffix != ".cu" and not _DEVICE_CODE.search(source.text)):
        return suffix
    return ".cu"


def _linking_advice(log: str) -> str:
    if "undefined reference to `main'" in log:
        return "it has no main(); check a kernel by itself with `redlab check`"
    if "separate compilation" in log or "Unresolved extern" in log:
        return "pass --compiler-option=-rdc=true, and each other source as a --compiler-option"
    if "undefined reference" in log:
        return "pass each other source as a --compiler-option, or build with redlab-nvcc"
    return ""
