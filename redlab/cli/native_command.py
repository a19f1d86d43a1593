"""Run a native program, or the source of one, inside a session."""

import signal
import tempfile
from collections.abc import Sequence
from pathlib import Path

from redlab._support.signals import on_termination
from redlab.cli.status import Conclude, ScriptError
from redlab.compilers.programs.building import prepare_program
from redlab.hosts.native.supervision import run_executable
from redlab.model.options import Options


def run_native(
    program: str,
    arguments: Sequence[str],
    compiler_options: Sequence[str],
    options: Options,
    conclude: Conclude,
    *,
    skips_repeats: bool,
) -> int:
    """Build and run a program, and return the exit status that `conclude` gives."""
    with (
        tempfile.TemporaryDirectory(prefix="redlab-") as folder,
        on_termination(signal.default_int_handler),
    ):
        executable = prepare_program(program, compiler_options, options.gpu, Path(folder))
        ending = run_executable(executable, arguments, options, skips_repeats=skips_repeats)
    if ending.is_interrupted:
        return conclude(ending.reports, KeyboardInterrupt())
    return conclude(ending.reports, ScriptError(ending.failure) if ending.failure else None)
