"""Answer the calls of a program's processes, with a thread for each of their threads."""

import contextlib
import os
import re
import socket
import struct
import threading
import uuid
from concurrent.futures import CancelledError
from dataclasses import dataclass

from redlab.hosts.native import api  # noqa: F401 (it fills the table of calls)
from redlab.hosts.native.arena import Arena
from redlab.hosts.native.call_table import answer, signed
from redlab.hosts.native.child import Child
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.host_faults import Faults
from redlab.hosts.native.host_lines import HostLines
from redlab.hosts.native.jit_objects import add_jit_objects
from redlab.hosts.native.protocol import INTRODUCTION, LONGEST_CALL, Connection, Errand, parse_call
from redlab.hosts.native.status_codes import CallRefusal, Status
from redlab.model.global_memory import HostLine
from redlab.runtime import sessions
from redlab.runtime.host_findings import CALLER

_IN_THE_TABLE = ("redlab_nvrtc", "redlab_maps", "redlab_unified_memory")
# Each program makes hundreds of these before `main`, and none can have a finding.
_NEED_NO_LINE = (
    "__cudaRegister",
    "__cudaUnregister",
    "__cudaPush",
    "__cudaPop",
    "redlab_callback",
    "redlab_jit",
)
_COMPILERS = re.compile(r"/lib(nvrtc|nvJitLink|nvvm)\.so")
_WORD = 2**64 - 1


@dataclass
class _Client:
    """One process."""

    child: Child
    context: Context
    lines: HostLines
    faults: Faults


class Server:
    def __init__(self, *, skips_repeats: bool) -> None:
        self.name = f"redlab-{uuid.uuid4().hex}"
        self._skips_repeats = skips_repeats
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(f"\0{self.name}")
        self._listener.listen(socket.SOMAXCONN)
        self._clients: list[_Client] = []
        self._by_pid: dict[int, _Client] = {}
        self._lines: set[socket.socket] = set()
        self._changed = threading.Condition()
        self._accepting = _start(self._accept)

    @property
    def crash(self) -> HostLine | None:
        return next(filter(None, (client.faults.crash for client in self._clients)), None)

    def wait_until_idle(self, seconds: float | None) -> None:
        """Wait for the end of every process that has made a call, and not only of the first."""
        with self._changed:
            self._changed.wait_for(lambda: not self._lines, seconds)

    def close(self, *, has_failed: bool) -> None:
        """Stop what is running, and give the findings that depend on how the program ended."""
        self._listener.shutdown(socket.SHUT_RDWR)
        self._accepting.join()
        self._listener.close()
        for client in self._clients:
            client.context.stop.set()
        for line in list(self._lines):
            with contextlib.suppress(OSError):
                line.shutdown(socket.SHUT_RDWR)
        for client in self._clients:
            with client.context.lock:
                client.context.callbacks.close()
        with self._changed:
            self._changed.wait_for(lambda: not self._lines)
        for client in self._clients:
            client.context.refusals.conclude(has_failed)
            print("".join(client.context.output), end="", flush=True)
            client.lines.close()
            client.child.close()

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                line, _ = self._listener.accept()
                with self._changed:
                    self._lines.add(line)
                _start(self._serve, line)

    def _serve(self, line: socket.socket) -> None:
        try:
            with line, contextlib.suppress(OSError):
                credentials = line.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
                pid, user, _ = struct.unpack("3i", credentials)
                if user == os.getuid():  # any user can reach an abstract socket
                    self._converse(line, pid)
        finally:
            with self._changed:
                self._lines.discard(line)
                self._changed.notify_all()

    def _converse(self, line: socket.socket, pid: int) -> None:
        message, files, _, _ = socket.recv_fds(line, LONGEST_CALL, 2, socket.MSG_CMSG_CLOEXEC)
        if files:
            self._admit(pid, message, files)
            line.send(b"\0")
            message = line.recv(LONGEST_CALL)
        if not (message and pid in self._by_pid):
            return
        client = self._by_pid[pid]
        connection = Connection(line)
        client.child.serving.connection = connection
        while message:
            with client.context.lock:
                result = _answer(client, *parse_call(message))
                connection.add(Errand.RETURN, result & _WORD, client.child.guard.is_in_use)
                connection.flush()
            message = connection.next_call()

    def _admit(self, pid: int, introduction: bytes, files: list[int]) -> None:
        start, size, parent = INTRODUCTION.unpack(introduction)
        child = Child(pid, files[0], Arena(files[1], start, size))
        context = Context(child, is_child=True, skips_repeats=self._skips_repeats)
        if parent in self._by_pid:
            context.registry.inherit(self._by_pid[parent].context.registry)
        self._by_pid[pid] = _Client(child, context, HostLines(pid), Faults(child))
        self._clients.append(self._by_pid[pid])


def _answer(client: _Client, name: str, words: list[int], backtrace: bytes) -> int:
    context = client.context
    if not name.startswith(_NEED_NO_LINE):
        CALLER.line = client.lines.line_of(backtrace)
    if name == "cuGetExportTable" and _COMPILERS.search(client.lines.calling_file(backtrace)):
        return Status.NOT_SUPPORTED  # they ask for the driver's cache, and do without
    if not name.startswith("redlab_") or name.startswith(_IN_THE_TABLE):
        client.faults.note_call()
        return answer(context, name, words)
    with contextlib.suppress(
        CallRefusal, CancelledError
    ):  # the process may have been killed meanwhile
        if name == "redlab_fault":
            return client.faults.on_fault(words[0], bool(words[1]), signed(words[2]), words[3])
        if name == "redlab_transfer":
            client.faults.on_transfer(words[0], words[1], bool(words[2]))
        elif name == "redlab_jit":
            add_jit_objects(client.child, client.lines, words[0])
        elif name == "redlab_callback_starts":
            context.thread.is_callback = True
            context.callbacks.starts(words[0])
        else:
            context.callbacks.ends(words[0])
    return 0


def _start(target: object, *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=arguments, daemon=True)  # type: ignore[arg-type]
    sessions.note_origin(thread)
    thread.start()
    return thread
