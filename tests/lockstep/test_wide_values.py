"""128-bit registers, and vectors of 32 bytes."""

import numpy as np
import pytest

import redlab
from tests.support import found, kernel_text, load

WIDE = ".reg .b128 %q<4>; mad.wide.u32 %rd1, %t, 32, %a; mad.wide.u32 %rd2, %t, 32, %c;"


def run(body, block=32, grid=1, outside="", **options):
    """Run a body that the assembler accepts, with a thread's own 32 bytes at %rd1 and at %rd2."""
    text = kernel_text(WIDE + body, outside).replace("8.5", "8.8").replace("sm_90", "sm_100")
    a = np.arange(256, dtype=np.uint32).reshape(32, 8)
    c = np.zeros((32, 8), np.uint32)
    return redlab.check(load(text, "k", assemble=True), grid, block, (a, c), **options), a, c


SWAP = """.func (.reg .b128 out) swap(.reg .b128 in) {
    .reg .b64 x, y; mov.b128 {x, y}, in; mov.b128 out, {y, x}; ret; }"""
EIGHT = "{%r0, %r1, %r2, %r3, %r4, %r5, %r6, %r7}"
LOAD = "ld.global.b128 %q0, [%rd1];"
STORE = "st.global.b128 [%rd2], %q1;"


@pytest.mark.parametrize(
    ("body", "columns"),
    [
        (f"{LOAD} mov.b128 %q1, %q0; {STORE}", [0, 1, 2, 3]),
        (
            f"{LOAD} mov.b128 {{%rd3, %rd4}}, %q0; mov.b128 %q1, {{%rd4, %rd3}}; {STORE}",
            [2, 3, 0, 1],
        ),
        (
            f"{LOAD} mov.b128 {{%r0, %r1, _, %r3}}, %q0; mov.b128 %q1, {{%r3, %r0, %r1, %r0}}; {STORE}",
            [3, 0, 1, 0],
        ),
        (f"{LOAD} call (%q1), swap, (%q0); {STORE}", [2, 3, 0, 1]),
        (f"ld.acquire.gpu.b128 %q1, [%rd1+16]; {STORE}", [4, 5, 6, 7]),
        (
            f"ld.global.v8.b32 {EIGHT}, [%rd1];"
            " st.global.v8.b32 [%rd2], {%r7, %r6, %r5, %r4, %r3, %r2, %r1, %r0};",
            [7, 6, 5, 4, 3, 2, 1, 0],
        ),
        (
            "ld.global.v4.b64 {%rd3, _, _, %rd4}, [%rd1]; st.global.v4.b64 [%rd2], {%rd4, %rd3, _, _};",
            [6, 7, 0, 1],
        ),
    ],
)
def test_values_move_whole(body, columns):
    report, a, c = run(body, outside=SWAP)
    assert found(report) == []
    np.testing.assert_array_equal(c[:, : len(columns)], a[:, columns])
    assert not c[:, len(columns) :].any()


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("ld.global.b128 %q0, [%a+8];", "misaligned"),
        (f"ld.global.v8.b32 {EIGHT}, [%a+16];", "misaligned"),
        (f"mov.b128 %q1, {{%rd1, %rd3}}; {STORE}", "uninitialized"),
        (f"{LOAD} atom.global.exch.b128 %q1, [%c+8], %q0;", "misaligned"),
        (f"{LOAD} atom.global.exch.b128 %q1, [%c+1024], %q0;", "out-of-bounds"),
        (f"{LOAD} atom.shared.cas.b128 %q1, [tile], %q0, %q0;", "uninitialized"),
        (f"{LOAD} atom.global.exch.b128 %q1, [%c], %q0; st.global.u32 [%c+12], 1;", "race"),
    ],
)
def test_a_fault_in_a_wide_access_is_an_error(body, kind):
    assert found(run(body)[0]) == [(kind, "error")]


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_an_exchange_never_tears(seed):
    body = f"{LOAD} atom.global.exch.b128 %q1, [%c+16], %q0; {STORE}"
    report, a, c = run(body, seed=seed)
    assert found(report) == []
    assert sorted([*c[:, :4].tolist(), c[0, 4:].tolist()]) == [[0] * 4, *a[:, :4].tolist()]


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("lower_step", [0, 1])
def test_a_compare_and_swap_compares_both_halves(seed, lower_step):
    body = f"""ld.global.b128 %q0, [%c];
        again: mov.b128 {{%rd3, %rd4}}, %q0; add.u64 %rd5, %rd3, {lower_step}; add.u64 %rd6, %rd4, 3;
        mov.b128 %q1, {{%rd5, %rd6}}; atom.global.cas.b128 %q0, [%c], %q0, %q1;
        mov.b128 {{%rd5, %rd6}}, %q0; setp.ne.u64 %p1, %rd5, %rd3; setp.ne.or.u64 %p1, %rd6, %rd4, %p1;
        @%p1 bra again;"""
    report, _, c = run(body, block=64, grid=2, seed=seed)
    assert (found(report), c[0, :4].tolist()) == ([], [128 * lower_step, 0, 3 * 128, 0])


def test_cuda_swaps_a_struct_of_16_bytes():
    source = """struct alignas(16) Pair { long long a, b; };
        __global__ void add(Pair *p) {
          Pair old = *p, seen;
          do { seen = old; old = atomicCAS(p, seen, Pair{seen.a + 1, seen.b + 2}); }
          while (old.a != seen.a || old.b != seen.b);
        }"""
    pair = np.zeros(2, np.int64)
    report = redlab.check(redlab.compile_cuda(source), 2, 64, (pair,), seed=1)
    assert (found(report), pair.tolist()) == ([], [128, 256])
