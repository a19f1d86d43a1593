"""Try a reduction at each size, and find the smallest at which it is wrong."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from redlab.answers.operator import Trial
from redlab.answers.sizes import FIRST_SIZE, ROUND_SIZE, Tiling
from redlab.answers.subject import Attempt, Subject, stored_type
from redlab.model.launch import Schedule

# In the units of Subject.work
_WORK_FOR_SIZES = 1200  # shared among them
_WORK_FOR_EVERY_POSITION = 3000  # more for one size, so that each element has its turn at deciding
_WORK_FOR_GROUPS = 400  # and for a larger one, where a trial can vouch for many at once
_WORK_FOR_SCHEDULES = 100

_OTHER_SCHEDULES = (Schedule(is_reversed=True), Schedule(seed=1), Schedule(seed=2))
_MAX_SIZE_FOR_SCHEDULES = 40_000


@dataclass
class Evidence:
    wrong: Attempt | None = None  # at the smallest size
    nonfinite: Attempt | None = None  # a wrong answer that is an infinity or a NaN
    unjudged: Attempt | None = None  # the first that gave no answer
    right_sizes: list[int] = field(default_factory=list)
    refused_sizes: list[int] = field(default_factory=list)
    has_raised: bool = False
    repeats: bool | None = None


class Search:
    def __init__(self, subject: Subject, sizes: list[int] | None) -> None:
        self._subject = subject
        self._operator = subject.operator
        self.evidence = Evidence()
        self.may_shrink = sizes is None
        self.tiling = Tiling(1, 1, False)
        for n in sorted(sizes or [FIRST_SIZE, ROUND_SIZE], key=lambda n: abs(n - FIRST_SIZE))[:2]:
            if self._look_at_launches(n):
                break
        self.sizes = sizes or self.tiling.sizes()

    def _look_at_launches(self, n: int) -> bool:
        """Learn how the function launches and stores. Returns whether it launched."""
        if (trial := next(self._trials(n), None)) is None:
            return False
        attempt = self._subject.attempt(trial)
        self._operator.stored = stored_type(attempt) or self._operator.dtype
        if launches := attempt.call.launches:
            widest = max((launch.shape for launch in launches), key=lambda shape: shape.blocks)
            block = self._subject.function.block
            self.tiling = Tiling.observe(n, widest.blocks, widest.block_threads, block)
        return bool(launches)

    def _trials(self, n: int) -> Iterator[Trial]:
        return self._operator.trials(n, self.tiling.positions(n))

    def run(self) -> Evidence:
        evidence = self.evidence
        edge = max(self.tiling.tile, 1024)
        thorough = next((n for n in self.sizes if n > edge), self.sizes[-1])
        middling = max((n for n in self.sizes if n <= 2 * FIRST_SIZE + 1), default=0)
        for n in self.sizes:
            work = _WORK_FOR_SIZES / len(self.sizes)
            if n == thorough:
                work += _WORK_FOR_EVERY_POSITION
            if n == middling:
                work += _WORK_FOR_GROUPS
            if not self._try_size(n, work):
                return evidence
        self._try_schedules()
        if evidence.wrong:
            self._shrink(evidence.wrong)
        return evidence

    def _try_size(self, n: int, work: float) -> bool:
        """Run the trials of one size, and return whether it is worth going on to the next."""
        evidence = self.evidence
        limit = self._subject.work + work
        trials = self._trials(n)
        if evidence.wrong:
            # A larger size may still have a race to show, or an overflow.
            is_wanted = evidence.nonfinite is None and self._operator.is_float
            some = itertools.islice(trials, 12 if is_wanted else 1)
            trials = (trial for i, trial in enumerate(some) if i == 0 or trial.may_overflow)
            if n > _MAX_SIZE_FOR_SCHEDULES:
                return True
        is_right = False
        for trial in trials:
            if trial.is_optional and self._subject.work > limit:
                break
            attempt = self._note(self._subject.attempt(trial))
            if attempt.result is None:
                return attempt.call.is_complete
            is_right = not attempt.is_wrong
            if attempt is evidence.wrong:
                return self._try_size(n, work)
        if is_right and not evidence.wrong:
            evidence.right_sizes.append(n)
        return True

    def _note(self, attempt: Attempt) -> Attempt:
        evidence = self.evidence
        if attempt.is_refused:
            evidence.refused_sizes.append(attempt.size)
        elif attempt.result is None:
            evidence.unjudged = evidence.unjudged or attempt
            evidence.has_raised |= attempt.call.is_complete
        elif attempt.is_wrong:
            if evidence.wrong is None or attempt.size < evidence.wrong.size:
                evidence.wrong = attempt
            if not np.isfinite(attempt.result[attempt.wrong]).all():
                evidence.nonfinite = evidence.nonfinite or attempt
        return attempt

    def is_wrong_at(self, n: int, schedule: Schedule | None = None) -> bool:
        """Whether the kind of input that has failed so far also fails at size n.

        A wrong answer becomes the evidence.
        """
        known = self.evidence.wrong
        assert known is not None
        trials = itertools.islice(self._trials(n), 32)
        for index, trial in enumerate(trials):
            if index == 0 or _kind_of(trial) == _kind_of(known.trial):
                attempt = self._subject.attempt(trial, schedule)
                if attempt.is_wrong:
                    return self._note(attempt).is_wrong
        return False

    def _shrink(self, wrong: Attempt) -> None:
        schedule = wrong.call.schedule
        right = 0
        failing = wrong.size
        for n in (n for n in self.evidence.right_sizes if n < wrong.size):
            if schedule and self.is_wrong_at(n, schedule):  # few sizes have run under it yet
                failing = n
                break
            right = n
        while self.may_shrink and failing - right > 1:
            middle = (right + failing) // 2
            if self.is_wrong_at(middle, schedule):
                failing = middle
            else:
                right = middle

    def _try_schedules(self) -> None:
        """Run some inputs under other schedules, at a small size and at the largest.

        Orders differ most where there are many blocks, but a race may need only a few.
        """
        evidence = self.evidence
        failed = {*evidence.refused_sizes, evidence.unjudged and evidence.unjudged.size}
        usable = [n for n in self.sizes if n not in failed]
        sizes = [n for n in usable if n <= _MAX_SIZE_FOR_SCHEDULES] or usable[:1]
        small = [n for n in sizes if n > 2 * self.tiling.tile][:1]
        chosen = [*small, *sizes[-3:]]
        limit = self._subject.work + _WORK_FOR_SCHEDULES
        for seed, n in enumerate(itertools.islice(itertools.cycle(chosen), 8)):
            if seed >= len(chosen) and self._subject.work > limit:
                break
            is_first_round = seed < len(chosen)
            exact = itertools.islice(self._trials(n), 2 if is_first_round else 0)
            for trial in (*exact, self._operator.rounding_trial(n, seed)):
                if trial is not None and not self._compare_schedules(trial):
                    return

    def _compare_schedules(self, trial: Trial) -> bool:
        """Run one trial under each schedule, and return whether it is worth going on."""
        results = set()
        for schedule in (None, *_OTHER_SCHEDULES):
            attempt = self._subject.attempt(trial, schedule)
            if attempt.result is None:
                self._note(attempt)
                return attempt.call.is_complete
            if self.evidence.wrong is None:
                self._note(attempt)
            results.add(attempt.result.tobytes())
        self.evidence.repeats = len(results) == 1 and self.evidence.repeats is not False
        return True


def _kind_of(trial: Trial) -> str:
    return trial.name.removesuffix(str(trial.position))
