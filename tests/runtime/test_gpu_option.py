"""`gpu=` picks the limits, the residency, the compile target and the device that Numba sees."""

from pathlib import Path

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.cli import main
from redlab.errors import LaunchError, PtxError, RedlabError
from redlab.model.gpus import GPUS
from redlab.model.launch import launch_shape
from redlab.model.options import parse_options
from redlab.runtime.launching import bind
from tests.runtime.test_launch_limits import KIB, WAIT_FOR_ALL_BLOCKS, check, text_of

SM_80 = text_of(target="sm_80")


@cuda.jit
def fill(x):
    x[cuda.threadIdx.x] = 1


@pytest.mark.parametrize("typed", ["h100-pcie", " H100 PCIe", "h100_pcie", GPUS["h100-pcie"]])
def test_a_name_as_people_type_it(typed):
    assert parse_options({"gpu": typed}).gpu.multiprocessors == 114


@pytest.mark.parametrize("typed", ["v100", "", 90, ["a100"]])
def test_an_unknown_gpu_lists_the_known_ones(typed):
    with pytest.raises(RedlabError, match="unknown gpu .* t4, a100, .* rtx5090"):
        check(SM_80, gpu=typed)


@pytest.mark.parametrize(
    ("gpu", "resident"), [("h100", 264), ("h100-pcie", 228), ("gh200", 264), ("a100", 108)]
)
def test_only_as_many_blocks_as_fit_can_wait_for_each_other(gpu, resident):
    text = text_of(WAIT_FOR_ALL_BLOCKS, target="sm_80")
    check(text, resident, shared_bytes=100 * KIB, gpu=gpu).require_clean()
    assert check(text, resident + 1, shared_bytes=100 * KIB, gpu=gpu).kinds == ["hang"]


def test_one_kernel_meets_each_gpus_limit_in_turn():
    kernel = redlab.load_ptx(SM_80)
    args = (np.zeros(1),)
    for gpu, blocks in (("h100", 2), ("a100", 1)):
        report = redlab.check(kernel, 1, 1, args, shared_bytes=100 * KIB, gpu=gpu)
        assert report.resources["blocks_per_multiprocessor"] == blocks
    with pytest.raises(LaunchError, match="163 KiB"):
        redlab.check(kernel, 1, 1, args, shared_bytes=164 * KIB, gpu="a100")
    table = redlab.sweep(kernel, [1], lambda *_: args, shared_bytes=164 * KIB, gpu="a100")
    assert list(table.verdict) == ["failed"]


@pytest.mark.parametrize(
    ("target", "able"),
    [
        ("sm_86", "rtx3090 l4 rtx4090 h100 h100-pcie gh200 h200 b200 rtx5090"),
        ("sm_90a", "h100 h100-pcie gh200 h200"),
        ("sm_100", "b200 rtx5090"),
        ("sm_100f", "b200"),
        ("sm_120a", "rtx5090"),
    ],
)
def test_a_gpu_refuses_ptx_that_it_cannot_run(target, able):
    text = text_of(target=target).replace(".version 8.5", ".version 8.8")
    check(text).require_clean()
    for name in GPUS:
        if name in able.split():
            check(text, gpu=name).require_clean()
            continue
        with pytest.raises(
            PtxError, match=f"{target}, which the {name} cannot .* {able.replace(' ', ', ')}$"
        ):
            check(text, gpu=name)


@pytest.mark.parametrize(
    ("target", "gpu", "kib"),
    [("sm_75", "T4", 64), ("sm_75", "RTX 3090", 99), ("sm_75", "rtx_5090", 99),
     ("sm_75", "b200", 227), ("sm_120", None, 99)],
)  # fmt: skip
def test_each_gpu_has_its_own_shared_memory(target, gpu, kib):
    text = f""".version 8.8
        .target {target}
        .address_size 64
        .visible .entry k() {{ ret; }}"""
    options = {"gpu": gpu} if gpu else {}
    redlab.check(redlab.load_ptx(text), 1, 1, (), shared_bytes=kib * KIB, **options).require_clean()
    with pytest.raises(redlab.RedlabError, match="shared"):
        redlab.check(redlab.load_ptx(text), 1, 1, (), shared_bytes=kib * KIB + 1, **options)


@pytest.mark.parametrize("name", GPUS)
def test_numba_and_cuda_run_on_every_gpu(name):
    out = np.zeros(2)
    redlab.check(fill, 1, 2, (out,), gpu=name).require_clean()
    kernel = redlab.compile_cuda("__global__ void k(double *out) { *out = __CUDA_ARCH__; }")
    redlab.check(kernel, 1, 1, (out,), gpu=name).require_clean()
    assert out[0] == 10 * GPUS[name].architecture


def test_mlir_is_retargeted_for_an_older_gpu(mlir_opt):
    kernel = redlab.compile_mlir("""func.func @main(%out: memref<1xi32>) {
        %one = arith.constant 1 : index
        gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
                   threads(%x, %y, %z) in (%g = %one, %h = %one, %i = %one) {
          %seven = arith.constant 7 : i32
          memref.store %seven, %out[%x] : memref<1xi32>
          gpu.terminator
        }
        return }""")
    out = np.zeros(1, "i4")
    assert (redlab.check(kernel, 1, 1, (out,), gpu="t4").verdict, out[0]) == ("clean", 7)


@pytest.mark.parametrize("name", GPUS)
def test_each_gpu_gets_an_estimate(name):
    estimate = redlab.estimate(fill, 1, 2, (np.zeros(2),), gpu=name)
    assert estimate.gpu == name and estimate.seconds > 0


def test_numba_compiles_for_the_gpu():
    for name, target in (("a100", "sm_80"), ("h100", "sm_90")):
        kernel, _ = bind(fill, (np.zeros(2),), GPUS[name], shape=launch_shape(1, 1, 0))
        assert kernel.module.target == target
        redlab.check(fill, 1, 2, (np.zeros(2),), gpu=name).require_clean()


def test_the_emulated_device_is_the_innermost_blocks():
    with redlab.checking() as reports:
        x = cuda.device_array(2)
        fill[1, 1](x)
        with redlab.checking(gpu="a100"):
            device = cuda.get_current_device()
            assert (device.compute_capability, device.MULTIPROCESSOR_COUNT) == ((8, 0), 108)
            fill[1, 2](x)
            assert ".target sm_80" in fill.inspect_asm(fill.signatures[0])
        assert cuda.gpus.current.MULTIPROCESSOR_COUNT == 132
        assert x.copy_to_host().tolist() == [1, 1]
    assert [report.verdict for report in reports] == ["clean", "clean"]


def test_the_command_line_flag(tmp_path, capsys):
    path = tmp_path / "kernel.ptx"
    path.write_text(text_of())
    assert main(["check", str(path), "-a", "f32[1]", "--gpu", "gh200"]) == 0
    assert main(["check", str(path), "-a", "f32[1]", "--gpu", "a100"]) == 2
    assert "a100 cannot run" in capsys.readouterr().err


def test_the_docs_state_each_gpus_figures():
    rows = (Path(__file__).parents[2] / "docs" / "reference" / "limits.md").read_text().splitlines()
    for gpu in GPUS.values():
        (row,) = (row for row in rows if row.startswith(f"| `{gpu.name}`"))
        assert row.endswith(
            f"| sm_{gpu.architecture} | {gpu.multiprocessors}"
            f" | {gpu.multiprocessor_shared_bytes >> 10} KiB | {gpu.max_shared_bytes >> 10} KiB"
            f" | {gpu.memory_bytes >> 30} GiB |"
        )
