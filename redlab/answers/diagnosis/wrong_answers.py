"""Say why an answer is wrong: which elements are miscounted, or what is amiss in the arithmetic."""

from collections.abc import Callable

import numpy as np

from redlab.answers.diagnosis import wrong_values
from redlab.answers.diagnosis.counting import UNKNOWN, is_miscounted
from redlab.answers.diagnosis.lines_of_input import InputLine, failure_of, line_of
from redlab.answers.diagnosis.origins import find_origin
from redlab.answers.diagnosis.wording import (
    capitalised,
    elsewhere,
    found_and_expected,
    numbered,
    setting_of,
)
from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Examiner, Operator, Size
from redlab.answers.search.size_search import Search
from redlab.answers.subject import Attempt, Subject
from redlab.findings.counters import Line
from redlab.findings.render import place_text, plural
from redlab.model.arrays import Array

_STRAY_KINDS = ("uninitialized", "out-of-bounds")
_MEANINGS = {
    "width": "the accumulator is too narrow",
    "fractions": "the accumulator is too narrow, and loses fractions",
    "signs": "the signs of the values are handled wrongly",
}
_TELLING_LENGTH = 3  # below which many faults look alike


def what_differs(examiner: Examiner, wrong: Attempt) -> str:
    assert wrong.result is not None
    trial, result, index = failure_of(wrong)
    outcome = found_and_expected(trial, result, index)
    if isinstance(examiner, AlongAxis):
        lines = wrong.trial.choice.size
        count = np.unique(wrong.owners[wrong.wrong]).size
        share = f"{count:,} of the {plural(lines, examiner.line_noun)} {'is' if count == 1 else 'are'} wrong: "
        which = f"value {index} of " if result.size > 1 else ""
        return (
            f"{setting_of(wrong)}, {share if lines > 1 else ''}{which}the {examiner.noun} of"
            f" {examiner.line_noun} {wrong.line} ({trial.name}) is {outcome}"
        )
    if result.size == 1:
        return f"{setting_of(wrong)}, the {examiner.noun} of {trial.name} is {outcome}"
    return (
        f"{setting_of(wrong)}, {wrong.wrong.size} of the {result.size} results for {trial.name} are"
        f" wrong: result {index} is {outcome}"
    )


def miscount_sentences(
    operator: Operator, counts: Array, noun: str = "element", place: str = ""
) -> list[str]:
    """Say which elements do not count once. `place` says in which lines, as in " in row 3"."""
    sentences = []
    for times in np.unique(counts[is_miscounted(counts)])[:3]:
        indices = np.flatnonzero(counts == times)
        is_one = len(indices) == 1
        which = capitalised(numbered(noun, indices))
        which += "" if is_one else f" ({len(indices)} of {counts.size})"
        if times == 0:
            verb = "missed" if place else "dropped"
            lost = (
                f"is {verb}{place}: it never reaches"
                if is_one
                else f"are {verb}{place}: they never reach"
            )
            doubt = " (counting twice would look the same)" if operator.repeats_cancel else ""
            sentences.append(f"{which} {lost} the result{doubt}")
        else:
            often = "twice" if times == 2 else f"{times} times"
            sentences.append(f"{which} {'counts' if is_one else 'count'} {often}{place}")
    if sentences and (unknown := np.count_nonzero(counts == UNKNOWN)):
        others = "1 other counts" if unknown == 1 else f"{unknown} others count"
        sentences.append(f"How often {others} was not found")
    return sentences


def causes(search: Search, wrong: Attempt, counts: Array, miscounts: list[str]) -> list[str]:
    """The sentences on the cause, given how often each element of the wrong line counts."""
    subject = search.subject
    index = wrong.line if wrong.trial.parts else 0
    line = line_of(subject, wrong.size, index, wrong.schedule)
    telling = line_of(subject, _telling_size(search, wrong), index, wrong.schedule)
    trial, result, _ = failure_of(wrong)
    origin = origin_text(subject, wrong)

    def placed(sentence: str) -> list[str]:
        return [sentence] if telling.size == wrong.size else elsewhere(telling.size, [sentence])

    # A scan's own faults drop elements, whereas the others' are imitated by a dropped element.
    may_be_known = line.operator.is_exact or not (counts == 0).any()
    if may_be_known and (known := telling.operator.known_fault(telling.probe, telling.length)):
        return [*placed(known), *filter(None, [origin])]
    # A sum that is twice too large has counted each element twice, and has no divisor.
    is_explained = (counts == 0).any() or (miscounts and line.operator.is_exact)
    if not is_explained and (factor := wrong_values.common_factor(telling)):
        return placed(wrong_values.factor_text(telling, factor))
    if cancellation := wrong_values.cancellation_text(telling, trial):
        return [cancellation, *filter(None, [origin])]
    if stray := line.operator.stray_value(trial, result, line.probe):
        is_memory = any(finding.kind in _STRAY_KINDS for finding in wrong.errors)
        cause = (
            "Memory that is not the input's takes part" if is_memory else line.operator.stray_cause
        )
        return [f"{cause}: {stray}", *([] if (counts == 0).all() else miscounts)]
    if miscounts:
        return miscounts
    sentences = [] if wrong.errors else _other_cause(line, wrong, counts, bool(origin))
    if origin:
        return [*sentences, origin]
    if (overflow := search.evidence.nonfinite) and (origin := origin_text(subject, overflow)):
        return [*sentences, what_differs(subject.examiner, overflow), origin]
    return sentences


def _telling_size(search: Search, wrong: Attempt) -> Size:
    """The failing size, or a larger one if its lines are too short to tell faults apart."""
    examiner = search.subject.examiner
    length: Callable[[Size], int] = int
    if isinstance(examiner, AlongAxis):
        axis = examiner.axis
        length = lambda shape: shape[axis]  # noqa: E731
    evidence = search.evidence
    sizes = [
        wrong.size,
        *sorted(evidence.answered_sizes, key=lambda s: s not in evidence.failed_sizes),
    ]
    return max(sizes, key=lambda size: min(length(size), _TELLING_LENGTH))


def _other_cause(line: InputLine, wrong: Attempt, counts: Array, has_origin: bool) -> list[str]:
    """Name the cause from the kind of input that failed, where no element is miscounted."""
    operator = line.operator
    trial, result, index = failure_of(wrong)
    tests = trial.tests
    if operator.noun.startswith("arg"):
        if tests == "ties":
            return ["A tie must go to the lowest index, as in NumPy"]
        if trial.position is not None and counts[trial.position] == UNKNOWN:
            return ["The winning element reaches the result, but with the wrong index"]
    if not operator.is_exact and wrong_values.is_truncated(line):
        return ["The result is cut down to a whole number, as by an integer division"]
    if tests == "signs" and not operator.is_exact and wrong_values.is_close(trial, result, index):
        tests = ""  # a fault with signs would do more harm
    if tests == "rounding" or not (tests in _MEANINGS or operator.is_exact):
        tests = "width" if wrong_values.looks_rounded(line, trial, result, index) else ""
    if tests not in _MEANINGS or (has_origin and not operator.is_exact):
        return []
    if (counts == 1).all():
        return [f"Each element counts once, but {_MEANINGS[tests]}"]
    return [f"It seems that {_MEANINGS[tests]}"]


def origin_text(subject: Subject, wrong: Attempt) -> str:
    """Name the line that made the infinity or the NaN in a wrong result, if a kernel's did."""
    assert wrong.result is not None
    index = wrong.telling_index
    origin = find_origin(subject, wrong, index)
    if origin is None:
        return ""
    if origin.nan and origin.infinity and origin.infinity != origin.nan and not origin.is_constant:
        return (
            f"An infinity is first made at {_line_text(origin.infinity)}, and becomes a NaN that"
            f" reaches the result at {_line_text(origin.nan)}"
        )
    if origin.nan:
        return f"The NaN that reaches the result is first made at {_line_text(origin.nan)}"
    assert origin.infinity is not None
    what = "NaN" if origin.is_constant and np.isnan(wrong.result[index]) else "infinity"
    return f"The {what} that reaches the result is first made at {_line_text(origin.infinity)}"


def _line_text(line: Line) -> str:
    file, number, text = line
    return place_text(file, number) + (f" (`{text.strip()}`)" if text.strip() else "")
