"""Compiled code gives what Python gives for the same source, on integers that wrap at 64 bits."""

import itertools
import math

import pytest

from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.machine.state import Launch

INTEGERS = [0, 1, -1, 2, 3, -3, 8, 63, -64, 1000, 2**40 + 5, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 1.5, -2.25, 1e300, math.inf, math.nan]
TABLE = (5, -7, 11, 2**40)


def wrapped(number):
    return (int(number) + 2**63) % 2**64 - 2**63


def arithmetic(a: int, b: int) -> int:
    return (a + b) * (a - b) ^ ~a & b | -b << (a & 63) ^ a >> (b & 63)


def division(a: int, b: int) -> int:
    return a // b + 3 * (a % b) + 5 * (a // 8) + 7 * (a % 8) + 11 * (a // 3) if b else 0


def logic(a: int, b: int) -> int:
    flags = int(a < b) + 2 * (-1 <= a < b <= 63) + 4 * (not a) + 8 * ((a > 0) & (b > 0))
    return flags + 16 * (a in TABLE) + 32 * (a not in (b, 3)) + 64 * (a and b) + (a or b or 9)


def built_in(a: int, b: int) -> int:
    return min(a, b, 5) + 3 * max(a, b) + abs(a % 1000 - 500) + TABLE[a & 3]


def loops(a: int, b: int) -> int:
    total = 0
    for index in range(a % 9, b % 9 - 4, (a % 5 - 2) or 1):
        if index == 3:
            continue
        for member in (index, b):
            total = 3 * total + member
        if index == 1:
            break
    count = a % 7
    while count:
        count -= 1
        if count == b:
            return -total
    return total


@pytest.mark.parametrize("source", [arithmetic, division, logic, built_in, loops])
def test_integers_act_as_in_python(source):
    native = compiled(source)
    for a, b in itertools.product(INTEGERS, repeat=2):
        assert native(a, b) == wrapped(source(a, b)), (a, b)


def of_floats(x: float, y: float) -> float:
    return min(x, y) if x != y else math.copysign(abs(x) / 2, -y) + max(x, 1) + math.isnan(x)


def test_floats_act_as_in_python():
    native = compiled(of_floats)
    for x, y in itertools.product(FLOATS, repeat=2):
        assert repr(native(x, y)) == repr(float(of_floats(x, y))), (x, y)


@inlined
def weighted(value: int, weight: int) -> int:
    return value * weight + weight


@compiled
def bits_and_factorial(mask: int, count: int) -> int:
    if count > 0:
        return count * bits_and_factorial(count=count - 1, mask=mask)
    total = 0
    for bit in each(mask):
        total = weighted(total, weight=bit)
    return total


def test_calls_may_recurse_and_name_their_arguments():
    assert bits_and_factorial(1 << 2 | 1 << 63, 4) == 24 * (2 * 63 + 63)


def test_a_division_by_zero_does_not_trap():
    @compiled
    def divide(a: int, b: int) -> int:
        return a // b + a % b

    assert divide(7, 0) == 0


def changes_kind(a: int) -> None:
    a = a / 2


def drops_a_fraction(a: int) -> int:
    return a / 2


def makes_a_list(a: int) -> None:
    a = [a]


def misspells_a_field(launch: Launch) -> int:
    return launch.stepz


def calls_python(a: int) -> int:
    return round(a)


def forgets_an_argument(a: int) -> int:
    return weighted(a)


@pytest.mark.parametrize(
    ("source", "problem"),
    [
        (changes_kind, "a holds int, not float"),
        (drops_a_fraction, "int is needed, not float"),
        (makes_a_list, "the dialect has no List"),
        (misspells_a_field, "there is no field 'stepz'"),
        (calls_python, "round cannot be called"),
        (forgets_an_argument, "weighted takes value, weight"),
    ],
)
def test_what_the_dialect_lacks_is_refused_at_its_line(source, problem):
    line = source.__code__.co_firstlineno + 1
    with pytest.raises(TypeError, match=f"test_compiler.py:{line}: {problem}"):
        compiled(source)(0)
