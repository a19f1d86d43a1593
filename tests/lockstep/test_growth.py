"""Limits are met early, and work grows no faster than its input. Work is counted, not timed."""

import sys

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab import ptx
from redlab.findings.baseline import Baseline
from redlab.findings.causes import Causes
from redlab.lockstep.lower import decode, pipeline, reach
from redlab.ptx import declarations
from redlab.runtime import launch_limits
from tests.support import kernel_text, run


def calls_in(action):
    """How many functions an action calls, Python's and C's."""
    count = 0

    def tally(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    sys.setprofile(tally)
    try:
        action()
    finally:
        sys.setprofile(None)
    return count


def assert_linear(action, size):
    """Assert that an input eight times as large takes less than ten times the calls."""
    action(size)  # fills the caches
    small = calls_in(lambda: action(size + 1))
    large = calls_in(lambda: action(8 * size))
    assert large < 10 * small


def forbid(monkeypatch, module, name):
    monkeypatch.setattr(module, name, lambda *_: pytest.fail(f"{name} ran before the refusal"))


@pytest.mark.parametrize("is_in_callee", [False, True])
def test_too_many_instructions_are_neither_assembled_nor_lowered(is_in_callee, monkeypatch):
    monkeypatch.setattr(reach, "MAX_INSTRUCTIONS", 100)
    forbid(monkeypatch, launch_limits, "require_valid")
    forbid(monkeypatch, pipeline, "translate_function")
    filler = "mov.u32 %r1, 1;" * 60
    body = filler + ("call f;" if is_in_callee else filler)
    with pytest.raises(redlab.RedlabError, match="more than the limit of 100 instructions"):
        run(body, outside=f".func f() {{ .reg .b32 %r1; {filler} }}", assemble=True)


def test_lowering_stops_once_it_has_made_too_many_operations(monkeypatch):
    monkeypatch.setattr(reach, "MAX_INSTRUCTIONS", 100)
    forbid(monkeypatch, pipeline.Passes, "run")
    with pytest.raises(redlab.RedlabError, match="more than the limit of 100 instructions"):
        run("add.f16x2 %r1, %r1, %r1;" * 40)


def test_another_kernel_of_the_module_may_be_too_large(monkeypatch):
    monkeypatch.setattr(reach, "MAX_INSTRUCTIONS", 100)
    module = ptx.parse(kernel_text("", f".entry large() {{ {'ret;' * 101} }}"))
    assert decode(module, "k").operations


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (".global .b8 a[][1000000000] = {{1}, {1}};", "larger than the limit of 1 GiB"),
        (".global .b8 a[1][1000000000] = {{1}, {1}};", "more initial values than elements"),
        (".global .b8 a<4096>;" * 17, "more than the limit of 65,536 numbered variables"),
    ],
    ids=["size", "values", "names"],
)
def test_a_short_text_that_stands_for_too_much_is_not_spelled_out(text, problem, monkeypatch):
    forbid(monkeypatch, declarations, "_flatten")
    with pytest.raises(redlab.RedlabError, match=problem):
        ptx.parse(text)


def test_a_chain_of_calls_loads_in_linear_work():
    def load(length):
        chain = "".join(f".func f{n + 1}() {{ call f{n}; }}\n" for n in range(length))
        kernel = redlab.load_ptx(kernel_text(f"call f{length};", ".func f0() { ret; }" + chain))
        assert len(decode(kernel.module, "k").kernel.functions) == length + 2

    assert_linear(load, 50)


@pytest.mark.parametrize(
    "line",
    [
        "ld.shared.u32 %r1, [words+{offset}];\n@%p0 st.shared.u32 [words+{offset}], %r1;",
        "st.shared.u32 [words+{offset}], %t;",
        "ld.shared.u32 %r1, [words+{offset}]; st.global.u32 [%at], %r1;",
    ],
    ids=["race", "store-conflict", "uninitialized"],
)
def test_findings_are_grouped_merged_and_printed_in_linear_work(line):
    def check(count):
        body = "setp.eq.u32 %p0, %t, 0;" + "\n".join(
            line.format(offset=4 * n) for n in range(count)
        )
        report, *_ = run(body, 64, outside=".shared .align 4 .b8 words[1024];", schedules=2)
        assert len(report.findings) >= count
        assert not Baseline.of([report]).apply(report).findings
        assert str(report) and report._repr_html_() and str(Causes([report, report]))

    assert_linear(check, 20)


@pytest.mark.filterwarnings("ignore:Grid size")
def test_a_launch_does_no_work_for_arrays_that_it_is_not_given():
    @cuda.jit
    def increment(x):
        x[cuda.threadIdx.x] += 1

    with redlab.checking():
        arrays = [cuda.to_device(np.zeros(32))]
        increment[1, 32](arrays[0])
        alone = calls_in(lambda: increment[1, 32](arrays[0]))
        arrays += [cuda.to_device(np.zeros(32)) for _ in range(500)]
        assert calls_in(lambda: increment[1, 32](arrays[0])) < 1.2 * alone
