"""Say what went wrong, in a reduction's own terms."""

from dataclasses import dataclass, field

import numpy as np

from redlab._support.terminal import printable_line
from redlab.answers.diagnosis.counting import UNKNOWN, count_vector
from redlab.answers.diagnosis.line_faults import LineFaults, examine_matrix
from redlab.answers.diagnosis.lines_of_input import line_of
from redlab.answers.diagnosis.rows_and_columns import miscounted_sentences, misplaced_sentences
from redlab.answers.diagnosis.wording import (
    at_size,
    elsewhere,
    finding_text,
    in_brief,
    setting_of,
)
from redlab.answers.diagnosis.wrong_answers import (
    causes,
    miscount_sentences,
    origin_text,
    what_differs,
)
from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Operator, Size
from redlab.answers.search.evidence import Evidence
from redlab.answers.search.size_search import Search
from redlab.answers.search.sizes import elements_of, size_order, size_text
from redlab.answers.strided_views import VIEWS
from redlab.answers.subject import Attempt, Subject
from redlab.findings.render import runs_of
from redlab.model.arrays import Array

_LONGEST_REFUSAL = 160  # characters


@dataclass
class Diagnosis:
    text: str = ""  # empty if there is nothing to say
    counts: list[Array] = field(default_factory=list)  # of a vector's elements, at a size or two
    faults: list[LineFaults] = field(default_factory=list)  # of a matrix, at a shape or two


def diagnose(search: Search) -> Diagnosis:
    """Examine the smallest wrong answer, if there is one, and put all the evidence in words."""
    evidence = search.evidence
    diagnosis = Diagnosis()
    sentences = []
    if wrong := evidence.wrong:
        if wrong.trial.view:
            sentences.append(what_differs(search.subject.examiner, wrong))
        elif wrong.trial.parts:
            diagnosis.faults = examine_matrix(search, wrong)
            sentences += _wrong_matrix(search, wrong, diagnosis.faults)
        else:
            diagnosis.counts = count_vector(search, wrong)
            sentences += _wrong_vector(search, diagnosis.counts)
    sentences += _no_answer(evidence)
    sentences += _only_views(evidence)
    if erring := evidence.erring:
        setting = setting_of(erring) + "," if erring.trial.view else at_size(erring.size)
        sentences.append(f"{setting} the checker reports {finding_text(erring.errors[0])}")
    sentences += _caps(evidence)
    sentences += _refusals(evidence)
    if evidence.right_sizes and not (evidence.wrong or evidence.unjudged):
        sentences += _special_values(search.subject, evidence.right_sizes)
        sentences += [] if evidence.reports else ["No kernel was launched on the checker"]
    diagnosis.text = " ".join(
        f"{printable_line(' '.join(s.split())).rstrip('.')}." for s in sentences
    )
    return diagnosis


def _wrong_vector(search: Search, counts: list[Array]) -> list[str]:
    wrong = search.evidence.wrong  # counting may have found a smaller one
    operator = search.subject.examiner
    assert wrong is not None and isinstance(operator, Operator)
    miscounts = miscount_sentences(operator, counts[0])
    miscounts = miscounts or elsewhere(counts[-1].size, miscount_sentences(operator, counts[-1]))
    return [what_differs(operator, wrong), *causes(search, wrong, counts[0], miscounts)]


def _wrong_matrix(search: Search, wrong: Attempt, faults: list[LineFaults]) -> list[str]:
    examiner = search.subject.examiner
    assert isinstance(examiner, AlongAxis)
    start = what_differs(examiner, wrong)
    smallest = faults[0]
    telling = next((each for each in faults if each.has_fault), smallest)
    # The result of a line of one element may rightly be a constant, or wrongly for another cause.
    is_all_missed = telling.missed.size == examiner.extents(telling.shape)[0]
    if is_all_missed and not faults[-1].missed.size:
        telling = faults[-1]
    misplaced = misplaced_sentences(examiner, telling)
    found = misplaced + miscounted_sentences(examiner, telling)
    if telling is not smallest:
        found = elsewhere(telling.shape, found)
    # A result that a kernel's arithmetic always spoils is constant too, but its line is not missed.
    assert wrong.result is not None
    is_spoilt = misplaced and not (telling.leaks or np.isfinite(wrong.result[wrong.telling_index]))
    if is_spoilt and (origin := origin_text(search.subject, wrong)):
        return [start, origin]
    if misplaced:
        return [start, *found]
    counts = smallest.counts.get(wrong.line, np.full(examiner.extents(wrong.size)[1], UNKNOWN))
    return [start, *causes(search, wrong, counts, found)]


def _no_answer(evidence: Evidence) -> list[str]:
    if (unjudged := evidence.unjudged) is None:
        return []
    sentences = [f"{setting_of(unjudged)}, {unjudged.problem}"]
    if unjudged.findings and not evidence.erring and not unjudged.is_complete:
        sentences[0] += f": {finding_text(unjudged.findings[0])}"
    if evidence.right_sizes and unjudged.exception and not (evidence.wrong or unjudged.trial.view):
        sentences.append(
            f"It is right at {len(evidence.right_sizes)} other sizes; to leave a size out, pass"
            " sizes= or raise NotImplementedError"
        )
    return sentences


def _only_views(evidence: Evidence) -> list[str]:
    """Say so if the function is right on every fresh array, and what it then takes for granted."""
    failing = [attempt for attempt in (evidence.wrong, evidence.unjudged) if attempt]
    failing = failing or list(filter(None, [evidence.erring]))
    if not failing or not all(attempt.trial.view for attempt in failing):
        return []
    assumptions = [view.assumption for name, view in VIEWS.items() if name in evidence.failed_views]
    return [
        "Only views fail, and the same values are right in a fresh, contiguous array: the function"
        f" assumes that {', and that '.join(assumptions)}",
        "Pass the strides to the kernel, or copy such an input, or raise an exception to refuse it",
    ]


def _caps(evidence: Evidence) -> list[str]:
    sentences = []
    for cap in sorted(evidence.caps, key=lambda cap: size_order(cap.size)):
        start = f"The grid stops growing at {cap.blocks:,} blocks"
        if not cap.is_tried and not evidence.wrong:
            sentences.append(
                f"{start}, but no input was long enough for a block to go round its loop. To try one,"
                f" pass sizes=[{cap.size}]"
            )
        elif cap.size in evidence.failed_sizes:
            sentences.append(f"{start}, and it fails once a block has to go round its loop again")
    return sentences


def _refusals(evidence: Evidence) -> list[str]:
    sentences = []
    if refused := sorted(evidence.refused_sizes, key=size_order):
        if isinstance(refused[0], tuple):
            which = f"shapes {in_brief(list(map(size_text, refused)))}"
        else:
            which = f"sizes {in_brief(runs_of(refused))}"
        sentences.append(f"Not tested, as the function refuses them: {which}")
    if views := [view.noun for name, view in VIEWS.items() if name in evidence.refused_views]:
        reason = next(iter(evidence.refused_views.values())).partition(". ")[0]
        reason = reason if len(reason) <= _LONGEST_REFUSAL else reason[:_LONGEST_REFUSAL] + "..."
        sentences.append(f"Not tested, as the function refuses {' or '.join(views)} ({reason})")
    return sentences


def _special_values(subject: Subject, sizes: list[Size]) -> list[str]:
    """Remark on NaN, where GPUs and NumPy commonly differ and neither is wrong."""
    if not subject.examiner.is_float:
        return []
    line = line_of(subject, min(sizes, key=lambda size: abs(elements_of(size) - 100)))
    kept = []
    for position in sorted({0, line.length // 2, line.length - 1}):
        x = np.ones(line.length, line.operator.dtype)
        x[position] = np.nan
        if (is_kept := line.operator.keeps_nan(x, line.probe(x))) is not None:
            kept.append(is_kept)
    if all(kept):
        return []
    how = "propagates only from some positions" if any(kept) else "does not propagate"
    return [f"A NaN in the input {how}, unlike in {subject.examiner.authority}"]
