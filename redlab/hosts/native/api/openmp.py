"""What an OpenMP program maps and requires. libomptarget itself calls the driver as any program does."""

import re

from redlab.findings import Finding
from redlab.hosts import reporting
from redlab.hosts.native.call_table import UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.runtime.host_findings import calling_line


@serves("redlab_maps", always=True)
def note_maps(context: Context, count: UInt, sizes: int, names: int) -> None:
    """A construct is about to allocate those of these variables that are not mapped yet."""
    process = context.process
    texts = [process.string(name) if name else "" for name in process.words(names, count)]
    mapped: dict[int, list[str]] = {}  # an allocation has only its size to be known by
    for size, text in zip(process.words(sizes, count), texts, strict=True):
        name = _name_in(text)
        if name not in ("", "unknown"):
            mapped.setdefault(size, []).append(name)
    context.thread.mapped_at = calling_line()
    context.thread.mapped = {size: [_either(names)] * len(names) for size, names in mapped.items()}


@serves("redlab_unified_memory", always=True)
def refuse_unified_memory(context: Context) -> None:
    message = "the checker lacks `requires unified_shared_memory`"
    help = "its kernels cannot reach the host's ordinary memory; use map clauses"
    reporting.report_omission(Finding("unsupported", "warning", message, (), help))


def _name_in(text: str) -> str:
    """clang writes ";x[0:n];file;line;...", and flang ";file;x;line;..."."""
    first, second, *_ = *text.split(";")[1:], "", ""
    return re.sub(r"\[[^][]*:[^][]*\]$", "", second if first.startswith("/") else first)


def _either(names: list[str]) -> str:
    """Some of them may be mapped already, so the order does not tell them apart."""
    different = list(dict.fromkeys(names))
    return different[0] if len(different) == 1 else f"({' or '.join(different)})"
