"""Faults that lie in the arithmetic, and not in which elements count. Each is found by experiment."""

import itertools
import math

import numpy as np

from redlab.answers.diagnosis.lines_of_input import InputLine
from redlab.answers.diagnosis.wording import found_and_expected
from redlab.answers.operators.moments import Mean, Variance
from redlab.answers.operators.operator import Trial, epsilon, random_for, widened
from redlab.answers.operators.reference import Reference
from redlab.answers.operators.sums import Sum
from redlab.model.arrays import Array
from redlab.model.tensors import is_float

_FLOAT32 = np.dtype(np.float32)


def common_factor(line: InputLine) -> float | None:
    """The factor by which the results for quite different inputs are all off, if there is one."""
    if not isinstance(line.operator, Sum | Reference):
        return None
    trials = line.operator.trials(line.length, range(line.length)[::-1][:2])
    pairs = []
    for trial in itertools.islice(trials, 4):
        if (result := line.probe(trial.x)) is None or result.size != trial.expected.size:
            return None
        if trial.expected.any():
            pairs.append((trial, result))
    if len(pairs) < 2:
        return None
    trial, result = pairs[0]
    expected = trial.expected.astype(np.float64)
    factor = float(result.astype(np.float64) @ expected / (expected @ expected))
    is_common = factor > 0 and all(_is_scaled(*pair, factor) for pair in pairs)
    return factor if is_common else None


def _is_scaled(trial: Trial, result: Array, factor: float) -> bool:
    expected = factor * trial.expected.astype(np.float64)
    left = abs(result.astype(np.float64) - expected)
    narrowest = max(epsilon(t) for t in (_FLOAT32, result.dtype, trial.x.dtype) if is_float(t))
    is_within_rounding = left <= factor * trial.slack + 4 * narrowest * abs(expected)
    return bool(is_within_rounding.all() and left.max() < abs(expected - trial.expected).max() / 5)


def factor_text(line: InputLine, factor: float) -> str:
    n = line.length
    digits = max(4, 2 - math.floor(math.log10(abs(factor - 1))))
    start = f"the {line.operator.noun} is always {factor:.{digits}g} times the right one"
    divisor = round(n / factor)
    # A standard deviation is off by the root.
    under_root = round(n / factor**2)
    for each, implied in ((divisor, n / factor), (under_root, n / factor**2)):
        if abs(each - n) == 1 and abs(implied - each) < 0.1 and not line.operator.is_exact:
            which = f"n {'-' if each < n else '+'} 1 = {each}"
            return f"The divisor is wrong: {start}, as if it were {which} and not n = {n}"
    if abs(n / factor - divisor) >= min(0.02 * divisor, 0.2):
        return f"A divisor or a factor is wrong: {start}"
    if isinstance(line.operator, Mean | Variance):
        padding = ", which counts the padding," if divisor > n and divisor % 8 == 0 else ""
        return f"The divisor is wrong: {start}, as if it were {divisor}{padding} and not {n}"
    return f"A divisor or a factor is wrong: {start}, as from dividing by {divisor} in place of {n}"


def cancellation_text(line: InputLine, failing: Trial) -> str:
    """Say so if a large mean with a small spread fails, though each of the two alone is harmless."""
    operator = line.operator
    if not isinstance(operator, Reference) or line.length < 2 or operator.dtype.kind == "b":
        return ""
    trial = operator.judged(operator.large_mean(line.length))
    if (
        trial is None
        or (result := line.probe(trial.x)) is None
        or result.size != trial.expected.size
    ):
        return ""
    if not (wrong := operator.wrong_elements(trial, result)).size:
        return ""
    values = trial.x.astype(np.float64)
    mean = round(values.mean())
    near_zero = values - (mean if operator.is_signed else values.min())
    spread_out = mean * (
        0.5 + random_for(line.length).permutation(np.linspace(-0.5, 1, line.length)) / 2
    )
    small, wide = (operator.judged(operator.input("", x)) for x in (near_zero, spread_out))
    if not operator.passes(small, line.probe) or operator.passes(wide, line.probe) is False:
        return ""
    example = ""
    if trial.name != failing.name or trial.x.size != failing.x.size:
        outcome = found_and_expected(trial, result, int(wrong[0]))
        example = f" for {line.length} {trial.name} the {operator.noun} is {outcome}, though"
    return (
        f"The cause is cancellation:{example} the same spread around 0 comes out right. A difference"
        " of large sums, such as E[x²] - E[x]², loses the digits that matter. Subtract the mean first,"
        " or use Welford's method"
    )


def is_truncated(line: InputLine) -> bool:
    """Whether the results for several inputs are the right ones without their fractions."""
    has_fraction = False
    for trial in itertools.islice(line.operator.trials(line.length, [0]), 5):
        expected = trial.expected.astype(np.float64)
        whole = np.trunc(expected)
        result = line.probe(trial.x)
        if result is None or not any(np.array_equal(result, w) for w in (whole, expected // 1)):
            return False
        has_fraction |= bool(((whole != 0) & (whole != expected)).any())
    return has_fraction


def is_close(trial: Trial, result: Array, index: int) -> bool:
    expected = float(trial.expected[index])
    return abs(float(result[index]) - expected) < abs(expected) / 50


def looks_rounded(line: InputLine, trial: Trial, result: Array, index: int) -> bool:
    """Whether a value is the right one with too few digits, or with its high bits cut off."""
    found = widened(result).tolist()[index]
    expected = trial.expected.tolist()[index]
    is_near = is_close(trial, result, index)
    if line.operator.is_exact or not line.operator.is_float:
        return bool(is_near or (found - expected) % 256 == 0)
    return is_near and _is_erratic(line, trial, index, (found - expected) / expected)


def _is_erratic(line: InputLine, trial: Trial, index: int, error: float) -> bool:
    """Rounding errors jump about when the input moves a little. Those of a wrong formula do not."""
    for scale in (1.013, 0.971, 1.037, 0.953):
        x = (widened(trial.x) * scale).astype(trial.x.dtype)
        result = line.probe(x)
        expected = line.operator.expected(x)
        if result is None or expected is None or result.shape != expected.shape:
            continue
        moved = (float(result[index]) - expected[index]) / expected[index]
        if abs(moved - error) > abs(error) / 2:
            return True
    return False
