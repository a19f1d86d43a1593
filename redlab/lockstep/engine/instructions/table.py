"""The table of arithmetic instructions.

A meaning is a function of one lane's operands `a`, `b`, `c` and `d`, which arrive sign- or
zero-extended to int64 as their types say; floats arrive as bits. It may also ask for `bits`,
the width of the instruction's last type, and `mode`, which holds the flags below.
"""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from redlab.lockstep.engine.codes import MIXES
from redlab.lockstep.engine.dialect.jit import compiled, inlined

F = TypeVar("F", bound=Callable[..., int])

# Rounding, in the low bits of `mode`
NEAREST, TO_ZERO, DOWN, UP, NEAREST_AWAY = range(5)
ROUNDING = 7
TO_INTEGER, FLUSH, SATURATE, RELU, FINITE, KEEP_NAN, XOR_SIGN, SIGNED, SIGNED_RESULT = (
    8 << bit for bit in range(9)
)
# The outcomes for which a comparison holds
LESS, EQUAL, GREATER, UNORDERED = (1 << bit for bit in range(12, 16))
# The float format of the operands, and the format or width of a conversion's result
FORMAT_SHIFT = 16
FORMAT_MASK = 0xFF
RESULT_SHIFT = 24
FORMATS = {"f64": 0, "f32": 1, "f16": 2, "bf16": 3, "tf32": 4, "e4m3": 5, "e5m2": 6}
FORMATS |= {"e2m3": 7, "e3m2": 8, "e2m1": 9}
F64, F32, F16, BF16, TF32, E4M3, E5M2, E2M3, E3M2, E2M1 = FORMATS.values()

_ORDERED = {"eq": EQUAL, "ne": LESS | GREATER, "lt": LESS, "gt": GREATER}
_ORDERED |= {"le": LESS | EQUAL, "ge": GREATER | EQUAL}
COMPARISONS = {
    **_ORDERED,
    **{f"{name}u": outcomes | UNORDERED for name, outcomes in _ORDERED.items()},
    **{"lo": LESS, "ls": LESS | EQUAL, "hi": GREATER, "hs": GREATER | EQUAL},
    **{"num": LESS | EQUAL | GREATER, "nan": UNORDERED},
}
_ROUNDINGS = {"rn": NEAREST, "rz": TO_ZERO, "rm": DOWN, "rp": UP}
OPTIONS = {
    **_ROUNDINGS,
    **{f"{name}i": rounding | TO_INTEGER for name, rounding in _ROUNDINGS.items()},
    **{"rna": NEAREST_AWAY, "ftz": FLUSH, "sat": SATURATE, "relu": RELU, "satfinite": FINITE},
    **{"NaN": KEEP_NAN, "xorsign": XOR_SIGN, "abs": 0, "approx": 0, "full": 0, "noftz": 0},
    **COMPARISONS,
}

INTEGERS = " ".join(f"{kind}{bits}" for kind in "bus" for bits in (8, 16, 32, 64))
FLOATS = "f16 bf16 f32 f64"
NARROW_FLOATS = "f16 bf16 f32"
SMALL_FLOATS = "e4m3 e5m2 e2m3 e3m2 e2m1"  # these can only be converted
ANY_TYPE = f"{INTEGERS} {FLOATS} pred f16x2 bf16x2"
COMPARISON_NAMES = " ".join(COMPARISONS)


@dataclass(frozen=True)
class Meaning:
    number: int
    opcode: str
    required: frozenset[str]
    optional: frozenset[str]
    types: tuple[frozenset[str], ...]
    operands: str
    result: str
    rule: int
    is_cheap: bool
    is_software: bool
    function: Any
    parameters: tuple[str, ...]


MEANINGS: list[Meaning] = []


def meaning(
    mnemonic: str,
    *types: str,
    options: str = "",
    operands: str = "",
    result: str = "t",
    rule: int = MIXES,
    cheap: bool = True,
    software: bool = False,
) -> Callable[[F], F]:
    """Add an instruction. Of several meanings that fit, the first one added is used.

    mnemonic: the opcode and the modifiers that it must have, as in "mul.hi".
    types: for each type suffix, the types it may be. options: modifiers that it may have.
    operands, result: a letter each. t is the first type, s the second, w the first at twice the
        width, u is u32 and p a predicate. Operands are all t unless told.
    rule: how undefined bits spread. cheap: computed for all lanes at once, active or not.
    software: it goes through software floats, so it is used only where no other meaning fits.
    """

    def add(function: F) -> F:
        parameters = tuple(inspect.signature(function).parameters)
        opcode, *required = mnemonic.split(".")
        jitted = inlined(function) if cheap else compiled(function)
        MEANINGS.append(
            Meaning(
                len(MEANINGS),
                opcode,
                frozenset(required),
                frozenset(options.split()),
                tuple(frozenset(choices.split()) for choices in types),
                operands or "t" * sum(len(name) == 1 for name in parameters),
                result,
                rule,
                cheap,
                software,
                jitted,
                parameters,
            )
        )
        return jitted

    return add


in_software = functools.partial(meaning, cheap=False, software=True)
