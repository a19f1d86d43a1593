"""A plain load that races with atomics is excused only as the first guess of a compare-and-swap."""

import numpy as np
import pytest
from numba import cuda

import redlab
from tests.support import found, run, run_cuda


def loop(new="guess + 1", inside=""):
    return (
        f"do {{ guess = seen; {inside} seen = atomicCAS(x, guess, {new}); }} while (seen != guess);"
    )


START = "int first = *x, seen = first, guess, *mine = y + 64 * blockIdx.x + t;"
OUTSIDE = "__device__ __noinline__ int next(int a) { return a * 3 + 1; } __device__ __noinline__ void keep(int *p, int a) { *p += a; }"

ONLY_A_GUESS = {
    "the result is returned": f"{loop()} *mine = seen;",
    "the last guess is returned": f"{loop()} *mine = guess;",
    "a float sum": loop("__float_as_int(__int_as_float(guess) + t)"),
    "a float maximum": loop("__float_as_int(fmaxf(__int_as_float(guess), t))"),
    "a quotient with a slow path": loop("__float_as_int(powf(__int_as_float(guess), 1.5f) / (t + 1))"),
    "a call works out the new value": loop("next(guess)"),
    "branches work out the new value": loop("wanted", "int wanted = guess & 1 ? next(guess) : next(t);"),
    "one byte of a word": loop("guess & ~0xFF00 | (guess + 256) & 0xFF00"),
    "a break": "while (true) { int found = atomicCAS(x, seen, seen + 1); if (found == seen) break; seen = found; } *mine = seen;",
    "read again for each try": "do { seen = *x; } while (atomicCAS(x, seen, seen + 1) != seen); *mine = seen;",
    "in an outer loop": f"int sum = 0; for (int i = 0; i <= x[1] + 1; i++) {{ seen = *x; {loop()} sum += guess; }} *mine = sum;",
    "a push onto a list": loop("t + 1", "*mine = guess;"),
    "a lookup": loop("x[1 + (guess & 7)] + guess + 1"),
}  # fmt: skip

SKIPS_A_LOST_CAUSE = {
    "a maximum": "while (t > seen) { guess = seen; if ((seen = atomicCAS(x, guess, t)) == guess) break; }",
    "a maximum that is returned": "while (t > seen) { guess = seen; if ((seen = atomicCAS(x, guess, t)) == guess) break; } *mine = seen;",
    "an early return": f"if (t <= seen) return; {loop('max(guess, t)')}",
    "a bounded count": "while (seen != 9) { guess = seen; if ((seen = atomicCAS(x, guess, guess + 1)) == guess) break; }",
}  # fmt: skip

REUSED = {
    "stored after the loop": f"{loop()} *mine = first;",
    "stored before the loop": f"*mine = first; {loop()}",
    "as an index": f"{loop()} atomicAdd(y + (first & 127), 1);",
    "the new value is not redone": loop("first + 1"),
    "part of the new value is not redone": loop("guess + (first & 1) + 1"),
    "decides a later store": f"{loop()} if (first == 0) *mine = 1;",
    "decides an earlier store": f"if (first == 0) *mine = 1; {loop()}",
    "picks a later value": f"int a = first & 1 ? next(t) : 7; {loop()} *mine = a;",
    "a limit that retries forget": f"if (first < 9) {{ {loop()} }}",
    "added up in each try": loop(inside="*mine += guess; __threadfence_block();"),
    "given to a function": f"{loop()} keep(mine, first);",
    "through a pure function": f"{loop()} *mine = next(first);",
    "shuffled": f"int other = __shfl_xor_sync(-1, first, 1); {loop()} *mine = other;",
    "through shared memory": f"s[t] = first; {loop()} __syncthreads(); *mine = s[63 - t];",
    "through a local array": f"int kept[9] = {{}}; kept[x[1]] = first; {loop()} *mine = kept[x[2]];",
    "into another atomic": f"{loop()} atomicAdd(mine, first);",
    "printed": f'{loop()} if (x[1]) printf("%d", first);',
}  # fmt: skip


def launch(body, flags=()):
    return run_cuda(f"{START} {body}", 64, 2, outside=OUTSIDE, flags=flags)


@pytest.mark.parametrize("body", ONLY_A_GUESS.values(), ids=ONLY_A_GUESS)
def test_a_first_guess_is_excused(body):
    report = launch(body)
    assert (found(report), "cas-seed" in report.excused) == ([], True)


@pytest.mark.parametrize("body", SKIPS_A_LOST_CAUSE.values(), ids=SKIPS_A_LOST_CAUSE)
def test_a_guess_that_may_skip_the_swap_only_warns_if_retries_test_it_too(body):
    assert found(launch(body)) == [("race", "warning")]


@pytest.mark.parametrize("body", REUSED.values(), ids=REUSED)
def test_a_load_that_is_more_than_a_first_guess_is_a_race(body):
    (finding,) = launch(body).findings
    assert (finding.kind, finding.severity) == ("race", "error")
    assert "first guess" in finding.help


@pytest.mark.parametrize(("result", "kinds"), [("seen", []), ("guess", []), ("first", ["race"])])
@pytest.mark.parametrize("flags", [(), ("-G",)])
def test_a_function_may_not_return_its_first_guess(result, kinds, flags):
    outside = f"""__device__ __noinline__ int ticket(int *x) {{
        int first = *x, seen = first, guess; {loop()} return {result}; }}"""
    assert run_cuda("y[t] = ticket(x);", outside=outside, flags=flags).kinds == kinds


@pytest.mark.parametrize(
    "seed",
    [
        "ld.global.v2.u64 {%rd1, %rd2}, [%a];",
        "ld.global.u64 %rd1, [%a]; ld.global.u64 %rd2, [%a+8];",
    ],
)
def test_a_128_bit_swap_may_be_seeded_by_halves(seed):
    body = f""".reg .b128 guess, new, seen; {seed}
        L: mov.b128 guess, {{%rd1, %rd2}}; add.u64 %rd3, %rd1, 1; mov.b128 new, {{%rd3, %rd3}};
        atom.global.cas.b128 seen, [%a], guess, new; mov.b128 {{%rd4, %rd5}}, seen;
        setp.ne.u64 %p1, %rd4, %rd1; setp.ne.or.u64 %p1, %rd5, %rd2, %p1;
        mov.u64 %rd1, %rd4; mov.u64 %rd2, %rd5; @%p1 bra L;"""
    report, a, _ = run(body, 64)
    assert (found(report), a[0]) == ([], 64)


def test_numbas_float_extremes_are_clean():
    @cuda.jit
    def extremes(best, x, old):
        i = cuda.grid(1)
        old[0, i] = cuda.atomic.max(best, 0, x[i])
        old[1, i] = cuda.atomic.min(best, 1, x[i])
        old[2, i] = cuda.atomic.nanmax(best, 2, x[i])
        old[3, i] = cuda.atomic.nanmin(best, 3, x[i])

    x = np.random.default_rng(0).standard_normal(128)
    redlab.check(extremes, 2, 64, (np.zeros(4), x, np.zeros((4, 128)))).require_clean()
