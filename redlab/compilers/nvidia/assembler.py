"""Ask ptxas whether PTX is valid, and how many registers and how much memory each kernel uses.

A lone module is assembled as a whole program, as a driver does it. One that calls functions in other
modules, or in the device runtime, is assembled for separate linking, where calls take more registers.
"""

import contextlib
import functools
import json
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from redlab._support import disk_cache
from redlab._support.source_text import SourceText
from redlab.compilers.nvidia import binary_tools
from redlab.errors import PtxError
from redlab.model.gpus import DEFAULT_GPU, Gpu

# Generating code for a longer text can take half a minute. Checking its syntax and types is quick.
MAX_EAGER_CHARACTERS = 128 << 10

IGNORES_SETMAXNREG = "ignores_setmaxnreg"  # a figure that is there only if it is so
_MAX_MESSAGES = 5
_SEPARATELY = "--compile-only"
_FIGURES = {
    "registers": r"Used (\d+) registers",
    "spill_store_bytes": r"(\d+) bytes spill stores",
    "spill_load_bytes": r"(\d+) bytes spill loads",
    "frame_bytes": r"(\d+) bytes stack frame",
    "static_shared_bytes": r"(\d+) bytes smem",
    "barriers": r"used (\d+) barriers",
}
_STRING_OR_COMMENT = re.compile(
    r'(?P<string>"(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/|#[ \t]*(?:line|\d)[^\n]*', re.DOTALL
)
_INLINED_AT = re.compile(r", *function_name +[\w$.]+(?: *\+ *\d+)? *, *inlined_at +\d+ +\d+ +\d+")
_VERSION = re.compile(r"\.version\s+(\d+)\.(\d+)")
_ERROR = re.compile(r"(?m)^(?:ptxas|nvlink)(?:.*?, line (\d+);)? *(?:error|fatal) *: *(.*)")
# These errors do not show the PTX to be invalid. Separate linking forbids some things that a whole
# program may do, and the checker reports a call to a function with no body as `unsupported`.
_INCONCLUSIVE = re.compile(
    r"Compile only\(-c\)|In ABI compilation|with max regcount of|Unresolved extern function"
    r"|higher than default SM version|cannot be compiled for architecture|Unknown option"
    r"|is not defined for option|Debug information not found"
)


@dataclass(frozen=True)
class Assembly:
    is_valid: bool = False  # False also where the assembler is missing, or cannot tell
    refusal: str = ""
    figures: dict[str, dict[str, int]] = field(default_factory=dict)  # by entry


def require_valid(
    sources: tuple[SourceText, ...], max_registers: int | None = None, gpu: Gpu = DEFAULT_GPU
) -> bool:
    """Raise PtxError if the assembler refuses the PTX, and return whether it is known to be valid."""
    if sum(len(source.text) for source in sources) <= MAX_EAGER_CHARACTERS:
        assembly = assemble(sources, max_registers, gpu)
    else:
        assembly = check_syntax(sources, gpu)
    if assembly.refusal:
        raise PtxError(assembly.refusal)
    return assembly.is_valid


def assemble(
    sources: tuple[SourceText, ...], max_registers: int | None = None, gpu: Gpu = DEFAULT_GPU
) -> Assembly:
    if not binary_tools.are_installed():
        return Assembly()
    return _assemble(sources, max_registers, gpu.architecture)


@functools.lru_cache(maxsize=1024)
def entry_figures(
    sources: tuple[SourceText, ...], entry: str, max_registers: int | None, gpu: Gpu
) -> dict[str, int] | None:
    """The figures of one kernel of a whole program, whose other kernels could take minutes."""
    if not binary_tools.are_installed():
        return None
    source = next(each for each in sources if f".entry {entry}" in each.text)
    options = [f"--entry={entry}", *([f"--maxrregcount={max_registers}"] if max_registers else [])]
    tool = Path(binary_tools.find_tool("ptxas")).stat()
    key = disk_cache.key_of("figures", source.text, options, gpu.architecture, tool.st_mtime_ns)
    if stored := disk_cache.read(key):
        return json.loads(stored)
    text = _plain(source.text)
    target = f"sm_{_target([text], gpu.architecture)}"
    figures = None
    with tempfile.TemporaryDirectory(prefix="redlab-") as folder:
        with contextlib.suppress(binary_tools.ToolCrash):
            for more in ([], [_SEPARATELY]):
                figures = figures or _figures(_ptxas(text, target, options + more, folder)).get(
                    entry
                )
    disk_cache.write(key, json.dumps(figures).encode())
    return figures


def write_cubin(text: str, gpu_name: str, target: Path) -> None:
    options = ["-o", target.name]
    try:
        errors = _ERROR.findall(_ptxas(_plain(text), gpu_name, options, str(target.parent)))
    except binary_tools.ToolCrash as crash:
        errors = [("", f"it crashes ({crash})")]
    if errors:
        raise PtxError(_describe(SourceText("the program's PTX", text), *errors[0]))


def check_syntax(sources: tuple[SourceText, ...], gpu: Gpu = DEFAULT_GPU) -> Assembly:
    """Run only the assembler's front end, which is quick and gives no figures."""
    if not binary_tools.are_installed():
        return Assembly()
    return _check_syntax(sources, gpu.architecture)


@functools.lru_cache(maxsize=1024)
def _assemble(
    sources: tuple[SourceText, ...], max_registers: int | None, architecture: int
) -> Assembly:
    texts = [_plain(source.text) for source in sources]
    options = [f"--maxrregcount={max_registers}"] if max_registers else []
    if len(texts) == 1:
        whole = _run(sources, texts, options, architecture)
        if whole.is_valid:
            return whole
    return _run(sources, texts, [_SEPARATELY, *options], architecture)


@functools.lru_cache(maxsize=16)
def _check_syntax(sources: tuple[SourceText, ...], architecture: int) -> Assembly:
    texts = [_plain(source.text) for source in sources]
    return _run(sources, texts, [_SEPARATELY], architecture, generates_code=False)


def _plain(text: str) -> str:
    """Return the same lines in the ASCII that ptxas insists on, without comments or inlining notes.

    The notes refer to debug sections, which people often cut off.
    """

    def blank_comment(match: re.Match[str]) -> str:
        return match["string"] or " " + "\n" * match[0].count("\n")

    text = _STRING_OR_COMMENT.sub(blank_comment, text)
    text = text.partition("\0")[0]  # a driver takes PTX as a C string
    text = _INLINED_AT.sub("", text)
    text = re.sub(r"[\f\v\xa0]", " ", text)
    return text.encode("ascii", "replace").decode()


def _target(texts: Sequence[str], architecture: int) -> str:
    """Return the GPU's architecture, unless the PTX asks for a newer or a more specific one."""
    targets = re.findall(r"\.target\s+(?:sm|compute)_(\d{1,4})([af]?)", "\n".join(texts))
    number, suffix = max([(architecture, ""), *((int(n), s) for n, s in targets)])
    return f"{number}{suffix}"


def _run(
    sources: Sequence[SourceText],
    texts: Sequence[str],
    options: Sequence[str],
    architecture: int,
    generates_code: bool = True,
) -> Assembly:
    """Assemble and link `texts`, which are the `sources` as ptxas is to see them."""
    target = _target(texts, architecture)
    kind = "sm" if generates_code else "compute"
    objects = [f"{number}.cubin" for number in range(len(texts))]
    figures: dict[str, dict[str, int]] = {}
    with tempfile.TemporaryDirectory(prefix="redlab-") as folder:
        try:
            for source, text, output in zip(sources, texts, objects, strict=True):
                common = [*options, "-o", output]
                log = _ptxas(text, f"{kind}_{target}", common, folder)
                if "is not defined for option 'gpu-name'" in log:
                    # Under a target that it knows, ptxas says whether the other is a GPU at all.
                    target = str(architecture)
                    log = _ptxas(text, f"{kind}_{target}", common, folder)
                if known_version := _known_version_below(text, log):
                    # An older assembler can still measure the PTX, but what it refuses may be new.
                    older = _VERSION.sub(f".version {known_version}", text, count=1)
                    log = _ptxas(older, f"{kind}_{target}", common, folder)
                if errors := _ERROR.findall(log):
                    return Assembly() if known_version else _judge(source, errors)
                figures |= _figures(log)
            needs_linking = generates_code and _SEPARATELY in options
            if needs_linking and (errors := _limits_passed(objects, target, folder)):
                return Assembly() if known_version else _judge(sources[0], errors)
        except binary_tools.ToolCrash as crash:
            problem = f"the assembler crashes on this PTX ({crash})"
            return Assembly(refusal=f"{sources[0].name}: {problem}")
    return Assembly(is_valid=True, figures=figures)


def _ptxas(text: str, gpu_name: str, options: Sequence[str], folder: str) -> str:
    Path(folder, "module.ptx").write_text(text, "ascii")
    arguments = ["--verbose", f"--gpu-name={gpu_name}", *options, "module.ptx"]
    return binary_tools.run_tool("ptxas", *arguments, folder=folder)


def _limits_passed(objects: Sequence[str], target: str, folder: str) -> list[tuple[str, str]]:
    """Return the linker's errors about too much shared or constant memory.

    Its other errors do not count, because the driver also links in the device runtime.
    """
    arguments = [f"-arch=sm_{target}", "-o", "linked.cubin", *objects]
    log = binary_tools.run_tool("nvlink", *arguments, folder=folder)
    return [(line, message) for line, message in _ERROR.findall(log) if "uses too much" in message]


def _known_version_below(text: str, log: str) -> str | None:
    """Return the assembler's newest version of PTX, if the text's version is newer."""
    known = re.search(r"current version is '(\d+)\.(\d+)'", log)
    wanted = _VERSION.search(text)
    if known and wanted and (int(wanted[1]), int(wanted[2])) > (int(known[1]), int(known[2])):
        return f"{known[1]}.{known[2]}"
    return None


def _judge(source: SourceText, errors: Sequence[tuple[str, str]]) -> Assembly:
    """Refuse the source for those errors that show it to be invalid. Each is a line and a message."""
    if any("Missing .version directive" in message for _, message in errors):
        return Assembly(refusal=f"{source.name}: the assembler needs PTX to begin with .version")
    faults = [
        (line, message)
        for line, message in errors
        if not _INCONCLUSIVE.search(message) and "aborted due to errors" not in message
    ]
    shown = [_describe(source, line, message) for line, message in faults[:_MAX_MESSAGES]]
    return Assembly(refusal="\n".join(shown))


def _describe(source: SourceText, line: str, message: str) -> str:
    if not line:
        return f"{source.name}: the assembler refuses it: {message}"
    statement = "".join(source.text.split("\n")[int(line) - 1 : int(line)]).strip()
    return f"{source.name}, line {line}: the assembler refuses it: {message}\n  {statement:.200}"


def _figures(log: str) -> dict[str, dict[str, int]]:
    figures = {}
    for section in log.split("Compiling entry function '")[1:]:
        entry, _, about = section.partition("'")
        about = about.partition("Compile time")[0]
        found = {name: re.search(pattern, about) for name, pattern in _FIGURES.items()}
        if found["registers"]:
            figures[entry] = {name: int(m[1]) if m else 0 for name, m in found.items()}
            if "'setmaxnreg' ignored" in log:
                figures[entry][IGNORES_SETMAXNREG] = 1
    return figures
