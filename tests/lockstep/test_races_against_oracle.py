from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.lockstep.oracle import WARPS, Op, Oracle
from tests.support import PROLOGUE, run

one_warp = st.sampled_from([1, 2, 4, 8])
one_lane = st.sampled_from([1, 2, 4])
some_lanes = st.sampled_from([1, 2, 4, 3, 6, 0xFF, 0xFF0, 0xFFFFFFFF])
scopes = st.sampled_from(["gpu", "gpu", "cta"])
spaces = st.sampled_from(["global", "global", "shared"])


@st.composite
def accesses(draw, kinds=("ld", "st"), warps=one_warp, space=spaces):
    size = draw(st.sampled_from([4, 4, 4, 4, 1, 2, 8]))
    offset = draw(st.sampled_from([0, 0, 0, 1, 2, 4, 8, 120])) // size * size
    where = draw(warps), draw(some_lanes), draw(space), offset, size, draw(st.booleans())
    return Op(draw(st.sampled_from(kinds)), *where, value=draw(st.integers(1, 3)))


@st.composite
def strong_accesses(draw, kinds=("ld", "st", "atom"), offsets=(0, 512, 512, 516)):
    kind = draw(st.sampled_from(kinds))
    orders = {"ld": ["volatile", "acquire"], "st": ["volatile", "release"]}
    order = draw(st.sampled_from(["relaxed", *orders.get(kind, ["acquire", "release", "acq_rel"])]))
    where = draw(one_warp), draw(one_lane), draw(spaces), draw(st.sampled_from(offsets))
    return Op(kind, *where, order=order, scope=draw(scopes), value=draw(st.integers(1, 3)))


fences = st.builds(Op, st.just("fence"), st.integers(1, 15), some_lanes, scope=scopes)
barriers = st.one_of(
    st.just(Op("bar")), st.builds(Op, st.just("syncwarp"), st.just(15), some_lanes)
)
anything = st.one_of(accesses(), accesses(), strong_accesses(), fences, barriers)


@st.composite
def hand_overs(draw):
    """Data, a signal and data again, maybe by relay: where a small change decides the verdict."""
    space = draw(spaces)
    warps = sorted(draw(st.lists(one_warp, min_size=2, max_size=3)))
    hands = [{"warps": warp, "lanes": draw(one_lane), "space": space} for warp in warps]
    program = [replace(draw(accesses()), **hands[0])]
    for number, (giver, taker) in enumerate(zip(hands, hands[1:], strict=False)):
        flag = (512 + 4 * number,)
        program += [
            Op("fence", scope=draw(scopes), **giver),
            replace(draw(strong_accesses(("st", "atom"), flag)), **giver),
            replace(draw(strong_accesses(("ld", "atom"), flag)), **taker),
            Op("fence", scope=draw(scopes), **taker),
        ]
    last = replace(draw(accesses()), **hands[-1] | {"lanes": draw(one_lane)})
    program.append(
        replace(last, offset=512, size=4, is_spread=False) if draw(st.booleans()) else last
    )
    for _ in range(draw(st.integers(0, 3))):
        program.insert(draw(st.integers(0, len(program))), draw(st.one_of(barriers, anything)))
    if draw(st.booleans()):
        del program[draw(st.integers(0, len(program) - 1))]
    return program


def as_ptx(op):
    """One line for each op."""
    guard = f"and.b32 %r1, %r8, {op.warps}; and.b32 %r2, %r9, {op.lanes}; min.u32 %r1, %r1, %r2;"
    guard += " setp.ne.u32 %p1, %r1, 0;"
    if op.kind == "bar":
        return "bar.sync 0;"
    if op.kind in ("fence", "syncwarp"):
        return guard + (
            f" @%p1 fence.acq_rel.{op.scope};"
            if op.kind == "fence"
            else f" @%p1 bar.warp.sync {op.lanes};"
        )
    base = "%a" if op.space == "global" else "%rd9"
    guard += f" mad.wide.u32 %rd1, %r10, {op.is_spread * op.size}, {base};"
    order = {"": "", "volatile": ".volatile"}.get(op.order, f".{op.order}.{op.scope}")
    head, place = f"@%p1 {op.kind}{order}.{op.space}", f"[%rd1+{op.offset}]"
    if op.kind == "atom":
        return f"{guard} {head}.add.u32 %r3, {place}, 16;"
    operands = f"%rd2, {place}" if op.kind == "ld" else f"{place}, {op.value * 0x0101010101010101}"
    return f"{guard} {head}.b{8 * op.size} {operands};"


def compare(program, seed):
    setup = f"mov.u32 %r10, %laneid; shl.b32 %r9, 1, %r10; mad.lo.u32 %r8, %b, {WARPS}, %warpid;"
    setup += " shl.b32 %r8, 1, %r8; mov.u64 %rd9, tile;\n"
    body = setup + "\n".join(map(as_ptx, program))
    report, *_ = run(body, 32 * WARPS, 2, seed=seed, trace=True)
    first_line = PROLOGUE.count("\n") + 2

    oracle = Oracle(program)
    for event in report.trace.events:
        oracle.replay(event.line - first_line, event.block[0] * WARPS + event.warp, event.lanes)
    races = [f for f in report.findings if f.kind == "race" and f.severity == "error"]
    pairs = {frozenset(site.line - first_line for site in race.sites[:2]) for race in races}
    assert report.is_complete
    assert pairs <= oracle.races, "a false alarm"
    assert bool(pairs) == bool(oracle.races), "a missed race"


seeds = st.sampled_from([None, None, 1, 2])


@settings(max_examples=400)
@given(st.lists(anything, min_size=2, max_size=9), seeds)
def test_random_programs(program, seed):
    compare(program, seed)


@settings(max_examples=400)
@given(
    st.lists(
        st.one_of(accesses(warps=st.sampled_from([1, 1, 2])), barriers), min_size=3, max_size=12
    ),
    seeds,
)
def test_programs_of_one_block(program, seed):
    compare(program, seed)


@settings(max_examples=600)
@given(hand_overs(), seeds)
def test_hand_overs(program, seed):
    compare(program, seed)
