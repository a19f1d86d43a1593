"""`%%cuda`, `%%mlir`, `%%openmp` and `%%ptx`."""

import json
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from jupyter_client.manager import start_new_kernel

import redlab
from redlab.inputs.cells.cell_languages import language_of
from redlab.inputs.cells.magic_line import parse_line
from tests.project.pages import DOCS, examples, read
from tests.shells import hide_llvm, open_notebook

# In each, all threads store to one element, on the only line that says "here".
CUDA = """%%cuda
__global__ void k(int *x) {

  x[0] = threadIdx.x;  // here: $HOME {np}
}"""
PTX = """%%ptx
.version 8.0
.target sm_80
.address_size 64
.visible .entry k(.param .u64 x) {
  .reg .b64 %a;
  .reg .b32 %t;
  .loc 1 30 4
  ld.param.u64 %a, [x];
  mov.u32 %t, %tid.x;
  st.global.u32 [%a], %t;  // here
  ret;
}
.file 1 "elsewhere.cu\""""
MLIR = """%%mlir --cse
gpu.module @kernels {
  gpu.func @k(%x: memref<32xi32>) kernel {
    %t = gpu.thread_id x loc("else(where.py":3:4)
    %zero = arith.constant 0 : index
    %v = arith.index_cast %t : index to i32
    memref.store %v, %x[%zero] : memref<32xi32> // here
      loc(#loc1)
    gpu.return
  }
}
#loc1 = loc("elsewhere.py":30:4)"""
C = """%%openmp
void k(int *x) {
#pragma omp target parallel for map(x[0:32])
  for (int i = 0; i < 32; i++)
    x[0] = i;  // here
}"""
FORTRAN = """%%openmp
subroutine k(x)
  implicit none
  integer :: x(32), i
  !$omp target parallel do
  do i = 1, 32
    x(1) = i  ! here
  end do
end subroutine"""
FIXED_FORM = """%%openmp
      subroutine k(x)
      implicit none
      integer x(32), i
c$omp target parallel do
      do i = 1, 32
        x(1) = i  ! here
      end do
      end"""
CELLS = {"cuda": CUDA, "ptx": PTX, "mlir": MLIR, "c": C, "fortran": FORTRAN, "fixed": FIXED_FORM}
TYPOS = {
    "cuda": ("= threadIdx.x", "= typo"),
    "ptx": ("[%a], %t", "[%a], %typo"),
    "mlir": ("store %v", "store %typo"),
    "c": ("] = i", "] = typo"),
    "fortran": (") = i", ") = typo"),
}


@pytest.fixture(scope="module")
def shared_notebook():
    with open_notebook() as notebook:
        notebook.run("%load_ext redlab")
        yield notebook


@pytest.fixture
def notebook(shared_notebook):
    before = set(shared_notebook.names)
    yield shared_notebook
    for name in set(shared_notebook.names) - before:
        del shared_notebook.names[name]


@pytest.fixture
def cell(language, request):
    if language == "mlir":
        request.getfixturevalue("mlir_opt")
    elif language not in ("cuda", "ptx"):
        request.getfixturevalue("openmp_compilers")
    return CELLS[language]


def with_options(cell, options):
    return re.sub(r"%%\w+", lambda magic: f"{magic[0]} {options}", cell, count=1)


def marked_line(cell):
    """The number and the text of the line that says "here"."""
    (found,) = [(n, line) for n, line in enumerate(cell.split("\n"), 1) if " here" in line]
    return found[0], " ".join(found[1].split())


def check(kernel, **options):
    return redlab.check(kernel, 1, 32, (np.zeros(32, np.int32),), **options)


def place_of_finding(kernel):
    site = check(kernel).findings[0].sites[0]
    return site.file, site.line, site.source


def stored_by(kernel):
    x = np.zeros(1, np.int32)
    redlab.check(kernel, 1, 1, (x,)).require_clean()
    return x[0]


@pytest.mark.parametrize("language", CELLS)
def test_findings_traces_and_counters_name_the_cells_line(notebook, cell):
    cell = f"\n  \n{cell}"
    ran = notebook.run(cell)
    assert ran.text.strip() == "Defined k(x)."
    line, source = marked_line(cell)
    report = check(notebook.names["k"], trace=True)
    assert f"  {ran.name}, line {line}   {source}\n" in str(report)
    assert report.findings[0].variable == "x"
    event = report.trace.events[report.findings[0].event]
    assert (event.file, event.line, event.source) == (ran.name, line, source)
    hot_lines = report.counters.by_line()[["file", "line", "source"]].values.tolist()
    assert [ran.name, line, source] in hot_lines
    site = json.loads(report.to_json())["findings"][0]["sites"][0]
    assert (site["file"], site["line"], site["source"]) == (ran.name, line, source)


@pytest.mark.parametrize("language", ["cuda", "ptx", "c"])
def test_two_cells_with_one_text_keep_their_own_names(notebook, cell):
    first = notebook.run(cell)
    kernel = notebook.names["k"]
    second = notebook.run(cell)
    assert place_of_finding(kernel) == (first.name, *marked_line(cell))
    assert place_of_finding(notebook.names["k"]) == (second.name, *marked_line(cell))


@pytest.mark.parametrize("language", TYPOS)
def test_a_compile_error_names_and_quotes_the_cells_line(notebook, cell, language):
    cell = "\n" + cell.replace(*TYPOS[language])
    ran = notebook.attempt(cell)
    line, source = marked_line(cell)
    assert isinstance(ran.error, redlab.RedlabError)
    assert f"{ran.name}, line {line}: " in ran.text
    assert re.split(" *(//|!) here", source)[0] in ran.text
    assert len(ran.text.strip().splitlines()) < 10


def test_bad_inline_ptx_is_an_error_of_its_cell(notebook):
    ran = notebook.attempt(CUDA.replace("\n\n", '\n  asm volatile("bad.op;");\n'))
    assert str(ran.error).startswith(f"{ran.name}, line 3: the assembler refuses it")


def test_an_error_after_the_pipeline_quotes_the_cell_and_not_the_pipelines_output(
    notebook, mlir_opt
):
    cell = MLIR.replace("%x: memref", "%y: tensor<4xi32>, %x: memref").replace("\n", "\n\n\n", 1)
    ran = notebook.attempt(cell)
    assert f"{ran.name}, line 5: error: failed to legalize" in ran.text
    assert str(ran.error).splitlines()[2:] == [cell.split("\n")[4], "  ^"]


@pytest.mark.parametrize(
    "cell",
    [
        " " + PTX,
        "\n".join(f"    {line}" for line in PTX.split("\n")),
        PTX.replace("\n", "\r\n"),
        PTX.replace("%%ptx", "%%ptx\tk"),
        PTX.replace("%%ptx", "%%ptx\n\n\n// a form feed \f and a separator \u2028 end no line"),
        "%%capture\n" + PTX,
        "%%time\n" + PTX,
        ">>> " + PTX.replace("\n", "\n... "),
    ],
    ids=["indented magic", "indented", "CRLF", "tab", "form feed", "capture", "time", "session"],
)
def test_what_ipython_does_to_a_cell_shifts_no_line(notebook, cell):
    ran = notebook.run(cell)
    line, _ = marked_line(cell)
    assert place_of_finding(notebook.names["k"]) == (ran.name, line, marked_line(PTX)[1])


def test_code_that_looks_like_prompts_is_kept(notebook):
    notebook.run("""%%cuda
template <class T> struct A { static const int n = T::n + 1; };
struct Z { static const int n = 0; };
template <class
  ... T> __device__ int count(T... t) { return sizeof...(t); }
__global__ void k(int *x) {
  x[0] = count(1, 2) * A<A<A<Z
  >>>::n;
}""")
    assert stored_by(notebook.names["k"]) == 6


def test_a_magic_that_python_calls_claims_no_cells_number(notebook):
    notebook.run(CUDA)
    notebook.run(f"get_ipython().run_cell_magic('ptx', '', {PTX.partition(chr(10))[2]!r})")
    assert f"a notebook cell, line {marked_line(PTX)[0]}  " in str(check(notebook.names["k"]))


def test_a_kernel_serves_sweep_and_estimate_and_keeps_its_cell_when_pickled(notebook):
    ran = notebook.run(CUDA)
    kernel = pickle.loads(pickle.dumps(notebook.names["k"]))
    table = redlab.sweep(kernel, [1, 32], lambda grid, block: (np.zeros(1, np.int32),))
    assert list(table.verdict) == ["clean", "error"]
    assert redlab.estimate(kernel, 1, 1, (np.zeros(1, np.int32),)).kernel == "k"
    assert check(kernel, gpu="A100").findings[0].lines == [(ran.name, 4)]
    assert check(kernel, ignore=f"{ran.name}:4").verdict == "clean"


SEVERAL = """%%cuda
namespace a { __global__ void same(int *x) { *x = 1; } }
namespace b { __global__ void same(int *x) { *x = 2; } __global__ void lambda(int *x) { *x = 3; } }
__global__ void sum(int *x) { *x = 4; }
template <class T, int N> __global__ void fill(T *x) { *x = N; }"""


def test_each_kernel_is_bound_under_its_own_name(notebook):
    notebook.names["a_same"] = [1]
    ran = notebook.run(SEVERAL)
    variables = ["a_same", "b_same", "lambda_", "sum"]
    assert [stored_by(notebook.names[name]) for name in variables] == [1, 2, 3, 4]
    assert sorted(ran.text.strip().splitlines()) == [
        "Defined a_same(x) from a::same, replacing the list of that name.",
        "Defined b_same(x) from b::same.",
        "Defined lambda_(x) from b::lambda.",
        "Defined sum(x), which hides Python's sum.",
        "fill<class T, int N> is a template: choose an instance with --entry.",
    ]


@pytest.mark.parametrize(
    ("options", "stored"),
    [
        ("mine --entry b::same", {"mine": 2}),
        ("sum", {"sum": 4}),
        ("--entry fill<int, 7>", {"fill": 7}),
        ("--entry 'fill<int, 7>' --entry=fill<int, {2 * 4}>", {"fill_int_7": 7, "fill_int_8": 8}),
    ],
)
def test_a_name_and_entries_choose_what_is_bound(notebook, options, stored):
    notebook.run(with_options(SEVERAL, options))
    kernels = {n: value for n, value in notebook.names.items() if isinstance(value, redlab.Kernel)}
    assert {name: stored_by(kernel) for name, kernel in kernels.items()} == stored


def test_regions_of_one_function_are_numbered_and_cpp_is_recognised(notebook, openmp_compilers):
    region = "#pragma omp target map(x[0:1])\n  x[0] = {};\n"
    body = f"void f(int *x, int &unused) {{\n{region.format(1)}{region.format('N')}}}"
    notebook.run(f"%%openmp -D N=2\n{body}")
    assert [stored_by(notebook.names[name]) for name in ("f_1", "f_2")] == [1, 2]
    ran = notebook.attempt(f"%%openmp\n{body}")
    assert "line 6: error: use of undeclared identifier 'N'" in ran.text
    assert "f_1" not in notebook.names
    assert "line 2: error" in notebook.attempt(f"%%openmp --language C -DN=2\n{body}").text


def test_regions_in_a_template_are_named_after_its_instances(notebook, openmp_compilers):
    notebook.run("""%%openmp
template <int N> void f(int *x) {
#pragma omp target map(x[0:1])
  x[0] = N;
}
void both(int *x) { f<3>(x); f<4>(x); }""")
    assert [stored_by(notebook.names[name]) for name in ("f_3", "f_4")] == [3, 4]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (C, "c"),
        (FORTRAN, "fortran"),
        (FORTRAN.upper(), "fortran"),
        (FIXED_FORM, "fortran-fixed"),
        ("subroutine none\nend subroutine", "fortran"),
        (f"#include <cmath>\n{C}", "c++"),
    ],
)
def test_the_language_is_told_from_the_text(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("line", "name", "flags"),
    [
        ("k -D N=4 -I inc", "k", ["-D", "N=4", "-I", "inc"]),
        ("-DN=4 -O3 k", "k", ["-DN=4", "-O3"]),
        ("-include pre -arch sm_90", "", ["-include", "pre", "-arch", "sm_90"]),
        ("--include pre.h '-DA=b c'", "", ["-include", "pre.h", "-DA=b c"]),
        ("--gpu A100 k --gpu-architecture=sm_80", "k", ["--gpu-architecture=sm_80"]),
    ],
)
def test_a_compilers_options_are_told_from_the_name(notebook, line, name, flags):
    given = parse_line(notebook.shell.find_cell_magic("cuda").parser, line)
    assert (given.name, given.flags) == (name, flags)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (with_options(SEVERAL, "mine"), "has several kernels, and mine can hold only one"),
        (with_options(PTX, "--entry other"), "has no entry named 'other'; choose one of: k"),
        (with_options(PTX, "a b"), "'b' would be a second name"),
        (with_options(PTX, "class"), "'class' cannot name a variable"),
        (with_options(PTX, "'k"), "cannot read the options of %%ptx: No closing quotation"),
        (with_options(PTX, "--entry"), "expected one argument"),
        (with_options(PTX, "-O3"), "%%ptx has no option -O3"),
        (with_options(C, "--language cobol"), "invalid choice: 'cobol'"),
        (with_options(MLIR, "--pipeline cse"), "give passes as --pipeline or as flags"),
        (with_options(MLIR, "--optional"), "--optional needs a name"),
        (with_options(CUDA, "--gpu abacus"), "abacus"),
        ("%%cuda", "has no kernel entry"),
    ],
)
def test_a_mistake_on_the_magics_line_is_explained(notebook, cell, message):
    error = notebook.attempt(cell).error
    assert isinstance(error, redlab.RedlabError)
    assert message in str(error)


def test_a_header_beside_the_notebook_is_found_and_read_anew(notebook, tmp_path, monkeypatch):
    cell = '%%cuda\n#include "x.h"\n__global__ void k(int *x) { *x = N; }'
    (tmp_path / "mine.ipynb").touch()
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / "mine.ipynb"))
    for value in (1, 2):
        (tmp_path / "x.h").write_text(f"#define N {value}\n")
        notebook.run(cell)
        assert stored_by(notebook.names["k"]) == value
        monkeypatch.chdir(tmp_path)


BROKEN_PTX = PTX.replace("ret;", "ret ret;")


@pytest.mark.parametrize(
    ("first", "second", "ids", "left"),
    [
        (PTX, BROKEN_PTX, (None, None), set()),
        (PTX, BROKEN_PTX, ("a", "b"), set()),
        (PTX, BROKEN_PTX.replace(" k(", " other("), ("a", "a"), set()),
        (PTX, BROKEN_PTX.replace(" k(", " other("), (None, None), {"k"}),
        (PTX, "%%ptx", ("a", "a"), set()),
        (with_options(PTX, "k"), with_options(PTX, "k --entry"), (None, None), set()),
        (with_options(PTX, "one"), with_options(BROKEN_PTX, "two"), (None, None), {"one"}),
        (PTX, PTX.replace(" k(", " other("), ("a", "a"), {"other"}),
        (with_options(PTX, "one"), with_options(PTX, "two"), ("a", "a"), {"one", "two"}),
    ],
    ids=[
        "no ids",
        "a broken copy",
        "renamed and broken",
        "another cell breaks",
        "emptied",
        "bad option",
        "another variant breaks",
        "renamed",
        "variants",
    ],
)
def test_no_stale_kernel_stays_bound(notebook, first, second, ids, left):
    notebook.run(first, ids[0])
    notebook.attempt(second, ids[1])
    assert {"k", "other", "one", "two"} & notebook.names.keys() == left


def test_loading_the_extension_again_forgets_no_kernel(notebook):
    notebook.run(PTX)
    redlab.load_ipython_extension(notebook.shell)
    assert "No longer defined: k." in notebook.attempt(BROKEN_PTX).text


def test_a_failure_leaves_what_the_user_has_bound_since(notebook):
    notebook.run(PTX, "a")
    notebook.run("k = 3")
    assert notebook.attempt(BROKEN_PTX, "a").error
    assert notebook.names["k"] == 3


@pytest.mark.parametrize(("text", "tool"), [(MLIR, "mlir-opt"), (C, "clang"), (FORTRAN, "flang")])
def test_a_missing_compiler_is_an_error_unless_it_is_optional(
    notebook, text, tool, tmp_path, monkeypatch
):
    hide_llvm(monkeypatch, tmp_path)
    error = notebook.attempt(text).error
    assert isinstance(error, redlab.CompileError)
    assert re.fullmatch(rf"{tool} was not found: install it .* name it with --.*", str(error))
    ran = notebook.run(with_options(text, "k --optional"))
    assert ran.text.strip() == f"Not compiled, so k is None and goes unchecked: {error}"
    with pytest.raises(redlab.RedlabError, match="None is not a kernel"):
        check(notebook.names["k"])


def test_optional_forgives_a_compiler_that_compiles_nothing(notebook):
    ran = notebook.run(with_options(MLIR, "k --optional --mlir-opt false"))
    assert "the compiler fails on a trivial kernel" in ran.text


def test_optional_downloads_no_runtime(notebook, openmp_compilers, monkeypatch):
    runtime = "redlab.compilers.openmp.device_runtime"
    for finder in ("named_runtime", "own_runtime", "pinned_runtime"):
        monkeypatch.setattr(f"{runtime}.{finder}", lambda *_: None)
    monkeypatch.setattr(f"{runtime}.fetch_runtime", lambda: pytest.fail("it was fetched"))
    assert "run `redlab fetch`" in notebook.run(with_options(C, "k --optional")).text


@pytest.mark.parametrize("language", ["mlir", "c"])
def test_optional_forgives_no_mistake_in_the_cell(notebook, cell, language):
    ran = notebook.attempt(with_options(cell.replace(*TYPOS[language]), "k --optional"))
    assert isinstance(ran.error, redlab.CompileError)
    assert "k" not in notebook.names


def test_the_guides_cells_print_what_it_shows(mlir_opt, notebook):
    cells = [e for e in examples(read(DOCS / "guides" / "magics.md")) if e.language == "ipython"]
    assert len(cells) > 3
    for example in cells[1:]:  # the first loads the extension
        printed = notebook.run(example.code).text
        assert re.sub(r"In\[\d+\]", "In[2]", printed).strip() == example.shown.strip()


def test_in_a_real_kernel_an_error_has_no_traceback_and_unbinds_by_the_cells_id():
    manager, client = start_new_kernel()

    def run(code, cell_id):
        request = client.session.msg("execute_request", {"code": code, "silent": False})
        request["metadata"]["cellId"] = cell_id
        client.shell_channel.send(request)
        while True:
            reply = client.get_shell_msg(timeout=120)
            if reply["parent_header"]["msg_id"] == request["header"]["msg_id"]:
                return reply["content"]

    try:
        assert run("%load_ext redlab", "a")["status"] == "ok"
        assert run(PTX, "b")["status"] == "ok"
        (shown,) = run("\n" + BROKEN_PTX.replace(" k(", " other("), "b")["traceback"]
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert shown.startswith("PtxError: Cell In[3], line 13: ")
    assert shown.endswith("No longer defined: k.")


def test_a_numba_cells_compile_error_has_no_colour_codes(notebook):
    ran = notebook.attempt("""import redlab
from numba import cuda
redlab.check(cuda.jit(lambda: typo), 1, 1, ())""")
    assert "name 'typo' is not defined" in str(ran.error)
    assert "x1b" not in str(ran.error)


def test_importing_redlab_loads_no_ipython():
    code = "import sys, redlab; redlab.load_ipython_extension; sys.exit('IPython' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
