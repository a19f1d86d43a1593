"""Record a few of a program's launches, for a page on which to step through them.

A launch that is worth it is run again with a trace, from the memory that it started with, so its
own report and results are what they would be anyway. Traces wait in a private folder that all of
the program's processes share, which keeps memory bounded:

| File | Says |
|---|---|
| `baseline.json` | which findings are accepted, and so are no reason to record |
| `HASH.seen` | that a launch with this cause, or a clean one of this kernel, is recorded |
| `GROUP-N.taken` | that this one of a group's places is taken |
| `NAME.traces` | a `Recording`, for the report whose `_recording` is NAME |
"""

import contextlib
import contextvars
import functools
import hashlib
import pickle
import uuid
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from redlab.findings import Report
from redlab.findings.baseline import Baseline
from redlab.findings.causes import cause_key
from redlab.findings.trace import Trace
from redlab.model.launch import Schedule

# How many launches are recorded, by their gravest finding. Lesser ones never crowd out an error.
MOST_LAUNCHES = {"error": 12, "warning": 4, "clean": 4}
MOST_SCHEDULES = 4  # of one launch


@dataclass
class Recording:
    """One launch's traces by the names of their schedules, that of its gravest finding first."""

    traces: dict[str, Trace] = field(default_factory=dict)
    failure: str = ""  # why some are missing


class Recorder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def accept(self, known: Baseline) -> None:
        """Record no launch for the sake of these findings. Call this before any launch."""
        known.write(self.folder / "baseline.json")

    def wants(self, report: Report) -> bool:
        """Whether a launch shows something that no recorded one does, and there is room for it."""
        group, reasons = self._reasons(self._known.apply(report))
        last_place = self.folder / f"{group}-{MOST_LAUNCHES[group] - 1}.taken"
        return not (last_place.exists() or all(path.exists() for path in reasons))

    def record(
        self, report: Report, schedules: Sequence[Schedule], run: Callable[[Schedule], Report]
    ) -> None:
        """Trace a launch under those of its `schedules` that had findings, or else under the first."""
        judged = self._known.apply(report)
        group, reasons = self._reasons(judged)
        places = (self.folder / f"{group}-{n}.taken" for n in range(MOST_LAUNCHES[group]))
        is_new = sum(map(_claim, reasons)) > 0
        if not (is_new and any(map(_claim, places))):
            return
        by_name = {str(schedule): schedule for schedule in schedules}
        own = str(schedules[0])
        names = dict.fromkeys([*(finding.schedule or own for finding in judged.findings), own])
        recording = Recording()
        try:
            for name in list(names)[:MOST_SCHEDULES]:
                trace = run(by_name[name]).trace
                assert trace is not None
                recording.traces[name] = trace
        except Exception as error:  # the program must go on as it would without a page
            recording.failure = f"{type(error).__name__}: {error}"
        report._recording = uuid.uuid4().hex
        with contextlib.suppress(OSError):  # `read` then says that it is missing
            self._file_of(report).write_bytes(zlib.compress(pickle.dumps(recording), 1))

    def read(self, report: Report) -> Recording:
        """The recording of a report that has one."""
        try:
            # Only the program's own processes can write to the folder.
            return pickle.loads(zlib.decompress(self._file_of(report).read_bytes()))
        except (OSError, zlib.error) as error:
            return Recording(failure=f"its recording was lost ({type(error).__name__})")

    def _file_of(self, report: Report) -> Path:
        return self.folder / f"{report._recording}.traces"

    @functools.cached_property
    def _known(self) -> Baseline:
        path = self.folder / "baseline.json"
        return Baseline.read(path) if path.exists() else Baseline()

    def _reasons(self, report: Report) -> tuple[str, list[Path]]:
        """A launch's group, and a file for each thing that a recording of it would show."""
        group = "error" if report.kinds else "warning" if report.findings else "clean"
        keys = [cause_key(finding) for finding in report.findings] or [report.kernel]
        digests = (hashlib.sha256(ascii(key).encode()).hexdigest() for key in keys)
        return group, [self.folder / f"{digest}.seen" for digest in digests]


def _claim(path: Path) -> bool:
    """Make a file, and return whether this process was the first to."""
    try:
        path.touch(exist_ok=False)
    except OSError:
        return False
    return True


_current = contextvars.ContextVar[Recorder | None]("recorder", default=None)


@functools.lru_cache(maxsize=4)
def _recorder_for(folder: str) -> Recorder:
    return Recorder(Path(folder))


@contextlib.contextmanager
def recording_into(folder: str) -> Iterator[None]:
    """Offer this thread's launches to the recorder of a folder, or with "" to none."""
    token = _current.set(_recorder_for(folder) if folder else None)
    try:
        yield
    finally:
        _current.reset(token)


def current_recorder() -> Recorder | None:
    return _current.get()
