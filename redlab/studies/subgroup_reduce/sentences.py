"""The sentences under the kernels of notebook 03, whose bug is that a kernel does not compile."""

import pandas as pd

from redlab.errors import CompileError
from redlab.findings import Report
from redlab.studies.shared import lesson
from redlab.views import page
from redlab.views.claims import Claim

__all__ = ["show_broken", "show_fixed"]


def show_broken(run: Report | CompileError, sweep: pd.DataFrame | None, subject: str) -> Claim:
    """Say whether the broken kernel is still refused for want of a `redux.sync`.

    Args:
        run: The report of one launch, or the reason why the kernel does not compile.
        sweep: The table of block shapes of a kernel that compiles.
        subject: What the kernel computes, as in "float32 sum".

    Returns:
        The same, as a row of the evidence.
    """
    if isinstance(run, CompileError):
        has_bug = _lacks_redux(run)
        why = "as it did in LLVM" if has_bug else "but not for want of a redux.sync"
        return _refused(run, f"The broken {subject} fails to compile, {why}.", has_bug, "bug")
    if run.counters["redux"] and not lesson.faults_of(run, sweep):
        text = f"redux.sync can do the {subject}, so the bug does not show. Try a float32 sum."
        return lesson.said(False, text, "bug")
    if run.findings:
        page.listing(str(run))
    return lesson.show_broken(run, sweep, "", subject)


def show_fixed(run: Report | CompileError, sweep: pd.DataFrame | None, subject: str) -> Claim:
    """Say whether the fixed kernel compiles, and is clean and right. See `show_broken`."""
    if isinstance(run, CompileError):
        start = "The bug is back: the edited" if _lacks_redux(run) else "The fixed"
        return _refused(run, f"{start} {subject} fails to compile.", False, "fix")
    return lesson.show_fixed(run, sweep, "", subject)


def _lacks_redux(error: CompileError) -> bool:
    return any(reason in str(error) for reason in ("redux.sync takes", "redux.sync has no"))


def _refused(error: CompileError, text: str, holds: bool, shows: str) -> Claim:
    page.listing(str(error))
    return lesson.said(holds, text, shows)
