"""What to compile, with which options, and what comes of it."""

import os
import re
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from redlab._support.source_text import SourceText
from redlab.errors import RedlabError

# The options that redlab must understand, by each of their spellings
_SPELLINGS = {
    "-I": "-I",
    "--include-path": "-I",
    "-isystem": "-I",
    "--system-include": "-I",
    "-D": "-D",
    "--define-macro": "-D",
    "-U": "-U",
    "--undefine-macro": "-U",
    "-include": "-include",
    "--pre-include": "-include",
    "-ccbin": "-ccbin",
    "--compiler-bindir": "-ccbin",
}
_TARGET_OPTION = re.compile(r"(-arch|--gpu-architecture|-gencode|--generate-code)(=|$)")


@dataclass(frozen=True)
class Flags:
    folders: tuple[str, ...] = ()  # absolute
    macros: tuple[str, ...] = ()  # as "-DX=1" and "-UX", in order
    forced_includes: tuple[str, ...] = ()
    host_compiler: str | None = None
    others: tuple[str, ...] = ()

    @property
    def names_target(self) -> bool:
        return any(_TARGET_OPTION.match(option) for option in self.others)

    @property
    def max_registers(self) -> int | None:
        """The value of -maxrregcount, which is for the assembler and leaves no trace in the PTX."""
        limits = re.findall(r"-maxrregcount[= ](\d+)", " ".join(self.others))
        return int(limits[-1]) if limits else None


@dataclass(frozen=True)
class Request:
    source: SourceText
    folder: str  # where the source's own includes are looked for
    flags: Flags
    architecture: int  # 90 for sm_90
    instance: str | None = None  # a C++ expression that names a template kernel
    describes_types: bool = False  # a debug build, of which only the description of types is used

    @property
    def code_options(self) -> list[str]:
        """The options that NVRTC and nvcc both take."""
        target = [] if self.flags.names_target else [f"-arch=compute_{self.architecture}"]
        return [*target, "-G" if self.describes_types else "-lineinfo", *self.flags.others]


@dataclass(frozen=True)
class Compiled:
    ptx: str
    symbol: str | None  # of the template instance
    files: tuple[str, ...] | None = None  # all that the compiler read, if it says


class CppRefusal(Exception):
    """A compiler refused the source. The message is its diagnostics."""


def parse_flags(options: str | Iterable[object]) -> Flags:
    """Read options from a list of words, or from one string that is split as a shell would."""
    try:
        given = shlex.split(options) if isinstance(options, str) else list(options)
        words = iter([os.fsdecode(word).strip() for word in given])  # type: ignore[arg-type]
    except (TypeError, ValueError) as error:
        raise RedlabError(f"cannot read the compiler's options {options!r:.80}: {error}") from None
    values: dict[str, list[str]] = {"-I": [], "-D": [], "-include": [], "-ccbin": []}
    others = []
    for word in filter(None, words):
        if "\0" in word:
            raise RedlabError(f"the compiler option {word!r:.80} holds a null character")
        option, value = _split(word)
        if option is None:
            others.append(word)
        elif not (value := value or next(words, "")):
            raise RedlabError(f"the compiler option {word} needs a value")
        elif option in ("-D", "-U"):
            values["-D"].append(option + value)
        else:
            values[option].append(os.path.expanduser(value))
    return Flags(
        tuple(map(os.path.abspath, values["-I"])),
        tuple(values["-D"]),
        tuple(os.path.abspath(f) if os.path.isfile(f) else f for f in values["-include"]),
        values["-ccbin"][-1] if values["-ccbin"] else None,
        tuple(others),
    )


def _split(word: str) -> tuple[str | None, str]:
    """An option that redlab knows, and its value if that is in the same word."""
    for spelling, option in _SPELLINGS.items():
        value = word.removeprefix(spelling)
        is_joined = len(spelling) == 2  # as in -Iinclude
        is_separated = value[:1] in ("", "=", " ")
        if word.startswith(spelling) and (is_joined or is_separated):
            return option, value.removeprefix("=").strip()
    return None, ""
