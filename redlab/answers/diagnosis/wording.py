"""The phrases that diagnoses are made of."""

from collections.abc import Iterable

import numpy as np

from redlab.answers.diagnosis.lines_of_input import failure_of
from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Examiner, Size, Trial, number_text
from redlab.answers.search.sizes import size_text
from redlab.answers.strided_views import VIEWS
from redlab.answers.subject import Attempt
from redlab.findings import Finding
from redlab.findings.render import place_text, runs_of
from redlab.model.arrays import Array

_MOST_RUNS = 8  # of indices, in a sentence
_MOST_VALUES = 12  # of an input or a result that is written out
_MOST_ROWS = 4  # and columns, of a matrix that is written out


def at_size(size: Size) -> str:
    return f"At {'shape' if isinstance(size, tuple) else 'size'} {size_text(size)}"


def setting_of(attempt: Attempt) -> str:
    """Where something happened, as in "At size 3, under the reverse schedule"."""
    view = f", as {VIEWS[attempt.trial.view].noun}" if attempt.trial.view else ""
    schedule = f", under the {attempt.schedule}" if attempt.schedule else ""
    return at_size(attempt.size) + view + schedule


def found_and_expected(trial: Trial, result: Array, index: int) -> str:
    """As in "2, not 3"."""
    expected = trial.expected[index]
    if np.any(trial.slack) and trial.x.itemsize < 8:  # further digits mean nothing
        expected = np.float32(expected)
    return f"{number_text(result[index])}, not {number_text(expected)}"


def in_brief(parts: list[str]) -> str:
    if len(parts) > _MOST_RUNS:
        parts = [*parts[: _MOST_RUNS - 1], "...", parts[-1]]
    return ", ".join(parts)


def numbered(noun: str, indices: Iterable[int]) -> str:
    """As in "row 3" or "rows 0, 2-4"."""
    numbers = [int(index) for index in indices]
    return f"{noun}{'s' * (len(numbers) > 1)} {in_brief(runs_of(numbers))}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def elsewhere(size: Size, sentences: list[str]) -> list[str]:
    """The sentences, the first of which now says that they hold at another size."""
    placed = [f"{at_size(size)}, {first[:1].lower()}{first[1:]}" for first in sentences[:1]]
    return placed + sentences[1:]


def finding_text(finding: Finding) -> str:
    site = next((site for site in finding.sites if site.line), None)
    place = f" at {place_text(site.file, site.line)}" if site else ""
    return f"{finding.kind}{place}: {finding.message}"


def example_of(wrong: Attempt, examiner: Examiner) -> dict[str, str]:
    """A wrong answer as text: its `input`, the `result` that came, and the `expected` one.

    Of a matrix with many lines, it has only the one that is wrong.
    """
    assert wrong.result is not None
    trial = wrong.trial
    result = wrong.result
    label = ""
    if isinstance(examiner, AlongAxis) and max(trial.x.shape) > _MOST_ROWS:
        trial, result, _ = failure_of(wrong)
        label = f"{examiner.line_noun} {wrong.line}: "
    shape = trial.x.shape if result.size == trial.x.size > max(trial.x.shape) else -1
    return {
        "input": label + _values_text(trial.x),
        "result": _values_text(result.reshape(shape)),
        "expected": _values_text(trial.expected.reshape(shape)),
    }


def _values_text(values: Array) -> str:
    if values.ndim == 2:
        return ", ".join(f"[{_values_text(row)}]" for row in values)
    if values.size <= _MOST_VALUES:
        return ", ".join(map(number_text, values))
    return f"{_values_text(values[:4])}, ..., {_values_text(values[-4:])} ({values.size:,} values)"
