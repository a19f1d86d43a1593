"""Every configuration of an autotuned kernel is checked, and the arrays end as after one launch."""

import numpy as np
import pytest

import redlab
from redlab.errors import LaunchError, RedlabError

triton = pytest.importorskip("triton")
tl = triton.language
pytestmark = pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")


@pytest.fixture
def reports():
    with redlab.checking() as reports:
        yield reports


@triton.jit
def accumulate(x, total, n, BLOCK: tl.constexpr, IS_WHOLE: tl.constexpr = False):
    """Adds up x, and then increments it in place."""
    tl.static_assert(BLOCK <= 1024)
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    if IS_WHOLE:
        values = tl.load(x + i)
    else:
        values = tl.load(x + i, mask=i < n, other=0)
    tl.atomic_add(total, tl.sum(values))
    tl.store(x + i, values + 1, mask=i < n)


def tuned(blocks=(128, 256), kernel=accumulate, hook=None, **options):
    configs = [triton.Config({"BLOCK": block}, pre_hook=hook) for block in blocks]
    options.setdefault("restore_value", ["x", "total"])
    return triton.autotune(configs, key=["n"], **options)(kernel)


def run(kernel, n=384, total=0):
    x = np.ones(n, np.int32)
    total = np.array([total], np.int32)
    kernel[lambda meta: (triton.cdiv(n, meta["BLOCK"]),)](x, total, n)
    assert (x == 2).all()
    return total[0]


def test_each_configuration_has_a_report_and_one_has_an_effect(reports):
    kernel = tuned()
    assert [run(kernel, total=5) for _ in range(2)] == [389, 389]
    assert [(report.kernel, report.grid[0], report.verdict) for report in reports] == 2 * [
        ("accumulate[BLOCK=128, num_warps=4, num_stages=3]", 3, "clean"),
        ("accumulate[BLOCK=256, num_warps=4, num_stages=3]", 2, "clean"),
    ]
    assert (kernel.best_config.kwargs, kernel.cache) == ({"BLOCK": 256}, {})


def test_a_bug_is_found_in_a_configuration_that_does_not_win(reports):
    careless = triton.heuristics({"IS_WHOLE": lambda args: args["n"] % 128 == 0})(accumulate)
    assert run(tuned((256, 128), careless)) == 384
    assert [report.kinds for report in reports] == [["out-of-bounds"], []]


def test_reset_to_zero_applies_only_when_triton_would_tune(reports):
    kernel = tuned(reset_to_zero=["total"])
    kernel.warmup(np.ones(384, np.int32), np.ones(1, np.int32), 384, grid=(1,))
    assert [run(kernel, n, total=5) for n in (384, 384, 400)] == [384, 389, 400]
    assert run(tuned([128], reset_to_zero=["total"]), total=5) == 389


def test_hooks_have_their_effect_once(reports):
    def add_block(args):
        args["total"] += args["BLOCK"]

    def add_thousand(args, reset_only=False):
        args["total"] += 1000

    assert run(tuned(hook=add_block, pre_hook=add_thousand)) == 1000 + 256 + 384


def test_pruned_configurations_are_left_out(reports):
    run(tuned(prune_configs_by={"early_config_prune": lambda configs, args, **_: configs[:1]}))
    assert [report.grid[0] for report in reports] == [3]


def test_configurations_that_triton_would_skip_are_skipped(reports):
    too_wide = triton.Config({"BLOCK": 128}, num_warps=64)
    kernel = tuned((128, 2048))
    kernel.configs.append(too_wide)
    assert (run(kernel), len(reports)) == (384, 1)
    kernel.configs = [too_wide, too_wide]
    kernel.cache.clear()
    with pytest.raises(LaunchError, match="does not fit the h100: out of resource") as raised:
        run(kernel)
    assert isinstance(raised.value, triton.OutOfResources)


@triton.jit
def clear(x, n, BLOCK: tl.constexpr):
    tl.store(x + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), 0)


@pytest.mark.parametrize(("key", "kinds"), [([], ["out-of-bounds"]), (["n"], [])])
def test_the_first_launch_with_a_key_chooses_for_the_later_ones(key, kinds, reports):
    def largest_that_divides(configs, arguments, **_):
        return [config for config in configs if arguments["n"] % config.kwargs["BLOCK"] == 0][-1:]

    configs = [triton.Config({"BLOCK": block}) for block in (128, 256)]
    pruning = {"early_config_prune": largest_that_divides}
    kernel = triton.autotune(configs, key, prune_configs_by=pruning)(clear)
    for n in (256, 128):
        kernel[lambda meta, n=n: (triton.cdiv(n, meta["BLOCK"]),)](np.ones(n, np.int32), n)
    assert [report.kinds for report in reports] == [[], kinds]


@pytest.mark.parametrize(
    ("options", "spoiled"),
    [
        ({"restore_value": []}, "x, total"),
        ({"restore_value": ["x"]}, "total"),
        ({"restore_value": ["x"], "reset_to_zero": ["total"]}, None),
        ({"restore_value": ["x"], "hook": lambda args: args["total"].fill(0)}, None),
        ({"restore_value": [], "blocks": [128]}, None),
        (
            {
                "restore_value": [],
                "prune_configs_by": {"early_config_prune": lambda c, *_, **k: c[:1]},
            },
            None,
        ),
        ({"pre_hook": lambda args, reset_only=False: None}, "x, total"),
    ],
)
def test_tuning_must_not_change_the_first_result(options, spoiled, reports):
    kernel = tuned(**options)
    assert [run(kernel), run(kernel)] == [384, 384]
    findings = [finding for report in reports for finding in report.findings]
    assert [(f.kind, f.severity) for f in findings] == [("autotuning", "error")] * bool(spoiled)
    for finding in findings:
        assert f"a second run of accumulate changes {spoiled}, so" in finding.message
        assert finding.sites[0].source.startswith("def accumulate(")


def test_the_tuners_own_hooks_may_restore_the_arrays(reports):
    saved = {}

    def save(args, reset_only=False):
        saved.update({name: args[name].copy() for name in ("x", "total")})

    def restore(args, exception):
        for name, content in saved.items():
            args[name][:] = content

    assert run(tuned(restore_value=[], pre_hook=save, post_hook=restore)) == 384
    assert {report.verdict for report in reports} == {"clean"}


@triton.jit
def clamp(x, out, n, BLOCK: tl.constexpr):
    """The smaller block adds to `out`, as a split reduction would, and the larger one stores."""
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.maximum(tl.load(x + i), 0)
    tl.store(x + i, values)
    if BLOCK == 128:
        tl.atomic_add(out + i, values)
    else:
        tl.store(out + i, values)


@pytest.mark.parametrize(("blocks", "kinds"), [((256, 512), []), ((128, 256), ["autotuning"])])
def test_only_a_configuration_that_accumulates_needs_a_reset(blocks, kinds, reports):
    x = np.arange(-256, 256, dtype=np.float32)
    kernel = tuned(blocks, clamp, restore_value=[])
    kernel[lambda meta: (512 // meta["BLOCK"],)](x, np.zeros(512, np.float32), 512)
    assert [report.kinds for report in reports] == [[], kinds]


def test_one_configurations_stores_do_not_count_as_anothers(reports):
    kernel = tuned((256, 128), clamp, restore_value=["out"])
    out = redlab.empty(256, np.float32)
    kernel[lambda meta: (256 // meta["BLOCK"],)](np.ones(256, np.float32), out, 256)
    assert [report.kinds for report in reports] == [[], ["uninitialized"]]


def test_a_tuned_argument_cannot_be_given(reports):
    with pytest.raises(ValueError, match="Conflicting meta-parameters: BLOCK"):
        tuned()[(1,)](np.ones(1), np.ones(1), 1, BLOCK=128)


def test_check_says_where_a_tuned_kernel_goes():
    with pytest.raises(RedlabError, match=r"launch it inside checking\(\)"):
        redlab.check(tuned(), 1, 128, ())
