"""Run nvJitLink in a child process.

One wrong word in PTX can crash it, which must not end the user's notebook, and Ctrl-C could not
interrupt it in this process. Requests and answers are lines of JSON on the child's pipes.
"""

import atexit
import collections
import functools
import importlib.util
import json
import os
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

from redlab.compilers.nvidia.packages import binding
from redlab.errors import CompileError


class Crash(Exception):
    """The child ended before it answered."""


class _Child:
    def __init__(self) -> None:
        self._process: Any = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, map(str, sys.path)))},
            start_new_session=True,  # Ctrl-C at a prompt is not meant for it
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object) -> Any:
        try:
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()
            return json.loads(self._process.stdout.readline())
        except (OSError, ValueError):
            self.close()
            raise Crash(f"exit status {self._process.returncode}") from None
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()


# By process id, since a forked process must not talk to its parent's children.
_idle: dict[int, collections.deque[_Child]] = collections.defaultdict(collections.deque)


@functools.cache
def is_installed() -> bool:
    try:
        return bool(importlib.util.find_spec("cuda") and _ask(None))
    except Crash:
        return False


def link(texts: Sequence[str], options: Sequence[str]) -> tuple[str, str] | None:
    """The information log and the error log, or None if nvJitLink refuses these options."""
    logs = _ask({"texts": texts, "options": options})
    return logs and (logs[0], logs[1])


def _ask(request: object) -> Any:
    """Threads each get a child of their own, and leave it for the next request."""
    idle = _idle[os.getpid()]
    try:
        child = idle.pop()
    except IndexError:
        child = _Child()
    if not child.is_alive:
        child.close()
        child = _Child()
    answer = child.ask(request)
    idle.append(child)
    return answer


@atexit.register
def _close_children() -> None:
    for child in _idle.pop(os.getpid(), ()):
        child.close()


def _link_here(linker: Any, texts: list[str], options: list[str]) -> list[str] | None:
    try:
        handle = linker.create(len(options), options)
    except linker.nvJitLinkError:
        return None
    try:
        for index, text in enumerate(texts):
            content = text.encode() + b"\0"
            linker.add_data(handle, linker.InputType.PTX, content, len(content), f"module {index}")
        linker.complete(handle)
    except linker.nvJitLinkError:
        pass  # the error log says why
    information = bytearray(linker.get_info_log_size(handle))
    errors = bytearray(linker.get_error_log_size(handle))
    linker.get_info_log(handle, information)
    linker.get_error_log(handle, errors)
    linker.destroy(handle)
    return [log.decode(errors="replace").rstrip("\0") for log in (information, errors)]


def _serve() -> None:
    """A request of None asks only whether nvJitLink loads."""
    # The library prints some messages itself, and they must not mix with the answers.
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    try:
        linker = binding("nvjitlink")
    except CompileError:
        return
    for request in map(json.loads, sys.stdin):
        answer = True if request is None else _link_here(linker, **request)
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
