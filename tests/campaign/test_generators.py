import ctypes
import dataclasses
import functools
import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from redlab import RedlabError
from redlab.campaign import run_campaign, shrink_all, through_c, through_fortran, triage
from redlab.campaign.generators import GENERATORS, CampaignCompiler, choose_compiler
from redlab.campaign.loop_specs import LoopSpec
from redlab.campaign.openmp_specs import CONSTRUCTS, DTYPES, OpenMPSpec
from redlab.campaign.results import read_results
from redlab.campaign.specs import Spec
from redlab.campaign.trials import try_spec
from redlab.cli import main
from redlab.errors import CompileError

STORED = Path(__file__).parents[1] / "data" / "stored"


def drawn(generator, count=300):
    return [GENERATORS[generator].generate(0, index) for index in range(count)]


def campaign_of(specs, generator, monkeypatch):
    monkeypatch.setattr(CampaignCompiler, "generate", lambda self, seed, index: specs[index])
    return run_campaign(len(specs), generator=generator)


def run_command_of(cause):
    command = next(line for line in cause.reproducer.splitlines() if "redlab check" in line)
    return main(["check", str(cause.path), *shlex.split(command.partition("FILE")[2])])


@pytest.mark.parametrize(("version", "generator"), [(1, "gpu"), (2, "scf")])
def test_a_stored_campaign_resumes_with_its_generator(version, generator, mlir_opt, tmp_path):
    header, rows = read_results(STORED / f"campaign-{version}.jsonl")
    for index, row in rows.items():
        spec = json.loads(json.dumps(dataclasses.asdict(GENERATORS[generator].generate(0, index))))
        assert spec.items() <= row.items()
    if choose_compiler("mlir").description != header["compiler"]:
        pytest.skip("another mlir-opt began it")
    path = Path(shutil.copy(STORED / f"campaign-{version}.jsonl", tmp_path))
    before = path.read_text()
    assert len(run_campaign(4, results=path, generator=generator)) == 4
    assert path.read_text().removeprefix(before).startswith('{"index": 3,')
    with pytest.raises(RedlabError, match=f"with generator {generator}, not rocdl"):
        run_campaign(4, results=path, generator="rocdl")


@pytest.mark.parametrize(("generator", "version"), [("gpu", 1), (" SCF ", 2)])
def test_the_generator_gpu_writes_version_1_and_the_others_version_2(
    generator, version, mlir_opt, tmp_path
):
    run_campaign(1, results=tmp_path / "results", generator=generator)
    assert read_results(tmp_path / "results")[0]["version"] == version


def test_a_generator_gets_only_a_compiler_that_it_can_use(mlir_opt, tmp_path, monkeypatch):
    assert choose_compiler(Path(mlir_opt), "scf").tool == mlir_opt
    with pytest.raises(RedlabError, match="did you mean 'fortran'"):
        run_campaign(1, generator="fortrann")
    with pytest.raises(CompileError, match="scf cannot use the compiler numba"):
        run_campaign(1, compiler="numba", generator="scf")
    monkeypatch.setenv("REDLAB_MLIR_OPT", str(tmp_path))
    assert choose_compiler("auto").tool is None
    with pytest.raises(CompileError, match="no mlir-opt"):
        run_campaign(1, generator="scf")


def test_causes_of_one_symptom_are_told_apart(mlir_opt, tmp_path, monkeypatch):
    specs = [
        LoopSpec(op="max", step=2, rows=2, trips=9),
        LoopSpec(has_initial_value=True, start=1, trips=2),
        LoopSpec(has_initial_value=True, dtype="float32", trips=20),
        LoopSpec(mapping="rows of threads", rows=2, trips=2),
        LoopSpec(mapping="blocks", trips=2),
    ]
    table = campaign_of(specs, "scf", monkeypatch)
    assert list(table.correct) == [True, False, False, False, False]
    assert list(triage.symptoms(table).kernels) == [1, 3]
    race, mixed, dropped = sorted(shrink_all(table, tmp_path), key=lambda cause: cause.name)
    assert (dropped.kernels, dropped.smallest) == (2, LoopSpec(has_initial_value=True))
    assert (
        mixed.name == "scf.parallel: wrong answer with no error, with a mapping to rows of threads"
    )
    assert run_command_of(race) == 1


def test_a_loop_that_the_pass_leaves_is_refused(mlir_opt):
    trial = try_spec(LoopSpec(mapping="sequential"), choose_compiler("mlir", "scf"))
    assert trial.verdict == "refused" and "left the loops" in trial.causes[0]


def test_rocdl_is_right_only_for_powers_of_two(mlir_opt):
    amd = choose_compiler("mlir", "rocdl")
    spec = functools.partial(Spec, "block", "sum", "int32", placement="once")
    assert try_spec(spec(block=(8, 2, 1)), amd).causes == ()
    assert try_spec(spec(block=(3, 1, 1)), amd).causes == (
        "all_reduce: wrong answer with no error",
    )


@pytest.mark.parametrize("generator", ["c", "fortran"])
def test_openmp_kernels_cover_every_type_construct_rank_and_operator(generator):
    specs = drawn(generator)
    assert {spec.dtype for spec in specs} == set(DTYPES)
    assert {spec.construct for spec in specs} == set(CONSTRUCTS)
    assert {len(spec.shape) for spec in specs} == {0, 1, 2, 3}
    assert len({spec.op for spec in specs}) == 9
    assert any(spec.teams > 1024 for spec in specs)
    assert all(simpler.is_valid for spec in specs for simpler in spec.simpler())


def test_no_order_of_an_openmp_reduction_rounds_or_overflows():
    for spec in drawn("c"):
        x = spec.inputs()
        if spec.op in ("sum", "prod") and x.dtype.kind != "c":
            largest = getattr(np, spec.op)(np.abs(x.astype(float)), axis=1).max()
            limits = np.finfo(x.dtype) if x.dtype.kind == "f" else np.iinfo(x.dtype)
            assert largest <= (2 ** (limits.nmant + 1) if x.dtype.kind == "f" else limits.max)


@pytest.mark.parametrize(("generator", "count"), [("c", 12), ("fortran", 8)])
def test_the_host_agrees_with_numpy(generator, count, openmp_compilers, tmp_path):
    """Without OpenMP the directives are comments, so this tests the generator and not LLVM."""
    tool = choose_compiler("auto", generator).tool
    language = {"c": through_c, "fortran": through_fortran}[generator]
    specs = drawn(generator, count)
    names = [f"kernel{number}" for number in range(count)]
    for name, spec in zip(names, specs, strict=True):
        text = re.sub(r"(void|subroutine) reduction", rf"\1 {name}", language.source(spec))
        (tmp_path / f"{name}{language.SUFFIX}").write_text(text)
    files = [name + language.SUFFIX for name in names]
    subprocess.run([tool, "-O1", "-fPIC", "-c", *files], cwd=tmp_path, check=True)
    objects = [f"{name}.o" for name in names]
    subprocess.run(["cc", "-shared", *objects, "-o", "all.so"], cwd=tmp_path, check=True)
    library = ctypes.CDLL(str(tmp_path / "all.so"))
    for name, spec in zip(names, specs, strict=True):
        values = spec.inputs()
        counter = np.zeros(1, "i8")
        n = ctypes.c_int(spec.iterations)
        x = values[:, 1:].T.copy()
        total = values[:, 0].copy()
        arrays = [ctypes.c_void_p(array.ctypes.data) for array in (x, total, counter)]
        if generator == "c":
            library[name](n, *arrays)
        else:
            library[f"{name}_"](ctypes.byref(n), *arrays)
        np.testing.assert_array_equal(total, spec.answers(values), str(spec))
        assert counter == spec.iterations * spec.has_counter


def test_a_c_campaign_finds_and_shrinks_clangs_bugs(openmp_compilers, tmp_path, monkeypatch):
    specs = [
        OpenMPSpec(dtype="float16", teams=3, threads=33),
        OpenMPSpec(shape=(3,), storage="struct", teams=5, threads=7),
        OpenMPSpec(op="all", dtype="bool", shape=(2,)),
    ]
    table = campaign_of(specs, "c", monkeypatch)
    assert [symptom for (symptom,) in table.causes] == [
        "OpenMP: wrong answer with no error",
        "OpenMP: misaligned in reduction_buffer",
        "OpenMP: refused (Invalid record)",
    ]
    (misaligned,) = shrink_all(table[1:2], tmp_path)
    assert (misaligned.smallest.teams, misaligned.smallest.threads) == (2, 1)
    assert run_command_of(misaligned) == 1
    number, quoted = re.search(r"line (\d+) +(#pragma.*)", misaligned.reproducer).groups()
    assert misaligned.reproducer.splitlines()[int(number) - 1] == quoted


def test_a_fortran_kernel_is_clean_with_3_teams_and_races_with_1025(openmp_compilers):
    flang = choose_compiler("auto", "fortran")
    spec = OpenMPSpec(op="max", dtype="float64", has_counter=True, teams=3, threads=37)
    assert (try_spec(spec, flang).causes, try_spec(spec, flang).correct) == ((), True)
    assert try_spec(dataclasses.replace(spec, teams=1025, threads=1), flang).causes == (
        "OpenMP: race between read and write in reduction_buffer",
    )
