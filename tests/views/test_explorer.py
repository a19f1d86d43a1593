import re

import nbformat
import numpy as np
import pytest
from numba import cuda, float32

import redlab
from redlab._support.bundle import NOTEBOOKS
from redlab.errors import RedlabError
from redlab.lockstep import checker
from redlab.studies.gallery import bug_launches
from redlab.views import explorer as explorer_module
from redlab.views import packed_runs
from redlab.views.explorer import Explorer
from tests.support import kernel_text, load, run
from tests.views.exported import pictures_of, runs_in, visible_text

# A stray store, a trap in the second warp, and no finding in between
TWO_FAULTS = """
st.global.u32 [%at], %t; st.global.u32 [%at+8192], %t;
setp.eq.u32 %p1, %t, 40; @%p1 trap;
"""
# A write by one warp, 600 steps of another warp's, and then its read of the same word
DISTANT_RACE = """
setp.eq.u32 %p1, %t, 0;
@%p1 st.shared.u32 [tile], 1;
setp.lt.u32 %p1, %t, 32; @%p1 ret;
mov.u32 %r1, 0;
AGAIN: mad.lo.u32 %r2, %r1, 40503, %t; mul.lo.u32 %r2, %r2, 2654435761;
st.global.u32 [%at], %r2;
add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 600; @%p1 bra AGAIN;
ld.shared.u32 %r1, [tile];
st.global.u32 [%at], %r1;
"""


def traced(block, seed):
    return run("st.global.u32 [%at], %t;", block, seed=seed, trace=True)[0]


def faulty(block, seed):
    return run(TWO_FAULTS, block, seed=seed, trace=True)[0]


def saved(explorer):
    return explorer._repr_mimebundle_()["text/html"]


def live(explorer):
    return explorer._view.value


def says(explorer):
    """What the widgets say, which the saved copy must say too."""
    text = visible_text(live(explorer))
    assert text in visible_text(saved(explorer))
    return text


def test_the_explorer_opens_at_the_finding_and_follows_its_controls():
    explorer = Explorer({"faulty": faulty, "good": traced}, 64)
    assert re.match(r"Step 2 of 5: .*error\[out-of-bounds\]", says(explorer))
    explorer.buttons["Back"].click()
    assert says(explorer).startswith("Step 1 of 5")
    explorer.next_in_warp()
    explorer.next_in_warp()
    assert says(explorer).startswith("Step 2 of 5")

    explorer.kernel.value = "good"
    assert explorer.report.verdict == "clean" and explorer.buttons["Go to finding"].disabled
    assert "error" not in says(explorer)


def test_a_step_shows_the_users_line_and_not_our_device_functions():
    explorer = Explorer(bug_launches()["all-reduce, buggy"])
    assert "error[store-conflict]" in says(explorer) and "? is undefined" in says(explorer)
    events = explorer.report.trace.events
    explorer.step.value = 1 + next(n for n, event in enumerate(events) if event.kind == "shuffle")
    assert ".py:" in says(explorer) and "warp.py" not in says(explorer)


def test_go_to_finding_visits_each_finding():
    explorer = Explorer(faulty(64, None))
    seen = []
    for _ in range(3):
        seen += re.findall(r'step-finding">error\[(.*?)\]', live(explorer))
        explorer.buttons["Go to finding"].click()
    assert seen == ["out-of-bounds", "trap", "out-of-bounds"]


def test_the_saved_copy_has_the_very_pictures_of_the_widgets():
    explorer = Explorer({"faulty": faulty, "good": traced}, 64)
    runs = dict(runs_in(saved(explorer)))
    assert list(runs) == ["faulty", "good"]
    for name, packed in runs.items():
        explorer.kernel.value = name
        pictures = pictures_of(packed)
        assert len(pictures) == explorer.step.max
        for number, picture in pictures.items():
            explorer.step.value = number
            assert picture in live(explorer)


def test_a_long_run_keeps_each_findings_steps_and_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setattr(packed_runs, "MOST_STEPS", 100)
    page = saved(Explorer(run(DISTANT_RACE, 64, trace=True)[0]))
    [(_, packed)] = runs_in(page)
    kept = pictures_of(packed).keys()
    assert sorted(packed["stops"]) == [1, 602]
    assert {*range(1, 10), *range(594, 604)} <= kept and 300 not in kept
    assert len(kept) < 100, "its random values should have used up the bytes first"
    assert f"leaves out {603 - len(kept)} steps. It keeps {len(kept)}" in visible_text(page)

    monkeypatch.setattr(packed_runs, "MOST_STEPS", 1)
    [(_, packed)] = runs_in(saved(Explorer(run(DISTANT_RACE, 64, trace=True)[0])))
    assert list(pictures_of(packed)) == [*range(1, 10), *range(594, 604)]


def test_a_full_recording_is_said_to_be(monkeypatch):
    monkeypatch.setattr(checker, "MAX_EVENTS", 1)
    assert "lacks 3 later steps" in says(Explorer(faulty, 64))


def test_a_long_menu_is_launched_only_in_part(monkeypatch):
    monkeypatch.setattr(explorer_module, "_MOST_LAUNCHED", 2)
    explorer = Explorer(dict.fromkeys("abcd", traced))
    assert "Not on this page: c; d." in saved(explorer)
    explorer.kernel.value = "d"
    assert [name for name, _ in runs_in(saved(explorer))] == ["a", "b", "d"]


@pytest.mark.parametrize(
    ("control", "value", "words"), [("block", "32", "block 32"), ("schedule", 2, "schedule 2")]
)
def test_no_entry_of_the_saved_copy_keeps_an_earlier_block_or_seed(control, value, words):
    explorer = Explorer({"faulty": faulty, "good": traced}, 64)
    saved(explorer)
    getattr(explorer, control).value = value
    assert [words in packed["about"] for _, packed in runs_in(saved(explorer))] == [True, True]


def test_what_a_launch_prints_goes_with_its_picture(capsys):
    def talks(block, seed):
        print(f"<launched> with {block[0]}")
        return traced(block, seed)

    explorer = Explorer({"talks": talks, "good": traced, "again": talks})
    assert "<launched> with 96" in says(explorer)
    explorer.kernel.value = "good"
    assert "launched" not in says(explorer) and not capsys.readouterr().out


def raises(block, seed):
    print("about to fail")
    raise ValueError("<no such input>")


def is_interrupted(block, seed):
    if seed:
        raise KeyboardInterrupt
    return traced(block, seed)


@pytest.mark.parametrize(
    ("control", "value", "words"),
    [
        ("kernel", "raises", "ValueError: <no such input>"),
        ("kernel", "untraced", "untraced returned a report that was made without trace=True"),
        ("kernel", "nothing", "nothing returned None, not a report. End it with: return redlab"),
        ("block", "2000", "1,?024"),
        ("block", "<b>", "cannot read '<b>'"),
        ("schedule", 1, "Not run: interrupted"),
    ],
)
def test_a_launch_that_fails_leaves_no_picture(control, value, words):
    others = {"untraced": lambda block, seed: run("")[0], "nothing": lambda block, seed: None}
    explorer = Explorer({"good": is_interrupted, "raises": raises, **others})
    before = getattr(explorer, control).value
    getattr(explorer, control).value = value
    assert re.search(words, says(explorer))
    assert not re.search("Step |clean", visible_text(saved(explorer))) and explorer.report is None
    assert explorer.step.disabled and all(b.disabled for b in explorer.buttons.values())
    explorer.next_in_warp()
    explorer.go_to_finding()

    getattr(explorer, control).value = before
    assert says(explorer).startswith("Step 1 of") and not explorer.step.disabled


def test_a_first_launch_that_fails_raises_and_keeps_what_it_printed(capsys):
    with pytest.raises(ValueError, match="no such input"):
        Explorer(raises)
    assert capsys.readouterr().out == "about to fail\n"


@cuda.jit
def rotate(x, y):
    x[0] = y[0]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: rotate, r"a kernel, and the explorer needs a launch of it.*check\(rotate, grid"),
        (lambda: load(kernel_text("")), "a kernel, and the explorer needs a launch"),
        (lambda: run("")[0], "a report that was made without trace=True"),
        (lambda: lambda x: x, r"a function, but not one from \(block, seed\)"),
        (lambda: None, "None, not a report"),
        (lambda: np.zeros(1000), "an object of type ndarray"),
        (lambda: [traced(32, None)], "an object of type list"),
    ],
)
def test_what_is_no_launch_gets_a_short_message_that_says_what_to_type(make, words):
    for given, start in ((make(), "this is "), ({"a": traced, "b": make()}, "the entry 'b' is ")):
        with pytest.raises(RedlabError, match=start + words) as refusal:
            Explorer(given)
        assert "trace=True)" in str(refusal.value) and len(str(refusal.value)) < 160


def test_a_triton_kernel_needs_a_launch_too():
    triton = pytest.importorskip("triton")

    @triton.jit
    def fill(x, y):
        pass

    for given in (fill, fill[(1,)]):
        with pytest.raises(RedlabError, match="needs a launch"):
            Explorer(given)


@pytest.mark.parametrize(
    ("menu", "words"), [({}, "is empty"), ({1: traced, "1": traced}, "read the same")]
)
def test_a_menu_needs_names(menu, words):
    with pytest.raises(RedlabError, match=words):
        Explorer(menu)


def test_a_run_with_no_steps_has_no_picture():
    explorer = Explorer({"good": traced, "empty": run("", trace=True)[0]})
    explorer.kernel.value = "empty"
    assert says(explorer).startswith("The run made no memory access") and explorer.step.disabled


def test_a_finding_of_another_schedule_is_said_to_have_no_step():
    # The second warp strays only if it runs before the first has set the flag.
    body = """
    setp.eq.u32 %p1, %t, 0; @%p1 atom.global.exch.b32 %r1, [%a], 1;
    setp.ne.u32 %p1, %t, 32; @%p1 ret;
    atom.global.add.u32 %r1, [%a], 0; setp.eq.u32 %p2, %r1, 0; @%p2 trap;
    """
    explorer = Explorer(run(body, 64, schedules=2, trace=True)[0])
    assert explorer.report.kinds == ["trap"] and "Not in the recorded run" in says(explorer)


@pytest.mark.filterwarnings("ignore:.*Could not find source")
def test_the_notebooks_own_kernel_races_until_its_barrier_is_put_back():
    cells = nbformat.read(NOTEBOOKS / "09_explorer.ipynb", as_version=4).cells
    source = "\n".join([cell.source for cell in cells if cell.cell_type == "code"][-2:])
    names = {"np": np, "cuda": cuda, "float32": float32, "redlab": redlab, "seed": None}
    names["Explorer"] = Explorer
    kinds = []
    for text in (source, source.replace("# cuda.sync", "cuda.sync")):
        exec(text.replace("\nExplorer(", "\nshown = Explorer("), names)
        kinds.append(names["shown"].report.kinds)
    assert kinds == [["race"], []]
