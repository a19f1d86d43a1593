"""What real compilers made of our inputs. `build.py` in FOLDER writes it."""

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
    with (FOLDER / "output" / f"{file}.ptx").open() as ptx:
        return ptx.readline().removeprefix(LABEL).strip()


@functools.cache
def record(file: str) -> dict[str, Any]:
    return json.loads((FOLDER / "output" / f"{file}.json").read_text())


def fill(template: str, **parts: object) -> str:
    text = Template((FOLDER / f"{template}.mlir.in").read_text()).substitute(parts)
    return "".join(line for line in text.splitlines(keepends=True) if line.strip())
