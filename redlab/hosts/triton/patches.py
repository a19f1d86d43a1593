"""Send Triton's launches to the checker."""

import contextlib
import functools
import inspect
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from triton import testing
from triton.compiler.compiler import CompiledKernel
from triton.runtime import driver
from triton.runtime.autotuner import Autotuner
from triton.runtime.interpreter import InterpretedFunction
from triton.runtime.jit import JITFunction

from redlab._support.patching import SharedPatches
from redlab.compilers.triton.arguments import SCRATCH, parameters
from redlab.compilers.triton.driver import DEVICE, driverless, require_resources
from redlab.compilers.triton.front_end import kernel_of, specialise
from redlab.compilers.triton.refusals import INTERPRETER_IS_ON
from redlab.errors import LaunchError, RedlabError
from redlab.hosts.triton import autotuning
from redlab.hosts.triton.launches import TritonWork
from redlab.hosts.triton.tuning_trials import current_trial
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import launch_shape
from redlab.model.launch_arguments import pointed_arrays
from redlab.runtime import sessions


def _run(function: Any, /, *args: Any, grid: Any, warmup: bool, **keywords: Any) -> Any:
    compiled, bound = specialise(function, args, keywords, sessions.current_gpu())
    if compiled is not None and not warmup:
        stream = driver.active.get_current_stream(DEVICE)
        _launch(compiled, grid(bound) if callable(grid) else grid, stream, list(bound.values()))
    return compiled


def _load(compiled: Any) -> None:
    require_resources(compiled, sessions.current_gpu())


def _run_compiled(compiled: Any, x: int, y: int, z: int, stream: int | None, *args: Any) -> None:
    """Stand in for a compiled kernel's launcher.

    After the stream come a function, two kinds of metadata and two hooks.
    """
    _launch(compiled, (x, y, z), stream or 0, args[5:])


def _launch(compiled: Any, grid: Any, stream: int, values: Sequence[Any]) -> None:
    require_resources(compiled, sessions.current_gpu())
    if not isinstance(grid, tuple | list) or not grid:
        raise LaunchError(f"a Triton grid is a tuple of one to three sizes, not {grid!r:.60}")
    if 0 in grid:  # Triton launches nothing
        return
    metadata = compiled.metadata
    cluster = metadata.num_ctas if metadata.num_ctas > 1 else None  # it runs one program
    blocks_of_grid = grid[0] * metadata.num_ctas, *grid[1:]
    shape = launch_shape(blocks_of_grid, metadata.num_warps * WARP_LANES, 0, cluster)
    arguments = parameters(compiled, values, shape.blocks)
    work = TritonWork(
        kernel_of(compiled), shape, arguments, current_trial.get(), metadata.launch_pdl
    )
    given = [pair for pair in pointed_arrays(arguments) if pair[0] != SCRATCH]
    work.start(stream, given)


def _refuse_to_interpret(*args: Any, **keywords: Any) -> None:
    raise RedlabError(INTERPRETER_IS_ON)


def _untimed(benchmark: Callable[..., Any]) -> Callable[..., Any]:
    """Check one call, and give NaN for its time. A program may keep this past the block."""

    @functools.wraps(benchmark)
    def check_once(*args: Any, **keywords: Any) -> Any:
        if not sessions.receivers():
            return benchmark(*args, **keywords)
        given = inspect.signature(benchmark).bind(*args, **keywords).arguments
        given["fn"]()
        count = len(given.get("quantiles") or ())
        if count > 1 or given.get("return_mode") == "all":
            return [math.nan] * max(count, 1)
        return math.nan

    return check_once


def _replacements() -> list[tuple[Any, str, Any]]:
    benchmarks = [name for name in vars(testing) if name.startswith("do_bench")]
    return [
        (JITFunction, "run", _run),
        (Autotuner, "run", autotuning.run_every_configuration),
        (InterpretedFunction, "run", _refuse_to_interpret),
        (CompiledKernel, "_init_handles", _load),
        (CompiledKernel, "run", _run_compiled),
        *((testing, name, _untimed(getattr(testing, name))) for name in benchmarks),
    ]


_launches = SharedPatches(_replacements)


@contextlib.contextmanager
def patches() -> Iterator[None]:
    with driverless(), _launches():
        yield
