"""Turn a program's backtrace into the line of the user's own source that made a call."""

import os
import re
import shutil
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from redlab.compilers.c_language.library_headers import is_library_header
from redlab.model.global_memory import HostLine

# Asking for the lines of these could take seconds, and none of them is the user's.
_SYSTEM = re.compile(
    r"/(lib(c|m|dl|pthread|stdc\+\+|gcc_s|redlab|cu|omp|gomp|LLVM|MLIR|mlir_)|ld-)[^/]*\.so"
)
_GENERATED = re.compile(r"^/usr/(include|lib)|/bin/\.\./include/|/bin/crt/|\.stub\.c$|/tmpxft_")
_LAUNCH_STUB = re.compile(r"__device_stub_")
_ET_EXEC = 2


class _Mapping(NamedTuple):
    start: int
    end: int
    file: str
    base: int  # where the file's address 0 lies


class _Frame(NamedTuple):
    function: str
    line: HostLine | None


class HostLines:
    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._mappings: list[_Mapping] = []
        self._lines: dict[bytes, HostLine] = {}
        self._frames: dict[int, list[_Frame]] = {}
        self._tools: dict[str, subprocess.Popen[str]] = {}
        self._objects: list[_Mapping] = []  # code that a JIT compiler has made

    def line_of(self, backtrace: bytes) -> HostLine:
        if backtrace not in self._lines:
            self._lines[backtrace] = self._find(backtrace)
        return self._lines[backtrace]

    def calling_file(self, backtrace: bytes) -> str:
        """The program or library that made a call."""
        mappings = (self._mapping_of(address) for (address,) in struct.iter_unpack("Q", backtrace))
        return next(
            (each.file for each in mappings if each and not _SYSTEM.search(each.file)), "program"
        )

    def add_object(self, path: Path) -> None:
        """Look in this file, whose addresses are the program's own, for code that no file is mapped for."""
        self._objects.append(_Mapping(0, 0, str(path), 0))

    def close(self) -> None:
        for tool in self._tools.values():
            tool.kill()
            tool.communicate()

    def _find(self, backtrace: bytes) -> HostLine:
        addresses = struct.unpack(f"{len(backtrace) // 8}Q", backtrace)
        follows_stub = False
        for function, line in (
            frame for address in addresses for frame in self._frames_at(address)
        ):
            # nvcc gives a kernel a host function at the kernel's own line, which calls its stub.
            is_generated = follows_stub or _LAUNCH_STUB.search(function)
            follows_stub = bool(_LAUNCH_STUB.search(function))
            if line and not (is_generated or _is_foreign(line.file)):
                return line
        return HostLine(self.calling_file(backtrace), 0, "(no line: build it with -g)")

    def _frames_at(self, address: int) -> list[_Frame]:
        """The function at a return address, after those that are inlined into it there."""
        if address not in self._frames:
            mapping = self._mapping_of(address)
            places = self._objects if mapping is None else [mapping]
            wanted = (place for place in places if not _SYSTEM.search(place.file))
            self._frames[address] = [
                frame for each in wanted for frame in self._ask(each.file, address - each.base - 1)
            ]
        return self._frames[address]

    def _mapping_of(self, address: int) -> _Mapping | None:
        for is_stale in (False, True):
            if is_stale:
                self._mappings = list(self._read_mappings())
            for mapping in self._mappings:
                if mapping.start <= address < mapping.end:
                    return mapping
        return None

    def _read_mappings(self) -> Iterator[_Mapping]:
        try:
            rows = Path(f"/proc/{self._pid}/maps").read_bytes().splitlines()
        except OSError:
            return
        bases: dict[str, int] = {}
        for row in rows:
            span, permissions, _, _, _, *name = os.fsdecode(row).split(maxsplit=5)
            start, end = (int(number, 16) for number in span.split("-"))
            if name and os.path.isfile(name[0]):
                base = bases.setdefault(name[0], start)
                if "x" in permissions:
                    yield _Mapping(start, end, name[0], base if _is_movable(name[0]) else 0)

    def _ask(self, file: str, address: int) -> Iterator[_Frame]:
        if file not in self._tools:
            program = shutil.which("addr2line") or shutil.which("llvm-addr2line")
            if program is None:
                return
            self._tools[file] = subprocess.Popen(
                [program, "--addresses", "--functions", "--inlines", "--exe", file],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                errors="surrogateescape",
                start_new_session=True,  # Ctrl-C is for the program
            )
        tool = self._tools[file]
        assert tool.stdin and tool.stdout
        rows = []
        try:
            # The answer has no end mark, so a second question follows whose answer is known.
            tool.stdin.write(f"{address:x}\n0\n")
            tool.stdin.flush()
        except OSError:
            return
        tool.stdout.readline()
        while (row := tool.stdout.readline()) and not re.fullmatch(r"0x0+\n", row):
            rows.append(row)
        while (row := tool.stdout.readline()) and ":" not in row:
            continue
        for function, place in zip(rows[::2], rows[1::2], strict=False):
            match = re.fullmatch(r"(.+):([1-9]\d*)(?: \(discriminator \d+\))?\n", place)
            yield _Frame(function, HostLine(match[1], int(match[2])) if match else None)


def _is_foreign(file: str) -> bool:
    return bool(_GENERATED.search(file)) or is_library_header(file)


def _is_movable(file: str) -> bool:
    """Whether an ELF file's addresses count from where it is loaded."""
    try:
        with open(file, "rb") as opened:
            return opened.read(18)[16:] != _ET_EXEC.to_bytes(2, "little")
    except OSError:
        return True
