from redlab.bugs import all_reduce
from redlab.views.explorer import Explorer
from redlab.views.snapshot import findings_at, shared_memory


def test_the_explorer_opens_at_the_finding_and_follows_its_controls():
    explorer = Explorer({name: all_reduce.model(name).traced for name in ("buggy", "fixed")})
    step, events = explorer.step.value - 1, explorer.report.trace.events
    assert findings_at(explorer.report, step)[0].kind == "store-conflict"
    assert (events[step].kind, events[step].lanes, events[step].places) == (
        "write",
        (0, 1, 2),
        (0, 0, 0),
    )
    assert shared_memory(events[: step + 1])["partials"][0] is None

    opening = explorer._repr_mimebundle_()["text/html"]
    explorer.step.value = 1
    assert explorer._repr_mimebundle_()["text/html"] != opening
    explorer.kernel.value = "fixed"
    assert explorer.report.verdict == "clean"
    explorer.block.value = "<b>"
    assert "cannot read &#x27;&lt;b&gt;&#x27;" in explorer._repr_mimebundle_()["text/html"]
