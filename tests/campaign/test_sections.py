import pandas as pd
import pytest

from redlab import RedlabError
from redlab.campaign import sections
from redlab.campaign.generators import CampaignCompiler
from redlab.views import page


def campaign(verdicts, correct, generator="gpu", tool="mlir-opt"):
    table = pd.DataFrame({"verdict": verdicts, "correct": correct})
    table.attrs["compiler"] = CampaignCompiler("a compiler", tool, generator)
    return table


def test_the_bars_count_every_kernel_and_none_that_did_not_run_as_clean():
    first = campaign(["clean", "clean", "failed"], [True, False, None])
    second = campaign(["clean", "refused"], [True, None], "scf")
    figure, rows = sections.outcome_bars({"gpu": first, "scf": second}, "")
    key = [text.get_text() for text in figure.legends[0].get_texts()]
    assert key == ["clean (2)", "clean, wrong answer (1)", "refused (1)", "did not run (1)"]
    assert list(rows.generator) == ["gpu"] * 3 + ["scf"] * 2


def test_a_kernel_that_did_not_run_fails_the_claim_of_its_kind_of_evidence():
    claims = sections.all_ran(
        [
            campaign(["clean"], [True], tool=None),
            campaign(["failed"], [None], "rocdl"),
            campaign(["refused"], [None], "scf"),
            campaign(["error"], [False], "c"),
        ]
    )
    held = [(claim.rests_on, claim.holds) for claim in claims]
    assert held == [("model", True), ("edit", False), ("compiler", True)]
    assert "(scf, c)" in claims[-1].statement


def test_a_compiler_that_a_generator_cannot_use_is_explained():
    assert "cannot use the compiler numba" in sections.why_unusable("numba", "scf")
    assert sections.why_unusable("numba", "gpu") == ""


def test_a_build_without_mlir_gives_way_to_the_default(tmp_path, monkeypatch):
    notes = []
    monkeypatch.setattr(page, "note", notes.append)
    (tmp_path / "flang").touch(0o755)
    assert sections.usable_for_mlir(str(tmp_path)) == "auto"
    assert "mlir-opt" in notes[0]


def test_names_of_generators_and_subjects_are_checked():
    assert sections.parse_generators(None) == []
    with pytest.raises(RedlabError, match="did you mean 'fortran'"):
        sections.parse_generators("fortan")
    with pytest.raises(RedlabError, match="did you mean 'histogram'"):
        sections.parse_subjects("histgram")
