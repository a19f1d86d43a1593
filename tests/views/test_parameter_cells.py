"""Parameters and results in a live kernel, as a reader edits cells and chooses Run All."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from redlab.batch.selection import bundled_notebooks
from redlab.views.live.code_cells import CodeCell, inputs_of
from redlab.views.live.stored_notebooks import bundled_original
from redlab.views.parameter_cells import assigned_names, check_parameters
from tests.views.live_kernel import send, started_client

PARAMETERS = 'shapes = "32; 64"\nseed = 1\nlabel = "sum"'
SETUP = """import numpy as np

from redlab.model.typed_input import parse_integer, parse_shapes
from redlab.views import page

page.reject_unknown_parameters()
shapes = parse_shapes(shapes)
seed = parse_integer(seed, "seed")
count = len(shapes)"""
KERNEL = "@np.vectorize\ndef double(x):\n    return 2 * x"
CELLS = {
    "parameters": PARAMETERS,
    "setup": SETUP,
    "kernel": KERNEL,
    "run": "total = int(double(count))",
    "derive": "text = f'{label} {total}'",
    "show": "text",
    "claim": "page.claim(total > 0, text)",
    "constant": "page.claim(True, 'This needs no parameter.')",
}

# The kernel is shared, so each test begins by making it as good as new.
RESET = """
def reset():
    import os, pathlib
    from redlab.views.live import stored_notebooks
    shell = get_ipython()
    for guard in list(shell.ast_transformers):
        guard.close()
    stored_notebooks.NOTEBOOKS = pathlib.Path({bundle!r})
    os.environ["JPY_SESSION_NAME"] = {session!r}
    del shell.history_manager.input_hist_raw[1:]
    for name in shell.user_ns.keys() - shell.user_ns_hidden.keys():
        del shell.user_ns[name]
reset()
"""


class Notebook:
    """An open notebook. `front_end` decides what the kernel is told about each cell."""

    def __init__(self, client, front_end, cells, bundle, session=""):
        self.client = client
        self.front_end = front_end
        self.cells = dict(cells)
        reset = RESET.format(bundle=str(bundle), session=str(session))
        assert send(client, [(reset, {})], silent=True)[0].status == "ok"

    def request(self, name):
        tags = [name] if name in ("parameters", "kernel") else []
        metadata = {
            "lab": {"cellId": name, "tags": tags},
            "ids": {"cellId": f"editor:{name}"},
            "plain": {},
        }
        return self.cells[name], metadata[self.front_end]

    def run(self, *names, **options):
        """Run cells whatever errors they raise, as Run All does when the abort comes too late."""
        replies = send(self.client, map(self.request, names), **options)
        return dict(zip(names, replies, strict=True))

    def run_all(self, stop_on_error=False, **edits):
        self.cells |= edits
        return self.run(*self.cells, stop_on_error=stop_on_error)

    def scratch(self, source):
        metadata = {} if self.front_end == "plain" else {"cellId": f"scratch {source}"}
        return send(self.client, [(source, metadata)])[0]


def save(path, cells):
    path.parent.mkdir(exist_ok=True)
    code = [new_code_cell(source, id=name) for name, source in cells.items()]
    nbformat.write(new_notebook(cells=code), path)
    return path


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with started_client(tmp_path_factory.mktemp("kernel")) as client:
        yield client


@pytest.fixture(params=["lab bundled saved", "plain bundled unnamed"])
def notebook(request, client, tmp_path):
    """By front end, by whether the notebook is one of ours, and by what the kernel can read of it."""
    front_end, origin, file = request.param.split()
    if origin == "bundled":
        save(tmp_path / "bundle" / "toy.ipynb", CELLS)
    if file == "saved":
        save(tmp_path / "copy.ipynb", CELLS)
    session = "" if file == "unnamed" else tmp_path / "copy.ipynb"
    return Notebook(client, front_end, CELLS, tmp_path / "bundle", session)


OTHER_KINDS = ("lab bundled renamed", "lab own saved", "ids bundled renamed", "plain own unnamed")


def only(*kinds):
    return pytest.mark.parametrize("notebook", kinds, indirect=True)


def assert_works(replies, text="sum 4"):
    assert {name: reply.error for name, reply in replies.items() if reply.status != "ok"} == {}
    assert replies["claim"].text == f"✓ {text}"


def assert_refused(reply, words="Run All"):
    assert words in reply.error
    (line,) = reply.traceback
    assert "\n" not in line and reply.text == ""


def assert_no_results(replies):
    for name in ("show", "claim", "constant"):
        assert_refused(replies[name])


BAD = {
    PARAMETERS + "\nshape = np.arange(3)": "'shape' (did you mean 'shapes'?)",
    PARAMETERS + "\nimport math\nsede = math.floor(2.5)": "'sede' (did you mean 'seed'?)",
    PARAMETERS + "\nif True:\n    Seed = int(f'{2}')": "'Seed' (did you mean 'seed'?)",
    PARAMETERS.replace("shapes =", "shape ="): "'shape' (did you mean 'shapes'?)",
    PARAMETERS.replace("shapes =", "shape =") + "\nprint(shape)": "'shape' (did you mean",
    PARAMETERS.replace("seed =", "entropy ="): "unknown parameter 'entropy'",
    PARAMETERS.replace("seed = 1", ""): "the parameter 'seed' is not set",
    PARAMETERS.replace("seed = 1", "seed: 1"): "the parameter 'seed' is not set",
    PARAMETERS.replace("seed = 1", "seed = -1"): "seed must be",
    PARAMETERS + "\n1 / 0": "the parameters cell failed",
    PARAMETERS + " +": "the parameters cell failed",
}


def test_no_result_outlives_a_bad_parameter_and_mending_it_is_enough(notebook):
    assert_works(notebook.run_all())
    for source, message in BAD.items():
        replies = notebook.run_all(parameters=source)
        assert_refused(replies["setup"], message)
        assert_no_results(replies)
        assert_works(notebook.run_all(parameters=PARAMETERS.replace("32; ", "")), "sum 2")


@only(*OTHER_KINDS)
def test_run_all_twice_with_a_misspelling_shows_no_result_in_any_front_end(notebook):
    assert_works(notebook.run_all())
    for _ in range(2):
        replies = notebook.run_all(parameters=PARAMETERS + "\nshape = np.arange(3)")
        assert_refused(replies["setup"], "'shape' (did you mean 'shapes'?)")
        assert_no_results(replies)
    assert_works(notebook.run_all(parameters=PARAMETERS))


@only("lab bundled saved", "lab own saved", "plain own unnamed")
def test_a_first_run_is_checked_too(notebook):
    replies = notebook.run_all(parameters=PARAMETERS.replace("shapes =", "shape ="))
    assert_refused(replies["setup"], "'shape' (did you mean 'shapes'?)")
    assert_no_results(replies)
    assert_refused(notebook.run("setup")["setup"], "'shape'")
    assert_works(notebook.run_all(parameters=PARAMETERS))


def test_a_line_deleted_before_the_setup_cell_has_ever_run_is_missed(notebook):
    notebook.run("parameters")
    replies = notebook.run_all(parameters=PARAMETERS.replace("seed = 1", ""))
    assert_refused(replies["setup"], "the parameter 'seed' is not set")


def test_a_parameters_cell_that_fails_on_the_first_run_stops_the_rest(notebook):
    replies = notebook.run_all(parameters=PARAMETERS + "\n1 / 0")
    assert_refused(replies["setup"], "the parameters cell failed")
    assert_no_results(replies)


def test_cells_that_the_abort_misses_are_refused(notebook):
    assert_works(notebook.run_all(stop_on_error=True))
    replies = notebook.run_all(stop_on_error=True, parameters=PARAMETERS + " +")
    assert not any(reply.text for reply in replies.values())
    # In JupyterLab the setup cell is often aborted, and the cells behind it are not.
    notebook.run("parameters")
    assert_no_results(notebook.run(*list(CELLS)[2:]))


def test_helpers_in_the_parameters_cell_are_no_parameters(notebook):
    helpers = "import math\nwarps = 3\nfor _ in range(2):\n    pass\n"
    shapes = "[f'{32 * n}' for n in range(1, math.floor(warps) + 1)]"
    source = helpers + PARAMETERS.replace('"32; 64"', shapes)
    for _ in range(2):
        replies = notebook.run_all(parameters=source)
        assert_works(replies, "sum 6")
        assert replies["setup"].text == ""


def test_a_deleted_parameter_that_only_a_later_cell_reads_is_missed(notebook):
    notebook.run_all()
    replies = notebook.run_all(parameters=PARAMETERS.replace('label = "sum"', ""))
    assert any("the parameter 'label' is not set" in reply.error for reply in replies.values())
    assert_refused(replies["claim"])


@only("lab bundled renamed", "plain bundled unnamed")
def test_a_parameters_cell_that_has_lost_most_of_its_lines_is_still_known(notebook):
    notebook.run_all()
    replies = notebook.run_all(parameters="seed = 2")
    assert_refused(replies["setup"], "the parameter 'shapes' is not set")
    assert_no_results(replies)
    notebook.run_all(parameters=PARAMETERS)
    assert_refused(notebook.run_all(parameters="seed = 1 / 0")["setup"], "parameters cell failed")


def test_the_parameters_cell_run_alone_voids_the_results(notebook):
    notebook.run_all()
    notebook.cells["parameters"] = PARAMETERS.replace("32; ", "")
    assert_no_results(notebook.run("parameters", "show", "claim", "constant"))
    assert_refused(notebook.run("setup", "claim")["claim"], "no up-to-date")
    assert_works(notebook.run("kernel", "run", "derive", "claim"), "sum 2")


@pytest.mark.parametrize("broken", [KERNEL + " +", KERNEL.replace("vectorize", "vectorise")])
def test_no_result_outlives_a_kernel_whose_cell_fails(notebook, broken):
    notebook.run_all()
    assert_no_results(notebook.run_all(kernel=broken))
    assert_works(notebook.run_all(kernel=KERNEL))
    notebook.cells["kernel"] = broken
    assert_no_results(notebook.run("kernel", "show", "claim", "constant"))
    notebook.cells["kernel"] = KERNEL.replace("2 *", "3 *")
    assert_works(notebook.run("kernel", "run", "derive", "claim"), "sum 6")


@only("lab bundled saved", "lab own saved", "ids bundled renamed", "plain bundled unnamed")
def test_an_edited_kernel_voids_what_was_computed_from_it(notebook):
    notebook.run_all()
    assert_works(notebook.run("kernel", "claim"))
    notebook.cells["kernel"] = KERNEL.replace("2 *", "3 *")
    replies = notebook.run("kernel", "show", "claim", "constant")
    assert_refused(replies["show"], "no up-to-date 'text'")
    assert_refused(replies["claim"])
    assert replies["constant"].status == "ok"


def test_what_a_cell_magic_defines_is_a_result(notebook):
    magic = "lambda line, cell: get_ipython().push({line: int(cell).__mul__})"
    notebook.scratch(f"get_ipython().register_magic_function({magic}, 'cell', 'times')")
    assert_works(notebook.run_all(kernel="%%times double\n5"), "sum 10")
    assert_refused(notebook.run_all(kernel="%%times double\nfive")["claim"])
    assert_works(notebook.run_all(kernel="%%times double\n4"), "sum 8")


@only("lab bundled saved", "ids bundled renamed", "plain bundled unnamed")
def test_a_readers_own_cells_keep_working(notebook):
    notebook.run_all()
    assert notebook.scratch("row = np.arange(3)\nkept = total").status == "ok"
    assert notebook.scratch("total +").status == "error"
    assert_works(notebook.run("claim"))
    notebook.run_all(parameters=PARAMETERS.replace("seed = 1", "seed = -1"))
    assert notebook.scratch("kept, seed, int(np.sum(row))").text == "(4, -1, 3)"
    assert_refused(notebook.scratch("total + 1"))
    notebook.cells["parameters"] = PARAMETERS
    notebook.run("parameters")
    assert notebook.scratch("mine = 5").status == "ok"
    assert_works(notebook.run(*list(CELLS)[1:]))
    assert notebook.scratch("kept + mine").text == "9"


def test_a_parameter_that_another_cell_changes_stops_only_the_notebooks_cells(notebook):
    notebook.run_all()
    assert notebook.scratch("for seed in range(3): pass").status == "ok"
    assert notebook.scratch("total + seed").text == "6"
    assert_refused(notebook.run("claim")["claim"], "another cell has changed 'seed'")
    assert_works(notebook.run_all())


@only("lab bundled saved")
def test_a_misspelling_in_a_cell_above_the_setup_is_refused(notebook):
    notebook.run("parameters")
    notebook.scratch("shape = 96")
    assert_refused(notebook.run("setup")["setup"], "'shape' (did you mean 'shapes'?)")


@only("lab bundled saved")
def test_a_new_parameter_is_taken_once_a_saved_cell_reads_it(notebook, tmp_path):
    source = PARAMETERS + "\nrepeats = 3"
    assert_refused(notebook.run_all(parameters=source)["setup"], "save the notebook")
    save(tmp_path / "copy.ipynb", notebook.cells | {"own": "print(repeats)"})
    assert_works(notebook.run_all())


@only("plain bundled unnamed")
def test_without_a_file_a_name_like_no_parameter_gets_a_remark(notebook):
    replies = notebook.run_all(parameters=PARAMETERS + "\nrepeats = 3")
    assert_works(replies)
    assert "'repeats' is no parameter" in replies["setup"].text


@only("plain bundled unnamed", "plain own unnamed")
def test_papermills_cell_may_set_only_parameters(notebook):
    injected = "# Parameters\nshapes = 8\nseed = 2\nPAPERMILL_OUTPUT_PATH = ''\n"
    notebook.cells = {"parameters": PARAMETERS, "injected": injected} | CELLS
    for _ in range(2):
        assert_works(notebook.run_all(), "sum 2")
    replies = notebook.run_all(injected=injected + "repeats = 3\n")
    assert_refused(replies["setup"], "'repeats'; this notebook takes shapes, seed, label")


@only("lab own saved", "plain own unnamed")
def test_a_notebook_that_runs_in_order_is_never_refused(notebook):
    unusual = {
        "forward": "def later():\n    return defined_below",
        "below": "defined_below = [total for total in range(count)]",
        "magic": "%time timed = later()\ntimed",
        "maybe": "if count > 1:\n    several = True",
        "guarded": "print(count > 1 and several)",
        "reused": "seeds = [1, 2]\nfor label in 'ab':\n    pass",
        "last": "page.claim(True, label)",
    }
    notebook.cells = {"above": "import math\nscale = 2"} | CELLS | unusual
    notebook.cells["setup"] += "\nscaled = math.floor(scale)"
    assert_works(notebook.run_all())
    assert_works(notebook.run_all(parameters=PARAMETERS.replace("32; ", "")), "sum 2")


def test_a_reader_may_edit_the_setup_cell(notebook):
    notebook.run_all()
    assert_no_results(notebook.run_all(setup=SETUP + " +"))
    assert_works(notebook.run_all(setup="import math\n" + SETUP))
    assert_works(notebook.run_all(setup=SETUP.replace("page.reject", "# page.reject")))


def cells_of(path):
    cells = [c.source for c in nbformat.read(path, as_version=4).cells if c.cell_type == "code"]
    return dict(zip(["parameters", "setup", *range(len(cells) - 2)], cells, strict=True))


@pytest.mark.parametrize("path", bundled_notebooks(), ids=lambda path: path.stem)
def test_each_bundled_notebook_is_known_by_its_setup_cell_and_reads_its_parameters(path):
    parameters, setup, *later = map(CodeCell, cells_of(path).values())
    assert setup.is_setup
    assert [cell.source for cell in bundled_original(setup).later] == [c.source for c in later]
    assert set(parameters.assigned) <= set(inputs_of([setup, *later]))


def test_a_real_notebook_refuses_a_misspelling_and_then_shows_nothing(client):
    path = bundled_notebooks()[-1]
    notebook = Notebook(client, "plain", cells_of(path), path.parent)
    name = assigned_names(notebook.cells["parameters"])[0]
    source = f"import numpy as np\n{notebook.cells['parameters']}\n{name}s = np.arange(3)"
    replies = notebook.run_all(parameters=source)
    assert_refused(replies["setup"], f"'{name}s' (did you mean '{name}'?)")
    assert [reply.text for reply in replies.values() if reply.text] == []


def test_outside_a_kernel_there_is_nothing_to_check():
    assert check_parameters() is None
