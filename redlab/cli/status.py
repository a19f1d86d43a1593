"""How a command ends: its exit status, and its last words."""

import contextlib
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from redlab._support.patching import replaced
from redlab._support.terminal import printable
from redlab.errors import RedlabWarning

if TYPE_CHECKING:
    from redlab.findings import Report

CLEAN = 0
FINDINGS = 1
BAD_INPUT = 2
INCOMPLETE = 3
INTERRUPTED = 130


class ScriptError(Exception):
    """A script or a program did not reach a successful end, through no fault of a launch."""


# Gets the reports, and why the run stopped early if it did. Returns the exit status.
Conclude = Callable[[list["Report"], BaseException | None], int]


def status_of(verdicts: Sequence[str]) -> int:
    if "error" in verdicts:
        return FINDINGS
    return INCOMPLETE if "incomplete" in verdicts else CLEAN


def tell(message: str) -> None:
    print(printable(f"redlab: {message}"), file=sys.stderr)


@contextlib.contextmanager
def telling_warnings() -> Iterator[None]:
    """Show redlab's warnings as plain messages, without the line of redlab that Python quotes."""
    show = warnings.showwarning

    def show_plainly(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if category is RedlabWarning:
            tell(str(message))
        else:
            show(message, category, *place)

    with warnings.catch_warnings(action="always", category=RedlabWarning):
        with replaced(warnings, "showwarning", show_plainly):
            yield
