"""Random programs of accesses, fences and barriers, for two blocks of two warps."""

from dataclasses import replace

from hypothesis import strategies as st

from redlab.model.launch import Schedule
from tests.lockstep.oracle import ALL_LANES, UNDEFINED, Op, lowest

SCHEDULES = [Schedule()] * 3 + [Schedule(1), Schedule(2), Schedule(is_reversed=True)]

schedules = st.sampled_from(SCHEDULES)
one_warp = st.sampled_from([1, 2, 4, 8])
one_lane = st.sampled_from([1, 2, 4])
some_lanes = st.sampled_from([1, 2, 4, 3, 6, 0xFF, 0xFF0, ALL_LANES])
scopes = st.sampled_from(["gpu", "gpu", "gpu", "cta"])
spaces = st.sampled_from(["global", "global", "shared"])
values = st.sampled_from([1, 1, 2, 3, UNDEFINED])
fence_orders = st.sampled_from(["sc", "sc", "acq_rel", "acq_rel", "acquire", "release"])


@st.composite
def accesses(draw, kinds=("ld", "st"), warps=one_warp):
    """A plain load or store, near the start of a memory."""
    kind = draw(st.sampled_from(kinds))
    space = draw(spaces)
    size = draw(st.sampled_from([4, 4, 4, 4, 1, 2, 8]))
    count = draw(st.sampled_from([1, 1, 1, 2]))
    offset = draw(st.sampled_from([0, 0, 0, 1, 2, 4, 8, 120])) // (size * count) * size * count
    is_spread = draw(st.booleans())
    value = draw(values)
    # Lanes that store one undefined value to one place are a store conflict, not a race.
    lanes = draw(one_lane if value is UNDEFINED and not is_spread else some_lanes)
    order = draw(st.sampled_from(["", "", "", "nc"])) if (kind, space) == ("ld", "global") else ""
    where = draw(warps), lanes, space, offset, size, is_spread
    return Op(kind, *where, order=order, value=value, count=count)


@st.composite
def strong_accesses(draw, kinds=("ld", "st", "atom", "red", "cas"), offsets=(0, 512, 512, 516)):
    """A volatile, relaxed, acquiring or releasing access, to data or to a flag."""
    kind = draw(st.sampled_from(kinds))
    offset = draw(st.sampled_from(offsets))
    orders = {"ld": ["volatile", "acquire"], "st": ["volatile", "release"], "red": ["release"]}
    others = orders.get(kind, ["acquire", "release", "acq_rel"])
    order = draw(st.sampled_from(["relaxed", "relaxed", *others]))
    size = 4
    count = 1
    if order in ("relaxed", "volatile") and offset % 8 == 0:
        shapes = [(8, 1)] if kind == "cas" else [(8, 1), (2, 1), (2, 2), (4, 2)]
        size, count = draw(st.sampled_from([(4, 1)] * 12 + shapes))
    space = "global" if count == 2 and size == 4 else draw(spaces)
    where = draw(one_warp), draw(st.sampled_from([1, 1, 2, 4, 3])), space, offset, size
    value = draw(st.integers(0, 2) if kind == "cas" else values)
    decides = draw(st.sampled_from([True, True, True, False]))
    return Op(kind, *where, False, order, draw(scopes), value, count, decides)


fences = st.builds(
    Op, st.just("fence"), st.integers(1, 15), some_lanes, order=fence_orders, scope=scopes
)
barriers = st.one_of(
    st.just(Op("bar")), st.builds(Op, st.just("syncwarp"), st.just(15), some_lanes)
)
anything = st.one_of(accesses(), accesses(), strong_accesses(), fences, barriers)


def with_noise(draw, program):
    """The program, with up to three random ops added and maybe one removed."""
    for _ in range(draw(st.integers(0, 3))):
        program.insert(draw(st.integers(0, len(program))), draw(st.one_of(barriers, anything)))
    if draw(st.booleans()):
        del program[draw(st.integers(0, len(program) - 1))]
    return program


def made_fit(op):
    """The op, with the size, scope and strength that make a hand-over work."""
    order = "sc" if op.kind == "fence" and op.order != "acq_rel" else op.order
    return replace(op, size=4, count=1, scope="gpu", order=order)


@st.composite
def hand_overs(draw):
    """Data, a signal and data again, maybe by relay: where a small change decides the verdict."""
    warps = sorted(draw(st.lists(one_warp, min_size=2, max_size=3)))
    space = draw(spaces) if warps[-1] < 4 else "global"
    hands = [{"warps": warp, "lanes": draw(one_lane), "space": space} for warp in warps]
    data = Op("st", value=1)
    program = [replace(data, **hands[0])]
    for number, (giver, taker) in enumerate(zip(hands, hands[1:], strict=False)):
        flag = (512 + 8 * number,)
        signals = st.lists(strong_accesses(("st", "atom", "red"), flag), min_size=1, max_size=2)
        looks = st.lists(strong_accesses(("ld", "atom", "cas"), flag), min_size=1, max_size=2)
        if draw(st.sampled_from([False, False, False, True])):  # a read before a write orders too
            signals, looks = looks, signals
        sides = []
        for hand, steps in ((giver, signals), (taker, looks)):
            side = [Op("fence", order=draw(fence_orders), scope=draw(scopes), **hand)]
            if draw(st.booleans()):  # another thread of the block makes the accesses
                side.append(Op("bar"))
                hand = hand | {"lanes": 8, "warps": 1 if hand["warps"] < 4 else 4}
            sides.append((side, [replace(step, **hand) for step in draw(steps)]))
        fenced = [side if draw(st.sampled_from([1, 1, 0])) else [] for side, _ in sides]
        program += [*fenced[0], *sides[0][1], *sides[1][1], *fenced[1][::-1]]
    program.append(replace(data, value=2, offset=draw(st.sampled_from([0, 0, 512])), **hands[-1]))
    # Left to chance, nearly every hand-over would be broken somewhere.
    flawed = draw(st.sets(st.integers(0, len(program)), max_size=3))
    program = [op if index in flawed else made_fit(op) for index, op in enumerate(program)]
    return with_noise(draw, program) if draw(st.booleans()) else program


@st.composite
def tickets(draw):
    """Strong accesses to one word, and a plain one: observation order decides the verdict."""
    space = draw(spaces)
    steps = st.lists(strong_accesses(offsets=(0,)), min_size=2, max_size=6)
    program = [replace(step, space=space) for step in sorted(draw(steps), key=lambda op: op.warps)]
    flawed = draw(st.sets(st.integers(0, len(program)), max_size=2))
    program = [op if index in flawed else made_fit(op) for index, op in enumerate(program)]
    last = program[-1]
    plain = Op(draw(st.sampled_from(["ld", "st"])), last.warps, lowest(last.lanes), space, value=3)
    return with_noise(draw, [*program, plain]) if draw(st.booleans()) else [*program, plain]
