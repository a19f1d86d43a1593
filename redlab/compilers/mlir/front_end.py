"""An MLIR `gpu.module` or `gpu.launch` to a kernel, through the user's own mlir-opt."""

import glob
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from redlab._support.source_text import PathOrText, SourceText, read_source
from redlab.compilers.entries import entry_as_text
from redlab.compilers.kernel import Kernel, fields_of, make_kernel
from redlab.compilers.mlir.arguments import MlirKernel, lowers_to
from redlab.compilers.mlir.mlir_entries import Candidate, choose_kernel
from redlab.compilers.mlir.mlir_text import (
    OutlinedLaunch,
    has_launch,
    has_module,
    header_of,
    launches_in,
)
from redlab.errors import CompileError
from redlab.ptx.locations import file_directive_text

INSTALL_ADVICE = (
    "install it (Debian and Ubuntu: apt install mlir-22-tools; conda-forge: mlir; Homebrew: llvm),"
    " or name it with mlir_opt= or REDLAB_MLIR_OPT"
)
TIMEOUT_SECONDS = 120

_FOLDERS = ("/usr/lib/llvm-*/bin", "/usr/lib64/llvm*/bin", "/opt/homebrew/opt/llvm*/bin")
_TO_NVVM = (
    "--convert-vector-to-scf",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-gpu-to-nvvm=has-redux=1",
    "--reconcile-unrealized-casts",
    "--ensure-debug-info-scope-on-llvm-func",
)
_SINK = "gpu-launch-sink-index-computations"
_OUTLINE = "gpu-kernel-outlining"
_KNOWN_SIZE = re.compile(r"known_(grid|block)_size = array<[^>]*>(, )?")
_TARGET = "--nvvm-attach-target=chip=sm_80 features=+ptx78"
_ASSEMBLY = re.compile(r'assembly = "([^"]*)"')


def compile_mlir(
    source: PathOrText,
    entry: str | None = None,
    *,
    pipeline: str | Sequence[str] | None = None,
    mlir_opt: str | os.PathLike[str] | None = None,
) -> Kernel:
    """Lower an MLIR `gpu.module` or `gpu.launch` to a kernel, with your own `mlir-opt`.

    A pointer or a memref parameter takes one array. A `gpu.launch` takes the values that its body
    uses, in the order in which they are defined.

    Args:
        source: A path, or the text itself (a string with a newline or a brace).
        entry: The kernel's name, if there are several.
        pipeline: Passes to run first: mlir-opt's flags, or the text of a `--pass-pipeline`.
            Whatever lowering they leave undone is then done as usual.
        mlir_opt: The path of the program, in place of the one that is found.
    """
    given = read_source(source, "<mlir>")
    tool = find_mlir_opt(mlir_opt)
    try:
        return _compile(given, entry_as_text(entry, "kernel"), pipeline, tool)
    except CompileError as error:
        raise CompileError(quoting_source(str(error), given)) from None


def quoting_source(message: str, source: SourceText) -> str:
    """Quote the source's own lines in mlir-opt's diagnostics.

    After a first pipeline it is given that pipeline's output, and takes its quotations from there.
    """
    lines = source.text.split("\n")

    def requoted(match: re.Match[str]) -> str:
        line = int(match["line"])
        if not 0 < line <= len(lines):
            return match[0]
        return f"{match['heading']}\n{lines[line - 1]}\n{'^':>{match['column']}}"

    heading = rf"^(?P<heading>{re.escape(source.name)}:(?P<line>\d+):(?P<column>\d+): .*)"
    return re.sub(rf"{heading}\n.*\n\s*\^$", requoted, message, flags=re.MULTILINE)


def _compile(
    given: SourceText, wanted: str | None, pipeline: str | Sequence[str] | None, tool: str
) -> Kernel:
    text = given.text
    outlined = ""
    if pipeline and needs_kernels(pipeline) and has_launch(text):
        text = outlined = _outline(tool, text, given.name)
    if pipeline:
        text = run_pipeline(SourceText(given.name, text), pipeline, tool)
    if has_launch(text):
        text = outlined = _outline(tool, text, given.name)
    is_ours = bool(outlined)
    if pipeline and not outlined and has_launch(given.text) and "gpu.func" not in text:
        # The pipeline has outlined the kernel and lowered its types away, so do its first half again.
        sinks = _SINK in " ".join(_as_flags(pipeline))
        outlined = run_pipeline(given, [_SINK, _OUTLINE] if sinks else [_OUTLINE], tool)
    return finish_lowering(given, text, wanted, tool, outlined, sorts_arguments=is_ours)


def run_pipeline(source: SourceText, pipeline: str | Sequence[str], tool: str) -> str:
    """Run passes on a source. The result still names the source's lines."""
    return _run(tool, ["--mlir-print-debuginfo", *_as_flags(pipeline)], source.text, source.name)


def finish_lowering(
    source: SourceText,
    text: str,
    entry: str | None,
    tool: str,
    outlined: str = "",
    *,
    sorts_arguments: bool = False,
) -> Kernel:
    """Lower `text`, which is what has become of `source` so far, the rest of the way to a kernel.

    `outlined` is the stage that shows its launches.

    With `sorts_arguments`, a launch's values are taken in the order of their definitions.
    """
    lowered = text if _ASSEMBLY.search(text) else _lower(tool, text, source.name)
    described = outlined or text
    launches = {
        module: launch
        for module, launch in launches_in(described, source.text).items()
        if not has_module(source.text, module)
    }
    chosen = choose_kernel(_kernels_in(lowered, source), launches, entry, source.name)
    plain = make_kernel([chosen.ptx], chosen.symbol, [source])
    plain.is_portable = True
    kernel = MlirKernel(**fields_of(plain))
    kernel.name = chosen.name
    launch = launches.get(chosen.module)
    _describe(kernel, chosen.module, (described,) if launch else (source.text, text), launch)
    if launch and sorts_arguments and len(launch.order) == len(kernel.order):
        kernel.order = launch.order
    kernel.parameter_names = tuple(kernel.parameters[position].name for position in kernel.order)
    return kernel


def needs_kernels(pipeline: str | Sequence[str]) -> bool:
    """Whether a pipeline has passes that would find nothing to work on before outlining."""
    passes = " ".join(_as_flags(pipeline))
    is_for_kernels = re.search(r"gpu\.(module|func)\(|convert-gpu-to-|all-reduce", passes)
    return bool(is_for_kernels) and _OUTLINE not in passes


def _outline(tool: str, text: str, name: str) -> str:
    """Outline each launch. Constants move into the kernel, and the caller gives the sizes."""
    outlined = run_pipeline(SourceText(name, text), [_SINK, _OUTLINE], tool)

    def without_sizes(header: re.Match[str]) -> str:
        if has_module(text, header[1].strip('"')):
            return header[0]
        return _KNOWN_SIZE.sub("", header[0]).replace(", }", "}")

    return re.sub(r"gpu\.module @(\S+) .*\n\s*gpu\.func .*", without_sizes, outlined)


def _kernels_in(lowered: str, source: SourceText) -> list[Candidate]:
    """List the kernels of every module. Each module is a binary of its own, so names may recur."""
    named = f'"{file_directive_text(source.name)}"'
    kernels = []
    binaries = re.split(r'gpu\.binary @"?([^"\s]+)', lowered)
    for module, binary in zip(binaries[1::2], binaries[2::2], strict=True):
        if assembly := _ASSEMBLY.search(binary):
            ptx = SourceText(
                f"{source.name}.ptx", _unescape(assembly[1]).replace('"<stdin>"', named)
            )
            symbols = re.findall(r"\.entry\s+([\w$]+)", ptx.text)
            kernels += [Candidate(module, symbol, ptx) for symbol in symbols]
    if not _ASSEMBLY.search(lowered):
        raise CompileError(f"{source.name} has no gpu.module, and no gpu.launch")
    return kernels


def _describe(
    kernel: MlirKernel, module: str, texts: Sequence[str], launch: OutlinedLaunch | None
) -> None:
    """Describe a kernel's parameters from the first of the texts whose header agrees with the PTX."""
    count = len(kernel.module.functions[kernel.entry].parameters)
    headers = filter(None, (header_of(text, module, kernel.entry) for text in texts))
    header = next((header for header in headers if lowers_to(header.parameters, count)), None)
    if header is None:
        return
    kernel.parameters = header.parameters
    kernel.order = tuple(range(len(header.parameters)))
    kernel.known_sizes = header.known_sizes
    if launch and len(launch.names) == len(header.parameters):
        pairs = zip(header.parameters, launch.names, strict=True)
        kernel.parameters = tuple(parameter._replace(name=name) for parameter, name in pairs)


def find_mlir_opt(named: str | os.PathLike[str] | None = None) -> str:
    """Find mlir-opt: as named here or by REDLAB_MLIR_OPT, else on PATH, else the newest version."""
    if named := named or os.environ.get("REDLAB_MLIR_OPT"):
        places = (Path(named), Path(named, "mlir-opt"), Path(named, "bin", "mlir-opt"))
        if found := next(filter(None, map(shutil.which, places)), None):
            return str(found)
        raise CompileError(f"there is no mlir-opt at {named}: {INSTALL_ADVICE}")
    patterns = [
        os.path.join(glob.escape(folder), "mlir-opt-[0-9]*") for folder in os.get_exec_path()
    ]
    patterns += [f"{folder}/mlir-opt" for folder in _FOLDERS]
    versioned = [path for pattern in patterns for path in glob.glob(pattern) if shutil.which(path)]
    if tool := shutil.which("mlir-opt") or max(versioned, key=_version_in, default=None):
        return tool
    raise CompileError(f"mlir-opt was not found: {INSTALL_ADVICE}")


def mlir_version(tool: str) -> str:
    match = re.search(r"LLVM version (\S+)", _run(tool, ["--version"], "", "--version"))
    return f"LLVM {match[1] if match else 'of unknown version'}"


def _version_in(path: str) -> int:
    return int((re.findall(r"\d+", path) or [0])[-1])


def _as_flags(pipeline: str | Sequence[str]) -> list[str]:
    if not isinstance(pipeline, str):
        return [flag if flag.startswith("-") else f"--{flag}" for flag in pipeline]
    passes = pipeline.strip()
    if passes.startswith("-"):
        return shlex.split(passes)
    is_anchored = passes.startswith(("builtin.module(", "any("))
    return [f"--pass-pipeline={passes if is_anchored else f'builtin.module({passes})'}"]


def _lower(tool: str, text: str, name: str) -> str:
    def lower(target: str) -> str:
        attach = [] if "#nvvm.target" in text else [target]
        return _run(tool, [*_TO_NVVM, *attach, "--gpu-module-to-binary=format=isa"], text, name)

    lowered = lower(_TARGET)
    if "__nv_" in lowered and (libdevice := find_libdevice()):
        return lower(f"{_TARGET} l={libdevice}")
    return lowered


def find_libdevice() -> str | None:
    try:
        from cuda.pathfinder import find_bitcode_lib

        return str(find_bitcode_lib("device"))
    except (ImportError, RuntimeError):
        return None  # its functions are then reported as unsupported, if they are reached


def _run(tool: str, flags: Sequence[str], text: str, name: str) -> str:
    try:
        done = subprocess.run(
            [tool, *flags], input=text.encode(), capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CompileError(f"{tool} did not run to its end: {error}") from None
    if done.returncode == -signal.SIGINT:  # Ctrl-C reaches the whole process group
        raise KeyboardInterrupt
    if done.returncode:
        diagnostic = done.stderr.decode(errors="replace").replace("<stdin>", name).strip()
        raise CompileError(f"mlir-opt refused {name}:\n{diagnostic[:4000]}")
    return done.stdout.decode(errors="replace")


def _unescape(assembly: str) -> str:
    return re.sub(
        r"\\(\\|[0-9A-F]{2})", lambda m: m[1] if m[1] == "\\" else chr(int(m[1], 16)), assembly
    )
