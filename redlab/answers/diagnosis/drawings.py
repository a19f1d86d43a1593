"""What the charts of wrong answers need, as plain data: pandas copies and stores a table's attributes."""

from typing import Any

import numpy as np

from redlab.answers.diagnosis.counting import UNKNOWN
from redlab.answers.diagnosis.line_faults import LineFaults
from redlab.answers.operators.matrices import AlongAxis
from redlab.model.arrays import Array

RIGHT = -2  # in the place of a count, for the elements of a line whose result is right


def strip_of(counts: Array) -> dict[str, Any]:
    """A vector's `runs`: how often some elements count, and how many they are."""
    return {"runs": _runs(counts)}


def grid_of(examiner: AlongAxis, faults: LineFaults) -> dict[str, Any]:
    """A matrix's `runs`, line after line, and its `leaks` as [line, place, the line that it reaches]."""
    counts = np.full(examiner.extents(faults.shape), RIGHT, np.int32)
    counts[faults.wrong] = UNKNOWN
    counts[faults.missed] = 0
    for line, own in faults.counts.items():
        counts[line] = own
    leaks = [
        [*element, target] for target, some in sorted(faults.leaks.items()) for element in some
    ]
    return {
        "shape": list(faults.shape),
        "axis": examiner.axis,
        "runs": _runs(counts.ravel()),
        "leaks": leaks,
    }


def _runs(values: Array) -> list[list[int]]:
    starts = np.flatnonzero(np.append(True, values[1:] != values[:-1]))
    return np.column_stack([values[starts], np.diff(starts, append=values.size)]).tolist()
