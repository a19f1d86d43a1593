"""Link a target region with the device runtime, and compile the whole to assembly.

Only what the one region reaches is kept. Even unoptimised, constants are propagated first: that
removes the runtime's disabled assertions, which are nine tenths of its code.
"""

import hashlib
import re
import sys
import tempfile
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from redlab._support import disk_cache
from redlab.compilers.mlir.front_end import find_libdevice
from redlab.compilers.openmp.device_runtime import version_of
from redlab.compilers.openmp.environments import DEVICE_ENVIRONMENT
from redlab.compilers.openmp.programs import Failure, run
from redlab.compilers.openmp.regions import TargetRegion, front_end_version
from redlab.compilers.openmp.toolchain import AMD, NVIDIA, SUPPORT
from redlab.errors import CompileError

_TOOLS = ("llvm-link", "opt", "llc")
_LLVMLITE_LINKER = Path(__file__).with_name("llvmlite_linker.py")
# The functions that NVIDIA's GPUs have no instruction for, and that its libdevice provides
_MATH = (
    "a?(?:sin|cos|tan)h?|atan2|exp(?:2|10|m1)?|log(?:2|10|1p)?|pow|erfc?|[lt]gamma|cbrt|hypot"
    "|fmod|[jy][01n]"
)

_SAME_VERSION = (
    "help: the compiler and the runtime must be of one LLVM version. Use LLVM 22, or name your"
    " compiler's own libomptarget-nvptx.bc in REDLAB_OPENMP_RUNTIME"
)

# The constructs that LLVM compiles for a GPU but has no runtime for, by a part of their calls' names
_CONSTRUCTS = {
    "taskred|task_reduction": "task reductions",
    "taskloop": "taskloop",
    "doacross": "ordered loops with dependences",
    "copyprivate": "copyprivate",
    "cancel": "cancellation",
    "threadprivate": "threadprivate variables",
    "__kmpc_error": "the error directive at run time",
    "__kmpc_scope": "the scope construct",
    "task_allow_completion": "detached tasks",
    "__kmpc_(aligned_)?alloc$|__kmpc_free$": "the allocate directive and clause",
}


def has_tools(bin_folder: Path) -> bool:
    return all((bin_folder / tool).is_file() for tool in _TOOLS)


def link(
    ir: str, region: TargetRegion, runtime: Path, level: int, tools: Path | None = None
) -> str:
    """Return the assembly of the region and of all that it needs from the runtime.

    `tools` is a folder with llvm-link, opt and llc. Without it, llvmlite does their work.
    """
    return link_modules([ir], region.name, _kept_symbols(ir, region), runtime, level, tools)


def link_modules(
    modules: Sequence[str],
    name: str,
    symbols: Sequence[str],
    runtime: Path,
    level: int,
    tools: Path | None,
) -> str:
    """Return the assembly of these symbols, and of all that they need. Messages call that `name`."""
    is_amd = f'target triple = "{AMD[0]}"' in modules[0]
    target = (*AMD, "") if is_amd else (*NVIDIA, "+ptx78")
    texts = [_prepared(ir, is_amd) for ir in modules]
    libraries = [SUPPORT / "fortran_runtime.ll"] if any("@_FortranA" in ir for ir in texts) else []
    libraries.append(runtime)
    if any("@__nv_" in ir for ir in texts) and (libdevice := find_libdevice()):
        libraries.append(Path(libdevice))
    kept = ",".join([*symbols, DEVICE_ENVIRONMENT])

    sources = [*libraries, Path(__file__), _LLVMLITE_LINKER]
    digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in sources]
    key = disk_cache.key_of("openmp", texts, kept, level, digests, _identity(tools))
    if stored := disk_cache.read(key):
        return stored.decode()
    with tempfile.TemporaryDirectory() as folder:
        files = [f"region{number or ''}.ll" for number in range(len(texts))]
        for file, ir in zip(files, texts, strict=True):
            Path(folder, file).write_text(ir, "utf-8")
        files += map(str, libraries)
        try:
            if tools:
                assembly = _with_tools(tools, folder, target, level, kept, files)
            else:
                program = [sys.executable, "-P", str(_LLVMLITE_LINKER)]
                assembly = run([*program, *target, str(level), kept, *files], folder)
        except Failure as failure:
            advice = "" if _are_of_one_version(texts[0], runtime) else f"\n{_SAME_VERSION}"
            raise CompileError(f"cannot link {name} with {runtime}:\n{failure}{advice}") from None
    _require_runtime_calls(assembly, texts[0], name, runtime)
    disk_cache.write(key, assembly.encode())
    return assembly


def _prepared(ir: str, is_amd: bool) -> str:
    # Line numbers are all that the checker reads, and NVIDIA's assembler is slow on the rest.
    ir = re.sub(r"emissionKind: \w+", "emissionKind: DebugDirectivesOnly", ir)
    return _without_stray_lines(ir if is_amd else _calling_libdevice(ir))


def _with_tools(
    tools: Path, folder: str, target: tuple[str, ...], level: int, kept: str, files: list[str]
) -> str:
    # Nothing may be dropped before OpenMPOpt, which adds calls to functions that were unused.
    passes = "internalize," + (f"lto<O{level}>" if level else "globaldce,ipsccp,globaldce")
    run([tools / "llvm-link", "--suppress-warnings", *files, "-o", "linked.bc"], folder)
    options = [f"-passes={passes}", f"-internalize-public-api-list={kept}"]
    run([tools / "opt", *options, "linked.bc", "-o", "final.bc"], folder)
    _, processor, features = target
    options = [f"-O{level}", f"-mcpu={processor}", f"-mattr={features}"]
    return run([tools / "llc", *options, "final.bc", "-o", "-"], folder)


def _identity(tools: Path | None) -> object:
    """Return something that changes whenever the linker does, for the cache's key."""
    if tools is None:
        return metadata.version("llvmlite")
    files = [(tools / tool).stat() for tool in _TOOLS]
    return tools, [(status.st_size, status.st_mtime_ns) for status in files]


def _kept_symbols(ir: str, region: TargetRegion) -> list[str]:
    """List what the host may look up: the kernel, its environments, and `declare target` variables."""
    shared = r"^@([A-Za-z_][\w$.]*) = (?!private|internal|external)[^\n]*?\bglobal "
    own = [name for name in re.findall(shared, ir, re.M) if not name.startswith(("__o", "llvm."))]
    environment = f"{region.symbol}_kernel_environment"
    return [region.symbol, environment, *own]


def _without_stray_lines(ir: str) -> str:
    """Remove source lines that belong to another function, at which LLVM may abort.

    flang gives such lines to its helper functions, and to the allocas that it moves.
    """
    ir = re.sub(r"( = alloca .*), !dbg !\d+", r"\1", ir)

    def cleaned(function: re.Match[str]) -> str:
        return re.sub(r", !dbg !\d+|^ *#dbg_.*\n", "", function[0], flags=re.M)

    return re.sub(r"^define (?!.*!dbg ).*\n(?s:.*?)^\}", cleaned, ir, flags=re.M)


def _calling_libdevice(ir: str) -> str:
    """Redirect calls of mathematical functions to NVIDIA's libdevice.

    flang leaves them to a C library for GPUs, which few installations have.
    """
    names = re.findall(rf"^declare [^@\n]*@((?:llvm\.)?({_MATH})(f|\.f32|\.f64)?)\(", ir, re.M)
    for name, stem, ending in names:
        new = f"@__nv_{stem}{'f' if ending in ('f', '.f32') else ''}("
        if new in ir:
            ir = re.sub(rf"^declare [^@\n]*@{re.escape(name)}\(.*\n", "", ir, flags=re.M)
        ir = ir.replace(f"@{name}(", new)
    return ir


def _are_of_one_version(ir: str, runtime: Path) -> bool:
    version = front_end_version(ir)
    return version == version_of(runtime, version)


def _require_runtime_calls(assembly: str, ir: str, name: str, runtime: Path) -> None:
    missing = re.findall(r"^\.extern \.func[^\n]*\b(__kmpc_\w+)(?:\(\))?$", assembly, re.M)
    if not missing:
        return
    lacking = [
        construct
        for pattern, construct in _CONSTRUCTS.items()
        if any(re.search(pattern, call) for call in missing)
    ]
    advice = (
        f"help: LLVM's runtime for GPUs does not support {' or '.join(lacking) or 'this construct'},"
        " so the program would not link for a GPU either; write the region in another way"
    )
    raise CompileError(
        f"{name} calls {', '.join(missing)}, which the device runtime {runtime} lacks\n"
        + (advice if lacking or _are_of_one_version(ir, runtime) else _SAME_VERSION)
    )
