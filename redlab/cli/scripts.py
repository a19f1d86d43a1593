"""Run a user's script as Python would, inside `checking()`."""

import atexit
import contextlib
import os
import runpy
import signal
import sys
import threading
import types
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from numba.core.errors import NumbaError

from redlab._support.patching import replaced
from redlab._support.signals import on_termination
from redlab.cli.status import Conclude, ScriptError
from redlab.errors import CompileError, RedlabError
from redlab.findings import Report
from redlab.hosts import driver_bindings, reporting
from redlab.hosts.checking import emulating
from redlab.inputs.kernel_files import compile_python, module_for
from redlab.model.options import Options
from redlab.runtime.children.family import FAMILY
from redlab.runtime.children.mailbox import CHILD_WAS_LOST, is_lost_child


def run_script(
    script: str,
    arguments: Sequence[str],
    options: Options,
    conclude: Conclude,
    *,
    owns_process: bool,
) -> int:
    """Run a script in a session, and return the exit status that `conclude` gives.

    However the script ends, short of SIGKILL or a crash, `conclude` gets its reports.

    Only a caller that `owns_process` lets the script's end shut down thread pools and run `atexit`
    handlers, since neither can be undone.
    """
    path = Path(script).expanduser()
    # runpy cannot run a plain file as Python does. It gives __file__ and sys.argv[0] one value,
    # and takes __main__ away before the script's threads have ended.
    is_package = path.is_dir() or (path.is_file() and zipfile.is_zipfile(path))
    code = None if is_package else compile_python(path)
    if owns_process:
        driver_bindings.displace_real_driver()
    failures: list[BaseException] = []
    older_threads = set(threading.enumerate())
    process = os.getpid()
    with (
        emulating(options) as reports,
        _sudden_ends(reports, failures, conclude),
        _as_main([script, *arguments], failures),
        module_for(path, "__main__") as names,
    ):
        try:
            with _noting_failure(failures, process):
                if code:
                    exec(code, names)
                else:
                    runpy.run_path(str(path.absolute()), run_name="__main__")
            if owns_process:
                _shut_down(failures)
            else:
                while threads := awaited_threads(older_threads):
                    threads[0].join()
            if os.getpid() != process:  # a forked child has run to the script's end
                return 0
            reporting.end_run(waits=True)
        except KeyboardInterrupt as interrupt:
            failures.insert(0, interrupt)
    if os.getpid() != process:
        raise failures[0]
    return conclude(list(reports), _first_failure(failures, reports))


def _first_failure(failures: list[BaseException], reports: list[Report]) -> BaseException | None:
    if not failures and any(map(is_lost_child, reports)):
        return ScriptError(CHILD_WAS_LOST)
    return next(iter(failures), None)


@contextlib.contextmanager
def _as_main(argv: list[str], failures: list[BaseException]) -> Iterator[None]:
    """Give the script its arguments, and take back afterwards what it may have changed."""
    print_exception = threading.excepthook

    def note_exception(about: threading.ExceptHookArgs) -> None:
        if not issubclass(about.exc_type, SystemExit):
            failures.append(ScriptError(f"one of its threads raised {about.exc_type.__name__}"))
        print_exception(about)

    folder = os.getcwd()
    try:
        with replaced(sys, "argv", argv), replaced(threading, "excepthook", note_exception):
            yield
    finally:
        with contextlib.suppress(OSError):  # the script may have removed it
            os.chdir(folder)


@contextlib.contextmanager
def _sudden_ends(
    reports: list[Report], failures: list[BaseException], conclude: Conclude
) -> Iterator[None]:
    """Conclude on the spot at `os._exit` or a signal, which end a process without unwinding it."""
    process = os.getpid()
    exit_now = os._exit

    def last_reports(*, waits: bool) -> list[Report]:
        reporting.end_run(waits=waits)
        FAMILY.publish({})
        return list(reports)

    def on_exit(status: int) -> None:
        if os.getpid() == process:  # a forked child is not ours to end
            if status:
                failures.append(ScriptError(f"it exited with {status}"))
            status = conclude(last_reports(waits=True), _first_failure(failures, reports))
        exit_now(status)

    def on_signal(number: int, frame: object) -> None:
        try:
            if os.getpid() == process:
                conclude(
                    last_reports(waits=False), ScriptError(f"it got {signal.Signals(number).name}")
                )
        finally:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    with replaced(os, "_exit", on_exit), on_termination(on_signal):
        yield


@contextlib.contextmanager
def _noting_failure(failures: list[BaseException], process: int) -> Iterator[None]:
    """Add what the script raises to `failures`.

    A forked child ends as it would under Python, since its parent may look at its status.
    """
    try:
        yield
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) or os.getpid() != process:
            raise
        if failure := _failure_of(error):
            failures.append(failure)


def _failure_of(error: BaseException) -> BaseException | None:
    if isinstance(error, SystemExit):
        is_success = error.code is None or (isinstance(error.code, int) and error.code == 0)
        return None if is_success else ScriptError(f"it exited with {error.code!r}")
    if isinstance(error, RedlabError):
        return error
    if isinstance(error, NumbaError):
        return CompileError(f"a kernel does not compile: {error}")
    frames = _without_our_frames(error.__traceback__)
    sys.excepthook(type(error), error.with_traceback(frames), frames)
    return ScriptError(f"it raised {type(error).__name__}")


def _without_our_frames(frames: types.TracebackType | None) -> types.TracebackType | None:
    while frames and frames.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
        frames = frames.tb_next
    return frames


def _shut_down(failures: list[BaseException]) -> None:
    """Take the interpreter's first steps on its way out now, while launches are still checked."""
    threading._shutdown()  # type: ignore[attr-defined]
    print_exception = sys.unraisablehook

    def note_exception(about: Any) -> None:
        failures.append(ScriptError(f"it raised {about.exc_type.__name__} at exit"))
        print_exception(about)

    with replaced(sys, "unraisablehook", note_exception):
        atexit._run_exitfuncs()


def awaited_threads(older: set[threading.Thread]) -> list[threading.Thread]:
    """The newer threads that Python would wait for at its exit."""

    def is_awaited(thread: threading.Thread) -> bool:
        # The threads of a pool that was left open end only with the process.
        home = getattr(thread, "_target", None) or type(thread)
        is_pooled = getattr(home, "__module__", "").startswith("concurrent.futures")
        return thread.is_alive() and not (thread in older or thread.daemon or is_pooled)

    return list(filter(is_awaited, threading.enumerate()))
