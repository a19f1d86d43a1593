"""Write the oracle's programs as PTX."""

from tests.lockstep.async_oracle import ASYNCHRONOUS, BULK_BYTES, expected_by_gates
from tests.lockstep.oracle import BLOCKS, UNDEFINED, WARPS, repeated
from tests.support import kernel_text

THREADS = 2 * BLOCKS * 32 * WARPS
MOST_OPS = 64
# Each space's name, and the register that holds its start
SPACES = {
    "global": ("global", "%a"),
    "shared": ("shared", "%rd9"),
    "peer": ("shared::cluster", "%rd10"),
}
GATES = 4000  # where the mbarriers lie in shared memory
TRACKED = "mbarrier::complete_tx::bytes"
GRID_SYNC = ".extern .func cudaCGSynchronize(.param .b64 handle, .param .b32 flags);"


def program_text(program, blocks, is_clustered, block_warps=WARPS):
    """A kernel whose body has a line of set-up, and then one line for each op.

    %r7 is the thread's number in the grid, %r8 and %r9 the masks of its warp and of its lane, %r10
    its lane and %r11 the round of its loop. %rd8 points to its column of the array of results.
    """
    setup = f""".reg .b64 %v<{2 * MOST_OPS}>; mov.u32 %r10, %laneid; shl.b32 %r9, 1, %r10;
        shr.u32 %r8, %t, 5; mad.lo.u32 %r8, %b, {block_warps}, %r8; mad.lo.u32 %r7, %r8, 32, %r10;
        mad.wide.u32 %rd8, %r7, 8, %c; shl.b32 %r8, 1, %r8; mov.u64 %rd9, tile; mov.u32 %r11, 0;"""
    if is_clustered:
        setup += "xor.b32 %r1, %cluster_ctarank, 1; mapa.shared::cluster.u64 %rd10, %rd9, %r1;"
    gates = expected_by_gates(program, blocks)
    for (block, gate), (arrivals, size) in gates.items():
        place = f"[%rd9+{GATES + 8 * gate}]"
        setup += f"""setp.eq.u32 %p1, %r7, {32 * block_warps * block};
            @%p1 mbarrier.init.shared.b64 {place}, {arrivals + 1};
            @%p1 mbarrier.arrive.expect_tx.shared.b64 _, {place}, {size};"""
    if gates:
        setup += "barrier.cluster.arrive; barrier.cluster.wait;"
    lines = [setup.replace("\n", ""), *(_line(op, index) for index, op in enumerate(program))]
    return kernel_text("\n".join(lines), GRID_SYNC)


def _line(op, index):
    """An op as PTX. It begins by setting %p1 in the threads that run it."""
    guard = f"and.b32 %r1, %r8, {op.warps}; and.b32 %r2, %r9, {op.lanes}; min.u32 %r1, %r1, %r2;"
    guard += " setp.ne.u32 %p1, %r1, 0;"
    if op.kind in ASYNCHRONOUS:
        return f"{guard} {_asynchronous_ptx(op)}"
    if op.kind in ("ld", "st", "atom", "red", "cas"):
        return f"{guard} {_access_ptx(op, index)}"
    if op.kind == "spin":
        return f"{guard} {_spin_ptx(op)}"
    if op.kind in ("bar_sync", "bar_arrive"):
        count = f", {32 * op.value}" if op.value else ""
        return f"{guard} @%p1 {op.kind.replace('_', '.')} {op.gate}{count};"
    return {
        "bar": f"bar.sync {op.gate};",
        "grid": "call cudaCGSynchronize, (%a, %r10);",
        "syncwarp": f"{guard} @%p1 bar.warp.sync {op.lanes};",
        "fence": f"{guard} @%p1 fence.{op.order}.{op.scope};",
        "loop": f"{guard} selp.u32 %r12, {op.value}, 1, %p1; {{ ROUND:",
        "end": "add.u32 %r11, %r11, 1; setp.lt.u32 %p1, %r11, %r12; @%p1 bra ROUND; } mov.u32 %r11, 0;",
    }[op.kind]


def _spin_ptx(op):
    space, base = SPACES[op.space]
    load = f"ld.{op.order}.{op.scope}.{space}.u32 %r1, [{base}+{op.offset}];"
    return f"""{{ mul.lo.u32 %r2, %r11, {repeated(1, 4)}; @!%p1 bra ON;
        AGAIN: {load} setp.le.u32 %p2, %r1, %r2; @%p2 bra AGAIN; ON: }}""".replace("\n", "")


def _access_ptx(op, index):
    """A load, a store or an atomic. Each has registers of its own, so that their uses stay apart."""
    space, base = SPACES[op.space]
    line = f"mad.wide.u32 %rd1, %r10, {op.is_spread * op.size * op.count}, {base};"
    if op.stride:
        line += f" mad.wide.u32 %rd1, %r11, {op.stride}, %rd1;"
    value = "%rd15" if op.value is UNDEFINED else repeated(op.value)
    if op.value_step:
        line += (
            f" cvt.u64.u32 %rd2, %r11; mad.lo.u64 %rd2, %rd2, {repeated(op.value_step)}, {value};"
        )
        value = "%rd2"
    order = {"": "", "nc": ".nc", "volatile": ".volatile"}.get(op.order, f".{op.order}.{op.scope}")
    is_packed = op.kind in ("atom", "red") and op.size == 2
    count = 1 if is_packed else op.count
    registers = [f"%v{2 * index + element}" for element in range(count)]
    results = _vector(registers)
    operands = _vector([value] * count)
    opcode = "atom" if op.kind == "cas" else op.kind
    head = f" @%p1 {opcode}{order}.{space}{'.v2' * (count == 2)}"
    place = f"[%rd1+{op.offset}]"
    bits = f"b{8 * op.size}"
    float_types = {(2, 1): "noftz.f16", (2, 2): "noftz.f16x2", (4, 2): "f32"}
    added = float_types.get((op.size, op.count), f"u{8 * op.size}")
    line += {
        "ld": f"{head}.{bits} {results}, {place};",
        "st": f"{head}.{bits} {place}, {operands};",
        "atom": f"{head}.add.{added} {results}, {place}, {operands};",
        "red": f"{head}.add.{added} {place}, {operands};",
        "cas": f"{head}.cas.{bits} {results}, {place}, {value}, 16;",
    }[op.kind]
    if op.kind in ("st", "red"):
        return line
    for register in registers:
        line += f" @%p1 st.global.b64 [%rd8+{8 * THREADS * index}], {register};"
        if op.decides:
            line += f" setp.eq.and.u64 %p2, {register}, 99, %p1; @%p2 st.global.u8 [%rd8+7], 0;"
    return line


def _vector(items):
    return "{" + ", ".join(map(str, items)) + "}"


def _asynchronous_ptx(op):
    space, base = SPACES[op.space]
    step = op.is_spread * op.size
    gate = f"[{base}+{GATES + 8 * op.gate}]"
    order = f"{op.order}.{op.scope}"
    target = f"[{base}+{op.offset}]"
    spread = f"mad.wide.u32 %rd1, %r10, {step}, {base}; mad.wide.u32 %rd2, %r10, {step}, %a;"
    test = f"mbarrier.try_wait.parity.{order}.shared.b64 %p2, {gate}, 0;"
    to_cluster = "@%p1 cp.async.bulk.shared::cluster"
    return {
        "copy": f"{spread} @%p1 cp.async.ca.shared.global [%rd1+{op.offset}], [%rd2+{op.source}], {op.size};",
        "commit": "@%p1 cp.async.commit_group;",
        "wait_group": f"@%p1 cp.async.wait_group {op.value};",
        "copy_arrive": f"@%p1 cp.async.mbarrier.arrive.noinc.shared.b64 {gate};",
        "bulk_load": f"{to_cluster}.global.{TRACKED} {target}, [%a+{op.source}], {BULK_BYTES}, {gate};",
        "bulk_send": f"{to_cluster}.shared::cta.{TRACKED} {target}, [%rd9+{op.source}], {BULK_BYTES}, {gate};",
        "bulk_store": f"@%p1 cp.async.bulk.global.shared::cta.bulk_group {target}, [%rd9+{op.source}], {BULK_BYTES};",
        "bulk_commit": "@%p1 cp.async.bulk.commit_group;",
        "bulk_wait": f"@%p1 cp.async.bulk.wait_group {op.value};",
        "bulk_wait_read": f"@%p1 cp.async.bulk.wait_group.read {op.value};",
        "st_async": f"{spread} @%p1 st.async.weak.shared::cluster.{TRACKED}.u32 [%rd1+{op.offset}], %r7, {gate};",
        "proxy": f"@%p1 fence.proxy.async.{'global' if op.space == 'global' else 'shared::cluster'};",
        "arrive": f"@%p1 mbarrier.arrive.{order}.{space}.b64 _, {gate};",
        "wait": f"{{ @!%p1 bra ON; AGAIN: {test} @!%p2 bra AGAIN; ON: }}",
        "cluster_arrive": f"barrier.cluster.arrive.{op.order};",
        "cluster_wait": "barrier.cluster.wait;",
    }[op.kind]
