"""Users' files as notebook 07 runs them."""

import numpy as np
import pytest

import redlab
from redlab import RedlabError
from redlab.inputs.kernel_files import load_kernel
from redlab.model.number_grammar import evaluate
from redlab.studies.your_kernel import verdicts
from redlab.studies.your_kernel.loading import load_version, load_versions
from redlab.studies.your_kernel.outcomes import combine
from redlab.studies.your_kernel.versions import VersionParameters
from redlab.views import answers

CUDA = """
template <int B> __global__ void __launch_bounds__(128) sum(const float *x, int n, float *out) {
  extern __shared__ float s[];
  int t = threadIdx.x, i = blockIdx.x * B + t;
  s[t] = i < n ? x[i] : 0;
  for (int gap = HALF; gap; gap /= 2) {
    __syncthreads();
    if (t < gap) s[t] += s[t + gap];
  }
  if (t == 0) out[blockIdx.x] = s[0];
}
"""
PER_BLOCK = """
__global__ void first_largest(const int *x, int *out) {
  int best = blockIdx.x * blockDim.x;
  for (int i = best, end = best + blockDim.x; i < end; ++i) if (x[i] > x[best]) best = i;
  if (threadIdx.x == 0) out[blockIdx.x] = best;
}
__global__ void one_block(const int *x, int *out) {
  if (threadIdx.x == 0) for (int i = 0; i < blockDim.x; ++i) *out += x[i];
}
"""
# Each kernel adds to a block's own result the elements that its threads take.
TAKING = """
#define KERNEL(name) __global__ void name(const int *x, int n, int *out)
#define TAKE(i) if ((i) < n) atomicAdd(&out[blockIdx.x], x[i])
#define T blockDim.x
#define RANK (blockIdx.x * T + threadIdx.x)
KERNEL(one) { TAKE(RANK); }
KERNEL(two) { TAKE(RANK + blockIdx.x * T); TAKE(RANK + blockIdx.x * T + T); }
KERNEL(strides) { for (int i = RANK; i < n; i += gridDim.x * T) TAKE(i); }
KERNEL(alone) { for (int i = threadIdx.x; i < n; i += T) atomicAdd(out, x[i]); }
KERNEL(no_index) { if (threadIdx.x < n) atomicAdd(out, x[threadIdx.x]); }
KERNEL(skips_a_tile) { TAKE(RANK + blockIdx.x * T); }
KERNEL(skips_a_thread) { if (threadIdx.x) TAKE(RANK); }
KERNEL(strides_too_far) { for (int i = RANK; i < n; i += 2 * gridDim.x * T) TAKE(i); }
KERNEL(stops_at_50000) { if (RANK < 50000 || n < 60000) TAKE(RANK); }
KERNEL(drops_signs) { if (RANK < n) atomicAdd(out, abs(x[RANK])); }
KERNEL(unguarded) { atomicAdd(out, x[2 * RANK] + x[2 * RANK + 1]); }
KERNEL(largest) { if (RANK < n) atomicMax(out, x[RANK]); }
"""
SIZED = "i32[size] i32=size i32[blocks]=0"


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


@pytest.fixture(scope="module")
def taking(tmp_path_factory):
    """The kernels of TAKING as PTX, which is quicker to load."""
    ptx = redlab.compile_cuda(TAKING, "one").ptx
    return written(tmp_path_factory.mktemp("kernels"), "k.ptx", ptx)


def swept(file, entry, arguments=SIZED, grid=None, size=None):
    """A version, and its row at block 32 after the sweep."""
    version = load_version(VersionParameters(file, entry, arguments, grid), "sum", None, size)
    return version, combine({"k": version.sweep([(32, 1, 1)])}, {}).iloc[0]


def test_a_wrong_answer_is_the_smallest_failure_and_gets_no_time(notebook, tmp_path):
    shown = notebook(
        file=written(tmp_path, "sum.cu", CUDA),
        entry="sum<threads>",
        arguments="f32[size] i32=size f32[blocks]=0",
        shared_bytes="4 * threads",
        options="-DHALF={threads // 2}",
        shapes="3; 4; 6; 256",
        closer_shapes="4; 6",
        size=500,
    )
    assert shown["headline"] == "sum.cu is wrong at 2 of 3 block sizes."
    text = shown["text"]
    assert "the smallest block that gives a wrong answer is 3\n" in text
    assert "input:    1, 1, 1\nresult:   2\nexpected: 3" in text and "no findings" not in text
    assert "1 more shape of sum.cu could not run, and is not counted. At block 256: " in text
    assert "the choice is block 4: an estimated" in text and "500 elements on the H100" in text
    assert "s[t] += s[t + gap]" in text
    for _, table in (shown["charts"][name] for name in ("shapes", "estimated-times")):
        assert list(table.block[table.estimated_seconds.notna()]) == [4]


def test_the_chart_of_times_has_none_for_a_shape_that_is_wrong_or_not_clean(taking):
    version, _ = swept(taking, "one")
    x = np.ones(99, np.int32)
    table = redlab.compare(
        {"k": version.reduction}, x, blocks=[1, 2, 3], expected=lambda r: r == 99
    )
    assert table.correct.all() and table.estimated_seconds.notna().all()
    faulty = table.assign(correct=[True, False, True], verdict=["clean", "clean", "error"])
    figure, drawn = answers.times(faulty, "sum")
    (axes,) = figure.axes
    assert drawn.estimated_seconds.notna().tolist() == [True, False, False]
    assert len(axes.patches) == 1 and not axes.lines
    assert [text.get_text().strip() for text in axes.texts][1:] == ["wrong", "not clean"]
    with pytest.raises(RedlabError, match="expected must be a function"):
        redlab.compare({"k": version.reduction}, x, blocks=[1], expected=99)


@pytest.mark.parametrize("arguments", [SIZED, "i32[1000] i32=1000 i32[blocks]=0"])
@pytest.mark.parametrize("entry", ["one", "two", "strides", "alone"])
def test_a_correct_kernel_passes_on_the_default_grid(taking, entry, arguments):
    assert swept(taking, entry, arguments)[1].outcome == "passes"


@pytest.mark.parametrize("grid", [None, 2, "ceil(size / threads)"])
@pytest.mark.parametrize("entry", ["skips_a_tile", "skips_a_thread"])
def test_a_kernel_that_drops_elements_is_wrong_on_any_grid(taking, entry, grid):
    version, row = swept(taking, entry, grid=grid)
    assert row.outcome == "wrong" and version.misfit(32) == ""


@pytest.mark.parametrize("arguments", [SIZED, "i32[n] i32=n i32[blocks]=0"])
def test_the_default_grid_makes_a_loop_take_several_turns(taking, arguments):
    assert swept(taking, "strides", arguments)[1].outcome == "passes"
    assert swept(taking, "strides_too_far", arguments)[1].outcome == "wrong"


@pytest.mark.parametrize(
    ("entry", "grid", "cause"),
    [
        ("one", 2, "reaches only 64 of 1,031"),
        ("two", 2, "reads 64 elements and does not loop"),
        ("one", "size // threads", "reaches only 1,024 of 1,031"),
        ("one", "min(ceil(size / threads), 1024)", "reaches only 32,768 of 1,048,576"),
        ("no_index", None, "never reads its block's index"),
    ],
)
def test_too_small_a_grid_is_named_as_the_cause(taking, entry, grid, cause):
    row = swept(taking, entry, grid=grid)[1]
    assert row.outcome == "grid too small" and cause in row.error


def test_a_grid_need_cover_only_the_size_that_is_given(taking):
    assert swept(taking, "one", grid=2, size=64)[1].outcome == "passes"


def test_too_small_a_grid_gets_no_time_and_fails_require_correct(notebook, taking):
    parameters = {"file": taking, "entry": "one", "arguments": SIZED, "grid": 2, "shapes": 4}
    shown = notebook(**parameters)
    assert shown["headline"] == "k.ptx was given too small a grid at block 4."
    assert shown["best"].empty and "wrong" not in shown["text"]
    assert not shown["are_right"](shown["outcomes"], shown["answers"])


@pytest.mark.parametrize(
    ("entry", "arguments", "grid", "op", "remedy"),
    [
        ("unguarded", "i32[n] i32=n i32[1]=0", None, "sum", "f32[2*n]"),
        ("alone", SIZED, 2, "sum", "set 'grid' to 1"),
        ("largest", "i32[size] i32=size i32[1]=0", None, "max", "start it at -2147483648"),
        ("one", "i32[size] i32=size i32[blocks]", None, "sum", "start it at 0"),
    ],
)
def test_a_description_that_does_not_suit_the_kernel_is_explained(
    taking, entry, arguments, grid, op, remedy
):
    version = load_version(VersionParameters(taking, entry, arguments, grid), op, None)
    assert remedy in version.misfit(32)


def test_an_answer_that_is_wrong_only_for_the_timed_input_gets_no_time(notebook, taking):
    shown = notebook(file=taking, entry="stops_at_50000", arguments=SIZED, shapes=32, size=60000)
    assert shown["answers"]["k.ptx"].correct.all() and shown["best"].empty
    assert shown["headline"] == "k.ptx is wrong at block 32."
    assert "wrong answer: At size 60000, the sum of ones is 50000, not 60000" in shown["text"]


def test_a_fault_that_the_sweep_misses_casts_doubt_on_the_other_shapes(notebook, taking):
    shown = notebook(
        file=taking, entry="drops_signs", arguments=SIZED, shapes="1-3", closer_shapes=2
    )
    assert shown["headline"] == "k.ptx is wrong at 1 or more of 3 block sizes."
    legend = shown["charts"]["shapes"][0].legends[0]
    assert [text.get_text() for text in legend.get_texts()] == ["clean, wrong answer", "unchecked"]


def test_a_kernel_for_whole_blocks_gets_a_padded_input(tmp_path):
    file = written(tmp_path, "k.cu", PER_BLOCK)
    version = load_version(
        VersionParameters(file, "first_largest", "i32[n] i32[blocks]", 2, 0), "argmax", ""
    )
    assert version.dtype == np.int32
    assert version.reduction(np.array([-9] * 20 + [-1] * 20, np.int32), 8) == 20


def test_one_block_stays_one_block(notebook, tmp_path):
    file = written(tmp_path, "k.cu", PER_BLOCK)
    shown = notebook(
        file=file, entry="one_block", arguments="i32[n] i32[1]=0", grid=1, shapes="8; 16"
    )
    assert shown["versions"]["k.cu"].sizes(8) == [8]
    assert shown["headline"] == "k.cu is clean and right at both block sizes."
    assert "the input's length changes with the block" in shown["text"]


@pytest.mark.parametrize(
    ("arguments", "operator", "reason"),
    [
        ("i32[n] i32[n]", "sum", "more than one element a block"),
        ("i32[n] i32[n] i32[1]", "sum", "several inputs"),
        ("i32[n]", "sum", "no output array"),
        ("null null", "sum", "no argument is an array"),
        ("i32[n] i32[1]", "None", "no operator"),
    ],
)
def test_what_is_no_reduction_is_not_judged(arguments, operator, reason, tmp_path):
    source = VersionParameters(written(tmp_path, "k.cu", PER_BLOCK), "one_block", arguments, 1, 0)
    version = load_version(source, operator, "float32")
    assert version.op is None and reason in version.unjudged


def test_host_functions_and_a_reference_from_the_file(tmp_path):
    text = "def norm(x): return (x @ x) ** 0.5\ndef reduction(x, block): return norm(x)\n"
    text += "def other(x, block): return norm(x[: block[0]])\n"
    first = VersionParameters(written(tmp_path, "mine.py", text))
    versions = load_versions(first, VersionParameters(entry="other"), "norm", "f64")
    sweeps = {name: version.sweep([(8, 2, 1)]) for name, version in versions.items()}
    assert {name: t.correct[0] for name, t in sweeps.items()} == {"mine.py": True, "other": False}
    said = verdicts.verdict("mine.py", combine(sweeps, {})[:1], is_judged=True)
    assert said == "mine.py could not be checked to the end at block 8x2"  # it launches nothing
    with pytest.raises(RedlabError, match="TypeError at mine.py:3"):
        versions["other"].sweep([(8, 1, 1)])


def test_an_imported_file_is_read_again(tmp_path):
    helper = "from numba import cuda\n@cuda.jit(device=True)\ndef wait():\n    {}\n"
    file = written(
        tmp_path,
        "main.py",
        "from numba import cuda\nfrom barriers_of_mine import wait\n@cuda.jit\ndef mirror(x):\n"
        "    t = cuda.threadIdx.x\n    mine = x[t]\n    wait()\n    x[63 - t] = mine\n",
    )
    verdicts = []
    for body in ("cuda.syncthreads()", "pass  # no barrier"):  # of one length, within a second
        written(tmp_path, "barriers_of_mine.py", helper.format(body))
        verdicts.append(redlab.check(load_kernel(file), 1, 64, (np.arange(64),)).verdict)
    assert verdicts == ["clean", "error"]


def test_a_grid_may_be_rounded_up_and_capped():
    assert evaluate("min(ceil(size / (2 * threads)),1024)", {"size": 65, "threads": 32}) == 2
    assert evaluate("max(1,2)", {}) == 2
