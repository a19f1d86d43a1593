"""The reduction under test at one block: run it on an input, and keep account of what was seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.answers.host_functions import HostCall, HostFunction, as_numbers, error_text
from redlab.answers.operators.matrices import AlongAxis
from redlab.answers.operators.operator import Examiner, Size, Trial
from redlab.answers.strided_views import laid_out
from redlab.findings import Finding, Report
from redlab.model.arrays import Array
from redlab.model.launch import Schedule
from redlab.model.launch_arguments import pointed_arrays
from redlab.model.tensors import is_float

# Work is counted, not timed, so that every machine tries the same inputs. A unit is a small launch.
_INSTRUCTIONS_A_UNIT = 10_000
_ELEMENTS_A_UNIT = 20_000
_UNITS_A_COMPILATION = 50


@dataclass(frozen=True)
class Attempt:
    """What came of one trial. It is plain data, so that it can come from another process."""

    trial: Trial
    schedule: Schedule | None
    result: Array | None  # flat. None if the call gave none that can be judged
    problem: str  # why there is no result, if there is none
    wrong: Array  # the indices at which the result is wrong
    reports: list[Report]
    exception: str  # in words, if the function raised
    is_complete: bool  # whether every launch ran to its end
    is_refused: bool
    owners: Any = None  # of a wrong answer for a matrix: the line of each value of the result

    @property
    def size(self) -> Size:
        return self.trial.size

    @property
    def is_wrong(self) -> bool:
        return self.wrong.size > 0

    @property
    def telling_index(self) -> int:
        """The wrong value that says most: an infinity or a NaN, or else the first."""
        assert self.result is not None
        return int(self.wrong[np.argmax(~np.isfinite(self.result[self.wrong]))])

    @property
    def line(self) -> int:
        """The row or column of that value."""
        return int(self.owners[self.telling_index])

    @property
    def failing_part(self) -> Trial:
        """The input that failed. Of a matrix, it is that of a line whose result is wrong."""
        trial = self.trial
        return trial.parts[trial.choice[self.line]] if trial.parts else trial

    @property
    def findings(self) -> list[Finding]:
        return [finding for report in self.reports for finding in report.findings]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]


class Subject:
    def __init__(self, function: HostFunction, examiner: Examiner) -> None:
        self.function = function
        self.examiner = examiner
        self.work = 0.0
        self.last_call: HostCall | None = None
        self.last_cost = 0.0  # the work of that call, without compiling
        self._kernels: set[object] = set()

    def attempt(self, trial: Trial, schedule: Schedule | None = None) -> Attempt:
        call = self.call(laid_out(trial.x, trial.view), schedule=schedule)
        result = as_numbers(call.returned)
        problem = _problem(call, result, trial.expected.size)
        if problem or result is None:
            result = None
            wrong = np.zeros(0, int)
        else:
            wrong = self.examiner.wrong_elements(trial, result)
        is_refused = isinstance(call.error, NotImplementedError) and not call.launches
        # To raise on a view is to say that it is not supported, in whatever words.
        is_refused |= bool(trial.view and call.error and call.is_complete and not call.errors)
        exception = error_text(call.error) if call.error else ""
        owners = None
        if wrong.size and isinstance(self.examiner, AlongAxis):
            owners = self.examiner.owners(trial.x)
        return Attempt(
            trial,
            schedule,
            result,
            problem,
            wrong,
            call.all_reports,
            exception,
            call.is_complete,
            is_refused,
            owners,
        )

    def probe(self, x: Array, schedule: Schedule | None = None, **watch: Any) -> Array | None:
        """Run the function for its result alone. What the checker finds on the way does not count."""
        call = self.call(x.copy(), schedule=schedule, **watch)
        result = as_numbers(call.returned)
        size = self.examiner.result_size(x) or (0 if result is None else result.size)
        return None if _problem(call, result, size) else result

    def call(self, x: Array, **watch: Any) -> HostCall:
        """Call the function on an array that it may change, and count the work."""
        call = self.function(x, **watch)
        kernels = {launch.kernel.identity for launch in call.launches}
        instructions = sum(report.counters["warp_instructions"] for report in call.all_reports)
        self.last_call = call
        self.last_cost = max(len(call.all_reports), 1)
        self.last_cost += instructions / _INSTRUCTIONS_A_UNIT + x.size / _ELEMENTS_A_UNIT
        self.work += self.last_cost
        if self._kernels:  # the first ones are compiled whatever is tried
            self.work += len(kernels - self._kernels) * _UNITS_A_COMPILATION
        self._kernels |= kernels
        return call


def _problem(call: HostCall, result: Array | None, size: int) -> str:
    if not call.is_complete:
        return "a launch does not run to its end"
    if call.error is not None:
        return f"the function fails: {error_text(call.error)}"
    if result is None:
        return f"the function returns {type(call.returned).__name__}, not the result"
    if result.size != size:
        return f"the function returns {result.size} values, where {size} are expected"
    return ""


def stored_type(attempt: Attempt, call: HostCall) -> np.dtype | None:
    """The type in which the last launch left the result, or the parts that the host added up.

    What the function returns says less: `int(out[0])` and `partials.sum()` both widen.
    """
    result = attempt.result
    if result is None:
        return None
    found = float(result[-1])
    x = attempt.trial.x.ravel()
    types = [result.dtype] if isinstance(call.returned, np.ndarray | np.generic) else []
    for _, array in pointed_arrays(call.launches[-1].arguments if call.launches else ()):
        is_numbers = array.dtype.kind in "iu" or is_float(array.dtype)
        if is_numbers and array.size and not np.array_equal(array.ravel(), x):
            values = array.astype(np.float64)
            if found in values or values.sum() in (found, result.astype(np.float64).sum()):
                types.append(array.dtype)
    return min(types, key=lambda dtype: dtype.itemsize, default=None)
