"""The tour stays truthful when its kernels are edited, and on a machine that lacks LLVM."""

import nbformat
import numpy as np
import pytest

import redlab
from redlab._support.bundle import NOTEBOOKS
from redlab.studies import tour
from redlab.studies.tour.access_picture import picture_of_accesses
from redlab.views import page
from tests.shells import hide_llvm, open_notebook

STORE = "    tile[t] = x[t]\n"
MENDED = {
    f"{STORE}    if": f"{STORE}    cuda.syncthreads()\n    if",
    "__syncwarp": "__syncthreads",
    "    memref.store": "    gpu.barrier\n    memref.store",
    " nowait": "",
}


@pytest.fixture(autouse=True)
def titles_for_pictures(monkeypatch):
    def title_of(figure):
        return {"text/plain": " ".join(figure.get_suptitle().split())}, {}

    monkeypatch.setattr(page, "figure_output", title_of)


def run_tour(edits):
    cells = nbformat.read(NOTEBOOKS / "00_tour.ipynb", as_version=4).cells
    sources = [cell.source for cell in cells if cell.cell_type == "code"]
    for old, new in edits.items():
        assert any(old in source for source in sources)
        sources = [source.replace(old, new) for source in sources]
    with open_notebook() as notebook:
        return "\n".join(notebook.run(source).text for source in sources)


def missing(text, *sentences):
    return [sentence for sentence in sentences if sentence not in text]


def test_each_language_shows_its_fault(mlir_opt, openmp_compilers):
    assert not missing(
        run_tour({}),
        "The kernel has a race on tile, in a block of 64 threads",
        "Thread 0 writes tile[0], and thread 1 reads it",
        "The checker reports a race. Yet the answer is right",
        "A barrier puts these writes of tile before the reads",
        "“fixed” is clean at every size, and gives the right answer",
        "clean: in_cuda (grid 1, block 32",
        "Thread 31 writes tile[31], and thread 32 reads it",
        "The run is clean, yet the answer is wrong",
        "Wrong elements: [32]",
        ", line 11   memref.store %difference",
        ", line 8   for (int i = 1;",
    )


def test_the_edits_that_the_tour_suggests_mend_every_race(mlir_opt, openmp_compilers):
    text = run_tour(MENDED)
    assert not missing(
        text,
        "The race is gone",
        "“differences” is clean at every size",
        "clean: in_cuda (grid 1, block 64",
        "clean: in_mlir",
        "clean: in_openmp",
    )
    assert "error" not in text
    assert "Nothing says which comes first" not in text


def test_neither_a_second_bug_nor_what_could_not_run_is_called_clean(tmp_path, monkeypatch):
    hide_llvm(monkeypatch, tmp_path)
    text = run_tour({STORE: "    tile[t] = x[t + 1]\n"})
    assert not missing(
        text,
        "reports an error (out-of-bounds) and a race, and the answer is wrong",
        "“fixed” is not clean at 10 sizes (out-of-bounds",
        "error: in_cuda",
        "in_mlir is None and goes unchecked: mlir-opt was not found",
        "in_openmp is None and goes unchecked: clang was not found",
    )
    assert "is clean at" not in text
    assert [text.count(name) for name in ("in_mlir", "in_openmp")] == [1, 1]


def recorded(body, grid=1, **options):
    kernel = redlab.compile_cuda(
        f"__global__ void k(int *x) {{ __shared__ volatile int s[64]; int t = threadIdx.x;\n{body} }}"
    )
    return redlab.check(kernel, grid, 64, (np.zeros(64, np.int32),), trace=True, **options)


@pytest.mark.parametrize(
    ("body", "grid", "title"),
    [
        ("x[t] += 1;", 2, "Thread 0 of block 0 writes x[0], and thread 0 of block 1 reads it"),
        ("if (t < 32) x[0] = t;", 1, "Thread 0 writes x[0], and thread 1 writes it"),
        ("s[t] = t; x[t] = s[t]; __syncthreads();", 1, "Who writes and reads s in k"),
    ],
    ids=["two blocks", "one warp's stores", "a barrier that comes too late"],
)
def test_the_picture_follows_other_kernels(body, grid, title):
    figure, _ = picture_of_accesses(recorded(body, grid))
    threads = [text for text in figure.axes[0].texts if "thread" in text.get_text()]
    assert max(text.get_position()[0] for text in threads) < figure.axes[0].get_xlim()[1]
    assert " ".join(figure.get_suptitle().split()).startswith(title)


def test_a_run_that_is_cut_short_is_not_called_clean():
    report = recorded("for (int i = 0; i < x[t] + 9999; i++) atomicAdd(x + t, 0);", max_steps=50)
    assert report.verdict == "incomplete"
    with open_notebook() as notebook:
        notebook.names.update(tour=tour, report=report)
        ran = notebook.run("tour.draw(report, 'a', headline=True)\ntour.describe(report, True)")
    assert ran.text.strip().splitlines() == [
        "The kernel could not be run to its end in a block of 64 threads",
        "The run was cut short, so it shows nothing either way.",
    ]
