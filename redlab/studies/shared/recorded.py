"""Read what real MLIR compilers made of our inputs. `make data` records it."""

import functools
import json
from string import Template
from typing import Any

from redlab._support.bundle import COMPILER_OUTPUT
from redlab.compilers.kernel import Kernel
from redlab.compilers.loaded import load_ptx

FOLDER = COMPILER_OUTPUT / "mlir"
LABEL = "// Compiled by "  # the first line of each PTX file


@functools.cache
def kernel(file: str, entry: str | None = None) -> Kernel:
    return load_ptx(FOLDER / "output" / f"{file}.ptx", entry)


def version_of(file: str) -> str:
    """The compiler that made a PTX file, as in "LLVM 22.1.8"."""
    with (FOLDER / "output" / f"{file}.ptx").open() as ptx:
        return ptx.readline().removeprefix(LABEL).strip()


@functools.cache
def record(file: str) -> dict[str, Any]:
    return json.loads((FOLDER / "output" / f"{file}.json").read_text())


def fill(template: str, **parts: object) -> str:
    """The MLIR of a `.mlir.in` template with these parts filled in, less its empty lines."""
    text = Template((FOLDER / f"{template}.mlir.in").read_text()).substitute(parts)
    return "".join(line for line in text.splitlines(keepends=True) if line.strip())
