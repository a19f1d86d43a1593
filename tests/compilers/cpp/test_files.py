"""Whole files: the compilers' options, their messages, the cache, and the names of entries."""

import os
import pickle

import numpy as np
import pytest

import redlab
from redlab._support import disk_cache
from redlab.compilers.c_language.cpp_declarations import kernels_in
from redlab.compilers.c_language.library_headers import is_library_header
from redlab.compilers.cpp import nvcc, nvrtc
from redlab.errors import CompileError, RedlabError
from redlab.runtime.installation import examine

STORE = "__global__ void k(int *out) { *out = VALUE; }\n"
HOST = "int main() { k<<<1, 1>>>(nullptr); }\n"


def stored(kernel, **options):
    out = np.zeros(1, np.int32)
    redlab.check(kernel, 1, 1, (out,), **options).require_clean()
    return out[0]


@pytest.fixture
def compilations(monkeypatch, tmp_path):
    """The requests that reach a compiler, with an empty cache."""
    requests = []
    real = nvrtc.compile_to_ptx
    monkeypatch.setattr(nvrtc, "compile_to_ptx", lambda r: requests.append(r) or real(r))
    monkeypatch.setenv("REDLAB_CACHE_DIR", str(tmp_path / "cache"))
    return requests


@pytest.mark.parametrize("host", ["", HOST], ids=["nvrtc", "nvcc"])
def test_odd_paths_and_options_arrive_as_they_are(tmp_path, monkeypatch, host):
    folder = tmp_path / "dé jà, $(touch ran) 'x' #1"
    (folder / "inc").mkdir(parents=True)
    (folder / "inc" / "far.h").write_text("#define FAR 100\n")
    (folder / "near.h").write_text("#define NEAR 20\n")
    (folder / "first.h").write_text("__device__ int add(int a, int b) { return a + b; }\n")
    text = f'#include "near.h"\n#include <far.h>\n{STORE}{host}'
    (folder / "k.cu").write_text(text, "utf-16")
    monkeypatch.chdir(folder)
    options = ["-I", "inc", '-DVALUE=add(FAR, NEAR + sizeof("$a\'"))', "-include", "first.h"]
    kernel = redlab.compile_cuda("k.cu", options=options)
    assert stored(kernel) == 124
    (site,) = redlab.check(kernel, 1, 1, (None,)).findings[0].sites
    assert (site.file, site.line, site.source) == (str(folder / "k.cu"), 3, STORE.strip())


def test_options_may_be_one_string_and_malformed_ones_are_refused():
    assert (
        stored(redlab.compile_cuda(STORE, options="-D VALUE=1 -UVALUE --define-macro=VALUE=3")) == 3
    )
    for options, message in [
        (["-I"], "needs a value"),
        ("-D'", "cannot read"),
        ([7], "cannot read"),
    ]:
        with pytest.raises(RedlabError, match=message):
            redlab.compile_cuda(STORE, options=options)


def test_an_option_that_only_nvrtc_has_works_and_keeps_its_diagnostics():
    source = "int value() { return VALUE; }\n__global__ void k(int *out) { *out = value(); }"
    assert stored(redlab.compile_cuda(source, options=["-default-device", "-DVALUE=2"])) == 2
    with pytest.raises(CompileError, match='"VALUE" is undefined'):
        redlab.compile_cuda(source, options=["-default-device"])


def test_a_launch_compiles_for_its_gpu():
    kernel = redlab.compile_cuda(STORE, options=["-DVALUE=__CUDA_ARCH__"])
    kernel = pickle.loads(pickle.dumps(kernel))
    assert [stored(kernel, gpu=gpu) for gpu in ("a100", "h100", "gh200")] == [800, 900, 900]
    pinned = redlab.compile_cuda(STORE, options=["-DVALUE=__CUDA_ARCH__", "-arch=compute_75"])
    assert stored(pinned, gpu="a100") == 750
    only_ampere = f"#if __CUDA_ARCH__ == 800\n#define VALUE 1\n#endif\n{STORE}"
    assert stored(redlab.compile_cuda(only_ampere, gpu="a100"), gpu="a100") == 1


def test_device_code_needs_no_nvcc_and_no_host_compiler(monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(nvcc, "subprocess", None)
    assert stored(redlab.compile_cuda(STORE, options=["-DVALUE=41"])) == 41
    with pytest.raises(CompileError, match="this takes nvcc.*apt install g[+][+]"):
        redlab.compile_cuda(STORE + HOST, options=["-DVALUE=41"])


def test_an_nvcc_on_the_path_does_not_hide_a_missing_install(monkeypatch, tmp_path):
    (tmp_path / "nvcc").write_text("#!/bin/sh\n")
    (tmp_path / "nvcc").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(nvcc, "_installed_nvcc", lambda: None)
    with pytest.raises(CompileError, match="pip install .*nvidia-cuda-nvcc==13"):
        redlab.compile_cuda("#include <stdio.h>\n")
    assert "pip install" in next(p for p in examine() if p.name == "nvcc" and not p.is_found).detail
    monkeypatch.setenv("REDLAB_NVCC", "nvcc")
    with pytest.raises(CompileError, match="wrote no PTX"):
        redlab.compile_cuda("#include <stdio.h>\n")
    assert "does not answer" in next(p for p in examine() if p.name == "nvcc").detail


@pytest.mark.parametrize("variable", ["REDLAB_NVCC", "NVCC_CCBIN"])
def test_a_chosen_compiler_that_is_missing_is_blamed_on_its_variable(monkeypatch, variable):
    monkeypatch.setenv(variable, "no-such-compiler")
    with pytest.raises(CompileError, match=f"help: .*{variable}"):
        redlab.compile_cuda("#include <stdio.h>\n")


def test_doctor_finds_both_compilers():
    found = {part.name for part in examine() if part.is_found}
    assert found >= {"NVRTC", "nvcc", "host C++"}


@pytest.mark.parametrize(
    ("header", "advice"),
    [
        ("cusolver_future.h", r"pip install 'cuda-toolkit\[cusolver\]==13"),
        ("torch/extension.h", "with -I; it comes with PyTorch .* there is no folder /absent"),
    ],
)
def test_a_missing_header_gets_advice_on_where_to_find_it(header, advice):
    with pytest.raises(CompileError, match=f"(?s)kernel.cu:1:.*help: .*{advice}"):
        redlab.compile_cuda(f"#include <{header}>\n", options=["-I/absent"])


def test_the_cache_goes_by_content(tmp_path, compilations):
    early = tmp_path / "early"
    late = tmp_path / "late"
    early.mkdir()
    late.mkdir()
    (tmp_path / "outer.h").write_text("#include <inner.h>\n")
    (late / "inner.h").write_text("#define VALUE 1\n")
    (tmp_path / "k.cu").write_text(f'#include "outer.h"\n{STORE}')

    def run():
        kernel = redlab.compile_cuda(tmp_path / "k.cu", options=[f"-I{early}", f"-I{late}"])
        return stored(kernel), len(compilations)

    assert run() == (1, 1)
    os.utime(late / "inner.h", (0, 0))
    assert run() == (1, 1)
    (late / "inner.h").write_text("#define VALUE 2\n")
    os.utime(late / "inner.h", (0, 0))
    assert run() == (2, 2)
    (early / "inner.h").write_text("#define VALUE 3\n")
    assert run() == (3, 3)
    (disk_cache.folder() / "cache.db").write_bytes(b"damaged" * 100)
    assert [run(), run()] == [(3, 4), (3, 4)]


@pytest.mark.parametrize(("host", "count"), [("", 3), (HOST, 2)], ids=["nvrtc", "nvcc"])
def test_a_header_that_a_macro_names(tmp_path, compilations, host, count):
    folder = tmp_path / "a $b #c"
    folder.mkdir()
    text = f'#define HEADER "value.h"\n#include HEADER\n{STORE}{host}'
    for value in (1, 1, 2):
        (folder / "value.h").write_text(f"#define VALUE {value}\n")
        assert stored(redlab.compile_cuda(text, options=["-I", folder])) == value
    assert len(compilations) == count


def test_compiling_needs_no_cache(monkeypatch):
    monkeypatch.setattr(disk_cache, "writable_cache_folder", lambda name: None)
    assert stored(redlab.compile_cuda(STORE, options=["-DVALUE=9"])) == 9


NAMED = """
__global__ void k(int *top) { *top = 1; }
namespace a::b {
__global__ void k(int *nested) { *nested = 2; }
__global__ void twice(int *ints) { *ints = 3; }
__global__ void twice(unsigned *words) { *words = 4; }
namespace {
template <class T, unsigned N = 6> __global__ void t(T *typed) { *typed = N; }
template __global__ void t<int, 5>(int *);
}
}
template <int N> __global__ void both(int *first) { *first = N; }
template <int N> __global__ void both(int *second, int) { *second = -N; }
"""


@pytest.mark.parametrize(
    ("entry", "value", "parameter"),
    [
        ("k", 1, "top"),
        ("::k", 1, "top"),
        ("b::k", 2, "nested"),
        ("_ZN1a1b1kEPi", 2, "nested"),
        ("twice(int *)", 3, "ints"),
        ("void a::b::twice(unsigned*)", 4, "words"),
        ("t", 5, "typed"),
        ("t<int>", 6, "typed"),
        ("b::t<int,7>", 7, "typed"),
        ("both<8>(int*)", 8, "first"),
    ],
)
def test_an_entry_may_leave_out_whatever_is_not_needed_to_choose_it(entry, value, parameter):
    kernel = redlab.compile_cuda(NAMED, entry)
    assert (stored(kernel), kernel.parameter_names) == (value, (parameter,))


def test_every_listed_name_chooses_its_entry():
    text = redlab.compile_cuda(NAMED, "k").ptx
    with pytest.raises(RedlabError) as refusal:
        redlab.load_ptx(text)
    names = str(refusal.value).split("\n  ")[1:]
    values = {name: stored(redlab.load_ptx(text, name)) for name in names}
    assert values == {
        "k": 1,
        "a::b::k": 2,
        "a::b::twice(int*)": 3,
        "a::b::twice(unsigned int*)": 4,
        "a::b::t<int, 5u>": 5,
    }
    assert stored(redlab.load_ptx(text, "t<int,5>")) == 5


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("both", "no entry named 'both'.*template.*\n  both<int N>"),
        ("twice", r"several entries named 'twice'; choose one of: a::b::twice\(int\*\), a::b::tw"),
        ("t<flot>", 'cannot instantiate t<flot>: identifier "flot" is undefined'),
    ],
)
def test_an_ambiguous_or_impossible_entry_is_refused_with_the_reason(entry, message):
    with pytest.raises(RedlabError, match=f"(?s){message}"):
        redlab.compile_cuda(NAMED, entry)


def test_a_librarys_kernels_are_chosen_only_by_name():
    source = f"namespace cub {{ __global__ void EmptyKernel() {{}} }}\nstatic {STORE}"
    assert stored(redlab.compile_cuda(source, options="-DVALUE=5")) == 5
    assert (
        redlab.compile_cuda(source, "EmptyKernel", options="-DVALUE=5").name == "cub::EmptyKernel"
    )


def test_a_declaration_is_found_among_macros_comments_and_attributes():
    (found,) = kernels_in("""
    #define OPEN namespace hidden {
    extern "C" { __global__ void declared(int); }  // __global__ void gone(int x) {}
    namespace n { const char *s = "}";
    template <class T, int N = (8 >> 1)> static __global__ BOUNDS(N) void __launch_bounds__(1 << 5)
    k(Pair<T, int> p, float (*rows)[4], unsigned int, T *__restrict__ q, int last[] /* , x */) {}
    }""")
    assert str(found) == "n::k<class T, int N = (8 >> 1)>"
    assert found.parameters == ("p", "rows", "", "q", "last")


@pytest.mark.parametrize(
    "folder",
    [
        "/usr/local/cuda-12.4/bin/../targets/x86_64-linux/include",
        "/usr/include",
        r"C:\\Program Files\\NVIDIA GPU Computing Toolkit\\CUDA\\v12.6\\include",
    ],
)
def test_ptx_from_another_machine_points_at_the_users_line(tmp_path, folder):
    (tmp_path / "k.cu").write_text(
        "__global__ void k(int *counts) {\n  atomicAdd(counts + 4, 1);\n}"
    )
    text = redlab.compile_cuda(tmp_path / "k.cu").ptx.replace(str(tmp_path), "/home/me/project")
    # NVRTC has atomicAdd built in, so give it the line that nvcc does.
    inlined = ".loc 9 112 3, function_name $L__info_string0, inlined_at 1 2 3\n\tatom."
    text = text.replace("atom.", f".loc 1 2 3\n\t{inlined}")
    (tmp_path / "k.ptx").write_text(f'{text}\n.file 9 "{folder}/device_atomic_functions.hpp"\n')
    report = redlab.check(redlab.load_ptx(tmp_path / "k.ptx"), 1, 1, (np.zeros(4, np.int32),))
    (site,) = report.findings[0].sites
    assert (site.file, site.line) == ("/home/me/project/k.cu", 2)
    assert site.source == "atomicAdd(counts + 4, 1);" and "counts[4]" in site.note


def test_only_the_toolkits_own_headers_count_as_library_headers():
    theirs = ["cuda_bf16.hpp", "cuda/atomic", "cuda/std/detail/x.h", "c++/12/bits/stl_algobase.h"]
    theirs += ["cccl/cub/util_ptx.cuh", "cooperative_groups/details/sync.h", "crt/mma.hpp"]
    ours = ["cuda_utils.h", "cuda/kernels.cuh", "flashinfer/mma.cuh", "cubic/block/x.cuh"]
    assert [n for n in theirs + ours if is_library_header(f"/opt/x/include/{n}")] == theirs


def test_a_debug_build_points_at_the_line_that_calls_cuda():
    source = "#include <stdio.h>\n__global__ void k(int *x) {\n  atomicAdd(x + 1, 1);\n}"
    kernel = redlab.compile_cuda(source, options=["-G"])
    (site,) = redlab.check(kernel, 1, 1, (np.zeros(1, np.int32),)).findings[0].sites
    assert (site.file, site.line) == ("kernel.cu", 3)
