"""What a search has found. Parts of a search run apart, and what they find is merged."""

from dataclasses import dataclass, field

import numpy as np

from redlab.answers.operators.operator import Size
from redlab.answers.search.sizes import size_order
from redlab.answers.subject import Attempt
from redlab.findings import Report


@dataclass(frozen=True)
class GridCap:
    """A grid that has stopped growing with the input."""

    blocks: int
    size: Size  # of an input for which a block goes round its loop again
    is_tried: bool


@dataclass
class Evidence:
    # Each of these is the one with the smallest input.
    wrong: Attempt | None = None
    nonfinite: Attempt | None = None  # a wrong answer that is an infinity or a NaN
    unjudged: Attempt | None = None  # one that gave no answer
    erring: Attempt | None = None  # one in which the checker found an error

    costs: dict[Size, float] = field(default_factory=dict)  # of a call, at each size with a result
    failed_sizes: set[Size] = field(default_factory=set)
    refused_sizes: set[Size] = field(default_factory=set)
    refused_views: dict[str, str] = field(default_factory=dict)  # with what was raised
    failed_views: set[str] = field(default_factory=set)
    caps: set[GridCap] = field(default_factory=set)
    # One for each verdict and set of kinds
    reports: dict[tuple[str, ...], Report] = field(default_factory=dict)
    has_called: bool = False
    has_raised: bool = False
    is_cut_short: bool = False  # by a launch that did not end, and may have taken long
    repeats: bool | None = None

    @property
    def answered_sizes(self) -> list[Size]:
        return sorted(self.costs, key=size_order)

    @property
    def right_sizes(self) -> list[Size]:
        return [size for size in self.answered_sizes if size not in self.failed_sizes]

    def note_launches(self, attempt: Attempt) -> None:
        self.has_called = True
        for report in attempt.reports:
            self.reports.setdefault((report.verdict, *report.kinds), report)
        if attempt.errors:
            self.erring = _smaller(self.erring, attempt)
            if self.erring and self.erring.trial.view:  # no fresh array has an error
                self.failed_views.add(attempt.trial.view)

    def note_answer(self, attempt: Attempt) -> None:
        view = attempt.trial.view
        if attempt.is_refused and view:
            self.refused_views.setdefault(view, attempt.exception)
        elif attempt.is_refused:
            self.refused_sizes.add(attempt.size)
        elif attempt.result is None:
            self.unjudged = _smaller(self.unjudged, attempt)
            self.has_raised |= attempt.is_complete
            self.is_cut_short |= not attempt.is_complete
        elif attempt.is_wrong:
            self.wrong = _smaller(self.wrong, attempt)
            if not np.isfinite(attempt.result[attempt.wrong]).all():
                self.nonfinite = _smaller(self.nonfinite, attempt)
        if attempt.result is None or attempt.is_wrong:
            if not view:
                self.failed_sizes.add(attempt.size)
            elif not attempt.is_refused:
                self.failed_views.add(view)

    def merge(self, other: "Evidence") -> None:
        self.wrong = _smaller(self.wrong, other.wrong)
        self.nonfinite = _smaller(self.nonfinite, other.nonfinite)
        self.unjudged = _smaller(self.unjudged, other.unjudged)
        self.erring = _smaller(self.erring, other.erring)
        self.costs = other.costs | self.costs
        self.failed_sizes |= other.failed_sizes
        self.refused_sizes |= other.refused_sizes
        self.refused_views = other.refused_views | self.refused_views
        self.failed_views |= other.failed_views
        self.caps |= other.caps
        self.reports = other.reports | self.reports
        self.has_called |= other.has_called
        self.has_raised |= other.has_raised
        self.is_cut_short |= other.is_cut_short
        if other.repeats is not None:
            self.repeats = other.repeats and self.repeats is not False


def _smaller(known: Attempt | None, new: Attempt | None) -> Attempt | None:
    """A fault with a plain array goes before any with a view."""
    attempts = filter(None, (known, new))
    return min(attempts, key=lambda a: (bool(a.trial.view), size_order(a.size)), default=None)
