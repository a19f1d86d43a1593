"""The dump, and the command that prints it. To renew a snapshot, save the command's output."""

from pathlib import Path

import pytest

from redlab.lockstep.lower.__main__ import main

HERE = Path(__file__).parent
KERNEL = str(HERE / "snapshot.ptx")


@pytest.mark.parametrize(
    ("arguments", "snapshot"),
    [(["k"], "snapshot.final.txt"), (["--lowered"], "snapshot.lowered.txt")],
)
def test_the_dump_matches_its_snapshot(arguments, snapshot, capsys):
    main([KERNEL, *arguments])
    assert capsys.readouterr().out == (HERE / snapshot).read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([KERNEL, "other"], "no kernel is named other; it has k"), (["absent.ptx"], "no such file")],
)
def test_a_bad_argument_ends_the_command_with_a_message(arguments, message, capsys):
    with pytest.raises(SystemExit):
        main(arguments)
    assert message in capsys.readouterr().err
