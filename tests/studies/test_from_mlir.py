"""The committed output of real compilers, and the tests of a reader's build."""

import os
import runpy
import subprocess
from dataclasses import astuple
from pathlib import Path

import pytest

from redlab.compilers.builds import Build, find_build
from redlab.errors import CompileError
from redlab.studies.all_reduce import compiled as all_reduce
from redlab.studies.atomics_by_destination import compiled as openacc
from redlab.studies.shared import recorded
from redlab.studies.subgroup_reduce import compiled as subgroup_reduce
from redlab.studies.subgroup_reduce.forms import SubgroupReduce, cluster_results

BUILD = runpy.run_path(str(recorded.FOLDER / "build.py"))


def recorded_build(path, file):
    build = find_build(path)
    if build.version != recorded.version_of(file):
        pytest.skip(f"the output is {recorded.version_of(file)}'s, not {build.version}'s")
    return build


@pytest.fixture
def llvm22(mlir_opt):
    return recorded_build(mlir_opt, "block_sum_22")


@pytest.fixture
def llvm24():
    wheel = Path(os.environ.get("REDLAB_WHEELS", "build/wheels"), "flydsl-0.5.0")
    if not wheel.is_dir():
        pytest.skip("run `make wheels` first")
    return recorded_build(wheel, "block_sum_24")


def assert_committed(files):
    assert files == {name: (recorded.FOLDER / "output" / name).read_text() for name in files}


def patched(build, before=lambda mlir: mlir, after=lambda output: output):
    """A stand-in for a later build: a real one, with its input or its output changed."""

    class Patched(Build):
        def run_passes(self, mlir, passes):
            return after(build.run_passes(before(mlir), passes))

    return Patched(*astuple(build))


def subtracting(output):
    return output.replace("add.rn.f32", "sub.rn.f32")


@pytest.mark.parametrize("part", ["all_reduce_files", "openacc_files"])
def test_the_output_is_the_compilers(part, llvm22, llvm24):
    assert_committed(BUILD[part](llvm22, llvm24))


def test_the_subgroup_output_is_the_compilers(llvm22):
    by_name = recorded.record("subgroup_refusals")["lowered by"]
    lowerings = {r: by_name[subgroup_reduce.name_of(r)] for r in subgroup_reduce.all_requests()}
    assert_committed(BUILD["subgroup_ptx"](llvm22, lowerings))
    sample = list(lowerings)[::6]  # each refusal takes a run of mlir-opt
    found = [BUILD["lowering_of"](llvm22, request) for request in sample]
    assert found == [lowerings[request] for request in sample]
    assert set(found) == {"unaided", "patterns", "nothing"}


@pytest.mark.parametrize("name", ["llvm22", "llvm24"])
def test_the_refusal_is_the_compilers(name, request):
    build = request.getfixturevalue(name)
    said = subgroup_reduce.refusal_by(build, SubgroupReduce(dtype="float32"))
    assert said and said == subgroup_reduce.refusals()[build.version]


@pytest.mark.parametrize("op", ["sum", "min", "max", "and", "or", "xor"])
def test_a_recorded_redux_is_right_and_half_a_warp_would_not_be(op):
    case = subgroup_reduce.compiled(SubgroupReduce(op), with_patterns=False)
    x, _ = case.arguments((1, 1, 1), (32, 1, 1))
    assert not case.is_right(x, cluster_results(x, op, size=16, stride=1))
    outcome = case.run(32)
    assert outcome.holds and outcome.report.counters["redux"] == 1


def test_the_guard_cures_the_store_in_a_loop_and_leaves_the_race():
    def findings(is_edited):
        outcome = all_reduce.in_a_loop(is_edited=is_edited).run(all_reduce.LOOP_THREADS)
        assert (outcome.got[-1] == outcome.wanted[-1]).all()  # no round follows the last
        return {(finding.kind, finding.severity) for finding in outcome.report.findings}

    # The warning is for lane 1's store of the total to the slot that lane 0 has read.
    assert findings(is_edited=False) == {("race", "error"), ("race", "warning")}
    assert findings(is_edited=True) == {("race", "error")}


def test_a_build_is_tested_for_the_all_reduce_bug(llvm22):
    def guard(mlir):
        lowered = llvm22.run_passes(mlir, "test-gpu-rewrite")
        awk = ["awk", "-f", recorded.FOLDER / "guard_store.awk"]
        return subprocess.check_output(awk, input=lowered, text=True)

    assert all_reduce.probe(llvm22) == (
        True,
        "lanes store different totals at 26 of 32 warp counts.",
    )
    assert all_reduce.probe(patched(llvm22, guard))[0] is False
    with pytest.raises(CompileError, match="wrong answer"):
        all_reduce.probe(patched(llvm22, guard, subtracting))


def test_a_build_is_tested_for_the_missing_lowering(llvm22):
    def expand(mlir):
        return llvm22.run_passes(mlir, "test-gpu-subgroup-reduce-lowering{expand-to-shuffles}")

    assert subgroup_reduce.probe(llvm22)[0] is True
    assert subgroup_reduce.probe(patched(llvm22, expand))[0] is False
    with pytest.raises(CompileError, match="wrong answer"):
        subgroup_reduce.probe(patched(llvm22, expand, subtracting))
    with pytest.raises(CompileError, match="refused its input"):  # a syntax error is not the bug
        subgroup_reduce.probe(patched(llvm22, lambda mlir: mlir.replace("uniform", "even")))


def test_a_build_is_tested_for_the_plain_combine(llvm24):
    def name_blocks(mlir):
        return mlir.replace("[thread_x]", "[block_x, thread_x]")

    has_bug, seen = openacc.probe(llvm24)
    assert has_bug and "races" in seen and "not yet implemented" in seen
    assert openacc.probe(patched(llvm24, name_blocks))[0] is False


def test_a_build_without_the_pass_cannot_be_tested(llvm22):
    with pytest.raises(CompileError, match="acc"):
        openacc.probe(llvm22)


def test_a_pass_that_does_nothing_is_not_a_fix(tmp_path):
    class Idle(Build):
        def run_passes(self, mlir, passes):
            return mlir

    with pytest.raises(CompileError, match="left the reduction as it was"):
        openacc.probe(Idle(tmp_path))
