"""Format what a kernel passed to printf."""

import re
import struct

from redlab.lockstep.machine import Run
from redlab.lockstep.memory_map import MemoryMap

_SPECIFIER = re.compile(r"%([-+ #0]*\d{0,3}(?:\.\d{0,3})?)(hh|h|ll|l|z|j|t|)([diuoxXcpeEfFgGaAs%])")


def printed_text(run: Run) -> str:
    return "".join(
        _format(run.memory, int(record["format"]), record["arguments"].tobytes())
        for record in run.printed
    )


def _format(memory: MemoryMap, format_address: int, arguments: bytes) -> str:
    position = 0

    def take(code: str) -> int | float:
        nonlocal position
        size = struct.calcsize(code)
        position += -position % size + size
        return struct.unpack(code, arguments[position - size : position].ljust(size, b"\0"))[0]

    def expand(match: re.Match[str]) -> str:
        flags, length, kind = match.groups()
        if kind == "%":
            return "%"
        if kind == "s":
            return f"%{flags}s" % (memory.string_at(int(take("q"))) or "")
        if kind == "p":
            return hex(int(take("Q")))
        if kind == "c":
            return f"%{flags}c" % (int(take("I")) & 0xFF)
        if kind in "aA":
            return float(take("d")).hex()
        if kind in "eEfFgG":
            return f"%{flags}{kind}" % take("d")
        code = "i" if length in ("", "h", "hh") else "q"
        return f"%{flags}{kind}" % take(code if kind in "di" else code.upper())

    return _SPECIFIER.sub(expand, memory.string_at(format_address) or "")
