"""See how a kernel's blocks divide the input among them, from trial launches of two blocks.

Only loads are looked at, never the answer. So the grid that follows from them cannot be one that
happens to hide a wrong answer. For a kernel with clusters, read "cluster" for "block".
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab._support.error_places import placing_compile_errors
from redlab.compilers.kernel import Kernel
from redlab.findings import Report
from redlab.lockstep.lower.reach import find_reach
from redlab.model.launch import Dim3, launch_shape
from redlab.runtime.launching import bind, launch
from redlab.runtime.sessions import ambient_options
from redlab.runtime.watching import Watcher, watching
from redlab.studies.your_kernel.launch_descriptions import Description, Roles

# The trial's input is longer than what two blocks take, unless they loop over it.
_ELEMENTS_A_THREAD = 128
_SHORTEST_TRIAL = 1 << 16
_LINES_A_THREAD = 16  # likewise for a matrix
_SPARE_LINES = 512
_TRIAL_LENGTHS = (4, 8)  # of its lines, which suit vector loads
_LOOPING_BLOCKS = 32
_BLOCK_INDICES = ("ctaid", "clusterid", "cluster_ctaid", "cluster_ctarank")


@dataclass(frozen=True)
class Reads:
    tile: int | None  # the elements that a block reads, or None if it loops over any input
    is_gapless: bool  # whether the blocks' tiles lie side by side, so that enough cover the input
    knows_its_block: bool  # whether the kernel asks for its block's index at all
    has_atomics: bool


@dataclass(frozen=True)
class _Trial:
    report: Report
    kernel: Kernel
    input: np.ndarray

    def reads(self, tile: int | None, *, is_gapless: bool = False) -> Reads:
        has_atomics = self.report.counters["atomics"] > 0
        return Reads(tile, is_gapless, _knows_its_block(self.kernel), has_atomics)


@placing_compile_errors()
def observe_reads(description: Description, shape: Dim3, roles: Roles, **options: Any) -> Reads:
    """Find how much of the input a block of this shape reads."""
    threads = math.prod(shape)
    cluster = description.cluster(shape)
    grid = (2 * cluster[0], *cluster[1:])

    def run(length: int, *, trace: bool = False) -> _Trial:
        # An input that follows the grid is made longer, to see whether the kernel would take more.
        n = length if roles.follows_grid else 0
        args, keywords = description.launch(grid, shape, length, roles.input, n=n)
        if roles.follows_grid and args[roles.input].size < length:
            args[roles.input] = np.zeros((length, *args[roles.input].shape[1:]), roles.dtype)
        return _launch_once(
            description.kernel(shape), grid, shape, args, keywords, roles.input, trace, options
        )

    can_grow = description.takes_size or roles.follows_grid
    length = max(_ELEMENTS_A_THREAD * threads, _SHORTEST_TRIAL) if can_grow else roles.length
    if can_grow:
        short = run(length)
        long = run(2 * length)
        if long.report.counters["global_sectors"] > 1.5 * short.report.counters["global_sectors"]:
            return short.reads(None)
    trial = run(length, trace=True)
    first, second = _elements_read(trial, cluster[0])
    assert trial.report.trace
    both = first | second
    if not can_grow and second and (len(both) == trial.input.size or trial.report.trace.dropped):
        return trial.reads(None)
    if not first:
        return trial.reads(threads * math.prod(cluster))
    is_apart = bool(second - first) or not _knows_its_block(trial.kernel)
    is_gapless = is_apart and max(both) - min(both) + 1 == len(both)
    return trial.reads(len(first), is_gapless=is_gapless)


@placing_compile_errors()
def observe_lines(
    description: Description, shape: Dim3, position: int, axis: int, **options: Any
) -> Callable[[int, int], int] | None:
    """Find how many blocks a matrix needs, given its lines and their length. None if that is unclear.

    `position` is the input's among the arguments.
    """
    cluster = description.cluster(shape)
    grid = (2 * cluster[0], *cluster[1:])
    lines = _LINES_A_THREAD * math.prod(shape) * math.prod(cluster) + _SPARE_LINES
    taken = []  # by the first block: how many elements, and how many whole lines
    for length in _TRIAL_LENGTHS:
        size = (lines, length) if axis else (length, lines)
        args, keywords = description.launch(grid, shape, size, position)
        trial = _launch_once(
            description.kernel(shape), grid, shape, args, keywords, position, True, options
        )
        if _reads_special(trial.kernel, ("ctaid.y", "ctaid.z")):
            return None
        if not _knows_its_block(trial.kernel):
            return lambda lines, length: cluster[0]
        first, second = _elements_read(trial, cluster[0])
        assert trial.report.trace
        if trial.report.trace.dropped or len(first | second) == lines * length:  # it loops
            return lambda lines, length: min(lines, _LOOPING_BLOCKS) * cluster[0]
        taken.append((len(first), len({at // length if axis else at % lines for at in first})))
    (elements, count), (more_elements, same_count) = taken
    if elements and elements == more_elements:
        return lambda lines, length: math.ceil(lines * length / elements) * cluster[0]
    if count and count == same_count:
        return lambda lines, length: math.ceil(lines / count) * cluster[0]
    return None


def _launch_once(
    kernel: Any,
    grid: Dim3,
    shape: Dim3,
    args: list[Any],
    keywords: dict[str, Any],
    position: int,
    trace: bool,
    options: dict[str, Any],
) -> _Trial:
    settings = ambient_options(**options | {"schedules": 1})
    sizes = launch_shape(grid, shape, keywords["shared_bytes"], keywords["cluster"])
    compiled, arguments = bind(kernel, args, settings.gpu, shape=sizes)
    with watching(Watcher()):  # `verify` and `compare` must not count this launch
        report, _ = launch(compiled, sizes, arguments, settings, trace=trace)
    return _Trial(report, compiled, args[position])


def _knows_its_block(kernel: Kernel) -> bool:
    return _reads_special(kernel, _BLOCK_INDICES)


def _reads_special(kernel: Kernel, names: tuple[str, ...]) -> bool:
    reach = find_reach(kernel.module, kernel.module.functions[kernel.entry])
    return any(name.startswith(names) for name in reach.specials)


def _elements_read(trial: _Trial, cluster_blocks: int) -> tuple[set[int], set[int]]:
    """The indices of the input that the first block reads, and those that the second does."""
    assert trial.report.trace
    itemsize = trial.input.itemsize
    read: tuple[set[int], set[int]] = set(), set()
    for event in trial.report.trace.events:
        if event.kind != "read":
            continue
        for lane, memory, offset in zip(event.lanes, event.memories, event.offsets, strict=True):
            is_input = memory and memory.space == "global" and memory.size == trial.input.nbytes
            if is_input and lane not in event.outside:
                span = range(offset // itemsize, math.ceil((offset + event.width) / itemsize))
                read[event.block[0] // cluster_blocks].update(span)
    return read
