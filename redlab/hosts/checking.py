"""Open a session, in which the emulated GPU takes a real one's place."""

import contextlib
from collections.abc import Iterator

from redlab.compilers.nvidia.packages import needing
from redlab.findings import Report
from redlab.hosts import reporting
from redlab.hosts.emulated import DEVICE
from redlab.model.options import AMBIENT, Ambient, Ignore, Options, takes_options
from redlab.runtime import sessions
from redlab.runtime.sessions import Session


@takes_options
def checking(
    *,
    seed: int | None | Ambient = AMBIENT,
    schedules: int | None | Ambient = AMBIENT,
    strict: bool | Ambient = AMBIENT,
    gpu: str | Ambient = AMBIENT,
    stack_bytes: int | Ambient = AMBIENT,
    ignore: Ignore | Ambient = AMBIENT,
    max_steps: int | Ambient = AMBIENT,
    max_memory: int | Ambient = AMBIENT,
) -> contextlib.AbstractContextManager[list[Report]]:
    """Open a block in which Numba, Triton, PyTorch and CuPy see one emulated GPU, and every launch is checked.

    The options are those of `check`. They apply to the program's launches, and are the defaults of
    `check`, `sweep`, `verify`, `compare` and `estimate` inside the block. A block covers the
    threads that work for it, but not one that has a block of its own beside it.

    Returns:
        A context manager that gives a list, to which each launch of the program appends its
        `Report`. Enclosing blocks get the reports too. Those of child processes are in the list
        once the block has ended.
    """
    options = sessions.options_of_new_block(
        seed=seed,
        schedules=schedules,
        strict=strict,
        gpu=gpu,
        stack_bytes=stack_bytes,
        ignore=ignore,
        max_steps=max_steps,
        max_memory=max_memory,
    )
    return emulating(options)


@contextlib.contextmanager
def emulating(
    options: Options, *, is_private: bool = False, runs_host_function: bool = False
) -> Iterator[list[Report]]:
    """Open a `Session` with these fields, and give its reports."""
    with needing("numba-cuda"):
        from redlab.hosts.numba.patches import in_the_gpus_place

    session = Session(options, is_private, runs_host_function)
    with in_the_gpus_place(is_private=is_private), sessions.opened(session):
        is_interrupted = False
        try:
            yield session.reports
        except KeyboardInterrupt:
            is_interrupted = True
            raise
        finally:
            reporting.finish_children(session, waits=not is_interrupted)
            if sessions.is_only(session):  # as at a program's end, which waits for all work
                DEVICE.finish()
