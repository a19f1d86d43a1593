"""The source files of a program: which route builds each, and which others the options name."""

import enum
import os
import re
from pathlib import Path

from redlab._support.source_text import SourceText, read_text
from redlab.compilers.cpp.request import Flags
from redlab.compilers.programs.program_kinds import C_SUFFIXES, SUFFIXES

_OFFLOADS = re.compile(r"#\s*pragma\s+omp\s+(?:begin\s+)?(?:declare\s+)?target")
_USES_CUDA = re.compile(
    r"__global__|<<<|#\s*include\s*[<\"](?:cuda|nvrtc|cub/|thrust/|helper_cuda)"
)


class Route(enum.Enum):
    CUDA = "CUDA C++"
    OPENMP = "OpenMP"
    MLIR = "MLIR"


def route_of(source: SourceText) -> Route:
    suffix = source.suffix or Path(source.name).suffix.lower()
    if suffix == ".mlir":
        return Route.MLIR
    is_cuda = (
        suffix in C_SUFFIXES
        and _USES_CUDA.search(source.text)
        and not _OFFLOADS.search(source.text)
    )
    return Route.CUDA if suffix == ".cu" or is_cuda else Route.OPENMP


def read_program(path: Path) -> SourceText:
    return SourceText(os.path.abspath(path), read_text(path), path)


def folder_of(source: SourceText) -> str:
    return os.path.dirname(source.name) if source.path else os.getcwd()


def split_options(flags: Flags) -> tuple[list[SourceText], list[str]]:
    """The other sources among the options, and the rest with paths that hold from any folder."""
    sources = []
    options = []
    for word in flags.others:
        path = Path(word).expanduser()
        if not word.startswith("-") and path.suffix.lower() in SUFFIXES:
            sources.append(read_program(path))
        elif not word.startswith("-") and os.path.isfile(path):
            options.append(str(path.absolute()))
        elif word.startswith("-L") and word[2:]:
            options.append(f"-L{os.path.abspath(os.path.expanduser(word[2:]))}")
        else:
            options.append(word)
    return sources, options
