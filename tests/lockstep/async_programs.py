"""Random programs of copies, mbarriers and cluster barriers, for clusters of two blocks."""

from dataclasses import replace

from hypothesis import strategies as st

from tests.lockstep.async_oracle import BULK, SIGNALS
from tests.lockstep.oracle import ALL_LANES, Op, lowest

ARRIVE = Op("cluster_arrive", order="release", scope="cluster")
WAIT = Op("cluster_wait", order="acquire", scope="cluster")
RELAXED = replace(ARRIVE, order="relaxed")


def some(rng, *choices):
    return rng.choice(choices)


def block_of(warps):
    """The block that a mask of warps lies in."""
    return int(warps >= 4)


def space_from(warps, home):
    """The state space in which these warps find the shared memory of the block `home`."""
    return "shared" if block_of(warps) == home else "peer"


def meeting(rng, giver, taker, gate):
    """Ops that order what some threads did before what others do next."""
    home = block_of(taker["warps"])
    scope = "cluster"
    ways = ["mbarrier", "mbarrier", "fenced mbarrier", "cluster", "fenced cluster"]
    if block_of(giver["warps"]) == home:
        ways = [*ways, "bar", "bar"]
        scope = some(rng, "cta", "cluster")
    if giver["warps"] == taker["warps"]:
        ways.append("syncwarp")
    arrive = Op("arrive", **giver, space=space_from(giver["warps"], home), scope=scope, gate=gate)
    wait = Op("wait", **taker, space="shared", scope=scope, gate=gate)
    release = Op("fence", **giver, order=some(rng, "acq_rel", "release"), scope=scope)
    acquire = Op("fence", **taker, order=some(rng, "acq_rel", "acquire"), scope=scope)
    return {
        "bar": [Op("bar")],
        "syncwarp": [Op("syncwarp", lanes=giver["lanes"] | taker["lanes"])],
        "mbarrier": [replace(arrive, order="release"), replace(wait, order="acquire")],
        "fenced mbarrier": [release, replace(arrive, order="relaxed"), replace(wait, order="relaxed"), acquire],
        "cluster": [ARRIVE, WAIT],
        "fenced cluster": [replace(release, scope="cluster"), RELAXED, WAIT],
    }[rng.choice(ways)]  # fmt: skip


def use(rng, hand, memory, gate):
    """Ops by which threads read or write the start of a memory, and the threads that know it is done."""
    space = "global" if memory == "global" else space_from(hand["warps"], memory)
    kind = rng.choice({
        "global": ["ld", "st", "copy", "bulk_load", "bulk_store"],
        "shared": ["ld", "st", "copy", "copy", "bulk_load", "bulk_store", "bulk_send"],
        "peer": ["ld", "st", "bulk_load", "bulk_send", "st_async"],
    }[space])  # fmt: skip
    if kind in ("ld", "st"):
        return [Op(kind, **hand, space=space, is_spread=True, value=gate + 1)], hand
    targets = {"copy": "shared", "bulk_load": "shared", "bulk_send": "peer", "bulk_store": "global"}
    target = space if space == "peer" else targets[kind]
    spare = 1024 + 256 * gate  # the copy's other end
    ends = {"offset": 0, "source": spare} if target == space else {"offset": spare, "source": 0}
    if kind in BULK:
        hand = hand | {"lanes": lowest(hand["lanes"])}
    ops = [Op("proxy", **hand, space=space)] if kind in BULK else []
    ops.append(Op(kind, **hand, space=target, is_spread=kind not in BULK, gate=gate, **ends))
    pending = some(rng, 0, 0, 1)
    if kind == "bulk_store":
        wait = "bulk_wait_read" if space == "shared" else "bulk_wait"
        commits = [Op("bulk_commit", **hand)] * (1 + pending)
        return [*ops, *commits, Op(wait, **hand, value=pending)], hand
    by_group = [*[Op("commit", **hand)] * (1 + pending), Op("wait_group", **hand, value=pending)]
    if kind == "copy" and some(rng, True, False):
        return ops + by_group, hand
    home = block_of(hand["warps"]) ^ (target == "peer")
    waiter = {"warps": some(rng, 1, 2) << (2 * home), "lanes": some_lanes(rng)}
    wait = Op("wait", **waiter, space="shared", order="acquire", scope="cta", gate=gate)
    fenced = [replace(wait, order="relaxed"), Op("fence", **waiter, order="acq_rel", scope="cta")]
    waits = some(rng, [wait], [wait], fenced)
    if kind != "copy":
        return ops + waits, waiter
    arrive = [Op("copy_arrive", **hand, space="shared", gate=gate)]
    return some(
        rng,
        (ops + arrive + waits, waiter),
        (ops + by_group + arrive + waits, waiter),
        (ops + arrive + waits + [RELAXED, WAIT] + by_group, some(rng, hand, waiter)),
    )


def some_lanes(rng):
    return some(rng, 1, 1, 2, 3, 3, 6, 15, ALL_LANES)


def spoiled(rng, program):
    """The program, with one op dropped, moved, weakened, or run by other threads."""
    index = rng.randrange(len(program))
    op = program[index]
    rest = program[:index] + program[index + 1 :]
    variants = [[]]
    if op.kind not in ("bar", "syncwarp", "cluster_arrive", "cluster_wait"):
        lanes = some(rng, 1, 2) if op.kind in BULK else some_lanes(rng)
        whole_block = 0b11 << (2 * block_of(op.warps))
        other = replace(op, warps=op.warps ^ whole_block)
        variants += [[replace(op, lanes=lanes)], [other], [op, other]]
    if op.kind in ("arrive", "wait", "cluster_arrive"):
        variants.append([replace(op, order="relaxed")])
    if op.kind in ("arrive", "wait", "fence"):
        variants.append([replace(op, scope="cta")])
    if op.kind == "fence":
        variants.append([replace(op, order=some(rng, "acquire", "release"))])
    if op.kind == "proxy":
        variants.append([replace(op, space=some(rng, "global", "shared"))])
    if op.kind in ("wait_group", "bulk_wait", "bulk_wait_read"):
        variants.append([replace(op, value=op.value + 1)])
    if op.kind == "bulk_wait":
        variants.append([replace(op, kind="bulk_wait_read")])
    if some(rng, True, False, False, False):
        variants = [[op]]
        index = max(index + some(rng, -2, -1, 1, 2), 0)
    return rest[:index] + rng.choice(variants) + rest[index:]


def able_to_end(program):
    """The program, without what would deadlock: a signal after its wait, or a cluster barrier out of turn."""
    kept = []
    awaited = set()
    has_arrived = False
    for op in program:
        if op.kind in SIGNALS and op.gate in awaited:
            continue
        if op.kind == "wait":
            awaited.add(op.gate)
        if op.kind in ("cluster_arrive", "cluster_wait"):
            if has_arrived != (op.kind == "cluster_wait"):
                continue
            has_arrived = not has_arrived
        kept.append(op)
    return kept


def relay(rng, flaws):
    """A program in which threads take turns at one place, each in a way of its own."""
    memory = some(rng, "global", 0, 0, 1)
    program = []
    giver = None
    for turn in range(some(rng, 2, 2, 3, 4)):
        taker = {"warps": some(rng, 1, 1, 2, 4, 8), "lanes": some_lanes(rng)}
        if giver and some(rng, True, False, False):
            taker = giver
        # Lanes that each wait for their own copy must still meet, unless they keep to their own words.
        if giver and (taker != giver or giver["lanes"].bit_count() > 1):
            program += meeting(rng, giver, taker, 2 * turn)
        ops, giver = use(rng, taker, memory, 2 * turn + 1)
        program += ops
    program += some(rng, [], [RELAXED, WAIT])
    for _ in range(min(flaws, len(program))):
        program = spoiled(rng, program)
    return able_to_end(program)


@st.composite
def in_clusters(draw, programs):
    """A program for two blocks, spread over two clusters and given all three scopes."""
    rng = draw(st.randoms(use_true_random=True))
    blocks = some(rng, (0, 1), (0, 1), (2, 3), (1, 2))
    scopes = some(rng, ["cluster"], ["cluster"] * 3 + ["gpu"], ["cluster", "gpu", "gpu", "cta"])
    is_distributed = some(rng, True, False)

    def moved(op):
        if op.kind in ("bar", "syncwarp"):
            return replace(op, warps=0xFF)
        second, first = divmod(op.warps & 0b1111, 4)  # each block's two warps
        warps = first << (2 * blocks[0]) | second << (2 * blocks[1])
        op = replace(op, warps=warps, scope=op.scope if op.scope == "cta" else rng.choice(scopes))
        if is_distributed and op.kind != "fence" and op.order != "nc" and op.count == 1:
            is_in_odd_block = warps & 0b11001100
            op = replace(op, space="peer" if is_in_odd_block else "shared")
        # Between the blocks of a cluster the engine does not model the order of fence.sc.
        return replace(op, order="acq_rel") if op.order == "sc" else op

    program = [moved(op) for op in draw(programs)]
    for op in some(rng, [], [], [WAIT, ARRIVE], [WAIT, RELAXED]):
        program.insert(rng.randint(0, len(program)), op)
    return able_to_end(program)
