"""Call a user's `reduction(x, block)` on the checker, and see each launch that it makes."""

import contextlib
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from redlab._support.error_places import cause_of, places_of, with_place
from redlab.compilers.front_ends import find_front_end
from redlab.compilers.nvidia.packages import needing
from redlab.errors import RedlabError
from redlab.findings import Finding, Report
from redlab.findings.render import place_text
from redlab.hosts.checking import emulating
from redlab.lockstep.explain.nonfinite import Follower
from redlab.model.arrays import Array
from redlab.model.launch import Schedule
from redlab.model.options import Options
from redlab.model.tensors import as_array, is_float
from redlab.runtime import sessions
from redlab.runtime.watching import WatchedLaunch, Watcher, watching

Reduction = Callable[[Any, Any], Any]


@dataclass(eq=False)
class HostCall(Watcher):
    """One call of a host function. While it runs, this is the Watcher of its launches."""

    session: sessions.Session
    schedule: Schedule | None = None
    follower: Follower | None = None
    before_launch: Callable[[WatchedLaunch], object] | None = None
    sees_copies: bool = False
    launches: list[WatchedLaunch] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)  # one for each of `launches` that ended
    # All of those, and the reports on host code and on an autotuner's other configurations
    all_reports: list[Report] = field(default_factory=list)
    returned: Any = None
    error: Exception | None = None

    def covers_this_thread(self) -> bool:
        return self.session in sessions.covering()

    def starts(self, launch: WatchedLaunch) -> None:
        self.launches.append(launch)
        if self.before_launch:
            self.before_launch(launch)

    def ends(self, report: Report, on_copies: bool) -> None:
        self.all_reports.append(report)
        if not on_copies:
            self.reports.append(report)

    @property
    def is_complete(self) -> bool:
        return all(report.is_complete for report in self.reports)

    @property
    def errors(self) -> list[Finding]:
        findings = (finding for report in self.all_reports for finding in report.findings)
        return [finding for finding in findings if finding.severity == "error"]


class HostFunction:
    """A user's `reduction(x, block)` at one block. Make and call it inside `on_the_checker`."""

    def __init__(self, reduction: Reduction, block: Any) -> None:
        self._reduction = reduction
        self.block = block
        self._session = sessions.covering()[-1]

    def __call__(self, x: Any, **watch: Any) -> HostCall:
        """Call the function, which may change `x`. What it raises becomes the call's `error`."""
        call = HostCall(self._session, **watch)
        with watching(call):
            try:
                call.returned = _on_host(self._reduction(x, self.block))
            except Exception as error:
                call.error = error
        call.all_reports += [r for r in self._session.reports if r not in call.all_reports]
        self._session.reports.clear()
        return call


@contextlib.contextmanager
def on_the_checker(options: Options) -> Iterator[None]:
    """Open the session in which a host function runs."""
    with needing("numba-cuda"):
        from numba.cuda.core.errors import NumbaPerformanceWarning

    # The small grids and the overflows are of our making, so warnings of them would be noise.
    with (
        emulating(options, runs_host_function=True),
        warnings.catch_warnings(),
        np.errstate(all="ignore"),
    ):
        warnings.simplefilter("ignore", NumbaPerformanceWarning)
        yield


def require_function(reduction: object, name: str = "reduction") -> None:
    if find_front_end(reduction) or not callable(reduction):
        raise RedlabError(
            f"{name} must be a host function, reduction(x, block), that launches your kernels and"
            f" returns the result; it is {reduction!r:.60}"
        )


def listed(given: Any, name: str, example: str) -> list[Any]:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise RedlabError(f"{name} must be a list, such as {example}, not {given!r:.60}")
    if not (items := list(given)):
        raise RedlabError(f"{name} is empty")
    return items


def error_text(error: Exception) -> str:
    """An exception in words, with the user's line that raised it. Our own explain themselves."""
    if isinstance(error, RedlabError):
        return str(with_place(error))
    places = places_of(error)
    place = f" at {place_text(*places[-1])}" if places else ""
    return f"{type(error).__name__}{place}: {cause_of(error)}".removesuffix(": ")


def _on_host(returned: Any) -> Any:
    if type(returned) in (tuple, list):
        return type(returned)(map(_on_host, returned))
    if hasattr(returned, "copy_to_host"):
        return returned.copy_to_host()
    if getattr(returned, "is_cuda", False):
        returned = returned.cpu()
    elif hasattr(returned, "__cuda_array_interface__") and hasattr(returned, "get"):  # CuPy's
        return returned.get()
    return as_array(returned, "the result")


def as_numbers(value: Any) -> Array | None:
    """Flatten a number, an array, a tensor or several of these. Anything else gives None."""
    value = _on_host(value)
    if isinstance(value, tuple | list) and value:
        parts = [part for item in value if (part := as_numbers(item)) is not None]
        return np.concatenate(parts) if len(parts) == len(value) else None
    if isinstance(value, int) and not -(2**63) <= value < 2**64:
        value = float(np.sign(value)) * 2.0 ** min(value.bit_length(), 1023)
    array = np.array(value).ravel()
    return array if array.dtype.kind in "biu" or is_float(array.dtype) else None
