"""Send the functions of a loaded library elsewhere, by writing a jump over their first bytes."""

import ctypes
import struct
from collections.abc import Callable
from typing import Any

from redlab.hosts.native.process import Process

_JUMP = struct.Struct("<2sQ2s")  # x86-64: mov rax, address; jmp rax


def functions_of(path: str, exported: str) -> dict[str, int]:
    """The addresses of a library's functions, also of hidden ones. `exported` names one that is not."""
    from elftools.elf.elffile import ELFFile

    with open(path, "rb") as file:
        elf: Any = ELFFile(file)
        table = elf.get_section_by_name(".symtab") or elf.get_section_by_name(".dynsym")
        offsets = {
            each.name: each["st_value"]
            for each in table.iter_symbols()
            if each["st_info"]["type"] == "STT_FUNC" and each["st_size"] >= _JUMP.size
        }
    base = address_of_function(ctypes.CDLL(path)[exported]) - offsets[exported]
    return {name: base + offset for name, offset in offsets.items()}


def detour(process: Process, address: int, target: Any) -> Callable[[], None]:
    """Have a function jump to a ctypes function. Returns what undoes that."""
    original = process.read(address, _JUMP.size)
    process.write(address, _JUMP.pack(b"\x48\xb8", address_of_function(target), b"\xff\xe0"))
    return lambda: process.write(address, original)


def address_of_function(function: Any) -> int:
    return ctypes.cast(function, ctypes.c_void_p).value or 0
