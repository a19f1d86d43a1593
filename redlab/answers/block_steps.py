"""The steps by which one block shape is verified. Each can run in any thread or process."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from redlab.answers.diagnosis.describing import diagnose
from redlab.answers.diagnosis.drawings import grid_of, strip_of
from redlab.answers.diagnosis.wording import example_of
from redlab.answers.host_functions import HostFunction, Reduction, on_the_checker
from redlab.answers.operators.choosing import examiner_for
from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Size
from redlab.answers.search.capped_grids import try_capped_grids
from redlab.answers.search.evidence import Evidence
from redlab.answers.search.planning import SearchPlan, make_plan
from redlab.answers.search.size_search import Search
from redlab.answers.subject import Subject
from redlab.model.options import Options
from redlab.runtime.shape_table import ShapeRow, row_of


class BlockStep(NamedTuple):
    block: int  # its index
    plan: SearchPlan
    evidence: Evidence  # from earlier steps
    name: str  # "sizes", "schedules", "views", "caps" or "conclusion"
    share: int = 0  # of the sizes


@dataclass
class Conclusion:
    row: ShapeRow  # without its block, which may be anything, and so may not pickle
    strips: list[dict[str, Any]]
    grids: list[dict[str, Any]]
    example: dict[str, str] | None


@dataclass(frozen=True)
class Verification:
    """A call of `verify`, with its arguments parsed."""

    reduction: Reduction
    op: Any
    dtype: np.dtype
    axis: int | None
    blocks: list[Any]
    sizes: list[list[Size] | None]  # for each block
    options: Options

    @contextlib.contextmanager
    def _subject(self, block: int) -> Iterator[Subject]:
        with on_the_checker(self.options):
            examiner = examiner_for(self.op, self.dtype, self.axis, self.sizes[block] or ())
            yield Subject(HostFunction(self.reduction, self.blocks[block]), examiner)

    def plan(self, block: int) -> tuple[SearchPlan, Evidence, str]:
        """The plan, what was seen while it was made, and why `op` had no answer if it had none."""
        evidence = Evidence()
        with self._subject(block) as subject:
            return (
                make_plan(subject, self.sizes[block], evidence),
                evidence,
                subject.examiner.problem,
            )

    def run(self, step: BlockStep) -> Evidence | Conclusion:
        evidence = Evidence()
        evidence.merge(step.evidence)  # threads must not share it
        with self._subject(step.block) as subject:
            search = Search(subject, step.plan, evidence)
            match step.name:
                case "sizes":
                    search.try_share(step.share)
                case "schedules":
                    search.try_schedules()
                case "views":
                    search.try_views()
                case "caps":
                    try_capped_grids(search)
                case _:
                    return _conclude(search)
        return evidence


def further_steps(plan: SearchPlan, evidence: Evidence, is_matrix: bool) -> list[str]:
    """What to try once every size has been, the longest first."""
    is_right = evidence.right_sizes and not (evidence.wrong or evidence.unjudged)
    wanted = {
        "caps": is_right and plan.may_choose_sizes and evidence.reports,
        "views": is_right and is_matrix,
        "schedules": evidence.answered_sizes,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted]


def _conclude(search: Search) -> Conclusion:
    search.shrink()
    diagnosis = diagnose(search)
    evidence = search.evidence
    reports = list(evidence.reports.values())
    refuses_all = bool(evidence.refused_sizes) and not reports
    repeats = evidence.repeats
    if repeats is None and any(report.is_launch for report in reports):
        repeats = False  # the launches gave no result, so they were not seen to repeat one
    row = row_of(
        None,
        reports,
        has_failed=evidence.has_raised or refuses_all,
        correct=bool(evidence.right_sizes) and not (evidence.wrong or evidence.unjudged),
        error=_error_of(evidence, refuses_all),
        details={"repeats": repeats, "diagnosis": diagnosis.text},
    )
    examiner = search.subject.examiner
    grids = [
        grid_of(examiner, each) for each in diagnosis.faults if isinstance(examiner, AlongAxis)
    ]
    example = example_of(evidence.wrong, examiner) if evidence.wrong else None
    return Conclusion(row, list(map(strip_of, diagnosis.counts)), grids, example)


def _error_of(evidence: Evidence, refuses_all: bool) -> str:
    """Why the function gave no answer to judge, or "" if it always gave one."""
    if unjudged := evidence.unjudged:
        return unjudged.exception or unjudged.problem
    return "the function refuses every size" if refuses_all else ""
