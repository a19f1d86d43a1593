"""Get whatever `redlab run` is given ready to start, by the route that suits it."""

import os
from collections.abc import Sequence
from pathlib import Path

from redlab._support.source_text import SourceText
from redlab.compilers.cpp.request import parse_flags
from redlab.compilers.programs.cuda_programs import build_cuda
from redlab.compilers.programs.executables import Executable, existing_executable
from redlab.compilers.programs.mlir_programs import build_mlir
from redlab.compilers.programs.openmp_programs import IrEdit, build_openmp
from redlab.compilers.programs.program_kinds import SUFFIXES
from redlab.compilers.programs.sources import Route, read_program, route_of
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.errors import RedlabError
from redlab.model.gpus import Gpu


def prepare_program(
    program: str | SourceText,
    options: Sequence[str],
    gpu: Gpu,
    folder: Path,
    edit_ir: IrEdit | None = None,
) -> Executable:
    """Build a source in `folder`, or take an executable as it is.

    `edit_ir` changes an OpenMP program's LLVM IR for the device, before that is linked.
    """
    require_toolkit()
    if isinstance(program, str):
        path = Path(program).expanduser()
        if path.suffix.lower() not in SUFFIXES:
            if options:
                raise RedlabError(
                    f"{program} is built already, so it takes no options for a compiler"
                )
            return existing_executable(path, program)
        source = read_program(path)
    else:
        source = program
    flags = parse_flags(options)
    route = route_of(source)
    if route is Route.MLIR:
        return build_mlir(source, flags, gpu.architecture, folder)
    # Programs look for their data beside argv[0], so it is where a build would have put them.
    name = os.path.splitext(program)[0] if isinstance(program, str) else "./program"
    executable = Executable(folder / "program", name)
    if route is Route.CUDA:
        build_cuda(source, flags, gpu.architecture, executable.path)
    else:
        executable.library_folders = build_openmp(
            source, flags, gpu.architecture, executable.path, edit_ir
        )
    return executable
