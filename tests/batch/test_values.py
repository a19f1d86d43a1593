"""What a notebook gets for a parameter, by what was written and by the parameter's default."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from redlab import RedlabError
from redlab.batch.selection import select
from redlab.batch.values import read_parameters

DEFAULTS = 'size = 1\nlabel: str = "f32[n]=0"\nflag = True\nrate = 0.5\non = None\nbig = 2**17'


@pytest.fixture
def given(tmp_path):
    cell = new_code_cell(DEFAULTS, metadata={"tags": ["parameters"]})
    nbformat.write(new_notebook(cells=[cell]), tmp_path / "n.ipynb")

    def parameters(yaml="", *pairs):
        (tmp_path / "p.yaml").write_text(yaml)
        (task,) = select([str(tmp_path / "n.ipynb")], read_parameters([tmp_path / "p.yaml"], pairs))
        return task.parameters

    return parameters


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("size: 064", 64),
        ("size: 096", 96),
        ("size:\u00a064", 64),
        ("size: 0x40", 64),
        ("size: 1,024", 1024),
        ("size: 1_024", 1024),
        ("size: 32,128", "32,128"),
        ("size: '064'", "064"),
        ("size: [064, 128,256]", [64, 128, 256]),
        ("size: 32:32", "32:32"),
        ("rate: 1:30.5", "1:30.5"),
        ("rate: 1.000", 1.0),
        ("label: 007", "007"),
        ("label: 1.10", "1.10"),
        ("label: 96", 96),
        ("label: 2025-01-31", "2025-01-31"),
        ("label: null", None),
        ("label: false", False),
        ("label: 'no'", "no"),
        ("flag: no", False),
        ("on: 3", 3),
    ],
)
def test_a_yaml_value_is_read_as_it_was_meant(line, value, given):
    assert repr(given(line)) == repr({line.partition(":")[0]: value})


def test_the_command_line_is_read_by_the_defaults_and_overrides_a_file(given):
    pairs = [("size", "064"), ("label", "007"), ("flag", "false"), ("on", "None"), ("rate", "1e3")]
    expected = {"size": 64, "label": "007", "flag": False, "on": None, "rate": 1000.0}
    assert given("size: 5", *pairs) == expected


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("\nlabel: no", 'line 2: no is ambiguous; write "no" for the word, or false'),
        ("size: [512, 1,024]", "line 1: the comma before 024"),
        ("big: 10.000", "write 10000 or 10"),
        ("- 1", "must hold names and values"),
        ("size: [1", "not valid YAML"),
        ("size: !!int many", "not valid YAML"),
    ],
)
def test_ambiguous_or_invalid_yaml_is_refused(text, problem, given):
    with pytest.raises(RedlabError, match=problem):
        given(text)
