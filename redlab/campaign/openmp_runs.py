"""What the C and the Fortran kernels share: their directives, and their launch."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from redlab.campaign.openmp_specs import CONSTRUCTS, DEFAULT_THREAD_LIMIT, OpenMPSpec
from redlab.campaign.runs import GeneratedRun, check_with_defaults
from redlab.compilers.openmp.front_end import compile_openmp
from redlab.compilers.openmp.region_kernel import OpenMPKernel
from redlab.studies.shared.case import CaseOutcome


def directives(spec: OpenMPSpec, reduction: str, maps: str) -> Iterator[tuple[str, str, str]]:
    """For each level of the nest: its directive, its clauses, and what it does with the iterations."""
    reductions = f"{reduction} reduction(+: counter)" if spec.has_counter else reduction
    for depth, (directive, role) in enumerate(CONSTRUCTS[spec.construct]):
        clauses = [maps] if depth == 0 else []
        if depth == 0 and spec.threads > DEFAULT_THREAD_LIMIT:
            clauses.append("thread_limit(512)")
        if depth == 1 and spec.inner_threads:
            clauses.append(f"num_threads({spec.inner_threads})")
        if directive != "target parallel":  # its variable is shared, for the loop to reduce into
            clauses.append(reductions)
        yield directive, " ".join(clauses), role


def launch(spec: OpenMPSpec, text: str, tool: str, extents: tuple[int, ...]) -> GeneratedRun:
    """Compile and run a spec's source. `extents` is the variable's shape in that language."""
    kernel = _compile(text, spec.level, tool)
    values = spec.inputs()
    total = values[:, 0].copy()
    counter = np.zeros(1, np.int64)
    x = np.zeros((spec.capacity, len(values)), spec.dtype)
    x[: spec.iterations] = values[:, 1:].T
    variables: Any = {
        "n": spec.iterations,
        "x": x.T if kernel.is_fortran else x,
        "s": total.reshape(extents or 1, order="F" if kernel.is_fortran else "C"),
        "counter": counter,
    }
    variables = {variable.name: variables[variable.name] for variable in kernel.mapped}
    report = check_with_defaults(kernel, spec.teams, spec.threads, variables)

    got = total
    wanted = spec.answers(values)
    if spec.has_counter:
        got = np.append(got, counter)
        wanted = np.append(wanted, spec.iterations)
    words = (
        f"Launch {spec.teams} team(s) of {spec.threads} thread(s). Each item of `s` should become the"
        " reduction of itself and of its n items of `x`."
    )
    arguments = "".join(f" -a {_described(value)}" for value in variables.values())
    command = f"redlab check FILE --compiler-option=-O{spec.level}"
    command += f" --grid {spec.teams} --block {spec.threads}{arguments}"
    return GeneratedRun(
        CaseOutcome(report, got, wanted), words, command, result="s", names_variables=True
    )


@functools.lru_cache(maxsize=32)
def _compile(text: str, level: int, tool: str) -> OpenMPKernel:
    return compile_openmp(text, options=f"-O{level}", compiler=tool)


def _described(value: object) -> str:
    """An argument as `redlab check -a` takes it."""
    if isinstance(value, np.ndarray):
        return f"'{value.dtype}[{'x'.join(map(str, value.shape))}]=ones'"
    return str(value)
