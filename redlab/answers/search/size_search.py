"""Try a reduction at each size, and find the smallest at which it is wrong."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Size, Trial
from redlab.answers.search.evidence import Evidence
from redlab.answers.search.planning import Portion, SearchPlan
from redlab.answers.search.sizes import elements_of
from redlab.answers.strided_views import VIEWS
from redlab.answers.subject import Attempt, Subject
from redlab.model.launch import Schedule

# In the units of Subject.work
_WORK_FOR_SCHEDULES = 100
_WORK_FOR_SHRINKING = 4000
_CHEAP_CALL = 20
_DEAR_CALL = 200
_DEAR_MATRICES = 3  # one input in every line, a mix, and a contrast

_OTHER_SCHEDULES = (Schedule(is_reversed=True), Schedule(seed=1), Schedule(seed=2))
_MODEST_SIZE = 40_000
_WIDEST_VECTOR = 16  # in elements


class Search:
    """The steps of a search. Each adds to the evidence, and may run in a process of its own."""

    def __init__(self, subject: Subject, plan: SearchPlan, evidence: Evidence) -> None:
        self.subject = subject
        self.plan = plan
        self.evidence = evidence
        self._examiner = subject.examiner
        self._examiner.stored = plan.stored

    def trials(self, size: Size, start: int = 0, step: int = 1) -> Iterator[Trial]:
        return self._examiner.trials(size, self.plan.tiling.positions(size)[start::step])

    def attempt(self, trial: Trial, schedule: Schedule | None = None) -> Attempt:
        """Run a trial. What the checker finds counts, but the answer does not until it is noted."""
        attempt = self.subject.attempt(trial, schedule)
        self.evidence.note_launches(attempt)
        return attempt

    def judge(self, trial: Trial) -> Attempt:
        attempt = self.attempt(trial)
        self.evidence.note_answer(attempt)
        if attempt.result is not None and not trial.view:
            self.evidence.costs.setdefault(trial.size, self.subject.last_cost)
        return attempt

    def try_share(self, index: int) -> None:
        for portion in self.plan.shares[index]:
            self._try_size(portion)
            if self.evidence.is_cut_short:
                return

    def _try_size(self, portion: Portion) -> None:
        evidence = self.evidence
        limit = self.subject.work + portion.work
        if evidence.wrong and elements_of(portion.size) > _MODEST_SIZE:
            return
        trials = self.trials(portion.size, portion.start, portion.step)
        if evidence.wrong:
            # A larger size may still have a race to show, or an overflow.
            is_wanted = evidence.nonfinite is None and self._examiner.is_float
            some = itertools.islice(trials, 14 if is_wanted else 1)
            trials = (trial for i, trial in enumerate(some) if i == 0 or trial.may_overflow)
        for index, trial in enumerate(trials):
            is_optional = trial.is_optional or self._is_left_to_others(trial, index)
            if is_optional and self.subject.work > limit:
                break
            attempt = self.judge(trial)
            if attempt.result is None:
                return
            if attempt is evidence.wrong:
                return self._try_size(portion)

    def _is_left_to_others(self, trial: Trial, index: int) -> bool:
        """A matrix that is dear for its many lines tests their indices. Others test the values."""
        has_many_lines = bool(trial.parts) and trial.choice.size > _WIDEST_VECTOR
        is_dear = has_many_lines and self.subject.last_cost > _DEAR_CALL
        return is_dear and index >= _DEAR_MATRICES and self.plan.may_choose_sizes

    def try_views(self) -> None:
        """Try each view at a shape that invites vector loads, and at one that does not."""
        shapes = [shape for shape in self._cheap_sizes() if min(shape) > 1]
        shapes = shapes or sorted(self.evidence.right_sizes, key=lambda shape: min(shape) == 1)[:1]
        whole = [shape for shape in shapes if shape[1] % _WIDEST_VECTOR == 0]
        whole = whole or [shape for shape in shapes if shape[1] % 4 == 0]
        rest = [shape for shape in shapes if shape not in whole]
        chosen = [next((s for s in some if min(s) > 3), some[-1]) for some in (whole, rest) if some]
        for shape in chosen:
            for trial, view in itertools.product(itertools.islice(self.trials(shape), 1, 3), VIEWS):
                is_settled = (
                    view in self.evidence.failed_views or view in self.evidence.refused_views
                )
                if not is_settled:
                    self.judge(replace(trial, view=view))

    def _cheap_sizes(self) -> list[Size]:
        costs = self.evidence.costs
        return [size for size in self.evidence.answered_sizes if costs[size] <= _CHEAP_CALL]

    def is_wrong_at(self, size: Size, schedule: Schedule | None = None) -> bool:
        """Whether the kind of input that has failed so far also fails at this size.

        A wrong answer becomes the evidence, if it is the smallest.
        """
        wrong = self.wrong_at(size, schedule)
        if wrong:
            self.evidence.note_answer(wrong)
        return wrong is not None

    def wrong_at(self, size: Size, schedule: Schedule | None = None) -> Attempt | None:
        known = self.evidence.wrong
        assert known is not None
        kind = _kind_of(known.failing_part)
        trials = itertools.islice(self.trials(size), 32 if elements_of(size) < _MODEST_SIZE else 4)
        for index, trial in enumerate(trials):
            # Any mix of lines may be the one that shows a leak.
            is_mix = len(trial.parts) > 1 and index < 4
            if index == 0 or is_mix or kind in map(_kind_of, trial.parts or [trial]):
                attempt = self.attempt(trial, schedule)
                if attempt.is_wrong:
                    return attempt
        return None

    def shrink(self) -> None:
        """Look for a smaller input that is wrong too."""
        wrong = self.evidence.wrong
        if wrong is None or wrong.trial.view or self.evidence.is_cut_short:
            return
        limit = self.subject.work + _WORK_FOR_SHRINKING
        smaller = [s for s in self.evidence.right_sizes if elements_of(s) < wrong.trial.x.size]
        if wrong.schedule:  # few sizes have run under it yet
            failing = next((s for s in smaller if self.is_wrong_at(s, wrong.schedule)), None)
            smaller = smaller[: smaller.index(failing)] if failing else smaller
        if not self.plan.may_choose_sizes:
            return
        if wrong.trial.x.ndim == 1:
            self._bisect(0, max(smaller, default=0), limit)
        else:
            assert isinstance(self._examiner, AlongAxis)
            self._bisect(1 - self._examiner.axis, 0, limit)
            # A line of one element shows little: its softmax and its variance are constants.
            self._bisect(self._examiner.axis, 1, limit)

    def _bisect(self, axis: int, right: int, limit: float) -> None:
        """Shorten the failing input along an axis, to no less than one more than `right`."""
        assert self.evidence.wrong is not None
        schedule = self.evidence.wrong.schedule
        extents = list(self.evidence.wrong.trial.x.shape)
        failing = extents[axis]
        while failing - right > 1 and self.subject.work < limit:
            extents[axis] = (right + failing) // 2
            if self.is_wrong_at(tuple(extents) if len(extents) > 1 else extents[0], schedule):
                failing = extents[axis]
            else:
                right = extents[axis]

    def try_schedules(self) -> None:
        """Run some inputs under other schedules, at a small size and at the largest.

        Orders differ most where there are many blocks, but a race may need only a few.
        """
        chosen = self._sizes_for_schedules()
        limit = self.subject.work + _WORK_FOR_SCHEDULES
        for seed, size in enumerate(itertools.islice(itertools.cycle(chosen), 8)):
            is_first_round = seed < len(chosen)
            if not is_first_round and self.subject.work > limit:
                break
            exact = itertools.islice(self.trials(size), 2 if is_first_round else 0)
            for trial in (*exact, self._examiner.rounding_trial(size, seed)):
                if trial is not None and not self._compare_schedules(trial):
                    return

    def _sizes_for_schedules(self) -> list[Size]:
        usable = self.evidence.answered_sizes
        if usable and isinstance(usable[0], tuple):
            cheap = self._cheap_sizes() or usable[:1]
            ways = (min, lambda shape: shape[0], lambda shape: shape[1], elements_of)
            return list(dict.fromkeys(max(cheap[::-1], key=way) for way in ways))
        sizes = [n for n in usable if n <= _MODEST_SIZE] or usable[:1]
        small = [n for n in sizes if n > 2 * self.plan.tiling.tile][:1]
        return [*small, *sizes[-3:]]

    def _compare_schedules(self, trial: Trial) -> bool:
        """Run one trial under each schedule, and return whether it is worth going on."""
        evidence = self.evidence
        results: set[bytes] = set()
        for schedule in (None, *_OTHER_SCHEDULES):
            attempt = self.attempt(trial, schedule)
            if attempt.result is None:
                evidence.note_answer(attempt)
                evidence.repeats = False if results else evidence.repeats
                return attempt.is_complete
            if evidence.wrong is None:
                evidence.note_answer(attempt)
            results.add(attempt.result.tobytes())
        evidence.repeats = len(results) == 1 and evidence.repeats is not False
        return True


def _kind_of(trial: Trial) -> str:
    return trial.name.removesuffix(str(trial.position))
