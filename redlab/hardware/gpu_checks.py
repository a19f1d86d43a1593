"""Run the same kernels on the device and in the checker, and compare."""

import functools
import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numba import cuda

import redlab
from redlab.kernels import classic
from redlab.kernels.launcher import launch
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.samples import telling_inputs
from redlab.studies.all_reduce import model as all_reduce
from redlab.studies.atomics_by_destination import model as atomics_by_destination
from redlab.studies.byref_descriptor import model as byref_descriptor
from redlab.studies.entry_block_alloca import model as entry_block_alloca
from redlab.studies.shared.case import Case
from redlab.studies.subgroup_reduce.forms import SubgroupReduce
from redlab.studies.subgroup_reduce.model import clustered

BLOCK = (96, 1, 1)

_BLOCKS = 64  # enough to overlap on a GPU

# By pull request: how to make the buggy case and the fixed one
BUGS: dict[str, tuple[Callable[[], Case], Callable[[], Case]]] = {
    "221532": (lambda: all_reduce.model("broken"), lambda: all_reduce.model("fixed")),
    "235099": (
        lambda: atomics_by_destination.model("broken", _BLOCKS),
        lambda: atomics_by_destination.model("fixed", _BLOCKS),
    ),
    # What this PR mends does not compile, so the buggy case is a cluster that is wider than the warp.
    "209098": (
        lambda: clustered(SubgroupReduce(cluster=(8, 8))),
        lambda: clustered(SubgroupReduce(dtype="float32", cluster=(8, 2))),
    ),
    "178934": (lambda: byref_descriptor.model("broken"), lambda: byref_descriptor.model("fixed")),
    "181359": (
        lambda: entry_block_alloca.model("broken"),
        lambda: entry_block_alloca.model("fixed"),
    ),
}
# The operator, type, shape and axis of each call of `reduce`.
# The vector ends in three elements that fill no 16-byte load.
_REDUCTIONS = (
    ("sum", "float32", ((1 << 20) + 3,), None),
    ("sum", "int8", (40, 3000), 1),
    ("argmax", "float16", (700, 50), 1),
    ("min", "int32", (3000, 70), 0),
    ("xor", "uint64", (6, 7, 8), (0, 2)),
)
_SANITIZER_TOOLS = ("memcheck", "racecheck")
_MOST_CHARACTERS = 200  # of a failed process's output, in the table


def answer_on_device(case: Case) -> tuple[np.ndarray, np.ndarray]:
    """Launch a case through Numba. Returns its results, and those that it should give."""
    args = case.arguments((case.grid, 1, 1), BLOCK)
    launch(case.kernel, case.grid, BLOCK, *args)
    cuda.synchronize()
    got, wanted = np.broadcast_arrays(*case.answers(*args))
    return got, wanted


def comparisons(scale: int = 1) -> Iterator[dict[str, Any]]:
    """Run each correct kernel on the device and in the checker, and give a row that compares them.

    No input rounds, so results must be equal. `scale` divides the sizes, for a rehearsal.
    """
    for name, (_, fixed) in BUGS.items():
        case = fixed()
        got, wanted = answer_on_device(case)
        outcome = case.run(BLOCK)
        yield _row(f"fixed kernel of PR {name}", got, outcome.got, wanted, [outcome.report])
    yield from reduction_comparisons(scale)


def reduction_comparisons(scale: int = 1) -> Iterator[dict[str, Any]]:
    """The rows of `comparisons` for the classic strategies and for `reduce`."""
    for strategy in classic.STRATEGIES:
        (x,) = telling_inputs(_scaled((100_003,), scale), "int32", "sum")
        job = functools.partial(_strategy_result, strategy, x)
        yield _compare(f"strategy {strategy}", job, x.sum())
    for op, dtype, shape, axis in _REDUCTIONS:
        x = telling_inputs(_scaled(shape, scale), dtype, op, axis)[0]
        job = functools.partial(redlab.reduce, x, op, axis)
        name = f"reduce {op} {dtype} {x.shape} axis {axis}"
        yield _compare(name, job, NUMPY_REDUCTIONS[op](x, axis=axis))


def _scaled(shape: tuple[int, ...], scale: int) -> tuple[int, ...]:
    """The shape with its first axis divided by about `scale`, and the same remainder modulo 4."""
    groups, tail = divmod(shape[0], 4)
    return (4 * max(groups // scale, 1) + tail, *shape[1:])


def _strategy_result(strategy: str, x: np.ndarray) -> Any:
    start, out = classic.prepare(strategy, cuda.to_device(x), "sum", BLOCK)
    start()
    return out.copy_to_host()[0]


def _compare(name: str, job: Callable[[], Any], wanted: Any) -> dict[str, Any]:
    on_device = job()
    with redlab.checking() as reports:
        in_checker = job()
    return _row(name, on_device, in_checker, wanted, reports)


def _row(
    name: str, on_device: Any, in_checker: Any, wanted: Any, reports: Sequence[Any]
) -> dict[str, Any]:
    return {
        "kernel": name,
        "checker_is_clean": {report.verdict for report in reports} == {"clean"},
        "device_is_right": np.array_equal(on_device, wanted),
        "agree": np.array_equal(on_device, in_checker),
        "same_bits": np.asarray(on_device).tobytes() == np.asarray(in_checker).tobytes(),
    }


def buggy_record(name: str, command: Sequence[str], timeout: int, sanitize: bool) -> dict[str, Any]:
    """What the checker, the device and compute-sanitizer each say of one of BUGS.

    `command` runs the buggy kernel in a process of its own, which the kernel may well wreck. With
    no command the kernel runs in this process, which is safe only on the checker.
    """
    buggy, _ = BUGS[name]
    outcome = buggy().run(BLOCK)
    lines = (_output(command, timeout) if command else buggy_result(name)).splitlines()
    results = [json.loads(line)["result"] for line in lines if line.startswith('{"result"')]
    record = {
        "pull_request": name,
        "checker": outcome.report.kinds,
        "checker_answer": outcome.comparison,
    }
    last_line = lines[-1][:_MOST_CHARACTERS] if lines else "no output"
    record["device"] = results[0] if results else f"failed: {last_line}"
    sanitizer = shutil.which("compute-sanitizer") if sanitize else None
    for tool in _SANITIZER_TOOLS if sanitizer else ():
        output = _output([str(sanitizer), "--tool", tool, *command], timeout)
        summary = re.search(r"(?:ERROR|RACECHECK) SUMMARY: (.*)", output)
        record[tool] = summary[1] if summary else output.strip()[-_MOST_CHARACTERS:]
    return record


def _output(command: Sequence[str], timeout: int) -> str:
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True
    ) as process:
        try:
            return process.communicate(timeout=timeout)[0]
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return f"no end within {timeout} s"


def buggy_result(name: str) -> str:
    """Run the buggy kernel of one of BUGS on the device, and say in a line of JSON how it did."""
    buggy, _ = BUGS[name]
    got, wanted = answer_on_device(buggy())
    wrong = int((got != wanted).sum())
    return json.dumps(
        {"result": f"{wrong} of {got.size} results wrong" if wrong else "right answer"}
    )
