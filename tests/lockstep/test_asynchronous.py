"""Asynchronous copies, mbarriers and clusters: each rule, its fault, and the nearest legal kernel."""

import numpy as np
import pytest

import redlab
from tests.support import kernel_text, load

# %s is the tile, %st a thread's word in it, %m an mbarrier, and %p1 true in thread 0.
SETUP = """.shared .align 8 .b64 gate[2]; .reg .b32 %s, %st, %m, %peer;
mov.u32 %s, tile; mad.lo.u32 %st, %t, 4, %s; mov.u32 %m, gate; setp.eq.u32 %p1, %t, 0;
mad.wide.u32 %ct, %b, 256, %ct; xor.b32 %peer, %b, 1;"""
COPY = "cp.async.ca.shared.global [%st], [%at], 4;"
COMMIT = "cp.async.commit_group;"
WAIT_ALL = "cp.async.wait_all;"
SYNC = "bar.sync 0;"
OWN = "ld.shared.u32 %r1, [%st]; st.global.u32 [%ct], %r1;"
OTHERS = "xor.b32 %r2, %st, 128; ld.shared.u32 %r1, [%r2]; st.global.u32 [%ct], %r1;"
FILL = "st.shared.u32 [%st], %t;"
PROXY = "fence.proxy.async;"
TRACKED = "mbarrier::complete_tx::bytes"
CLUSTER = "barrier.cluster.arrive; barrier.cluster.wait;"
RELAXED = "barrier.cluster.arrive.relaxed; barrier.cluster.wait;"
MAP = "mapa.shared::cluster.u32 %r4, %st, %peer; mapa.shared::cluster.u32 %r5, %m, %peer;"
READ_PEER = f"{MAP} ld.shared::cluster.u32 %r1, [%r4]; st.global.u32 [%ct], %r1;"
ARRIVE = "mbarrier.arrive.shared.b64 _, [%m];"
STORE_PEER = f"{MAP} st.async.weak.shared::cluster.{TRACKED}.u32 [%r4], %t, [%r5];"
WRITE_GLOBAL = "st.global.u32 [%ct], %t;"
READ_GLOBAL = (
    "mad.wide.u32 %rd3, %peer, 256, %c; ld.global.u32 %r1, [%rd3]; st.shared.u32 [%st+512], %r1;"
)
RELEASE_SHARED = "fence.release.sync_restrict::shared::cta.cluster;"
ACQUIRE_SHARED = "fence.acquire.sync_restrict::shared::cluster.cluster;"

INPUT = np.arange(100, 1124, dtype=np.int32)
SAME = INPUT[:64]
SWAPPED = INPUT[:64][np.arange(64) ^ 32]
COUNTING = np.arange(64)


def init(count, sync=SYNC):
    return f"@%p1 mbarrier.init.shared.b64 [%m], {count}; {sync}"


def wait(parity=0, how=""):
    test = f"mbarrier.try_wait.parity{how}.shared.b64 %p2, [%m], {parity};"
    return f"{{ AGAIN: {test} @!%p2 bra AGAIN; }}"


def expect(size):
    return f"@%p1 mbarrier.arrive.expect_tx.shared.b64 _, [%m], {size};"


def bulk_load(size=256, skip=0):
    places = f"[%s+{skip}], [%a+{skip}]"
    return f"@%p1 cp.async.bulk.shared::cluster.global.{TRACKED} {places}, {size}, [%m];"


def bulk_store(wait="cp.async.bulk.wait_group 0;", name="cp.async.bulk", operation=""):
    copy = f"{name}.global.shared::cta.bulk_group{operation} [%ct], [%s], 256;"
    return f"@%p1 {copy} cp.async.bulk.commit_group; {wait}"


def send(fenced=PROXY):
    """Each block's lower half goes to the other's upper half."""
    copy = f"cp.async.bulk.shared::cluster.shared::cta.{TRACKED} [%r4+256], [%s], 256, [%r5];"
    read = "ld.shared.u32 %r1, [%st+256]; st.global.u32 [%ct], %r1;"
    return f"{FILL} {fenced} {init(1, CLUSTER)} {MAP} {expect(256)} @%p1 {copy} {wait()} {read}"


def hand_over(arrive=".release.cluster", waits=".acquire.cluster"):
    signal = f"{MAP} st.shared::cluster.u32 [%r4], %t; mbarrier.arrive{arrive}.shared::cluster.b64 _, [%r5];"
    return f"{init(64, CLUSTER)} {signal} {wait(0, waits)} {OTHERS}"


def through_global(arrive=".release.cluster", waits=".acquire.cluster", fence=""):
    signal = f"{MAP} mbarrier.arrive{arrive}.shared::cluster.b64 _, [%r5];"
    return f"{init(64, CLUSTER)} {WRITE_GLOBAL} {signal} {wait(0, waits)} {fence} {READ_GLOBAL} {CLUSTER}"


def flag(scope):
    """Block 0 hands a word to block 1 through global memory."""
    return f"""@!%p1 ret; setp.eq.u32 %p2, %b, 0; @%p2 st.global.u32 [%a], 0;
        @%p2 st.release.{scope}.global.u32 [%a+4], 0; @%p2 ret;
        AGAIN: ld.acquire.{scope}.global.u32 %r1, [%a+4]; setp.ne.u32 %p3, %r1, 0; @%p3 bra AGAIN;
        ld.global.u32 %r1, [%a]; st.global.u32 [%c], %r1;"""


STAGES = f"{COPY} {COMMIT} cp.async.ca.shared.global [%st+256], [%at], 4; {COMMIT}"
ON_MBARRIER = f"{init(64)} {COPY} cp.async.mbarrier.arrive.noinc.shared.b64 [%m];"
REFILL = f"{init(1)} {expect(256)} {bulk_load()} {wait()} {OWN} SYNC {expect(256)} {bulk_load()} {wait(1)}"
MULTICAST = f"""setp.eq.and.u32 %p3, %b, 0, %p1; mov.b16 %h1, 3;
    @%p3 cp.async.bulk.shared::cluster.global.{TRACKED}.multicast::cluster [%s], [%a], 256, [%m], %h1;"""
ADD = ("cp.reduce.async.bulk", ".add.u32")

# The body, and what each block leaves in its part of the output
LEGAL = {
    "own copy": (f"{COPY} {WAIT_ALL} {OWN}", SAME),
    "another's copy": (f"{COPY} {WAIT_ALL} {SYNC} {OTHERS}", SWAPPED),
    "the older group": (f"{STAGES} cp.async.wait_group 1; {OWN}", SAME),
    "an empty group counts": (f"{COPY} {COMMIT} {COMMIT} cp.async.wait_group 1; {OWN}", SAME),
    "zero fill": (f"cp.async.ca.shared.global [%st], [%at], 4, 1; {WAIT_ALL} {OWN}", SAME & 255),
    "no source": (f"cp.async.ca.shared.global [%st], [%a+99996], 4, 0; {WAIT_ALL} {OWN}", 0 * SAME),
    "ignored source": (f"cp.async.ca.shared.global [%st], [%at], 4, %p1; {WAIT_ALL} {OWN}", [0, *SAME[1:]]),
    "all copy one word": (f"cp.async.ca.shared.global [%s], [%a], 4; {WAIT_ALL} {SYNC} mov.u32 %st, %s; {OWN}", [100] * 64),
    "never waited for": (COPY, 0 * SAME),
    "copy on an mbarrier": (f"{ON_MBARRIER} {wait()} {OTHERS}", SWAPPED),
    "group first": (f"{init(64)} {COPY} {WAIT_ALL} cp.async.mbarrier.arrive.noinc.shared.b64 [%m]; {wait()} {OTHERS}", SWAPPED),
    "arrival adds itself": (f"{init(64)} {COPY} cp.async.mbarrier.arrive.shared.b64 [%m]; {ARRIVE} {wait()} {OTHERS}", SWAPPED),
    "mbarrier": (f"{init(64)} {FILL} {ARRIVE} {wait()} {OTHERS}", COUNTING ^ 32),
    "token": (f"{init(64)} {FILL} mbarrier.arrive.shared.b64 %rd1, [%m]; L: mbarrier.test_wait.shared.b64 %p2, [%m], %rd1; @!%p2 bra L; {OTHERS}", COUNTING ^ 32),
    "pending count": (f"{init(99)} @!%p1 ret; mbarrier.arrive.noComplete.shared.b64 %rd1, [%m], 9; mbarrier.pending_count.b64 %r1, %rd1; st.global.u32 [%ct], %r1;", [99] + [0] * 63),
    "drop": (f"{init(64)} @%p1 mbarrier.arrive_drop.shared.b64 _, [%m]; @%p1 ret; {ARRIVE} {wait()} {ARRIVE} {wait(1)}", 0 * SAME),
    "relaxed, with fences": (f"{init(64)} {FILL} fence.acq_rel.cta; mbarrier.arrive.relaxed.cta.shared.b64 _, [%m]; {wait(0, '.relaxed.cta')} fence.acq_rel.cta; {OTHERS}", COUNTING ^ 32),
    "bytes by hand": (f"{init(1)} {expect(8)} @%p1 mbarrier.complete_tx.shared.b64 [%m], 8; {wait()}", 0 * SAME),
    "memory reused": (f"{init(1)} @%p1 mbarrier.inval.shared.b64 [%m]; @%p1 st.shared.u64 [%m], 5; {init(64)} {ARRIVE} {wait()}", 0 * SAME),
    "a bounded wait": (f"{init(1)} mov.u32 %r1, 0; L: mbarrier.try_wait.parity.shared.b64 %p2, [%m], 0; add.u32 %r1, %r1, 1; setp.lt.and.u32 %p3, %r1, 50, !%p2; @%p3 bra L; st.global.u32 [%ct], %r1;", [50] * 64),
    "bulk load": (f"{init(1)} {expect(256)} {bulk_load()} {wait()} {OTHERS}", SWAPPED),
    "expected afterwards": (f"{init(1)} {bulk_load(128)} {bulk_load(128, 128)} {expect(256)} {wait()} {OWN}", SAME),
    "one waits for all": (f"{init(1)} {expect(256)} {bulk_load()} @!%p1 bra ON; {wait()} ON: {SYNC} {OWN}", SAME),
    "bulk load, relaxed and fenced": (f"{init(1)} {expect(256)} {bulk_load()} {wait(0, '.relaxed.cta')} fence.acq_rel.cta; {OWN}", SAME),
    "refill": (REFILL.replace("SYNC", SYNC), SAME),
    "bulk store": (f"{FILL} {PROXY} {SYNC} {bulk_store()}", COUNTING),
    "the issuer fences": (f"{FILL} {SYNC} @%p1 {PROXY} {bulk_store()}", COUNTING),
    "only a bulk store's source is awaited": (f"{FILL} {PROXY} {SYNC} {bulk_store('cp.async.bulk.wait_group.read 0;')} {SYNC} {FILL}", COUNTING),
    "bulk reductions": (f"{FILL} {PROXY} {SYNC} {bulk_store('', *ADD)} {bulk_store('cp.async.bulk.wait_group 0;', *ADD)}", 2 * COUNTING),
}  # fmt: skip

LEGAL_IN_CLUSTERS = {
    "a peer's memory": (f"{FILL} {CLUSTER} {READ_PEER} {CLUSTER}", COUNTING),
    "relaxed at the end": (f"{FILL} {CLUSTER} {READ_PEER} {RELAXED}", COUNTING),
    "relaxed at the start": (f"{RELAXED} {MAP} st.shared::cluster.u32 [%r4], %t; {CLUSTER} {OWN}", COUNTING),
    "relaxed after a fence": (f"{FILL} fence.acq_rel.cluster; {RELAXED} {READ_PEER} {CLUSTER}", COUNTING),
    "generic": (f"{FILL} {CLUSTER} cvt.u64.u32 %rd1, %st; cvta.shared.u64 %rd1, %rd1; mapa.u64 %rd1, %rd1, %peer; ld.u32 %r1, [%rd1]; st.global.u32 [%ct], %r1; {CLUSTER}", COUNTING),
    "threads that exit": (f"{FILL} @%p1 ret; {CLUSTER} {READ_PEER} {CLUSTER}", COUNTING),
    "atomics": (f"{FILL} {CLUSTER} {MAP} red.cluster.shared::cluster.add.u32 [%r4], 1; red.cluster.shared.add.u32 [%st], 1; {CLUSTER} {OWN}", COUNTING + 2),
    "a flag": (flag("cluster"), 0 * SAME),
    "a remote arrival": (hand_over(), COUNTING ^ 32),
    "st.async": (f"{init(1, CLUSTER)} {expect(256)} {STORE_PEER} {wait()} {OTHERS}", COUNTING ^ 32),
    "red.async": (f"{FILL} {init(1, CLUSTER)} {expect(256)} {MAP} red.async.relaxed.cluster.shared::cluster.{TRACKED}.add.u32 [%r4], 5, [%r5]; {wait()} {OWN}", COUNTING + 5),
    "only the init is released": (f"{init(1, 'fence.mbarrier_init.release.cluster;')} {RELAXED} {expect(256)} {STORE_PEER} {wait()} {OWN}", COUNTING),
    "block to block": (f"{send()} {CLUSTER}", COUNTING),
    "multicast": (f"{init(1, CLUSTER)} {expect(256)} {MULTICAST} {wait()} {OWN}", SAME),
}  # fmt: skip

# The body, the kind of an error that it gets, and some of that finding's words
FAULTY = {
    "no wait": (f"{COPY} {COMMIT} {OWN}", "race", "wait for its group"),
    "no commit": (f"{COPY} cp.async.wait_group 0; {OWN}", "race", "commit it"),
    "no barrier": (f"{COPY} {WAIT_ALL} {OTHERS}", "race", "barrier"),
    "a barrier is no wait": (f"{COPY} {SYNC} {OTHERS}", "race", "under way"),
    "the newer group": (f"{STAGES} cp.async.wait_group 1; add.u32 %st, %st, 256; {OWN}", "race", "under way"),
    "only one thread waits": (f"{COPY} @%p1 {WAIT_ALL} {SYNC} {OWN}", "race", "under way"),
    "the wrong kind of wait": (f"{COPY} {COMMIT} cp.async.bulk.wait_group 0; {OWN}", "race", "under way"),
    "source overwritten": (f"{COPY} st.global.u32 [%at], 0; {WAIT_ALL}", "race", "global"),
    "two copies to one place": (f"{COPY} cp.async.ca.shared.global [%st], [%at+4], 4; {WAIT_ALL}", "race", "two writes"),
    "lanes copy to one place": (f"cp.async.ca.shared.global [%s], [%at], 4; {WAIT_ALL}", "race", "two writes"),
    "issued while others read": (f"{FILL} {SYNC} {OTHERS} {COPY} {WAIT_ALL}", "race", "barrier"),
    "source too long": ("cp.async.ca.shared.global [%st], [%at], 4, %t;", "out-of-bounds", "told to read 5"),
    "source misaligned": ("cp.async.ca.shared.global [%s], [%a+4], 8;", "misaligned", "multiple of 8"),
    "target out of bounds": ("cp.async.ca.shared.global [%st+4000], [%at], 4;", "out-of-bounds", "tile"),
    "a plain arrival tracks no copy": (f"{init(64)} {COPY} {ARRIVE} {wait()} {OTHERS}", "race", "under way"),
    "copied after its arrival": (f"{init(64)} cp.async.mbarrier.arrive.noinc.shared.b64 [%m]; {COPY} {wait()} {OWN}", "race", "under way"),
    "written after the arrival": (f"{init(64)} {ARRIVE} {FILL} {wait()} {OTHERS}", "race", "tile"),
    "a relaxed arrival": (f"{init(64)} {FILL} mbarrier.arrive.relaxed.cta.shared.b64 _, [%m]; {wait()} {OTHERS}", "race", "tile"),
    "a relaxed wait": (f"{init(1)} {expect(256)} {bulk_load()} {wait(0, '.relaxed.cta')} {OWN}", "race", "tile"),
    "the answer is ignored": (f"{init(64)} {FILL} {ARRIVE} bar.warp.sync -1; mbarrier.try_wait.parity.shared.b64 %p2, [%m], 0; {OTHERS}", "race", "tile"),
    "the wrong parity": (f"{init(1)} {expect(256)} {bulk_load()} {wait(1)} {OWN}", "race", "phase of its mbarrier"),
    "some do not wait": (f"{init(1)} {expect(256)} {bulk_load()} setp.ge.u32 %p3, %t, 32; @%p3 bra ON; {wait()} ON: {OWN}", "race", "wait"),
    "an arrival too few": (f"{init(65)} {ARRIVE} {wait()}", "hang", "lacks 1 of 65 arrivals, and 0 bytes"),
    "bytes too few": (f"{init(1)} {expect(272)} {bulk_load()} {wait()}", "hang", "lacks 0 of 1 arrival, and 16 bytes"),
    "bytes too many": (f"{init(1)} {expect(240)} {bulk_load()} {wait()}", "hang", "16 bytes more"),
    "a copy is not expected": (f"{init(1)} {expect(128)} {bulk_load(128)} {bulk_load(128, 128)} {wait()} {OWN}", "race", "expects these bytes"),
    "a wait that watches the clock": (f"{init(1)} L: mov.u32 %r1, %clock; mbarrier.try_wait.parity.shared.b64 %p2, [%m], 0, %r1; @!%p2 bra L;", "hang", "parity"),
    "all expect": (f"{init(1)} mbarrier.arrive.expect_tx.shared.b64 _, [%m], 256;", "barrier-divergence", "more than the 1 arrival"),
    "a count too low": (f"{init(32)} {ARRIVE}", "barrier-divergence", "before any thread has seen"),
    "a count of zero": (init(0), "barrier-divergence", "count of 0"),
    "too many bytes to count": (f"{init(1)} {expect(1 << 20)}", "barrier-divergence", "1,048,576"),
    "a noComplete arrival completes": (f"{init(2)} @%p1 mbarrier.arrive.noComplete.shared.b64 %rd1, [%m], 2;", "barrier-divergence", "noComplete"),
    "no init": (ARRIVE, "uninitialized", "before it is initialised"),
    "no barrier after the init": (f"{init(64, '')} {ARRIVE}", "race", "initialises the mbarrier"),
    "invalidated": (f"{init(64)} @%p1 mbarrier.inval.shared.b64 [%m]; {SYNC} {ARRIVE}", "uninitialized", "not a valid mbarrier"),
    "overwritten": (f"{init(64)} @%p1 st.shared.u32 [%m+4], 0; {SYNC} {ARRIVE}", "uninitialized", "not a valid mbarrier"),
    "in global memory": ("mbarrier.init.b64 [%a], 1;", "out-of-bounds", "must lie in shared"),
    "a misaligned mbarrier": ("@%p1 mbarrier.init.shared.b64 [%m+4], 1;", "misaligned", "gate"),
    "no proxy fence": (f"{FILL} {SYNC} {bulk_store()}", "race", "fence.proxy.async.shared::cta"),
    "fenced too early": (f"{PROXY} {FILL} {SYNC} {bulk_store()}", "race", "proxy fence"),
    "one fences, before the barrier": (f"{FILL} @%p1 {PROXY} {SYNC} {bulk_store()}", "race", "proxy fence"),
    "the wrong space is fenced": (f"{FILL} fence.proxy.async.global; {SYNC} {bulk_store()}", "race", "proxy fence"),
    "a proxy fence is no barrier": (f"{FILL} {PROXY} {bulk_store()}", "race", "barrier"),
    "global memory needs a proxy fence": (f"st.global.u32 [%at], 1; fence.proxy.async.shared::cta; {init(1)} {expect(256)} {bulk_load()} {wait()}", "race", "fence.proxy.async.global"),
    "zeroed, then loaded": (f"{FILL} {init(1)} {expect(256)} {bulk_load()} {wait()}", "race", "proxy fence"),
    "cp.async is generic": (f"{COPY} {WAIT_ALL} {SYNC} {bulk_store()}", "race", "proxy fence"),
    "refilled early": (REFILL.replace("SYNC", ""), "race", "tile"),
    "a bulk store's target is read early": (f"{FILL} {PROXY} {SYNC} {bulk_store('cp.async.bulk.wait_group.read 0;')} {SYNC} ld.global.u32 %r1, [%ct]; st.global.u32 [%at], %r1;", "race", "bulk group"),
    "exit during a store": (f"{FILL} {PROXY} {SYNC} {bulk_store('')}", "race", "exits while"),
    "an odd size": (f"{init(1)} mov.u32 %r1, 24; {expect(24)} {bulk_load('%r1')} {wait()}", "misaligned", "24 bytes"),
    "an odd address": (f"{init(1)} {expect(16)} {bulk_load(16, 4)} {wait()}", "misaligned", "bulk copy"),
    "past the end": (f"{init(1)} {expect(32)} {bulk_load(32, 4080)} {wait()}", "out-of-bounds", "[1024]"),
    "never written": (bulk_store(), "uninitialized", "tile"),
}  # fmt: skip

FAULTY_IN_CLUSTERS = {
    "a block's barrier": (f"{RELAXED} {FILL} {SYNC} {READ_PEER} {CLUSTER}", "race", "cluster barrier"),
    "a relaxed barrier": (f"{FILL} {SYNC} {RELAXED} {READ_PEER} {CLUSTER}", "race", ".relaxed"),
    "between arrival and wait": (f"barrier.cluster.arrive; {FILL} barrier.cluster.wait; {READ_PEER} {CLUSTER}", "race", "in the block of rank"),
    "overwritten after its own barrier": (f"{FILL} {CLUSTER} {READ_PEER} {SYNC} st.shared.u32 [%st], 99; {CLUSTER}", "race", "tile"),
    "not started": (f"{MAP} st.shared::cluster.u32 [%r4], %t; {CLUSTER}", "race", "not have started"),
    "exited": (f"{FILL} {CLUSTER} {READ_PEER}", "race", "may have exited"),
    "read after the last arrival": (f"{FILL} {CLUSTER} barrier.cluster.arrive; {READ_PEER} barrier.cluster.wait;", "race", "may have exited"),
    "arrives, but does not wait": (f"{FILL} {CLUSTER} {READ_PEER} barrier.cluster.arrive;", "race", "may have exited"),
    "an arrival that nobody awaits": (f"{init(64, CLUSTER)} {MAP} mbarrier.arrive.release.cluster.shared::cluster.b64 _, [%r5];", "race", "may have exited"),
    "the sender exits": (send(), "race", "exit"),
    "sent with no proxy fence": (f"{send('')} {CLUSTER}", "race", "proxy fence"),
    "st.async is not awaited": (f"{init(1, CLUSTER)} {expect(256)} {STORE_PEER} {CLUSTER} {OWN} {wait()}", "race", "under way"),
    "the init is not released": (f"{init(1)} {RELAXED} {expect(256)} {STORE_PEER} {wait()}", "race", "fence.mbarrier_init"),
    "fence.mbarrier_init releases no data": (f"{FILL} {init(1, 'fence.mbarrier_init.release.cluster;')} {RELAXED} {READ_PEER} {CLUSTER}", "race", "tile"),
    "a narrow arrival": (through_global(arrive=""), "race", ".cluster scope"),
    "a narrow wait": (through_global(waits=""), "race", ".cluster scope"),
    "a token from another block": (f"{init(64, CLUSTER)} {MAP} cvt.u64.u32 %rd1, %r5; cvta.shared::cluster.u64 %rd1, %rd1; mbarrier.arrive.release.cluster.b64 %rd2, [%rd1]; {CLUSTER}", "out-of-bounds", "token"),
    "red.async in its own block": (f"{FILL} {init(1)} {expect(256)} red.async.relaxed.cluster.shared::cluster.{TRACKED}.add.u32 [%st], 5, [%m]; {wait()}", "out-of-bounds", "its own block"),
    "a restricted release of global memory": (f"{WRITE_GLOBAL} {RELEASE_SHARED} {RELAXED} {READ_GLOBAL}", "race", "global"),
    "a restricted release of another block's memory": (f"{CLUSTER} {MAP} st.shared::cluster.u32 [%r4], %t; {RELEASE_SHARED} {RELAXED} {OWN}", "race", "shared"),
    "a restricted acquire of global memory": (through_global(waits=".relaxed.cluster", fence=ACQUIRE_SHARED), "race", "global"),
    "a restricted proxy fence and global memory": (f"{WRITE_GLOBAL} fence.proxy.async::generic.release.sync_restrict::shared::cta.cluster; {RELAXED} {READ_GLOBAL}", "race", "global"),
    "a narrow flag": (flag("cta"), "race", "scope"),
    "narrow atomics": (f"{FILL} {CLUSTER} {MAP} red.cta.shared::cluster.add.u32 [%r4], 1; red.cta.shared.add.u32 [%st], 1; {CLUSTER}", "race", "cluster scope"),
    "narrow against red.async": (f"{FILL} {init(1, CLUSTER)} {expect(256)} {MAP} red.async.relaxed.cluster.shared::cluster.{TRACKED}.add.u32 [%r4], 5, [%r5]; {RELAXED} red.cta.shared.add.u32 [%st], 1; {wait()}", "race", "cluster scope"),
    "no such rank": (f"{CLUSTER} add.u32 %peer, %b, 1; {READ_PEER} {CLUSTER}", "out-of-bounds", "cluster of 2 blocks lacks"),
    "rank -1": (f"{CLUSTER} sub.u32 %peer, %b, 1; {READ_PEER} {CLUSTER}", "out-of-bounds", "lacks"),
    "past a peer's array": (f"{CLUSTER} {MAP} st.shared::cluster.u32 [%r4+4096], 1; {CLUSTER}", "out-of-bounds", "outside"),
    "a load that stays at home": (f"{FILL} {CLUSTER} {MAP} ld.shared.u32 %r1, [%r4]; {CLUSTER}", "out-of-bounds", "stays in its own block"),
    "waiting on a peer's mbarrier": (f"{init(1, CLUSTER)} {MAP} mov.u32 %m, %r5; {wait()}", "out-of-bounds", "stays in its own block"),
    "the mbarrier is elsewhere": (f"{init(1, CLUSTER)} {STORE_PEER.replace('[%r5]', '[%m]')}", "out-of-bounds", "same rank"),
    "a wait with no arrival": ("barrier.cluster.wait;", "barrier-divergence", "can never complete"),
    "some are at a block's barrier": (f"setp.lt.u32 %p3, %t, 32; @%p3 bra ON; {SYNC} ON: {CLUSTER}", "barrier-divergence", "can never complete"),
    "arrives twice": (f"barrier.cluster.arrive; {CLUSTER}", "barrier-divergence", "again"),
}  # fmt: skip


def launch(body, blocks, cluster, assemble=False, **options):
    out = np.zeros((blocks, 64), np.int32)
    text = kernel_text(SETUP + body)
    kernel = load(text.replace(".version 8.5", ".version 8.6"), assemble=assemble)
    arguments = INPUT.copy(), out
    return redlab.check(kernel, blocks, 64, arguments, cluster=cluster, **options), out


def cases(alone, in_clusters):
    rows = [pytest.param(*row, None, id=name) for name, row in alone.items()]
    return rows + [pytest.param(*row, 2, id=name) for name, row in in_clusters.items()]


@pytest.mark.parametrize(("body", "expected", "cluster"), cases(LEGAL, LEGAL_IN_CLUSTERS))
def test_a_legal_kernel_is_clean_and_right_under_every_schedule(body, expected, cluster):
    blocks = cluster or 3
    for options in ({"schedules": 3, "assemble": True}, {"seed": 1}, {"seed": 2}):
        report, out = launch(body, blocks, cluster, **options)
        report.require_clean()
        assert out.tolist() == [list(expected)] * blocks


@pytest.mark.parametrize(("body", "kind", "words", "cluster"), cases(FAULTY, FAULTY_IN_CLUSTERS))
def test_a_faulty_kernel_gets_an_error_that_names_its_fault(body, kind, words, cluster):
    report, _ = launch(body, cluster or 1, cluster)
    errors = [str(f) for f in report.findings if (f.kind, f.severity) == (kind, "error")]
    assert any(words in error for error in errors), str(report)
    assert launch(body, cluster or 1, cluster, seed=1)[0].verdict == "error"


@pytest.mark.parametrize("name", ["no wait", "no commit", "the wrong parity"])
def test_a_copy_lands_late_under_a_hostile_schedule(name):
    body = FAULTY[name][0]
    assert list(launch(body, 1, None)[1][0][:32]) == list(SAME[:32])
    assert not any(launch(body, 1, None, seed=1)[1][0] == SAME)


def test_initialising_a_valid_mbarrier_is_a_warning():
    (finding,) = launch(init(1) + init(1), 1, None)[0].findings
    assert (finding.severity, "still valid" in finding.message) == ("warning", True)


def test_cluster_scope_does_not_reach_another_cluster():
    add = "@%p1 red.cluster.global.add.u32 [%a], 1;"
    assert launch(add, 4, 4)[0].verdict == "clean"
    assert "device scope" in str(launch(add, 4, 2)[0])
    assert launch(flag("cluster"), 2, None)[0].kinds == ["race"]


def test_a_store_that_nobody_waits_for_races_with_a_later_block():
    store = bulk_store("cp.async.bulk.wait_group.read 0;").replace("[%ct]", "[%c]")
    body = f"st.shared.u32 [%st], %b; {PROXY} {SYNC} {store}"
    assert launch(body, 1, None)[0].verdict == "clean"
    assert launch(body, 2, None)[0].kinds == ["race"]


def test_the_special_registers_of_a_cluster_hold_in_three_dimensions():
    names = [f"%{stem}.{axis}" for stem in ("clusterid", "nclusterid", "cluster_ctaid", "cluster_nctaid") for axis in "xyz"]  # fmt: skip
    names += ["%cluster_ctarank", "%cluster_nctarank"]
    body = """mad.lo.u32 %r1, %ctaid.z, %nctaid.y, %ctaid.y; mad.lo.u32 %r1, %r1, %nctaid.x, %b;
        mad.wide.u32 %c, %r1, 64, %c; mov.u32 %r2, tile; mapa.shared::cluster.u32 %r2, %r2, 5;
        getctarank.shared::cluster.u32 %r3, %r2; st.global.u32 [%c+56], %r3;
        cvt.u64.u32 %rd1, %r2; cvta.shared.u64 %rd1, %rd1; isspacep.shared %p1, %rd1;
        selp.u32 %r3, 1, 0, %p1; st.global.u32 [%c+60], %r3;"""
    body += "".join(f"mov.u32 %r2, {name}; st.global.u32 [%c+{4 * i}], %r2;" for i, name in enumerate(names))  # fmt: skip
    out = np.zeros((4, 3, 4, 16), np.int32)
    kernel = load(kernel_text(body))
    redlab.check(kernel, (4, 3, 4), 1, (out, out), cluster=(2, 3, 2), schedules=3).require_clean()
    for z, y, x in np.ndindex(4, 3, 4):
        rank = x % 2 + 2 * y + 6 * (z % 2)
        wanted = [x // 2, 0, z // 2, 2, 1, 2, x % 2, y, z % 2, 2, 3, 2, rank, 12, 5, rank == 5]
        assert out[z, y, x].tolist() == wanted


def test_a_finding_names_the_block_by_its_place_in_the_grid():
    body = "setp.eq.u32 %p1, %b, 1; setp.eq.and.u32 %p1, %ctaid.y, 2, %p1; @%p1 trap;"
    report = redlab.check(load(kernel_text(body)), (4, 4), 1, (INPUT, INPUT), cluster=(2, 2))
    assert report.findings[0].sites[0].block == (1, 2, 0)


def test_a_long_pipeline_survives_the_collection_of_clocks():
    stage = f"""{COPY} cp.async.mbarrier.arrive.noinc.shared.b64 [%m]; and.b32 %r7, %r6, 1; {wait("%r7")}
        {OTHERS} @%p1 {PROXY} {CLUSTER} add.u32 %r6, %r6, 1; setp.lt.u32 %p4, %r6, 1500; @%p4 bra TOP;"""
    report, out = launch(f"{init(64)} mov.u32 %r6, 0; TOP: {stage}", 2, 2)
    report.require_clean()
    assert out.tolist() == [list(SWAPPED)] * 2


RESTRICTED_HAND_OVERS = {
    "at the barrier": f"{FILL} {RELEASE_SHARED} {RELAXED} {READ_PEER} {CLUSTER}",
    "at an mbarrier": f"{init(64, CLUSTER)} {FILL} {RELEASE_SHARED} {MAP} mbarrier.arrive.relaxed.cluster.shared::cluster.b64 _, [%r5]; {wait(0, '.relaxed.cluster')} {ACQUIRE_SHARED} {READ_PEER} {CLUSTER}",
    "a whole release": f"{hand_over(waits='.relaxed.cluster').replace(OTHERS, ACQUIRE_SHARED + OWN)} {CLUSTER}",
}  # fmt: skip


@pytest.mark.parametrize("body", RESTRICTED_HAND_OVERS.values(), ids=RESTRICTED_HAND_OVERS)
def test_a_restricted_fence_orders_shared_memory(body):
    report, out = launch(body, 2, 2, strict=True, schedules=3)
    assert (report.findings, out.tolist()) == ([], [list(COUNTING)] * 2)
    unfenced = body.replace(RELEASE_SHARED, "").replace(ACQUIRE_SHARED, "")
    assert launch(unfenced, 2, 2)[0].kinds == ["race"]


@pytest.mark.parametrize("scopes", [("", ""), ("", ".acquire.cluster"), (".release.cluster", "")])
def test_an_mbarrier_of_block_scope_orders_shared_memory_unless_strict(scopes):
    body = f"{hand_over(*scopes)} {CLUSTER}"
    report, _ = launch(body, 2, 2)
    assert (report.findings, list(report.excused)) == ([], ["remote-arrival"])
    assert ".cluster scope" in launch(body, 2, 2, strict=True)[0].findings[0].help


@pytest.mark.parametrize(
    ("cluster", "kinds"), [(None, ["out-of-bounds"]), (1, ["out-of-bounds"]), (2, [])]
)
def test_an_asynchronous_store_needs_a_cluster(cluster, kinds):
    body = f"{init(1)} {expect(256)} st.async.weak.shared::cluster.{TRACKED}.u32 [%st], %t, [%m]; {wait()}"
    assert launch(body, 2, cluster)[0].kinds == kinds
