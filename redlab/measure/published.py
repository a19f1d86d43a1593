"""Read tables of published GPU timings, and launch kernels of the shapes that they describe.

A folder may hold any of the tables in `_TABLES`. docs/reference/timing-model.md gives their
columns, and `gpu_benches` makes them.
"""

import csv
import functools
import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from redlab._support.bundle import DATA
from redlab._support.source_text import read_text
from redlab.compilers.cpp.front_end import compile_cuda
from redlab.errors import RedlabError
from redlab.model.global_memory import zeroed
from redlab.model.gpus import RTX3090, RTX4090, Gpu
from redlab.model.launch import launch_shape
from redlab.model.options import Options, parse_gpu
from redlab.runtime.launching import bind
from redlab.timing.estimating import measure_work
from redlab.timing.queueing import predict
from redlab.timing.speeds import Speeds
from redlab.timing.work import Work

Row = Mapping[str, str]

_STREAMS = {"fill": 1, "read": 1, "scale": 2, "triad": 3, "stencil3": 2, "stencil5": 2}  # arrays
_STREAM_ELEMENTS = 1 << 27
_REREAD_BLOCKS = 100_000
_REREAD_THREADS = 1024
_REREAD_LOADS = 64
_CHASE_STEPS = (1 << 16, 1 << 19)  # the fewest and the most, which touch more than fits in L2
_CHASE_STRIDE = 16

# redlab does not emulate these GPUs. They have the chips of two that it does, and their own timings.
_RELATIVES = {
    "a40": replace(
        RTX3090, name="a40", multiprocessors=84, clock_khz=1_740_000, memory_clock_khz=7_251_000
    ),
    "l40": replace(
        RTX4090,
        name="l40",
        multiprocessors=142,
        l2_bytes=96 << 20,
        clock_khz=2_490_000,
        memory_clock_khz=9_001_000,
    ),
}


@dataclass(frozen=True, eq=False)
class Point:
    """One published timing."""

    table: str
    kernel: str
    setting: int  # what its table varies: the block's threads, or a size
    work: Work
    seconds: float
    clock_ghz: float | None = None  # if the GPU was held to another clock than its usual one

    def error(self, speeds: Speeds) -> float:
        """The error of the estimated time, as a fraction of the measured time."""
        if self.clock_ghz:
            speeds = speeds.at_clock(self.clock_ghz)
        return predict(self.work, speeds).seconds / self.seconds - 1


def read_points(folder: Path) -> list[Point]:
    paths = [path for name in _TABLES if (path := folder / f"{name}.csv").is_file()]
    if not paths:
        raise RedlabError(f"{folder} has none of {', '.join(f'{name}.csv' for name in _TABLES)}")
    return [point for path in paths for point in _points_in(path)]


def _points_in(path: Path) -> Iterator[Point]:
    reader = csv.DictReader(read_text(path).splitlines(), restval="")
    reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
    for row in reader:
        try:
            yield _TABLES[path.stem](
                {name: row[name].strip().lower() for name in reader.fieldnames}
            )
        except KeyError as error:
            raise RedlabError(
                f"{path}, line {reader.line_num}: no column or kernel {error}"
            ) from None
        except (ValueError, RedlabError) as error:
            raise RedlabError(f"{path}, line {reader.line_num}: {error}") from None


def _positive(row: Row, column: str) -> float:
    if not 0 < (value := float(row[column])) < math.inf:
        raise ValueError(f"{column} must be positive, not {row[column]}")
    return value


def _gpu(row: Row) -> Gpu:
    return _RELATIVES.get(row["gpu"]) or parse_gpu(row["gpu"])


@functools.cache
def _kernel(name: str) -> Any:
    return compile_cuda(DATA / "timing" / "published.cu", name)


def _work(row: Row, name: str, blocks: int, threads: int, args: Any, shared_bytes: int = 0) -> Work:
    shape = launch_shape(blocks, threads, shared_bytes)
    gpu = _gpu(row)
    kernel, arguments = bind(_kernel(name), args, gpu, shape=shape)
    return measure_work(kernel, shape, arguments, Options(gpu=gpu))


def _stream_arguments(elements: int) -> tuple[Any, ...]:
    return *(zeroed(8 * elements).view(np.float64) for _ in range(3)), elements


def _stream(row: Row, table: str, name: str, elements: int, shared_bytes: int) -> Point:
    threads = int(_positive(row, "block"))
    moved = 8 * elements * _STREAMS[name]
    args = _stream_arguments(elements)
    work = _work(row, name, math.ceil(elements / threads), threads, args, shared_bytes)
    setting = elements if table == "sizes" else threads
    return Point(table, name, setting, work, moved / _positive(row, "gb_per_s") / 1e9)


def _occupancy(row: Row) -> Point:
    two_fit = _gpu(row).multiprocessor_shared_bytes * 2 // 5
    return _stream(row, "occupancy", row["kernel"], _STREAM_ELEMENTS, two_fit)


def _sizes(row: Row) -> Point:
    return _stream(row, "sizes", "scale", int(_positive(row, "elements")), 0)


def _caches(row: Row) -> Point:
    block_bytes = 8 * _REREAD_THREADS * _REREAD_LOADS
    args = _stream_arguments(max(int(_positive(row, "kib")) << 10, block_bytes) // 8)
    work = _work(row, "reread", _REREAD_BLOCKS, _REREAD_THREADS, args)
    seconds = _REREAD_BLOCKS * block_bytes / _positive(row, "gb_per_s") / 1e9
    return Point("caches", "reread", args[-1], work, seconds)


def _latency(row: Row) -> Point:
    """One thread follows a random cycle through the array, in which no link is next to another."""
    size = int(_positive(row, "kib")) << 10
    links = zeroed(size).view(np.int32)
    slots = links.size // _CHASE_STRIDE
    steps = int(np.clip(slots, *_CHASE_STEPS))
    order = np.random.default_rng(0).choice(slots, min(slots, steps), replace=False)
    order = (order - order[0]) % slots * _CHASE_STRIDE
    links[order] = np.roll(order, -1)
    work = _work(row, "chase", 1, 1, (np.zeros(1, np.int32), links, steps))
    seconds = steps * _positive(row, "cycles") / _positive(row, "clock_mhz") / 1e6
    return Point("latency", "chase", size, work, seconds)


def _sums(row: Row) -> Point:
    elements, threads, each = (int(_positive(row, n)) for n in ("elements", "block", "per_thread"))
    blocks = math.ceil(elements / (threads * each))
    args = *(zeroed(4 * count).view(np.float32) for count in (blocks, elements)), elements
    work = _work(row, row["kernel"], blocks, threads, args, 4 * threads)
    seconds = 4 * elements / _positive(row, "gb_per_s") / 1e9
    point = Point("sums", row["kernel"], threads, work, seconds)
    return (
        replace(point, clock_ghz=_positive(row, "clock_mhz") / 1000) if row["clock_mhz"] else point
    )


_TABLES: dict[str, Callable[[Row], Point]] = {
    "occupancy": _occupancy,
    "sizes": _sizes,
    "caches": _caches,
    "latency": _latency,
    "sums": _sums,
}
