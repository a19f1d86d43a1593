"""The process that a native program runs in: what the API's functions need of it."""

import abc
import os
import struct
from concurrent.futures import CancelledError
from pathlib import Path
from typing import Any

import numpy as np

from redlab.compilers.programs.images import Code
from redlab.hosts.native.status_codes import CallRefusal, Status
from redlab.model.footprints import Offsets
from redlab.model.global_memory import Allocation, Bytes, zeroed
from redlab.runtime.device import Device
from redlab.runtime.page_guard import PAGE

_LONGEST_STRING = 1 << 30
_MOST_WRITES = 1000  # for more runs than this, the bytes between them are written too


class BadAddress(CallRefusal):
    def __init__(self, address: int) -> None:
        place = f"{address:#x}" if address else "a null pointer"
        super().__init__(Status.INVALID_VALUE, f"{place} leads to no memory of the program")


class Process(abc.ABC):
    """Its memory is reached through /proc, so that a bad pointer is an error and no crash of ours."""

    device: Device

    def __init__(self, pid: int, memory_file: int) -> None:
        self._folder = f"/proc/{pid}/cwd"
        self._memory_file = memory_file
        self._mirror = Mirror(self)

    def read(self, address: int, size: int) -> bytes:
        try:
            content = os.pread(self._memory_file, size, address)
        except (OSError, OverflowError):
            raise BadAddress(address) from None
        if size and not content:
            raise CancelledError  # the process has ended
        if len(content) < size:
            raise BadAddress(address + len(content))
        return content

    def read_into(self, address: int, target: Bytes) -> None:
        done = 0
        while done < target.size:
            try:
                count = os.preadv(self._memory_file, [target[done:].data], address + done)
            except (OSError, OverflowError):
                raise BadAddress(address + done) from None
            if not count:
                raise CancelledError
            done += count

    def write(self, address: int, content: bytes | Bytes) -> None:
        rest = memoryview(content)  # type: ignore[arg-type]
        while rest:
            try:
                count = os.pwrite(self._memory_file, rest, address)
            except (OSError, OverflowError):
                raise BadAddress(address) from None
            if not count:
                raise CancelledError
            rest = rest[count:]
            address += count

    def get(self, layout: str, address: int) -> tuple[Any, ...]:
        return struct.unpack(layout, self.read(address, struct.calcsize(layout)))

    def words(self, address: int, count: int) -> tuple[int, ...]:
        return self.get(f"{count}Q", address) if count else ()

    def put(self, layout: str, address: int, *values: object) -> None:
        self.write(address, struct.pack(layout, *values))

    def put_if_wanted(self, layout: str, address: int, *values: object) -> None:
        if address:
            self.put(layout, address, *values)

    def bytes_until_zero(self, address: int) -> bytes:
        parts = []
        end = address
        while end - address < _LONGEST_STRING:
            part, zero, _ = self.read(end, PAGE - end % PAGE).partition(b"\0")
            parts.append(part)
            end += len(part)
            if zero:
                break
        return b"".join(parts)

    def string(self, address: int) -> str:
        return self.bytes_until_zero(address).decode(errors="replace")

    def path_at(self, address: int) -> Path:
        """A path that the program gives, which may start from its own working folder."""
        return Path(self._folder, os.fsdecode(self.bytes_until_zero(address)))

    def pageable(self, address: int, size: int) -> Allocation:
        """The program's ordinary memory, for one copy."""
        data = np.empty(size, np.uint8) if size <= PAGE else zeroed(size)
        return Allocation(
            address, data, None, is_on_host=True, is_pageable=True, host_side=self._mirror
        )

    def with_source_lines(self, code: Code) -> Code:
        """Device code with the lines that the program's author knows it by."""
        return code

    @abc.abstractmethod
    def allocate_shared(self, size: int, is_managed: bool) -> Allocation:
        """Pinned or managed memory that was never written, which both sides can reach."""

    @abc.abstractmethod
    def register(self, address: int, size: int) -> Allocation:
        """Pin and map some of the program's own memory."""

    @abc.abstractmethod
    def release(self, allocation: Allocation) -> None:
        """Take back what `allocate_shared` gave, once the device has freed it."""

    @abc.abstractmethod
    def lasting(self, content: bytes) -> int:
        """The address in the program of a copy of these bytes, with a zero after them."""

    @abc.abstractmethod
    def print(self, text: str) -> None:
        """Write to the program's standard output, in order with what it prints itself."""

    @abc.abstractmethod
    def resolve(self, target: int, name: str) -> None:
        """Store the address of one of the driver's functions."""

    @abc.abstractmethod
    def start_callback(self, number: int, function: int, arguments: tuple[int, ...]) -> bool:
        """Have a thread of the program run a callback. Returns False if it has no such threads."""


class Mirror:
    """Keeps our copy of some of the program's own memory in step with that."""

    def __init__(self, process: Process) -> None:
        self._process = process

    def pull(self, allocation: Allocation, start: int, end: int) -> None:
        self._process.read_into(allocation.address + start, allocation.data[start:end])

    def push(self, allocation: Allocation, starts: Offsets, ends: Offsets) -> None:
        if len(starts) > _MOST_WRITES:
            starts = starts[:1]
            ends = ends[-1:]
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
            self._process.write(allocation.address + start, allocation.data[start:end])
