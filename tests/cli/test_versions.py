"""Users' files as notebook 07 runs them."""

import numpy as np
import pytest

import redlab
from redlab import RedlabError
from redlab.inputs.kernel_files import load_kernel
from redlab.model.number_grammar import evaluate
from redlab.model.typed_input import parse_shapes
from redlab.studies.your_kernel import sections
from redlab.studies.your_kernel.versions import VersionParameters, load_version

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
NO_SECOND = dict.fromkeys(vars(VersionParameters(*[None] * 6)))


def written(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def test_a_template_whose_launch_depends_on_the_block(tmp_path, capsys):
    source = VersionParameters(
        written(tmp_path, "sum.cu", CUDA),
        "sum<threads>",
        "f32[size] i32=size f32[blocks]=0",
        "ceil(size / threads)",
        "4 * threads",
        "-DHALF={threads // 2}",
    )
    versions = sections.load_versions(source, NO_SECOND, "Sum", "float32")
    table = versions["sum.cu"].sweep(parse_shapes("64; 96; 256"))
    assert table.verdict.tolist() == ["clean", "clean", "failed"]
    assert table.correct.tolist() == [True, False, None]

    sections.show_verdicts({"sum.cu": table})
    shown = capsys.readouterr().out
    assert "0 of 2 block shapes affected by a finding; a wrong answer at 1: 96" in shown
    assert "1 more shape could not run, and is not counted: 256" in shown
    assert "Block 256: " in shown and "128" in table.error[2]

    blocks = sections.closer_blocks({"sum.cu": table})
    reduction = versions["sum.cu"].reduction
    answers = {"sum.cu": redlab.verify(reduction, blocks=blocks, sizes=[3])}
    x = sections.timed_input(versions, blocks, 5000)
    times = redlab.compare({"sum.cu": reduction}, x, blocks=blocks)
    best = sections.show_times(versions, times, answers, x, "h100")
    assert blocks == [64, 96] and (best["sum.cu"].block, best["sum.cu"].ties) == (64, ())
    assert not sections.are_right({"sum.cu": table}, answers)
    sections.show_hot_lines(versions, times, best, x)
    assert "s[t] += s[t + gap]" in capsys.readouterr().out


def test_a_kernel_for_whole_blocks_gets_a_padded_input(tmp_path):
    file = written(tmp_path, "k.cu", PER_BLOCK)
    version = load_version(
        VersionParameters(file, "first_largest", "i32[n] i32[blocks]", 2, 0), "argmax", ""
    )
    assert version.dtype == np.int32
    assert version.reduction(np.array([-9] * 20 + [-1] * 20, np.int32), 8) == 20


def test_one_block_stays_one_block(tmp_path, capsys):
    source = VersionParameters(
        written(tmp_path, "k.cu", PER_BLOCK), "one_block", "i32[n] i32[1]=0", 1, 0
    )
    versions = sections.load_versions(source, NO_SECOND, "sum", "float32")
    version = versions["k.cu"]
    answers = redlab.verify(version.reduction, blocks=[8], sizes=version.sizes, dtype="int32")
    assert version.sizes(8) == [8] and answers.correct[0]
    x = sections.timed_input(versions, [8, 16], None)
    times = redlab.compare({"k.cu": version.reduction}, x, blocks=[8, 16])
    assert sections.show_times(versions, times, {}, x, "h100") == {}
    assert "the input's length changes with the block" in capsys.readouterr().out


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
    first = VersionParameters(written(tmp_path, "mine.py", text), None, "", 1, 0)
    versions = sections.load_versions(first, NO_SECOND | {"entry": "other"}, "norm", "f64")
    sweeps = {name: version.sweep([(8, 2, 1)]) for name, version in versions.items()}
    assert {name: t.correct[0] for name, t in sweeps.items()} == {"mine.py": True, "other": False}
    with pytest.raises(RedlabError, match="other: TypeError at mine.py:3"):
        sections.show_verdicts({"other": versions["other"].sweep([(8, 1, 1)])})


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
