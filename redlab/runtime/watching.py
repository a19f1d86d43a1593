"""Let `verify` and `compare` see each launch of a host function, however it is made."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from redlab.compilers.kernel import Kernel
from redlab.findings import Report
from redlab.lockstep.explain.nonfinite import Follower
from redlab.model.arrays import Argument
from redlab.model.footprints import Attachment
from redlab.model.launch import Options, Schedule, Shape


@dataclass(frozen=True)
class WatchedLaunch:
    kernel: Kernel
    shape: Shape
    arguments: Sequence[Argument]
    options: Options
    attachment: Attachment | None


class Watcher(Protocol):
    defaults: Mapping[str, Any]  # for the options of `check`
    schedule: Schedule | None  # takes the place of the launch's own
    follower: Follower | None

    def covers_this_thread(self) -> bool: ...

    def starts(self, launch: WatchedLaunch) -> None:
        """Not called for a launch on copies, whose results the host function never sees."""

    def ends(self, report: Report, on_copies: bool) -> None: ...


_watchers: list[Watcher] = []  # oldest first


@contextlib.contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)


def current_watcher() -> Watcher | None:
    return next((each for each in _watchers[::-1] if each.covers_this_thread()), None)


def with_defaults(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `check` or `checking`, over those that were given to `verify` or `compare`."""
    watcher = current_watcher()
    return {**(watcher.defaults if watcher else {}), **options}
