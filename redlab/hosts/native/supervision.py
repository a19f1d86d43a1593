"""Start a native program on the emulated GPU, and wait for its end."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from redlab.compilers.programs.executables import Executable
from redlab.compilers.programs.stand_ins import FORWARDER
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.render import place_text
from redlab.hosts import reporting
from redlab.hosts.native.server import Server
from redlab.lockstep.execution.loader import load_engine
from redlab.model.options import Options
from redlab.runtime import sessions
from redlab.runtime.sessions import Session

_GRACE_SECONDS = 2  # for a program to end by itself, once it has been asked to


class ProgramEnd(NamedTuple):
    reports: list[Report]
    failure: str  # why the program did not reach a successful end, or ""
    is_interrupted: bool = False


def run_executable(
    executable: Executable,
    arguments: Sequence[str],
    options: Options,
    *,
    skips_repeats: bool = True,
    show: Callable[[bytes], object] | None = None,
) -> ProgramEnd:
    """Run a program in a session of its own.

    It has this process's input and output, unless `show` takes its output piece by piece.
    """
    session = Session(options)
    with sessions.opened(session):
        try:
            failure = _run(executable, arguments, skips_repeats, show)
            reporting.finish_children(session, waits=True)  # a script may have started Python
        except KeyboardInterrupt:
            return ProgramEnd(session.reports, "interrupted", is_interrupted=True)
    return ProgramEnd(session.reports, failure)


def _run(
    executable: Executable,
    arguments: Sequence[str],
    skips_repeats: bool,
    show: Callable[[bytes], object] | None,
) -> str:
    load_engine()  # now, since Ctrl-C could not stop its compile in another thread
    sys.stdout.flush()
    server = Server(skips_repeats=skips_repeats)
    status = 0
    try:
        with _start(executable, arguments, server.name, is_piped=show is not None) as program:
            try:
                while (
                    show and program.stdout and (piece := os.read(program.stdout.fileno(), 1 << 16))
                ):
                    show(piece)
                status = program.wait()
                server.wait_until_idle(_GRACE_SECONDS if status else None)
            except BaseException:
                _end(program)
                raise
    finally:
        server.close(has_failed=status != 0)
    if status < 0:
        crash = server.crash
        place = f" at {place_text(crash.file, crash.number)}" if crash and crash.number else ""
        return f"it got {signal.Signals(-status).name}{place}"
    return f"it exited with {status}" if status else ""


def _start(
    executable: Executable, arguments: Sequence[str], socket_name: str, is_piped: bool
) -> subprocess.Popen[bytes]:
    toolkit = require_toolkit()
    environment = dict(os.environ, REDLAB_SOCKET=socket_name)

    def prepend(name: str, *values: object) -> None:
        environment[name] = ":".join(filter(None, [*map(str, values), environment.get(name)]))

    prepend("LD_LIBRARY_PATH", toolkit.stand_ins, *executable.library_folders, toolkit.libraries)
    # By name, since a path in this variable cannot have spaces
    own = [name for name in executable.preloads if (toolkit.stand_ins / name).exists()]
    prepend("LD_PRELOAD", FORWARDER, *own)
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0")
    # libomptarget would hide sizes and frees in its pool, and would run regions on the host if it could not offload.
    environment["LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD"] = "0"
    environment.setdefault("OMP_TARGET_OFFLOAD", "mandatory")
    try:
        return subprocess.Popen(
            [executable.name, *executable.arguments, *arguments],
            executable=executable.path,
            env=environment,
            stdin=subprocess.DEVNULL if is_piped else None,
            stdout=subprocess.PIPE if is_piped else None,
            stderr=subprocess.STDOUT if is_piped else None,
        )
    except OSError as error:
        raise RedlabError(f"cannot start {executable.name}: {error.strerror}") from None


def _end(program: subprocess.Popen[bytes]) -> None:
    program.terminate()
    try:
        program.wait(_GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        program.kill()
