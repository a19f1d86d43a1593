import io
import sys
from types import SimpleNamespace

import pytest

from redlab._support import progress


@pytest.fixture(autouse=True)
def no_delay(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_only_a_terminal_gets_a_bar(is_terminal, monkeypatch):
    stream = io.StringIO()
    monkeypatch.setattr(sys, "stderr", stream)
    stream.isatty = lambda: is_terminal
    with progress.progress_bar(3, "launches") as bar:
        bar.update()
    assert bool(stream.getvalue()) == is_terminal


def test_a_notebook_gets_one_output_that_ends_empty(monkeypatch, capsys):
    sent = []
    publisher = SimpleNamespace(publish=lambda data, transient, update: sent.append((data, update)))
    shell = SimpleNamespace(kernel=None, display_pub=publisher)
    monkeypatch.setattr(progress, "running_shell", lambda: shell)
    with progress.progress_bar(3, "launches") as bar:
        bar.update()
    assert "0/3" in sent[0][0]["text/plain"] and sent[-1][0] == {"text/plain": ""}
    assert [update for _, update in sent].count(False) == 1 and not capsys.readouterr().err
