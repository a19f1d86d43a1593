"""Tell a native program from a Python script, without loading any compiler."""

import os
import shutil
from pathlib import Path

from redlab.compilers.openmp.suffixes import CPP_SUFFIXES, FORTRAN_SUFFIXES
from redlab.errors import RedlabError

C_SUFFIXES = (".c", *CPP_SUFFIXES)
SUFFIXES = (".cu", ".mlir", *C_SUFFIXES, *FORTRAN_SUFFIXES)

_KERNEL_SUFFIXES = (".ptx", ".cuh", ".h", ".hpp")


def native_program(name: str) -> str | None:
    """The path of the source or the executable that `name` means, or None if it is Python's to run."""
    path = Path(name).expanduser()
    suffix = path.suffix.lower()
    if suffix in SUFFIXES and not path.is_dir():
        return name
    if suffix in _KERNEL_SUFFIXES:
        raise RedlabError(f"{name} is no whole program; check its kernels with `redlab check`")
    if not os.path.exists(path) and suffix != ".py" and "\0" not in name:
        path = Path(name := shutil.which(name) or name)  # as in `redlab run ctest`
    if suffix == ".py" or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return None
    with path.open("rb") as file:
        start = file.readline(256)
    is_script = start.startswith(b"#!") and b"python" not in start
    return name if start.startswith(b"\x7fELF") or is_script else None
