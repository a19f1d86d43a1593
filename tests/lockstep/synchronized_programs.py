"""Random programs with loops, counted barriers and grid barriers, for two blocks of four warps.

Threads take turns at the same words, and *meet* between two turns so that the turns are ordered.
A program is built from pieces, each a list of ops that ends whatever comes before or after it. So
a piece can be dropped, moved or replaced, to spoil the order without causing a deadlock.
"""

from dataclasses import replace

from tests.lockstep.oracle import ALL_LANES, Op

BLOCK_WARPS = 4
FLAGS = 3072  # the offset of the first flag, which lies beyond all data
COUNTED = ("bar_sync", "bar_arrive")


def warps_of_block(warp):
    first = warp - warp % BLOCK_WARPS
    return list(range(first, first + BLOCK_WARPS))


def mask_of(warps):
    return sum(1 << warp for warp in set(warps))


def counted_barrier(arriving, waiting):
    """A piece in which two masks of warps meet. `numbered` chooses the barrier later."""
    count = (arriving | waiting).bit_count()
    ops = [Op("bar_arrive", arriving, value=count), Op("bar_sync", waiting, value=count)]
    return [op for op in ops if op.warps]


def meeting_in_block(rng, giver, taker):
    """A counted barrier that orders the warp `giver` before `taker`. Others may take part."""
    bystanders = [warp for warp in warps_of_block(giver) if rng.random() < 0.2]
    members = {giver, taker, *bystanders}
    arriving = [warp for warp in sorted(members - {taker}) if rng.random() < 0.5]
    return counted_barrier(mask_of(arriving), mask_of(members) & ~mask_of(arriving))


def meeting_by_flag(rng, giver, taker):
    """One thread adds to a flag, and another spins until it has. `numbered` chooses the flag."""
    signal = Op("red", 1 << giver, 1, order="release")
    wait = Op("spin", 1 << taker, 1, order="acquire")
    if rng.random() < 0.5:
        return [signal, wait]
    return [
        Op("fence", 1 << giver, 1, order=rng.choice(["acq_rel", "sc"])),
        replace(signal, order="relaxed"),
        replace(wait, order="relaxed"),
        Op("fence", 1 << taker, 1, order=rng.choice(["acq_rel", "sc"])),
    ]


def meeting(rng, giver, taker, ways):
    """Pieces that order all lanes of the warp `giver` before all lanes of `taker`."""
    if giver not in warps_of_block(taker):
        ways = [way for way in ways if way in ("grid", "flag")]
    way = rng.choice(ways)
    if way == "counted":
        return [meeting_in_block(rng, giver, taker)]
    if way == "relay":
        between = rng.choice(warps_of_block(giver))
        return [meeting_in_block(rng, giver, between), meeting_in_block(rng, between, taker)]
    if way == "flag":
        # Any warp may signal for the giver's block, and any may wait for the taker's.
        sender = rng.choice(warps_of_block(giver))
        receiver = rng.choice(warps_of_block(taker))
        return [
            meeting_in_block(rng, giver, sender),
            meeting_by_flag(rng, sender, receiver),
            meeting_in_block(rng, receiver, taker),
        ]
    return [[Op(way)]]


def turn(rng, warp, place):
    """A piece in which some lanes of one warp use the contested words."""
    kind = rng.choice(["st", "st", "st", "ld", "ld", "red"])
    lanes = rng.choice([1, 1, 2, 3, 3, 6, 15, 15, 0xFF, ALL_LANES])
    access = Op(kind, 1 << warp, lanes, is_spread=True, value=rng.randint(1, 3), **place)
    if kind == "red":
        return [replace(access, order="relaxed")]
    if kind == "ld":  # several warps may read, and all lanes may read one word
        others = mask_of(other for other in warps_of_block(warp) if rng.random() < 0.1)
        return [replace(access, warps=access.warps | others, is_spread=rng.random() < 0.7)]
    return [replace(access, value_step=rng.choice([0, 1, 1]))]


def weakened(rng, piece):
    """A piece that looks like this one, but orders less or something else."""
    kinds = [op.kind for op in piece]
    if kinds == ["grid"]:
        return [Op("bar")]
    if kinds == ["bar"]:
        return [Op("syncwarp")]
    if kinds[0] in COUNTED:
        members = [warp for op in piece for warp in range(2 * BLOCK_WARPS) if op.warps >> warp & 1]
        neighbours = warps_of_block(members[0])
        return meeting_in_block(rng, rng.choice(members), rng.choice(neighbours))
    if "spin" in kinds:
        index = rng.randrange(len(piece))
        return [replace(op, scope="cta") if n == index else op for n, op in enumerate(piece)]
    return [replace(op, warps=1 << rng.randrange(2 * BLOCK_WARPS)) for op in piece]


def spoil(rng, pieces):
    """Drop, weaken or move one piece."""
    index = rng.randrange(len(pieces))
    piece = pieces.pop(index)
    flaw = rng.choice(["drop", "weaken", "weaken", "move"])
    if flaw == "weaken":
        pieces.insert(index, weakened(rng, piece))
    elif flaw == "move":
        pieces.insert(max(index + rng.choice([-1, 1]), 0), piece)


def with_answers(rng, pieces):
    """Answer each `bar.arrive` of a loop's body with a later barrier, in which the roles are swapped.

    Otherwise a warp could arrive twice before its barrier has opened once, which the ISA forbids.
    """
    pieces = list(pieces)
    for index in reversed(range(len(pieces))):
        if pieces[index][0].kind == "bar_arrive":
            arrive, sync = pieces[index]
            answer = counted_barrier(sync.warps, arrive.warps)
            pieces.insert(rng.randint(index + 1, len(pieces)), answer)
    return pieces


def numbered(pieces):
    """The ops of these pieces, with a barrier or a flag of its own for each meeting.

    None if that takes more than the 15 barriers that are left beside barrier 0.
    """
    program = []
    barriers = 0
    for index, piece in enumerate(pieces):
        kinds = [op.kind for op in piece]
        if kinds[0] in COUNTED:
            barriers += 1
            piece = [replace(op, gate=barriers) for op in piece]
        elif "spin" in kinds:
            piece = [replace(op, offset=FLAGS + 4 * index) for op in piece]
        program += piece
    return program if barriers <= 15 else None


def taking_turns(rng, ways, is_loop):
    """A program in which warps take turns, and meet in one of these ways, with up to two flaws."""
    spans_blocks = "grid" in ways or ("flag" in ways and rng.random() < 0.3)
    warps = range(2 * BLOCK_WARPS) if spans_blocks else warps_of_block(rng.choice([0, BLOCK_WARPS]))
    place = {"space": rng.choice(["global", "global" if spans_blocks else "shared", "shared"])}
    takers = rng.sample(warps, 2) + rng.choices(warps, k=rng.choice([0, 0, 1, 2]))
    stride = rng.choice([0, 0, 4, 128]) if is_loop else 0
    pieces = []
    for index, taker in enumerate(takers):
        if index:
            pieces += meeting(rng, takers[index - 1], taker, ways)
        # With a stride, a turn may come to the words that another had in the round before.
        pieces.append(
            turn(rng, taker, place | {"stride": stride, "offset": rng.choice([0, stride])})
        )
    if is_loop and rng.random() < 0.5:  # otherwise a round may race with the next
        back = meeting(rng, takers[-1], takers[0], ways)
        pieces = rng.choice([pieces + back, back + pieces])
    for _ in range(rng.choice([0, 0, 0, 1, 2] if is_loop else [0, 0, 1, 1, 1, 2, 2])):
        spoil(rng, pieces)
    program = numbered(with_answers(rng, pieces) if is_loop else pieces)
    if program is None:
        return taking_turns(rng, ways, is_loop)
    if not is_loop:
        return program
    rounds = rng.choice([2, 2, 3, 3, 4])
    after = turn(rng, rng.choice(takers), place) if rng.random() < 0.2 else []
    return [Op("loop", value=rounds), *program, Op("end"), *after]


def with_counted_barriers(rng):
    return taking_turns(rng, ["counted"] * 3 + ["relay"] * 2 + ["flag"], is_loop=False)


def with_grid_barriers(rng):
    """A program with grid barriers, of which one may stand in the wrong place."""
    program = taking_turns(rng, ["grid"] * 4 + ["counted", "bar", "flag"], is_loop=False)
    if Op("grid") in program:
        if rng.random() < 0.7:
            return program
        program[program.index(Op("grid"))] = Op("bar")
    program.insert(rng.randint(0, len(program)), Op("grid"))
    return program


def with_flags(rng):
    return taking_turns(rng, ["flag"], is_loop=False)


def with_divergent_loop(rng):
    """Some lanes go round a loop more often than the rest, and no barrier lies within it."""
    warps = warps_of_block(0)
    place = {"space": rng.choice(["global", "shared"]), "stride": rng.choice([0, 4, 128])}
    looping = rng.choice(warps)
    loop = Op("loop", lanes=rng.choice([1, 2, 5, 0xF0]), value=rng.choice([2, 3, 10]))
    body = [op for _ in range(rng.choice([1, 2])) for op in turn(rng, looping, place)]
    last = rng.choice(warps)
    after = turn(rng, last, place | {"stride": 0, "offset": place["stride"]})
    barriers = meeting(rng, looping, last, ["counted", "bar", "syncwarp"])
    return [loop, *body, Op("end"), *numbered(barriers), *after]


def with_reading_loop(rng):
    """One warp reads before a loop, one or two read within it, and one writes after it.

    Only the oldest read, or only those of the last round, may be left to race with the write.
    """
    early, first, second, writer = rng.sample(warps_of_block(0), BLOCK_WARPS)
    load = Op("ld", lanes=3, space=rng.choice(["global", "shared"]), is_spread=rng.random() < 0.3)
    readers = rng.choice([[first], [first, second]])
    reads = [[replace(load, warps=1 << reader)] for reader in readers]
    everyone = [counted_barrier(0, mask_of([*readers, writer]))]
    body = rng.choice([everyone + reads, reads + everyone, reads + everyone])
    before = rng.choice([[], [[replace(load, warps=1 << early)]]])
    after = rng.choice([[], [], [meeting_in_block(rng, early, writer)]])
    loop = Op("loop", value=rng.choice([2, 10]))  # ten are enough for a history to be pruned
    write = replace(load, kind="st", warps=1 << writer, lanes=1)
    return numbered([*before, [loop], *body, [Op("end")], *after, [write]])


def with_loop(rng):
    if rng.random() < 0.15:
        return with_divergent_loop(rng)
    ways = rng.choice([["bar"], ["counted"], ["grid"], ["counted", "relay", "bar", "grid", "flag"]])
    return taking_turns(rng, ways, is_loop=True)
