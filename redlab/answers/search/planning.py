"""Look at how a function launches, choose the sizes, and divide them into shares of work."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Examiner, Size
from redlab.answers.search.evidence import Evidence
from redlab.answers.search.matrix_shapes import FIRST_SHAPES, MatrixDivision
from redlab.answers.search.sizes import (
    FIRST_SIZE,
    ROUND_SIZE,
    Tiling,
    elements_of,
    numbers_in,
    size_order,
)
from redlab.answers.subject import Subject, stored_type

# In the units of Subject.work
_WORK_FOR_SIZES = 1200  # shared among them
_WORK_FOR_EVERY_POSITION = 3000  # more for one size, so that each element has its turn at deciding
_WORK_FOR_GROUPS = 400  # and for a larger one, where a trial can vouch for many at once

# It does not depend on the machine, so that neither do the inputs.
_SHARES = 8
_POSITIONS_A_SHARE = 256


class Portion(NamedTuple):
    """One size in a share, with every `step`th of its positions from `start`."""

    size: Size
    work: float
    start: int = 0
    step: int = 1


@dataclass(frozen=True)
class SearchPlan:
    tiling: Tiling | MatrixDivision
    sizes: list[Size]
    stored: np.dtype  # as Examiner.stored
    may_choose_sizes: bool  # whether the user has left them open
    shares: list[list[Portion]]


def make_plan(subject: Subject, sizes: list[Size] | None, evidence: Evidence) -> SearchPlan:
    examiner = subject.examiner
    tiling = unknown_tiling(examiner)
    is_troubled = False
    accepted = []
    first_sizes = _first_sizes(subject, sizes)
    for size in first_sizes:
        if (trial := next(examiner.trials(size, tiling.positions(size)), None)) is None:
            continue
        attempt = subject.attempt(trial)
        call = subject.last_call
        assert call is not None
        evidence.note_launches(attempt)
        examiner.stored = stored_type(attempt, call) or examiner.dtype
        is_troubled = attempt.is_wrong or not attempt.is_complete
        if call.launches:
            widest = max((launch.shape for launch in call.launches), key=lambda s: s.blocks)
            block = subject.function.block
            if isinstance(examiner, AlongAxis):
                tiling = MatrixDivision.observe(
                    examiner.axis, *examiner.extents(size), widest, block
                )
            else:
                tiling = Tiling.observe(size, widest.blocks, widest.block_threads, block)
            accepted = [] if size == first_sizes[0] else _multiples(size)
            break
    chosen = sizes or sorted({*tiling.sizes(), *accepted}, key=size_order)
    # Once a fault is known the search does little more, which shares would each have to find out.
    shares = _shares(chosen, tiling, 1 if is_troubled else _SHARES)
    return SearchPlan(tiling, chosen, examiner.stored, sizes is None, shares)


def unknown_tiling(examiner: Examiner) -> Tiling | MatrixDivision:
    tiling = Tiling(1, 1, False)
    return MatrixDivision(examiner.axis, tiling) if isinstance(examiner, AlongAxis) else tiling


def _multiples(size: Size) -> list[Size]:
    """A function that refuses the first size may take few of the usual ones, but probably these."""
    if isinstance(size, tuple):
        return [size, (2 * size[0], size[1]), (size[0], 2 * size[1])]
    return [size, 2 * size, 3 * size]


def _first_sizes(subject: Subject, sizes: list[Size] | None) -> list[Size]:
    examiner = subject.examiner
    tiles = 8 * min(math.prod(numbers_in(subject.function.block)), 1024)
    if sizes:
        return sorted(sizes, key=lambda size: abs(elements_of(size) - FIRST_SIZE))[:4]
    if isinstance(examiner, AlongAxis):
        return [examiner.shape_of(*extents) for extents in (*FIRST_SHAPES, (8, tiles))]
    return [FIRST_SIZE, ROUND_SIZE, tiles, 1000]


def _shares(sizes: list[Size], tiling: Tiling | MatrixDivision, count: int) -> list[list[Portion]]:
    def length_of(size: Size) -> int:
        return size[tiling.axis] if isinstance(tiling, MatrixDivision) else size

    edge = max(tiling.tile, 1024)
    longer = [
        size for size in sizes if length_of(size) > edge and elements_of(size) > length_of(size)
    ]
    longer += [size for size in sizes if length_of(size) > edge]
    thorough = longer[0] if longer else max(sizes, key=length_of)
    middling = max(
        (size for size in sizes if elements_of(size) <= 2 * FIRST_SIZE + 1),
        default=0,
        key=elements_of,
    )
    shares: list[list[Portion]] = [[] for _ in range(count)]
    for index, size in enumerate(sizes):
        work = _WORK_FOR_SIZES / len(sizes) + _WORK_FOR_GROUPS * (size == middling)
        parts = 1
        if size == thorough:
            work += _WORK_FOR_EVERY_POSITION
            parts = min(max(length_of(size) // _POSITIONS_A_SHARE, 1), count)
        for part in range(parts):
            shares[(index + part) % count].append(Portion(size, work / parts, part, parts))
    return [share for share in shares if share]
