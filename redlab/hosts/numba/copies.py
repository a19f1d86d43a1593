"""Copies and fills for arrays of this process, which keep `redlab.empty`'s record of unwritten bytes."""

import numpy as np

from redlab.hosts.emulated import DEVICE
from redlab.model.arrays import Array
from redlab.model.empty_arrays import undefined_bytes
from redlab.model.global_memory import Allocation, host_bytes
from redlab.model.unwritten import BYTE, paint
from redlab.runtime.boxes import Box, BoxExtent, Waiting
from redlab.runtime.work_clocks import Stream


def copy_to_device(
    target: int, source: int, size: int, stream: Stream, waiting: Waiting = Waiting.ASYNCHRONOUS
) -> None:
    box = _on_device(target, size)

    def move() -> None:
        box.data[...] = host_bytes(source, size)
        undefined = undefined_bytes(host_bytes(source, size))
        if (defined := box.defined) is not None:
            defined[...] = 0xFF if undefined is None else ~undefined[:, 0]

    DEVICE.copy(box, _on_host(source, size), stream, waiting, move)


def copy_to_host(
    target: int,
    source: int,
    size: int,
    stream: Stream,
    waiting: Waiting = Waiting.ASYNCHRONOUS,
    *,
    like: Array | None = None,
    dtype: np.dtype = BYTE,
    is_round_trip: bool = False,
) -> None:
    """Copy bytes to the host, with the pattern of `redlab.empty` where they were never written.

    `like` is the array that is copied, as a view of its allocation, and `dtype` is its type.
    `is_round_trip` says that the bytes came from the target, as a host array's do when it is a
    kernel's argument. If that array is from `redlab.empty`, unwritten bytes are no finding.
    """
    box = _on_device(source, size)

    def move() -> None:
        content = host_bytes(target, size)
        undefined = undefined_bytes(content)
        content[:] = box.data
        defined = box.allocation.defined_at(box.offset, size)
        if defined is not None and is_round_trip and undefined is not None:
            paint(content, defined | undefined[:, 0], dtype)  # the rest has its own pattern
        elif defined is not None:
            paint(content, defined, dtype)
            DEVICE.report_unwritten(box.allocation, box.offset, size, like)
        if undefined is not None:
            undefined[:, 0] = 0 if defined is None else ~defined

    DEVICE.copy(_on_host(target, size), box, stream, waiting, move)


def copy_on_device(target: int, source: int, size: int, stream: Stream) -> None:
    to = _on_device(target, size)
    origin = _on_device(source, size)

    def move() -> None:
        to.data[...] = origin.data
        to.allocation.is_uncertain |= origin.allocation.is_uncertain
        defined = origin.allocation.defined_at(origin.offset, size)
        if defined is not None and to.allocation.is_on_host:
            paint(to.data[0, 0], defined, to.allocation.dtype)
        if (plane := to.defined) is not None:
            plane[...] = 0xFF if defined is None else defined

    DEVICE.copy(to, origin, stream, Waiting.ASYNCHRONOUS, move)


def fill(
    target: int, byte: int, size: int, stream: Stream, waiting: Waiting = Waiting.ASYNCHRONOUS
) -> None:
    DEVICE.fill(_on_device(target, size), bytes([byte & 0xFF]), stream, waiting)


def _on_device(address: int, size: int) -> Box:
    return Box(*DEVICE.memory.locate(address, size), BoxExtent(size))


def _on_host(pointer: int, size: int) -> Box:
    if pinned := DEVICE.memory.pinned(pointer, size):
        return Box(pinned, pointer - pinned.address, BoxExtent(size))
    pageable = Allocation(
        pointer, host_bytes(pointer, size), None, is_on_host=True, is_pageable=True
    )
    return Box(pageable, 0, BoxExtent(size))
