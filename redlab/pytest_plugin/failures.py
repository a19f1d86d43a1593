"""Fail a phase of a test as an assertion in it would, so that pytest's marks apply."""

from typing import Any

import pytest
from _pytest.outcomes import Failed
from _pytest.skipping import xfailed_key


class FindingsError(Failed, AssertionError):
    """The failure of a test that has findings. `xfail(raises=...)` may name either base."""


def expects_findings(item: pytest.Item) -> bool:
    """Whether the test is marked as failing in the way that findings fail it."""
    return _expects_failure_by_unittest(item) or _is_expected(FindingsError(), item)


def fail_call(item: pytest.Item, call: pytest.CallInfo[None], text: str) -> None:
    """Fail a test's phase in place of its pass, its skip, or a failure expected for another reason."""
    error: BaseException = FindingsError(text, pytrace=False)
    if _expects_failure_by_unittest(item):
        error = pytest.xfail.Exception(text, pytrace=False)
    elif call.excinfo and not _would_hide_findings(call.excinfo.value, item):
        return
    try:
        raise error from None
    except BaseException:
        call.excinfo = pytest.ExceptionInfo.from_current()


def _would_hide_findings(raised: BaseException, item: pytest.Item) -> bool:
    is_skip = isinstance(raised, pytest.skip.Exception | pytest.xfail.Exception)
    return is_skip or _is_expected(raised, item)


def _is_expected(error: BaseException, item: pytest.Item) -> bool:
    mark = item.stash.get(xfailed_key, None)
    if mark is None or item.config.getoption("runxfail"):
        return False
    raises: Any = mark.raises
    if hasattr(raises, "matches"):  # pytest.RaisesExc and its kin
        return raises.matches(error)
    return raises is None or isinstance(error, raises)


def _expects_failure_by_unittest(item: pytest.Item) -> bool:
    owners = getattr(item, "function", None), getattr(item, "cls", None)
    return any(getattr(owner, "__unittest_expecting_failure__", False) for owner in owners)
