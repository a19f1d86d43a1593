"""What notebook 07 shows of one or two versions of a user's reduction."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import display

from redlab._support.bundle import DATA
from redlab.answers.comparing import call_once
from redlab.answers.counting import UNKNOWN
from redlab.errors import RedlabError
from redlab.findings.counters import hot_lines
from redlab.findings.render import plural
from redlab.inputs.argument_descriptions import DescribedLaunch
from redlab.model.arrays import Array
from redlab.model.launch import parse_block
from redlab.model.typed_input import parse_shapes
from redlab.runtime.shape_table import (
    block_label,
    block_text,
    blocks_text,
    in_shape_order,
    with_columns_of,
)
from redlab.studies.your_kernel.versions import Version, VersionParameters, load_version
from redlab.timing import CAVEAT
from redlab.timing.recommending import TIE, Recommendation, recommend
from redlab.views import answers as pictures
from redlab.views import charts, page

NamedTables = Mapping[str, pd.DataFrame]

_MOST_CLOSER_SHAPES = 8
_USUAL_SIZES = (32, 64, 96, 128, 256, 512, 1024)
_TIMED_BLOCKS = 1 << 15
_MOST_REASONS = 5
_MOST_LINES = 6


def load_versions(
    first: VersionParameters, second: Mapping[str, Any], operator: Any, dtype: Any, **options: Any
) -> dict[str, Version]:
    """Load one or two versions. `second` has the fields that differ, and None for the others."""
    sources = [first.changed(file=Path(first.file or DATA / "examples" / "tree_sum.py"))]
    if any(value is not None for value in second.values()):
        file = Path(second["file"] or sources[0].file)
        base = sources[0]
        if file.suffix != base.file.suffix:  # these two mean nothing in another language
            base = dataclasses.replace(base, entry=None, options="")
        sources.append(base.changed(**{**second, "file": file}))
    elif not first.file:
        sources.append(VersionParameters(DATA / "examples" / "strided_sum.py", None, "", 1, 0))
    if not first.file:
        operator = "sum"
    versions = [load_version(sources[0], operator, dtype, **options)]
    for source in sources[1:]:  # the first one's file may hold the reference function
        op = versions[0].op if callable(versions[0].op) else operator
        versions.append(load_version(source, op, versions[0].dtype, **options))
    return dict(zip(_names_of(sources), versions, strict=True))


def _names_of(sources: Sequence[VersionParameters]) -> list[str]:
    for names in (
        [source.file.name for source in sources],
        [source.entry or source.file.name for source in sources],
    ):
        if len(set(names)) == len(names):
            return names
    return [f"{name} ({which})" for name, which in zip(names, ("first", "second"), strict=True)]


def show_verdicts(sweeps: NamedTables, subject: str = "") -> None:
    """Show the outcome at each shape. A launch that could not run is explained, and not counted."""
    for name, table in sweeps.items():
        if (table.verdict == "failed").all():
            raise RedlabError(f"{name}: {table.error.iloc[0]}")
    ran = {name: table[table.verdict != "failed"] for name, table in sweeps.items()}
    counts = (
        f"{name}: {(table.verdict != 'clean').sum()} of {plural(len(table), 'block shape')} not clean"
        + (f", {wrong} wrong" if (wrong := table.correct.eq(False).sum()) else "")
        for name, table in ran.items()
    )
    title = (f"{subject}. " if subject else "") + "; ".join(counts)
    labelled = {name[:40]: table for name, table in sweeps.items()}
    page.chart(
        charts.shape_map(labelled if len(labelled) == len(sweeps) else sweeps, title),
        "shapes",
    )
    for name, table in sweeps.items():
        affected = list(ran[name].block[ran[name].verdict != "clean"])
        listing = f": {blocks_text(affected)}" if affected else ""
        count = (
            f"{len(affected):,} of {len(ran[name]):,} block shapes affected by a finding{listing}"
        )
        if wrong := list(table.block[table.correct.eq(False)]):
            count += f"; a wrong answer at {len(wrong):,}: {blocks_text(wrong)}"
        page.headline(_about(name, sweeps) + count)
        if len(failed := table[table.verdict == "failed"]):
            page.headline(
                f"{_about(name, sweeps)}{plural(len(failed), 'more shape')} could not run, and"
                f" {'is' if len(failed) == 1 else 'are'} not counted: {blocks_text(list(failed.block))}"
            )
            # Reasons that differ only in their numbers are one.
            reasons = failed.groupby(
                failed.error.str.replace(r"[\d,]+", "", regex=True), sort=False
            )
            for _, alike in list(reasons)[:_MOST_REASONS]:
                others = f" (likewise {blocks_text(list(alike.block[1:]))})" * (len(alike) > 1)
                page.note(
                    f"Block {blocks_text([alike.block.iloc[0]])}: {alike.error.iloc[0]}{others}"
                )


def _about(name: str, versions: Mapping[str, Any]) -> str:
    return f"{name}: " if len(versions) > 1 else ""


def _numbered(table: str, name: str, versions: Mapping[str, Any]) -> str:
    return table if name == next(iter(versions)) else f"{table}-second"


def show_smallest_failures(versions: Mapping[str, Version], sweeps: NamedTables) -> None:
    for index, (name, version) in enumerate(versions.items()):
        if (report := version.smallest_failure(sweeps[name])) is None:
            page.headline(f"{name} launches no kernel")
            continue
        # In the index, a second version's "clean" would stand beside the first one's failure.
        show = page.note if index and report.verdict == "clean" else page.headline
        show((f"{name}: " if index else "") + DescribedLaunch.verdict_text(report))
        display(report)


def closer_blocks(sweeps: NamedTables, given: Any = None) -> list[Any]:
    """The few shapes to verify and time: the usual ones, with at least one for each kind of fault."""
    if given is not None:
        return list(map(block_label, parse_shapes(given)))
    table = pd.concat(sweeps.values()).sort_values("threads", kind="stable")
    table = table[table.verdict != "failed"]
    shapes = list(dict.fromkeys(table.block))
    if len(shapes) > _MOST_CLOSER_SHAPES:
        usual = [shape for shape in shapes if shape in _USUAL_SIZES]
        spread = shapes[:: -math.ceil(len(shapes) / 5)] if len(usual) < 3 else []
        shapes = [*usual, *spread]
        for at_fault in (table.correct.eq(False), table.verdict != "clean"):
            if not set(table.block[at_fault]) & set(shapes):
                shapes += list(table.block[at_fault][:1])
    return in_shape_order(shapes)


def show_answers(versions: Mapping[str, Version], answers: NamedTables) -> None:
    for name, version in versions.items():
        if name not in answers:
            page.note(
                f"The answers of {name} are not judged, as {version.unjudged}. To have them judged,"
                " set 'operator', or write a function reduction(x, block) in a .py file."
            )
            continue
        table = answers[name]
        ran = table[table.verdict != "failed"]
        wrong = list(ran.block[~ran.correct])
        outcome = (
            f"wrong at block {blocks_text(wrong)}" if wrong else "right at each block verified"
        )
        outcome = outcome if len(ran) else "not verified, as the function fails"
        page.headline(f"{name}: the {_subject(version)} is {outcome}")
        page.table(
            table.drop(columns=["threads", "error"]),  # the diagnosis includes the error
            _numbered("answers", name, versions),
        )
    if set(pictures.counted(answers).times) - {1, UNKNOWN}:
        page.chart(pictures.strips(answers, subject_of(versions)), "counts")


def subject_of(versions: Mapping[str, Version]) -> str:
    """The versions' type and operator, as in "float32 sum"."""
    return " and ".join(dict.fromkeys(map(_subject, versions.values())))


def _subject(version: Version) -> str:
    return f"{version.dtype} {getattr(version.op, '__name__', version.op) or 'kernel'}"


def timed_input(versions: Mapping[str, Version], blocks: Sequence[Any], size: int | None) -> Array:
    """Make an input of small whole numbers. A description that fixes its length overrules `size`."""
    # The checker runs every block, so the default keeps their number down.
    size = size or _TIMED_BLOCKS * min(128, *(math.prod(parse_block(block)) for block in blocks))
    fixed = [v.fixed_size(parse_block(block)) for v in versions.values() for block in blocks]
    if lengths := [length for length in fixed if length]:
        size = min(lengths)
    dtype = next(iter(versions.values())).dtype
    return np.random.default_rng(0).integers(1, 10, size).astype(dtype)


def show_times(
    versions: Mapping[str, Version], times: pd.DataFrame, answers: NamedTables, x: Array, gpu: str
) -> dict[str, Recommendation]:
    """Chart the estimated times, and return the recommendation for each version that has one."""
    pairs = list(zip(times["name"], times.block, strict=True))
    times = with_columns_of(times, answers, ["correct"])
    lengths = {versions[name].fixed_size(parse_block(block)) or x.size for name, block in pairs}
    amount = f"of {x.size:,} elements" if lengths == {x.size} != {1} else "as described"
    subject = f"{_subject(next(iter(versions.values())))} {amount} on the {gpu}"
    page.chart(pictures.times(times, subject), "estimated-times")
    page.note(CAVEAT)
    for name, error in dict.fromkeys(zip(times["name"], times.error, strict=True)):
        if error:
            page.note(f"{name} has a block with no estimate: {error}")
    if len(lengths) > 1:
        page.headline(
            "No shape is recommended, as the input's length changes with the block. Describe it with"
            " 'size', or give the kernel more than one block."
        )
        return {}
    best = {}
    for name, rows in times.groupby("name", sort=False):
        if (choice := recommend(rows)) is None:
            page.headline(f"{name}: no shape is recommended, as none is clean, right and estimated")
        else:
            page.headline(f"{name}: recommended {choice}")
            best[str(name)] = choice
    if len(best) == 2:
        fast, slow = sorted(best, key=lambda name: best[name].seconds)
        ratio = best[slow].seconds / best[fast].seconds
        faster = f"{fast} is an estimated {ratio:.3g} times as fast as {slow}"
        page.headline(f"At their best shapes, {'the two tie' if ratio <= 1 + TIE else faster}")
    return best


def show_hot_lines(
    versions: Mapping[str, Version],
    times: pd.DataFrame,
    best: Mapping[str, Recommendation],
    x: Array,
    **options: Any,
) -> None:
    """Show each version's hottest lines at its recommended shape, or else the largest that ran."""
    for name, version in versions.items():
        ran = times.block[
            (times["name"] == name) & (times.verdict != "failed") & (times.launches > 0)
        ]
        if ran.empty:
            continue
        block = best[name].block if name in best else ran.iloc[-1]
        reports = call_once(version.reduction, x, block, **options).reports
        lines = hot_lines([report.counters for report in reports])
        lines = lines.head(_MOST_LINES)
        places = [f"{Path(f).name}:{n}" for f, n in zip(lines.file, lines.line, strict=True)]
        shown = pd.DataFrame({"line": places, "source": lines.source})
        shown["share of instructions"] = lines.share.map("{:.0%}".format)
        shown["lanes in use"] = lines.lane_utilisation.map("{:.0%}".format)
        for counter in ("global_sectors", "bank_conflicts", "barriers", "shuffles", "atomics"):
            if lines[counter].any():
                shown[counter.replace("_", " ")] = lines[counter]
        page.note(f"{name}, at block {block_text(block)}. These are counts, not times.")
        page.table(shown, _numbered("hot-lines", name, versions))


def are_right(sweeps: NamedTables, answers: NamedTables) -> bool:
    """Whether every version's answers were judged, and all were right."""
    is_verified = all(name in answers and answers[name].correct.all() for name in sweeps)
    return is_verified and not any(table.correct.eq(False).any() for table in sweeps.values())
