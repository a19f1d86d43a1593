"""Leaving out a launch that repeats an earlier one changes nothing but the time."""

import pytest

from redlab.hosts.native import launches
from redlab.runtime import repeats
from tests.hosts.native.scenarios import require_as_marked, run


@pytest.fixture
def runs(monkeypatch):
    """The kernel of each launch that is really run."""
    names = []

    def launch(kernel, *arguments, **options):
        names.append(kernel.name)
        return real(kernel, *arguments, **options)

    real = launches.launch
    monkeypatch.setattr(launches, "launch", launch)
    return names


def outcome(name, **options):
    ending, output = run("repeats.cu", name, **options)
    assert not ending.failure, output
    reports = [(each.kernel, each.findings, dict(each.counters)) for each in ending.reports]
    return reports, output


@pytest.mark.parametrize("name", ["seed_1", "seed_2", "seed_3"])
def test_random_loops_end_as_if_every_launch_had_run(name, runs):
    expected = outcome(name, skips_repeats=False)
    every = len(runs)
    assert outcome(name) == expected
    assert every == len(expected[0])
    assert len(runs) - every < 0.8 * every


def test_a_loop_that_resets_what_it_updates_runs_only_its_first_rounds(runs):
    reports, _ = outcome("timing_loop")
    assert len(reports) == 151
    assert runs == ["nothing", *["fill", "add", "twice"] * 2]


def test_launches_that_do_not_come_back_soon_keep_no_bytes(runs, monkeypatch):
    """A loop that is too long for that is noticed in its next round, and kept from then on."""
    monkeypatch.setattr(repeats, "_FEW_BYTES", 0)
    monkeypatch.setattr(repeats, "_USUAL_PATIENCE", 1)
    reports, _ = outcome("timing_loop")
    assert len(reports) == 151
    assert runs == ["nothing", *["fill", "add", "twice"] * 3]


def test_launches_are_forgotten_when_there_is_no_room(runs, monkeypatch):
    expected = outcome("timing_loop")
    monkeypatch.setattr(repeats, "_MOST_BYTES", 300)
    assert outcome("timing_loop") == expected
    assert len(runs) > 100


@pytest.mark.parametrize(
    "name", ["equal_bytes_that_were_never_written", "a_repeat_still_races_with_other_streams"]
)
def test_a_repeat_hides_no_finding(name):
    require_as_marked("repeats.cu", name)
