"""`pytest --redlab`: run every Numba and Triton launch on the checker, and fail tests with findings."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from typing import Any

import pytest

import redlab


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("redlab")
    # Flags rather than an optional value, which would swallow a path that follows --redlab.
    for flag, mode, purpose in (
        (
            "--redlab",
            "fail",
            "run Numba and Triton launches on the checker; findings fail the test",
        ),
        ("--redlab=fail", "fail", "the same as --redlab"),
        (
            "--redlab=warn",
            "warn",
            "run launches on the checker, but print findings without failing",
        ),
    ):
        group.addoption(flag, action="store_const", const=mode, dest="redlab", help=purpose)
    group.addoption("--redlab-seed", type=int, metavar="N", help="use hostile schedule N")
    group.addoption("--redlab-schedules", type=int, metavar="N", help="try N schedules in all")
    group.addoption(
        "--redlab-strict",
        action="store_true",
        help="excuse nothing, and make every warning about a race or a barrier an error",
    )
    group.addoption("--redlab-gpu", metavar="NAME", help="the GPU to emulate, such as a100")
    group.addoption(
        "--redlab-ignore",
        action="append",
        default=[],
        metavar="WHAT",
        help="accept findings of a kind, or at file.py:line",
    )
    group.addoption("--redlab-baseline", metavar="FILE", help="accept the findings listed here")
    group.addoption(
        "--redlab-update-baseline",
        action="store_true",
        help="write this run's findings to the baseline, and fail no test for them",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Start checking before any conftest, which may already compile kernels or ask for a GPU."""
    _activate(early_config, early_config.known_args_namespace)


def pytest_configure(config: pytest.Config) -> None:
    _activate(config, config.option)


def _activate(config: pytest.Config, given: Any) -> None:
    if not getattr(given, "redlab", None) or config.pluginmanager.has_plugin("redlab-checking"):
        return
    from redlab._support.patching import replaced
    from redlab.findings.baseline import BaselineFile
    from redlab.hosts.checking import emulating
    from redlab.hosts.driver_bindings import displace_real_driver
    from redlab.model.options import parse_options
    from redlab.pytest_plugin.judge import Judge
    from redlab.runtime.watching import watching

    displace_real_driver()
    stack = contextlib.ExitStack()
    try:
        baseline = BaselineFile(given.redlab_baseline, given.redlab_update_baseline)
        names = ("seed", "schedules", "strict", "gpu", "ignore")
        options = parse_options({name: getattr(given, f"redlab_{name}") for name in names})
        options = dataclasses.replace(options, has_baseline=bool(baseline.path))
        reports = stack.enter_context(emulating(options))
    except redlab.RedlabError as error:
        raise pytest.UsageError(f"--redlab: {error}") from None
    config.add_cleanup(stack.close)
    judge = Judge(reports, baseline, fails_tests=given.redlab == "fail")
    exit_now = os._exit
    stack.enter_context(watching(judge.counter))
    stack.enter_context(
        replaced(os, "_exit", lambda status: exit_now(judge.status_at_sudden_exit(status)))
    )
    config.pluginmanager.register(judge, "redlab-checking")
