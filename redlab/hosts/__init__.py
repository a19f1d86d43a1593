"""Run unchanged Numba and Triton host code on the checker."""

import contextlib
from collections.abc import Iterator
from typing import Any

from redlab.compilers.nvidia.packages import needing
from redlab.findings import Report
from redlab.model.launch import parse_options
from redlab.runtime.watching import with_defaults


@contextlib.contextmanager
def checking(**options: Any) -> Iterator[list[Report]]:
    """Inside this block Numba and Triton see one emulated GPU, and each launch appends its Report.

    The options are those of `check`. Enclosing blocks get the reports too. A block covers the
    threads that work for it, but not one that has a block of its own beside it. The launches of
    child processes are in the list once the block has ended.
    """
    settings = parse_options(with_defaults(options))
    with needing("numba-cuda"):
        from redlab.hosts.numba.patches import session

    with session(settings) as reports:
        yield reports
