"""Say what went wrong, in a reduction's own terms."""

import functools

import numpy as np

from redlab._support.terminal import printable_line
from redlab.answers.counting import UNKNOWN
from redlab.answers.operator import Operator, number_text
from redlab.answers.origins import find_origin
from redlab.answers.size_search import Evidence
from redlab.answers.subject import Attempt, Subject
from redlab.findings import Finding
from redlab.findings.counters import Line
from redlab.findings.render import place_text, runs_of
from redlab.model.arrays import Array

_MOST_RUNS = 8  # of indices, in a sentence
_MOST_VALUES = 12  # of an input or a result that is written out
_STRAY_KINDS = ("uninitialized", "out-of-bounds")
_MEANINGS = {
    "width": "the accumulator is too narrow",
    "fractions": "the accumulator is too narrow, and loses fractions",
    "signs": "the signs of the values are handled wrongly",
}


def describe(subject: Subject, evidence: Evidence, counts: list[Array]) -> str:
    """Put the evidence in words, or give "" if there is nothing to say.

    `counts` starts with how often each element counts at the smallest failing size.
    """
    sentences = []
    if evidence.wrong is not None:
        sentences += _wrong_answer(subject, evidence, evidence.wrong, counts)
    if unjudged := evidence.unjudged:
        sentences.append(f"At size {unjudged.size}{_under(unjudged)}, {unjudged.problem}")
        findings = [f for report in unjudged.call.reports for f in report.findings]
        if findings and not subject.first_error and not unjudged.call.is_complete:
            sentences[-1] += f": {_finding_text(findings[0])}"
        if evidence.right_sizes and not evidence.wrong and unjudged.call.error:
            sentences.append(
                f"It is right at {len(evidence.right_sizes)} other sizes; to leave a size out, pass"
                " sizes= or raise NotImplementedError"
            )
    if subject.first_error:
        size, finding = subject.first_error
        sentences.append(f"At size {size} the checker reports {_finding_text(finding)}")
    if refused := sorted(set(evidence.refused_sizes)):
        sentences.append(f"Not tested, as the function refuses them: sizes {_indices(refused)}")
    if evidence.right_sizes and not (evidence.wrong or evidence.unjudged):
        sentences += _special_values(subject, evidence.right_sizes)
        sentences += [] if subject.reports else ["No kernel was launched on the checker"]
    return " ".join(f"{printable_line(' '.join(s.split())).rstrip('.')}." for s in sentences)


def example_of(wrong: Attempt) -> dict[str, str]:
    """A wrong answer as text: its `input`, the `result` that came, and the `expected` one."""
    assert wrong.result is not None
    arrays = {"input": wrong.trial.x, "result": wrong.result, "expected": wrong.trial.expected}
    return {name: _values_text(values) for name, values in arrays.items()}


def _values_text(values: Array) -> str:
    if values.size <= _MOST_VALUES:
        return ", ".join(map(number_text, values))
    return f"{_values_text(values[:4])}, ..., {_values_text(values[-4:])} ({values.size:,} values)"


def _wrong_answer(
    subject: Subject, evidence: Evidence, wrong: Attempt, counts: list[Array]
) -> list[str]:
    operator = subject.operator
    errors = wrong.call.errors
    assert wrong.result is not None
    miscounts = _miscounts(operator, counts[0])
    if not miscounts and (later := _miscounts(operator, counts[-1])):
        miscounts = [f"At size {counts[-1].size}, e{later[0][1:]}", *later[1:]]
    probe = functools.partial(subject.probe, schedule=wrong.call.schedule)
    start = _what_differs(operator, wrong)
    if stray := operator.stray_value(wrong.trial, wrong.result, probe):
        is_memory = any(finding.kind in _STRAY_KINDS for finding in errors)
        cause = (
            "Memory that is not the input's takes part" if is_memory else "The identity is wrong"
        )
        hides_all = (counts[0] == 0).all()
        return [start, f"{cause}: {stray}", *([] if hides_all else miscounts)]
    if miscounts:
        return [start, *miscounts]
    origin = _origin(subject, wrong)
    sentences = [start, *([] if errors else _other_cause(operator, wrong, counts[0], bool(origin)))]
    if origin:
        return [*sentences, origin]
    if (overflow := evidence.nonfinite) and (origin := _origin(subject, overflow)):
        return [*sentences, _what_differs(operator, overflow), origin]
    return sentences


def _what_differs(operator: Operator, wrong: Attempt) -> str:
    assert wrong.result is not None
    index = _telling_index(wrong)
    found, expected = (number_text(each[index]) for each in (wrong.result, wrong.trial.expected))
    if np.any(wrong.trial.slack) and operator.dtype.itemsize < 8:  # further digits mean nothing
        expected = number_text(np.float32(wrong.trial.expected[index]))
    start = f"At size {wrong.size}{_under(wrong)}"
    if wrong.result.size == 1:
        return f"{start}, the {operator.noun} of {wrong.trial.name} is {found}, not {expected}"
    return (
        f"{start}, {wrong.wrong.size} of the {wrong.result.size} results for {wrong.trial.name} are"
        f" wrong: result {index} is {found}, not {expected}"
    )


def _telling_index(wrong: Attempt) -> int:
    assert wrong.result is not None
    return int(wrong.wrong[np.argmax(~np.isfinite(wrong.result[wrong.wrong]))])


def _under(attempt: Attempt) -> str:
    return f", under the {attempt.call.schedule}" if attempt.call.schedule else ""


def _miscounts(operator: Operator, counts: Array) -> list[str]:
    sentences = []
    for times in [int(times) for times in np.unique(counts) if times not in (UNKNOWN, 1)][:3]:
        indices = np.flatnonzero(counts == times).tolist()
        is_one = len(indices) == 1
        which = f"Element {indices[0]}" if is_one else f"Elements {_indices(indices)}"
        which += "" if is_one else f" ({len(indices)} of {counts.size})"
        if times == 0:
            lost = "is dropped: it never reaches" if is_one else "are dropped: they never reach"
            doubt = " (counting twice would look the same)" if operator.repeats_cancel else ""
            sentences.append(f"{which} {lost} the result{doubt}")
        else:
            often = "twice" if times == 2 else f"{times} times"
            sentences.append(f"{which} {'counts' if is_one else 'count'} {often}")
    if sentences and (unknown := np.count_nonzero(counts == UNKNOWN)):
        sentences.append(f"How often {unknown} others count was not found")
    return sentences


def _other_cause(operator: Operator, wrong: Attempt, counts: Array, has_origin: bool) -> list[str]:
    """Name the cause from the kind of input that failed, where no element is miscounted."""
    tests = wrong.trial.tests
    position = wrong.trial.position
    if operator.noun.startswith("arg"):
        if tests == "ties":
            return ["A tie must go to the lowest index, as in NumPy"]
        if position is not None and counts[position] == UNKNOWN:
            return ["The winning element reaches the result, but with the wrong index"]
    if tests == "rounding" or not (tests or operator.has_one_result):
        tests = "width" if _looks_rounded(wrong) else ""
    if tests not in _MEANINGS or (has_origin and not operator.has_one_result):
        return []
    if (counts == 1).all():
        return [f"Each element counts once, but {_MEANINGS[tests]}"]
    return [f"It seems that {_MEANINGS[tests]}"]


def _looks_rounded(wrong: Attempt) -> bool:
    """Whether the result is close to the right one, or is that with its high bits cut off."""
    assert wrong.result is not None
    index = _telling_index(wrong)
    found = wrong.result.tolist()[index]
    expected = wrong.trial.expected.tolist()[index]
    return bool(abs(found - expected) < abs(expected) / 50 or (found - expected) % 256 == 0)


def _origin(subject: Subject, wrong: Attempt) -> str:
    assert wrong.result is not None
    index = _telling_index(wrong)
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


def _special_values(subject: Subject, sizes: list[int]) -> list[str]:
    """Remark on NaN, where GPUs and NumPy commonly differ and neither is wrong."""
    operator = subject.operator
    if not operator.is_float:
        return []
    n = min(sizes, key=lambda size: abs(size - 100))
    kept = []
    for position in sorted({0, n // 2, n - 1}):
        x = np.ones(n, operator.dtype)
        x[position] = np.nan
        if (is_kept := operator.keeps_nan(x, subject.probe(x))) is not None:
            kept.append(is_kept)
    if all(kept):
        return []
    how = "propagates only from some positions" if any(kept) else "does not propagate"
    return [f"A NaN in the input {how}, unlike in {operator.authority}"]


def _finding_text(finding: Finding) -> str:
    site = next((site for site in finding.sites if site.line), None)
    place = f" at {place_text(site.file, site.line)}" if site else ""
    return f"{finding.kind}{place}: {finding.message}"


def _line_text(line: Line) -> str:
    file, number, text = line
    return place_text(file, number) + (f" (`{text.strip()}`)" if text.strip() else "")


def _indices(indices: list[int]) -> str:
    runs = runs_of(indices)
    if len(runs) > _MOST_RUNS:
        runs = [*runs[: _MOST_RUNS - 1], "...", runs[-1]]
    return ", ".join(runs)
