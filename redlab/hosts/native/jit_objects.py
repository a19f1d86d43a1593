"""Find the code that mlir-runner has compiled, so that its calls get lines.

LLVM's JIT lists its objects for debuggers, as "JIT Compilation Interface" in GDB's manual describes.
"""

import tempfile
import weakref
from pathlib import Path

from redlab.hosts.native.child import Child
from redlab.hosts.native.host_lines import HostLines


def add_jit_objects(child: Child, lines: HostLines, descriptor: int) -> None:
    """`descriptor` is the address of the program's `__jit_debug_descriptor`."""
    folder = tempfile.TemporaryDirectory(prefix="redlab-")
    weakref.finalize(lines, folder.cleanup)
    (entry,) = child.get("16xQ", descriptor)
    while entry:
        entry, _, start, size = child.words(entry, 4)
        path = Path(folder.name, f"{start:x}.o")
        path.write_bytes(child.read(start, size))
        lines.add_object(path)
