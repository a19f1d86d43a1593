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
    with pytest.raises(RedlabError, match="unknown gpu .* h100, h100-pcie, gh200, a100"):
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


def test_only_an_older_gpu_refuses_newer_ptx():
    check(text_of(target="sm_100"), gpu="gh200").require_clean()
    with pytest.raises(PtxError, match="sm_90, which the a100 cannot run"):
        check(text_of(), gpu="a100")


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
