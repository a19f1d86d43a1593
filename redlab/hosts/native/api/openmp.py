"""The names of what OpenMP maps. libomptarget itself calls the driver as any program does."""

import re

from redlab.hosts.native.calls import UInt, serves
from redlab.hosts.native.context import Context
from redlab.runtime.host_findings import calling_line


@serves("redlab_maps", always=True)
def note_maps(context: Context, count: UInt, sizes: int, names: int) -> None:
    """A construct is about to allocate those of these variables that are not mapped yet."""
    process = context.process
    texts = [process.string(name) if name else "" for name in process.words(names, count)]
    mapped: dict[int, set[str]] = {}  # an allocation has only its size to be known by
    for size, text in zip(process.words(sizes, count), texts, strict=True):
        name = re.sub(r"\[[^][]*:[^][]*\]$", "", text.removeprefix(";").partition(";")[0])
        if name not in ("", "unknown"):
            mapped.setdefault(size, set()).add(name)
    context.thread.mapped = calling_line(), mapped
