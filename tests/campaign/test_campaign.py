import os
import shlex

import pytest

import redlab
from redlab import RedlabError
from redlab.campaign import mutants, run_campaign, running, shrink_all
from redlab.campaign.generators import choose_compiler
from redlab.campaign.specs import Spec
from redlab.campaign.triage import shrink
from redlab.campaign.trials import try_spec
from redlab.cli import main

CONFLICT = "all_reduce: store-conflict"
LOOP_RACE = "all_reduce: race between read and write"


def test_live_mlir_shows_the_store_conflict_and_the_loop_race(mlir_opt, tmp_path, capsys):
    causes = {cause.name: cause for cause in shrink_all(run_campaign(60), tmp_path)}
    assert causes[CONFLICT].smallest == Spec("block", "sum", "int32", (65, 1, 1), "once")
    assert causes[LOOP_RACE].smallest == Spec("block", "sum", "int32", (33, 1, 1), "loop")
    command = next(
        line for line in causes[LOOP_RACE].reproducer.splitlines() if "redlab check" in line
    )
    assert (
        main(["check", str(causes[LOOP_RACE].path), *shlex.split(command.partition("FILE")[2])])
        == 1
    )
    assert "error[race]" in capsys.readouterr().out


def test_the_numba_lowerings_show_the_store_conflict_and_the_loop_race():
    numba = choose_compiler("numba")
    spec = Spec("block", "sum", "int32", (20, 4, 1), "loop")
    assert {CONFLICT, LOOP_RACE} <= set(try_spec(spec, numba).causes)
    assert shrink(spec, LOOP_RACE, lambda s: try_spec(s, numba)).block == (33, 1, 1)
    assert try_spec(Spec("warp", "max", "int8", (64, 1, 1), "twice", (4, 2)), numba).causes == ()


def test_an_interrupted_campaign_resumes_without_loss(tmp_path, monkeypatch):
    path = tmp_path / "results.jsonl"
    whole = run_campaign(5, results=path)
    lines = path.read_text().splitlines(keepends=True)
    path.write_text("".join(lines[:4]) + lines[4][:20])

    tried = []
    monkeypatch.setattr(running, "try_spec", lambda *job: tried.append(job) or try_spec(*job))
    assert run_campaign(5, results=path).equals(whole) and len(tried) == 2
    assert run_campaign(5, results=path).equals(whole) and len(tried) == 2
    with pytest.raises(RedlabError, match="seed 0, not 1"):
        run_campaign(5, seed=1, results=path)


def test_someone_elses_file_is_not_a_results_file(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(RedlabError, match="choose another results file"):
        run_campaign(1, results=tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_every_surviving_mutant_is_explained():
    table = mutants.run_mutants()
    assert table.mutation.nunique() == 12
    assert (table["the checker"] | (table.explanation != "")).all()
    assert table["the checker"].sum() > table[mutants.METHODS[2]].sum()


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_results_go_only_to_a_plain_file(make, tmp_path):
    make(tmp_path / "results")
    with pytest.raises(RedlabError, match="must be a plain file"):
        run_campaign(1, results=tmp_path / "results")


def test_a_campaign_takes_no_options_from_an_open_block():
    """Its results file has no record of options, and a later call goes on from that file."""
    spec = Spec("block", "sum", "int32", (65, 1, 1), "once")
    with redlab.checking(ignore="store-conflict"):
        assert CONFLICT in try_spec(spec, choose_compiler("numba")).causes
