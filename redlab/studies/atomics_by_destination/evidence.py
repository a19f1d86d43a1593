"""What LLVM's own pass shows of PR 235099."""

from collections.abc import Sequence

import pandas as pd

from redlab.model.launch import Dim3
from redlab.studies.atomics_by_destination import compiled
from redlab.studies.atomics_by_destination.compiled import FORMS, SCENARIOS, probe
from redlab.studies.atomics_by_destination.picture import draw_updates
from redlab.studies.atomics_by_destination.rules import NOT_IMPLEMENTED, ReductionRegion, lower
from redlab.studies.shared.lesson import CompilerRuns
from redlab.views import charts
from redlab.views.claims import Claim

__all__ = ["decisions", "probe", "run_llvm"]

_THREADS = 32  # of the runs that are described and drawn


def run_llvm(shapes: Sequence[Dim3], blocks: int, seed: int) -> CompilerRuns:
    """Run the stored int32 sums of `acc-cg-to-gpu`, in blocks with as many threads as these shapes."""
    version = compiled.version()
    sizes = charts.as_sizes(shapes)
    before = compiled.compiled("plain", blocks).sweep(sizes, seed)
    atomic = compiled.compiled("atomic", blocks).sweep(sizes, seed)
    after = compiled.compiled("atomic_guarded", blocks).sweep(sizes, seed)
    pair = compiled.compiled("plain", 2)
    friendly = pair.run(_THREADS)
    lost = pair.run_until_wrong(_THREADS, seed)
    refusals = [
        compiled.decision(f"thread-only, {n}", "array") for n in ("several blocks", "one block")
    ]
    cases = [(name, form) for name in SCENARIOS for form in FORMS]
    claims = [
        Claim(
            all("race" in kinds for kinds in before.kinds),
            f"With the plain combine, {blocks:,} blocks race on the total at every size.",
            "bug",
            "compiler",
            version,
        ),
        Claim(
            friendly.is_right and not lost.is_right,
            "Two blocks that run one after the other give the right int32 sum. If they overlap,"
            f" it is a {lost.comparison}.",
            "bug",
            "compiler",
            version,
        ),
        Claim(
            all(decision["accumulate"] == NOT_IMPLEMENTED for decision in refusals),
            "The pass refuses such a reduction of an array, even in a launch of one block.",
            "bug",
            "compiler",
            version,
        ),
        Claim(
            all(_by_the_pass(*case) == _by_our_rules(*case, "before") for case in cases),
            f"The pass decides all {len(cases)} cases, of scalars and of arrays, as our model of"
            " the old rule does.",
            "",
            "compiler",
            version,
        ),
        Claim(
            set(atomic.kinds) <= {(), ("store-conflict",)} and charts.all_hold(after),
            "The pass's atomic combine never races. With the all-reduce's own fix, PR 221532, it"
            " is clean and right at every size.",
            "fix",
            "edit",
            version,
        ),
        Claim(
            all(_is_safe(*case) for case in cases),
            "The new rule refuses no case, and takes an atomic wherever blocks share the total.",
            "fix",
            "model",
            "the PR's rule",
        ),
    ]
    return CompilerRuns(
        claims,
        {
            "The MLIR that we gave the pass": compiled.source(compiled.THREAD_ONLY),
            "Its plain combine": compiled.emitted("plain"),
            "Its atomic combine": compiled.emitted("atomic"),
            "What the checker says of the plain combine": str(friendly.report),
        },
        draw_updates({version: lost.report}),
        before,
        after,
        f"Before the fix, {blocks:,} blocks race whatever their size",
        f"{version}'s int32 sum, then its atomic branch with our edits",
        (before, atomic),
    )


def decisions() -> pd.DataFrame:
    """How a scalar's total is updated in each case: by the real pass, and by our model of the PR."""
    rows = []
    for name, region in SCENARIOS.items():
        _, before = _by_the_pass(name, "scalar")
        _, after = _by_our_rules(name, "scalar", "after")
        rows.append(
            {
                "the reduction": name,
                "blocks share the total": "yes" if _is_shared(region) else "no",
                "real pass": before,
                "PR's rule": after,
            }
        )
    return pd.DataFrame(rows)


def _by_the_pass(scenario: str, form: str) -> tuple[str, str | None]:
    decision = compiled.decision(scenario, form)
    return decision["accumulate"], decision.get("combine")


def _by_our_rules(scenario: str, form: str, rules: str) -> tuple[str, str | None]:
    accumulate, combine = lower(SCENARIOS[scenario], rules, FORMS[form])
    return accumulate, None if accumulate == NOT_IMPLEMENTED else combine


def _is_shared(region: ReductionRegion) -> bool:
    return region.blocks > 1 and not region.is_private


def _is_safe(scenario: str, form: str) -> bool:
    """Whether the new rule lowers a case, with an atomic if it needs one."""
    _, combine = _by_our_rules(scenario, form, "after")
    return combine == "atomic" or (combine == "plain" and not _is_shared(SCENARIOS[scenario]))
