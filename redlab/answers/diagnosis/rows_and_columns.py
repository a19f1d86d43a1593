"""Put the faults of a matrix's lines in words."""

import itertools

import numpy as np

from redlab.answers.diagnosis.counting import is_miscounted
from redlab.answers.diagnosis.line_faults import LineFaults
from redlab.answers.diagnosis.wording import capitalised, numbered
from redlab.answers.diagnosis.wrong_answers import miscount_sentences
from redlab.answers.operators.matrices import AlongAxis
from redlab.findings.render import plural

_MOST_SENTENCES = 2  # of each kind
_MOST_SOURCES = 3  # lines that leak into one result


def misplaced_sentences(examiner: AlongAxis, faults: LineFaults) -> list[str]:
    """Say which lines are missed, and which elements leak into another line's result."""
    noun = examiner.line_noun
    sentences = []
    if faults.missed.size:
        is_one = faults.missed.size == 1
        rest = "is missed: its result does" if is_one else "are missed: their results do"
        sentences.append(
            f"{capitalised(numbered(noun, faults.missed))} {rest} not depend on the input"
        )
    targets = sorted(faults.leaks)
    for target in targets[:_MOST_SENTENCES]:
        leaks = faults.leaks[target]
        verb = "leaks" if len(leaks) == 1 else "leak"
        sentences.append(
            f"{capitalised(_elements(examiner, leaks))} {verb} into the result of {noun} {target}"
        )
    if others := targets[_MOST_SENTENCES:]:
        sentences.append(f"Elements also leak into {numbered(noun, others)}")
    if faults.has_more_leaks:
        sentences.append("There may be more leaks than were looked for")
    return sentences


def _elements(examiner: AlongAxis, elements: list[tuple[int, int]]) -> str:
    """As in "columns 0-2 of row 1"."""
    places: dict[tuple[int, ...], list[int]] = {}
    for line, group in itertools.groupby(sorted(elements), key=lambda element: element[0]):
        places.setdefault(tuple(place for _, place in group), []).append(line)
    parts = [
        f"{numbered(examiner.position_noun, within)} of {numbered(examiner.line_noun, lines)}"
        for within, lines in places.items()
    ]
    rest = ["others"] if len(parts) > _MOST_SOURCES else []
    return " and ".join(parts[:_MOST_SOURCES] + rest)


def miscounted_sentences(examiner: AlongAxis, faults: LineFaults) -> list[str]:
    """Say which elements of their own lines do not count once. Lines that are alike share a sentence."""
    alike: dict[bytes, list[int]] = {}
    for line, counts in sorted(faults.counts.items()):
        if (is_off := is_miscounted(counts)).any():
            alike.setdefault(np.where(is_off, counts, 1).tobytes(), []).append(line)
    groups = list(alike.values())
    operator = examiner.line_operator(examiner.extents(faults.shape)[0], 0)
    sentences = []
    for lines in groups[:_MOST_SENTENCES]:
        place = f" in {numbered(examiner.line_noun, lines)}"
        sentences += miscount_sentences(
            operator, faults.counts[lines[0]], examiner.position_noun, place
        )
    if others := sorted(line for lines in groups[_MOST_SENTENCES:] for line in lines):
        sentences.append(f"Elements are also miscounted in {numbered(examiner.line_noun, others)}")
    unexamined = faults.wrong.size - faults.missed.size - len(faults.counts)
    if sentences and unexamined:
        verb = "was" if unexamined == 1 else "were"
        sentences.append(
            f"{plural(unexamined, f'more wrong {examiner.line_noun}')} {verb} not examined"
        )
    return sentences
