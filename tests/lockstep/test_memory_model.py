"""Litmus tests from chapter 8 of the PTX ISA, and the help that a missing fence gets."""

# ruff: noqa: E501 (tables with a kernel a row)

import numpy as np
import pytest

import redlab
from tests.support import found, run

DATA = "st.global.u32 [%c], 7;"
USE = "ld.global.u32 %r9, [%c]; st.global.u32 [%c+4], %r9;"
SET = "st.relaxed.gpu.global.u32 [%a], 1;"
RESET = "st.global.u32 [%a], 0;"
ADD = "atom.global.add.u32 %r1, [%a], 1;"
WIDE_SWAP = (
    "{ .reg .b128 q; mov.u64 %rd1, 1; mov.b128 q, {%rd1, %rd1}; atom.global.exch.b128 q, [%a], q; }"
)
WIDE_WAIT = "{ .reg .b128 q; L: ld.relaxed.gpu.global.b128 q, [%a]; mov.b128 {%rd1, %rd2}, q; setp.eq.u64 %p1, %rd2, 0; @%p1 bra L; }"


def until(value, load="ld.relaxed.gpu", place="%a"):
    """A loop that loads a word until it has this value."""
    return f"{{ L: {load}.global.u32 %r1, [{place}]; setp.ne.u32 %p1, %r1, {value}; @%p1 bra L; }}"


def blocks(*bodies):
    """The report of a launch with one thread for each body, in blocks that run in this order."""
    jumps = [f"setp.eq.u32 %p7, %b, {number}; @%p7 bra B{number};" for number in range(len(bodies))]
    body = "\n".join(jumps + [f"B{number}: {text} ret;" for number, text in enumerate(bodies)])
    return run(body, 1, len(bodies), schedules=1)[0]


# Whether it races, and each block's code
LITMUS = {
    "a release and an acquire": (False, f"{DATA} st.release.gpu.global.u32 [%a], 1;", f"{until(1, 'ld.acquire.gpu')} {USE}"),
    "one-way fences": (False, f"{DATA} fence.release.gpu; {SET}", f"{until(1)} fence.acquire.gpu; {USE}"),
    "one-way fences the wrong way": (True, f"{DATA} fence.acquire.gpu; {SET}", f"{until(1)} fence.release.gpu; {USE}"),
    "a write after a release": (False, f"{DATA} st.release.gpu.global.u32 [%a], 2; st.release.gpu.global.u32 [%a+8], 1; {SET}", f"{until(1, 'ld.acquire.gpu')} {USE}"),
    "a write after a release elsewhere": (True, f"{DATA} st.release.gpu.global.u32 [%a+8], 1; {SET}", f"{until(1, 'ld.acquire.gpu')} {USE}"),
    "data after the release": (True, f"st.release.gpu.global.u32 [%a], 2; {DATA} {SET}", f"{until(1, 'ld.acquire.gpu')} {USE}"),
    "an acquire after a read": (False, f"{DATA} st.release.gpu.global.u32 [%a], 1;", f"{until(1)} st.relaxed.gpu.global.u32 [%a], 3; ld.acquire.gpu.global.u32 %r2, [%a]; {USE}"),
    "an acquire elsewhere after a read": (True, f"{DATA} st.release.gpu.global.u32 [%a], 1;", f"{until(1)} ld.acquire.gpu.global.u32 %r2, [%a+8]; {USE}"),
    "red does not acquire": (True, f"{DATA} membar.gl; {SET}", f"red.global.add.u32 [%a], 1; membar.gl; {USE}"),
    "a relay of atomics": (False, f"{DATA} membar.gl; {SET}", "red.global.add.u32 [%a], 1;", f"{until(2)} membar.gl; {USE}"),
    "a store breaks the relay": (True, f"{DATA} membar.gl; {SET}", "st.relaxed.gpu.global.u32 [%a], 2;", f"{until(2)} membar.gl; {USE}"),
    "resetting a ticket": (False, ADD, "red.global.add.u32 [%a], 1;", f"{ADD} setp.eq.u32 %p1, %r1, 2; @%p1 {RESET}"),
    "resetting a count that was awaited": (False, ADD, ADD, f"{until(2)} {RESET}"),
    "resetting before the last": (True, ADD, f"{ADD} setp.eq.u32 %p1, %r1, 1; @%p1 {RESET}", ADD),
    "resetting without a look": (True, ADD, f"{ADD} {RESET}"),
    "resetting after a store took over": (True, ADD, "st.relaxed.gpu.global.u32 [%a], 5;", f"{until(5)} {RESET}"),
    "observing orders nothing earlier": (True, f"{DATA} {ADD}", f"{until(1)} {USE}"),
    "fences in the order that a missed store forces": (False, f"{DATA} fence.sc.gpu; ld.relaxed.gpu.global.u32 %r0, [%a+4]; add.u32 %r0, %r0, 1; st.relaxed.gpu.global.u32 [%a], %r0;", f"st.relaxed.gpu.global.u32 [%a+4], 1; fence.sc.gpu; {until(1)} {USE}"),
    "a missed store forces no order on fence.acq_rel": (True, f"{DATA} fence.acq_rel.gpu; ld.relaxed.gpu.global.u32 %r0, [%a+4]; add.u32 %r0, %r0, 1; st.relaxed.gpu.global.u32 [%a], %r0;", f"st.relaxed.gpu.global.u32 [%a+4], 1; fence.acq_rel.gpu; {until(1)} {USE}"),
    "fences that merely ran in turn": (True, f"{DATA} fence.sc.gpu;", f"fence.sc.gpu; {USE}"),
    "a vector against its element": (False, "st.relaxed.gpu.global.v2.u32 [%a], {1, 1};", until(1, place="%a+4")),
    "a vector against one wide value": (True, "st.relaxed.gpu.global.v2.u32 [%a], {1, 1};", "ld.relaxed.gpu.global.u64 %rd1, [%a]; st.global.u64 [%c], %rd1;"),
    "a release through a vector's second element": (False, f"{DATA} membar.gl; st.relaxed.gpu.global.v2.u32 [%a], {{1, 1}};", f"{until(1, place='%a+4')} membar.gl; {USE}"),
    "a packed atomic against its half": (False, "red.global.add.noftz.f16x2 [%a], %b;", "mov.b16 %h1, 1; red.global.add.noftz.f16 [%a+2], %h1;"),
    "128-bit atomics": (False, WIDE_SWAP, WIDE_SWAP),
    "a 128-bit atomic against its lower half": (True, WIDE_SWAP, "red.global.add.u64 [%a], 1;"),
    "a 128-bit atomic against its upper half": (True, "red.global.add.u64 [%a+8], 1;", WIDE_SWAP),
    "a 128-bit atomic against a vector": (True, WIDE_SWAP, "st.relaxed.gpu.global.v2.u64 [%a], {1, 1};"),
    "a release through 128 bits": (False, f"{DATA} membar.gl; {WIDE_SWAP}", f"{WIDE_WAIT} membar.gl; {USE}"),
    "a packed atomic against a word": (True, "red.global.add.noftz.f16x2 [%a], %b;", ADD),
}  # fmt: skip


@pytest.mark.parametrize("name", LITMUS)
def test_a_litmus_test_races_only_where_the_isa_says(name):
    races, *bodies = LITMUS[name]
    assert set(found(blocks(*bodies))) == ({("race", "error")} if races else set())


def check(body, grid=2, block=64, **options):
    kernel = redlab.compile_cuda(f"""#include <cooperative_groups.h>
        __global__ void k(int *data, int *flag, int *out) {{
          __shared__ bool is_last;
          volatile int *letter = data;
          int t = threadIdx.x, b = blockIdx.x;
          {body}
        }}""")
    args = tuple(np.zeros(256, "i4") for _ in range(3))
    return redlab.check(kernel, grid, block, args, **options)


def last_block(before, after, first="__syncthreads();", second="__syncthreads();"):
    """Each block stores its data and takes a ticket, and the last reads all the data."""
    return check(f"""if (letter[200]) return;
        data[64 * b + t] = 1; {before} {first}
        if (t == 0) is_last = atomicAdd(flag, 1) == 1;
        {second} {after}
        if (is_last) out[t] = data[t] + data[64 + t];""")


FENCE = "__threadfence();"
NARROW = "__threadfence_block();"


def test_fences_and_signals_may_come_from_different_threads():
    assert last_block(FENCE, FENCE).findings == []


@pytest.mark.parametrize(
    ("before", "after", "advice"),
    [
        ("", FENCE, "the releasing side lacks a fence between (1) and its signal"),
        (FENCE, "", "the acquiring side lacks a fence between seeing the signal and (2)"),
        (NARROW, FENCE, "the releasing side's fence has only block scope"),
        (FENCE, NARROW, "the acquiring side's fence has only block scope"),
    ],
)
def test_the_help_names_the_side_that_lacks_a_fence(before, after, advice):
    assert [finding.help for finding in last_block(before, after).findings] == [advice]


def test_the_help_names_a_missing_barrier():
    (finding,) = last_block(FENCE, FENCE, first="").findings
    assert finding.help.startswith("the releasing side lacks a barrier")


@pytest.mark.parametrize("payload", ["data", "letter"])
@pytest.mark.parametrize(
    ("before", "after", "sides"),
    [(FENCE, "", ["acquiring"]), ("", FENCE, ["releasing"]), ("", "", ["releasing", "acquiring"])],
)
@pytest.mark.parametrize(
    ("giver", "taker"), [("!b && !t", "b && !t"), ("!b && !t", "!b && t == 32")]
)
def test_the_help_names_the_same_side_for_plain_and_volatile_data(
    payload, before, after, sides, giver, taker
):
    (finding,) = check(f"""if ({giver}) {{ *{payload} = 9; {before} atomicOr(flag, 1); }}
        if ({taker}) {{ while (!atomicOr(flag, 0)) {{}} {after} *out = *{payload}; }}""").findings
    assert [side for side in ("releasing", "acquiring") if side in finding.help] == sides


@pytest.mark.parametrize(
    ("body", "races"),
    [
        ("if (!t) data[0] = 1; __syncthreads(); out[t] = __ldg(data + flag[0]);", True),
        ("data[t] = t; out[t] = __ldg(data + t + flag[0]);", True),
        ("data[t] = t; cooperative_groups::this_grid().sync(); out[t] = __ldg(data + t + flag[0]);", True),
        ("atomicAdd(data, 1); __syncthreads(); out[t] = __ldg(data + flag[0]);", True),
        ("((char *)data)[1] = 1; __syncthreads(); out[t] = __ldg((char *)data + 2);", False),
        ("data[t] = __ldg(data + t) + 1;", False),
        ("int seen = __ldg(data + 63 - t); out[t] = seen; __syncthreads(); data[t] = seen;", False),
    ],
)  # fmt: skip
def test_no_barrier_protects_a_noncoherent_load(body, races):
    findings = check(body, grid=1).findings
    assert ["non-coherent" in finding.message for finding in findings] == [True] * races
