"""The screen: a cheap proof that memory has no race, which spares it the exact detector.

The screen knows only the order within a thread, and the barriers of a whole warp, block or grid. It
keeps one integer for each unit of memory, however many threads touch it. It never reports anything.
Where it cannot prove two accesses ordered or compatible, their line of 128 bytes becomes a
*suspect*. The launch then runs again with those lines *exact*: their accesses go to the rest of
races/, word by word. What a launch computes does not depend on either, so both runs make the same
accesses, and the findings are those of a run in which every line is exact.

| Module | Job |
|---|---|
| cells | what is kept of a unit's accesses, and the rule for adding one |
| coarse_time | the time that the screen goes by |
| access_summaries | an access in a form that can be screened later |
| cell_pages | where the cells lie, and the loops over them |
| counts | how many atomics each word has had |
| swap_loops | the reads of compare-and-swap loops |
| backlog | postponing accesses to shared memory |
| exact_lines | which lines are suspect or exact |
| routing | which way an access goes |

**Why it is sound.** Every order that the screen uses is one that the exact detector has too. A
cell stands for all of a unit's earlier accesses, so an access that passes is ordered after each of
them or compatible with it. Fences, mbarriers and observation only add order, so ignoring them can
only make more suspects.

**Why the exact detector may miss the other lines.** It judges a word by that word's own accesses,
and by clocks. Clocks come from barriers and fences, which it sees, and from strong accesses. So
once any line is exact, so is each one from which a strong read may take order.
"""
