"""The reduction under test at one block: run it on an input, and keep account of what was seen."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.answers.host_functions import HostCall, HostFunction, as_numbers, error_text
from redlab.answers.operator import Operator, Trial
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
    trial: Trial
    call: HostCall
    result: Array | None  # flat. None if the call gave none that can be judged
    problem: str  # why there is no result, if there is none
    wrong: Array  # the indices at which the result is wrong

    @property
    def size(self) -> int:
        return self.trial.x.size

    @property
    def is_wrong(self) -> bool:
        return self.wrong.size > 0

    @property
    def is_refused(self) -> bool:
        return isinstance(self.call.error, NotImplementedError) and not self.call.launches


class Subject:
    def __init__(self, function: HostFunction, operator: Operator) -> None:
        self.function = function
        self.operator = operator
        self.work = 0.0
        self.reports: dict[tuple[str, ...], Report] = {}  # one for each verdict and set of kinds
        self.first_error: tuple[int, Finding] | None = None  # at the smallest size that has one
        self._kernels: set[object] = set()

    def attempt(self, trial: Trial, schedule: Schedule | None = None) -> Attempt:
        call = self._call(trial.x, schedule=schedule)
        for report in call.all_reports:
            self.reports.setdefault((report.verdict, *report.kinds), report)
        if call.errors and (self.first_error is None or trial.x.size < self.first_error[0]):
            self.first_error = trial.x.size, call.errors[0]
        result = as_numbers(call.returned)
        if problem := _problem(call, result, trial.expected.size):
            return Attempt(trial, call, None, problem, np.zeros(0, int))
        assert result is not None
        return Attempt(trial, call, result, "", self.operator.wrong_elements(trial, result))

    def probe(self, x: Array, schedule: Schedule | None = None, **watch: Any) -> Array | None:
        """Run the function for its result alone. What the checker finds on the way does not count."""
        call = self._call(x, schedule=schedule, **watch)
        result = as_numbers(call.returned)
        size = 1 if self.operator.has_one_result or result is None else result.size
        return None if _problem(call, result, size) else result

    def _call(self, x: Array, **watch: Any) -> HostCall:
        call = self.function(x.copy(), **watch)
        kernels = {launch.kernel.identity for launch in call.launches} - self._kernels
        self._kernels |= kernels
        instructions = sum(report.counters["warp_instructions"] for report in call.all_reports)
        self.work += max(len(call.all_reports), 1) + len(kernels) * _UNITS_A_COMPILATION
        self.work += instructions / _INSTRUCTIONS_A_UNIT + x.size / _ELEMENTS_A_UNIT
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


def stored_type(attempt: Attempt) -> np.dtype | None:
    """The type in which the last launch left the result, or the parts that the host added up.

    What the function returns says less: `int(out[0])` and `partials.sum()` both widen.
    """
    result = attempt.result
    launches = attempt.call.launches
    if result is None:
        return None
    types = [result.dtype] if isinstance(attempt.call.returned, np.ndarray | np.generic) else []
    for _, array in pointed_arrays(launches[-1].arguments if launches else ()):
        is_numbers = array.dtype.kind in "iu" or is_float(array.dtype)
        if is_numbers and array.size and not np.array_equal(array, attempt.trial.x):
            values = array.astype(np.float64)
            found = float(result[0])
            if found in values or found == values.sum():
                types.append(array.dtype)
    return min(types, key=lambda dtype: dtype.itemsize, default=None)
