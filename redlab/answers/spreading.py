"""Spread calls of a user's host function over this machine's cores, or over an executor."""

import contextlib
import functools
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from typing import Any

import cloudpickle

from redlab._support.captured_state import captured_state
from redlab._support.forked_workers import ForkedWorkers
from redlab._support.parallel import run_in_order
from redlab._support.progress import progress_bar
from redlab.errors import RedlabError
from redlab.hosts.reporting import collect_from_children

Spread = Callable[[Sequence[Any]], list[Any]]  # from jobs to their results, in order


@contextlib.contextmanager
def spreading(
    function: Callable[[Any], Any],
    users_functions: Sequence[Any],
    is_trusted: Callable[[Any], bool],
    executor: Executor | None,
    label: str,
) -> Iterator[Spread]:
    """Give a way to run `function(job)` for many jobs. The results do not depend on where it runs.

    Args:
        function: It calls `users_functions`.
        users_functions: If these keep state of their own, they are called in this process only.
        is_trusted: Whether a result from a forked process can stand, or must be made again here.
        executor: The user's, if there is one.
        label: For the progress bar.
    """
    if executor is not None:
        # Threads that each set the filters aside would restore them out of order.
        with warnings.catch_warnings():
            yield functools.partial(_on_executor, _Portable(function), executor, label)
        return
    workers = ForkedWorkers(function, lambda: captured_state(*users_functions), is_trusted)
    with contextlib.closing(workers):
        yield functools.partial(_on_cores, workers, label)


def _on_cores(workers: ForkedWorkers, label: str, jobs: Sequence[Any]) -> list[Any]:
    results = {}
    with progress_bar(len(jobs), label) as progress:
        for index, result in workers.run(jobs):
            results[index] = result
            progress.update()
    collect_from_children()  # an enclosing `checking()` block gets the launches' reports
    return [results[index] for index in range(len(jobs))]


def _on_executor(
    function: "_Portable", executor: Executor, label: str, jobs: Sequence[Any]
) -> list[Any]:
    results = []
    outcomes = run_in_order(
        function, enumerate(jobs), total=len(jobs), label=label, executor=executor
    )
    with contextlib.closing(outcomes):
        for _, outcome in outcomes:
            if isinstance(outcome, BaseException):
                raise outcome
            results.append(outcome)
    return results


class _Portable:
    """A function that can go to another process even if it holds closures. Threads never pickle it."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = function
        self._pickled = b""

    def __call__(self, job: Any, stop: object) -> Any:
        return self._function(job)

    def __reduce__(self) -> tuple[Any, ...]:
        self._pickled = self._pickled or _pickled(self._function)
        return _unpickled, (self._pickled,)


def _pickled(function: Callable[[Any], Any]) -> bytes:
    try:
        return cloudpickle.dumps(function)
    except Exception as error:
        # A script's Triton kernel cannot be copied, but a function that launches it can be named.
        with contextlib.suppress(Exception):
            return pickle.dumps(function)
        raise RedlabError(
            f"the function cannot be sent to the executor's processes ({error}); define it at the"
            " top level of a module, or leave executor out"
        ) from None


@functools.lru_cache(maxsize=4)
def _unpickled(pickled: bytes) -> _Portable:
    """A worker keeps the function from job to job, and with it the kernels that it has compiled."""
    return _Portable(pickle.loads(pickled))
