"""Put a table from `outcomes.combine` into words."""

import pandas as pd

from redlab.findings.render import plural
from redlab.runtime.shape_table import block_text, blocks_text
from redlab.studies.your_kernel.outcomes import (
    ERROR,
    INCOMPLETE,
    NO_ANSWER,
    NOT_RUN,
    PASSES,
    SMALL_GRID,
    WRONG,
)

_FAULTS = {
    ERROR: "has an error ({kinds})",
    WRONG: "is wrong",
    INCOMPLETE: "could not be checked to the end",
    NO_ANSWER: "gives no answer",
    SMALL_GRID: "was given too small a grid",
}
_MOST_REASONS = 3


def launchable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows but those of shapes that cannot be launched at all, which count for nothing."""
    return rows[(rows.outcome != NOT_RUN) | (rows.found_by != "sweep")]


def was_missed(rows: pd.DataFrame) -> bool:
    """Whether a closer look found what the sweep did not, which casts doubt on the other shapes."""
    has_late_fault = ((rows.outcome != PASSES) & (rows.found_by != "sweep")).any()
    return bool(has_late_fault and (rows.outcome == PASSES).any())


def verdict(name: str, rows: pd.DataFrame, *, is_judged: bool) -> str:
    """One version's outcomes, as in "sum.cu is wrong at 247 of 256 block sizes"."""
    ran = launchable(rows)
    clauses = []
    for outcome, words in (_FAULTS | {NOT_RUN: "fails on some inputs"}).items():
        if len(alike := ran[ran.outcome == outcome]):
            kinds = ", ".join(sorted({kind for kinds in alike.kinds for kind in kinds}))
            is_lower_bound = was_missed(rows) and (alike.found_by != "sweep").any()
            clauses.append(f"{words.format(kinds=kinds)} {_share(alike, ran, is_lower_bound)}")
    if clauses:
        return f"{name} {' and '.join(clauses)}"
    share = _share(ran, ran, False) + (" that could run" if len(rows) > len(ran) > 1 else "")
    if is_judged:
        return f"{name} is clean and right {share}"
    return f"{name} is clean {share}, but its answers are not judged"


def _share(some: pd.DataFrame, every: pd.DataFrame, is_lower_bound: bool) -> str:
    noun = "block sizes" if all(isinstance(b, int) for b in every.block) else "block shapes"
    if len(every) == 1:
        return f"at block {block_text(every.block.iloc[0])}"
    if len(some) == len(every):
        return f"at both {noun}" if len(every) == 2 else f"at all {len(every):,} {noun}"
    return f"at {len(some):,}{' or more' if is_lower_bound else ''} of {len(every):,} {noun}"


def details(name: str, rows: pd.DataFrame) -> list[str]:
    """Sentences on which shapes pass, and on why some could not be run or judged."""
    sentences = []
    passing = rows.block[rows.outcome == PASSES]
    failing = rows.block[rows.outcome.isin(_FAULTS)]
    if was_missed(rows):
        late = rows.block[(rows.outcome != PASSES) & (rows.found_by != "sweep")]
        sentences.append(
            f"{name} passed the sweep's two inputs at block {blocks_text(late)}, and failed on a"
            " closer look. Shapes that only the sweep tried may fail too."
        )
    elif 0 < len(passing) < len(failing):
        sentences.append(f"{name} passes only at block {blocks_text(passing)}.")
    elif len(passing) and len(failing):
        sentences.append(f"{name} fails at block {blocks_text(failing)}.")
    if len(small := rows[rows.outcome == SMALL_GRID]):
        whole_warps = pd.concat([small[small.threads % 32 == 0], small])
        sentences.append(whole_warps.error.iloc[0])
    refused = rows.drop(launchable(rows).index)
    if len(refused):
        verb = "is" if len(refused) == 1 else "are"
        count = plural(len(refused), "more shape")
        sentences.append(f"{count} of {name} could not run, and {verb} not counted.")
    return sentences + reasons(rows[rows.outcome.isin([NOT_RUN, NO_ANSWER])])


def reasons(rows: pd.DataFrame) -> list[str]:
    """A sentence for each `error` of these rows. Those that differ only in their numbers are one."""
    sentences = []
    groups = rows.groupby(rows.error.str.replace(r"[\d,]+", "", regex=True), sort=False)
    for _, alike in list(groups)[:_MOST_REASONS]:
        others = f" (likewise {blocks_text(alike.block[1:])})" if len(alike) > 1 else ""
        error = alike.error.iloc[0].rstrip(".")
        sentences.append(f"At block {block_text(alike.block.iloc[0])}{others}: {error}.")
    return sentences
