"""This process's place among checked processes: its parents' mailboxes, and its own.

A forked child has the checker already. Any other Python child gets it from `startup`, which the
environment puts on its path.
"""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from redlab.model.options import Options
from redlab.runtime.children.mailbox import Mailbox

_PARENTS = "REDLAB_PARENTS"
_STARTUP = str(Path(__file__).with_name("startup"))


def _entries(environment: Mapping[str, str], name: str) -> list[str]:
    return list(filter(None, environment.get(name, "").split(os.pathsep)))


class Family:
    def __init__(self) -> None:
        # The nearest comes last.
        self.parents = [Mailbox(Path(folder)) for folder in _entries(os.environ, _PARENTS)]
        self.own: Mailbox | None = None  # while this process has a session open
        self._earlier: Mailbox | None = None

    def publish(self, sessions: Mapping[str, Options]) -> None:
        """Have children check their launches for these sessions."""
        if sessions:
            self.own = self.own or Mailbox.create(self._earlier)
            self._earlier = self.own
            self.own.publish(sessions)
        elif self.own:
            self.own.remove()
            self.own = None
        for name, value in self._variables(os.environ).items():
            if value == os.environ.get(name, ""):
                continue
            if value:
                os.environ[name] = value
            else:
                del os.environ[name]

    def become_child(self) -> None:
        """Take this process's place as a child, after a fork."""
        self.parents = self._mailboxes()
        self.own = None
        self._earlier = None
        self._note_process(os.getpid())

    def replacements(self) -> list[tuple[Any, str, Any]]:
        """Patch `Popen`, since a program may give a child an environment of its own making."""
        start = subprocess.Popen.__init__

        def start_checked(process: Any, args: Any, *more: Any, **keywords: Any) -> None:
            given = os.environ if keywords.get("env") is None else keywords["env"]
            is_python = _is_python(keywords.get("executable") or args)
            if (is_python or _PARENTS in list(given)) and self._mailboxes():
                environment = {os.fsdecode(name): os.fsdecode(given[name]) for name in given}
                keywords["env"] = environment | self._variables(environment)
            start(process, args, *more, **keywords)
            if is_python:  # it may take a while to say so itself
                self._note_process(process.pid)

        return [(subprocess.Popen, "__init__", start_checked)]

    def _mailboxes(self) -> list[Mailbox]:
        return [*self.parents, self.own] if self.own else list(self.parents)

    def _note_process(self, pid: int) -> None:
        for mailbox in self._mailboxes():
            mailbox.note_process(pid)

    def _variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        folders = [str(mailbox.folder) for mailbox in self._mailboxes()]
        path = environment.get("PYTHONPATH", "")
        # An empty entry stands for the working folder, so it must stay.
        entries = [entry for entry in path.split(os.pathsep) if path and entry != _STARTUP]
        if folders:
            entries.insert(0, _STARTUP)
        return {_PARENTS: os.pathsep.join(folders), "PYTHONPATH": os.pathsep.join(entries)}


def _is_python(command: Any) -> bool:
    program = command[0] if isinstance(command, list | tuple) and command else command
    if not isinstance(program, str | bytes | os.PathLike):
        return False
    name = os.fsdecode(program).partition(" ")[0]
    return name == sys.executable or os.path.basename(name).startswith("python")


FAMILY = Family()
