import re

import pandas as pd
import pytest

from redlab.compilers.builds import Build
from redlab.errors import CompileError, RedlabError
from redlab.views import charts, page


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(page, "display", lambda data, **about: outputs.append(data | about))
    return outputs


def sweep(counts, verdict="clean"):
    return pd.DataFrame(
        {"block": (size, 1, 1), "threads": size, "verdict": verdict, "correct": True}
        | {"warp_instructions": count}
        for size, count in counts.items()
    )


def test_a_claim_shows_what_it_rests_on(shown):
    page.claim(True, "It races.", shows="bug", rests_on="edit", via="<LLVM 22>")
    page.claim(True, "It races.")
    assert [output["text/plain"] for output in shown] == [
        "✓ It races. [edited output: <LLVM 22>]",
        "✓ It races.",
    ]
    assert "edited output: &lt;LLVM 22&gt;" in shown[0]["text/html"]
    with pytest.raises(RedlabError, match="compiler, edit, model"):
        page.claim(True, "It races.", rests_on="hearsay")


@pytest.mark.parametrize(
    ("after", "finding"),
    [
        ({32: 10, 64: 20}, "the fix leaves the number of warp instructions as it was"),
        ({32: 12, 64: 22}, "the fix changes a launch's warp instructions by +2"),
        ({32: 9, 64: 2020}, "the fix changes a launch's warp instructions by -1 to +2,000"),
        ({32: None, 96: 5}, "no shape has counts both before and after the fix"),
    ],
)
def test_the_cost_chart_states_the_change(after, finding):
    figure, table = charts.cost({"before": sweep({32: 10, 64: 20}), "after": sweep(after)}, "sum")
    assert figure.get_suptitle() == f"sum: {finding}"
    assert list(table["name"]) == ["before", "before", "after", "after"]


def test_the_answer_about_a_readers_compiler(shown, tmp_path):
    (tmp_path / "_mlir_libs").mkdir()
    (tmp_path / "_mlir_libs" / "libMLIRPythonCAPI.so.25.0git").touch()
    build = Build(tmp_path, has_bindings=True)

    def lacks_the_pass(build):
        raise CompileError("no such pass")

    for probe in (lambda _: (True, "a race"), lambda _: (False, "clean"), lacks_the_pass):
        page.your_compiler(build, probe)
    page.your_compiler(None, lacks_the_pass)
    assert [output["text/plain"] for output in shown[::2]] == ["Your compiler"] * 3
    assert [output["text/plain"] for output in shown[1::2]] == [
        "The compiler given, LLVM 25.0git, has the bug: a race",
        "The compiler given, LLVM 25.0git, does not have the bug: clean",
        "The compiler given, LLVM 25.0git, could not be tested: no such pass",
    ]


def test_an_index_is_not_written_as_a_shape(shown):
    page.table(pd.DataFrame({"at": [(0, 0, 0), (1, 1, 1)], "block": [(32, 3, 1), (8, 1, 1)]}), "t")
    assert shown[0]["metadata"]["redlab"]["csv"] == 'at,block\n"(0, 0, 0)",32x3\n"(1, 1, 1)",8\n'


def test_a_listing_has_no_colour_that_ignores_the_theme(shown):
    page.listing("-old\n+new", "diff")
    page.listing('def f():\n    return "text"  # why', "python")
    colours = re.findall(r"color: ([^;\"]+)", shown[0]["text/html"] + shown[1]["text/html"])
    assert len(set(colours)) >= 4 and all(colour.startswith("var(--") for colour in colours)


def test_the_evidence_is_one_table_that_fails_only_on_what_the_reader_cannot_edit(shown):
    held = page.Claim(True, "It <races>.", "bug", "compiler", "LLVM 22")
    mended = page.Claim(False, "Ours races.", "bug", "model", otherwise="The bug is gone.")
    page.evidence(held, mended)
    (output,) = shown
    assert output["text/plain"].splitlines() == [
        "✓ It <races>. [unedited compiler: LLVM 22]",
        "– The bug is gone. [our model]",
    ]
    assert "It &lt;races&gt;." in output["text/html"] and "Edited output" not in output["text/html"]
    assert [claim["claim"] for claim in output["metadata"]["redlab"]["claims"]] == ["It <races>."]
    with pytest.raises(AssertionError, match="does not hold: It is fixed.$"):
        page.evidence(held, page.Claim(False, "It is fixed.", "fix"))
    assert "✗ Does not hold: It is fixed." in shown[1]["text/plain"]


def test_the_change_in_cost_is_a_share_of_the_count_before():
    before = sweep({32: 10, 64: 20, 96: None})
    figure, table = charts.cost_change(before, sweep({64: 19, 32: 12, 96: 5}), "sum")
    assert figure.get_suptitle() == "sum: the fix changes a launch's warp instructions by -1 to +2"
    heights = [bar.get_height() for bar in figure.axes[0].patches]
    assert heights[:2] == pytest.approx([20, -5]) and table.percent.isna().tolist() == [0, 0, 1]
