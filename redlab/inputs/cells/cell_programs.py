"""Run a cell that holds a whole program."""

import dataclasses
import re
import shlex
from argparse import Namespace
from collections.abc import Sequence

from IPython.display import display

from redlab._support.source_text import SourceText
from redlab._support.terminal import printable
from redlab.errors import RedlabError
from redlab.hosts.native.program_runs import ProgramRun, run_program
from redlab.model.options import AMBIENT
from redlab.runtime.sessions import ambient_options

_MAIN = re.compile(
    r"\b(?:int|auto)\s+main\s*\(|@main\(\)|^\s*program\s+\w+", re.IGNORECASE | re.MULTILINE
)
_KERNEL_OPTIONS = ("entry", "pipeline", "mlir_opt", "compiler")


def has_main(source: SourceText) -> bool:
    return _MAIN.search(source.text) is not None


def run_cell(
    source: SourceText, suffix: str, given: Namespace, options: Sequence[str]
) -> ProgramRun:
    """Build and run the program, and show its output and then its findings."""
    for name in _KERNEL_OPTIONS:
        if getattr(given, name, None):
            raise RedlabError(
                f"--run takes the whole program, so it takes no --{name.replace('_', '-')}"
            )
    try:
        arguments = shlex.split(given.args)
    except ValueError as error:
        raise RedlabError(f"cannot read --args: {error}") from None
    run = run_program(
        dataclasses.replace(source, suffix=suffix),
        ambient_options(gpu=getattr(given, "gpu", None) or AMBIENT),
        arguments,
        options,
        show=lambda text: print(printable(text), end="", flush=True),
    )
    display(run)
    return run
