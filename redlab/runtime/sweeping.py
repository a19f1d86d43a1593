"""Check one kernel across many block shapes."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import pandas as pd

from redlab._support.parallel import run_in_order
from redlab.compilers.front_ends import require_front_end
from redlab.compilers.kernel import Kernel
from redlab.compilers.symbols import symbols_by_launch
from redlab.errors import CompileError, RedlabError
from redlab.findings import counters
from redlab.findings.finding import Dim3
from redlab.model.argument_copies import Detached
from redlab.model.arrays import Array
from redlab.model.launch import Dimensions, Shape, launch_shape, parse_block
from redlab.model.options import AMBIENT, Ambient, Ignore, Options, takes_options
from redlab.runtime.launching import bind, launch
from redlab.runtime.sessions import ambient_options
from redlab.runtime.shape_table import FAILED, ShapeRow, row_of, shape_table


@dataclass
class _Job:
    kernel: Kernel
    shape: Shape
    arguments: Detached
    options: Options


@takes_options
def sweep(
    kernel: Any,
    blocks: Iterable[Dimensions],
    arguments: Callable[[Dim3, Dim3], Sequence[Any]],
    *,
    grid: Dimensions | Callable[[Dim3], Dimensions] = 1,
    shared_bytes: int | Callable[[Dim3], int] = 0,
    cluster: Dimensions | Callable[[Dim3], Dimensions | None] | None = None,
    symbols: Mapping[str, Any] | Callable[[Dim3, Dim3], Mapping[str, Any]] | None = None,
    expected: Callable[..., Any] | None = None,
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
    """Check a kernel once at each block shape, on all cores.

    The kernel is compiled, and `arguments` and `expected` are called, in this process and in
    order, so the table does not depend on the executor. The options are those of `check`.

    Args:
        kernel: Any kernel that `check` takes.
        blocks: The block shapes, each an integer or a tuple of up to three.
        arguments: A function `arguments(grid, block)` that makes one launch's arguments. It gets
            both as tuples of three.
        grid: The number of blocks, or a function from the block to it.
        shared_bytes: The dynamic shared memory of each block, or a function from the block to it.
        cluster: The number of blocks in a cluster, or a function from the block to it.
        symbols: The module's variables at the start of each launch, or a function
            `symbols(grid, block)` that makes them.
        expected: A function `expected(*args)` that says whether a launch's answer is right.
        executor: A `concurrent.futures.Executor` for the launches, in place of this machine's
            cores.

    Returns:
        A table of block shapes, with a further column for each counter. A launch that cannot run
        has the verdict "failed", and the reason under `error`.
    """
    require_front_end(kernel)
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
    if not isinstance(blocks, Iterable) or isinstance(blocks, str):
        raise RedlabError(f"blocks must be a list of block shapes, not {blocks!r:.60}")
    if not callable(arguments) or not (expected is None or callable(expected)):
        raise RedlabError("arguments(grid, block) and expected(*args) must be functions")
    shapes = list(blocks)
    symbols_for = symbols_by_launch(symbols)

    def jobs() -> Iterator[tuple[tuple[Any, ...], _Job | Exception]]:
        for given in shapes:
            try:
                block = parse_block(given)
                shape = launch_shape(
                    _at(block, grid), block, _at(block, shared_bytes), _at(block, cluster)
                )
                args = arguments(shape.grid, block)
                compiled, parameters = bind(kernel, args, options.gpu, shape=shape)
                parameters += symbols_for(compiled, shape)
                job = _Job(compiled, shape, Detached(parameters), options)
            except CompileError:
                raise
            except Exception as error:
                yield (given, None, None, None), error
            else:
                yield (block, args, parameters, job.arguments), job

    rows = []
    results = run_in_order(_run, jobs(), total=len(shapes), label="sweep", executor=executor)
    with contextlib.closing(results):
        for (block, args, parameters, detached), result in results:
            if isinstance(result, BaseException):
                rows.append(ShapeRow(block, FAILED, correct=False, error=_text_of(result)))
                continue
            row, arrays = result
            detached.copy_back(arrays, parameters)
            rows.append(row if expected is None else _judged(row, expected, args))
    return shape_table(rows, counters.NAMES)


def _at(block: Dim3, setting: Any) -> Any:
    """The value at one block of a setting that may be a function of the block."""
    return setting(block) if callable(setting) else setting


@functools.lru_cache(maxsize=16)
def _first_copy(kernel: Kernel) -> Kernel:
    """The first copy of a kernel that this worker got, which keeps its decoded form."""
    return kernel


def _run(job: _Job, stop: threading.Event | None) -> tuple[ShapeRow, list[Array]]:
    kernel = _first_copy(job.kernel)
    arguments, allocations = job.arguments.attach()
    report, _ = launch(
        kernel, job.shape, arguments, job.options, allocations=allocations, stop=stop
    )
    row = row_of(job.shape.block, [report], details=dict(report.counters))
    return row, job.arguments.spans


def _text_of(error: BaseException) -> str:
    return str(error) if isinstance(error, RedlabError) else f"{type(error).__name__}: {error}"


def _judged(row: ShapeRow, expected: Callable[..., Any], args: Sequence[Any]) -> ShapeRow:
    try:
        return dataclasses.replace(row, correct=bool(expected(*args)))
    except Exception as error:
        reason = f"expected() raised {type(error).__name__}: {error}"
        return dataclasses.replace(row, correct=False, error=reason)
