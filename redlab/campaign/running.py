"""Run a campaign, or what is left of one."""

import contextlib
import dataclasses
import os
import threading
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import pandas as pd

from redlab._support.parallel import run_in_order
from redlab.campaign.generators import AnySpec, CampaignCompiler, choose_compiler
from redlab.campaign.results import FIRST_GENERATOR, ResultsFile
from redlab.campaign.trials import try_spec
from redlab.model.launch import whole_number


def run_campaign(
    count: int = 501,
    seed: int = 0,
    *,
    compiler: str | os.PathLike[str] = "auto",
    results: str | os.PathLike[str] | None = None,
    executor: Executor | None = None,
    generator: str = FIRST_GENERATOR,
) -> pd.DataFrame:
    """Generate `count` kernels and check each against NumPy. Returns a row for each.

    `generator` is "gpu" (MLIR's `gpu.all_reduce` and `gpu.subgroup_reduce`), "rocdl"
    (`gpu.all_reduce` lowered for AMD), "scf" (`scf.parallel`), or "c" or "fortran" (OpenMP).
    `compiler` is "auto", "mlir", "numba", or the path of a build of LLVM.
    With a `results` file, each row is saved as it comes, and a later call goes on from there.
    `table.attrs["compiler"]` says what compiled them.
    """
    count = whole_number(count, "count", 1, 10**7)
    seed = whole_number(seed, "seed", 0, 2**63)
    chosen = choose_compiler(compiler, generator)
    generate = chosen.generate
    file = (
        ResultsFile(Path(results), seed, chosen.description, chosen.generator) if results else None
    )
    saved = file.rows if file else {}
    rows = {index: row for index, row in saved.items() if row["verdict"] != "failed"}
    missing = [index for index in range(count) if index not in rows]
    jobs = ((index, (generate(seed, index), chosen)) for index in missing)
    outcomes = run_in_order(_run, jobs, total=len(missing), label="campaign", executor=executor)
    with contextlib.closing(outcomes):
        for index, outcome in outcomes:
            if isinstance(outcome, BaseException):
                reason = f"{type(outcome).__name__}: {outcome}"
                outcome = {"verdict": "failed", "correct": None, "causes": [], "evidence": reason}
            rows[index] = {"index": index, **dataclasses.asdict(generate(seed, index)), **outcome}
            if file:
                file.append(rows[index])
    table = pd.DataFrame(
        {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in rows[i].items()
        }
        for i in range(count)
    )
    table.attrs["compiler"] = chosen
    return table


def _run(job: tuple[AnySpec, CampaignCompiler], stop: threading.Event | None) -> dict[str, Any]:
    trial = try_spec(*job)
    return {name: getattr(trial, name) for name in ("verdict", "correct", "causes", "evidence")}
