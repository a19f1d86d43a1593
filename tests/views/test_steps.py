"""What the picture of one step says: its marks, its values and its shared memory."""

import html
import importlib
import re

import numpy as np
import pytest

import redlab
from redlab.lockstep import checker
from redlab.views import snapshot
from redlab.views.digits import number_text
from redlab.views.step_contents import OUTSIDE, RecordedSteps
from tests.support import run

OWN_WORD = "mov.u32 %r9, tile; mad.lo.u32 %r8, %t, 4, %r9;\n"


def traced(body, block=32, **options):
    return run(body, block, trace=True, **options)[0]


def marks(report):
    events = report.trace.events
    return [
        (events[m.event].instruction, events[m.event].warp, m.lanes) for m in report.trace.marks
    ]


def describe_step(report, step):
    return RecordedSteps(report.trace).describe(step)


def last_step(report):
    return describe_step(report, len(report.trace.events) - 1)


def drawn(report):
    pieces = snapshot.draw(last_step(report))
    return [html.unescape(text) for text in re.findall(r">([^<]+)<", "".join(pieces))]


def case(name):
    module = importlib.import_module(f"tests.cases.kernels.{name}")
    launch = module.broken, module.GRID, module.BLOCK, module.arguments()
    return redlab.check(*launch, shared_bytes=module.SHARED_BYTES, trace=True)


def test_an_undefined_value_is_marked_at_its_load_and_its_use_and_not_at_the_next_event():
    report = traced(f"""{OWN_WORD}
        setp.ne.u32 %p1, %t, 37;
        @%p1 st.shared.u32 [%r8], %t;
        ld.shared.u32 %r1, [%r8];
        setp.eq.u32 %p2, %r1, 99;
        @%p2 bra DONE;
        st.global.u32 [%at], %t;
        DONE:""", 64)  # fmt: skip
    assert marks(report) == [("ld.shared.u32", 1, (5,)), ("bra", 1, (5,))]
    (finding,) = report.findings
    assert [report.trace.events[m.event].line for m in report.trace.marks] == [
        site.line for site in finding.sites
    ]
    assert finding.event == report.trace.marks[0].event


def test_a_race_is_marked_at_both_accesses():
    body = f"{OWN_WORD} st.shared.u32 [%r8], %t; ld.shared.u32 %r1, [tile+12];"
    report = traced(f"{body} bar.warp.sync -1; st.global.u32 [%at], %r1;".replace("; ", ";\n"), 32)
    assert marks(report) == [("ld.shared.u32", 0, (0,)), ("st.shared.u32", 0, (3,))]


@pytest.mark.parametrize(
    "name",
    [
        "async_copy_tail_overrun",
        "async_stage_refilled_early",
        "bulk_store_without_proxy_fence",
        "early_return_before_barrier",
        "expect_tx_too_many_bytes",
        "partial_warp_shuffle",
        "recursion_too_deep",
    ],
)
def test_each_finding_is_marked_on_one_of_its_lines(name):
    report = case(name)
    assert report.findings and all(finding.event is not None for finding in report.findings)
    for mark in report.trace.marks:
        event = report.trace.events[mark.event]
        assert (event.file, event.line) in mark.finding.lines
        assert mark.lanes and set(mark.lanes) <= set(event.lanes)


def test_a_finding_after_the_trace_is_full_gets_a_last_step_with_no_memory(monkeypatch):
    monkeypatch.setattr(checker, "MAX_EVENTS", 1)
    report = traced(f"{OWN_WORD} st.shared.u32 [%r8], 1; st.global.u32 [%at+8192], %t;")
    step = last_step(report)
    assert report.findings[0].event == 1 and len(step.panels) == 1 and step.remarks


@pytest.mark.parametrize(
    ("load", "first_outside"),
    [
        ("ld.global.u32 %r1, [%at+4016];", 20),
        ("ld.global.u32 %r1, [%at+9000];", 0),
        ("ld.shared.u32 %r1, [%r8+4080];", 4),
    ],
)
def test_a_read_out_of_bounds_has_no_value(load, first_outside):
    report = traced(f"{OWN_WORD} {load}")
    event = report.trace.events[0]
    lanes = describe_step(report, 0).panels[0]
    outside = set(range(first_outside, 32))
    assert {n for n, text in lanes.texts.items() if text == OUTSIDE} == lanes.marked == outside
    assert event.values[first_outside:] == (None,) * len(outside)


def test_a_read_before_an_array_or_in_a_gap_of_a_view_has_no_value():
    body = "ld.global.u32 %r1, [%at+-4]; st.global.u32 [%ct], %r1;"
    report = traced(body, 4, a=np.arange(10, 20, dtype=np.int32)[::2])
    assert describe_step(report, 0).panels[0].texts == {0: OUTSIDE, 1: "10", 2: OUTSIDE, 3: "12"}


def test_a_write_out_of_bounds_changes_no_shared_memory():
    step = last_step(traced(f"{OWN_WORD} st.shared.u32 [%r8+4088], %t;"))
    assert step.panels[1].texts == {1022: "0", 1023: "1"}


@pytest.mark.parametrize(
    ("value", "size", "text"),
    [
        (1000.125, 4, "1000.125"),
        (1003.875, 4, "1003.875"),
        (float(np.float32(0.1)), 4, "0.1"),
        (float(np.float32(0.1)), 8, "0.10000000149011612"),
        (16777216.0, 4, "16777216"),
        (2**62 + 1, 8, "4611686018427387905"),
        (-0.0, 4, "-0"),
        (float("nan"), 4, "nan"),
        (float("-inf"), 8, "-inf"),
    ],
)
def test_values_keep_their_digits(value, size, text):
    assert number_text(value, size) == text


def test_memory_that_is_not_drawn_is_counted_and_is_in_the_text():
    report = traced(f"{OWN_WORD} st.shared.u32 [%r8], %t;", 512)
    texts = drawn(report)
    assert "511" in texts and "[0]" not in texts
    assert any("128 of its 1,024 elements are drawn. Left out: 384" in text for text in texts)
    assert "[0] = 0;" in texts[-1]


def test_shared_memory_is_the_same_in_whatever_order_the_steps_are_visited():
    body = f"""{OWN_WORD}
        st.shared.u32 [%r8], %b; bar.sync 0; st.shared.u32 [%r8], %t; bar.sync 0;
        st.shared.u16 [%r8], 7; ld.shared.u32 %r1, [%r8]; st.global.u32 [%at], %r1;"""
    report = traced(body, 64, grid=2, seed=1)
    steps = RecordedSteps(report.trace)
    alone = [describe_step(report, n) for n in range(len(steps))]
    order = [*range(len(steps)), *np.random.default_rng(0).permutation(len(steps)).tolist()]
    assert [steps.describe(n) for n in order] == [alone[n] for n in order]
    assert len({str(step.panels[1].texts) for step in alone}) > 4


def test_a_vector_covers_all_its_elements_and_an_atomic_leaves_no_stale_value():
    body = """
    st.shared.u32 [tile+4], 7; st.shared.u32 [tile+16], 8;
    st.shared.v4.u32 [tile], {1, 2, 3, 4}; red.shared.add.u32 [tile+16], 1;
    """
    assert last_step(traced(body, 1)).panels[1].texts == {0: "1", 1: "…", 2: "…", 3: "…", 4: "…"}


def test_a_long_statement_is_drawn_whole():
    report = traced(f"st.global.u32 [%at], %t; // {'word ' * 60}last")
    assert any(text.endswith("last") for text in drawn(report))


def test_another_blocks_shared_memory_is_not_drawn_as_ones_own():
    report = case("cluster_exit_while_peers_read")
    step = describe_step(report, report.findings[0].event)
    lanes, other, own = step.panels
    assert "of another block, (3, 0, 0)" in other.title and "of rank 3" in lanes.label(0)
    assert other.texts[0] == lanes.texts[0] != own.texts[0] and not own.touched


def test_an_mbarrier_shows_no_number_and_a_bulk_copy_no_lanes():
    report = case("expect_tx_too_many_bytes")
    assert last_step(report).panels[1].texts == {0: "mbarrier"}
    copy = next(n for n, event in enumerate(report.trace.events) if event.via == "bulk copy")
    assert "they are not lanes" in describe_step(report, copy).panels[0].title


def test_ldmatrix_shows_the_tiles_elements_and_not_their_words():
    report = case("ldmatrix_tile_overwritten")
    lanes, tile = describe_step(report, report.findings[0].event).panels
    assert lanes.texts[0] == f"{tile.texts[0]}, …" and tile.marked == {0, 1}
