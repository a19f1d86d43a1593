"""Run jobs on all cores or on an executor: in order, with progress, and stopping on Ctrl-C."""

import collections
import contextlib
import contextvars
import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from redlab._support.progress import progress_bar
from redlab.errors import RedlabError

Tag = TypeVar("Tag")

CORES_VARIABLE = "REDLAB_CORES"  # the most that the user lets redlab use
SHARERS_VARIABLE = "REDLAB_SHARERS"  # how many processes that a parent started run at one time

_JOBS_AHEAD_ON_AN_EXECUTOR = 64

_is_worker = False
_is_job = contextvars.ContextVar("is_job", default=False)
_borrowed: list[int] = []  # by each of this process's threads that is doing so


def core_count() -> int:
    if _is_worker:
        return 1
    limit = os.environ.get(CORES_VARIABLE, "").strip()
    if not limit:
        import loky  # only now: `make gpu` sets the variable, and its host may lack this

        return loky.cpu_count()  # which heeds the affinity, and a container's quota
    if not (limit.isdecimal() and int(limit) > 0):
        raise RedlabError(f"{CORES_VARIABLE} must be a whole number from 1 up, not {limit!r:.60}")
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    return min(count, int(limit))


def core_share() -> int:
    """The cores that this process may fill with further processes, beside its siblings."""
    sharers = os.environ.get(SHARERS_VARIABLE) or os.environ.get("PYTEST_XDIST_WORKER_COUNT", "")
    return max(core_count() // max(int(sharers) if sharers.isdecimal() else 1, 1), 1)


def become_worker() -> None:
    """Keep this process to one core's work from now on, since each other core has a worker too."""
    global _is_worker
    _is_worker = True


def is_one_of_many() -> bool:
    """Whether the caller is one of several jobs that fill the cores between them."""
    return _is_worker or _is_job.get()


@contextlib.contextmanager
def borrowed_cores() -> Iterator[int]:
    """How many threads the caller may keep busy meanwhile, its own among them."""
    cores = 1 if is_one_of_many() else max(core_share() - sum(_borrowed), 1)
    _borrowed.append(cores)
    try:
        yield cores
    finally:
        _borrowed.remove(cores)


def _as_job(function: Callable[..., Any], *args: Any) -> Any:
    before = _is_job.set(True)
    try:
        return function(*args)
    finally:
        _is_job.reset(before)


def run_in_order(
    function: Callable[..., Any],
    jobs: Iterable[tuple[Tag, Any]],
    *,
    total: int,
    label: str,
    executor: Executor | None = None,
) -> Generator[tuple[Tag, Any], None, None]:
    """Yield each tag with `function(job, stop)`, or with the exception that this raised.

    A job that is an exception is its own result. Jobs are drawn only a little ahead of the
    results. `stop` is an Event that is set on the way out, or None on the caller's executor.
    Close the iterator when leaving it early.
    """
    if executor is not None and not isinstance(executor, Executor):
        raise RedlabError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}"
            " (for Dask, pass client.get_executor())"
        )
    # Threads suffice, because the engine and the compilers' processes run without the GIL.
    pool = executor or ThreadPoolExecutor(core_count())
    stop = None if executor else threading.Event()
    window = _JOBS_AHEAD_ON_AN_EXECUTOR if executor else 2 * core_count()
    pending: collections.deque[tuple[Tag, Future[Any] | Exception]] = collections.deque()
    progress = progress_bar(total, label)

    def oldest() -> tuple[Tag, Any]:
        tag, future = pending[0]
        result = _outcome(future)
        pending.popleft()
        progress.update()
        return tag, result

    try:
        for tag, job in jobs:
            submitted = (
                job if isinstance(job, Exception) else pool.submit(_as_job, function, job, stop)
            )
            pending.append((tag, submitted))
            if len(pending) >= window:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        progress.close()
        for _, future in pending:
            if isinstance(future, Future):
                future.cancel()
        if stop is not None:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _outcome(future: Future[Any] | Exception) -> Any:
    """Wait for a job, and return its result or its exception."""
    if isinstance(future, Exception):
        return future
    return future.exception() or future.result()
