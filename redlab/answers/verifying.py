"""Whether a user's reduction gives the right answer at each block shape."""

import dataclasses
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

import pandas as pd

from redlab.answers.block_steps import BlockStep, Conclusion, Verification, further_steps
from redlab.answers.host_functions import Reduction, listed, require_function
from redlab.answers.operators.choosing import examiner_for, parse_axis, parse_dtype
from redlab.answers.search.evidence import Evidence
from redlab.answers.search.sizes import parse_sizes
from redlab.answers.spreading import Spread, spreading
from redlab.errors import RedlabError
from redlab.model.options import AMBIENT, Ambient, Ignore, takes_options
from redlab.runtime.sessions import ambient_options
from redlab.runtime.shape_table import shape_table


@takes_options
def verify(
    reduction: Reduction,
    op: str | Callable[..., Any] = "sum",
    *,
    blocks: Iterable[Any],
    sizes: Iterable[Any] | Callable[[Any], Iterable[Any]] | None = None,
    axis: int | None = None,
    dtype: Any = "float32",
    executor: Executor | None = None,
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
        reduction: A host function `reduction(x, block)`. It gets a NumPy array, and an item of
            `blocks` as it is written there. It may launch any kernels through `check`, Numba,
            Triton, PyTorch or CuPy, and returns the result.
        op: One of the operators that `reduce` takes, "mean", "var", "logsumexp", "softmax" or
            "cumsum", or a function from the input to the right result. With an `axis`, a function
            that has a parameter `axis` or `dim` gets it.
        blocks: The block shapes to try.
        sizes: The lengths to try, or with an `axis` the shapes, or a function from the block to
            them. The default has those around the edges of warps, blocks and vectors, and some
            long enough for a capped grid to loop.
        axis: None for a 1-D input. With 0, 1, -1 or -2, `x` is a matrix that is reduced along that
            axis, as in NumPy. It is then sometimes a strided or offset view.
        dtype: The type of the input's elements.
        executor: A `concurrent.futures.Executor` for the calls of `reduction`, in place of this
            machine's cores. The table does not depend on it.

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
    axis = parse_axis(axis)
    examiner_for(op, element, axis)
    shapes = listed(blocks, "blocks", "[64, 96, (32, 3)]")
    if callable(sizes):
        sizes_by_block = [parse_sizes(sizes(block), axis is not None) for block in shapes]
    else:
        sizes_by_block = [parse_sizes(sizes, axis is not None)] * len(shapes)
    verification = Verification(reduction, op, element, axis, shapes, sizes_by_block, options)
    with spreading(verification.run, [reduction, op], _is_trusted, executor, "verify") as spread:
        conclusions = _verify_blocks(verification, spread)
    rows = zip(shapes, conclusions, strict=True)
    table = shape_table(dataclasses.replace(each.row, block=block) for block, each in rows)
    numbered = list(enumerate(conclusions))
    table.attrs["examples"] = [{"row": i, **each.example} for i, each in numbered if each.example]
    table.attrs["strips"] = [{"row": i, **strip} for i, each in numbered for strip in each.strips]
    table.attrs["grids"] = [{"row": i, **grid} for i, each in numbered for grid in each.grids]
    return table


def _verify_blocks(verification: Verification, spread: Spread) -> list[Conclusion]:
    """Take all blocks through each stage together. The plans are made here, and compile the kernels."""
    planned = [verification.plan(block) for block in range(len(verification.blocks))]

    def gather(steps: list[BlockStep]) -> None:
        for step, found in zip(steps, spread(steps), strict=True):
            step.evidence.merge(found)

    blocks = [(index, plan, evidence) for index, (plan, evidence, _) in enumerate(planned)]
    gather(
        [
            BlockStep(*each, "sizes", share)
            for each in blocks
            for share in range(len(each[1].shares))
        ]
    )
    for _, evidence, problem in planned:
        if not evidence.has_called:
            raise RedlabError(f"op has no answer for any input: {problem}")
    is_matrix = verification.axis is not None
    gather(
        [BlockStep(*each, name) for each in blocks for name in further_steps(*each[1:], is_matrix)]
    )
    return spread([BlockStep(*each, "conclusion") for each in blocks])


def _is_trusted(found: Evidence | Conclusion) -> bool:
    """A function may raise only because it was forked, as PyTorch's autograd does."""
    return not (isinstance(found, Evidence) and found.has_raised)
