import re

import nbformat
import pytest

from redlab._support.bundle import NOTEBOOKS
from redlab.errors import RedlabError
from redlab.studies.all_reduce import model as all_reduce
from redlab.views.explorer import Explorer
from redlab.views.step_contents import marks_at
from tests.support import run

# A stray store, a trap in the second warp, and no finding in between
TWO_FAULTS = """
st.global.u32 [%at], %t; st.global.u32 [%at+8192], %t;
setp.eq.u32 %p1, %t, 40; @%p1 trap;
"""


def traced(block, seed):
    return run("st.global.u32 [%at], %t;", block, seed=seed, trace=True)[0]


def still(explorer):
    return explorer._repr_mimebundle_()["text/html"]


def test_the_explorer_opens_at_the_finding_and_follows_its_controls():
    explorer = Explorer({name: all_reduce.model(name).traced for name in ("buggy", "fixed")})
    step = explorer.step.value - 1
    events = explorer.report.trace.events
    assert marks_at(explorer.report, step)[0].finding.kind == "store-conflict"
    assert (events[step].lanes, events[step].places) == ((0, 1, 2), (0, 0, 0))
    assert "[0] = ?" in still(explorer)

    explorer.step.value = 2
    shuffle = still(explorer)
    assert "Step 2 of" in shuffle and "model.py:" in shuffle and "warp.py" not in shuffle
    explorer.kernel.value = "fixed"
    assert explorer.report.verdict == "clean" and explorer.buttons["Go to finding"].disabled


def test_go_to_finding_visits_each_finding():
    explorer = Explorer(run(TWO_FAULTS, 64, trace=True)[0])
    seen = []
    for _ in range(3):
        seen += [m.finding.kind for m in marks_at(explorer.report, explorer.step.value - 1)]
        explorer.buttons["Go to finding"].click()
    assert seen == ["out-of-bounds", "trap", "out-of-bounds"]


def raises(block, seed):
    raise ValueError("<no such input>")


@pytest.mark.parametrize(
    ("control", "value", "words"),
    [
        ("kernel", "raises", "ValueError: &lt;no such input&gt;"),
        ("kernel", "untraced", "pass trace=True"),
        ("kernel", "nothing", "not NoneType"),
        ("block", "2000", "1,?024"),
        ("block", "<b>", "cannot read &#x27;&lt;b&gt;&#x27;"),
    ],
)
def test_a_launch_that_fails_leaves_no_picture(control, value, words):
    others = {"untraced": run("")[0], "nothing": lambda block, seed: None}
    explorer = Explorer({"good": traced, "raises": raises, **others})
    before = getattr(explorer, control).value
    getattr(explorer, control).value = value
    assert re.search(words, still(explorer))
    assert "<img" not in still(explorer) and "clean" not in still(explorer)
    assert explorer.step.disabled and all(b.disabled for b in explorer.buttons.values())

    getattr(explorer, control).value = before
    assert "<img" in still(explorer) and not explorer.step.disabled


@pytest.mark.parametrize("kernels", [{}, None, [1]])
def test_what_is_no_report_is_refused(kernels):
    with pytest.raises(RedlabError, match="takes a report made with trace=True"):
        Explorer(kernels)


def test_a_run_with_no_steps_opens():
    explorer = Explorer(run("", trace=True)[0])
    assert "<img" in still(explorer) and explorer.step.disabled


def test_the_notebooks_snippets_run_in_an_empty_namespace():
    text = nbformat.read(NOTEBOOKS / "09_explorer.ipynb", as_version=4).cells[-1].source
    snippets = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    names = {}
    exec("".join(snippets).replace("\nExplorer(", "\nshown = Explorer("), names)
    assert len(snippets) == 2 and names["shown"].report.kinds == ["race"]


def test_a_finding_of_another_schedule_is_said_to_have_no_step():
    # The second warp strays only if it runs before the first has set the flag.
    body = """
    setp.eq.u32 %p1, %t, 0; @%p1 atom.global.exch.b32 %r1, [%a], 1;
    setp.ne.u32 %p1, %t, 32; @%p1 ret;
    atom.global.add.u32 %r1, [%a], 0; setp.eq.u32 %p2, %r1, 0; @%p2 trap;
    """
    explorer = Explorer(run(body, 64, schedules=2, trace=True)[0])
    assert explorer.report.kinds == ["trap"] and "Not in the recorded run" in still(explorer)
