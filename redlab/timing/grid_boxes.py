"""Decide which blocks of a grid to run, from the efforts of those that have run.

The grid is cut into boxes, and the blocks at their corners run. A block inside a box is taken to
lie between its corners. Where the corners differ, the box is cut again. That is a bisection, so a
few blocks find the place where a grid's behaviour changes, along any axis.
"""

import functools
import itertools
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

Position = tuple[int, ...]
Efforts = Mapping[Position, float]

_CUTS_A_ROUND = 8


@dataclass(frozen=True)
class _Box:
    low: Position
    high: Position  # inclusive, so neighbours share a face

    def corners(self) -> Iterator[Position]:
        return itertools.product(*zip(self.low, self.high, strict=True))

    def length(self, axis: int) -> int:
        return self.high[axis] - self.low[axis]

    @functools.cached_property
    def volume(self) -> int:
        return math.prod(max(self.length(axis), 1) for axis in range(len(self.low)))

    def halves(self, axis: int, at: int) -> list["_Box"]:
        return [
            _Box(self.low, _moved(self.high, axis, at)),
            _Box(_moved(self.low, axis, at), self.high),
        ]

    def changes(self, axis: int, efforts: Efforts) -> list[float]:
        """How much the effort differs between the ends of each edge along the axis."""
        return [
            abs(efforts[_moved(corner, axis, self.high[axis])] - efforts[corner])
            for corner in self.corners()
            if corner[axis] < self.high[axis]
        ]


def _moved(position: Position, axis: int, to: int) -> Position:
    return *position[:axis], to, *position[axis + 1 :]


class GridBoxes:
    """A grid that is cut into boxes. At first it is cut once along each axis."""

    def __init__(self, grid: Position) -> None:
        self._last = tuple(size - 1 for size in grid)
        self._axes = range(len(grid))
        self._random = np.random.default_rng(0)
        self._boxes = [_Box((0,) * len(grid), self._last)]
        for axis in self._axes:
            if self._last[axis] >= 2:
                at = self._middle(self._boxes[0], axis)
                self._boxes = [half for box in self._boxes for half in box.halves(axis, at)]

    def weights(self) -> dict[Position, float]:
        """The blocks that must run, and how many blocks each stands for, by the trapezoidal rule."""
        weights: dict[Position, float] = defaultdict(float)
        for box in self._boxes:
            for ends in itertools.product((False, True), repeat=len(self._axes)):
                corner = tuple((box.high if ends[a] else box.low)[a] for a in self._axes)
                # No other box has the outer half of a block on the grid's border.
                borders = (corner[a] == (self._last[a] if ends[a] else 0) for a in self._axes)
                weights[corner] += math.prod(
                    (box.length(axis) + is_border) / 2 for axis, is_border in enumerate(borders)
                )
        return weights

    def spread(self, count: int) -> None:
        """Cut the largest boxes until there are this many corners."""
        corners = {corner for box in self._boxes for corner in box.corners()}
        while len(corners) < count:
            box = max(self._boxes, key=lambda each: each.volume)
            if box.volume == 1:
                return
            axes = [axis for axis in self._axes if box.length(axis) > 1]
            axis = max(axes, key=functools.partial(self._share, box))
            corners.update(self._cut(box, axis, self._middle(box, axis)).corners())

    def uncertainty(self, efforts: Efforts) -> float:
        """How far the grid's total effort may be off, as a share of it."""
        total = sum(weight * efforts[corner] for corner, weight in self.weights().items())
        return math.hypot(*itertools.chain(*self._doubts(efforts).values())) / total

    def refine(self, efforts: Efforts) -> None:
        """Cut the boxes that are most in doubt."""
        doubts = self._doubts(efforts)
        worst = sorted(doubts, key=lambda box: -max(doubts[box]))[:_CUTS_A_ROUND]
        for box in worst:
            if max(doubts[box]) > max(doubts[worst[0]]) / 2:
                axis = int(np.argmax(doubts[box]))
                self._cut(box, axis, self._likeliest_change(box, axis))

    def _doubts(self, efforts: Efforts) -> dict[_Box, list[float]]:
        """By box and axis: how far off its effort is if that changes at one end, and not evenly.

        Where most edges show a change, corners that agree do so by chance. So no box is taken to
        change by less than the median edge does.
        """
        doubts: dict[_Box, list[float]] = {box: [0.0] * len(self._axes) for box in self._boxes}
        for axis in self._axes:
            changes = {b: b.changes(axis, efforts) for b in self._boxes if b.length(axis) > 1}
            usual = statistics.median_low([*itertools.chain(*changes.values())] or [0])
            for box, own in changes.items():
                inner_share = 1 - 1 / box.length(axis)
                doubts[box][axis] = inner_share * box.volume * max(statistics.fmean(own), usual)
        return doubts

    def _likeliest_change(self, box: _Box, axis: int) -> int:
        """Often only the first or the last block differs, and then one cut next to it is enough."""
        if box.high[axis] == self._last[axis]:
            return box.high[axis] - 1
        return 1 if box.low[axis] == 0 else self._middle(box, axis)

    def _middle(self, box: _Box, axis: int) -> int:
        """A random place near the middle, since a regular step could follow a pattern of the grid."""
        margin = max(box.length(axis) * 3 // 8, 1)
        low = box.low[axis] + margin
        return int(self._random.integers(low, box.high[axis] - margin, endpoint=True))

    def _share(self, box: _Box, axis: int) -> float:
        return box.length(axis) / self._last[axis]

    def _cut(self, box: _Box, axis: int, at: int) -> _Box:
        """Replace a box by its halves, and return one of them."""
        self._boxes.remove(box)
        self._boxes += box.halves(axis, at)
        return self._boxes[-1]
