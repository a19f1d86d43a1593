"""A private folder through which a process and its descendants talk.

| File | Written by | Says |
|---|---|---|
| `sessions.json` | the owner | its open sessions: each one's key and options |
| `PID.process` | a child | that it has started |
| `PID.unchecked` | a child | why it cannot be checked, though it uses a GPU library |
| `TIME-PID-KEY.running` | a child | that it is in a launch for this session |
| `TIME-PID-KEY-RECORDING.report` | a child | a report for this session, which may have a recording |
"""

import contextlib
import dataclasses
import functools
import json
import os
import shutil
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from redlab.findings import Finding, Report
from redlab.findings.report import host_report
from redlab.model.ignoring import Rule
from redlab.model.options import Options, parse_gpu

CHILD = "a child process"  # in the place of a kernel's name, in the report of what it has lost
CHILD_WAS_LOST = f"{CHILD} was not checked to its end"


class Mailbox:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.lock = threading.RLock()  # for the owner's threads, while they collect

    # The owner's side

    @classmethod
    def create(cls, earlier: "Mailbox | None") -> "Mailbox":
        """Make a mailbox, in an earlier one's place if possible, since a pool may still look there."""
        if earlier:
            with contextlib.suppress(OSError):
                earlier.folder.mkdir(mode=0o700)
                return earlier
        return cls(Path(tempfile.mkdtemp(prefix="redlab-")))

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def publish(self, sessions: Mapping[str, Options]) -> None:
        stored = {
            key: dataclasses.asdict(options) | {"gpu": options.gpu.name}
            for key, options in sessions.items()
        }
        self._write("sessions.json", json.dumps(stored))

    def collect(self) -> list[tuple[str | None, Report]]:
        """The new reports, each with its session's key, or None if it concerns every session."""
        mail: list[tuple[str | None, Report]] = []
        for path in self._files("running"):
            if live_process(_pid_of(path)) is None:
                mail += [(_key_of(path), lost) for lost in self._give_up(path)]
        for path in self._files("report"):
            report = Report.from_json(path.read_text())
            report._recording = path.stem.split("-")[3]
            mail.append((_key_of(path), report))
            path.unlink()
        for path in self._files("unchecked"):
            reason = f"process {path.stem} uses a GPU library, and cannot be checked"
            mail.append((None, _lost(f"{reason}: {path.read_text()}")))
            path.unlink()
        return mail

    def give_up_on(self, key: str) -> list[Report]:
        """A report for each launch that is still running for this session."""
        return [lost for path in self._files(f"{key}.running") for lost in self._give_up(path)]

    def launching_pids(self, key: str) -> list[int]:
        return list(map(_pid_of, self._files(f"{key}.running")))

    def started_pids(self) -> list[int]:
        return [int(path.stem) for path in self._files("process")]

    def _give_up(self, running: Path) -> list[Report]:
        try:
            running.unlink()
        except FileNotFoundError:  # the launch has just ended
            return []
        return [_lost(f"process {_pid_of(running)} did not finish its launch")]

    def _files(self, ending: str) -> list[Path]:
        return sorted(self.folder.glob(f"*{ending}"))

    # A child's side

    def open_sessions(self) -> dict[str, Options]:
        try:
            return _parse_sessions((self.folder / "sessions.json").read_text())
        except FileNotFoundError:
            return {}

    def note_process(self, pid: int) -> None:
        self._write(f"{pid}.process", "")

    def send(self, key: str, report: Report) -> None:
        self._write(f"{_stem(key)}-{report._recording}.report", report.to_json())

    @contextlib.contextmanager
    def launching(self, key: str) -> Iterator[None]:
        name = f"{_stem(key)}.running"
        self._write(name, "")
        try:
            yield
        finally:
            (self.folder / name).unlink(missing_ok=True)

    def _write(self, name: str, text: str) -> None:
        """Write a file so that a reader sees all of it or none."""
        draft = self.folder / f"{name}.{os.getpid()}"
        with contextlib.suppress(FileNotFoundError):  # the owner's last session has ended
            draft.write_text(text)
            draft.replace(self.folder / name)


def live_process(pid: int) -> Any:
    """The psutil.Process of this id, or None if it has ended."""
    import psutil  # only now, since most checks have no children

    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else process
    except psutil.Error:
        return None


def is_lost(report: Report) -> bool:
    """Whether a report stands for work that was not checked: a child's, or a call's that we lack."""
    return not (report.is_launch or report.is_complete)


def is_lost_child(report: Report) -> bool:
    return is_lost(report) and report.kernel == CHILD


def _lost(reason: str) -> Report:
    finding = Finding("unsupported", "warning", reason, (), "its launches may have gone unchecked")
    return dataclasses.replace(host_report(), kernel=CHILD, findings=[finding], is_complete=False)


def _stem(key: str) -> str:
    return f"{time.time_ns()}-{os.getpid()}-{key}"


def _pid_of(path: Path) -> int:
    return int(path.stem.split("-")[1])


def _key_of(path: Path) -> str:
    return path.stem.split("-")[2]


@functools.lru_cache(maxsize=16)
def _parse_sessions(text: str) -> dict[str, Options]:
    return {key: _options_from(stored) for key, stored in json.loads(text).items()}


def _options_from(stored: dict[str, Any]) -> Options:
    rules = tuple(Rule(**rule) for rule in stored["ignore"])
    fields: dict[str, Any] = stored | {"ignore": rules, "gpu": parse_gpu(stored["gpu"])}
    return Options(**fields)
