"""Runs that mark out where a bug begins, or what else cures it. Each gives claims."""

from collections.abc import Iterable, Iterator, Sequence

import pandas as pd

from redlab._support.bundle import COMPILER_OUTPUT
from redlab.model.launch import Dim3
from redlab.studies.new_bugs import catalogue, in_mlir, in_openmp, mlir_checks, openmp_checks
from redlab.studies.new_bugs.bug import Bug, Sighting
from redlab.studies.shared.powers_of_two import shuffles_by_powers_of_two
from redlab.views.charts import as_sizes
from redlab.views.claims import Claim

GUARDED_LOOP = COMPILER_OUTPUT / "mlir" / "output" / "loop_race_22_guarded.ptx"


def further_claims(bug: Bug, sightings: Sequence[Sighting]) -> Iterator[Claim]:
    """`sightings` are those of the bug's stored output, and then of its run with the runtime."""
    version = catalogue.stored_version(bug)
    with_runtime = sightings[1] if len(sightings) > 1 else None
    if bug is in_mlir.LOOP_RACE:
        yield _guarded_loop(version)
    if bug is in_mlir.DROPPED_ACQUIRE:
        yield _fixed_acquire()
        if with_runtime:
            yield from _many_teams(with_runtime, version)
    if bug is in_openmp.SMALL_BUFFER and with_runtime:
        fewer = openmp_checks.run_small_buffer(512)
        statement = "It takes 513 teams: with 512, every access to the buffer is within it."
        yield Claim(not fewer.has_bug, statement, rests_on="compiler", via=version)


def _guarded_loop(version: str) -> Claim:
    guarded = GUARDED_LOOP.read_text()
    racing = mlir_checks.run_loop(guarded)
    # The store to global memory follows the read of slot 0.
    cured = mlir_checks.run_loop(guarded.replace("st.global", "bar.sync 0; st.global"))
    return Claim(
        "race" in racing.report.kinds and not racing.is_right and cured.holds,
        "PR 221532's guard leaves that race and its wrong sum. With one more barrier, the guarded"
        " kernel is clean and right.",
        rests_on="edit",
        via=version,
    )


def _fixed_acquire() -> Claim:
    bug = in_mlir.DROPPED_ACQUIRE
    return Claim(
        mlir_checks.run_acquire(catalogue.FIXED_ACQUIRE.read_text()).holds,
        f"A back end newer than PR {bug.fixed_by} needs no fence: its kernel is clean and right.",
        rests_on="compiler",
        via=catalogue.survey()[bug.name]["stored_fix"],
    )


def _many_teams(too_many: Sighting, version: str) -> Iterator[Claim]:
    fewer = openmp_checks.run_many_teams(1024)
    statement = "An OpenMP sum races with 1,025 teams, and is clean and right with 1,024."
    yield Claim(too_many.has_bug and not fewer.has_bug, statement, rests_on="compiler", via=version)

    edited = openmp_checks.run_many_teams(is_edited=True)
    statement = "With the ordering put back into the PTX, it is clean and right with 1,025 too."
    yield Claim(not edited.has_bug, statement, rests_on="edit", via=version)


def sweep_rocdl(shapes: Iterable[Dim3]) -> pd.DataFrame:
    ptx = in_mlir.ROCDL.stored_path.read_text()
    return mlir_checks.sums_in_place(ptx).sweep(as_sizes(list(shapes)))


def rocdl_claim(swept: pd.DataFrame) -> Claim:
    return Claim(
        list(swept.correct) == list(map(shuffles_by_powers_of_two, swept.threads)),
        "It is right only where the warps, and the lanes of the last warp, number a power of two.",
        rests_on="edit",
        via=catalogue.stored_version(in_mlir.ROCDL),
    )
