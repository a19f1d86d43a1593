"""The race detector.

**What it decides.** Two accesses race if they share a byte, one of them writes, they are not
morally strong with each other, and causality order does not relate them (PTX ISA 8.7.1). The run
supplies what each read saw. The order comes from synchronization alone, never from the schedule,
so a race shows even when the answer was right.

**How.** It is a happens-before detector in the line of FastTrack (Flanagan and Freund, PLDI 2009):
an access is recorded as a thread and a time, and whole vector clocks are kept only where
synchronization needs them. As in BARRACUDA (Eizenberg and others, PLDI 2017), a GPU's hierarchy
stands in for most of a clock: one epoch each for the grid, the block and the warp.

| Module | Job | ISA |
|---|---|---|
| screen/ | proves most memory free of races, so that the rest never sees it | |
| detector, handlers | the detector's state; its side of the machine's events | |
| classes | what two kinds of access say about a race | 8.7 |
| accesses | each kind of access to an exact line | |
| word_checks, search | an access against a word's earlier ones | 8.7 |
| observation | strong accesses, scalar by scalar | 8.2.4, 8.2.5, 8.9.2 |
| conflicts, seed_counts, volatile | lanes of one store; first guesses; volatile idioms | |
| clocks, collection | vector clocks, and freeing them | |
| order/happens_before | barriers; whether a record is ordered before now | 8.9.4, 8.9.5 |
| order/releases, snapshots | release and acquire patterns | 8.8 |
| order/sequential | the order of `fence.sc` | 8.9.3 |
| order/phases | mbarriers, and the barrier of a cluster | 9.7.13 |
| order/hints | which side of a race lacks its fence | |
| shadow/histories, lines | a word's records, and where they lie | |
| shadow/copied_units | one history for the 16 bytes that a copy stores | |
| copies/copy_accesses, flights, completions | asynchronous copies; proxy fences | 8.9.1.1, 8.9.5 |
| copies/tile_reads, map_fences | what `wgmma` reads; the fences of tensor maps | 9.7.15, 9.7.13.4 |
| copies/lifetimes | shared memory before its block starts and after it exits | 9.7.13 |

**Why dropping records is sound.** The promise is that every word with a race in this run gets a
report, though not every racing pair does. A record is dropped only if whatever could race with it
would race with one that is kept:

- It is older than a barrier that every thread which can reach the word has passed.
- A newer record of the same class is ordered after it. An access that is unordered with the older
  is then unordered with the newer too, since order is transitive.
- It is a strong write that a newer atomic of its class has observed.
- Two kept records come from different blocks, and nothing in the kernel can order two blocks.
- It is a plain store, and two later ones of other values are kept. Any store differs from one.
- Nothing writes to its array (see ir/provenance.py).
- A copy has overwritten the word, and was checked against it.

Accesses that an exemption or `ignore=` may excuse are classes of their own, so that they never
stand in for others.

**Why skipping a history is sound.** Once search.py has found every record of a history ordered
before a whole block, that block's threads skip it. What is ordered before a block stays so, and the
skip holds only while the history has gained no record. A new access becomes its newest record,
which then has another warp, lane, time or sequence, and a merge of histories is counted. The cache
compares all of these exactly, along with the history, its buffer and the block. A hash only chooses
the slot, so a collision costs a search and hides nothing.

**Where it departs from the ISA.** Unordered volatile accesses count as races (see exemptions.py),
and so does `ld.global.nc` of anything that the launch wrote, which the model leaves out (8.1).
Observation counts only where the value decides something. A strong write may count as observed
once a write that is ordered after it is, which coherence makes harmless. `fence.sc` of cluster
scope is sequential only within its block; between blocks it releases and acquires.

**What it can miss.** A race on a path that this run did not take, or behind a lock that this
schedule handed over in a lucky order. The reverse schedule and `schedules=N` are for those.

tests/lockstep/oracle.py and async_oracle.py are the plain form of the same rules, and the two forms
are compared word by word.
"""
