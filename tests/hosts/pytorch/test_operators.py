"""PyTorch's own operators on CUDA tensors: their results, and the memory that was never written."""

import copy

import psutil
import pytest

from tests.hosts.pytorch.finding_lines import findings, marked, summary

torch = pytest.importorskip("torch")
nn = torch.nn

MODELS = {
    "convolution": lambda: (nn.Sequential(nn.Conv1d(4, 4, 3, groups=4), nn.BatchNorm1d(4)), (2, 4, 9)),
    "transformer": lambda: (nn.TransformerEncoderLayer(8, 2, 16, dropout=0), (5, 2, 8)),
    "lstm": lambda: (nn.LSTM(4, 3), (5, 2, 4)),
    "gru": lambda: (nn.GRU(4, 3), (5, 2, 4)),
    "rms norm": lambda: (nn.RMSNorm(8), (5, 8)),
}  # fmt: skip


def outputs_and_gradients(model, x):
    y = model(x)
    y = y[0] if isinstance(y, tuple) else y
    y.sin().sum().backward()
    return [y, *(each.grad for each in model.parameters()), *model.buffers()]


@pytest.mark.parametrize("name", MODELS)
def test_models_give_what_they_give_on_the_cpu(name, clean):
    model, shape = MODELS[name]()
    x = torch.randn(shape)
    on_gpu = outputs_and_gradients(copy.deepcopy(model).cuda(), x.cuda())
    assert all(each.is_cuda for each in on_gpu)
    expected = outputs_and_gradients(model, x)
    torch.testing.assert_close(on_gpu, expected, check_device=False, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("options", [{}, {"fused": True}, {"capturable": True}])
def test_an_optimizer_takes_the_cpus_step(options, clean):
    steps = []
    for device in ("cuda", "cpu"):
        x = torch.tensor([1.0, -2.0], device=device, requires_grad=True)
        optimizer = torch.optim.AdamW([x], 0.1, **(options if device == "cuda" else {}))
        x.square().sum().backward()
        optimizer.step()
        steps.append(x.tolist())
    assert steps[0] == pytest.approx(steps[1])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_sums_are_rounded_once(dtype, clean):
    rows = 4096
    x = torch.randn(rows, 8, device="cuda", dtype=dtype)
    norm = nn.LayerNorm(8, device="cuda", dtype=dtype)
    norm(x).sum().backward()
    table = nn.Embedding(1, 1, device="cuda", dtype=dtype)
    table(torch.zeros(rows, dtype=torch.long, device="cuda")).sum().backward()
    assert norm.bias.grad.tolist() == [rows] * 8 and table.weight.grad.item() == rows
    results = torch.native_layer_norm(x, [8], None, None, 1e-5)
    assert [each.dtype for each in results] == [dtype, torch.float32, torch.float32]
    assert x.softmax(0, torch.float32).sum(0).tolist() == pytest.approx([1] * 8, abs=1e-5)
    wide = torch.mm(x.T, x, out_dtype=torch.float32)
    torch.testing.assert_close(wide, x.float().T @ x.float())


def test_a_loss_under_autocast_has_a_half_precision_gradient(clean):
    logits = torch.zeros(1, 2, device="cuda", dtype=torch.float16, requires_grad=True)
    with torch.autocast("cuda"):
        logits.log_softmax(1)[0, 0].backward()
    assert logits.grad.tolist() == [[0.5, -0.5]]


def test_a_softmax_of_a_long_row_is_as_exact_as_a_tree_sum(clean):
    x = torch.randn(2, 100_000)
    gradients = []
    for logits in (x.cuda().requires_grad_(), x.double().requires_grad_()):
        (0.1 * logits.log_softmax(1)).sum().backward()
        gradients.append(logits.grad.cpu().float())
    torch.testing.assert_close(*gradients, rtol=2e-6, atol=2e-7)


def test_an_out_of_another_shape_is_resized(clean):
    x = torch.ones(3, 2, device="cuda", dtype=torch.float16)
    out = x.new_empty(0)
    assert torch.add(x, 1, out=out) is out and out.tolist() == [[2, 2]] * 3
    assert torch.sum(x, 0, out=out.resize_(0)).tolist() == [3, 3]
    assert x.resize_(4, 2)[:3].tolist() == [[1, 1]] * 3


def test_a_repeated_operator_sees_each_change_of_its_input(clean):
    x = torch.ones(1 << 19, device="cuda")
    totals = [x.sum() for _ in range(4)]
    totals[2].zero_()
    totals.append(x.sum())
    x[0] = 3
    totals += [x.sum(), x.sum(), x.sum(), x[1:].sum(), x[:-1].sum()]
    assert [int(each) - len(x) for each in totals] == [0, 0, -len(x), 0, 0, 2, 2, 2, -1, 1]


def padded():
    """Two rows of ones, and two that were never written."""
    x = torch.empty(4, 4, device="cuda")
    x[:2] = 1
    return x


def on_gpu(*values):
    return torch.tensor(values, device="cuda")


HARMLESS = {
    "a slice": lambda: padded()[:2],
    "arithmetic, then a slice": lambda: (2 * padded()).exp()[:2],
    "sums of rows": lambda: padded().sum(1)[:2],
    "a product": lambda: (padded() @ torch.ones(4, 4, device="cuda"))[:2],
    "a norm": lambda: torch.layer_norm(padded().half(), [4])[:2],
    "where": lambda: torch.where(on_gpu([True], [True], [False], [False]), padded(), 0),
    "masked_fill": lambda: padded().masked_fill_(on_gpu([False], [False], [True], [True]), 0),
    "indices": lambda: padded()[on_gpu(1, 0)],
    "index_put": lambda: padded().index_put_([on_gpu(2, 3)], on_gpu(5.0)),
    "index_copy": lambda: padded().index_copy_(0, on_gpu(2, 3), padded()[:2]),
    "scatter": lambda: padded()[2].scatter_(0, on_gpu(0, 1, 2, 3), 7),
    "indexed by itself": lambda: (
        x := torch.empty(2, dtype=torch.long, device="cuda"),
        x[0].fill_(1),
        x[1].fill_(0),
        x[x],
    )[-1],
    "gather": lambda: padded().bool().T.gather(1, on_gpu([1], [0])),
    "cat": lambda: torch.cat([torch.empty(2, device="cuda"), on_gpu(1.0)])[2:],
    "beta of 0": lambda: torch.addmm(padded()[2:, :2], padded()[:2], padded()[:2].T, beta=0),
    "a triangle": lambda: padded().triu(2),
    "a column": lambda: torch.empty(3, 3, device="cuda")[:, 1].fill_(2),
    "a running maximum": lambda: padded().cummax(1).indices[:2],
    "integers": lambda: padded().long().amax(1)[:2],
}


@pytest.mark.parametrize("name", HARMLESS)
def test_unwritten_elements_that_no_answer_depends_on_are_no_finding(name, clean):
    assert HARMLESS[name]().cpu().isfinite().all()


HARMFUL = {
    "arithmetic": lambda: torch.empty(2, device="cuda") + 1,
    "sums of columns": lambda: padded().sum(0),
    "a maximum of integers": lambda: padded().long().max(),
    "a comparison": lambda: torch.allclose(padded(), padded()),
    "equal": lambda: torch.equal(padded(), padded() + 1),
    "item": lambda: padded()[3, 0].item(),
    "a flag": lambda: torch.empty(2, dtype=torch.bool, device="cuda").any(),
    "an index": lambda: padded()[torch.empty(1, dtype=torch.long, device="cuda")],
    "a shape": lambda: padded().nonzero(),
    "gathered": lambda: padded()[on_gpu(0, 3)].sum(),
    "a row that no index names": lambda: padded().index_put_([on_gpu(2)], on_gpu(5.0)).sum(),
    "stored by index": lambda: on_gpu(1.0, 1.0).index_copy_(0, on_gpu(0), padded()[3, :1]).sum(),
    "accumulated by index": lambda: padded().index_put_([on_gpu(2, 3)], on_gpu(5.0), True).cpu(),
    "accumulation": lambda: torch.empty(2, device="cuda").index_add_(0, on_gpu(0), on_gpu(1.0)),
    "a gap": lambda: torch.empty(3, 3, device="cuda")[:, 1].fill_(2)._base.sum(),
    "growth": lambda: on_gpu(1.0).resize_(2).sum(),
    "from the host": lambda: torch.empty(3).cuda().sum(),
    "from pinned memory": lambda: torch.empty(3, pin_memory=True).cuda().sum(),
    "a copy": lambda: padded()[2:].cpu(),
}


@pytest.mark.parametrize("name", HARMFUL)
def test_an_answer_that_depends_on_unwritten_elements_is_an_error(name, reports):
    HARMFUL[name]()
    assert summary(reports) == [("error", "uninitialized")]


def test_indexing_a_large_empty_tensor_costs_only_the_rows_that_are_used(clean):
    cache = torch.empty(1 << 22, 256, device="cuda")  # 4 GiB
    before = psutil.Process().memory_info().rss
    cache[on_gpu(5, 1 << 21)] = 2
    assert cache[on_gpu(1 << 21)].sum() == 512
    assert psutil.Process().memory_info().rss - before < 1 << 28


def test_a_finding_names_where_the_elements_were_allocated_computed_with_and_used(reports):
    x = torch.empty(4, device="cuda")  # allocated
    x[0] = 1
    y = x.half() * 2  # computed
    z = y + 1
    z.cpu()  # used
    (finding,) = findings(reports)
    assert (finding.severity, marked(finding)) == ("error", ["computed", "used", "allocated"])


def test_padding_reaches_the_host_as_the_pattern_with_a_warning(reports):
    assert padded().cpu().isnan().any(1).tolist() == [False, False, True, True]
    assert summary(reports) == [("warning", "uninitialized")]
