"""Pause Python's cycle collector while building a large structure."""

import contextlib
import gc
from collections.abc import Iterator


@contextlib.contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the cycle collector, whose walks over a growing structure double the time to build it.

    The pause holds for the whole process. Where threads overlap, the one that began it ends it.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
