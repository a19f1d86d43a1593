import re

import nbformat
import pytest

from redlab.batch.selection import bundled_notebooks
from redlab.errors import RedlabError
from redlab.views.parameter_cells import check_edited

ALL_REDUCE = next(path for path in bundled_notebooks() if path.stem == "01_all_reduce")


def code_of(path):
    cells = nbformat.read(path, as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code"]


@pytest.mark.parametrize("path", bundled_notebooks(), ids=lambda path: path.stem)
def test_a_notebooks_own_parameters_are_accepted_and_no_other(path):
    cells = code_of(path)
    assert "reject_unknown_parameters" in cells[1]
    for history in (cells[:2], cells + cells[:2], cells + cells[1:2]):
        check_edited(history, path)
    with pytest.raises(RedlabError, match="unknown parameter 'op'"):
        check_edited([cells[0] + "\nop = 'max'", cells[1]], path)


def test_a_misspelling_is_refused_until_it_is_mended():
    parameters, set_up, *others = code_of(ALL_REDUCE)
    history = [parameters, set_up, *others, parameters.replace("shapes =", "shape =")]
    message = "'shape' (did you mean 'shapes'?); this notebook takes compiler, dtype, operator, seed, shapes"
    for _ in range(2):
        history.append(set_up)
        with pytest.raises(RedlabError, match=re.escape(message) + "$"):
            check_edited(history, ALL_REDUCE)
    check_edited([*history, parameters, set_up], ALL_REDUCE)


def test_what_is_no_parameter_is_left_alone(tmp_path):
    parameters, set_up, *_ = code_of(ALL_REDUCE)
    check_edited(["scratch = 1", parameters, set_up], ALL_REDUCE)
    check_edited(["warps = 3\nshapes = list(range(1, 32 * warps))", set_up], ALL_REDUCE)
    for cell in ("files = !ls", "a b c", "n = len(shapes)"):
        check_edited([parameters, cell, set_up], ALL_REDUCE)
    check_edited(["shape = 96", set_up], tmp_path / "renamed.ipynb")
    check_edited(["shape = 96", set_up + "\nunsaved = shape"], ALL_REDUCE)
