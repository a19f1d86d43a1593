"""Registers, spills and occupancy, from assembling a kernel for sm_90 with nvJitLink."""

import functools
import math
import re

from redlab.compilers.nvidia import TARGET, binding
from redlab.errors import CompileError
from redlab.sources import Source

# One sm_90 multiprocessor
_WARPS, _BLOCKS, _SCHEDULERS, _REGISTERS, _SHARED_BYTES = 64, 32, 4, 65536, 228 << 10
_REGISTER_UNIT, _SHARED_UNIT, _DRIVER_SHARED_BYTES = 256, 128, 1024

_FIGURES = {
    "registers": r"[Uu]sed (\d+) registers",
    "spill_store_bytes": r"(\d+) bytes spill stores",
    "spill_load_bytes": r"(\d+) bytes spill loads",
    "frame_bytes": r"(\d+) bytes stack frame",
    "static_shared_bytes": r"(\d+) bytes smem",
}


def resources(
    sources: tuple[Source, ...], entry: str, threads: int, shared_bytes: int
) -> dict[str, float] | None:
    figures = assembled_figures(sources, entry)
    if figures is None:
        return None
    shared = figures["static_shared_bytes"] + shared_bytes
    blocks = blocks_per_multiprocessor(figures["registers"], threads, shared)
    occupancy = blocks * math.ceil(threads / 32) / _WARPS
    return {**figures, "blocks_per_multiprocessor": blocks, "occupancy": occupancy}


def blocks_per_multiprocessor(registers: int, threads: int, shared_bytes: int) -> int:
    warps = math.ceil(threads / 32)
    warp_registers = math.ceil(max(registers, 1) * 32 / _REGISTER_UNIT) * _REGISTER_UNIT
    warps_by_registers = _REGISTERS // _SCHEDULERS // warp_registers * _SCHEDULERS
    block_shared = math.ceil((shared_bytes + _DRIVER_SHARED_BYTES) / _SHARED_UNIT) * _SHARED_UNIT
    return min(_BLOCKS, min(_WARPS, warps_by_registers) // warps, _SHARED_BYTES // block_shared)


@functools.lru_cache(maxsize=256)
def assembled_figures(sources: tuple[Source, ...], entry: str) -> dict[str, int] | None:
    try:
        linker = binding("nvjitlink")
    except CompileError:
        return None
    suffix = "a" if re.search(r"\.target\s+sm_90a", sources[0].text) else ""
    options = [f"-arch=sm_{TARGET[0]}{TARGET[1]}{suffix}", "-verbose", "-Xptxas=-v", "-no-cache"]
    handle = linker.create(len(options), options)
    try:
        try:
            for source in sources:
                text = source.text.encode() + b"\0"
                linker.add_data(handle, linker.InputType.PTX, text, len(text), source.name)
            linker.complete(handle)
        except linker.nvJitLinkError:
            pass  # a kernel that needs the device runtime is assembled, but does not link
        log = bytearray(linker.get_info_log_size(handle))
        linker.get_info_log(handle, log)
    finally:
        linker.destroy(handle)
    about = log.decode(errors="replace").partition(f"Compiling entry function '{entry}'")[2]
    about = about.partition("Compiling entry function")[0]
    found = {name: re.search(pattern, about) for name, pattern in _FIGURES.items()}
    return found["registers"] and {name: int(m[1]) if m else 0 for name, m in found.items()}
