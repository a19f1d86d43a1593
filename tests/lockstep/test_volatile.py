"""Volatile excuses polling and a warp's tail. Any other unordered read and write is an error."""

import pytest

from tests.support import found, run_cuda

GLOBAL = "volatile int *g = x; int b = blockIdx.x;"
OUTSIDE = "__device__ __noinline__ int peek(volatile int *p) { return *p; }"
SIGNAL = "if (!t) { y[b] = 1; __threadfence(); g[b] = 1; }"
AFTER = "__threadfence(); if (b) y[8 + b] = y[b - 1];"
CRITICAL = "__threadfence(); *y += 1; __threadfence();"
TEST_THEN_SET = f"while (*g) {{}} *g = 1; {CRITICAL} *g = 0;"
LAST_BLOCK = """if (!t) { g[b] = b; FENCE; s[0] = atomicInc((unsigned *)y, 99) == gridDim.x - 1; }
    __syncthreads(); if (s[0] && t < 2) { int sum = 0; for (int i = t; i < gridDim.x; i += 2) sum += g[i]; s[1 + t] = sum; }
    __syncthreads(); if (s[0] && !t) y[1] = s[1] + s[2];"""

# The exemption, the body, the block and the grid
EXCUSED = {
    "a flag of another block": ("polled-flag", f"if (b) while (!g[b - 1]) {{}} {SIGNAL} {AFTER}", 1, 3),
    "turns that are passed on": ("polled-flag", f"while (*g != b) {{}} {CRITICAL} *g = b + 1;", 1, 40),
    "a test before each swap": ("polled-flag", f"while (*g || atomicCAS(x, 0, 1)) {{}} {CRITICAL} *g = 0;", 1, 3),
    "a flag that ends the loop": ("polled-flag", f"for (bool done = false; !done; __syncwarp(__activemask())) if (*g == b) {{ {CRITICAL} *g = b + 1; done = true; }}", 1, 3),
    "a flag with a payload": ("polled-flag", "int seen = 0; if (b) do seen = g[b - 1]; while (seen == 0); g[b] = seen + 1;", 1, 3),
    "through a function": ("polled-flag", f"if (b) while (!peek(g + b - 1)) {{}} {SIGNAL} {AFTER}", 1, 3),
    "a flag for each lane": ("polled-flag", "if (!t) g[b] = 1; while (__any_sync(-1, t < 3 && !g[t])) {}", 32, 3),
    "a sweep over all flags": ("polled-flag", "g[b] = 1; int n; do { n = 0; for (int i = 0; i < gridDim.x; i++) n += g[i]; } while (n < gridDim.x);", 1, 9),
    "a look back in one loop": ("polled-flag", "g[b] = 1; int sum = 0; for (int j = b - 1; j >= 0;) { int state = g[j]; if (state == 0) continue; sum += state; j--; } y[b] = sum;", 1, 4),
    "an index that waits": ("polled-flag", "g[b] = 1; for (int i = 0; i < gridDim.x;) i += g[i] != 0;", 1, 4),
    "a barrier's vote": ("polled-flag", "int state = 0; if (b) while (__syncthreads_and(state != 1)) if (!t) state = g[b - 1]; if (!t) g[b] = 1;", 64, 3),
    "one thread polls for its block": ("polled-flag", "if (b) do { __syncthreads(); if (!t) s[0] = g[b - 1]; __syncthreads(); } while (!s[0]); if (!t) g[b] = 1;", 64, 3),
    "an early end to a search": ("polled-flag", "for (int i = 0; i < 50 && !g[0]; i++) if (i == 40 && b == 1) g[0] = 1; else y[b] = i;", 1, 3),
    "a tail": ("volatile-in-warp", "if (t < 32) for (int d = 32; d; d /= 2) v[t] += v[(t + d) % 64];", 64, 1),
    "a tail that shrinks": ("volatile-in-warp", "v[t] = t; for (int d = 16; d; d /= 2) if (t < d) v[t] += v[t + d];", 32, 1),
    "a scan": ("volatile-in-warp", "v[t] = 1; for (int d = 1; d < 32; d *= 2) if (t >= d) v[t] += v[t - d]; y[t] = v[t];", 32, 1),
    "a broadcast": ("volatile-in-warp", "if (!t) v[0] = 7; y[t] = v[0];", 32, 1),
    "a tail in global memory": ("volatile-in-warp", "if (t < 16) g[t] += g[t + 1];", 32, 1),
    "the guide's last block": ("volatile-after-signal", LAST_BLOCK.replace("FENCE", "__threadfence()"), 64, 20),
    "a total behind a ticket": ("volatile-after-signal", "atomicAdd(x, 5); __threadfence(); if (atomicAdd(y, 1) == 2) y[1] = *g;", 1, 3),
}  # fmt: skip

RACES = {
    "a count by blocks": ("*g += 1;", 1, 4),
    "a count by warps": ("if (t % 32 == 0) *g += 1;", 64, 1),
    "a count by lanes": ("*v += 1;", 32, 1),
    "a histogram": ("v[t % 8] += 1;", 32, 1),
    "two lanes share a bin": ("v[t ? t : 1] += 1;", 32, 1),
    "lanes take turns": ("for (int i = 0; i < 2 + *x; i++) if (t == i) *v += 1;", 32, 1),
    "lanes store different values": ("*v = t;", 32, 1),
    "blocks store different values": ("*g = b;", 1, 2),
    "lanes that went separate ways": ("v[t] = 0; __syncwarp(); if (t == 0) { v[0] = peek(x); } else if (t == 5) { *y = v[0]; }", 32, 1),
    "a lock of blocks with no atomic": (f"if (!t) {{ {TEST_THEN_SET} }}", 64, 3000),
    "a lock of warps with no atomic": (f"if (t % 32 == 0) {{ {TEST_THEN_SET} }}", 64, 1),
    "a maximum": ("if (b + 1 > *g) *g = b + 1;", 1, 4),
    "a loop that counts": ("int n; do { n = *g; *g = n + 1; } while (n < 5);", 32, 1),
    "partial sums that nobody waits for": ("g[b] = 1; if (!b) for (int i = 0; i < gridDim.x; i++) *y += g[i];", 1, 8),
    "a look in each pass of other work": ("if (!b) *g = 1; else for (int i = 0; i < 9 + y[9]; i++) if (*g) atomicAdd(y, i);", 1, 2),
    "one look at a flag": ("if (!b) *g = 1; else if (*g) *y = 1;", 1, 2),
    "a last block with no fence": (LAST_BLOCK.replace("FENCE", ""), 64, 20),
    "a last block by its index": ("g[b] = 1; __threadfence(); atomicAdd(y, 1); if (b == 2) y[1] = g[0];", 1, 3),
    "a total that nobody waits for": ("atomicAdd(x, 1); if (b == 2) *y = *g;", 1, 3),
    "an update beside atomics": ("if (b) atomicAdd(x, 1); else *g += 1;", 1, 3),
    "a flag between barriers of one block": ("int n = 0; do { if (!t) *g = 0; __syncthreads(); if (t == 9 && n++ < y[0]) *g = 1; __syncthreads(); } while (*g); if (!t) *g = 5;", 64, 1),
}  # fmt: skip

ORDERED = {
    "a count that is polled": "atomicAdd(x, 1); while (*g < gridDim.x) {}",
    "a first guess": "int seen = *g, guess; do { guess = seen; seen = atomicCAS(x, guess, guess + 1); } while (seen != guess); y[b] = seen;",
    "a look before an atomic": "if (b > *g) atomicMax(x, b);",
    "a lock that a store releases": "while (*g || atomicCAS(x, 0, 1)) {} __threadfence(); *y += 1; __threadfence(); atomicExch(x, 0);",
    "fences on both sides": "g[1 + b] = 1; __threadfence(); if (atomicAdd(x, 1) == 2) { __threadfence(); *y = g[1] + g[2] + g[3]; }",
}  # fmt: skip


def launch(body, block, grid, **options):
    return run_cuda(GLOBAL + body, block, grid, outside=OUTSIDE, **options)


@pytest.mark.parametrize("name", EXCUSED)
def test_an_idiom_only_warns(name):
    exemption, *shape = EXCUSED[name]
    for seed in (None, 1):
        report = launch(*shape, seed=seed)
        assert set(found(report)) == {("race", "warning")}, report
        assert exemption in report.excused


@pytest.mark.parametrize("name", RACES)
def test_a_volatile_race_that_is_no_idiom_is_an_error(name):
    assert launch(*RACES[name]).kinds == ["race"]


@pytest.mark.parametrize("body", ORDERED.values(), ids=ORDERED)
def test_a_volatile_read_may_watch_atomics(body):
    assert launch(body, 1, 3).findings == []


def test_a_poll_before_each_swap_only_warns_in_unoptimised_code():
    report = launch(*EXCUSED["a test before each swap"][1:], flags=["-G"])
    assert set(found(report)) == {("race", "warning")}
