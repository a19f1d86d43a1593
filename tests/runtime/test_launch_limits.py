"""What a GPU refuses is refused, and residency follows occupancy."""

import numpy as np
import pytest
from numba import cuda, float32, float64

import redlab
from redlab.errors import LaunchError, PtxError
from tests.support import load

KIB = 1024
# 120 registers are live at once.
HUNGRY = ".reg .f64 d<60>;" + "".join(
    [f"ld.volatile.f64 d{i}, [a+{8 * i}];" for i in range(60)]
    + [f"st.volatile.f64 [a+{8 * i}], d{i};" for i in range(60)]
)
FIRST_THREAD_ONLY = "mov.u32 r, %tid.x; mov.u32 s, %ctaid.x; or.b32 r, r, s; setp.ne.u32 q, r, 0;"
WAIT_FOR_ALL_BLOCKS = """mov.u32 r, %tid.x; setp.ne.u32 q, r, 0; @q bra END; red.add.u32 [a], 1;
    L: ld.relaxed.gpu.u32 r, [a]; mov.u32 s, %nctaid.x; setp.lt.u32 q, r, s; @q bra L;"""
NEVER_HUNGRY = f"ld.relaxed.gpu.u32 r, [a+4]; setp.eq.u32 q, r, 0; @q bra END; {HUNGRY}"


def text_of(body="", directives="", outside="", target="sm_90", version="9.0", extra=""):
    return f""".version {version}
        .target {target}
        .address_size 64
        {outside}
        .visible .entry k(.param .u64 p{extra}) {directives} {{
        .reg .b32 r, s; .reg .b64 a; .reg .pred q; ld.param.u64 a, [p];
        {body}
        END: ret; }}"""


def check(text, grid=1, block=1, assemble=True, more=(), **options):
    kernel = load(text, "k", assemble)
    return redlab.check(kernel, grid, block, (np.zeros(60), *more), **options)


def shared(*sizes):
    return "".join(
        f".shared .align 4 .b8 t{i}[{size}]; st.volatile.shared.u32 [t{i}], 1;"
        for i, size in enumerate(sizes)
    )


@pytest.mark.parametrize("assemble", [True, False])
@pytest.mark.parametrize(
    ("make", "limit", "problem"),
    [
        (lambda n: text_of(shared(n - 8, 4, 4)), 48 * KIB, "static shared memory.* 48 KiB"),
        (lambda n: text_of(f".shared .b8 unused[{n}];"), 48 * KIB, "static shared memory"),
        (
            lambda n: text_of(shared(KIB) + "call f;", "", f".func f() {{{shared(n - KIB)}}}"),
            48 * KIB,
            "static shared memory",
        ),
        (lambda n: text_of(shared(n), target="sm_90a"), 227 * KIB, "static shared.* 227 KiB"),
        (
            lambda n: text_of(outside=f".const .b8 x[{n - 16}]; .const .b8 y[16];"),
            64 * KIB,
            "constant memory.* 64 KiB",
        ),
    ],
)
def test_static_memory_up_to_its_limit(make, limit, problem, assemble):
    check(make(limit), assemble=assemble).require_clean()
    with pytest.raises(PtxError, match=problem):
        check(make(limit + 4), assemble=assemble)


@pytest.mark.parametrize("assemble", [True, False])
@pytest.mark.parametrize(("version", "limit"), [("8.0", 4352), ("8.1", 32764)])
def test_parameters_up_to_their_limit(version, limit, assemble):
    def launch(size):
        text = text_of(version=version, extra=f", .param .b8 struct[{size - 8}]")
        return check(text, assemble=assemble, more=[bytes(size - 8)])

    launch(limit).require_clean()
    with pytest.raises(PtxError, match=f"parameters; the limit is {limit:,}"):
        launch(limit + 1)


def test_a_loaded_kernel_may_have_opted_in_to_dynamic_shared_memory():
    check(text_of(shared(KIB)), shared_bytes=226 * KIB).require_clean()
    with pytest.raises(LaunchError, match="227 KiB"):
        check(text_of(shared(KIB)), shared_bytes=226 * KIB + 1)


def test_numba_never_opts_in():
    @cuda.jit
    def kernel(x):
        tile = cuda.shared.array(256, float32)
        tile[cuda.threadIdx.x] = 1
        cuda.syncthreads()
        x[0] = tile[0]

    x = np.zeros(1, np.float32)
    with pytest.raises(LaunchError, match="1,024 bytes of static and 48,129 of dynamic.*opt-in"):
        redlab.check(kernel, 1, 1, (x,), shared_bytes=47 * KIB + 1)
    assert x[0] == 0
    redlab.check(kernel, 1, 1, (x,), shared_bytes=47 * KIB).require_clean()


def test_static_shared_memory_of_numba():
    @cuda.jit
    def kernel(x):
        tile = cuda.shared.array(16384, float32)
        tile[cuda.threadIdx.x] = 1
        cuda.syncthreads()
        x[0] = tile[0]

    with pytest.raises(PtxError, match="65,536 bytes of static shared memory"):
        redlab.check(kernel, 1, 1, (np.zeros(1, np.float32),))


def test_a_block_whose_registers_do_not_fit_is_refused():
    text = text_of(f"{FIRST_THREAD_ONLY} @q ret; {HUNGRY}")
    check(text, block=512).require_clean()
    with pytest.raises(LaunchError, match=r"uses 12\d registers a thread.*at most 512 threads"):
        check(text, block=513)
    check(text, block=1024, assemble=False).require_clean()


@pytest.mark.parametrize(
    "directives", [".maxnreg 64", ".maxntid 1024", ".reqntid 1024", ".maxntid 1024 .minnctapersm 2"]
)
def test_directives_limit_the_registers(directives):
    text = text_of(f"{FIRST_THREAD_ONLY} @q ret; {HUNGRY}", directives)
    report = check(text, block=1024)
    assert report.verdict == "clean" and report.resources["spill_store_bytes"] > 0


@pytest.mark.parametrize("linkage", ["", ".visible", ".weak"])
def test_a_callee_counts_as_in_a_whole_program(linkage):
    callee = f"{linkage} .func f(.reg .b64 a) {{ {HUNGRY} ret; }}"
    body = f"{FIRST_THREAD_ONLY} @q ret; call f, (a);"
    check(text_of(body, "", callee), block=512).require_clean()
    check(text_of(body, ".maxntid 1024", callee), block=1024).require_clean()
    with pytest.raises(LaunchError, match="registers"):
        check(text_of(body, "", callee), block=1024)


def test_numbas_register_limit_lets_a_larger_block_launch():
    def hungry(x, rounds):
        a = cuda.local.array(48, float64)
        for i in range(48):
            a[i] = x[cuda.grid(1)] + i
        for _ in range(rounds):
            for i in range(48):
                a[i] = a[i] * a[47 - i] + 1
        for i in range(48):
            x[cuda.grid(1)] += a[i]

    x = np.zeros(1024)
    with pytest.raises(LaunchError, match="registers"):
        redlab.check(cuda.jit(hungry), 1, 1024, (x, 1))
    assert not x.any()
    redlab.check(cuda.jit(hungry, max_registers=64), 1, 1024, (x, 1)).require_clean()


def test_nvrtcs_register_limit_lets_a_larger_block_launch():
    source = """__global__ void k(volatile double *x) {
        if (threadIdx.x) return;
        double d[60];
        for (int i = 0; i < 60; ++i) d[i] = x[i];
        for (int i = 0; i < 60; ++i) x[i] = d[i];
    }"""
    with pytest.raises(LaunchError, match="registers"):
        redlab.check(redlab.compile_cuda(source), 1, 1024, (np.zeros(60),))
    limited = redlab.compile_cuda(source, options=["--maxrregcount=64"])
    redlab.check(limited, 1, 1024, (np.zeros(60),)).require_clean()


@pytest.mark.parametrize(
    ("directives", "block", "problem"),
    [(".reqntid 8, 4", 32, r"needs block \(8, 4, 1\)"), (".maxntid 8, 4", 33, "launch bound")],
)
def test_a_block_outside_the_launch_bounds_is_refused(directives, block, problem):
    check(text_of("", directives), block=(8, 4), assemble=False).require_clean()
    with pytest.raises(LaunchError, match=problem):
        check(text_of("", directives), block=block, assemble=False)


@pytest.mark.parametrize(
    ("tail", "block", "shared_bytes", "each"),
    [("", 1024, 0, 2), ("", 32, 48 * KIB, 4), (NEVER_HUNGRY, 256, 0, 2)],
    ids=["threads", "shared memory", "registers"],
)
def test_blocks_that_wait_for_each_other_must_all_be_resident(tail, block, shared_bytes, each):
    text = text_of(WAIT_FOR_ALL_BLOCKS + tail)
    check(text, 132 * each, block, shared_bytes=shared_bytes).require_clean()
    assert check(text, 132 * each + 1, block, shared_bytes=shared_bytes).kinds == ["hang"]


def test_a_cooperative_grid_must_fit():
    @cuda.jit
    def with_numba(x):
        cuda.cg.this_grid().sync()

    with_cuda = redlab.compile_cuda(
        "#include <cooperative_groups.h>\n"
        "__global__ void k(int *x) { cooperative_groups::this_grid().sync(); }"
    )
    for kernel in (with_numba, with_cuda):
        args = (np.zeros(1, np.int32),)
        redlab.check(kernel, 132 * 4, 32, args, shared_bytes=48 * KIB).require_clean()
        with pytest.raises(LaunchError, match="cooperative launch.*528 blocks"):
            redlab.check(kernel, 132 * 4 + 1, 32, args, shared_bytes=48 * KIB)


@pytest.mark.parametrize(
    ("directives", "grid", "cluster", "blocks"),
    [
        (".reqnctapercluster 2", 2, None, (2, 1, 1)),
        (".reqnctapercluster 2", 2, (2, 1), (2, 1, 1)),
        (".reqnctapercluster 1, 2, 2 .explicitcluster", (1, 2, 2), None, (1, 2, 2)),
        (".explicitcluster", 4, 4, (4, 1, 1)),
        (".reqntid 1 .reqnctapercluster 2 .blocksareclusters", 1, None, (2, 1, 1)),
    ],
)
def test_a_cluster_comes_from_the_kernel_or_the_launch(directives, grid, cluster, blocks):
    report = check(text_of("red.cluster.add.u32 [a], 1;", directives), grid, cluster=cluster)
    assert (report.verdict, report.grid) == ("clean", blocks)


@pytest.mark.parametrize(
    ("directives", "options", "problem"),
    [
        (".explicitcluster", {}, "must be launched in clusters"),
        (".reqnctapercluster 2", {"cluster": 4}, "needs cluster"),
        (".maxclusterrank 2", {"cluster": 4}, "from 1 to 2 blocks"),
        ("", {"cluster": 3}, "no multiple"),
        ("", {"cluster": (4, 8)}, "to 16 blocks"),
        ("", {"cluster": 2, "gpu": "a100"}, "has no clusters"),
    ],
)
def test_a_cluster_that_the_gpu_would_refuse(directives, options, problem):
    with pytest.raises(LaunchError, match=problem):
        check(text_of("", directives, target="sm_90" if directives else "sm_80"), 4, **options)


@pytest.mark.parametrize(
    ("cluster", "grid", "problem"),
    [("2", 3, "no multiple"), ("1, 2", 4, "no multiple"), ("32", 32, "to 16 blocks")],
)
def test_a_grid_that_clusters_cannot_fill_is_refused(cluster, grid, problem):
    with pytest.raises(LaunchError, match=problem):
        check(text_of("", f".reqnctapercluster {cluster}"), grid)


def test_a_cluster_of_one_block_needs_nothing():
    kernel = redlab.compile_cuda(
        """#include <cooperative_groups.h>
        __global__ void __cluster_dims__(1, 1, 1) k(int *x) {
            using cluster = cooperative_groups::cluster_group;
            x[__clusterIdx().x] = 10 * cluster::num_blocks() + cluster::block_rank();
        }"""
    )
    x = np.zeros(3, np.int32)
    redlab.check(kernel, 3, 1, (x,)).require_clean()
    assert x.tolist() == [10] * 3
    check(text_of("", ".maxclusterrank 4"), 3).require_clean()
