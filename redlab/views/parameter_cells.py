"""Refuse a parameter that a notebook would ignore, and start the guard over its results."""

import ast
import sys
from collections.abc import Collection, Sequence
from typing import Any

from IPython import get_ipython

from redlab.errors import RedlabError
from redlab.model.typed_input import suggestion
from redlab.views.live.code_cells import CodeCell, inputs_of
from redlab.views.live.given_parameters import GivenParameters, is_injected, meant_by
from redlab.views.live.result_guard import NOT_SET, PARAMETERS_FAILED, ResultGuard
from redlab.views.live.stored_notebooks import StoredNotebook, bundled_original, saved_original


def check_parameters() -> None:
    """Raise if the running notebook was given a parameter that it lacks, or lacks one that it needs.

    From then on, the notebook's results are removed whenever they go out of date.
    """
    shell = get_ipython()
    guard = _guard_of(shell) if shell else None
    if not guard or not guard.running:
        return
    given = guard.given
    if given.has_failed:
        raise RedlabError(PARAMETERS_FAILED)
    saved = saved_original(guard.running, shell.user_ns)
    read = inputs_of([guard.running, *(saved.later if saved else ())])
    missing = [name for name in given.declared if name in read and name not in shell.user_ns]
    _check_written(guard, read, missing, is_saved=saved is not None)
    _check_added(given, read)
    if missing:
        raise RedlabError(NOT_SET.format(name=missing[0]))


def assigned_names(source: str) -> list[str]:
    """The names that a cell of parameters sets. Raises SyntaxError unless it is plain Python."""
    ast.parse(source)
    return CodeCell(source).assigned


def _guard_of(shell: Any) -> ResultGuard | None:
    """The guard of the notebook whose setup cell is running. The first call starts it."""
    guard = next((each for each in shell.ast_transformers if isinstance(each, ResultGuard)), None)
    if guard and guard.running and guard.is_own_setup(guard.running):
        return guard
    history = [CodeCell(source) for source in shell.history_manager.input_hist_raw[1:]]
    if not history or not history[-1].is_setup:
        return None  # as under %run, which shows the kernel no cells
    if guard:
        guard.close()
    setup = history.pop()
    bundled = bundled_original(setup)
    original = bundled or saved_original(setup, shell.user_ns)
    declared = bundled.parameters if bundled else _inputs(setup, original)
    given = GivenParameters(declared, history)
    if not bundled:
        # Its cells may also read what a cell above the parameters has set.
        above = shell.user_ns.keys() - given.cell.assigned
        given.declared = [name for name in declared if name not in above]
    if not given.after and shell.last_execution_result:
        given.has_failed = not shell.last_execution_result.success
    cells = original.later if original else []
    return ResultGuard(shell, setup, given, cells, is_bundled=bundled is not None)


def _inputs(setup: CodeCell, saved: StoredNotebook | None) -> list[str]:
    """The parameters of a notebook that is not ours. Its saved parameters cell may be misspelt."""
    later = inputs_of([setup, *saved.later]) if saved else []
    meant = {meant_by(name, later) for name in saved.parameters} if saved else set()
    return list(dict.fromkeys(inputs_of([setup]) + [name for name in later if name in meant]))


def _check_written(
    guard: ResultGuard, read: Collection[str], missing: Sequence[str], *, is_saved: bool
) -> None:
    """Check the parameters cell. Only the saved notebook can prove that no cell reads a name."""
    given = guard.given
    cell = given.cell
    for name in cell.assigned:
        if name in given.declared or name in read or name.startswith(("_", "PAPERMILL_")):
            continue
        if meant_by(name, missing):
            raise _unknown(name, missing, given.declared)
        if name in cell.used:  # a helper
            continue
        if meant_by(name, given.declared) or missing:
            raise _unknown(name, given.declared, given.declared)
        if is_saved:
            raise RedlabError(
                f"unknown parameter {name!r}; remove it, or save the notebook if a new cell reads it."
                f" This notebook takes {', '.join(given.declared) or 'none'}"
            )
        if guard.is_bundled:
            print(f"{name!r} is no parameter: only cells of your own can use it", file=sys.stderr)


def _check_added(given: GivenParameters, read: Collection[str]) -> None:
    """Check the cells between the parameters and the setup. Papermill itself only warns."""
    known = list(dict.fromkeys(given.declared + given.cell.assigned))
    for cell in given.after:
        for name in cell.assigned:
            if name in known or name.startswith("PAPERMILL_"):
                continue
            is_scratch = name in cell.used or name in read or not meant_by(name, given.declared)
            if is_injected(cell) or not is_scratch:
                raise _unknown(name, known, known)


def _unknown(name: str, likely: Sequence[str], known: Sequence[str]) -> RedlabError:
    meant = meant_by(name, likely)
    hint = f" (did you mean {meant!r}?)" if meant else suggestion(name, likely)
    return RedlabError(f"unknown parameter {name!r}{hint}; this notebook takes {', '.join(known)}")
