"""malloc and free in kernels."""

import numpy as np
import pytest

import redlab
from redlab.lockstep.execution.host_calls import HostCalls


def check(body, threads=32, **options):
    source = f"__global__ void k(long long *out) {{\n int t = threadIdx.x;\n {body}\n}}"
    out = np.zeros(threads, np.int64)
    return redlab.check(redlab.compile_cuda(source), 1, threads, (out,), **options), out


FOUR = "volatile int *p = (int *)malloc(16);\n"
SHARED = "__shared__ int *volatile q; if (t == 0) q = (int *)malloc(256); __syncthreads();"


def test_each_thread_gets_its_own_aligned_memory():
    report, out = check(
        FOUR + "p[3] = t; out[t] = p[3] + (size_t)p % 16; free((int *)p); free(0);", schedules=3
    )
    report.require_clean()
    assert out.tolist() == list(range(32))


def test_a_list_can_be_built_with_new_and_freed_with_delete():
    report, out = check("""struct Node { Node *next; int value; } *head = nullptr;
        for (int i = 0; i <= t; ++i) head = new Node{head, i};
        while (head) { Node *old = head; out[t] += old->value; head = old->next; delete old; }""")
    report.require_clean()
    assert out.tolist() == np.arange(32).cumsum().tolist()


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        (FOUR + "p[4] = 1;", "out-of-bounds", "heap[4]"),
        (FOUR + "p[-1] = 1;", "out-of-bounds", "heap[-1]"),
        (FOUR + "p[0] = 1; free((int *)p);\n out[t] = p[0];", "out-of-bounds", "has been freed"),
        (FOUR + "p[0] = 1; free((int *)p); free((int *)p);", "out-of-bounds", "freed already"),
        (SHARED + "free(q);", "out-of-bounds", "freed already"),
        (FOUR + "free((int *)p + 1);", "out-of-bounds", "malloc did not return"),
        ("free(out);", "out-of-bounds", "malloc did not return"),
        (FOUR + "p[0] = 1; out[t] = p[1];", "uninitialized", "heap[1]"),
        (SHARED + "q[t] = t; out[t] = q[t ^ 1];", "race", "heap["),
    ],
)
def test_a_misuse_of_the_heap_is_one_finding(body, kind, words):
    report, _ = check(body)
    assert len(report.findings) == 1
    assert report.kinds == [kind]
    assert words in str(report)


def test_a_full_heap_gives_null_until_something_is_freed():
    report, out = check(
        """void *volatile a = malloc(5 << 20), *volatile b = malloc(5 << 20), *volatile c = malloc(-1);
        free(a); a = malloc(5 << 20); out[0] = a && !b && !c;""",
        threads=1,
    )
    assert report.verdict == "clean" and out[0] == 1


def test_ctrl_c_during_a_call_is_not_lost(monkeypatch):
    def interrupt(self, size):
        raise KeyboardInterrupt

    monkeypatch.setattr(HostCalls, "_malloc", interrupt)
    with pytest.raises(KeyboardInterrupt):
        check(FOUR + "p[0] = 1;")
