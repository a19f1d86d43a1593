"""Give a kernel whose grid has stopped growing so much input that its blocks go round their loop.

The grid for a long input is seen without running it: the function is stopped as it launches.
"""

import contextlib
import itertools
import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Size
from redlab.answers.search.evidence import GridCap
from redlab.answers.search.size_search import Search
from redlab.answers.search.sizes import elements_of, numbers_in
from redlab.model.launch import MAX_GRID
from redlab.model.launch_arguments import pointed_arrays
from redlab.runtime.watching import WatchedLaunch

MOST_ELEMENTS = 20_000_000  # a little more than 65,535 blocks of 256 threads take

_EXTENTS = (33, 1025, 8199, 65_537, 524_289, 4_194_305)  # at which the grid is looked at
_LONGEST_FOR_ONE_BLOCK = 65_537  # no block takes more before a second one is launched
_VECTOR = 4  # elements that a thread may take in one turn

# In the units of Subject.work
_WORK_FOR_A_LOOK = 200  # of a call that runs to its end, to show its later launches
_WORK_FOR_TRIALS = 400  # at one size, beyond the first two
_MOST_WORK = 15_000

_Dimension = tuple[int, int]  # a launch's place among the function's, and an axis of its grid


class _Seen(BaseException):
    """Stops the function at a launch. It is no Exception, so that the function does not catch it."""


@dataclass(frozen=True)
class _Look:
    extent: int
    blocks: dict[_Dimension, int]
    kernels: set[object]
    threads: int
    cost: float | None  # if the function ran to its end


def try_capped_grids(search: Search) -> None:
    limit = search.subject.work + _MOST_WORK
    for direction in _directions(search):
        direction.run(limit)


def _directions(search: Search) -> Iterator["_Direction"]:
    """A matrix grows in one direction at a time, and stays as narrow as the function allows."""
    examiner = search.subject.examiner
    sizes = search.evidence.right_sizes
    if not isinstance(examiner, AlongAxis):
        yield _Direction(search, lambda n: n, sizes, has_lines=False)
        return
    for axis in (0, 1):
        breadth = min((s[1 - axis] for s in sizes if s[1 - axis] > 1), default=1)

        def size_of(extent: int, axis: int = axis, breadth: int = breadth) -> Size:
            return (breadth, extent) if axis else (extent, breadth)

        extents = sorted({size[axis] for size in sizes})
        yield _Direction(search, size_of, extents, has_lines=axis != examiner.axis)


class _Direction:
    def __init__(
        self, search: Search, size_of: Callable[[int], Size], tried: list[int], *, has_lines: bool
    ) -> None:
        self._search = search
        self._subject = search.subject
        self._size_of = size_of
        self._has_lines = has_lines  # whether it is the number of lines that grows
        self._tried = max(tried)
        self._unit = math.gcd(*tried)  # a function that refuses odd extents may take multiples
        self._breadth = elements_of(size_of(1))
        self._longest = MOST_ELEMENTS // self._breadth
        self._looks: list[_Look] = []

    def run(self, limit: float) -> None:
        self._climb()
        dimensions = dict.fromkeys(key for look in self._looks for key in look.blocks)
        wanted = {each for dimension in dimensions for each in self._extents_for(dimension)}
        for choices, blocks, is_cap in sorted(wanted):
            evidence = self._search.evidence
            if choices[0] <= self._tried or evidence.wrong or evidence.unjudged:
                continue
            left = limit - self._subject.work
            # Two inputs at the shorter extent show more than one at the longer.
            wishes = itertools.product((2, 1), (n for n in choices if n <= self._longest))
            extent = next((n for calls, n in wishes if calls * self._cost(n) <= left), None)
            is_tried = extent is not None and self._try(extent, limit)
            if is_cap:
                evidence.caps.add(GridCap(blocks, self._size(extent or choices[-1]), is_tried))

    def _size(self, extent: int) -> Size:
        return self._size_of(extent + -extent % self._unit)

    def _try(self, extent: int, limit: float) -> bool:
        """Try a few inputs, and return whether the function took them."""
        enough = self._subject.work + _WORK_FOR_TRIALS
        has_result = False
        for index, trial in enumerate(itertools.islice(self._search.trials(self._size(extent)), 6)):
            attempt = self._search.judge(trial)
            has_result = attempt.result is not None
            is_spent = self._subject.work + self._subject.last_cost > (enough if index else limit)
            if not has_result or attempt.is_wrong or is_spent:
                break
        self._tried = extent if has_result else self._tried
        return has_result

    def _climb(self) -> None:
        """Look at the grids of ever longer inputs, for as long as that may show a cap."""
        for extent in (*(n for n in _EXTENTS if 2 * n < self._longest), self._longest):
            if (look := self._look(extent)) is None:
                if self._looks:
                    return
                continue
            self._looks.append(look)
            if len(self._looks) < 3:
                continue
            before = self._looks[-2]
            counts = [(before.blocks.get(key, 0), count) for key, count in look.blocks.items()]
            is_growing = any(old < new <= 2 * MAX_GRID[1] for old, new in counts)
            # A kernel that is compiled for its input's length could take minutes for a long one.
            may_start = look.kernels == before.kernels and extent < _LONGEST_FOR_ONE_BLOCK
            if not (is_growing or may_start):
                return

    def _look(self, extent: int) -> _Look | None:
        x = np.zeros(self._size(extent), self._subject.examiner.dtype)
        known = [look for look in self._looks if look.cost is not None]
        has_later = any(place > 0 for look in known for place, _ in look.blocks)
        runs = len(known) < 2 or (has_later and self._cost(extent) <= _WORK_FOR_A_LOOK)
        thread = threading.current_thread()
        launches: list[WatchedLaunch] = []

        def note(launch: WatchedLaunch) -> None:
            launches.append(launch)
            has_input = any(array.size >= x.size for _, array in pointed_arrays(launch.arguments))
            if (
                not runs
                and (has_input or len(launches) > 1)
                and threading.current_thread() is thread
            ):
                raise _Seen

        cost = None
        with contextlib.suppress(_Seen):
            call = self._subject.call(x, before_launch=note, sees_copies=True)
            if call.error is not None or not call.is_complete:
                return None
            cost = self._subject.last_cost
        if not launches:
            return None
        blocks = {
            (place, axis): count
            for place, launch in enumerate(launches[:4])
            for axis, count in enumerate(launch.shape.grid)
        }
        kernels: set[object] = {launch.kernel.identity for launch in launches[:1]}
        threads = max(launch.shape.block_threads for launch in launches)
        return _Look(x.size // self._breadth, blocks, kernels, threads, cost)

    def _cost(self, extent: int) -> float:
        """Predict the work of a call from the last two that ran."""
        known = [(look.extent, look.cost) for look in self._looks if look.cost is not None]
        (first, low), (last, high) = [(0, 0.0), *known][-2:]
        return high + max(high - low, 0) * (extent - last) / max(last - first, 1)

    def _extents_for(self, dimension: _Dimension) -> Iterator[tuple[tuple[int, ...], int, bool]]:
        """Extents to try, each with smaller ones to fall back on, the blocks, and whether they are a cap."""
        seen = [
            (look.extent, look.blocks[dimension])
            for look in self._looks
            if dimension in look.blocks
        ]
        extent, most = seen[-1]
        fewer = [(n, blocks) for n, blocks in seen if blocks < most]
        if most == 1 or len(seen) < 2:
            return
        if not fewer:
            yield from ((choices, most, False) for choices in self._extents_for_fixed(most))
            return
        turn = min(n for n, blocks in seen if blocks == most)  # what the grid takes in one
        last, blocks = fewer[-1]
        if blocks > 1:
            turn = min(turn, math.ceil(most * last / (blocks - 1)))
        if seen[-2][1] < most:  # it has stopped, if at all, since the last look but one
            again = self._look((turn + extent) // 2) if turn < 0.95 * extent else None
            if again is None or again.blocks.get(dimension) != most:
                return
        spare = 2 * turn // most + 3
        yield (2 * turn + spare, turn + turn // 32 + spare), most, True

    def _extents_for_fixed(self, blocks: int) -> Iterator[tuple[int, ...]]:
        """A grid that never grows does not show what a block takes in a turn, so try the usual."""
        last = self._looks[-1]
        if blocks <= self._breadth or last.kernels != self._looks[-2].kernels:
            return
        tile = max([_VECTOR * last.threads, *numbers_in(self._subject.function.block)])
        takes = (
            (1, math.ceil(last.threads / 32), last.threads) if self._has_lines else (last.threads,)
        )
        yield from ((2 * blocks * each + 3,) for each in (*takes, tile))
