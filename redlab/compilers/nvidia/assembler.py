"""Ask ptxas, which comes inside nvJitLink, whether PTX is valid and what a kernel uses."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from redlab._support.source_text import SourceText
from redlab.compilers.nvidia import assembler_process
from redlab.errors import PtxError
from redlab.model.gpus import DEFAULT_GPU, Gpu

# Generating code for a longer text can take half a minute. Checking its syntax and types is quick.
MAX_EAGER_CHARACTERS = 128 << 10

_MAX_MESSAGES = 5
_FIGURES = {
    "registers": r"[Uu]sed (\d+) registers",
    "spill_store_bytes": r"(\d+) bytes spill stores",
    "spill_load_bytes": r"(\d+) bytes spill loads",
    "frame_bytes": r"(\d+) bytes stack frame",
    "static_shared_bytes": r"(\d+) bytes smem",
    "barriers": r"used (\d+) barriers",
}
_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\n]*|/\*.*?\*/|#[ \t]*(?:line|\d)[^\n]*', re.DOTALL)
_INLINED_AT = re.compile(r", *function_name +[\w$.]+(?: *\+ *\d+)? *, *inlined_at +\d+ +\d+ +\d+")
_VERSION = re.compile(r"\.version\s+(\d+)\.(\d+)")
_MESSAGE = re.compile(r"(?m)^(ptxas)?(?:.*?, line (\d+);)? *(?:error|fatal) *: *(.*)")
# Messages that do not show the PTX to be invalid. nvJitLink always assembles for separate linking,
# which forbids some things that a whole program may do. A function with no body is `unsupported`.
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
    """Raises PtxError if the assembler refuses. Returns whether it vouches for the PTX."""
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
    if not assembler_process.is_installed():
        return Assembly()
    return _assemble(sources, max_registers, gpu.architecture)


def check_syntax(sources: tuple[SourceText, ...], gpu: Gpu = DEFAULT_GPU) -> Assembly:
    """Runs only the assembler's front end, and so gives no figures."""
    if not assembler_process.is_installed():
        return Assembly()
    return _check_syntax(sources, gpu.architecture)


@functools.lru_cache(maxsize=1024)
def _assemble(
    sources: tuple[SourceText, ...], max_registers: int | None, architecture: int
) -> Assembly:
    texts = [_plain(source.text) for source in sources]
    options = [f"-maxrregcount={max_registers}"] if max_registers else []
    # A driver assembles a module as a whole program, where calls take far fewer registers.
    # Cloning each function for its callers gives the same counts, but only for local functions.
    local = [re.sub(r"\.(?:visible|weak)(\s+\.func\b)", r"\1", text) for text in texts]
    cloning = [*options, "-Xptxas=--enable-func-clone-sc=true"]
    assembly = _run(sources, local if len(texts) == 1 else texts, cloning, architecture)
    return assembly if assembly.is_valid else _run(sources, texts, options, architecture)


@functools.lru_cache(maxsize=16)
def _check_syntax(sources: tuple[SourceText, ...], architecture: int) -> Assembly:
    # ptxas generates no code for a virtual architecture, and nvJitLink then stops at that module.
    for source in sources:
        text = _plain(source.text)
        virtual = f"-Xptxas=-arch=compute_{_target([text], architecture)}"
        assembly = _run([source], [text], [virtual], architecture)
        if not assembly.is_valid:
            return assembly
    return Assembly(is_valid=True)


def _plain(text: str) -> str:
    """The same lines, in the ASCII that ptxas insists on, without comments or notes on inlining.

    Those notes refer to debug sections, which people often cut off.
    """
    text = _COMMENT.sub(lambda m: m[0] if m[0][0] == '"' else " " + "\n" * m[0].count("\n"), text)
    return re.sub(r"[\f\v\xa0]", " ", _INLINED_AT.sub("", text)).encode("ascii", "replace").decode()


def _target(texts: Sequence[str], architecture: int) -> str:
    """The GPU's architecture, unless the PTX asks for a newer or a more specific one."""
    targets = re.findall(r"\.target\s+(?:sm|compute)_(\d{1,4})([af]?)", "\n".join(texts))
    number, suffix = max([(architecture, ""), *((int(n), s) for n, s in targets)])
    return f"{number}{suffix}"


def _run(
    sources: Sequence[SourceText], texts: Sequence[str], options: Sequence[str], architecture: int
) -> Assembly:
    try:
        information, errors = _link(texts, options, architecture)
        if too_new := _known_version_below(texts, errors):
            # An older assembler can still measure the PTX, but what it refuses may just be new.
            older = [_VERSION.sub(f".version {too_new}", text, count=1) for text in texts]
            assembly = _read_logs(sources, *_link(older, options, architecture))
            return assembly if assembly.is_valid else Assembly()
    except assembler_process.Crash as crash:
        return Assembly(refusal=f"{sources[0].name}: the assembler crashes on this PTX ({crash})")
    return _read_logs(sources, information, errors)


def _link(texts: Sequence[str], options: Sequence[str], architecture: int) -> tuple[str, str]:
    common = ["-verbose", "-Xptxas=-v", "-no-cache", *options]
    # With a .target that nvJitLink lacks, ptxas says whether there is such a GPU at all.
    for target in (_target(texts, architecture), architecture):
        if logs := assembler_process.link(texts, [f"-arch=sm_{target}", *common]):
            return logs
    return "", "ptxas fatal : Unknown option"


def _known_version_below(texts: Sequence[str], errors: str) -> str | None:
    """The assembler's newest version of PTX, if a text's is newer."""
    known = re.search(r"current version is '(\d+)\.(\d+)'", errors)
    versions = [(int(m[1]), int(m[2])) for m in map(_VERSION.search, texts) if m]
    if known and max(versions, default=(0, 0)) > (int(known[1]), int(known[2])):
        return f"{known[1]}.{known[2]}"
    return None


def _read_logs(sources: Sequence[SourceText], information: str, errors: str) -> Assembly:
    failed = re.search(r"(?m)^ERROR.*module (\d+)", errors)
    source = sources[int(failed[1]) if failed else 0]
    if "does not match type" in errors:
        return Assembly(refusal=f"{source.name}: the assembler needs PTX to begin with .version")
    # Of the linker's errors only its limits count: the driver links in the device runtime.
    messages = [
        (line, text)
        for is_from_ptxas, line, text in _MESSAGE.findall(errors)
        if (is_from_ptxas or "uses too much" in text) and "aborted due to errors" not in text
    ]
    faults = [(line, text) for line, text in messages if not _INCONCLUSIVE.search(text)]
    if faults:
        shown = (_describe(source, line, text) for line, text in faults[:_MAX_MESSAGES])
        return Assembly(refusal="\n".join(shown))
    return Assembly(is_valid=not messages, figures=_figures(information))


def _describe(source: SourceText, line: str, message: str) -> str:
    if not line:
        return f"{source.name}: the assembler refuses it: {message}"
    statement = "".join(source.text.split("\n")[int(line) - 1 : int(line)]).strip()
    return f"{source.name}, line {line}: the assembler refuses it: {message}\n  {statement:.200}"


def _figures(information: str) -> dict[str, dict[str, int]]:
    figures = {}
    for section in information.split("Compiling entry function '")[1:]:
        entry, _, about = section.partition("'")
        about = about.partition("Compile time")[0]
        found = {name: re.search(pattern, about) for name, pattern in _FIGURES.items()}
        if found["registers"]:
            figures[entry] = {name: int(m[1]) if m else 0 for name, m in found.items()}
    return figures
