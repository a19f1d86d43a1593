"""The verifier accepts what the lowering makes, and refuses a breach of each invariant."""

from pathlib import Path

import pytest

from redlab import ptx
from redlab.ir import operations as ops
from redlab.ir import passes
from redlab.ir.functions import BasicBlock
from redlab.ir.operands import LANE, SINK, ZERO, Register, Row, Rows, Type
from redlab.ir.verify import InvalidIR, verify
from redlab.lockstep.lower import decode
from tests.ir.support import every, module_of, program_of

ROOT = Path(__file__).parents[2]
PTX_FILES = sorted([*ROOT.glob("data/**/*.ptx"), *ROOT.glob("tests/**/*.ptx")])

CALLEE = ".func f() { ret; }"
BODY = """
    ld.global.u32 %r1, [%at];
    OUTER: add.u32 %r1, %r1, 1;
    INNER: atom.global.add.u32 %r2, [%a], %r1;
    setp.lt.u32 %p1, %r2, 9;
    @%p1 bra INNER;
    redux.sync.add.u32 %r2, %r2, -1;
    bar.red.or.pred %p2, 0, %p1;
    @%p2 bra OUTER;
    fence.sc.gpu;
    call f;
    st.global.u32 [%ct], %r2;
    TABLE: .branchtargets END;
    brx.idx %r1, TABLE;
    END:
"""


@pytest.mark.parametrize("path", PTX_FILES, ids=lambda path: path.name)
def test_all_ptx_in_the_repository_is_valid(path, monkeypatch):
    monkeypatch.setattr("redlab.lockstep.lower.pipeline.IS_DEBUG", True)
    module = ptx.parse(path.read_text())
    assert [decode(module, entry) for entry in module.entries]


def test_debugging_verifies_after_the_passes(monkeypatch):
    monkeypatch.setattr(passes, "mark_dead_loads", lambda function: function.blocks.reverse())
    monkeypatch.setattr("redlab.lockstep.lower.pipeline.IS_DEBUG", False)
    program_of(BODY, CALLEE)
    monkeypatch.setattr("redlab.lockstep.lower.pipeline.IS_DEBUG", True)
    with pytest.raises(InvalidIR):
        program_of(BODY, CALLEE)


def first(kind, function):
    return every(kind, function)[0]


def block_of(kind, function):
    return next(block for block in function.blocks if isinstance(block.last, kind))


def setting(kind, /, **fields):
    def damage(function):
        for name, value in fields.items():
            setattr(first(kind, function), name, value)

    return damage


def setting_block(kind, **fields):
    def damage(function):
        for name, value in fields.items():
            setattr(block_of(kind, function), name, value(function))

    return damage


def read_scratch_row_early(function):
    first(ops.Compute, function).operands = [first(ops.Load, function).base]


def count_twice(function):
    first(ops.Store, function).source = first(ops.Load, function).source


def exit_early(function):
    function.blocks[0].operations.insert(0, ops.Exit(function.blocks[0].last.source))


def return_from_entry(function):
    block = block_of(ops.Exit, function)
    block.operations[-1] = ops.Return(block.last.source, 0)


def add_unreachable_block(function):
    function.blocks.append(BasicBlock([ops.Exit(function.blocks[0].last.source)]))


def overlap_loops(function):
    """The inner loop starts before the outer one."""
    inner = block_of(ops.Latch, function)
    inner.loop = function.blocks[: function.blocks.index(inner)]
    inner.fallthrough = function.blocks[0]


BREACHES = [
    ("virtual register has no row", setting(ops.Load, base=Register(0, "%x", 64))),
    ("never handed out", setting(ops.Load, base=Row(9999))),
    ("writes a fixed row", setting(ops.Compute, result=LANE)),
    ("reads the sink", setting(ops.Store, values=[SINK])),
    ("not written yet", read_scratch_row_early),
    ("takes 1 operands, not 2", setting(ops.Compute, operands=[ZERO, ZERO])),
    ("takes 2 operands, not 1", setting(ops.Atomic, operands=[])),
    ("takes 0 operands", setting(ops.Redux, arithmetic=ops.Arithmetic("x", (), Type("b8", 8)))),
    ("accesses no element", setting(ops.Store, values=[])),
    ("no element has this size", setting(ops.Load, type=Type("b128", 128))),
    ("no power of two", setting(ops.Load, align=12)),
    ("weaker than relaxed", setting(ops.Atomic, order=ops.Order.WEAK)),
    ("weaker than relaxed", setting(ops.Fence, order=ops.Order.VOLATILE)),
    ("go with a reduction", setting(ops.Barrier, predicate=None)),
    ("go with a reduction", setting(ops.Barrier, kind=ops.BarrierKind.SYNC)),
    ("calls no function", setting(ops.Call, callee=1)),
    ("returns from another function", return_from_entry),
    ("counted twice", count_twice),
    ("has no block", lambda function: function.blocks.clear()),
    ("listed twice", lambda function: function.blocks.append(function.blocks[-1])),
    ("block is empty", lambda function: function.blocks[0].operations.clear()),
    ("not last in its block", exit_early),
    ("0 targets, not 1", setting_block(ops.Branch, targets=lambda f: [])),
    ("1 targets, not 0", setting_block(ops.Call, targets=lambda f: f.blocks[-1:])),
    ("table of branches has no target", setting_block(ops.BranchTable, targets=lambda f: [])),
    ("run off the end", setting_block(ops.Call, fallthrough=lambda f: None)),
    ("no lane can take", setting(ops.Branch, guard=None)),
    ("leaves the function", setting_block(ops.Branch, targets=lambda f: [BasicBlock()])),
    ("goes back from no latch", setting_block(ops.Branch, targets=lambda f: f.blocks[:1])),
    ("latch is guarded", setting(ops.Latch, guard=ZERO)),
    ("from its header up to its latch", setting_block(ops.Latch, loop=lambda f: f.blocks[:1])),
    ("ends in no latch", setting_block(ops.Call, loop=lambda f: f.blocks[:1])),
    ("two loops overlap", overlap_loops),
    ("no earlier block leads here", add_unreachable_block),
]


@pytest.mark.parametrize(("problem", "damage"), BREACHES, ids=[problem for problem, _ in BREACHES])
def test_the_verifier_names_a_breach_after_the_passes(problem, damage):
    kernel = program_of(BODY, CALLEE).kernel
    verify(kernel.entry, kernel.rows, 1)
    damage(kernel.entry)
    with pytest.raises(InvalidIR, match=problem):
        verify(kernel.entry, kernel.rows, 1)


@pytest.mark.parametrize(
    ("problem", "operand"),
    [
        ("guard is not a predicate", lambda function: first(ops.Load, function).base),
        ("belongs to another function", lambda function: Register(0, "%p", 1)),
    ],
)
def test_the_verifier_names_a_breach_before_the_passes(problem, operand):
    rows = Rows()
    rows.count = 100

    def damage_and_verify(function):
        verify(function, rows, 0)
        first(ops.Load, function).guard = operand(function)
        with pytest.raises(InvalidIR, match=rf"k, b0, `.* load .*` from line 11: .*{problem}"):
            verify(function, rows, 0)
        first(ops.Load, function).guard = None
        seen.append(function.name)

    seen = []
    decode(module_of("ld.global.u32 %r1, [%at];"), "k", on_lowered=damage_and_verify)
    assert seen == ["k"]
