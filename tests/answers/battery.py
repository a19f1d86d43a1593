"""Right and wrong kernels for each operator along an axis, and how `verify` fares on them.

`python -m tests.answers.battery` prints the counts. Names after it choose operators or types.
"""

import functools
import re
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

import redlab

SOURCE = Path(__file__).with_name("line_kernels.cu")
VARIANTS = re.findall(r"\b[A-Z_]{5,}\b", SOURCE.read_text().split("enum Variant")[1].split("}")[0])
TYPES = {
    "float32": ("float", "float"),
    "float64": ("double", "double"),
    "float16": ("__half", "float"),
    "bfloat16": ("__nv_bfloat16", "float"),
}
BLOCK = 32
MOST_BLOCKS = 132

_EXPONENTIAL = ["PLAIN", "ONLINE", "FAST_MATH"]
RIGHT = {
    "sum": ["PLAIN"],
    "max": ["PLAIN"],
    "argmax": ["PLAIN"],
    "mean": ["PLAIN", "PRESCALED", "WELFORD"],
    "var": ["PLAIN", "PRESCALED", "WELFORD"],
    "logsumexp": _EXPONENTIAL,
    "softmax": _EXPONENTIAL,
    "cumsum": ["PLAIN"],
}

# Each wrong variant, with a pattern for what its diagnosis must say
INDEXING = {
    "SKIPS_LAST_ELEMENT": r"{position} \d\d is missed in {line}",
    "SKIPS_LAST_LINE": r"{line} \d+ is missed: its result does not depend",
    "READS_ONE_MORE": "{position} 0 of {line} 1 leaks into the result of {line} 0",
    "ONE_TURN": r"{line}s? (132|4224)\S* (is|are) missed",
    "STALE_LINE": "of {line} 30 leaks? into the result of {line} 31",
}
_KEPT = {"KEEPS_ACCUMULATOR": r"leaks? into the result of {line} (13\d|422\d)"}
_DIVISORS = {
    "MINUS_ONE": "divisor is wrong.*n - 1",
    "PADDED_DIVISOR": r"divisor .*is wrong.* 32\b",
    "WRONG_EXTENT": "divisor .*is wrong",
}
_POWERS = {
    "NO_MAXIMUM": "exponential overflows",
    "STARTS_AT_ZERO": "far below zero",
    "FIRST_AS_MAXIMUM": "maximum that is subtracted misses",
    "UNGUARDED_ONLINE": "masked with -infinity",
    "PADDED_LANES": "Padding is counted",
    "NO_RESCALE": "not rescaled",
}
WRONG = {
    "sum": INDEXING | _KEPT | {"HALF_ACCUMULATOR": "too narrow"},
    "max": INDEXING | _KEPT | {"STARTS_AT_ZERO": "identity is wrong"},
    "argmax": INDEXING | {"STARTS_AT_ZERO": "identity is wrong", "LAST_OF_TIES": "A tie must"},
    "mean": INDEXING | _DIVISORS | {"HALF_ACCUMULATOR": "too narrow"},
    "var": INDEXING | _DIVISORS | {"RAW_MOMENTS": "cancellation", "PADDED_LANES": "Padding"},
    "logsumexp": INDEXING | _POWERS,
    "softmax": INDEXING | _POWERS,
    "cumsum": INDEXING
    | _KEPT
    | {
        "EXCLUSIVE": "exclusive",
        "NO_CARRY": "starts again at element 64",
        "LAST_CARRY_ONLY": "result 128 lacks all that comes before element 64",
    },
}
del WRONG["cumsum"]["READS_ONE_MORE"]  # no prefix has the element that follows the line

REFERENCES = {
    "sum": lambda x, axis: x.sum(axis),
    "max": lambda x, axis: x.max(axis),
    "argmax": lambda x, axis: x.argmax(axis),
    "mean": lambda x, axis: x.mean(axis),
    "var": lambda x, axis: x.var(axis),
    "logsumexp": np.logaddexp.reduce,
    "softmax": lambda x, axis: np.exp(x - np.logaddexp.reduce(x, axis, keepdims=True)),
    "cumsum": lambda x, axis: x.cumsum(axis),
}


class Case(NamedTuple):
    op: str
    variant: str
    axis: int | None  # a row has a block, and a column has a thread. A vector is one row
    dtype: str = "float32"
    by_reference: bool = False

    def __str__(self):
        return "-".join(map(str, self[:4])) + "-reference" * self.by_reference


@functools.cache
def kernel_for(op, dtype, by_block):
    element, accumulator = TYPES[dtype]
    names = f"using T = {element}; using A = {accumulator}; const bool BY_BLOCK = {by_block:d};\n"
    headers, rest = SOURCE.read_text().split("\n\nenum", 1)
    return redlab.compile_cuda(f"{headers}\n{names}\nenum{rest}", f"{op}_of")


def reduction_for(case):
    kernel = kernel_for(case.op, case.dtype, case.axis != 0)

    def strides(array):
        return [stride // array.itemsize for stride in array.strides]

    def reduction(x, block):
        x = np.atleast_2d(x)
        if x.strides[0] < x.strides[1]:  # a pointer is not taken to a transposed array
            x = x.copy()
        order = slice(None, None, -1 if case.axis == 0 else 1)
        lines, length = x.shape[order]
        shape = (lines, length if case.op in ("softmax", "cumsum") else 1)
        out = np.zeros(shape[order], x.dtype)
        blocks = min(-(-lines // block) if case.axis == 0 else lines, MOST_BLOCKS)
        arguments = (x, lines, length, *strides(x)[order], out, *strides(out)[order])
        redlab.check(kernel, blocks, block, (*arguments, VARIANTS.index(case.variant)))
        return out

    return reduction


def verified(case, **settings):
    op = REFERENCES[case.op] if case.by_reference else case.op
    settings |= {"blocks": [BLOCK], "axis": case.axis, "dtype": case.dtype}
    return redlab.verify(reduction_for(case), op, **settings).iloc[0]


def names_the_cause(case, diagnosis):
    line, position = ("column", "row") if case.axis == 0 else ("row", "column")
    pattern = WRONG[case.op][case.variant].format(line=line, position=position)
    return bool(re.search(pattern, diagnosis, re.IGNORECASE))


def cases(variants):
    """Every variant along both axes, by name and by a reference function, and then in other types."""
    for op, its in variants.items():
        for variant in its:
            yield from (Case(op, variant, axis) for axis in (0, 1))
            yield Case(op, variant, 1, by_reference=True)
            # A 16-bit float holds no index, and is its own narrow accumulator.
            is_wide = op == "argmax" or variant == "HALF_ACCUMULATOR"
            for dtype in ("float64", *(() if is_wide else ("float16", "bfloat16"))):
                yield Case(op, variant, 1, dtype)


def main(wanted):
    def chosen(variants):
        return [case for case in cases(variants) if wanted <= set(str(case).split("-"))]

    right = chosen(RIGHT)
    passed = 0
    for case in right:
        row = verified(case)
        passed += row.correct and row.verdict == "clean"
        if not row.correct or row.verdict != "clean":
            print(f"accused: {case}: {row.diagnosis}", flush=True)
    wrong = chosen(WRONG)
    caught = 0
    explained = 0
    for case in wrong:
        row = verified(case)
        caught += not row.correct
        explained += names_the_cause(case, row.diagnosis)
        if not names_the_cause(case, row.diagnosis):
            print(
                f"{'missed' if row.correct else 'unexplained'}: {case}: {row.diagnosis}", flush=True
            )
    print(f"{passed} of {len(right)} right kernels pass")
    print(
        f"{caught} of {len(wrong)} wrong kernels are caught, and {explained} with their cause named"
    )


if __name__ == "__main__":
    main(set(sys.argv[1:]))
