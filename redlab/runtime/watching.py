"""Let other code see each launch as it starts and ends, however the launch is made."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from redlab.compilers.kernel import Kernel
from redlab.findings import Report
from redlab.lockstep.explain.nonfinite import Follower
from redlab.model.footprints import Attachment
from redlab.model.launch import Schedule, Shape
from redlab.model.launch_arguments import Argument
from redlab.model.options import Options


@dataclass(frozen=True)
class WatchedLaunch:
    kernel: Kernel
    shape: Shape
    arguments: Sequence[Argument]
    options: Options
    attachment: Attachment | None


class Watcher:
    """A watcher that does nothing. Only the newest one that covers a thread sees its launches."""

    schedule: Schedule | None = None  # takes the place of the launch's own
    follower: Follower | None = None  # follows infinities and NaNs through the launch
    sees_copies = False  # whether `starts` is called for a launch on copies too

    def covers_this_thread(self) -> bool:
        return True

    def starts(self, launch: WatchedLaunch) -> None:
        """Called before each launch, but as a rule not for one on copies, whose results nobody sees."""

    def ends(self, report: Report, on_copies: bool) -> None:
        """Called after each launch."""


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
