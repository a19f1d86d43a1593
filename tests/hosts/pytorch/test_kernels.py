"""Users' kernels on CUDA tensors: Triton's, Numba's, and those that torch.compile generates."""

import numpy as np
import pytest
from numba import cuda

import redlab
from tests.hosts.pytorch.finding_lines import findings, marked, summary

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")
tl = triton.language
pytestmark = pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION", "ignore:Grid size")


@triton.jit
def add_up(x, total, BLOCK: tl.constexpr, WAITS: tl.constexpr = False):
    if WAITS:
        tl.extra.cuda.gdc_wait()
    tl.atomic_add(total, tl.sum(tl.load(x + tl.arange(0, BLOCK))))  # loaded


@triton.jit
def add_up_table(table, totals, BLOCK: tl.constexpr):
    x = tl.load(table + tl.program_id(0)).to(tl.pointer_type(tl.float32))
    tl.store(totals + tl.program_id(0), tl.sum(tl.load(x + tl.arange(0, BLOCK))))


def pair(size=128, device="cuda"):
    return torch.ones(size, device=device), torch.zeros(1, device=device)


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize("make", [torch.empty_like, lambda x: x.new_empty(1)])
def test_a_kernel_finds_empty_tensors_unwritten(make, device, reports):
    x, total = pair(device=device)
    add_up[(1,)](x, make(total), 128)
    assert summary(reports) == [("error", "uninitialized")]


def test_a_kernel_is_held_to_the_bounds_of_its_view(reports):
    x, total = pair()
    add_up[(1,)](x[:127], total, 128)
    assert summary(reports) == [("error", "out-of-bounds")]


@pytest.mark.parametrize("device", ["cuda", "cpu"])
@pytest.mark.parametrize(("size", "expected"), [(128, []), (100, [("error", "out-of-bounds")])])
def test_tables_of_addresses(size, expected, device, reports):
    rows = [torch.ones(128, device=device), torch.full((size,), 2.0, device=device)]
    totals = torch.zeros(2, device=device)
    table = torch.tensor([row.data_ptr() for row in rows], device=device)
    add_up_table[(2,)](table, totals, 128)
    assert summary(reports)[:1] == expected and totals[0] == 128


def test_a_table_does_not_keep_its_tensors_alive(reports):
    x, total = pair()
    table = torch.tensor([x.data_ptr()], device="cuda")
    del x  # freed
    add_up_table[(1,)](table, total, 128)
    assert (findings(reports)[0].kind, marked(findings(reports)[0])) == ("out-of-bounds", ["freed"])


def test_a_cpu_tensor_among_cuda_ones_is_refused_unless_pinned(clean):
    x, total = pair()
    with pytest.raises(ValueError, match="argument x cannot be accessed"):
        add_up[(1,)](x.cpu(), total, 128)
    add_up[(1,)](x.cpu().pin_memory(), total, 128)
    assert total.item() == 128


def test_check_takes_no_cuda_tensor(clean):
    with pytest.raises(redlab.RedlabError, match="copy it to the host"):
        redlab.check(add_up, 1, 128, (*pair(), 128, False))


def test_a_launch_is_in_the_current_stream(reports):
    x, total = pair()
    with torch.cuda.stream(torch.cuda.Stream()):
        add_up[(1,)](x, total, 128)
    torch.cuda.synchronize()
    assert set(summary(reports)) == {("error", "race")}
    assert any("loaded" in marked(finding) for finding in findings(reports))


@pytest.mark.parametrize("waits", [True, False])
def test_a_dependent_launch_must_wait_for_an_operator_too(waits, reports):
    x, total = pair()
    add_up[(1,)](x + 1, total, 128, waits, launch_pdl=True)
    assert summary(reports) == ([] if waits else [("error", "race")])


def test_a_graph_replays_launches_and_checks_each(reports):
    x, total = pair()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        add_up[(1,)](x, total, 128)
    assert not reports
    graph.replay()
    graph.replay()
    assert total.item() == 256 and [report.verdict for report in reports] == ["clean"] * 2
    del x
    graph.replay()
    assert summary(reports) == [("error", "out-of-bounds")]


@pytest.mark.parametrize(("reset", "kinds"), [(["total"], set()), (None, {"uninitialized"})])
def test_tuning_keeps_what_was_never_written_so(reset, kinds, reports):
    configs = [triton.Config({}, num_warps=warps) for warps in (1, 2)]
    tuned = triton.autotune(configs, key=[], reset_to_zero=reset)(add_up)
    x, total = pair()
    tuned[(1,)](x, torch.empty_like(total), 128)
    assert [set(report.kinds) - {"autotuning"} for report in reports] == [kinds] * 2


def test_tuning_cannot_be_captured(clean):
    tuned = triton.autotune([triton.Config({}, num_warps=n) for n in (1, 2)], key=[])(add_up)
    x, total = pair()
    with pytest.raises(RuntimeError, match="launch it once before"):
        with torch.cuda.graph(torch.cuda.CUDAGraph()):
            tuned[(1,)](x, total, 128)


def test_tritons_device_is_the_gpu(clean):
    assert triton.runtime.driver.active.get_active_torch_device() == torch.device("cuda", 0)


def test_tensors_pass_to_numba_and_to_reduce(clean):
    @cuda.jit
    def double(x):
        x[cuda.grid(1)] *= 2

    x = torch.ones(64, device="cuda")
    double[2, 32](x)
    assert x.sum().item() == redlab.reduce(x) == 128
    assert torch.as_tensor(cuda.to_device(np.ones(3)), device="cuda").sum().item() == 3


def test_verify_takes_a_function_that_returns_a_cuda_tensor():
    def total(x, block):
        result = torch.zeros(1, device="cuda")
        add_up[(1,)](torch.as_tensor(x, device="cuda"), result, 128, num_warps=block // 32)
        return result

    assert redlab.verify(total, "sum", blocks=[32], sizes=[128]).correct.all()


def test_compiled_kernels_are_checked_forward_and_backward(clean):
    def norm(x, weight):
        return torch.layer_norm(x, [200], weight).sin().sum()

    inputs = [
        torch.randn(shape, device="cuda", requires_grad=True) for shape in ((24, 200), (200,))
    ]
    loss = torch.compile(norm, fullgraph=True, mode="reduce-overhead")(*inputs)
    forward = len(clean)
    gradients = torch.autograd.grad(loss, inputs)
    assert 0 < forward < len(clean) and all(each.kernel.startswith("triton_") for each in clean)
    torch.testing.assert_close(gradients, torch.autograd.grad(norm(*inputs), inputs))


@pytest.mark.parametrize("gpu", ["h100", "a100"])
def test_a_finding_in_a_compiled_kernel_shows_the_generated_line(gpu):
    with redlab.checking(gpu=gpu) as reports:
        torch.compile(lambda x: x.sin() + 1)(torch.empty(50, device="cuda"))
    (finding,) = findings(reports)
    assert finding.kind == "uninitialized" and "tl.load(in_ptr0" in finding.sites[0].source


def test_a_finding_in_a_users_kernel_that_inductor_has_copied_shows_the_users_line(reports):
    @torch.compile(fullgraph=True)
    def total_of(x):
        total = x.new_zeros(1)
        add_up[(1,)](x + 1, total, 128, False)
        return total

    total_of(torch.ones(100, device="cuda"))
    site = findings(reports)[0].sites[0]
    assert site.file == __file__ and site.source.endswith("# loaded")


def test_compiled_code_takes_new_shapes_and_breaks_its_graph_at_a_launch(clean):
    @torch.compile
    def total_of_softmax(x):
        total = x.new_zeros(1)
        torch._dynamo.disable(lambda y: add_up[(1,)](y, total, 128))(x.softmax(-1))
        return total + float(x.cpu().numpy().shape[0])

    totals = [total_of_softmax(torch.randn(n, 128 // n, device="cuda")).item() for n in (2, 4, 8)]
    assert totals == pytest.approx([4, 8, 16])
