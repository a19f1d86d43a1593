"""Run one of LLVM's programs."""

import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from redlab.errors import CompileError

TIMEOUT_SECONDS = 300
_MAX_LINES = 40


class Failure(CompileError):
    """A program refused its input, or crashed on it. The message is what it wrote."""


def run(command: Sequence[str | Path], folder: str | Path | None = None, given: str = "") -> str:
    """Run a program with `given` as its standard input, and return its standard output."""
    try:
        done = subprocess.run(
            command, input=given.encode(), capture_output=True, cwd=folder, timeout=TIMEOUT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise CompileError(f"{command[0]} did not finish in {TIMEOUT_SECONDS} seconds") from None
    except OSError as error:
        raise CompileError(f"cannot run {command[0]}: {error.strerror}") from None
    if done.returncode == -signal.SIGINT:  # Ctrl-C reaches the whole process group
        raise KeyboardInterrupt
    if done.returncode:
        raise Failure(_shortened(done.stderr.decode(errors="replace"), done.returncode))
    return done.stdout.decode(errors="replace")


def _shortened(log: str, status: int) -> str:
    log, *stack_dump = re.split(r"^(?:PLEASE submit a bug|Stack dump:)", log, flags=re.MULTILINE)
    lines = log.strip().splitlines()
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [f"... and {len(lines) - _MAX_LINES:,} more lines"]
    if stack_dump or status < 0:
        lines.append("the compiler crashed")
    return "\n".join(lines) or f"exit status {status}"
