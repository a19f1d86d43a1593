"""Whether a user's reduction gives the right answer at each block shape."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from redlab.answers.counting import UNKNOWN, count_elements
from redlab.answers.diagnosis import describe, example_of
from redlab.answers.extremes import Extreme
from redlab.answers.host_functions import (
    HostFunction,
    Reduction,
    error_text,
    listed,
    on_the_checker,
    require_function,
)
from redlab.answers.logic import Bitwise, Truth
from redlab.answers.operator import Operator
from redlab.answers.reference import Reference
from redlab.answers.size_search import Evidence, Search
from redlab.answers.sizes import MAX_SIZE
from redlab.answers.subject import Attempt, Subject
from redlab.answers.sums import Product, Sum
from redlab.errors import RedlabError
from redlab.model.arrays import Array
from redlab.model.options import AMBIENT, Ambient, Ignore, takes_options
from redlab.model.tensors import as_dtype, is_float
from redlab.model.typed_input import parse_integer, parse_name
from redlab.runtime.sessions import ambient_options
from redlab.runtime.shape_table import ShapeRow, row_of, shape_table

OPERATORS = ("sum", "prod", "min", "max", "argmin", "argmax", "any", "all", "and", "or", "xor")
DTYPES = (
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("float16", "bfloat16", "float32", "float64"),
)

# These get the exact inputs of the named operators.
_NUMPY_FUNCTIONS = [(getattr(np, name), name) for name in OPERATORS[:8]]
_NUMPY_FUNCTIONS += [(np.amin, "min"), (np.amax, "max"), (sum, "sum"), (min, "min"), (max, "max")]


@takes_options
def verify(
    reduction: Reduction,
    op: str | Callable[[Array], Any] = "sum",
    *,
    blocks: Iterable[Any],
    sizes: Iterable[int] | Callable[[Any], Iterable[int]] | None = None,
    dtype: Any = "float32",
    seed: int | None | Ambient = AMBIENT,
    schedules: int | None | Ambient = AMBIENT,
    strict: bool | Ambient = AMBIENT,
    gpu: str | Ambient = AMBIENT,
    stack_bytes: int | Ambient = AMBIENT,
    ignore: Ignore | Ambient = AMBIENT,
    max_steps: int | Ambient = AMBIENT,
    max_memory: int | Ambient = AMBIENT,
) -> pd.DataFrame:
    """Find out whether a reduction gives the right answer, on inputs that are chosen to break it.

    The options are those of `check`, and apply to every launch.

    Args:
        reduction: A host function `reduction(x, block)`. It gets a 1-D NumPy array, and an item of
            `blocks` as it is written there. It may launch any kernels through `check`, Numba or
            Triton, and returns the result.
        op: One of the operators that `reduce` takes, or a function from the input to the right
            result.
        blocks: The block shapes to try.
        sizes: The lengths to try, or a function from the block to them. The default has those
            around the edges of warps, blocks and vectors.
        dtype: The type of the input's elements.

    Returns:
        A table of block shapes with two further columns. `repeats` says whether the result has the
        same bits under other schedules, and `diagnosis` what went wrong, at the smallest failing
        size. `redlab.views.answers.strips` draws the wrong answers.
    """
    require_function(reduction)
    options = ambient_options(
        seed=seed,
        schedules=schedules,
        strict=strict,
        gpu=gpu,
        stack_bytes=stack_bytes,
        ignore=ignore,
        max_steps=max_steps,
        max_memory=max_memory,
    )
    element = parse_dtype(dtype)
    operator_for(op, element)
    rows = []
    strips = []
    examples = []
    for index, block in enumerate(listed(blocks, "blocks", "[64, 96, (32, 3)]")):
        lengths = _parse_sizes(sizes(block) if callable(sizes) else sizes)
        with on_the_checker(options):
            subject = Subject(HostFunction(reduction, block), operator_for(op, element))
            row, counts, wrong = _verify_block(subject, block, lengths)
        rows.append(row)
        strips += [_as_strip(index, each) for each in counts]
        if wrong:
            examples.append({"row": index, **example_of(wrong)})
    table = shape_table(rows)
    table.attrs["examples"] = examples
    table.attrs["strips"] = strips
    return table


def _as_strip(row: int, counts: Array) -> dict[str, Any]:
    """The counts as plain data, since pandas copies, compares and stores a table's attributes."""
    runs = [[int(count), len(list(run))] for count, run in itertools.groupby(counts)]
    return {"row": row, "runs": runs}


def _count(subject: Subject, search: Search, wrong: Attempt) -> list[Array]:
    """The counts at the smallest failing size, then at one where their pattern shows."""
    counts = count_elements(subject, wrong)
    is_miscounted = (counts != 1) & (counts != UNKNOWN)
    if is_miscounted.any():
        # The input need be no longer than up to the first element that is miscounted.
        shorter = int(np.argmax(is_miscounted)) + 1
        schedule = wrong.call.schedule
        if search.may_shrink and shorter < wrong.size and search.is_wrong_at(shorter, schedule):
            counts = count_elements(subject, search.evidence.wrong or wrong)
    elif (counts == 1).all():
        return [counts]
    span = min(max(search.tiling.threads, 32), 256)
    larger = next((n for n in search.sizes if span < n <= 4 * span), 0)
    return [counts, count_elements(subject, wrong, larger)] if larger > counts.size else [counts]


def _verify_block(
    subject: Subject, block: Any, sizes: list[int] | None
) -> tuple[ShapeRow, list[Array], Attempt | None]:
    search = Search(subject, sizes)
    evidence = search.run()
    if isinstance(subject.operator, Reference) and not subject.work:
        raise RedlabError(f"op has no answer for any input: {subject.operator.problem}")
    counts = _count(subject, search, evidence.wrong) if evidence.wrong else []
    reports = list(subject.reports.values())
    has_answers = bool(evidence.right_sizes)
    refuses_all = bool(evidence.refused_sizes) and not reports
    row = row_of(
        block,
        reports,
        has_failed=evidence.has_raised or refuses_all,
        correct=has_answers and not (evidence.wrong or evidence.unjudged),
        error=_error_of(evidence, refuses_all),
        details={"repeats": evidence.repeats, "diagnosis": describe(subject, evidence, counts)},
    )
    return row, counts, evidence.wrong


def _error_of(evidence: Evidence, refuses_all: bool) -> str:
    """Why the function gave no answer to judge, or "" if it always gave one."""
    if unjudged := evidence.unjudged:
        return error_text(unjudged.call.error) if unjudged.call.error else unjudged.problem
    return "the function refuses every size" if refuses_all else ""


def parse_dtype(given: Any) -> np.dtype:
    if type(given).__module__ == "torch":
        given = as_dtype(given)
    if isinstance(given, str) and given.strip().lower() == "bf16":
        given = "bfloat16"
    return as_dtype(parse_name(given, "dtype", DTYPES))


def operator_for(op: Any, dtype: np.dtype) -> Operator:
    op = next((name for function, name in _NUMPY_FUNCTIONS if function is op), op)
    if callable(op):
        return Reference(dtype, op)
    name = parse_name(op, "operator", OPERATORS)
    if name in ("and", "or", "xor"):
        if is_float(dtype):
            raise RedlabError(f'bitwise {name} needs integers or bool, as in dtype="int32"')
        return Bitwise(dtype, name)
    if name in ("any", "all") or (name == "prod" and dtype.kind == "b"):
        return Truth(dtype, "any" if name == "any" else "all")
    if name in ("sum", "prod"):
        return Sum(dtype) if name == "sum" else Product(dtype)
    return Extreme(dtype, name)


def _parse_sizes(sizes: Any) -> list[int] | None:
    if sizes is None:
        return None
    given = listed(sizes, "sizes", "[1, 33, 1000]")
    return sorted({parse_integer(size, "a size", 1, MAX_SIZE) for size in given})
