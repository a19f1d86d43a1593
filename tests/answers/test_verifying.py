"""`verify` and `compare` on host functions that launch kernels."""

import inspect
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numba import cuda, float32

import redlab
from redlab import RedlabError
from redlab.runtime.shape_table import COLUMNS
from redlab.views import answers

SOURCE = """
__global__ void tree(const float *x, int n, float *out) {
  __shared__ float s[1024];
  int t = threadIdx.x + blockDim.x * threadIdx.y, size = blockDim.x * blockDim.y;
  int i = blockIdx.x * size + t;
  s[t] = i < n ? x[i] : 0;
  for (int gap = size / 2; gap; gap /= 2) {
    __syncthreads();
    if (t < gap) s[t] += s[t + gap];
  }
  if (t == 0) out[blockIdx.x] = s[0];
}
__global__ void racy(const float *x, int n, float *out) {
  if (threadIdx.x == 0) *out += x[blockIdx.x];
}
__global__ void stuck(const float *x, int n, volatile float *out) { while (*out == 0); }
__global__ void unknown(const float *x, int n, float *out) { asm volatile("pmevent 1; brkpt;"); }
__noinline__ __device__ double entropy(double p) { return p * log(p); }
__global__ void called(const float *x, int n, float *out) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += entropy(fabsf(x[i]) - 16) * 0 + x[i];
  *out = __shfl_sync(1, sum, 0);
}
"""
TREE = redlab.compile_cuda(SOURCE, "tree")


def tree(x, block):
    while True:
        out = np.zeros(-(-x.size // np.prod(block)), np.float32)
        redlab.check(TREE, out.size, block, (x, x.size, out))
        if (x := out).size == 1:
            return out


def one_launch(entry, grid=lambda x: 1):
    kernel = redlab.compile_cuda(SOURCE, entry)

    def reduction(x, block):
        out = np.zeros(1, np.float32)
        redlab.check(kernel, grid(x), block, (x, x.size, out))
        return out

    return reduction


@cuda.jit
def exponentials(x, decoy, e):
    i = cuda.grid(1)
    decoy[i] = float32(1) / (x[i] - x[i])
    e[i] = math.exp(x[i])


@cuda.jit
def add(x, total):
    cuda.atomic.add(total, 0, x[cuda.grid(1)])


@cuda.jit
def divide(x, total):
    x[cuda.grid(1)] /= total[0]


def line_of(kernel, text):
    lines, first = inspect.getsourcelines(kernel.py_func)
    return f"test_verifying.py:{first + next(i for i, s in enumerate(lines) if text in s)} "


def test_a_tree_is_wrong_at_block_96():
    table = redlab.verify(tree, blocks=[64, 96, (32, 3)])
    assert list(table) == [*COLUMNS, "repeats", "diagnosis"]
    assert table.block.tolist() == [64, 96, (32, 3)]
    assert table.correct.tolist() == [True, False, False]
    assert set(table.verdict) == {"clean"} and table.repeats.all()
    assert table.diagnosis.tolist()[:2] == [
        "",
        "At size 3, the sum of ones is 2, not 3. Element 2 is dropped: it never reaches the result.",
    ]
    figure, runs = answers.strips(table)
    assert figure.get_suptitle() == "Elements are dropped on their way to the result"
    assert {first % 3 for first in runs[(runs.times == 0) & (runs.block == "96")]["first"]} == {2}
    with pytest.raises(RedlabError, match="no wrong answer"):
        answers.strips(table[table.correct])


def test_a_race_that_only_a_hostile_schedule_loses():
    row = redlab.verify(one_launch("racy", len), blocks=[32], sizes=[1, 40]).iloc[0]
    assert (row.verdict, row.kinds, row.correct, row.repeats) == ("error", ("race",), False, False)
    assert "under the hostile schedule" in row.diagnosis
    assert "At size 40 the checker reports race at kernel.cu:14" in row.diagnosis


def test_options_reach_every_launch():
    table = redlab.verify(one_launch("racy", len), blocks=[32], sizes=[2], ignore="race")
    assert table.verdict.tolist() == ["clean"]


@pytest.mark.parametrize("entry", ["stuck", "unknown"])
def test_a_launch_that_is_cut_short_is_not_correct(entry):
    row = redlab.verify(one_launch(entry), blocks=[32]).iloc[0]
    assert row.verdict != "clean" and not row.correct
    assert "a launch does not run to its end" in row.diagnosis


def test_launches_from_other_threads_are_seen():
    def reduction(x, block):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(one_launch_of_racy, x, block).result()

    one_launch_of_racy = one_launch("racy", len)
    assert redlab.verify(reduction, blocks=[1], sizes=[2]).kinds[0] == ("race",)


def test_functions_that_raise_or_refuse():
    def picky(x, block):
        if x.size % 32:
            raise block("whole warps only")
        return tree(x, 32)

    table = redlab.verify(picky, blocks=[NotImplementedError, ValueError], sizes=[5, 32])
    assert table.verdict.tolist() == ["clean", "failed"]
    assert table.correct.tolist() == [True, False]
    assert table.diagnosis[0] == "Not tested, as the function refuses them: sizes 5."
    assert "At size 5, the function fails: ValueError at test_verifying.py:" in table.diagnosis[1]
    row = redlab.verify(picky, blocks=[NotImplementedError], sizes=[5]).iloc[0]
    assert (row.verdict, row.correct) == ("failed", False)
    row = redlab.verify(tree, blocks=[2000], sizes=lambda block: [block]).iloc[0]
    assert (row.verdict, row.correct) == ("failed", False) and "not 2000" in row.diagnosis


def test_repeats_is_filled_whenever_launches_ran():
    def whole_rows(x, block):
        if x.size % 8:
            raise NotImplementedError
        return tree(x, block)

    def raising_late(x, block):
        result = tree(x, block)
        if x.size > 8:
            raise ValueError
        return result

    def repeats(reduction, op="sum"):
        return redlab.verify(reduction, op, blocks=[32], sizes=[7, 8, 67, 69, 71, 73]).repeats[0]

    assert repeats(whole_rows) and repeats(raising_late)
    assert repeats(tree, lambda x: x.reshape(-1, 8).sum())
    assert repeats(lambda x, block: tree(x, block).fill(0)) is np.False_  # there is no result
    assert repeats(lambda x, block: whole_rows(x[:1], block)) is None


def test_a_function_that_takes_only_whole_tiles_of_an_odd_block_is_tested():
    def reduction(x, block):
        if x.size % (8 * block):
            raise NotImplementedError
        return tree(x, 32)

    assert redlab.verify(reduction, blocks=[33]).correct[0]


@pytest.mark.parametrize(
    ("returned", "words"),
    [(lambda x: None, "returns NoneType"), (lambda x: x, "returns 3 values, where 1")],
)
def test_a_result_that_is_none(returned, words):
    row = redlab.verify(lambda x, block: returned(x), blocks=[1], sizes=[3]).iloc[0]
    assert not row.correct and words in row.diagnosis


def test_nothing_launched_is_not_clean():
    row = redlab.verify(lambda x, block: x.sum(), blocks=[1], sizes=[3]).iloc[0]
    assert (row.verdict, row.correct) == ("incomplete", True) and "No kernel" in row.diagnosis


@pytest.mark.parametrize(("stored", "correct"), [("int32", True), ("int64", False)])
def test_the_stored_type_says_how_wide_a_sum_must_be(stored, correct):
    kernel = redlab.compile_cuda(
        f"__global__ void k(const int *x, int n, {'int' if correct else 'long long'} *out) {{"
        " int sum = 0; for (int i = 0; i < n; ++i) sum += x[i]; *out = sum; }"
    )

    def reduction(x, block):
        out = np.zeros(1, stored)
        redlab.check(kernel, 1, block, (x, x.size, out))
        return int(out[0])

    assert redlab.verify(reduction, blocks=[1], dtype="int32", sizes=[9]).correct[0] == correct


@pytest.mark.parametrize("place", [np.array, cuda.to_device])
def test_an_infinity_is_followed_through_launches_and_past_a_decoy(place):
    def softmax(x, block):
        decoy, e, total = (place(np.zeros(n, x.dtype)) for n in (x.size, x.size, 1))
        exponentials[x.size, 1](x, decoy, e)
        add[x.size, 1](e, total)
        divide[x.size, 1](e, total)
        return e

    def reference(x):
        return np.exp(x - np.logaddexp.reduce(x))

    (diagnosis,) = redlab.verify(softmax, reference, blocks=["any"], sizes=[1]).diagnosis
    assert f"An infinity is first made at {line_of(exponentials, 'math.exp')}" in diagnosis
    assert f"becomes a NaN that reaches the result at {line_of(divide, '/=')}" in diagnosis


def test_a_nan_is_followed_out_of_a_call_and_through_a_shuffle():
    (diagnosis,) = redlab.verify(one_launch("called"), np.mean, blocks=[1], sizes=[1]).diagnosis
    assert "first made at kernel.cu:18 " in diagnosis


def test_a_triton_reduction_is_verified():
    triton = pytest.importorskip("triton")
    tl = triton.language

    @triton.jit
    def largest(x, out, n, BLOCK: tl.constexpr):
        i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.atomic_max(out, tl.max(tl.load(x + i, mask=i < n, other=0)))

    def reduction(x, block):
        out = np.full(1, -np.inf, np.float32)
        largest[(triton.cdiv(x.size, block["BLOCK"]),)](x, out, x.size, **block)
        return out

    row = redlab.verify(reduction, "max", blocks=[{"BLOCK": 128}], sizes=[5]).iloc[0]
    assert (
        row.verdict == "clean" and "The identity is wrong: 0 is not in the input" in row.diagnosis
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"reduction": TREE}, "must be a host function"),
        ({"op": "summ"}, "did you mean 'sum'"),
        ({"op": "xor"}, "needs integers"),
        ({"op": lambda x: x.nothing}, "op has no answer for any input: it raised AttributeError"),
        ({"dtype": "complex64"}, "unknown dtype"),
        ({"blocks": 96}, "blocks must be a list"),
        ({"blocks": []}, "blocks is empty"),
        ({"sizes": [0]}, "a size must be from 1"),
        ({"sed": 1}, "unknown option"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, message):
    with pytest.raises(RedlabError, match=message):
        redlab.verify(**{"reduction": tree, "blocks": [32], **changes})


def test_compare_sums_over_launches():
    def by_atomics(x, block):
        total = np.zeros(1, np.float32)
        add[x.size // block, block](x, total)
        x[:] = 0

    x = np.ones(4096, np.float32)
    table = redlab.compare({"tree": tree, "atomics": by_atomics}, x, blocks=[64, 2000], gpu="a100")
    assert table[["name", "block", "verdict", "launches"]].values.tolist() == [
        *(["tree", 64, "clean", 2], ["tree", 2000, "failed", 0]),
        *(["atomics", 64, "clean", 1], ["atomics", 2000, "failed", 0]),
    ]
    assert x.all() and table.atomics[2] == 4096 and "not 2000" in table.error[1]
    launches = [(TREE, grid, 64, (x, 64 * grid, np.zeros(64, "f4"))) for grid in (64, 1)]
    assert table.barriers[0] == sum(redlab.check(*each).counters["barriers"] for each in launches)
    seconds = sum(redlab.estimate(*each, gpu="a100").seconds for each in launches)
    assert table.estimated_seconds[0] == pytest.approx(seconds)
    assert table.estimated_seconds.isna().tolist() == [False, True, False, True]
    assert "an estimated" in answers.times(table, "sum")[0].get_suptitle()


def test_compare_gives_no_time_for_a_launch_that_does_not_end():
    row = redlab.compare({"stuck": one_launch("stuck")}, np.ones(4, "f4"), blocks=[32]).iloc[0]
    assert row.verdict != "clean" and math.isnan(row.estimated_seconds) and row.error
    with pytest.raises(RedlabError, match="must be a dictionary"):
        redlab.compare(tree, np.ones(4), blocks=[32])


def test_a_function_that_opens_its_own_block_is_still_estimated_for_the_given_gpu():
    def plain(x, block):
        add[x.size // block, block](x, np.zeros(1, np.float32))

    def nested(x, block):
        with redlab.checking():
            plain(x, block)

    functions = {"plain": plain, "nested": nested}
    x = np.ones(4096, np.float32)
    a100, h100 = (redlab.compare(functions, x, blocks=[64], gpu=gpu) for gpu in ("a100", "h100"))
    assert a100.estimated_seconds[0] == a100.estimated_seconds[1] != h100.estimated_seconds[1]
