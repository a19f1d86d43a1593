import numpy as np
import pytest

import redlab
from redlab.studies.subgroup_reduce import compiled
from redlab.studies.subgroup_reduce.forms import SubgroupReduce

MEMREFS = """gpu.module @m {
  gpu.func @k(%in: memref<?xf32, strided<[?], offset: ?>>, %out: memref<2x4xf32>, %row: index) kernel {
    %t = gpu.thread_id x
    %v = memref.load %in[%t] : memref<?xf32, strided<[?], offset: ?>>
    %e = math.exp %v : f32
    memref.store %e, %out[%row, %t] : memref<2x4xf32>
    gpu.return
  }
}"""


def test_a_kernel_takes_memrefs_and_calls_libdevice(mlir_opt):
    kernel = redlab.compile_mlir(MEMREFS)
    x = np.arange(10, dtype="f4")
    out = np.zeros((2, 4), "f4")
    redlab.check(kernel, 1, 4, (x[::2], out, 1)).require_clean()
    np.testing.assert_allclose(out[1], np.exp(x[:8:2]), rtol=1e-6)
    (finding,) = redlab.check(kernel, 1, 5, (x, out, 1)).findings
    assert (finding.variable, finding.sites[0].line) == ("out", 6)
    with pytest.raises(redlab.RedlabError, match="out must be a memref<2x4xf32>"):
        redlab.check(kernel, 1, 4, (x, out.astype("f8"), 1))


def test_a_refusal_has_the_diagnostic_and_a_pipeline_can_cure_it(mlir_opt, tmp_path):
    path = tmp_path / "subgroup_shuffle.mlir"
    path.write_text(compiled.source(SubgroupReduce(dtype="float32"), SubgroupReduce(dtype="int8")))
    with pytest.raises(redlab.RedlabError, match=r"subgroup_shuffle.mlir:\d+.*failed to legalize"):
        redlab.compile_mlir(path, "add_f32")
    pipeline = "--test-gpu-subgroup-reduce-lowering=expand-to-shuffles --convert-vector-to-llvm"
    x = np.ones((1024, 1), "f4")
    out = np.zeros_like(x)
    redlab.check(
        redlab.compile_mlir(path, "add_f32", pipeline=pipeline), 1, 32, (x, out)
    ).require_clean()
    assert (out[:32] == 32).all()


def test_a_missing_compiler_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("REDLAB_MLIR_OPT", str(tmp_path / "none"))
    with pytest.raises(redlab.RedlabError, match="apt install mlir-22-tools"):
        redlab.compile_mlir(MEMREFS)


LAUNCHES = """\
func.func @scale(%out: memref<32xf32>, %in: memref<?xf32>, %unused: index, %factor: f32) {
  %one = arith.constant 1 : index
  %threads = arith.constant 32 : index
  %two = arith.constant 2.0 : f32
  %sums = memref.alloc() : memref<1xf32>
  gpu.launch blocks(%i, %j, %k) in (%gi = %one, %gj = %one, %gk = %one)
             threads(%x, %y, %z) in (%nx = %threads, %ny = %one, %nz = %one) {
    %value = memref.load %in[%x] : memref<?xf32>
    %scaled = arith.mulf %value, %factor : f32
    %result = arith.addf %scaled, %two : f32
    memref.store %result, %out[%x] : memref<32xf32>
    gpu.terminator
  }
  gpu.launch blocks(%i, %j, %k) in (%gi = %one, %gj = %one, %gk = %one)
             threads(%x, %y, %z) in (%nx = %threads, %ny = %one, %nz = %one) {
    %value = memref.load %out[%x] : memref<32xf32>
    memref.store %value, %sums[%i] : memref<1xf32>
    gpu.terminator
  }
  return
}"""


@pytest.mark.parametrize("pipeline", [None, "canonicalize", "gpu.module(convert-gpu-to-nvvm)"])
def test_a_launch_takes_its_values_in_the_order_of_their_definitions(mlir_opt, pipeline):
    kernel = redlab.compile_mlir(LAUNCHES, "scale:6", pipeline=pipeline)
    assert repr(kernel).endswith(" takes out, in, factor>")
    out = np.zeros(32, "f4")
    redlab.check(kernel, 1, 32, (out, np.ones(32, "f4"), 3)).require_clean()
    assert (out == 5).all()
    (finding,) = redlab.check(kernel, 1, 33, (out, np.ones(33, "f4"), 3)).findings
    assert (finding.variable, finding.sites[0].line) == ("out", 11)
    with pytest.raises(redlab.RedlabError, match="takes 3 arguments, not 1: out, in, factor"):
        redlab.check(kernel, 1, 32, (out,))


@pytest.mark.parametrize("entry", [14, "scale:14", "scale_kernel_0"])
def test_a_launch_is_chosen_by_its_line_or_its_outlined_name(mlir_opt, entry):
    kernel = redlab.compile_mlir(LAUNCHES, entry)
    report = redlab.check(kernel, 1, 32, (np.arange(32, dtype="f4"), np.zeros(1, "f4")))
    assert (report.kinds, report.findings[0].variable) == (["store-conflict"], "sums")


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (None, "several entries; choose one of: scale:6, scale:14"),
        ("7", "no entry named '7'"),
        (1.5, "entry must be"),
    ],
)
def test_an_entry_must_name_exactly_one_launch(mlir_opt, entry, message):
    with pytest.raises(redlab.RedlabError, match=message):
        redlab.compile_mlir(LAUNCHES, entry)


@pytest.mark.parametrize(
    "pipeline",
    [
        "gpu-launch-sink-index-computations,gpu-kernel-outlining",
        "--gpu-launch-sink-index-computations --gpu-lower-to-nvvm-pipeline=cubin-format=isa",
    ],
)
def test_a_pipeline_that_outlines_keeps_its_order_and_its_sizes(mlir_opt, pipeline):
    kernel = redlab.compile_mlir(LAUNCHES, 6, pipeline=pipeline)
    assert kernel.parameter_names == ("in", "factor", "out")
    args = np.ones(32, "f4"), 3, np.zeros(32, "f4")
    redlab.check(kernel, 1, 32, args).require_clean()
    assert (args[2] == 5).all()
    with pytest.raises(redlab.RedlabError, match=r"compiled for the grid \(1, 1, 1\), not \(2,"):
        redlab.check(kernel, 2, 32, args)


def test_modules_may_share_a_kernels_name(mlir_opt):
    source = MEMREFS + "\n" + MEMREFS.replace("@m", "@n").replace("f32", "f64")
    with pytest.raises(redlab.RedlabError, match="choose one of: m::k, n::k"):
        redlab.compile_mlir(source)
    out = np.zeros((2, 4))
    redlab.check(redlab.compile_mlir(source, "n::k"), 1, 4, (np.zeros(4), out, 0)).require_clean()
    assert (out[0] == 1).all()


def taking(kind, pipeline=None):
    source = f"gpu.module @m {{ gpu.func @k(%a: {kind}) kernel {{ gpu.return }} }}"
    return redlab.compile_mlir(source, pipeline=pipeline)


@pytest.mark.parametrize(
    ("kind", "right", "wrong", "message"),
    [
        ("memref<2xbf16>", np.zeros(2, "u2"), np.zeros(2, "f2"), "pass bfloat16 of shape"),
        ("memref<?xcomplex<f32>>", np.zeros(2, "c8"), np.zeros(2), "pass complex64"),
        ("memref<?xvector<4xf32>>", np.zeros((2, 4), "f4"), np.zeros(8, "f4"), r"\(any, 4\)"),
        ("memref<2x2xi32>", np.zeros((2, 2), "u4"), np.zeros((2, 2), "i4").T, "C-contiguous"),
        (
            "memref<2x2xf64, strided<[1, 2]>>",
            np.zeros((2, 2)).T,
            np.zeros((2, 2)),
            "stride of 2 elements along axis 0, but its memref's is 1",
        ),
        ("i32", 2**32 - 1, 0.5, "must be int32, not float"),
        ("i1", True, 2, "does not fit"),
        ("index", -1, np.zeros(1), "must be int64, not an array"),
    ],
)
def test_a_value_that_would_be_misread_is_refused(mlir_opt, kind, right, wrong, message):
    kernel = taking(kind)
    redlab.check(kernel, 1, 1, (right,)).require_clean()
    with pytest.raises(redlab.RedlabError, match=message):
        redlab.check(kernel, 1, 1, (wrong,))


def test_a_memref_that_is_a_bare_pointer_keeps_its_type(mlir_opt):
    kernel = taking(
        "memref<4xf32>", "gpu.module(convert-gpu-to-nvvm{use-bare-ptr-memref-call-conv})"
    )
    redlab.check(kernel, 1, 1, (np.zeros(4, "f4"),)).require_clean()
    with pytest.raises(redlab.RedlabError, match="must be a memref<4xf32>, not float64"):
        redlab.check(kernel, 1, 1, (np.zeros(4),))


def test_a_static_offset_leads_to_the_arrays_first_element(mlir_opt):
    kernel = redlab.compile_mlir(MEMREFS.replace("offset: ?", "offset: 3"))
    x = np.arange(4, dtype="f4")
    out = np.zeros((2, 4), "f4")
    redlab.check(kernel, 1, 4, (x, out, 0)).require_clean()
    np.testing.assert_allclose(out[0], np.exp(x), rtol=1e-6)
