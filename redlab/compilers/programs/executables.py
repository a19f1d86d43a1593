"""A program that is ready to start, and whether an executable of the user's can be checked."""

from dataclasses import dataclass, field
from pathlib import Path

from redlab.compilers.programs import images
from redlab.compilers.programs.stand_ins import RUNTIME
from redlab.errors import RedlabError


@dataclass
class Executable:
    path: Path
    name: str  # its argv[0]
    arguments: list[str] = field(default_factory=list)  # that go before the user's
    preloads: list[str] = field(
        default_factory=list
    )  # stand-ins that the search path would not find
    library_folders: list[Path] = field(default_factory=list)


def is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(images.ELF_MAGIC)) == images.ELF_MAGIC


def existing_executable(path: Path, name: str) -> Executable:
    """Raises RedlabError, saying how to build it again, if its launches would not reach the checker."""
    executable = Executable(path.absolute(), name)
    if not is_elf(path):  # a script, which may start programs
        return executable
    from elftools.common.exceptions import ELFError
    from elftools.elf.dynamic import DynamicSegment
    from elftools.elf.elffile import ELFFile

    try:
        with path.open("rb") as file:
            elf = ELFFile(file)
            has_kernels = elf.get_section_by_name(".nvFatBinSegment") is not None
            dynamic = (each for each in elf.iter_segments() if isinstance(each, DynamicSegment))
            tags = [tag for segment in dynamic for tag in segment.iter_tags()]
    except ELFError as error:
        raise RedlabError(f"{name} is a damaged executable: {error}") from None
    needed = [tag.needed for tag in tags if tag.entry.d_tag == "DT_NEEDED"]  # type: ignore[attr-defined]
    runtimes = [library for library in needed if library.startswith("libcudart.so")]
    if runtimes and runtimes != [RUNTIME]:
        raise RedlabError(f"{name} uses {runtimes[0]}, and redlab has {RUNTIME}; {images.REBUILD}")
    if has_kernels and not runtimes:
        raise RedlabError(f"{name} has CUDA's runtime linked in statically; {images.REBUILD}")
    if has_kernels and not images.holds_ptx(path):
        raise RedlabError(f"{name} holds only machine code, and no PTX; {images.REBUILD}")
    if any(tag.entry.d_tag == "DT_RPATH" for tag in tags):  # which comes before LD_LIBRARY_PATH
        executable.preloads = [library for library in needed if library.startswith("libcu")]
    return executable
