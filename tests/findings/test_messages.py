"""Snapshots of what findings say. After a deliberate change: REDLAB_UPDATE_SNAPSHOTS=1 pytest"""

import importlib
import os
from pathlib import Path

import pytest

import redlab
from tests.support import run

SNAPSHOTS = Path(__file__).with_name("snapshots")
CASES = [
    "argmax_ties_store_together",
    "barrier_inside_branch",
    "early_return_before_barrier",
    "full_mask_inside_branch",
    "histogram_top_edge_overrun",
    "last_block_reader_unfenced",
    "last_block_without_threadfence",
    "partial_warp_shuffle",
    "recursion_too_deep",
    "tile_reused_without_barrier",
    "values_packed_after_byte_flags",
]


def broken(name, **options):
    case = importlib.import_module(f"tests.cases.kernels.{name}")
    return redlab.check(
        case.broken,
        case.GRID,
        case.BLOCK,
        case.arguments(),
        shared_bytes=case.SHARED_BYTES,
        **options,
    )


@pytest.mark.parametrize("name", CASES)
def test_a_report_reads_as_its_snapshot_does(name):
    text = f"{broken(name)}\n"
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("REDLAB_UPDATE_SNAPSHOTS"):
        path.write_text(text)
    assert text == path.read_text()


def test_a_finding_that_is_ignored_by_kind_or_line_is_still_counted():
    name = "nonatomic_global_accumulate"
    line = broken(name).findings[0].sites[0].line
    for rule in (
        "race",
        [line],
        [f"{name}.py:{line}"],
        [(f"{name}.py", line)],
        [f"race@{name}.py:{line}"],
    ):
        report = broken(name, ignore=rule)
        assert (report.verdict, len(report.ignored)) == ("clean", 1) and "1 ignored" in str(report)
    for rule in ("trap", [line + 1], [f"other.py:{line}"], [f"trap@{name}.py:{line}"]):
        assert broken(name, ignore=rule).verdict == "error"


def test_require_clean_raises_with_the_text_of_the_findings():
    with pytest.raises(AssertionError, match=r"error\[store-conflict\]"):
        run("st.global.u32 [%a], %t;")[0].require_clean()


def test_source_stays_text_in_html():
    html = run("st.global.u32 [%a], %t; // <script>&")[0]._repr_html_()
    assert "&lt;script&gt;&amp;" in html and "<script>" not in html
