"""What LLVM's own output shows of PR 209098."""

from collections.abc import Sequence

import pandas as pd

from redlab.model.launch import Dim3
from redlab.studies.shared.lesson import CompilerRuns
from redlab.studies.subgroup_reduce import compiled, forms
from redlab.studies.subgroup_reduce.compiled import probe
from redlab.studies.subgroup_reduce.forms import REFUSED, SubgroupReduce
from redlab.studies.subgroup_reduce.picture import draw_support
from redlab.views import charts
from redlab.views.claims import Claim

__all__ = ["probe", "run_llvm", "run_redux"]

_FLOAT_SUM = SubgroupReduce(dtype="float32")


def _by_patterns(holds: object, statement: str, shows: str = "") -> Claim:
    via = f"the PR's patterns, by {compiled.version()}'s test pass"
    return Claim(holds, statement, shows, "compiler", via)


def run_llvm(
    shapes: Sequence[Dim3],
    operator: str,
    dtype: str,
    operators: Sequence[str],
    dtypes: Sequence[str],
    seed: int,
) -> CompilerRuns:
    """Run what LLVM made of subgroup reductions, without the PR's patterns and with them.

    The reduction by `operator` of `dtype` runs at each shape. Each pair from `operators` and
    `dtypes` runs in one warp, as do some vectors and all clusters.
    """
    support = compiled.verify(forms.grid_of_requests(operators, dtypes), seed)
    request = SubgroupReduce(operator, dtype)
    subject = f"{dtype} {operator}"
    version = compiled.version()
    before = compiled.sweep(request, False, list(shapes), seed)
    after = compiled.sweep(request, True, list(shapes), seed)
    float_sum = compiled.compiled(_FLOAT_SUM, with_patterns=True)
    assert float_sum is not None
    example = float_sum.run(32, seed)
    refusals = compiled.refusals()
    claims = [
        Claim(
            all(refusals.values()),
            f"A float32 sum is refused: {refusals[version]}.",
            "bug",
            "compiler",
            " and ".join(refusals),
        ),
        _by_patterns(
            example.holds,
            f"Every lane gets the float32 sum from {example.report.counters['shuffles']} shuffles.",
            "fix",
        ),
    ]
    if (after.verdict == REFUSED).all():
        finding = f"The {subject} is refused before the fix and after it"
    else:
        statement = f"The {subject} is clean and right at every shape."
        claims.append(_by_patterns(charts.all_hold(after), statement, "fix"))
        is_new = (before.verdict == REFUSED).all()
        finding = (
            f"The {subject} compiles {'only after the fix' if is_new else 'even before the fix'}"
        )
    return CompilerRuns(
        claims + _claims_about_forms(support, seed),
        {"The MLIR that we compiled": compiled.source(_FLOAT_SUM)},
        draw_support(support, version),
        before,
        after,
        finding,
        f"{version}'s output, then the same with the PR's patterns",
    )


def run_redux(shapes: Sequence[Dim3], seed: int) -> pd.DataFrame:
    """The table of block shapes of LLVM's int32 sum, which is one `redux.sync` a warp."""
    return compiled.sweep(SubgroupReduce(), False, list(shapes), seed)


def _claims_about_forms(support: pd.DataFrame, seed: int) -> list[Claim]:
    lowered = support[support.after != REFUSED]
    others = compiled.verify(forms.OTHER_FORMS.values(), seed).set_axis(list(forms.OTHER_FORMS))
    others_refused = others.index[others.after == REFUSED]
    clusters = compiled.verify(forms.all_clusters(), seed)
    is_wide = clusters["size"] * clusters.stride > 32
    wrong = (clusters.after == compiled.WRONG).sum()
    return [
        _by_patterns(
            lowered.holds.eq(True).all()
            and (support.after == REFUSED).equals(support.dtype.str.endswith("64")),
            f"All {len(lowered)} forms of up to 32 bits are clean and right. No wider one compiles.",
        ),
        _by_patterns(
            others.holds.drop(others_refused).eq(True).all(),
            "Short vectors of narrow types, and GPUs without redux.sync, take shuffles and are"
            f" clean and right. Still refused: {'; '.join(others_refused)}.",
            "fix",
        ),
        _by_patterns(
            clusters.holds[~is_wide].eq(True).all(),
            f"All {(~is_wide).sum()} clusters of lanes that fit in a warp are clean and right.",
            "fix",
        ),
        _by_patterns(
            wrong and not clusters.holds[is_wide].eq(True).any(),
            f"Of {is_wide.sum()} clusters that reach past the warp, {wrong} give a wrong answer,"
            " and none a right one. That is another bug.",
        ),
    ]
