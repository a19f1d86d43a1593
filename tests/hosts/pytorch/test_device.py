"""What PyTorch says and does with the emulated GPU, and that it is gone afterwards."""

import copy
import io
import subprocess
import sys
import threading

import pytest

import redlab
from tests.hosts.pytorch.finding_lines import findings

torch = pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("gpu", "capability", "multiprocessors"), [("h100", (9, 0), 132), ("a100", (8, 0), 108)]
)
def test_the_device_is_that_of_the_block(gpu, capability, multiprocessors):
    with redlab.checking(gpu=gpu):
        assert torch.cuda.is_available() and torch.cuda.device_count() == 1
        assert torch.accelerator.current_accelerator().type == "cuda"
        assert torch.cuda.get_device_capability() == capability
        assert torch.cuda.get_device_properties("cuda").multi_processor_count == multiprocessors


def test_all_is_as_before_after_a_block():
    homes = torch._C, torch.cuda, torch.cuda.graphs, torch.autograd, torch.Tensor, torch.version
    with redlab.checking():  # which may import modules
        torch.ones(2, device="cuda", requires_grad=True).sum().backward()
    before = [dict(vars(home)) for home in homes]
    with redlab.checking():
        kept = torch.ones(2, device="cuda")
    assert [dict(vars(home)) for home in homes] == before
    assert not (torch.cuda.is_available() or torch.accelerator.is_available())
    for use in (lambda: torch.ones(1, device="cuda"), torch.ones(1).cuda, torch.ones(1).pin_memory):
        with pytest.raises((AssertionError, RuntimeError)):
            use()
    assert (kept + 1).tolist() == [2, 2]
    with redlab.checking():
        assert (kept + torch.ones(2, device="cuda")).is_cuda


def test_checking_imports_neither_pytorch_nor_cupy():
    code = "import redlab, sys\nwith redlab.checking(): print({'torch', 'cupy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_a_child_process_has_the_gpu_too(reports):
    code = "import torch; torch.empty(3, device='cuda').sum()"
    subprocess.run([sys.executable, "-c", code], check=True)
    redlab.hosts.reporting.collect_from_children()
    assert [finding.kind for finding in findings(reports)] == ["uninitialized"]


def test_tensors_move_and_are_saved(clean):
    x = torch.arange(6.0).view(2, 3).cuda()
    file = io.BytesIO()
    torch.save(x, file)
    file.seek(0)
    copies = torch.load(file), copy.deepcopy(x), x.T.half().cpu().T.to(x), torch.from_dlpack(x)
    for other in (*copies, torch.cuda.FloatTensor(x.tolist())):
        torch.testing.assert_close(other, x)
    assert x.device == torch.device("cuda", 0) and isinstance(x, torch.cuda.FloatTensor)
    assert repr(x[0]) == "tensor([0., 1., 2.], device='cuda:0')"


@pytest.mark.parametrize(
    ("mix", "message"),
    [
        (lambda gpu, cpu: gpu + cpu, "same device"),
        (lambda gpu, cpu: cpu * gpu[0], "same device"),
        (lambda gpu, cpu: torch.cat([gpu, cpu]), "same device"),
        (lambda gpu, cpu: torch.sum(gpu, 0, out=cpu[0]), "same device"),
        (lambda gpu, cpu: cpu[gpu.long()], "indices should be"),
        (lambda gpu, cpu: gpu.numpy(), "Use Tensor.cpu"),
        (lambda gpu, cpu: gpu.cuda(1), "invalid device ordinal"),
        (lambda gpu, cpu: gpu.normal_(generator=torch.Generator()), "'cuda' device type"),
        (lambda gpu, cpu: gpu.set_(cpu.untyped_storage()), "different device"),
        (lambda gpu, cpu: gpu.half() @ gpu, "same dtype"),
        (lambda gpu, cpu: gpu.new_empty(1 << 38), "CUDA out of memory"),
    ],
)
def test_what_a_gpu_refuses_raises(mix, message, clean):
    with pytest.raises((RuntimeError, TypeError), match=message):
        mix(torch.ones(2, device="cuda"), torch.ones(2))


def test_a_cpu_number_and_cpu_indices_may_join_cuda_tensors(clean):
    x = torch.arange(3, device="cuda") + torch.tensor(10)
    assert x[torch.tensor([2, 0])].tolist() == [12, 10]


def test_a_seed_gives_the_numbers_that_gpus_have_printed(clean):
    """Public notebooks that ran on an A100 and on others show these."""
    torch.manual_seed(0)
    expected = [-0.9247, -0.4253, -2.6438, 0.1452, -0.1209, -0.5797, -0.6229, -0.3284, -1.0745]
    assert torch.randn(9, device="cuda").tolist() == pytest.approx(expected, abs=1e-4)
    torch.manual_seed(0)
    expected = [0.3990, 0.5167, 0.0249, 0.9401]
    assert torch.rand(4, device="cuda").tolist() == pytest.approx(expected, abs=1e-4)


def test_generators_keep_their_own_state():
    torch.manual_seed(5)
    with redlab.checking():
        on_cpu = torch.get_rng_state()
        own = torch.Generator("cuda").manual_seed(5)
        first = torch.randperm(50, device="cuda")
        assert torch.equal(first, torch.randperm(50, device="cuda", generator=own))
        state = torch.cuda.get_rng_state()
        dropped = torch.dropout(first.float(), 0.5, True)
        assert not torch.equal(dropped, torch.dropout(first.float(), 0.5, True))
        torch.cuda.set_rng_state(state)
        assert torch.equal(dropped, torch.dropout(first.float(), 0.5, True))
        assert torch.equal(on_cpu, torch.get_rng_state())
        many = torch.randint(3, 7, (2_000_000,), device="cuda").bincount()[3:]
        assert many.tolist() == pytest.approx([500_000] * 4, rel=0.01)


def test_autocast_has_cudas_rules(clean):
    x = torch.ones(4, 4, device="cuda")
    with torch.autocast("cuda"):
        y = x @ x
        results = y, torch.layer_norm(y, [4]), y.softmax(0), y.sum(), x.cpu() @ x.cpu()
    assert [each.dtype for each in results] == [torch.float16] + [torch.float32] * 4


def test_a_custom_operator_gets_its_cuda_kernel_and_its_gradient(clean):
    @torch.library.custom_op("tests::twice", mutates_args=(), device_types="cuda")
    def twice(x: torch.Tensor) -> torch.Tensor:
        return 2 * x

    twice.register_autograd(lambda context, upstream: 2 * upstream)
    x = torch.ones(2, device="cuda", requires_grad=True)
    worker = threading.Thread(target=lambda: twice(x).sum().backward())
    worker.start()
    worker.join()
    assert x.grad.is_cuda and x.grad.tolist() == [2, 2]
    with pytest.raises(NotImplementedError):
        twice(torch.ones(2))


def test_memory_is_counted(clean):
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    torch.zeros(1000, device="cuda")
    assert torch.cuda.max_memory_allocated() == before + 4000
    assert torch.cuda.memory_allocated() == before and "CUDA" in torch.cuda.memory_summary()


@pytest.mark.parametrize(
    "use",
    [
        lambda: torch.eye(2, device="cuda").to_sparse(),
        lambda: torch.batch_norm_stats(torch.ones(2, 2, device="cuda"), 1e-5),
        lambda: torch.cuda.CUDAGraph().debug_dump("graph.dot"),
        lambda: torch.cuda.Event(external=True),
        lambda: torch.cuda.memory_snapshot(),
    ],
)
def test_what_is_lacking_leaves_the_run_incomplete_even_if_caught(use, reports):
    for _ in range(2):
        with pytest.raises(NotImplementedError, match="the checker lacks"):
            use()
    assert [report.verdict for report in reports] == ["incomplete"]
    assert [finding.kind for finding in findings(reports)] == ["unsupported"]


ASKS_TWICE = """
import torch
for _ in range(2):
    print(torch.cuda.is_available(), torch.ones(1).item())
torch.ones(1, device="cuda")
"""


def test_an_unknown_release_gets_one_message_and_is_incomplete(tmp_path):
    older = "import torch; torch.__version__ = '1.0.0'\n"
    command = older + "import redlab.cli, sys; sys.exit(redlab.cli.main(['run', sys.argv[1]]))"
    (tmp_path / "script.py").write_text(ASKS_TWICE)
    words = [sys.executable, "-c", command, tmp_path / "script.py"]
    done = subprocess.run(words, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (3, "False 1.0\n" * 2)
    message = "warning[unsupported]: redlab cannot give torch a GPU: this is its release 1.0.0"
    assert done.stderr.count("warning[") == done.stderr.count(message) == 1


@pytest.mark.parametrize(
    ("compiler", "message"),
    [("/missing/g++", "needs a C\\+\\+ compiler"), ("false", "cannot build")],
)
def test_a_backend_that_cannot_be_built_says_why(compiler, message, tmp_path, monkeypatch):
    from redlab.hosts.torch import backend

    monkeypatch.setenv("NVCC_CCBIN", compiler)
    with pytest.raises(redlab.RedlabError, match=message):
        backend._compile(tmp_path / "backend.so")
