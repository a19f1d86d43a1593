"""A base for watchers of launches that change nothing about them."""

from collections.abc import Mapping
from typing import Any

from redlab.findings import Report
from redlab.lockstep.explain.nonfinite import Follower
from redlab.model.launch import Schedule
from redlab.runtime.watching import WatchedLaunch


class Observer:
    defaults: Mapping[str, Any] = {}
    schedule: Schedule | None = None
    follower: Follower | None = None

    def covers_this_thread(self) -> bool:
        return True

    def starts(self, launch: WatchedLaunch) -> None:
        pass

    def ends(self, report: Report, on_copies: bool) -> None:
        pass
