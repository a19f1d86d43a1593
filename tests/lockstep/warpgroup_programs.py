"""Random programs for warpgroup_oracle.py, and their PTX."""

from collections import Counter
from dataclasses import replace

from tests.lockstep.warpgroup_oracle import GROUP_KINDS, WARPS, Step, warps_of

TILE_WORDS = 64
ROWS = 200  # of the tensor. Each step that stores a box has its own
_TILE_BYTES = 4 * TILE_WORDS
_SIGNALS = ("arrive", "box_load")
_ACCUMULATOR = "{%d0, %d1, %d2, %d3}"

_START = """.version 8.5
.target sm_90a
.address_size 64
.visible .entry k(.param .u64 map, .param .u64 out) {
.reg .pred %p, %mine; .reg .b32 %t, %r, %w, %d<4>; .reg .b64 %m, %out, %desc;
.shared .align 128 .b8 tiles[512]; .shared .align 8 .b64 gates[64];
ld.param.u64 %m, [map]; ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; shr.u32 %w, %t, 7;
mov.u32 %d0, 0; mov.u32 %d1, 0; mov.u32 %d2, 0; mov.u32 %d3, 0;
mov.u32 %r, tiles; mad.lo.u32 %r, %t, 2, %r; st.shared.u16 [%r], 0; setp.eq.u32 %p, %t, 0;
"""
FIRST_LINE = _START.count("\n") + 2  # that of a program's first step


def _use(rng, warp, tile, gate):
    """Steps that use a tile, the warps that need what came before, and one that knows they are done."""
    group = warp // 4
    kind = rng.choice(["load", "store", "box_load", "box_store", "product", "product", "replace"])
    if kind in ("load", "store"):
        return [Step(kind, warp, tile), Step("proxy", warp)], [warp], warp
    if kind == "replace":
        return [Step(name, warp) for name in (kind, "release", "acquire")], [warp], warp
    if kind == "box_store":
        return [Step(kind, warp, tile), Step("bulk_wait", warp)], [warp], warp
    if kind == "box_load":
        waiter = rng.choice([warp, rng.choice(WARPS)])
        return [Step(kind, warp, tile, gate), Step("wait", waiter, number=gate)], [warp], waiter
    pending = rng.choice([0, 0, 1])
    steps = [Step("fence", group), *[Step("product", group, tile)] * rng.choice([1, 2])]
    steps += [*[Step("commit", group)] * (1 + pending), Step("product_wait", group, number=pending)]
    steps += [Step("touch", group)] * rng.choice([0, 1])
    return steps, list(warps_of(group)), rng.choice(warps_of(group))


def _spoiled(rng, program):
    """The program, with one step dropped, moved, or given to others."""
    index = rng.randrange(len(program))
    step = program[index]
    rest = program[:index] + program[index + 1 :]
    other = 1 - step.who if step.kind in GROUP_KINDS else rng.choice(WARPS)
    variants = [[], [], [replace(step, who=other)], [replace(step, tile=1 - step.tile)]]
    if step.kind == "product_wait":
        variants.append([replace(step, number=step.number + 1)])
    if rng.random() < 0.3:
        variants = [[step]]
        index = max(index + rng.choice([-2, -1, 1, 2]), 0)
    return rest[:index] + rng.choice(variants) + rest[index:]


def relay(rng, flaws):
    """A program in which warps take turns at two tiles and a tensor map, with this many flaws."""
    program = []
    giver = None
    for turn in range(rng.choice([2, 3, 4, 5])):
        steps, takers, done = _use(rng, rng.choice(WARPS), rng.choice([0, 0, 0, 1]), 2 * turn)
        if giver is not None and takers != [giver]:
            gate = 2 * turn + 1
            signals = [
                Step("arrive", giver, number=gate),
                *(Step("wait", t, number=gate) for t in takers),
            ]
            program += rng.choice([[Step("bar")], signals])
        program += steps
        giver = done
    for _ in range(flaws):
        program = _spoiled(rng, program)
    return _able_to_end(program)


def _able_to_end(program):
    """Drop each wait that has no signal before it, and wait for all copies at the end."""
    kept = []
    signalled = set()
    for step in program:
        if step.kind in _SIGNALS:
            signalled.add(step.number)
        if step.kind != "wait" or step.number in signalled:
            kept.append(step)
    kept += [Step("wait", step.who, number=step.number) for step in kept if step.kind == "box_load"]
    return kept + [Step("bulk_wait", step.who) for step in kept if step.kind == "box_store"]


def _instructions(step, index):
    tile = f"[tiles+{_TILE_BYTES * step.tile}]"
    gate = f"[gates+{8 * step.number}]"
    describe = f"mov.u64 %desc, tiles; add.u64 %desc, %desc, {_TILE_BYTES * step.tile}"
    describe += f"; bfe.u64 %desc, %desc, 4, 14; or.b64 %desc, %desc, {8 << 16}"
    product = f"wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {_ACCUMULATOR}, {{0, 0, 0, 0}}"
    load = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
    return {
        "load": f"ld.shared.u32 %r, {tile}; st.global.u32 [%out+{4 * index}], %r",
        "store": f"st.shared.u32 {tile}, {index + 1}",
        "replace": f"tensormap.replace.tile.global_dim.global.b1024.b32 [%m], 1, {ROWS - index}",
        "proxy": "fence.proxy.async.shared::cta",
        "release": "fence.proxy.tensormap::generic.release.gpu",
        "acquire": "fence.proxy.tensormap::generic.acquire.gpu [%m], 128",
        "arrive": f"mbarrier.arrive.shared.b64 _, {gate}",
        "box_load": f"mbarrier.arrive.expect_tx.relaxed.cta.shared.b64 _, {gate}, {_TILE_BYTES};"
        f" {load} {tile}, [%m, {{0, 0}}], {gate}",
        "box_store": f"cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%m, {{0, {index + 1}}}], {tile}",
        "bulk_wait": "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0",
        "fence": "wgmma.fence.sync.aligned",
        "product": f"{describe}; {product}, %desc, 1, 1, 1, 0",
        "commit": "wgmma.commit_group.sync.aligned",
        "product_wait": f"wgmma.wait_group.sync.aligned {step.number}",
        "touch": "add.f32 %d1, %d1, 1.0",
    }[step.kind].split(";")


def _line(step, index):
    if step.kind == "bar":
        return "bar.sync 0;"
    own = f"%w, {step.who}" if step.kind in GROUP_KINDS else f"%t, {32 * step.who}"
    line = f"setp.eq.u32 %mine, {own};"
    if step.kind == "wait":
        test = f"mbarrier.try_wait.parity.shared.b64 %p, [gates+{8 * step.number}], 0;"
        return f"{line} {{ @!%mine bra ON; AGAIN: {test} @!%p bra AGAIN; ON: }}"
    return line + "".join(f" @%mine {text};" for text in _instructions(step, index))


def program_text(program):
    arrivals = Counter(step.number for step in program if step.kind in _SIGNALS)
    setup = "".join(
        f"@%p mbarrier.init.shared.b64 [gates+{8 * g}], {n};" for g, n in arrivals.items()
    )
    setup += "fence.proxy.async; fence.proxy.tensormap::generic.acquire.gpu [%m], 128; bar.sync 0;"
    lines = (_line(step, index) for index, step in enumerate(program))
    return _START + "\n".join([setup, *lines, "ret; }"])
